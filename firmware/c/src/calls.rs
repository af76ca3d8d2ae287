//! One handle for the monitors of both kinds of model.
//!
//! A regression's is called directly. A filter's is called through a table that only the
//! `sdecert_filter_N` lead to, so a program that names none of them links none of its code.

use sdecert_core::blob;
use sdecert_core::forecast::{Certificate, Rounding, Span};
use sdecert_core::model::{Layout, Reading};
use sdecert_core::monitor::{
    self, Alarm, AlarmLimits, Alarms, Discarded, Drift, Events, Filtering, Forecast, Ledger,
    MonitorError, Phase, Restored, Tally, Trend,
};
use sdecert_firmware::storage::Found;

use crate::filter::Windows;
use crate::learners::Placed;
use crate::status::Status;
use crate::store::{Kept, Slots};

pub type OfRegression = monitor::Monitor<blob::Forecast<&'static [u8]>, Placed, &'static mut [f32]>;
pub type OfFilter = monitor::Monitor<(), Placed, &'static mut [f32], Filtering<Windows>>;

/// Learns a model's parameters from a stream of readings, certifies its forecasts, and keeps watch.
/// For a filter model, whatever is said of a state means a sensor, except in
/// sdecert_monitor_estimate.
pub struct Monitor {
    kind: Kind,
    /// Of the last dropped window. The released causes have no code for it.
    pub(crate) was_recovering: bool,
}

enum Kind {
    Regression(&'static mut OfRegression),
    Filter(&'static mut OfFilter, &'static Table),
}

impl Monitor {
    pub fn of_regression(monitor: &'static mut OfRegression) -> Self {
        Self { kind: Kind::Regression(monitor), was_recovering: false }
    }

    pub fn of_filter(monitor: &'static mut OfFilter) -> Self {
        Self { kind: Kind::Filter(monitor, &TABLE), was_recovering: false }
    }

    /// `None` also while it is half restored.
    pub fn filter(&self) -> Option<&OfFilter> {
        match &self.kind {
            Kind::Filter(monitor, _) if monitor.phase() != Phase::Restoring => Some(monitor),
            _ => None,
        }
    }
}

/// Gives [`Monitor`] these methods, which both kinds have.
macro_rules! calls {
    ($($name:ident(&$($mut:ident)? $(, $argument:ident: $type:ty)*) $(-> $result:ty)?;)*) => {
        struct Table {
            $($name: fn(&$($mut)? OfFilter $(, $type)*) $(-> $result)?,)*
        }

        static TABLE: Table = Table { $($name: OfFilter::$name,)* };

        impl Monitor {
            $(#[inline(always)]
            pub fn $name(self: &$($mut)? Self $(, $argument: $type)*) $(-> $result)? {
                match &$($mut)? self.kind {
                    Kind::Regression(monitor) => monitor.$name($($argument),*),
                    Kind::Filter(monitor, table) => (table.$name)(monitor $(, $argument)*),
                }
            })*
        }
    };
}

calls! {
    push(&mut, reading: &Reading) -> Events;
    push_without_fitting(&mut, reading: &Reading) -> Events;
    interrupt(&mut);
    hold_inputs(&mut);
    pause_sampling(&mut);
    resume_sampling(&mut);
    seal(&mut) -> Result<(), MonitorError>;
    work(&mut) -> Events;
    finish(&mut) -> Events;

    layout(&) -> &Layout;
    phase(&) -> Phase;
    sampled_windows(&) -> u64;
    slices_left(&) -> usize;
    certificates_spent(&) -> u32;
    certificate(&, state: usize) -> Option<Certificate>;
    span(&) -> Option<Span>;
    rounding(&, state: usize) -> Option<Rounding>;
    forecast(&, state: usize) -> Option<Forecast>;
    half_width(&, state: usize) -> Option<f32>;
    tally(&, state: usize) -> Option<Tally>;
    drift(&, state: usize) -> Option<Drift>;
    trend(&, state: usize, parameter: usize) -> Option<Trend>;

    vouches(&, state: usize) -> bool;
    was_vouched(&, state: usize) -> bool;
    ledger(&, state: usize) -> Option<Ledger>;
    active_alarms(&, state: usize) -> Alarms;
    alarm_limits(&, state: usize) -> Option<AlarmLimits>;
    acknowledge(&mut, state: usize, alarm: Alarm);
    time_out(&mut) -> Events;

    omit_sample(&mut, omit: bool);
    saved_len(&mut) -> usize;
    save_part(&mut, offset: usize, part: &mut [u8]) -> usize;
    restore(&mut, saved: &[u8]) -> Result<(), MonitorError>;
    restore_part(&mut, offset: usize, part: &[u8]) -> Result<Restored, MonitorError>;
    discarded(&) -> Discarded;
    joint_delta(&) -> f32;
    reseed(&mut, seed: u64) -> Result<(), MonitorError>;
    spend_certificates(&mut, at_least: u32);
    save_to(&mut, slots: &mut Slots) -> Result<(), Status>;
    load_from(&mut, slots: &mut Slots) -> Result<Found, Status>;
}
