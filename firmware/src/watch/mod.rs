//! The job behind certify and monitor.

use crate::job::{Job, Lease};

/// Not built yet: refuses every request.
pub struct WatchJob<L>(core::marker::PhantomData<L>);

impl<L: Lease> Job<L> for WatchJob<L> {
    fn new(_: L) -> Self {
        Self(core::marker::PhantomData)
    }

    fn handle(&mut self, _: &[u8], _: &mut [u8]) -> postcard::Result<usize> {
        Err(postcard::Error::NotYetImplemented)
    }
}
