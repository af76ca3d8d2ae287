//! What each program does for its monitor: it restores it, logs its events and saves it.

use core::ops::DerefMut;

use defmt::{info, unwrap, warn};
use sdecert_core::monitor::{Alarm, Event, Events, Forecaster, Learners, Monitor, MonitorError};
use sdecert_firmware::storage::StoreError;

use crate::Board;

/// The monitor's one certified state, or sensor.
const WATCHED: usize = 0;

/// In seconds. At one save a day, a flash of 10 000 erase cycles lasts 27 years.
const SAVE_EVERY: u32 = 24 * 60 * 60;

/// Looks after a monitor of either kind.
pub struct Keeper<'a, M, L, S, F> {
    /// The monitor.
    pub monitor: &'a mut Monitor<M, L, S, F>,
    /// An alarm is saved at once, but only once a day: one that comes and goes would wear the flash.
    has_saved_alarm: bool,
}

impl<'a, M, L: Learners, S: DerefMut<Target = [f32]>, F: Forecaster> Keeper<'a, M, L, S, F> {
    /// Restores the monitor, if a state was ever saved.
    pub fn load(monitor: &'a mut Monitor<M, L, S, F>, board: &mut Board) -> Self {
        match board.store().load(monitor) {
            Ok(found) => info!("found in flash: {}", found),
            Err(StoreError::Monitor(MonitorError::OtherModel)) => {
                info!("the saved state is of another model")
            }
            // Without the count of earlier certificates, no further one would be sound.
            Err(error) => defmt::panic!("cannot load: {}", error),
        }
        for alarm in monitor.active_alarms(WATCHED).iter() {
            warn!("still active: {}", alarm);
        }
        Self { monitor, has_saved_alarm: false }
    }

    /// Saves it, which turns the output off for some seconds.
    pub fn save(&mut self, board: &mut Board) {
        unwrap!(board.store().save(self.monitor));
        self.monitor.interrupt();
    }

    /// Whether an alarm forbids the output. A jump is only logged, since one glitch raises it.
    pub fn is_tripped(&self) -> bool {
        self.monitor.active_alarms(WATCHED).iter().any(|alarm| alarm != Alarm::Jump)
    }

    /// Logs what a second's reading brought about, and saves if that is due.
    pub fn record(&mut self, events: Events, second: u32, board: &mut Board) {
        let mut is_due = second.is_multiple_of(SAVE_EVERY);
        self.has_saved_alarm &= !is_due;
        for event in events {
            match event {
                Event::Certified => self.show_certificate(),
                Event::NotCertified => warn!("the fit left the range of f32"),
                Event::Alarm { alarm, .. } => {
                    warn!("alarm at second {=u32}: {}", second, alarm);
                    is_due |= matches!(alarm, Alarm::Degraded | Alarm::FlatLine)
                        && !core::mem::replace(&mut self.has_saved_alarm, true);
                }
                _ => {}
            }
        }
        if is_due {
            self.save(board);
        }
    }

    /// Logs the certificate, if there is one.
    pub fn show_certificate(&self) {
        let Some(certificate) = self.monitor.certificate(WATCHED) else { return };
        info!(
            "certificate {=u32}: on {=u64} windows, hit rate at least {=f32}, and of a drawn forecast {=f32}; parameters {=[?]}",
            certificate.number(),
            certificate.windows(),
            certificate.hit_rate_at_least(),
            certificate.drawn_hit_rate_at_least(),
            certificate.parameters(),
        );
    }
}
