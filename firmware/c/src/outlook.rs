//! What firmware acts on: the promise for the open window, and the alarms that are active.

use core::mem::MaybeUninit;

use sdecert_core::monitor::{self, Alarm, Phase};

use crate::boundary::{given, guard};
use crate::calls::Monitor;
use crate::results::ask;
use crate::status::Status;

/// The bits of a set of alarms. Later releases may add more. The first three are those of
/// sdecert_state_events, and last until 50 windows pass without a new sign.
pub const SDECERT_ALARM_DEGRADED: u32 = 1;
pub const SDECERT_ALARM_JUMP: u32 = 2;
pub const SDECERT_ALARM_FLAT_LINE: u32 = 4;
/// The state is not being watched, for want of usable readings. It lasts until a window is complete.
pub const SDECERT_ALARM_NO_DATA: u32 = 8;

const BITS: [(Alarm, u32); 4] = [
    (Alarm::Degraded, SDECERT_ALARM_DEGRADED),
    (Alarm::Jump, SDECERT_ALARM_JUMP),
    (Alarm::FlatLine, SDECERT_ALARM_FLAT_LINE),
    (Alarm::NoData, SDECERT_ALARM_NO_DATA),
];

/// How a state's promises and band have turned out. With a = 1 - coverage, whatever the readings,
///
///     band_misses <= a windows + 6
///     vouched_misses <= a vouched + a abstained_hits / 10 + 6
///
/// Both hold too for the difference between two ledgers of one account. A new coverage opens a new
/// account, and so does saved state of version 1.
#[repr(C)]
pub struct Ledger {
    /// The watched windows, and those of them that ended outside the band.
    pub windows: u64,
    pub band_misses: u64,
    /// Those vouched for, and those of them whose tracked forecast missed the tolerance.
    pub vouched: u64,
    pub vouched_misses: u64,
    /// Those not vouched for, whose tracked forecast was within the tolerance.
    pub abstained_hits: u64,
    /// Of the window of sdecert_monitor_forecast.
    pub last_was_vouched: bool,
}

/// Whether the monitor promises that a state's tracked forecast for the open window will be within
/// the tolerance. It abstains without a certificate, after large errors, from
/// SDECERT_ALARM_NO_DATA until a window ends, and for a null monitor or a wrong index.
///
/// Whatever the readings, take any run of windows, of which V were vouched for and H were not but
/// would have hit. At most a V + a H / 10 + 6 of the V miss, where a = 1 - coverage. So where few
/// are vouched for, their share of misses can exceed a. A window counts by the last answer before
/// its closing reading, and a dropped one does not count.
#[unsafe(no_mangle)]
pub extern "C" fn sdecert_monitor_vouches(monitor: Option<&Monitor>, state: usize) -> bool {
    guard(|| given(given(monitor)?.vouches(state).then_some(()))) == Status::Ok
}

/// The record of a state's promises and band.
#[unsafe(no_mangle)]
pub extern "C" fn sdecert_monitor_ledger(
    monitor: Option<&Monitor>,
    state: usize,
    ledger: Option<&mut MaybeUninit<Ledger>>,
) -> Status {
    ask(monitor, ledger, |monitor| {
        monitor.ledger(state).map(|ledger| Ledger {
            windows: ledger.windows,
            band_misses: ledger.band_misses,
            vouched: ledger.vouched,
            vouched_misses: ledger.vouched_misses,
            abstained_hits: ledger.abstained_hits,
            last_was_vouched: monitor.was_vouched(state),
        })
    })
}

/// The limits that one state's alarms go by until its next certificate. A fault that stays within
/// them raises no alarm, so look at them after commissioning.
#[repr(C)]
pub struct AlarmLimits {
    /// A step whose error exceeds this, in the state's unit, is a jump. For a filter model that
    /// error is how far the reading lay outside the filter's gate.
    pub jump: f32,
    /// More identical readings in a row than this are a flat line.
    pub flat_line: u32,
    /// Evidence for `degraded` gathers only in blocks that miss more than this share of their windows.
    pub degraded: f32,
}

/// The limits that a state's alarms learned with its latest certificate.
#[unsafe(no_mangle)]
pub extern "C" fn sdecert_monitor_alarm_limits(
    monitor: Option<&Monitor>,
    state: usize,
    limits: Option<&mut MaybeUninit<AlarmLimits>>,
) -> Status {
    ask(monitor, limits, |monitor| {
        let monitor::AlarmLimits { jump, flat_line, degraded, .. } = monitor.alarm_limits(state)?;
        Some(AlarmLimits { jump, flat_line, degraded })
    })
}

/// So that a wrong index never reads as "no alarm".
fn has_alarms(monitor: &Monitor, state: usize) -> bool {
    let tolerance = monitor.layout().states().get(state).and_then(|state| state.tolerance());
    tolerance.is_some() && monitor.phase() != Phase::Restoring
}

/// The SDECERT_ALARM_ bits of a state whose episodes last. They are part of saved state, so ask
/// after a restore: no event tells of them again. A state without a tolerance has no result.
#[unsafe(no_mangle)]
pub extern "C" fn sdecert_monitor_active_alarms(
    monitor: Option<&Monitor>,
    state: usize,
    alarms: Option<&mut MaybeUninit<u32>>,
) -> Status {
    ask(monitor, alarms, |monitor| {
        let active = has_alarms(monitor, state).then(|| monitor.active_alarms(state))?;
        Some(BITS.iter().filter(|&&(alarm, _)| active.contains(alarm)).map(|&(_, bit)| bit).sum())
    })
}

/// Ends the episodes of these SDECERT_ALARM_ bits now. This mutes nothing: if a fault is still
/// there, its next sign raises the alarm anew.
#[unsafe(no_mangle)]
pub extern "C" fn sdecert_monitor_acknowledge(
    monitor: Option<&mut Monitor>,
    state: usize,
    alarms: u32,
) -> Status {
    guard(|| {
        let monitor = given(monitor)?;
        has_alarms(monitor, state).then_some(()).ok_or(Status::NoResult)?;
        for &(alarm, _) in BITS.iter().filter(|&&(_, bit)| alarms & bit != 0) {
            monitor.acknowledge(state, alarm);
        }
        Ok(())
    })
}

/// Declares that the readings have stopped coming, which makes SDECERT_ALARM_NO_DATA active on
/// every state. A monitor has no clock but its readings', so call this from a timer of your own, or
/// keep pushing readings of NAN.
#[unsafe(no_mangle)]
pub extern "C" fn sdecert_monitor_time_out(monitor: Option<&mut Monitor>) -> Status {
    guard(|| given(monitor).map(|monitor| _ = monitor.time_out()))
}
