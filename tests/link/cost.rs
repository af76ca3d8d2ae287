//! What a request costs on the image that is shipped, which is built for size and runs blobs.
#![cfg(unix)]

use std::io::{BufRead, BufReader, Read, Write};
use std::os::unix::net::{UnixListener, UnixStream};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::sync::mpsc;

use sdecert_firmware::link::{Decoder, Frame, Kind};
use sdecert_tests::{exits, model, sdecert};

use crate::lines::{frames, wire};
use crate::serial::Board;
use crate::{command::largest_model, image};

/// At 16 MHz and three cycles an instruction this is 7.5 s, half of what the host waits.
const BUDGET: u64 = 40_000_000;

/// An emulated chip whose instructions are counted.
struct Chip {
    qemu: Child,
    control: BufReader<UnixStream>,
    decoder: Decoder,
}

impl Chip {
    fn start(folder: &Path) -> Self {
        let socket = folder.join("qmp");
        let listener = UnixListener::bind(&socket).unwrap();
        let mut qemu = Command::new("qemu-system-arm");
        qemu.args("-M netduinoplus2 -display none -serial stdio -icount shift=0".split(' '));
        qemu.arg("-qmp").arg(format!("unix:{}", socket.display()));
        qemu.arg("-kernel").arg(image::link_firmware());
        let qemu = qemu.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let control = BufReader::new(listener.accept().unwrap().0);
        let mut chip = Self { qemu, control, decoder: Decoder::new() };
        chip.execute("qmp_capabilities");
        chip.answer();
        chip
    }

    fn execute(&mut self, command: &str) -> serde_json::Value {
        writeln!(self.control.get_ref(), r#"{{"execute": "{command}"}}"#).unwrap();
        let parse = |line: String| serde_json::from_str::<serde_json::Value>(&line).unwrap();
        let mut said = (&mut self.control).lines().map(Result::unwrap).map(parse);
        said.find_map(|message| message.get("return").cloned()).unwrap()
    }

    fn instructions(&mut self) -> u64 {
        self.execute("query-replay")["icount"].as_u64().unwrap()
    }

    /// The next frame that is no log.
    fn answer(&mut self) -> Vec<u8> {
        let mut byte = [0];
        loop {
            self.qemu.stdout.as_mut().unwrap().read_exact(&mut byte).unwrap();
            match self.decoder.next_frame(&mut &byte[..]) {
                Some(Ok(frame)) if frame.kind != Kind::Log => return wire(frame),
                _ => {}
            }
        }
    }

    fn send(&mut self, bytes: &[u8]) {
        self.qemu.stdin.as_ref().unwrap().write_all(bytes).unwrap();
    }
}

impl Drop for Chip {
    fn drop(&mut self) {
        let _ = self.qemu.kill().and_then(|()| self.qemu.wait());
    }
}

/// Runs a job on a simulated log of so many rows, and holds each request to the budget.
fn assert_in_budget(model: &str, rows: &str, job: &str) {
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    std::fs::write(folder.join("model"), model).unwrap();
    let mut simulate =
        sdecert!("simulate", "model", "--steps", rows, "--seed", "1", "--out", "log");
    exits(0, simulate.current_dir(folder));

    let (mut chip, mut decoder) = (Chip::start(folder), Decoder::new());
    let (tell, costs) = mpsc::channel();
    let mut last = Vec::new();
    let board = Board::new(move |mut bytes| {
        let mut answers = Vec::new();
        while let Some(frame) = decoder.next_frame(&mut bytes) {
            // A repeat only shows that the emulator is slow.
            let request = wire(frame.unwrap());
            if request != last {
                let before = chip.instructions();
                chip.send(&request);
                answers.extend(chip.answer());
                tell.send(chip.instructions() - before).unwrap();
                last = request;
            }
        }
        answers
    });
    let mut command = sdecert!();
    command.args(job.split(' ')).args(["model", "log", "--device", &board.port]);
    exits(0, command.current_dir(folder));
    let costs: Vec<u64> = costs.try_iter().collect();
    let (total, worst) = (costs.iter().sum::<u64>(), *costs.iter().max().unwrap());
    println!("{job}: {total} instructions, and at most {worst} in a request");
    assert!(worst <= BUDGET, "{job}: {worst}");
}

fn example(name: &str) -> String {
    std::fs::read_to_string(model(name)).unwrap()
}

#[test]
fn no_request_of_the_largest_models_keeps_a_real_chip_busy_for_as_long_as_the_host_waits() {
    let largest = largest_model().replace("reservoir = 64", "reservoir = 256");
    assert_in_budget(&largest, "41", "reconstruct --seed 1 --fit vgpa");
    assert_in_budget(&largest, "400", "monitor --seed 1 --commission 0.8 --save state");
    let mut chain = example("filter/chain");
    for input in ["[inputs.left]", "[inputs.right]"] {
        chain = chain.replace(input, &format!("{input}\nvalue = '5 + 5*sin(t/9)'"));
    }
    assert_in_budget(&chain, "100", "filter");
    let chain = chain.replace("horizon = 10", "horizon = 1");
    assert_in_budget(&chain, "60", "certify --seed 1 --learn 0 --save state");
}

#[test]
#[ignore = "a figure for the manual, which takes half a minute"]
fn a_lorenz_window() {
    assert_in_budget(&example("lorenz"), "1000", "reconstruct --seed 1");
}

/// Its USART holds one byte, so the chip would lose the request while it sent anything.
#[test]
fn the_chip_says_nothing_of_a_damaged_frame_until_it_answers_the_next() {
    let folder = tempfile::tempdir().unwrap();
    let mut chip = Chip::start(folder.path());
    let hello = wire(Frame::unasked(Kind::Hello, &[]));
    let mut kinds_after = |bytes: &[u8]| {
        chip.send(bytes);
        let (mut said, mut byte) = (Vec::new(), [0]);
        while frames(&said, |frame| frame.kind).last().is_none_or(|&kind| kind == Kind::Log) {
            chip.qemu.stdout.as_mut().unwrap().read_exact(&mut byte).unwrap();
            said.extend(byte);
        }
        frames(&said, |frame| frame.kind)
    };
    // The first answers log a new peak of the stack.
    let noisy = [b"\0noise\0noise\0noise", &hello[..]].concat();
    kinds_after(&noisy);
    assert!(matches!(kinds_after(&noisy)[..], [Kind::Log, Kind::Ready { .. }]));
    assert!(matches!(kinds_after(&hello)[..], [Kind::Ready { .. }]));
}
