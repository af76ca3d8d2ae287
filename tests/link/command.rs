//! The command, when the device or the line to it fails, and when it is interrupted.
#![cfg(unix)]

use std::fmt::Write as _;
use std::fs;
use std::io::Write as _;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::time::Duration;

use sdecert::internals::device::Local;
use sdecert_firmware::link::Decoder;
use sdecert_tests::{exits, model, sdecert};
use tempfile::TempDir;

use crate::lines::{Dice, ask, wire};
use crate::serial::Board;
use crate::{atomic::names, image};

/// A folder with the model and the log of a tank.
struct Tank(TempDir);

impl Tank {
    fn new(rows: usize) -> Self {
        let tank = Self(tempfile::tempdir().unwrap());
        let model = "[time]\ncolumn = 't'\nperiod = 1\n[inputs.flow]\n[parameters]\nk = {}\n\
                     [states.level]\ndrift = 'k*flow'\ntolerance = 0.05\n[forecast]\nhorizon = 4\n";
        let (mut log, mut level, mut dice) = (String::from("t,level,flow\n"), 0.0, Dice(1));
        for second in 0..rows {
            let flow = (second as f64 / 20.0).sin();
            writeln!(log, "{second},{level:.4},{flow:.4}").unwrap();
            level += 0.5 * flow + (dice.below(101) as f64 - 50.0) / 2500.0;
        }
        fs::write(tank.file("tank.toml"), model).unwrap();
        fs::write(tank.file("tank.csv"), log).unwrap();
        tank
    }

    fn file(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn certify(&self) -> Command {
        sdecert!("certify", self.file("tank.toml"), self.file("tank.csv"), "--seed", "1", "--json")
    }
}

/// One direction of a line, which damages one frame in every `period` and counts them.
fn damaging(
    period: usize,
    seed: u64,
    count: &Arc<AtomicUsize>,
) -> impl FnMut(&[u8]) -> Vec<u8> + use<> {
    let (mut decoder, mut dice, count) = (Decoder::new(), Dice(seed), Arc::clone(count));
    let mut number = dice.below(period);
    move |mut bytes| {
        let mut carried = Vec::new();
        while let Some(frame) = decoder.next_frame(&mut bytes) {
            let mut frame = wire(frame.unwrap());
            number += 1;
            if number.is_multiple_of(period) {
                dice.damage(&mut frame);
                count.fetch_add(1, Relaxed);
            }
            carried.extend(frame);
        }
        carried
    }
}

#[track_caller]
fn assert_same_over_a_bad_line(period: usize, command: impl Fn() -> Command) {
    let counts = [Arc::default(), Arc::default()];
    let (mut down, mut up) = (damaging(period, 1, &counts[0]), damaging(period, 2, &counts[1]));
    let mut device = Local::default();
    let board = Board::new(move |bytes| up(&ask(&mut device, &down(bytes))));

    let (result, warnings) = exits(0, command().args(["--device", &board.port]));
    assert_eq!(result, exits(0, &mut command()).0);
    assert!(counts.iter().all(|count| count.load(Relaxed) >= 2), "{counts:?}");
    assert!(warnings.contains("damaged frames from"), "{warnings}");
}

#[test]
fn with_one_frame_in_a_hundred_damaged_each_way_the_certificate_is_that_of_the_clean_run() {
    let tank = Tank::new(80_000);
    assert_same_over_a_bad_line(100, || tank.certify());
}

#[test]
fn a_reconstruction_over_a_bad_line_is_that_of_the_clean_run() {
    let folder = tempfile::tempdir().unwrap();
    let simulated = folder.path().join("lorenz.csv");
    exits(
        0,
        &mut sdecert!("simulate", model("lorenz"), "--steps=1001", "--seed=1", "--out", &simulated),
    );
    assert_same_over_a_bad_line(5, || {
        sdecert!("reconstruct", model("lorenz"), &simulated, "--seed=1", "--json")
    });
}

#[test]
fn a_reset_midway_gives_no_certificate_and_spares_the_saved_state() {
    let (tank, mut device, mut carried) = (Tank::new(5000), Local::default(), 0);
    let board = Board::new(move |bytes| {
        if (carried..carried + bytes.len()).contains(&20_000) {
            device = Local::default();
        }
        carried += bytes.len();
        ask(&mut device, bytes)
    });
    let state = tank.file("tank.state");
    fs::write(&state, "earlier").unwrap();
    let (result, error) =
        exits(3, tank.certify().args(["--device", &board.port, "--save"]).arg(&state));
    assert!(result.is_empty() && error.contains("has reset"), "{result}{error}");
    assert_eq!(fs::read(state).unwrap(), b"earlier");
}

#[test]
fn a_silent_device_and_a_missing_qemu_end_with_status_3() {
    let (tank, board) = (Tank::new(1000), Board::new(|_| Vec::new()));
    let error = exits(3, tank.certify().args(["--device", &board.port])).1;
    assert!(error.contains(&board.port) && error.contains("did not answer in 5 s"), "{error}");

    let error = exits(3, tank.certify().args(["--device", "qemu"]).env("PATH", tank.0.path())).1;
    assert!(error.contains("install QEMU") && error.lines().count() == 1, "{error}");
}

#[test]
fn a_wrong_firmware_flag_is_bad_usage() {
    let tank = Tank::new(1000);
    for (device, firmware, cause) in [
        ("qemu", tank.file("absent.elf"), "cannot read"),
        ("qemu", tank.file("tank.csv"), "not an ELF image"),
        (
            "qemu",
            env!("CARGO_BIN_EXE_sdecert-under-test").into(),
            "not an ELF image for a Cortex-M",
        ),
        ("local", tank.file("tank.csv"), "add --device qemu"),
    ] {
        let error =
            exits(2, tank.certify().args(["--device", device, "--firmware"]).arg(firmware)).1;
        assert!(error.contains(cause), "{error}");
    }
}

/// Four states that each have eight parameters, the most that a blob may.
pub fn largest_model() -> String {
    let mut model = "time = { column = 't', period = 0.01 }\n\
                     forecast = { horizon = 1, reservoir = 64, audit = 32 }\n\
                     reconstruct = { steps = 40, wakes = 8 }\n"
        .to_owned();
    for state in ["a", "b", "c", "d"] {
        let factors = ["a", "b", "c", "d", "a*b", "c*d", "sin(a)", "tanh(d)"];
        let mut drift = format!("-{state}");
        for (index, factor) in factors.iter().enumerate() {
            writeln!(model, "parameters.{state}{index} = {{ value = 0.05 }}").unwrap();
            write!(drift, " + {state}{index}*{factor}").unwrap();
        }
        let rest = "diffusion = 1, noise = 0.05, initial = { mean = 0, sd = 0.1 }, tolerance = 0.5";
        writeln!(model, "states.{state} = {{ drift = '{drift}', {rest} }}").unwrap();
    }
    model
}

#[test]
fn the_largest_model_gives_the_same_bits_on_the_chip_and_its_log_shows_stack_to_spare() {
    let folder = tempfile::tempdir().unwrap();
    let run = |arguments: &str| {
        let output = sdecert!().args(arguments.split(' ')).current_dir(&folder).output().unwrap();
        let [result, log] = [output.stdout, output.stderr].map(|s| String::from_utf8(s).unwrap());
        assert!(matches!(output.status.code(), Some(0 | 1)), "{arguments}: {log}");
        (result, log)
    };
    fs::write(folder.path().join("m.toml"), largest_model()).unwrap();
    run("simulate m.toml --steps 200 --seed 1 --out long.csv");
    run("simulate m.toml --steps 41 --seed 1 --out short.csv");

    for job in [
        "monitor m.toml long.csv --commission 0.95 --save state",
        "monitor m.toml short.csv --state state",
        "reconstruct m.toml short.csv --fit riccati",
        "reconstruct m.toml short.csv --fit vgpa",
    ] {
        let job = format!("{job} --json{}", if job.contains("--state") { "" } else { " --seed 1" });
        let (result, log) = run(&format!("{job} --device qemu --device-log"));
        assert_eq!(result, run(&job).0);

        assert!(log.contains("device: INFO opening"), "{log}");
        let spare = log.rsplit_once("stack to spare: ").unwrap().1.split(' ').next().unwrap();
        println!("{job}: {spare} bytes of stack to spare");
        assert!(spare.parse::<u32>().unwrap() >= 2048, "{log}");
    }
}

/// Whether a process has `image` on its command line, after a QEMU's name.
#[cfg(target_os = "linux")]
fn is_emulated(image: &Path) -> bool {
    fs::read_dir("/proc").unwrap().flatten().any(|process| {
        let line = fs::read_to_string(process.path().join("cmdline")).unwrap_or_default();
        line.starts_with("qemu-system-arm") && line.contains(image.to_str().unwrap())
    })
}

#[cfg(target_os = "linux")]
#[test]
fn ctrl_c_or_a_kill_leaves_no_emulator_and_no_half_written_file() {
    let eventually = |condition: &dyn Fn() -> bool| {
        (0..600).any(|_| {
            std::thread::sleep(Duration::from_millis(50));
            condition()
        })
    };
    let tank = Tank::new(1000);
    let [image, state, out] = ["image.elf", "tank.state", "page.html"].map(|name| tank.file(name));
    fs::copy(image::link_firmware(), &image).unwrap();
    exits(0, tank.certify().arg("--save").arg(&state));
    fs::write(&out, "earlier").unwrap();
    let before = names(tank.0.path());

    for signal in ["INT", "TERM", "KILL"] {
        // Not `monitor`, which ends in order at the first two.
        // A test run in the background inherits an ignored SIGINT.
        let mut command = Command::new("env");
        command.args(["--default-signal", env!("CARGO_BIN_EXE_sdecert-under-test"), "certify"]);
        command
            .arg(tank.file("tank.toml"))
            .args(["-", "--device", "qemu", "--firmware"])
            .arg(&image);
        command.arg("--state").arg(&state).arg("--save").arg(&state).arg("--report").arg(&out);
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::null()).spawn().unwrap();
        let mut input = child.stdin.take().unwrap();
        input.write_all(&fs::read(tank.file("tank.csv")).unwrap()).unwrap();
        assert!(eventually(&|| is_emulated(&image)), "the emulator never started");

        exits(0, Command::new("sh").args(["-c", &format!("kill -s {signal} {}", child.id())]));
        assert_eq!(child.wait().unwrap().code(), None, "it ends by the signal");
        assert!(eventually(&|| !is_emulated(&image)), "{signal} left the emulator running");
        assert_eq!(names(tank.0.path()), before);
        assert_eq!(fs::read(&out).unwrap(), b"earlier");
    }
}
