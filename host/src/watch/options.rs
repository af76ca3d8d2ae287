//! The options that `certify`, `monitor` and `demo` share.

use std::path::PathBuf;

use sdecert_core::forecast::Optimiser;

use super::journal::Pictures;
use super::replay::Traces;
use super::result::Findings;
use super::session::Session;
use super::state::Save;
use super::{page, words};
use crate::failure::Result;
use crate::log::Reader;
use crate::model::{self, Model};
use crate::seed::SeedOption;
use crate::{atomic, console, device, files};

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
    seed: SeedOption,
    #[command(flatten)]
    device: device::Options,
    #[command(flatten)]
    pub output: Output,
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
        let inputs = self.logs.iter().chain([&self.model]).chain(&self.device.firmware);
        let outputs = || out.into_iter().chain(&self.output.report);
        files::keep_apart(inputs, outputs().chain(&self.save))?;
        // Only --save may replace the state.
        files::keep_apart(&self.state, outputs())?;
        model::load(&self.model)
    }

    pub fn is_endless(&self) -> bool {
        self.logs.iter().any(|log| files::is_stream(log))
    }

    /// Locks the state files of a run that saves.
    pub fn lock(&self, certifies: bool) -> Result<Option<Save>> {
        let prepare = |path| Save::prepare(path, self.state.as_deref(), certifies);
        self.save.as_deref().map(prepare).transpose()
    }

    pub fn open(&self, model: &Model) -> Result<Reader> {
        Reader::open(&model.log_spec(), &self.logs)
    }

    pub fn start<'m>(&self, model: &'m Model) -> Result<Session<'m>> {
        Session::start(model, self.seed.resolve()?, || self.device.connect())
    }
}

#[derive(Debug, clap::Args)]
pub struct Output {
    /// Print one JSON object, with the evidence that `verify` checks
    #[arg(long)]
    pub json: bool,
    /// Write a self-contained page with pictures
    #[arg(long, value_name = "FILE.html")]
    pub report: Option<PathBuf>,
}

/// A file that is asked for or not, opened before the work so that a bad path costs none.
pub struct Pending(Option<atomic::File>);

impl Pending {
    pub fn create(path: Option<&PathBuf>) -> Result<Self> {
        path.map(|path| atomic::File::create(path)).transpose().map(Self)
    }

    pub fn write(self, contents: impl FnOnce() -> Result<Vec<u8>>) -> Result<()> {
        self.0.map_or(Ok(()), |file| file.finish(&contents()?))
    }
}

/// The pictures of a run, drawn only if there is to be a page.
pub struct Report {
    file: Pending,
    pub traces: Vec<Traces>,
}

impl Output {
    pub fn prepare(&self, session: &Session) -> Result<Report> {
        Ok(Report { file: Pending::create(self.report.as_ref())?, traces: self.blanks(session) })
    }

    /// One for each subject if there is to be a page, or none.
    pub fn blanks<T: Default>(&self, session: &Session) -> Vec<T> {
        session.subjects.iter().filter(|_| self.report.is_some()).map(|_| T::default()).collect()
    }

    pub fn show(
        &self,
        session: &Session,
        findings: &Findings,
        reader: &Reader,
        report: Report,
        pictures: &[Pictures],
    ) -> Result<()> {
        findings.warnings.iter().for_each(console::warn);
        if self.json {
            console::say_json(findings)
        } else {
            console::say(words::text(session, findings))
        }?;
        let page = || page::page(session, findings, reader.calendar(), &report.traces, pictures);
        report.file.write(|| Ok(page().render()?.into_bytes()))
    }
}
