//! The signals that ask a program to end.

use signal_hook::consts::{SIGINT, SIGTERM};

use crate::failure::{Failure, Result};
use crate::log::Stop;

/// Has Ctrl-C, SIGTERM and SIGHUP set `stop`, and not end the process. A second one does no more:
/// `timeout` and a closing terminal each send two.
pub fn catch(stop: &Stop) -> Result<()> {
    for signal in [SIGINT, SIGTERM].into_iter().chain(hang_up()) {
        signal_hook::flag::register(signal, stop.clone()).map_err(Failure::io)?;
    }
    Ok(())
}

/// SIGHUP, unless `nohup` has asked that it be ignored.
#[cfg(unix)]
#[allow(unsafe_code, reason = "only the C library tells what a signal does now")]
fn hang_up() -> Option<i32> {
    // SAFETY: all zeros are a `sigaction`, and without a new action the call only fills in the old.
    let action = unsafe {
        let mut action: libc::sigaction = std::mem::zeroed();
        libc::sigaction(libc::SIGHUP, std::ptr::null(), &raw mut action);
        action
    };
    (action.sa_sigaction != libc::SIG_IGN).then_some(libc::SIGHUP)
}

#[cfg(not(unix))]
fn hang_up() -> Option<i32> {
    None
}
