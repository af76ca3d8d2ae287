//! Learns a motor, certifies its forecasts, and stops it at the first alarm, in an embassy task.
//!
//! `cargo run --release` in this folder runs it under QEMU.
#![no_std]
#![no_main]

mod board;
mod model {
    include!(concat!(env!("OUT_DIR"), "/motor.rs"));
}

use embassy_executor::Spawner;
use embassy_futures::yield_now;
use sdecert_core::forecast::Clock;
use sdecert_core::monitor::MonitorError;
use semihosting::{println, process};

use board::Board;
use model::{Learners, Monitor, Motor, SENSOR_HOUSING, SLOT_FLOATS, STATE_WINDING};

type MotorMonitor<'a> = Monitor<&'a mut [f32]>;

#[embassy_executor::main]
async fn main(_spawner: Spawner) {
    watch(Board::take()).await.unwrap();
    process::exit(0);
}

async fn watch(mut board: Board) -> Result<(), MonitorError> {
    let mut slots = [0.0; SLOT_FLOATS];
    let (learners, clock) = (Learners::default(), Clock::hertz(1));
    let mut monitor = Monitor::filtering(Motor, learners, &mut slots[..], clock, board.entropy())?;
    commission(&mut monitor, &mut board).await?;
    while monitor.active_alarms(SENSOR_HOUSING).is_empty() {
        monitor.push(&board.read().await);
        board.allow_full_load(monitor.vouches(SENSOR_HOUSING));
    }
    board.stop();
    report(&monitor);
    Ok(())
}

/// Both lengths are fixed beforehand, as the certificate requires.
async fn commission(monitor: &mut MotorMonitor<'_>, board: &mut Board) -> Result<(), MonitorError> {
    monitor.pause_sampling();
    take_readings(monitor, board, 1200).await; // only to learn
    monitor.resume_sampling();
    take_readings(monitor, board, 1200).await; // the stretch that is certified
    monitor.seal()?; // A product saves the state here.
    while monitor.slices_left() > 0 {
        monitor.work();
        yield_now().await; // Other tasks run between the slices of the fit.
    }
    monitor.pause_sampling();
    Ok(())
}

async fn take_readings(monitor: &mut MotorMonitor<'_>, board: &mut Board, count: u32) {
    for _ in 0..count {
        monitor.push(&board.read().await);
    }
}

fn report(monitor: &MotorMonitor) {
    if let Some(certificate) = monitor.certificate(SENSOR_HOUSING) {
        println!(
            "in {} windows: hit rate at least {}\nif linearised: mean capped error at most {} C",
            certificate.windows(),
            certificate.hit_rate_at_least(),
            certificate.mean_error_at_most(),
        );
    }
    // No certificate covers this estimate.
    let filter = monitor.filter();
    let (mean, deviation) = (filter.mean()[STATE_WINDING], filter.deviations()[STATE_WINDING]);
    println!("estimated winding: {mean} C, deviation {deviation}");
}

#[panic_handler]
fn panic(info: &core::panic::PanicInfo) -> ! {
    println!("{info}");
    process::exit(1)
}
