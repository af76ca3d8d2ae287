//! Carries out the job's requests.

use core::fmt::{Display, Write};

use sdecert_core::forecast::{Clock, DropCause};
use sdecert_core::model::MAX_STATES;
use sdecert_core::monitor::{Alarm, Event, Events, MonitorError};
use sdecert_core::system::MAX_PHYSICAL;

use super::kind::{ForRegression, Kind, Of};
use super::{Claims, Life, Live, Notice, Request, Status, WITH_FIT, readings};
use crate::jobs::{Job, Lease};

/// More than the notices of one reading can take, with the closing [`Notice::Taken`].
const ROOM_FOR_A_READING: usize = 16 + MAX_STATES * (152 + 11 * MAX_PHYSICAL);
/// Keeps one request to some tens of millions of instructions.
const SLICES_A_REQUEST: usize = 48;
/// The same for the readings of a filter model: see [`Kind::work`].
const WORK_A_REQUEST: usize = 600;
/// Of bulk data in one reply.
const PART: usize = 1024;

/// Commissions, certifies and watches one model.
pub struct MonitorJob<L, K: Kind = ForRegression> {
    monitor: Of<K, L>,
    started: bool,
}

impl<L: Lease, K: Kind> Job<L> for MonitorJob<L, K> {
    #[inline(always)] // Builds the learners where they will stay.
    fn new(memory: L) -> Self {
        Self { monitor: K::idle(memory), started: false }
    }

    fn handle(&mut self, request: &[u8], reply: &mut [u8]) -> postcard::Result<usize> {
        let (request, bulk) = postcard::take_from_bytes(request)?;
        let mut reply =
            Reply { bytes: reply, length: 0, first_release: request == Request::Readings };
        match request {
            Request::Start { hertz, seed } => {
                self.start(bulk, Clock::hertz(hertz), seed, &mut reply)
            }
            _ if !self.started => reply.refuse("no model is loaded"),
            Request::Readings | Request::Watch => self.push(bulk, &mut reply),
            Request::TimeOut => {
                let events = self.monitor.time_out();
                self.announce(0, events, &mut reply)
            }
            Request::Alarms { state, acknowledged } => {
                acknowledged
                    .into_iter()
                    .for_each(|alarm| self.monitor.acknowledge(state.into(), alarm));
                reply.add(&Notice::Alarms(self.monitor.active_alarms(state.into())))
            }
            Request::Seal(optimiser) => {
                let sealed = self.monitor.seal_with(optimiser);
                self.conclude(sealed, &mut reply)
            }
            Request::Work => {
                for _ in 0..self.monitor.slices_left().min(SLICES_A_REQUEST) {
                    let events = self.monitor.work();
                    self.announce(0, events, &mut reply)?;
                }
                self.conclude(Ok(()), &mut reply)
            }
            Request::Sample { state, audit, first } => {
                self.sample(state.into(), audit, first as usize, &mut reply)
            }
            Request::Certificate(state) => {
                self.certificate(state.into(), bulk == [WITH_FIT], &mut reply)
            }
            Request::Save(offset) => self.save(offset as usize, &mut reply),
            Request::Restore(offset) => {
                let restored = self.monitor.restore_part(offset as usize, bulk);
                self.conclude(restored.map(drop), &mut reply)
            }
            Request::Windows => reply.add(&Notice::Windows(self.monitor.complete_windows())),
            Request::Extent(state) => self.extent(state.into(), &mut reply),
            Request::Sampling(on) => {
                match on {
                    true => self.monitor.resume_sampling(),
                    false => self.monitor.pause_sampling(),
                }
                self.conclude(Ok(()), &mut reply)
            }
            Request::Learned => self.learned(&mut reply),
            Request::Life => self.life(&mut reply),
            Request::Reseed(seed) => {
                let reseeded = self.monitor.reseed(seed);
                self.conclude(reseeded, &mut reply)
            }
            Request::OmitSample(omit) => {
                self.monitor.omit_sample(omit);
                self.conclude(Ok(()), &mut reply)
            }
        }?;
        Ok(reply.length)
    }
}

// Each handler stays a call, so that the stack holds the buffers of only one.
impl<L: Lease, K: Kind> MonitorJob<L, K> {
    #[inline(never)]
    fn start(
        &mut self,
        blob: &[u8],
        clock: Clock,
        seed: u64,
        reply: &mut Reply,
    ) -> postcard::Result<()> {
        let loaded = match K::load(&mut self.monitor, blob, clock, seed) {
            Ok(loaded) => loaded,
            Err(error) => return reply.refuse(error),
        };
        self.started = loaded.is_ok();
        self.conclude(loaded, reply)
    }

    #[inline(never)]
    fn push(&mut self, bulk: &[u8], reply: &mut Reply) -> postcard::Result<()> {
        let layout = self.monitor.layout();
        let (states, length) =
            (layout.states().len(), readings::length(layout.states().len() + layout.inputs()));
        if !bulk.len().is_multiple_of(length) {
            return reply.refuse("the readings do not have the model's states and inputs");
        }
        let (mut taken, mut work) = (0, 0);
        for bytes in bulk.chunks_exact(length) {
            let Some((reading, interrupted)) = readings::decode(bytes, states) else { break };
            if reply.room() < ROOM_FOR_A_READING || taken == u16::MAX || work > WORK_A_REQUEST {
                break;
            }
            if interrupted {
                self.monitor.interrupt();
            }
            if readings::inputs_held(bytes) {
                self.monitor.hold_inputs();
            }
            let events = self.monitor.push(&reading);
            while let Some(window) = K::closed(&mut self.monitor, taken) {
                reply.add(&window)?;
            }
            self.announce(taken, events, reply)?;
            (taken, work) = (taken + 1, work + K::work(&self.monitor));
        }
        reply.add(&Notice::Taken(taken))
    }

    #[inline]
    fn announce(&self, reading: u16, events: Events, reply: &mut Reply) -> postcard::Result<()> {
        events.into_iter().try_for_each(|event| self.announce_one(reading, event, reply))
    }

    #[inline(never)]
    fn announce_one(&self, reading: u16, event: Event, reply: &mut Reply) -> postcard::Result<()> {
        #[cfg(feature = "defmt")]
        self.log(event);
        if reply.first_release && matches!(event, Event::Alarm { alarm: Alarm::NoData, .. }) {
            return Ok(());
        }
        let event = match event {
            Event::Dropped(DropCause::Recovering) if reply.first_release => {
                Event::Dropped(DropCause::Gap)
            }
            event => event,
        };
        reply.add(&Notice::Event(reading, event))?;
        let Event::Forecast { state } = event else { return Ok(()) };
        let Some(forecast) = self.monitor.forecast(state) else { return Ok(()) };
        let parameters =
            self.monitor.layout().states().get(state).map_or(0, |state| state.parameters());
        let trends = (0..parameters.min(MAX_PHYSICAL))
            .map(|index| self.monitor.trend(state, index))
            .collect();
        if !reply.first_release {
            reply.add(&Notice::Vouched(self.monitor.was_vouched(state)))?;
        }
        let live = Live { forecast, drift: self.monitor.drift(state), trends };
        reply.add(&if K::WIDE { Notice::WideLive(live) } else { Notice::Live(live.resized()) })
    }

    #[cfg(feature = "defmt")]
    fn log(&self, event: Event) {
        match event {
            Event::Alarm { state, alarm } if alarm.has_guarantee() => {
                defmt::warn!(
                    "state {=usize}: {} (false alarms bounded while its condition holds)",
                    state,
                    alarm
                );
            }
            Event::Alarm { state, alarm } => {
                defmt::warn!("state {=usize}: {} (a heuristic)", state, alarm)
            }
            Event::Forecast { state }
                if self.monitor.forecast(state).is_some_and(|f| f.outside_envelope) =>
            {
                defmt::info!("state {=usize}: outside the envelope (a heuristic)", state);
            }
            Event::Certified => {
                defmt::info!("issued certificate {=u32}", self.monitor.certificates_spent())
            }
            Event::NotCertified => defmt::warn!("the fit left the range of f32: no certificate"),
            _ => {}
        }
    }

    #[inline(never)]
    fn sample(
        &self,
        state: usize,
        audit: bool,
        first: usize,
        reply: &mut Reply,
    ) -> postcard::Result<()> {
        let mut part = heapless::Vec::<u8, PART>::new();
        for row in (first..first.saturating_add(PART))
            .map_while(|index| self.monitor.sealed_row(state, audit, index))
        {
            if part.len() + size_of_val(row) > PART {
                break;
            }
            part.extend(row.iter().flat_map(|value| value.to_le_bytes()));
        }
        reply.add(&Notice::Bytes(&part))
    }

    #[inline(never)]
    fn certificate(&self, state: usize, with_fit: bool, reply: &mut Reply) -> postcard::Result<()> {
        let monitor = &self.monitor;
        let Some((certificate, evidence)) = monitor.certificate(state).zip(monitor.evidence(state))
        else {
            return reply.refuse("there is no certificate yet");
        };
        if let Some(alarm_limits) = monitor.alarm_limits(state).filter(|_| with_fit) {
            let pilot = monitor.pilot(state).filter(|_| !K::WIDE);
            reply.add(&Notice::Fit { pilot, alarm_limits })?;
        }
        let identified =
            |index| monitor.trend(state, index).is_some_and(|trend| trend.certified_is_identified);
        let claims =
            Claims::new(&certificate, monitor.theorem_9(state), core::array::from_fn(identified));
        if !K::WIDE {
            return reply.add(&Notice::Certificate(claims, evidence.resized()));
        }
        let value = |index: usize| certificate.parameters().get(index).copied().unwrap_or(0.0);
        let parameters = core::array::from_fn(|index| (value(index), identified(index)));
        reply.add(&Notice::WideCertificate(claims, evidence, parameters))
    }

    #[inline(never)]
    fn life(&self, reply: &mut Reply) -> postcard::Result<()> {
        let monitor = &self.monitor;
        reply.add(&Notice::Life(Life {
            status: self.status(),
            certified: (0..MAX_STATES).any(|state| monitor.tally(state).is_some()),
            spent: monitor.certificates_spent(),
            joint_delta: monitor.joint_delta(),
            sampled_windows: monitor.sampled_windows(),
            discarded: monitor.discarded(),
        }))
    }

    fn status(&self) -> Status {
        Status { phase: self.monitor.phase(), seed: self.monitor.seed() }
    }

    #[inline(never)]
    fn learned(&self, reply: &mut Reply) -> postcard::Result<()> {
        match K::learned(&self.monitor) {
            Some(learned) => reply.add(&Notice::Learned(learned)),
            None => reply.refuse("the model has no filter"),
        }
    }

    #[inline(never)]
    fn extent(&self, state: usize, reply: &mut Reply) -> postcard::Result<()> {
        reply.add(&Notice::Extent(self.monitor.span().zip(self.monitor.rounding(state))))
    }

    #[inline(never)]
    fn save(&mut self, offset: usize, reply: &mut Reply) -> postcard::Result<()> {
        let mut part = [0; PART];
        let length = self.monitor.save_part(offset, &mut part);
        reply.add(&Notice::Bytes(part.get(..length).unwrap_or_default()))
    }

    #[inline(never)]
    fn conclude(
        &self,
        outcome: Result<(), MonitorError>,
        reply: &mut Reply,
    ) -> postcard::Result<()> {
        match outcome {
            Ok(()) => reply.add(&Notice::Status(self.status())),
            Err(MonitorError::TooFewWindows { seen, needed, .. }) => {
                reply.add(&Notice::TooFewWindows { seen, needed })
            }
            Err(error) => reply.refuse(error),
        }
    }
}

struct Reply<'a> {
    bytes: &'a mut [u8],
    length: usize,
    /// Whether the host may know only the notices of the first release.
    first_release: bool,
}

impl Reply<'_> {
    fn room(&self) -> usize {
        self.bytes.len() - self.length
    }

    fn add(&mut self, notice: &Notice) -> postcard::Result<()> {
        let rest = self.bytes.get_mut(self.length..).unwrap_or_default();
        self.length += postcard::to_slice(notice, rest)?.len();
        Ok(())
    }

    #[inline(never)]
    fn refuse(&mut self, reason: impl Display) -> postcard::Result<()> {
        let mut text = heapless::String::<160>::new();
        // A reason cut short is better than none.
        let _ = write!(text, "{reason}");
        self.add(&Notice::Refused(&text))
    }
}
