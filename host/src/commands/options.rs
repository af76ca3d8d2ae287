//! The options that commands share.

use std::path::PathBuf;

use sdecert_core::forecast::Optimiser;

use super::seed::SeedOption;
use crate::failure::{Failure, Result};
use crate::jobs::monitor::{Resumed, Saved, Session, StateFiles, Watch};
use crate::log::Reader;
use crate::model::{self, Model};
use crate::{device, output};

/// Of every command that runs a job on a device.
#[derive(Debug, clap::Args)]
pub struct JobOptions {
    #[command(flatten)]
    pub seed: SeedOption,
    #[command(flatten)]
    pub device: device::Options,
    #[command(flatten)]
    pub output: output::Options,
}

impl JobOptions {
    /// [`output::keep_apart`], with the files that these options name.
    pub fn keep_apart<'a>(
        &'a self,
        inputs: impl IntoIterator<Item = &'a PathBuf>,
        outputs: impl IntoIterator<Item = &'a PathBuf>,
    ) -> Result<()> {
        let inputs = inputs.into_iter().chain(&self.device.firmware);
        output::keep_apart(inputs, outputs.into_iter().chain(&self.output.report))
    }
}

/// Of `certify` and `monitor`.
#[derive(Debug, clap::Args)]
pub struct Common {
    /// The model file
    model: PathBuf,
    /// CSV logs, read as one stream; - is standard input
    #[arg(required = true, value_name = "LOG")]
    logs: Vec<PathBuf>,
    /// How a regression's posterior is fitted
    #[arg(long, value_enum, default_value_t)]
    optimiser: OptimiserName,
    /// For a filter model: only learn from this share of the rows, and certify the rest [default: 0.5]
    #[arg(long, value_name = "FRACTION", value_parser = learning_share)]
    learn: Option<f64>,
    /// Go on from a state that --save wrote; with a new --seed, as another device of a fleet
    #[arg(long, value_name = "STATE")]
    pub state: Option<PathBuf>,
    /// Discard the windows that the state has sampled, and keep its certificate
    #[arg(long, requires = "state")]
    pub fresh_sample: bool,
    /// Write the device's state at the end
    #[arg(long, value_name = "STATE")]
    pub save: Option<PathBuf>,
    /// Leave the sample out of that state, which is then small
    #[arg(long, requires = "save")]
    pub without_sample: bool,
    #[command(flatten)]
    job: JobOptions,
}

#[derive(Debug, Clone, Copy, Default, clap::ValueEnum)]
enum OptimiserName {
    /// 20 forward-backward Bures-Wasserstein steps
    #[default]
    ForwardBackward,
    /// 200 steps of Bures-Wasserstein SGD (Algorithm 1)
    BwSgd,
}

fn learning_share(text: &str) -> std::result::Result<f64, &'static str> {
    let share = text.parse().ok().filter(|share| (0.0..1.0).contains(share));
    share.ok_or("give a number from 0 to below 1, such as 0.5")
}

impl Common {
    pub fn optimiser(&self) -> Optimiser {
        match self.optimiser {
            OptimiserName::ForwardBackward => Optimiser::ForwardBackward,
            OptimiserName::BwSgd => Optimiser::BwSgd,
        }
    }

    /// Reads the model, once it is clear that no output would replace an input or another output.
    pub fn load(&self, out: Option<&PathBuf>) -> Result<Model> {
        self.job
            .keep_apart(self.logs.iter().chain([&self.model]), out.into_iter().chain(&self.save))?;
        // Only --save may replace the state.
        self.job.keep_apart(&self.state, out)?;
        let model = model::load(&self.model)?;
        if model.system.is_some() && self.optimiser() != Optimiser::default() {
            return Err(Failure::input(
                "a model with a [filter] table is fitted by forward-backward steps: leave out --optimiser",
            ));
        }
        Ok(model)
    }

    pub fn is_endless(&self) -> bool {
        self.logs.iter().any(|log| output::is_stream(log))
    }

    pub fn state_files(&self, certifies: bool) -> Result<StateFiles> {
        StateFiles::open(self.state.as_deref(), self.save.as_deref(), certifies)
    }

    pub fn resume(&self, watch: &mut Watch, saved: &Saved) -> Result<Resumed> {
        watch.session.resume(saved, self.job.seed.seed)
    }

    /// For a device that goes on with what it has learned.
    pub fn refuse_learning(&self) -> Result<()> {
        match self.learn {
            Some(_) => {
                Err(Failure::input("--learn is for a new device, and --state has learned already"))
            }
            None => Ok(()),
        }
    }

    pub fn open(&self, model: &Model) -> Result<Reader> {
        Reader::open(&model.log_spec(), &self.logs)
    }

    /// How many rows a new device only learns from, and how many it sees before its certificate:
    /// that `share` of the log, or all of it.
    pub fn commissioning(&self, model: &Model, share: Option<f64>) -> Result<[u64; 2]> {
        let learning = match (&model.system, self.learn) {
            (None, Some(_)) => {
                return Err(Failure::input(
                    "--learn is for a model with a [filter] table; a regression is fitted to the windows that it certifies",
                ));
            }
            (Some(system), None) if system.learns => 0.5,
            (_, learn) => learn.unwrap_or(0.0),
        };
        if share.is_none() && learning == 0.0 {
            return Ok([0, u64::MAX]);
        }
        let mut reader = self.open(model)?;
        if !reader.rereadable() {
            return Err(Failure::input(match share {
                Some(_) => {
                    "--commission needs the log's length, which a stream does not tell; run `certify --save STATE` on a stretch \
                     of it, then pass --state STATE"
                }
                None => {
                    "learning on a share of the rows needs the log's length, which a stream does not tell; save it to a \
                     file, or pass --learn 0 to certify from the first row"
                }
            }));
        }
        let all = reader.try_fold(0u64, |rows, row| row.map(|_| rows + 1))?;
        let rows = (all as f64 * share.unwrap_or(1.0)) as u64;
        Ok([(rows as f64 * learning) as u64, share.map_or(u64::MAX, |_| rows)])
    }

    /// `kind` is the command's name.
    pub fn start<'m>(
        &self,
        kind: &'static str,
        model: &'m Model,
        reader: Reader,
        out: Option<&PathBuf>,
    ) -> Result<Watch<'m>> {
        let session =
            Session::start(model, self.job.seed.resolve()?, || self.job.device.connect())?;
        Watch::new(session, reader, self.job.output.prepare(kind)?, out.map(PathBuf::as_path))
    }
}
