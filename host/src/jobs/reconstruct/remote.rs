//! The device's job, as calls.

use sdecert_firmware::jobs::reconstruct::{
    Claims, Floats, Readings, Refusal, Reply, Request, Wake,
};
use sdecert_firmware::link::JobKind;

use super::setup::{Setup, mistake};
use crate::device::Connection;
use crate::failure::{Failure, Result};
use crate::model::Model;

pub struct Remote {
    connection: Connection,
    /// The instants of work in one request. No result depends on it.
    slice: u32,
}

/// The moments of a fitted law, as the device sends them.
pub struct Law {
    /// Of each state. The device's means are less these.
    origins: Vec<f64>,
    floats: Vec<f32>,
}

/// The floats of one instant.
fn width(states: usize) -> usize {
    states * (states + 3) / 2
}

impl Law {
    pub fn steps(&self) -> u32 {
        (self.floats.len() / width(self.origins.len())) as u32
    }

    fn slot(&self, step: u32) -> &[f32] {
        &self.floats[step as usize * width(self.origins.len())..]
    }

    pub fn mean(&self, step: u32, state: usize) -> f64 {
        self.origins[state] + f64::from(self.offset(step, state))
    }

    /// The mean less its origin.
    pub fn offset(&self, step: u32, state: usize) -> f32 {
        self.slot(step)[state]
    }

    pub fn covariance(&self, step: u32, i: usize, j: usize) -> f32 {
        self.slot(step)[self.origins.len() + i.max(j) * (i.max(j) + 1) / 2 + i.min(j)]
    }

    pub fn deviation(&self, step: u32, state: usize) -> f32 {
        self.covariance(step, state, state).abs().sqrt()
    }
}

impl Remote {
    /// With `room` for so many of a sparse log's rows in a window.
    pub fn start(mut connection: Connection, setup: &Setup, seed: u64, room: u32) -> Result<Self> {
        connection.open(JobKind::Path)?;
        let settings = setup.settings(room);
        match connection.call(&Request::Start { blob: &setup.blob, seed, settings })? {
            Ok(Reply::Done) => Ok(Self { connection, slice: setup.slice() }),
            Err(Refusal::Other(reason)) => Err(mistake(setup.model, reason.escape_debug())),
            other => Err(unexpected(&other)),
        }
    }

    fn tell(&mut self, request: &Request) -> Result<()> {
        match self.connection.call(request)? {
            Ok(Reply::Done) => Ok(()),
            other => Err(unexpected(&other)),
        }
    }

    pub fn next_window(&mut self, idle: u32) -> Result<()> {
        self.tell(&Request::Next(idle))
    }

    pub fn instants(&mut self, audit: bool, count: u32, steps: u32) -> Result<Vec<u32>> {
        let mut instants = Vec::new();
        while instants.len() < count as usize {
            match self
                .connection
                .call(&Request::Instants { audit, first: instants.len() as u32 })?
            {
                Ok(Reply::Instants(part)) if part.iter().max().is_some_and(|&k| k < steps) => {
                    instants.extend(part);
                }
                other => return Err(unexpected(&other)),
            }
        }
        Ok(instants)
    }

    pub fn record(&mut self, wakes: &[Wake]) -> Result<()> {
        batches(wakes).try_for_each(|readings| self.tell(&Request::Record(readings)))
    }

    pub fn supply(&mut self, audit: bool, wakes: &[Wake]) -> Result<()> {
        batches(wakes).try_for_each(|readings| self.tell(&Request::Supply { audit, readings }))
    }

    pub fn push_inputs(&mut self, rows: &[Vec<f32>]) -> Result<()> {
        let Some(width) = rows.first().map(Vec::len) else { return Ok(()) };
        rows.chunks(Floats::new().capacity() / width).try_for_each(|part| {
            self.tell(&Request::Inputs(part.iter().flatten().copied().collect()))
        })
    }

    /// The inner error is the instant at which the fit diverged.
    pub fn fit(&mut self) -> Result<std::result::Result<Claims, u32>> {
        loop {
            match self.connection.call(&Request::Work(self.slice))? {
                Ok(Reply::Working) => {}
                Ok(Reply::Fitted(claims)) => return Ok(Ok(claims)),
                Err(Refusal::Diverged(step)) => return Ok(Err(step)),
                other => return Err(unexpected(&other)),
            }
        }
    }

    /// The law of the certified drawn path. It takes the mean path's place on the device.
    pub fn drawn_law(&mut self, model: &Model, steps: u32) -> Result<Law> {
        self.tell(&Request::RefitDrawn)?;
        self.fit()?.map_err(|step| unexpected(&Err(Refusal::Diverged(step))))?;
        self.law(model, steps)
    }

    pub fn law(&mut self, model: &Model, steps: u32) -> Result<Law> {
        let (width, mut floats) = (width(model.states.len()), Vec::new());
        while floats.len() < width * steps as usize {
            match self.connection.call(&Request::Moments((floats.len() / width) as u32))? {
                Ok(Reply::Moments(part)) if !part.is_empty() => floats.extend(part),
                other => return Err(unexpected(&other)),
            }
        }
        Ok(Law { origins: model.states.iter().map(|state| state.origin).collect(), floats })
    }
}

fn batches(wakes: &[Wake]) -> impl Iterator<Item = Readings> {
    wakes.chunks(Readings::new().capacity()).map(|part| part.iter().copied().collect())
}

fn unexpected(answer: &std::result::Result<Reply, Refusal>) -> Failure {
    match answer {
        Err(refusal) => Failure::io(format!("the device refused a request: {refusal:?}")),
        Ok(_) => Failure::io("the device's reply does not answer the request; flash it afresh"),
    }
}
