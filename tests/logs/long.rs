//! Long logs through the command.
#![cfg(target_os = "linux")]

use std::fs::{self, File};
use std::io::{BufWriter, Read, Write};
use std::ops::Range;
use std::process::Stdio;

use sdecert_tests::{exits, sdecert};
use serialport::{SerialPort, TTYPort};

use crate::Scratch;

const MODEL: &str = "time = { column = 't', period = 1 }\nparameters.a = {}\nforecast.horizon = 50\n\
                     states.x = { drift = 'a', tolerance = 1 }\n";

/// Every tenth line is damaged, since what is counted must not pile up either.
fn write_rows(log: &mut impl Write, rows: Range<u32>) {
    for t in rows {
        writeln!(log, "{t},0.{}{}", t % 7, if t % 10 == 0 { "\n\0" } else { "" }).unwrap();
    }
    log.flush().unwrap();
}

#[test]
fn memory_does_not_grow_with_the_log() {
    let model = Scratch::new("model.toml", MODEL);
    let mut command = sdecert!("certify", &model, "-");
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::null()).spawn().unwrap();
    let mut log = BufWriter::new(child.stdin.take().unwrap());
    writeln!(log, "t,x").unwrap();
    let [early, late] = [0..200_000, 200_000..2_000_000].map(|rows| {
        write_rows(&mut log, rows);
        let status = fs::read_to_string(format!("/proc/{}/status", child.id())).unwrap();
        let peak = status.lines().find_map(|line| line.strip_prefix("VmHWM:")?.strip_suffix("kB"));
        peak.unwrap().trim().parse::<u32>().unwrap()
    });
    drop(log);
    assert!(child.wait().unwrap().success());
    assert!(late < 50_000 && late < early + 1500, "from {early} kB to {late} kB");
}

#[test]
fn a_terminal_sees_a_progress_bar_and_a_pipe_does_not() {
    let mut text = b"t,x\n".to_vec();
    write_rows(&mut text, 0..400_000);
    let (model, log) = (Scratch::new("model.toml", MODEL), Scratch::new("log.csv", text));
    assert!(!exits(0, &mut sdecert!("certify", &model, &log)).1.contains("MiB"));

    let (mut screen, terminal) = TTYPort::pair().unwrap();
    let stderr = File::options().write(true).open(terminal.name().unwrap()).unwrap();
    let mut command = sdecert!("certify", &model, &log);
    command.env("TERM", "xterm").env_remove("NO_COLOR").stderr(stderr).stdout(Stdio::null());
    let (mut child, mut shown) = (command.spawn().unwrap(), Vec::new());
    loop {
        let status = child.try_wait().unwrap();
        // Ends when nothing more comes for a moment.
        let _ = screen.read_to_end(&mut shown);
        if let Some(status) = status {
            assert!(status.success());
            break;
        }
    }
    let shown = String::from_utf8_lossy(&shown);
    assert!(shown.contains("MiB") && shown.contains("left"), "{shown:?}");
}
