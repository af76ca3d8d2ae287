//! The battery model from its blob: one reading while watching, and a whole certificate.
#![no_std]
#![no_main]

use sdecert_chip::{Table, Tally, entry};
use sdecert_core::blob::Blob;
use sdecert_core::forecast::Clock;
use sdecert_core::model::Reading;
use sdecert_core::monitor::{Learner, Monitor};
use sdecert_core::random::Generator;

const BLOB: &[u8] = include_bytes!("../../../fixtures/blob/battery.blob");

/// A cell under a restless load, with the model's own physics and heavy-tailed noise.
struct Cell {
    generator: Generator,
    second: u32,
    current: f32,
    branches: [f32; 2],
    open_circuit: f32,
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
        Reading::at(self.second * 1000)
            .with_state(0, self.open_circuit + drop + noise)
            .with_input(0, self.current)
    }
}

#[entry]
fn main() -> ! {
    Table::run(|table| {
        let model = Blob::parse(BLOB).unwrap().forecast().unwrap();
        let mut slots = [0.0; (1024 + 512) * 5];
        let mut monitor =
            Monitor::new(model, Learner::<4>::new(), &mut slots[..], Clock::hertz(1000), 1)
                .unwrap();
        let mut cell = Cell {
            generator: Generator::new(2),
            second: 0,
            current: 0.0,
            branches: [0.0; 2],
            open_circuit: 3.9,
        };
        for _ in 0..10_000 {
            monitor.push(&cell.read());
        }

        let mut slices = Tally::default();
        monitor.seal().unwrap();
        for _ in 0..monitor.slices_left() {
            slices.count(|| monitor.work());
        }
        let certificate = monitor.certificate(0).unwrap();
        assert!(!certificate.is_exact() && certificate.hit_rate_at_least() > 0.9);
        table.row("certificate, 4 parameters, 1024 + 512 slots", slices.total(), 5_600_000);
        table.row("its longest slice", slices.worst(), 100_000);

        let (mut readings, mut drifts) = (Tally::default(), Tally::default());
        for second in 0..10_000 {
            let reading = cell.read();
            readings.count(|| monitor.push(&reading));
            if second % 50 == 49 {
                drifts.count(|| monitor.drift(0)).unwrap();
            }
        }
        assert!(monitor.tally(0).unwrap().windows == 2000);
        table.row("one reading while watching, mean", readings.mean(), 1060);
        table.row("one reading while watching, worst", readings.worst(), 20_000);
        table.row("`Monitor::drift`, on request, mean", drifts.mean(), 3200);
    })
}
