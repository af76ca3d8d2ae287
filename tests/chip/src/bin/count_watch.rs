//! The battery model: one reading while watching, and a whole certificate.
#![no_std]
#![no_main]

use sdecert_chip::models::battery::{BLOB, Battery};
use sdecert_chip::{Table, Tally, entry};
use sdecert_core::blob::Blob;
use sdecert_core::forecast::Clock;
use sdecert_core::model::{Model, Reading};
use sdecert_core::monitor::{Learner, Monitor};
use sdecert_core::random::Generator;

/// A cell under a restless load, with the model's own physics and heavy-tailed noise.
struct Cell {
    generator: Generator,
    second: u32,
    current: f32,
    branches: [f32; 2],
    open_circuit: f32,
    /// Whether every other stamp is a tick late, so that no reading is steady.
    jitters: bool,
}

impl Cell {
    fn read(&mut self) -> Reading {
        if self.generator.below(3) == 0 {
            self.current = 5.0 * self.generator.normal();
        }
        for (branch, seconds) in self.branches.iter_mut().zip([5.0, 50.0]) {
            *branch += (self.current - *branch) / seconds;
        }
        self.open_circuit += 2e-5 * self.current;
        let noise =
            self.generator.normal() * if self.generator.below(30) == 0 { 5e-3 } else { 7e-4 };
        let drop = 5.8e-3 * self.current + 5e-4 * self.branches[0] + 3e-3 * self.branches[1];
        self.second += 1;
        Reading::at(self.second * 1000 + u32::from(self.jitters) * (self.second % 2))
            .with_state(0, self.open_circuit + drop + noise)
            .with_input(0, self.current)
    }
}

type Watching<'a, M> = Monitor<M, Learner<4>, &'a mut [f32]>;

/// A monitor that has sealed 2000 windows of a cell.
fn sealed<M: Model>(model: M, slots: &mut [f32]) -> (Watching<'_, M>, Cell) {
    let mut monitor = Monitor::new(model, Learner::new(), slots, Clock::hertz(1000), 1).unwrap();
    let mut cell = Cell {
        generator: Generator::new(2),
        second: 0,
        current: 0.0,
        branches: [0.0; 2],
        open_circuit: 3.9,
        jitters: false,
    };
    for _ in 0..10_000 {
        monitor.push(&cell.read());
    }
    monitor.seal().unwrap();
    (monitor, cell)
}

/// The counts of the readings of 2000 windows, and of a `drift` after every tenth.
fn watch(monitor: &mut Watching<impl Model>, cell: &mut Cell) -> (Tally, Tally) {
    let (mut readings, mut drifts) = (Tally::default(), Tally::default());
    let before = monitor.tally(0).unwrap().windows;
    for second in 0..10_000 {
        let reading = cell.read();
        readings.count(|| monitor.push(&reading));
        if second % 50 == 49 {
            drifts.count(|| monitor.drift(0)).unwrap();
        }
    }
    assert!(monitor.tally(0).unwrap().windows - before == 2000);
    (readings, drifts)
}

#[entry]
fn main() -> ! {
    Table::run(|table| {
        let slots = &mut [0.0; (1024 + 512) * 5];
        let (monitor, cell) = &mut sealed(Blob::parse(BLOB).unwrap().forecast().unwrap(), slots);
        let mut slices = Tally::default();
        for _ in 0..monitor.slices_left() {
            slices.count(|| monitor.work());
        }
        let certificate = monitor.certificate(0).unwrap();
        assert!(!certificate.is_exact() && certificate.hit_rate_at_least() > 0.9);
        table.row("certificate, 4 parameters, 1024 + 512 slots", slices.total(), 5_000_000);
        table.row("its longest slice", slices.worst(), 100_000);

        let (readings, drifts) = watch(monitor, cell);
        table.row("one reading while watching, mean", readings.mean(), 600);
        table.row("one reading while watching, worst", readings.worst(), 20_000);
        table.row("`Monitor::drift`, on request, mean", drifts.mean(), 3200);
        cell.jitters = true;
        table.row("one reading, no two steps alike, mean", watch(monitor, cell).0.mean(), 1100);

        let (monitor, cell) = &mut sealed(Battery, slots);
        monitor.finish();
        table.row("one reading, generated, mean", watch(monitor, cell).0.mean(), 600);
        monitor.pause_sampling();
        let paused = watch(monitor, cell).0.mean();
        table.row("one reading, generated, sampling paused, mean", paused, 350);
    })
}
