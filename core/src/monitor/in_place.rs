//! Making a monitor where it will stay. Returning one costs up to twice its size in stack.

use core::mem::MaybeUninit;
use core::ops::DerefMut;

use super::{FilterMonitor, Learners, Monitor, MonitorError};
use crate::forecast::Clock;
use crate::learn::FilterWindows;
use crate::model::Model;
use crate::system::FilterModel;

impl<M: Model, L: Learners + Default, S: DerefMut<Target = [f32]>> Monitor<M, L, S> {
    /// As [`new`](Self::new), with fresh learners, but built in `place`, such as a static. That
    /// spares the stack the copies of a move. It is never dropped.
    #[inline(never)]
    pub fn new_in(
        place: &mut MaybeUninit<Self>,
        model: M,
        slots: S,
        clock: Clock,
        seed: u64,
    ) -> Result<&mut Self, MonitorError> {
        let monitor = place.write(Self::idle(model, L::default(), slots));
        monitor.begin(clock, seed).map(|()| monitor)
    }
}

impl<Y: FilterModel<N>, const N: usize, L: Learners + Default, S: DerefMut<Target = [f32]>>
    FilterMonitor<Y, N, L, S>
{
    /// As [`filtering`](Self::filtering), but built in `place` as by [`Monitor::new_in`].
    #[inline(never)]
    pub fn filtering_in(
        place: &mut MaybeUninit<Self>,
        model: Y,
        slots: S,
        clock: Clock,
        seed: u64,
    ) -> Result<&mut Self, MonitorError> {
        let monitor =
            place.write(Self::idle_filtering(FilterWindows::idle(model), L::default(), slots));
        monitor.begin(clock, seed).map(|()| monitor)
    }
}
