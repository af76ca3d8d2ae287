//! The `demo` command: a simulated plant goes the usual way, from `init` to `export`. On the way it
//! develops a fault, and is caught.

mod oven;

use std::io::Cursor;

use sdecert_core::forecast::Optimiser;
use sdecert_core::random::Generator;

use super::init;
use super::options::JobOptions;
use crate::failure::{Failure, Outcome, Result};
use crate::jobs::filter::Record;
use crate::jobs::fit::{self, Experiment};
use crate::jobs::monitor::{Injector, Parts, Session, Watch, check};
use crate::log::Reader;
use crate::model::{self, Model};
use crate::output::quantity::duration;
use crate::output::{self, Answer, console};

/// A copy of `models/heater.toml`, which is outside the package.
const PLANT: &str = include_str!("heater.toml");
const FILE: &str = "heater.toml";
const LOG: &str = "the simulated log";
/// Of the first log.
const FITTED: u64 = 300;
/// In the second log, the rows at which learning alone ends, the certificate is issued, and it ends.
const LEARNED: u64 = 100;
const COMMISSIONED: u64 = 1500;
const ROWS: u64 = 2100;
const FAULT: u64 = 1800;

pub fn run(job: JobOptions) -> Result<Outcome> {
    job.keep_apart(None, None)?;
    let (plant, seed) = (model::parse(FILE, PLANT)?, job.seed.resolve()?);
    let (output, story) = (job.output.prepare("demo")?, Story(&job.output));
    // The plant's noise must not share its random stream with the device's sample.
    let mut noise = Generator::new(!seed);
    let [first, second] = [FITTED, ROWS].map(|rows| oven::log(rows, &mut noise));

    story.init(&first)?;
    let model = story.fit(&plant, first)?;

    let session = Session::start(&model, seed, || job.device.connect())?;
    let mut watch = Watch::new(session, read(&model, second)?, output, None)?;
    story.step(
        "3. certify",
        "The device's code goes on learning, and certifies its forecasts on a fresh log.",
    )?;
    watch.commission([LEARNED, COMMISSIONED], Optimiser::default())?;
    let issued = watch.issued()?;
    story.tell(|answer| {
        let parts = Parts { subjects: &watch.session.subjects, findings: &issued };
        parts.verdicts(answer);
        parts.certificates(answer);
    })?;

    story.step("4. monitor", &format!("At row {FAULT} the heater grows half as strong again."))?;
    let fault = format!("gain@{FAULT}").parse().map_err(Failure::input)?;
    let findings = watch.run(issued, Injector::new(Some(fault), &model, COMMISSIONED)?, None)?;
    let objections = check(&output::json("demo", &findings)?)?;
    if !objections.is_empty() {
        return Err(Failure::io(format!(
            "the f64 reference refuses the certificate: {}",
            objections.join("; ")
        )));
    }
    let bytes = model.compile_all()?.len();
    watch.show_parts(&findings, |parts, answer| {
        parts.verdicts(answer);
        parts.watches(answer);
        answer.gap();
        answer.say([
            heading("5. export"),
            format!("The fitted model compiles to {bytes} bytes, for firmware in Rust or in C."),
        ]);
        parts.close(answer);
    })?;
    // The alarm is the point of the demonstration, not a failure of it.
    Ok(Outcome::Done)
}

/// Prints the steps, unless there is to be JSON alone.
struct Story<'a>(&'a output::Options);

impl Story<'_> {
    fn init(&self, log: &[u8]) -> Result<()> {
        let Model { time, states, inputs, .. } = init::first_model(LOG, log)?;
        let inputs: Vec<_> = inputs.into_iter().map(|input| input.name).collect();
        let found = format!(
            "In the log of a simulated oven it finds {} and {}, read every {}, and drafts a model file. The physics \
             is ours to write:",
            states[0].name,
            inputs.join(", "),
            duration(time.period)
        );
        self.tell(|answer| {
            answer.say([heading("1. init"), found]);
            answer.gap();
            answer.list(oven::PHYSICS);
        })
    }

    /// The model with its estimates, as `fit --out` would write it.
    fn fit(&self, plant: &Model, log: Vec<u8>) -> Result<Model> {
        self.step(
            "2. fit",
            "The host estimates the parameters from that log, starting from rough guesses.",
        )?;
        let equations = plant.equations("`fit`")?;
        let experiment = Experiment::read(&equations, read(plant, log)?)?;
        let findings = fit::fit(&equations, &[experiment], 0, &mut Record::new(&equations, false))?;
        self.tell(|answer| fit::answer(&findings, answer))?;
        model::parse(FILE, &plant.with_estimates(findings.for_file())?)
    }

    fn step(&self, title: &str, introduction: &str) -> Result<()> {
        self.say(format!("\n{}\n{introduction}\n", heading(title)))
    }

    fn tell(&self, write: impl FnOnce(&mut Answer)) -> Result<()> {
        self.say(Answer::text(self.0.verbose, write))
    }

    fn say(&self, text: String) -> Result<()> {
        if self.0.json { Ok(()) } else { console::say(text) }
    }
}

fn heading(title: &str) -> String {
    format!("{:=<40}", format!("== {title} "))
}

fn read(model: &Model, log: Vec<u8>) -> Result<Reader> {
    Reader::from_stream(&model.log_spec(), LOG, Cursor::new(log))
}
