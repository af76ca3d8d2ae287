//! Whatever the line does, each request runs exactly once or the run ends with a clear error.

use std::sync::{Arc, Mutex};

use sdecert::internals::device::{Connection, Local};
use sdecert_firmware::link::{Crash, Frame, JobKind, Kind, MAX_PAYLOAD, Refusal};

use crate::frames::by_the_book;
use crate::lines::{Dice, ask, device_failure, echo, frames, scripted, wire};

/// One direction of a line that spoils `percent` of its frames.
struct Spoiler {
    dice: Dice,
    percent: usize,
    history: Vec<Vec<u8>>,
    late: Vec<u8>,
}

impl Spoiler {
    fn new(seed: u64, percent: usize) -> Self {
        Self { dice: Dice(seed), percent, history: Vec::new(), late: Vec::new() }
    }

    fn carry(&mut self, bytes: &[u8]) -> Vec<u8> {
        let mut arriving = std::mem::take(&mut self.late);
        for mut frame in frames(bytes, wire) {
            self.history.push(frame.clone());
            if self.dice.below(100) < self.percent {
                match self.dice.below(5) {
                    0 => self.dice.damage(&mut frame),
                    1 => frame.clear(),
                    2 => frame = frame.repeat(2),
                    3 => self.late.append(&mut frame),
                    _ => arriving.extend(&self.history[self.dice.below(self.history.len())]),
                }
            }
            arriving.extend(frame);
        }
        arriving
    }
}

/// Runs an echo job over a bad line, to a device that resets before one frame in `resets`.
fn run(seed: u64, percent: usize, resets: Option<usize>) -> Result<(), String> {
    let (mut down, mut up) = (Spoiler::new(seed, percent), Spoiler::new(!seed, percent));
    let (mut device, mut dice) = (Local::default(), Dice(seed ^ 0x5dec));
    let link = scripted(move |bytes| {
        if resets.is_some_and(|every| dice.below(every) == 0) {
            device = Local::default();
        }
        up.carry(&ask(&mut device, &down.carry(bytes)))
    });
    let outcome = link.and_then(|link| {
        // Dropped, each would print its count of damaged frames.
        let mut link = std::mem::ManuallyDrop::new(link);
        link.open(JobKind::Echo)?;
        (1..=100).try_for_each(|call| echo(&mut link, call, 4 + call as usize * 20))
    });
    outcome.map_err(|failure| device_failure::<()>(Err(failure)))
}

#[test]
fn damaged_lost_repeated_late_and_split_frames_change_nothing() {
    for seed in 0..50 {
        assert_eq!(run(seed, 5, None), Ok(()), "seed {seed}");
    }
}

#[test]
fn on_a_dreadful_line_with_resets_no_reply_is_ever_wrong() {
    // `echo` checks every reply; here, that both ends of the story occur and are told clearly.
    let failures: Vec<_> = (0..200).filter_map(|seed| run(seed, 30, Some(200)).err()).collect();
    assert!((20..180).contains(&failures.len()), "{} of 200 runs failed", failures.len());
    for message in failures {
        assert!(message.contains("has reset") || message.contains("answer"), "{message}");
    }
}

/// A connection to a device that the test can reach too.
fn shared(device: &Arc<Mutex<Local>>) -> Connection {
    let device = Arc::clone(device);
    let mut link = scripted(move |bytes| ask(&mut device.lock().unwrap(), bytes)).unwrap();
    link.open(JobKind::Echo).unwrap();
    link
}

#[test]
fn a_reset_midway_ends_the_run_and_a_new_one_works() {
    let device = Arc::default();
    let mut link = shared(&device);
    echo(&mut link, 1, 8).unwrap();
    *device.lock().unwrap() = Local::default();
    assert!(device_failure(echo(&mut link, 2, 8)).contains("has reset"));

    link.open(JobKind::Echo).unwrap();
    echo(&mut link, 1, 8).unwrap();
}

#[test]
fn a_host_that_vanishes_within_a_frame_leaves_the_device_to_the_next() {
    let device = Arc::default();
    let mut first = shared(&device);
    echo(&mut first, 1, 8).unwrap();
    let unfinished = wire(Frame { session: 1, sequence: 2, kind: Kind::Call, payload: &[9; 99] });
    ask(&mut device.lock().unwrap(), &unfinished[..60]);

    let mut second = shared(&device);
    echo(&mut second, 1, 8).unwrap();
    assert!(device_failure(echo(&mut first, 2, 8)).contains("serves another host"));
    echo(&mut second, 2, 8).unwrap();
}

#[test]
fn replies_of_an_earlier_job_are_never_taken_for_this_one() {
    let (mut device, mut everything) = (Local::default(), Vec::new());
    let mut link = scripted(move |bytes| {
        let answer = ask(&mut device, bytes);
        let replayed = [&everything[..], &answer, &everything].concat();
        everything.extend(answer);
        replayed
    })
    .unwrap();
    for length in [8, 12] {
        link.open(JobKind::Echo).unwrap();
        (1..=3).for_each(|call| echo(&mut link, call, length).unwrap());
    }
}

#[test]
fn the_device_runs_only_the_next_request_of_the_open_session() {
    let mut device = Local::default();
    let mut send = |session, sequence, kind| {
        let answer = ask(&mut device, &wire(Frame { session, sequence, kind, payload: &[0; 4] }));
        frames(&answer, |frame| (frame.kind, frame.payload.first().copied())).pop()
    };
    let refused = |why| Some((Kind::Refused(why), None));
    let open = Kind::Open(JobKind::Echo);

    assert_eq!(send(0, 1, Kind::Call), refused(Refusal::UnknownSession));
    assert_eq!(send(0, 0, open), refused(Refusal::UnknownSession));
    assert_eq!(send(7, 0, open), Some((Kind::Reply, None)));
    assert_eq!(send(7, 2, Kind::Call), refused(Refusal::OutOfOrder));
    assert_eq!(send(7, 1, Kind::Call), Some((Kind::Reply, Some(1))));
    assert_eq!(send(7, 1, Kind::Call), Some((Kind::Reply, Some(1))));
    assert_eq!(send(7, 0, open), refused(Refusal::OutOfOrder));
    assert_eq!(send(8, 2, Kind::Call), refused(Refusal::UnknownSession));
    assert_eq!(send(7, 2, Kind::Reply), None);
    assert_eq!(send(7, 2, Kind::Call), Some((Kind::Reply, Some(2))));
}

#[test]
fn a_request_that_a_job_cannot_read_ends_the_job() {
    let mut link = Connection::local().unwrap();
    link.open(JobKind::Echo).unwrap();
    assert!(device_failure(link.call_raw(b"?")).contains("could not read a request"));
    assert!(device_failure(echo(&mut link, 2, 8)).contains("could not read a request"));
    assert!(device_failure(link.call_raw(&[0; MAX_PAYLOAD + 1])).contains("too long"));
}

#[test]
fn silence_noise_and_an_echo_on_the_line_each_have_their_message() {
    assert!(device_failure(scripted(|_| vec![])).contains("did not answer in 5 s"));
    assert!(device_failure(scripted(<[u8]>::to_vec)).contains("did not answer in 5 s"));
    assert!(device_failure(scripted(|_| b"login:\0".to_vec())).contains("at 115200 baud"));
}

#[test]
fn a_device_that_falls_silent_or_crashes_midway_ends_the_run() {
    let crash = wire(Frame::unasked(Kind::Crashed(Crash::StackOverflow), &[]));
    for (last_words, cause) in
        [(vec![], "not answered for 15 s"), (crash.clone(), "stack overflow")]
    {
        let (mut device, earlier_crash) = (Local::default(), crash.clone());
        let mut link = scripted(move |bytes| match frames(bytes, |frame| frame.kind)[..] {
            [Kind::Hello] => [earlier_crash.clone(), ask(&mut device, bytes)].concat(),
            [Kind::Call] => last_words.clone(),
            _ => ask(&mut device, bytes),
        })
        .unwrap();
        link.open(JobKind::Echo).unwrap();
        assert!(device_failure(echo(&mut link, 1, 8)).contains(cause));
    }
}

#[test]
fn each_end_tells_another_version_from_noise() {
    let future = by_the_book(b"\x02whatever comes next");
    let answer = frames(&ask(&mut Local::default(), &future), |frame| frame.kind);
    assert!(matches!(answer[..], [Kind::Ready { .. }]));
    assert!(device_failure(scripted(move |_| future.clone())).contains("version 2 of the link"));
}
