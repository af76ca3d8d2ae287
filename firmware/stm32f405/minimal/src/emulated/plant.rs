//! The simulated oven and motor.

use sdecert_core::random::Generator;

const ROOM_CELSIUS: f32 = 20.0;

#[derive(Clone, Copy)]
pub enum Kind {
    Oven,
    Motor,
}

/// All zeros is a plant at room temperature, and in good order.
#[derive(Default)]
pub struct Plant {
    /// The oven's element, from cold at 0 to hot at 1; or the motor's winding, in K above the room.
    inner: f32,
    /// What the sensor touches, in K above the room.
    outer: f32,
    /// The oven's door is ajar, or the motor's fan has stopped.
    pub faulty: bool,
}

impl Plant {
    /// One second on.
    pub fn advance(&mut self, kind: Kind, on: bool, noise: &mut Generator) {
        let on = f32::from(on);
        match kind {
            Kind::Oven => {
                let loss = if self.faulty { 0.0075 } else { 0.005 };
                self.outer += 0.4 * self.inner - loss * self.outer + 0.01 * noise.normal();
                self.inner += 0.05 * (on - self.inner);
            }
            Kind::Motor => {
                // 60 W into 200 J/K, through 0.2 K/W into 400 J/K, and out through 0.5 K/W.
                let cooling = if self.faulty { 1.0 } else { 0.5 };
                for _ in 0..10 {
                    let flow = (self.inner - self.outer) / 0.2;
                    self.inner += 0.1 * (60.0 * on - flow) / 200.0;
                    self.outer += 0.1 * (flow - self.outer / cooling) / 400.0;
                }
                self.inner += 0.02 * noise.normal();
            }
        }
    }

    pub fn winding(&self) -> f32 {
        ROOM_CELSIUS + self.inner
    }

    pub fn read(&self, kind: Kind, noise: &mut Generator) -> f32 {
        match kind {
            Kind::Oven => ROOM_CELSIUS + self.outer,
            Kind::Motor => ROOM_CELSIUS + self.outer + 0.02 * noise.normal(),
        }
    }
}
