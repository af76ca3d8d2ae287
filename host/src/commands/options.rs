//! The options that commands share.

use std::path::PathBuf;

use sdecert_core::forecast::Optimiser;

use super::seed::SeedOption;
use crate::failure::Result;
use crate::jobs::monitor::{Session, StateFiles, Watch};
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
    /// How the posterior is fitted
    #[arg(long, value_enum, default_value_t)]
    optimiser: OptimiserName,
    /// Go on from a state that --save wrote
    #[arg(long, value_name = "STATE", conflicts_with = "seed")]
    pub state: Option<PathBuf>,
    /// Write the device's state at the end
    #[arg(long, value_name = "STATE")]
    pub save: Option<PathBuf>,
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
        model::load(&self.model)
    }

    pub fn is_endless(&self) -> bool {
        self.logs.iter().any(|log| output::is_stream(log))
    }

    pub fn state_files(&self, certifies: bool) -> Result<StateFiles> {
        StateFiles::open(self.state.as_deref(), self.save.as_deref(), certifies)
    }

    pub fn open(&self, model: &Model) -> Result<Reader> {
        Reader::open(&model.log_spec(), &self.logs)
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
