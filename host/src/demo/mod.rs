//! The `demo` command: a simulated plant is certified, develops a fault, and is caught.

use std::io::Cursor;

use sdecert_core::forecast::Optimiser;

use crate::failure::{Failure, Outcome, Result};
use crate::log::Reader;
use crate::seed::SeedOption;
use crate::watch::monitor::Watch;
use crate::watch::{Injector, Output, Session};
use crate::{console, device, files, model, simulate, verify};

const PLANT: &str = include_str!("plant.toml");
const COMMISSIONED: u64 = 20_000;
const FAULT: &str = "gain@23000";
const ROWS: u64 = 24_000;

#[derive(Debug, clap::Args)]
pub struct Args {
    #[command(flatten)]
    seed: SeedOption,
    #[command(flatten)]
    device: device::Options,
    #[command(flatten)]
    output: Output,
}

pub fn run(Args { seed, device, output }: Args) -> Result<Outcome> {
    files::keep_apart(&device.firmware, &output.report)?;
    let (model, seed) = (model::parse("the demo's model", PLANT)?, seed.resolve()?);
    let mut log = Vec::new();
    // The plant's noise must not share its random stream with the device's sample.
    simulate::to_writer(&model, ROWS, !seed, &mut log)?;
    let mut reader = Reader::from_stream(&model.log_spec(), "the simulated log", Cursor::new(log))?;
    let injector =
        Injector::new(Some(FAULT.parse().map_err(Failure::input)?), &model, COMMISSIONED)?;

    let mut session = Session::start(&model, seed, || device.connect())?;
    let mut watch = Watch::prepare(&session, &output)?;
    if !output.json {
        console::say(format!(
            "A simulated oven, dT = (heat·lag(P, 8) + loss·(room − T)) dt + noise, is read once a second.\n\
             The device certifies it on {COMMISSIONED} readings and then keeps watch; later its heater grows half as\n\
             strong again.\n"
        ))?;
    }
    watch.commission(&mut session, &mut reader, COMMISSIONED, Optimiser::default())?;
    let findings = watch.run("demo", &mut session, &mut reader, injector)?;
    let objections = verify::objections(&serde_json::to_string(&findings).map_err(Failure::io)?)?;
    if !objections.is_empty() {
        return Err(Failure::io(format!(
            "the f64 reference refuses the certificate: {}",
            objections.join("; ")
        )));
    }
    watch.show(&session, &findings, &reader)?;
    // The alarm is the point of the demonstration, not a failure of it.
    Ok(Outcome::Done)
}
