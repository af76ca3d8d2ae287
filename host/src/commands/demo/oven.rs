//! The plant of `heater.toml`, written out: `simulate` would be slow in the build of `cargo demo`.

use std::fmt::Write;

use sdecert_core::random::Generator;

pub const PHYSICS: [&str; 2] = [
    "d coil = (heat·P − (coil − T)/8) dt + noise    hidden: it has no sensor",
    "d T    = ((coil − T)/200 − loss·T) dt          read with noise",
];

/// A row each second. Between two, the noise is a constant force over 16 Euler steps.
pub fn log(rows: u64, generator: &mut Generator) -> Vec<u8> {
    let (heat, loss, h) = (0.2, 0.004, 1.0 / 16.0);
    let (mut coil, mut oven, mut log) = (0.0, 0.0, "t,T,P\n".to_owned());
    let mut normal = || f64::from(generator.normal());
    for t in 0..rows {
        let square = |seconds| 1f64.copysign(libm::sin(t as f64 / seconds));
        let power = 20.0 + 12.0 * square(47.0) + 8.0 * square(13.0);
        writeln!(log, "{t},{:.4},{power}", oven + 0.02 * normal()).expect("memory takes any text");
        let shake = 0.1 * normal();
        for _ in 0..16 {
            let flow = coil - oven;
            coil += h * (heat * power - flow / 8.0 + shake);
            oven += h * (flow / 200.0 - loss * oven);
        }
    }
    log.into()
}
