//! The `demo` command: a simulated plant is certified, develops a fault, and is caught.

use std::io::Cursor;

use sdecert_core::forecast::Optimiser;

use super::options::JobOptions;
use super::simulate;
use crate::failure::{Failure, Outcome, Result};
use crate::jobs::monitor::{Injector, Session, Watch, check};
use crate::log::Reader;
use crate::model;
use crate::output::{self, console};

const PLANT: &str = include_str!("plant.toml");
const COMMISSIONED: u64 = 20_000;
const FAULT: &str = "gain@23000";
const ROWS: u64 = 24_000;

pub fn run(job: JobOptions) -> Result<Outcome> {
    job.keep_apart(None, None)?;
    let (model, seed) = (model::parse("the demo's model", PLANT)?, job.seed.resolve()?);
    let mut log = Vec::new();
    // The plant's noise must not share its random stream with the device's sample.
    simulate::draw(&model, ROWS, !seed, &mut log, "the simulated log".as_ref())?;
    let reader = Reader::from_stream(&model.log_spec(), "the simulated log", Cursor::new(log))?;
    let injector =
        Injector::new(Some(FAULT.parse().map_err(Failure::input)?), &model, COMMISSIONED)?;

    let session = Session::start(&model, seed, || job.device.connect())?;
    let output = job.output.prepare("demo")?;
    if !output.json {
        console::say(format!(
            "A simulated oven, dT = (heat·lag(P, 8) + loss·(room − T)) dt + noise, is read once a second.\n\
             The device certifies it on {COMMISSIONED} readings and then keeps watch; later its heater grows half as\n\
             strong again.\n"
        ))?;
    }
    let mut watch = Watch::new(session, reader, output, None)?;
    watch.commission([0, COMMISSIONED], Optimiser::default())?;
    let findings = watch.run(injector, None)?;
    let objections = check(&output::json("demo", &findings)?)?;
    if !objections.is_empty() {
        return Err(Failure::io(format!(
            "the f64 reference refuses the certificate: {}",
            objections.join("; ")
        )));
    }
    watch.show(&findings)?;
    // The alarm is the point of the demonstration, not a failure of it.
    Ok(Outcome::Done)
}
