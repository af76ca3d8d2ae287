//! What happens to the device, in each of its lives from one reset to the next.

use core::hint::black_box;

use cortex_m::{asm, peripheral::SCB};
use defmt::info;
use sdecert_core::random::Generator;

use super::plant::{Kind, Plant};
use super::probe;
use crate::{output, timer};

#[derive(Clone, Copy, PartialEq, defmt::Format)]
enum Mishap {
    PowerCut,
    LostProbe,
    LostSensor,
    HungBus,
    HardFault,
    StackOverflow,
    Panic,
    PlantFails,
    End,
}

/// Each comes so many seconds after the last. One that must turn the output off waits until it is on.
const MISHAPS: [(u32, Mishap); 10] = [
    (14_000, Mishap::PowerCut),
    (1000, Mishap::LostProbe),
    (100, Mishap::LostSensor),
    (500, Mishap::HungBus),
    (100, Mishap::HardFault),
    (100, Mishap::StackOverflow),
    (100, Mishap::Panic),
    (3000, Mishap::PlantFails),
    (500, Mishap::PowerCut),
    (10, Mishap::End),
];

const SENSOR_LOST_FOR: u32 = 30;

/// What a reset leaves alone. It starts as zeros.
pub struct World {
    plant: Plant,
    mishaps: usize,
    lives: usize,
}

pub struct Script {
    world: &'static mut World,
    kind: Kind,
    noise: Generator,
    second: u32,
    /// The latest mishap of this life, and its second.
    last: (Mishap, u32),
}

impl Script {
    pub fn new(world: &'static mut World, kind: Kind) -> Self {
        // A reset that the script did not cause would otherwise repeat for ever.
        if world.lives > world.mishaps {
            semihosting::process::exit(1);
        }
        world.lives += 1;
        let noise = Generator::new(world.mishaps as u64);
        Self { world, kind, noise, second: 0, last: (Mishap::PowerCut, 0) }
    }

    pub fn celsius(&mut self) -> f32 {
        self.world.plant.read(self.kind, &mut self.noise)
    }

    /// Brings the world up to the timer's second, and tells whether the sensor is there.
    pub fn catch_up(&mut self) -> bool {
        while self.second < timer::now() {
            self.second += 1;
            self.world.plant.advance(self.kind, output::is_on(), &mut self.noise);
            if matches!(self.kind, Kind::Motor) && self.second.is_multiple_of(60) {
                info!("second {=u32}: truth {=f32} °C", self.second, self.world.plant.winding());
            }
            let (delay, next) = MISHAPS[self.world.mishaps];
            let is_idle = !output::is_on() && !matches!(next, Mishap::PowerCut | Mishap::End);
            if self.second >= self.last.1 + delay && !is_idle {
                (self.world.mishaps, self.last) = (self.world.mishaps + 1, (next, self.second));
                self.suffer(next);
            } else if self.is_sensor_lost() && output::is_on() {
                info!("the output stays on");
            }
            probe::fetch_log();
        }
        !self.is_sensor_lost()
    }

    fn is_sensor_lost(&self) -> bool {
        self.last.0 == Mishap::LostSensor && self.second < self.last.1 + SENSOR_LOST_FOR
    }

    fn suffer(&mut self, mishap: Mishap) {
        let stack = probe::stack_peak();
        info!("{} at second {=u32}; stack peak {=usize} bytes", mishap, self.second, stack);
        probe::fetch_log();
        match mishap {
            Mishap::PowerCut => SCB::sys_reset(),
            Mishap::LostProbe => probe::leave_for_a_while(),
            Mishap::LostSensor => {}
            Mishap::HungBus => {
                asm::wfi();
                if output::is_on() {
                    info!("the output stays on");
                }
                probe::fetch_log();
                // As the watchdog would, which QEMU lacks.
                SCB::sys_reset();
            }
            Mishap::HardFault => asm::udf(),
            Mishap::StackOverflow => _ = descend(1.0),
            Mishap::Panic => panic!(),
            Mishap::PlantFails => self.world.plant.faulty = true,
            Mishap::End => semihosting::process::exit(0),
        }
    }
}

fn descend(depth: f32) -> f32 {
    if black_box(true) { black_box(descend(depth + 1.0)) + depth } else { 0.0 }
}
