//! The device's monitor, as seen over the link.

use sdecert_core::forecast::{Evidence, Optimiser, Rounding, Span};
use sdecert_core::monitor::{Alarm, AlarmLimits, Alarms, Event, Phase};
use sdecert_core::system::MAX_PHYSICAL;
use sdecert_firmware::jobs::monitor::{
    Claims, Learned, Life, Live, Notice, Request, Status, WITH_FIT,
};
use sdecert_firmware::link::{JobKind, MAX_PAYLOAD};

use crate::device::Connection;
use crate::failure::{Failure, Result};
use crate::jobs::confused;

/// Of bulk data in one request: a multiple of 4 that leaves room for the request itself.
const BULK: usize = MAX_PAYLOAD - 16;
/// No device holds more than this, so a reply that goes on longer is a fault.
const MOST_BYTES: usize = 1 << 26;

/// A watched window, of either kind of model.
pub type Report = Live<MAX_PHYSICAL>;

/// A state's certificate, of either kind of model.
pub struct Certified {
    pub claims: Claims,
    pub evidence: Evidence<MAX_PHYSICAL>,
    /// Each parameter's value, and whether it is identified.
    pub parameters: Vec<(f32, bool)>,
    /// These two are as in [`Notice::Fit`], which a device of the first release does not send.
    pub pilot: Option<u32>,
    pub limits: Option<AlarmLimits>,
}

pub struct Remote {
    connection: Connection,
    request: Vec<u8>,
    /// How many readings to offer at once. It shrinks when their events fill the replies.
    batch: usize,
}

impl Remote {
    pub fn start(
        mut connection: Connection,
        (job, blob): (JobKind, &[u8]),
        hertz: u32,
        seed: u64,
    ) -> Result<Self> {
        connection.open(job)?;
        let mut remote = Self { connection, request: Vec::new(), batch: usize::MAX };
        remote.status(Request::Start { hertz, seed }, blob)?;
        Ok(remote)
    }

    /// Pushes readings of `length` bytes each. `hear` gets the notices, with the index of the
    /// reading that the last event belongs to, and each `Live` as a `WideLive`.
    pub fn push(
        &mut self,
        readings: &[u8],
        length: usize,
        hear: impl FnMut(usize, Notice) -> Result<()>,
    ) -> Result<()> {
        self.send(Request::Readings, readings, length, hear)
    }

    /// As [`push`](Self::push), and `hear` also gets the promises and `no_data`.
    pub fn watch(
        &mut self,
        readings: &[u8],
        length: usize,
        hear: impl FnMut(usize, Notice) -> Result<()>,
    ) -> Result<()> {
        self.send(Request::Watch, readings, length, hear)
    }

    fn send(
        &mut self,
        request: Request,
        readings: &[u8],
        length: usize,
        mut hear: impl FnMut(usize, Notice) -> Result<()>,
    ) -> Result<()> {
        let (mut done, all) = (0, readings.len() / length);
        while done < all {
            let offered = self.batch.min(BULK / length).min(all - done);
            let (mut at, mut taken) = (done, 0);
            self.ask(request, &readings[done * length..][..offered * length], |notice| {
                match notice {
                    Notice::Taken(count) => taken = usize::from(count),
                    Notice::Event(index, _) | Notice::Window { reading: index, .. } => {
                        if usize::from(index) >= offered {
                            return Err(confused());
                        }
                        at = done + usize::from(index);
                    }
                    Notice::Live(live) => return hear(at, Notice::WideLive(live.resized())),
                    _ => {}
                }
                hear(at, notice)
            })?;
            if !(1..=offered).contains(&taken) {
                return Err(confused());
            }
            self.batch = if taken < offered { taken } else { self.batch.saturating_add(1) };
            done += taken;
        }
        Ok(())
    }

    /// Seals the sample, unless it has fewer windows than it needs: then, those two numbers.
    pub fn seal(&mut self, optimiser: Optimiser) -> Result<Option<(u64, u64)>> {
        let mut shortfall = None;
        self.ask(Request::Seal(optimiser), &[], |notice| {
            if let Notice::TooFewWindows { seen, needed } = notice {
                shortfall = Some((seen, needed));
            }
            Ok(())
        })?;
        Ok(shortfall)
    }

    /// A state's rows in one reservoir of the sealed sample.
    pub fn sample(&mut self, state: usize, audit: bool, dimension: usize) -> Result<Vec<Vec<f64>>> {
        let row = 4 * (dimension + 1);
        let bytes = self.download(|have| Request::Sample {
            state: state as u8,
            audit,
            first: (have / row) as u32,
        })?;
        let floats =
            |row: &[u8]| row.as_chunks().0.iter().map(|&x| f32::from_le_bytes(x).into()).collect();
        Ok(bytes.chunks_exact(row).map(floats).collect())
    }

    /// Runs the fit to its end, and tells whether it gave certificates.
    pub fn finish(&mut self) -> Result<bool> {
        // The largest sample that a layout allows takes fewer requests than this.
        for _ in 0..1 << 16 {
            let mut verdict = None;
            self.ask(Request::Work, &[], |notice| {
                if let Notice::Event(_, event) = notice {
                    verdict = Some(event == Event::Certified);
                }
                Ok(())
            })?;
            if let Some(certified) = verdict {
                return Ok(certified);
            }
        }
        Err(confused())
    }

    pub fn certificate(&mut self, state: usize) -> Result<Certified> {
        let (mut pilot, mut limits, mut found) = (None, None, None);
        self.ask(Request::Certificate(state as u8), &[WITH_FIT], |notice| {
            match notice {
                Notice::Fit { pilot: rows, alarm_limits } => {
                    (pilot, limits) = (rows, Some(alarm_limits))
                }
                Notice::Certificate(claims, evidence) => {
                    let parameters =
                        evidence.parameters.into_iter().zip(claims.identified).collect();
                    found = Some((claims, evidence.resized(), parameters));
                }
                Notice::WideCertificate(claims, evidence, parameters) => {
                    found = Some((claims, evidence, parameters.into()));
                }
                _ => {}
            }
            Ok(())
        })?;
        let (claims, evidence, parameters) = found.ok_or_else(confused)?;
        Ok(Certified { claims, evidence, parameters, pilot, limits })
    }

    pub fn set_sampling(&mut self, on: bool) -> Result<()> {
        self.status(Request::Sampling(on), &[]).map(drop)
    }

    pub fn reseed(&mut self, seed: u64) -> Result<()> {
        self.status(Request::Reseed(seed), &[]).map(drop)
    }

    pub fn omit_sample(&mut self) -> Result<()> {
        self.status(Request::OmitSample(true), &[]).map(drop)
    }

    pub fn life(&mut self) -> Result<Life> {
        self.find(Request::Life, &[], |notice| match notice {
            Notice::Life(life) => Some(life),
            _ => None,
        })
    }

    pub fn learned(&mut self) -> Result<Learned> {
        self.find(Request::Learned, &[], |notice| match notice {
            Notice::Learned(learned) => Some(learned),
            _ => None,
        })
    }

    /// Of a state's certificate, if the device knows them.
    pub fn extent(&mut self, state: usize) -> Result<Option<(Span, Rounding)>> {
        self.find(Request::Extent(state as u8), &[], |notice| match notice {
            Notice::Extent(extent) => Some(extent),
            _ => None,
        })
    }

    /// The complete windows of the device's life.
    pub fn windows(&mut self) -> Result<u64> {
        self.find(Request::Windows, &[], |notice| match notice {
            Notice::Windows(count) => Some(count),
            _ => None,
        })
    }

    /// A state's active alarms, after any that is `acknowledged`.
    pub fn alarms(&mut self, state: usize, acknowledged: Option<Alarm>) -> Result<Alarms> {
        self.find(
            Request::Alarms { state: state as u8, acknowledged },
            &[],
            |notice| match notice {
                Notice::Alarms(active) => Some(active),
                _ => None,
            },
        )
    }

    /// Declares that the readings have stopped, and returns the alarms that this raises.
    pub fn time_out(&mut self) -> Result<Vec<(usize, Alarm)>> {
        let mut raised = Vec::new();
        self.ask(Request::TimeOut, &[], |notice| {
            if let Notice::Event(_, Event::Alarm { state, alarm }) = notice {
                raised.push((state, alarm));
            }
            Ok(())
        })?;
        Ok(raised)
    }

    pub fn save(&mut self) -> Result<Vec<u8>> {
        self.download(|have| Request::Save(have as u32))
    }

    pub fn restore(&mut self, saved: &[u8]) -> Result<Status> {
        let words = &saved[..saved.len() / 4 * 4];
        for (index, part) in words.chunks(BULK).enumerate() {
            let status = self.status(Request::Restore((index * BULK) as u32), part)?;
            if status.phase != Phase::Restoring {
                return Ok(status);
            }
        }
        Err(Failure::input("the saved state is cut short"))
    }

    fn download(&mut self, request: impl Fn(usize) -> Request) -> Result<Vec<u8>> {
        let mut bytes = Vec::new();
        while bytes.len() < MOST_BYTES {
            let have = bytes.len();
            self.ask(request(have), &[], |notice| {
                if let Notice::Bytes(part) = notice {
                    bytes.extend_from_slice(part);
                }
                Ok(())
            })?;
            if bytes.len() == have {
                return Ok(bytes);
            }
        }
        Err(confused())
    }

    fn status(&mut self, request: Request, bulk: &[u8]) -> Result<Status> {
        self.find(request, bulk, |notice| match notice {
            Notice::Status(status) => Some(status),
            _ => None,
        })
    }

    /// The answer to a request, among its notices.
    fn find<T>(
        &mut self,
        request: Request,
        bulk: &[u8],
        answer: impl Fn(Notice) -> Option<T>,
    ) -> Result<T> {
        let mut found = None;
        self.ask(request, bulk, |notice| {
            found = answer(notice).or(found.take());
            Ok(())
        })?;
        found.ok_or_else(confused)
    }

    fn ask(
        &mut self,
        request: Request,
        bulk: &[u8],
        mut hear: impl FnMut(Notice) -> Result<()>,
    ) -> Result<()> {
        self.request.clear();
        postcard::to_io(&request, &mut self.request).map_err(Failure::io)?;
        self.request.extend_from_slice(bulk);
        let mut reply = self.connection.call_raw(&self.request)?;
        while !reply.is_empty() {
            let (notice, rest) = postcard::take_from_bytes(reply).map_err(|_| confused())?;
            match notice {
                Notice::Refused(reason) => return Err(Failure::input(reason.escape_debug())),
                notice => hear(notice)?,
            }
            reply = rest;
        }
        Ok(())
    }
}
