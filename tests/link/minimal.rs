//! The firmwares that a user would copy.

#[path = "../../firmware/stm32f405/minimal/src/entropy.rs"]
mod entropy;
#[path = "../../firmware/stm32f405/minimal/src/emulated/plant.rs"]
#[allow(dead_code, reason = "only the oven is simulated here")]
mod plant;

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

use sdecert_core::random::Generator;
use sdecert_tests::{exits, root, sdecert};

use crate::image::{assert_plain_f32_without_heap, build, inspect};

/// The folders of the emulated images and of the board's. Both builds make the same files.
static IMAGES: LazyLock<[PathBuf; 2]> = LazyLock::new(|| {
    [("emulated", "emulated"), ("board", "")].map(|(name, features)| {
        let built = build(&["-p", "sdecert-minimal", "--features", features], "");
        let kept = built.join(name);
        std::fs::create_dir_all(&kept).unwrap();
        for name in ["oven", "motor", "sentry"] {
            std::fs::copy(built.join(name), kept.join(name)).unwrap();
        }
        kept
    })
});

/// A write to a peripheral that QEMU only logs: its name, the register's offset and the value.
type Write = (String, u32, u32);

/// What a firmware did under QEMU, which skips the time that it sleeps.
struct Run {
    name: &'static str,
    log: Vec<String>,
    writes: Vec<Write>,
    /// Whether the script came to its end.
    ended: bool,
}

impl Run {
    fn of(name: &'static str, desk_state: Option<&Path>) -> Self {
        let mut qemu = Command::new("timeout");
        qemu.args("--foreground 60 qemu-system-arm -M netduinoplus2 -display none".split(' '));
        if let Some(file) = desk_state.map(Path::display) {
            qemu.args(["-device", &format!("loader,file={file},addr=0x080A0000,force-raw=on")]);
        }
        qemu.args("-icount shift=0,sleep=off -semihosting -d unimp -kernel".split(' '));
        let output = qemu.arg(name).current_dir(&IMAGES[0]).output().unwrap();

        let image = std::fs::read(IMAGES[0].join(name)).unwrap();
        let table = defmt_decoder::Table::parse(&image).unwrap().unwrap();
        let mut decoder = table.new_stream_decoder();
        decoder.received(&output.stdout);
        let next_line = || Some(decoder.decode().ok()?.display_message().to_string());
        let log: Vec<_> = std::iter::from_fn(next_line).collect();
        log.iter().filter(|line| !line.starts_with("second")).for_each(|line| println!("{line}"));

        let write = |line: &str| {
            let (device, rest) = line.split_once(": unimplemented device write")?;
            let hex = |text: &str| u32::from_str_radix(text.split([',', ')']).next()?, 16).ok();
            let mut numbers = rest.split("0x").filter_map(hex);
            // QEMU 7.2 misnames the watchdog's addresses.
            Some((device.replace("I2S2ext", "IWDG"), numbers.next()?, numbers.next()?))
        };
        let writes = String::from_utf8_lossy(&output.stderr).lines().filter_map(write).collect();
        Self { name, log, writes, ended: output.status.success() }
    }

    fn lines(&self, start: &str) -> Vec<&str> {
        self.log.iter().map(String::as_str).filter(|line| line.starts_with(start)).collect()
    }

    /// The numbers of the certificate, which every life must give alike.
    fn certificate(&self) -> Vec<f64> {
        let (found, shown) = (self.lines("found in flash"), self.lines("certificate"));
        assert_eq!(found[0], "found in flash: Nothing");
        assert!(found[1..].iter().all(|line| line.ends_with("State")));
        assert!(shown.len() > 1 && shown.iter().all(|line| *line == shown[0]));
        numbers(shown[0])
    }

    /// The seconds from the plant's failure to this alarm. Before it, only the lost sensor may raise one.
    fn delay_of(&self, alarm: &str) -> f64 {
        let failure = self.log.iter().position(|line| line.starts_with("PlantFails")).unwrap();
        let (before, after) = self.log.split_at(failure);
        let alarms: Vec<_> = before.iter().filter(|line| line.starts_with("alarm")).collect();
        assert!(matches!(alarms[..], [lost] if lost.ends_with("NoData")), "{alarms:?}");
        assert!(after.contains(&format!("still active: {alarm}")), "forgotten at the reset");
        let raised = after.iter().find(|line| line.ends_with(alarm)).expect("an alarm");
        numbers(raised)[0] - numbers(&after[0])[0]
    }

    /// Whether the forecast was vouched for at the last status before this mishap.
    fn vouched_before(&self, mishap: &str) -> bool {
        let before = &self.log[..self.log.iter().rposition(|l| l.starts_with(mishap)).unwrap()];
        before.iter().rfind(|line| line.contains("vouched")).unwrap().ends_with("true")
    }

    /// The registers and their bits are those of RM0090.
    fn assert_fails_safe(&self) {
        assert!(self.ended, "it hung, or had a reset that the script did not cause");
        assert_eq!(self.lines("the output stays on"), [""; 0]);
        let is = |write: &Write, device: &str, offset| write.0 == device && write.1 == offset;
        let lives: Vec<_> = self.writes.split(|w| is(w, "IWDG", 0) && w.2 == 0xCCCC).collect();

        // The hung bus, the fault, the overflow and the panic each came with PA8 high.
        for life in &lives[2..6] {
            let mut pin = life.iter().rev().filter(|w| is(w, "GPIOA", 0x18)).map(|w| w.2);
            assert_eq!(pin.next(), Some(1 << 24));
            assert!(pin.take(2).any(|bits| bits == 1 << 8));
        }

        // The watchdog starts before all else, and outlasts two erases of 4 s on a fast clock.
        assert!(lives[0].iter().all(|write| write.0 == "IWDG"));
        let register = |offset| lives[0].iter().find(|w| is(w, "IWDG", offset)).unwrap().2;
        let seconds = f64::from((4 << register(4)) * (register(8) + 1)) / 47e3;
        assert!((9.0..15.0).contains(&seconds), "{seconds} s");
        let count = |device, offset, value| {
            lives[1].iter().filter(|w| is(w, device, offset) && w.2 == value).count()
        };
        assert!(count("IWDG", 0, 0xAAAA) as f64 >= numbers(self.lines("PowerCut")[0])[0]);
        assert!(count("GPIOB", 0x0C, 1 << 12) > 0 && count("GPIOB", 0x0C, 1 << 14) > 0, "pull-ups");
    }

    fn assert_fits(&self, flash_kib: f64, ram_kib: f64) {
        let image = IMAGES[1].join(self.name);
        assert_plain_f32_without_heap(&image);
        let (flash, statics) = sizes(&image);
        let peaks = self.log.iter().filter_map(|line| line.split_once("stack peak"));
        let stack = peaks.map(|(_, bytes)| numbers(bytes)[0]).fold(0.0, f64::max);
        println!("{}: flash {flash}, statics {statics}, stack peak {stack}", self.name);
        for (what, bytes, kib) in [("flash", flash, flash_kib), ("RAM", statics + stack, ram_kib)] {
            let budget = kib * 1024.0;
            println!(
                "figure\tminimal firmware `{}`, bytes of {what}\t{bytes}\t{budget}",
                self.name
            );
            assert!(bytes <= budget, "{bytes} bytes of {what}");
        }
    }
}

fn numbers(line: &str) -> Vec<f64> {
    let words = line.split([' ', '\t', '\n', ':', ';', ',', '[', ']']);
    words.filter_map(|word| word.parse().ok()).collect()
}

/// Bytes of flash and of static RAM.
fn sizes(image: &Path) -> (f64, f64) {
    let [text, data, bss, ..] = numbers(&inspect("size", &[], image))[..] else {
        panic!("`size` prints three sizes");
    };
    (text + data, data + bss)
}

#[track_caller]
fn assert_near(fitted: &[f64], truth: &[f64], share: f64) {
    let near = |(fitted, truth): (&f64, &f64)| (fitted / truth - 1.0).abs() < share;
    assert!(fitted.len() == truth.len() && fitted.iter().zip(truth).all(near), "{fitted:?}");
}

#[test]
fn the_oven_certifies_fails_safe_and_raises_the_alarm_within_its_budgets() {
    let run = Run::of("oven", None);
    let [1.0, 2000.0, hit_rate, drawn, ref parameters @ ..] = run.certificate()[..] else {
        panic!("not the first certificate, on 2000 windows");
    };
    assert!(hit_rate >= 0.9 && (0.9..1.0).contains(&drawn));
    // The simulated oven's gain and inertia are 0.4 K/s, its loss 0.005/s, and its room at 20 °C.
    assert_near(parameters, &[0.4, 0.4, 0.005, 0.1], 0.25);
    assert!(run.delay_of("Degraded") <= 100.0);
    assert!(run.vouched_before("PlantFails"));
    run.assert_fails_safe();
    run.assert_fits(51.0, 11.5);
}

#[test]
fn the_motor_estimates_its_winding_certifies_fails_safe_and_raises_the_alarm_within_its_budgets() {
    let run = Run::of("motor", None);
    let [1.0, 1000.0, hit_rate, drawn, ref parameters @ ..] = run.certificate()[..] else {
        panic!("not the first certificate, on 1000 windows");
    };
    assert!(hit_rate >= 0.9 && (0.8..1.0).contains(&drawn));
    // The simulated motor's two resistances, its housing's capacity, and its room.
    assert_near(parameters, &[0.2, 0.5, 400.0, 20.0], 0.1);
    assert!(run.delay_of("Degraded") <= 300.0);
    assert!(run.vouched_before("PlantFails"));

    // Each minute the simulation logs the winding's temperature, and then the firmware its estimate.
    let healthy = run.log.iter().take_while(|line| !line.starts_with("PlantFails"));
    let minutes: Vec<_> = healthy.filter(|l| l.starts_with("second")).map(|l| numbers(l)).collect();
    let errors = minutes.windows(2).filter_map(|pair| match (&pair[0][..], &pair[1][..]) {
        (&[second, truth], &[same, estimate, _]) if second == same => {
            Some((estimate - truth).abs())
        }
        _ => None,
    });
    let errors: Vec<_> = errors.skip(60).collect();
    let worst = errors.iter().copied().fold(0.0, f64::max);
    println!("after the first hour, the winding's estimate is within {worst:.2} K");
    assert!(errors.len() > 200 && worst < 1.0, "{errors:.2?}");
    run.assert_fails_safe();
    run.assert_fits(64.0, 16.0);
}

/// Some hours of the simulated oven under its thermostat.
fn ovens_log() -> String {
    let (mut oven, noise, mut on) = (plant::Plant::default(), &mut Generator::new(1), false);
    let row = |second| {
        let celsius = (oven.read(plant::Kind::Oven, noise) * 128.0).round() / 128.0;
        on = celsius < if on { 65.0 } else { 55.0 };
        oven.advance(plant::Kind::Oven, on, noise);
        format!("{second},{celsius},{}\n", u8::from(on))
    };
    "time,temperature,heater\n".to_owned() + &(0..10_001).map(row).collect::<String>()
}

#[test]
fn the_sentry_watches_by_a_desks_state_fails_safe_and_raises_the_alarm_within_its_budgets() {
    let folder = tempfile::tempdir().unwrap();
    let [log, state] = ["oven.csv", "desk.state"].map(|name| folder.path().join(name));
    std::fs::write(&log, ovens_log()).unwrap();
    let model = root().join("firmware/stm32f405/minimal/oven.toml");
    let mut certify = sdecert!("certify", model, log, "--seed", "1", "--save", &state, "--json");
    let desk = exits(0, &mut certify).0;

    let run = Run::of("sentry", Some(&state));
    let (found, shown) = (run.lines("found in flash"), run.lines("certificate"));
    assert!(shown.len() == found.len() && shown.iter().all(|line| *line == shown[0]));
    assert_eq!(found.last(), Some(&"found in flash: State"), "its own, with the alarm");
    let [1.0, 2000.0, hit_rate, ..] = numbers(shown[0])[..] else { panic!("not the desk's") };
    assert_near(
        &[hit_rate],
        &numbers(desk.split_once("\"hit_rate_at_least\"").unwrap().1)[..1],
        1e-6,
    );
    assert!(run.delay_of("Degraded") <= 120.0);
    assert!(run.vouched_before("PlantFails"));
    run.assert_fails_safe();
    run.assert_fits(32.0, 8.0);
}

#[test]
fn the_sentry_never_heats_without_a_certified_state() {
    let run = Run::of("sentry", None);
    assert!(!run.ended && run.log[1].contains("no certified state of this model"));
    assert!(!run.writes.contains(&("GPIOA".into(), 0x18, 1 << 8)));
}

#[test]
fn the_sentry_links_no_fit_and_no_sampling() {
    let images = ["oven", "sentry"].map(|name| inspect("nm", &["-C"], &IMAGES[1].join(name)));
    for part in ["::descent::", "::pilot::", "::assessment::", "::bures::", "::absorb", "::below"] {
        assert_eq!(
            images.each_ref().map(|symbols| symbols.contains(part)),
            [true, false],
            "{part}"
        );
    }
}

#[test]
fn the_regressions_firmware_links_none_of_the_filter() {
    let [oven, motor] = ["oven", "motor"].map(|name| inspect("nm", &["-C"], &IMAGES[1].join(name)));
    for module in ["filter", "learn", "system", "monitor::counted"] {
        let path = format!("sdecert_core::{module}::");
        assert_eq!([oven.contains(&path), motor.contains(&path)], [false, true], "{module}");
    }
    assert!(!oven.contains("sdecert_core::math::dual::"));
}

#[test]
fn the_seed_leaves_out_the_generators_first_word_and_any_that_it_doubts() {
    let seed = |status: &[u32], words: [u32; 3]| {
        let (mut status, mut words) = (status.iter().cycle(), words.into_iter());
        entropy::seed(|| *status.next().unwrap(), || words.next().unwrap())
    };
    assert_eq!(seed(&[0, 0, 1], [7, 8, 9]), Some(8 << 32 | 9));
    assert_eq!([seed(&[1], [7, 7, 9]), seed(&[1], [7, 8, 8]), seed(&[0], [7, 8, 9])], [None; 3]);
    // CECS, SECS, CEIS and SEIS.
    for bit in [1, 2, 5, 6] {
        assert_eq!(seed(&[1, 1, 1 | 1 << bit], [7, 8, 9]), None);
    }
}
