//! A device's years in a product: saves, updates, fleets, fresh samples, sleep and interrupts.

use sdecert::internals::model;
use sdecert_core::blob::{Blob, Forecast};
use sdecert_core::forecast::{Clock, DropCause};
use sdecert_core::model::{Layout, MAX_PARAMETERS, Model, Point, Reading, Signal, State};
use sdecert_core::monitor::{
    Alarm, Change, Discarded, Event, Learner, Monitor, MonitorError, Phase, slot_floats,
};
use sdecert_core::random::Generator;
use sdecert_tests::{exits, sdecert};

use crate::plant::{TWO_INPUTS, Watcher, certify, feed, readings, saved, two_inputs, watcher};

const LAYOUT: Layout = TWO_INPUTS.with_slots(20, 10);

fn fresh(layout: Layout, seed: u64) -> Watcher<2> {
    watcher(two_inputs(layout), seed)
}

/// Certified on readings 0 to 59, and then 40 windows into its next sample.
fn watching(layout: Layout) -> Watcher<2> {
    let mut monitor = fresh(layout, 1);
    feed(&mut monitor, readings(1, 0.3).take(60));
    certify(&mut monitor);
    feed(&mut monitor, readings(1, 0.3).take(100).skip(60));
    monitor
}

fn later(count: usize) -> impl Iterator<Item = Reading> {
    readings(1, 0.3).skip(100).take(count)
}

fn covered(monitor: &Watcher<2>) -> (u32, u64, u64) {
    let certificate = monitor.certificate(0).unwrap();
    (certificate.number(), certificate.first_window(), certificate.windows())
}

#[test]
fn a_change_between_the_parts_of_a_save_never_passes_for_a_state() {
    type Act = fn(&mut Watcher<2>);
    let acts: [Act; 10] = [
        |monitor| feed(monitor, later(1)),
        |monitor| _ = monitor.push_without_fitting(&later(1).next().unwrap()),
        certify,
        |monitor| monitor.seal().unwrap(),
        |monitor| monitor.reseed(2).unwrap(),
        |monitor| monitor.pause_sampling(),
        |monitor| monitor.interrupt(),
        |monitor| _ = monitor.time_out(),
        |monitor| monitor.spend_certificates(7),
        |monitor| monitor.omit_sample(true),
    ];
    let before = saved(&mut watching(LAYOUT));
    let cuts = (50..before.len()).step_by(90);
    for (act, cut) in acts.iter().flat_map(|act| cuts.clone().map(move |cut| (act, cut))) {
        let (mut monitor, mut bytes) = (watching(LAYOUT), vec![0; 2 * before.len()]);
        monitor.save_part(0, &mut bytes[..cut]);
        act(&mut monitor);
        monitor.save_part(cut, &mut bytes[cut..]);
        let whole = bytes.starts_with(&before) || bytes.starts_with(&saved(&mut monitor));
        assert_eq!(fresh(LAYOUT, 0).restore(&bytes).is_ok(), whole, "after byte {cut}");
    }
}

#[test]
fn a_small_state_keeps_the_certificate_and_the_watch_and_starts_an_empty_sample() {
    let (mut whole, mut after) = (watching(LAYOUT), fresh(LAYOUT, 0));
    let mut before = whole.clone();
    before.omit_sample(true);
    // 30 slots of two features and a change.
    assert_eq!(before.saved_len(), whole.saved_len() - 30 * 3 * 4);
    after.restore(&saved(&mut before)).unwrap();
    assert!(after.discarded().sample && after.sampled_windows() == 0);
    for reading in later(50) {
        assert!(after.push(&reading).eq(whole.push(&reading)));
        assert_eq!(after.forecast(0), whole.forecast(0));
    }
    certify(&mut after);
    assert_eq!(covered(&after), (2, 99, 50));

    before.seal().unwrap();
    before.work();
    after = fresh(LAYOUT, 0);
    after.restore(&saved(&mut before)).unwrap();
    assert_eq!((after.phase(), after.certificates_spent()), (Phase::Watching, 2));
    feed(&mut after, later(50));
    certify(&mut after);
    assert_eq!(covered(&after), (3, 99, 50));
}

#[test]
fn a_fresh_sample_keeps_the_certificate_and_forgets_an_old_glitch() {
    let glitch = |at: u32, size: f32| {
        move |reading: Reading| match reading.ticks() == at {
            true => reading.with_state(0, reading.state(0).unwrap() + size),
            false => reading,
        }
    };
    for afresh in [false, true] {
        let mut monitor = watching(LAYOUT);
        feed(&mut monitor, later(20).map(glitch(110, 4.0)));
        if afresh {
            monitor.pause_sampling();
            feed(&mut monitor, later(30).skip(20));
            assert_eq!((monitor.sampled_windows(), covered(&monitor)), (0, (1, 0, 59)));
            assert_eq!(monitor.tally(0).unwrap().windows, 70, "the watch goes on");
            monitor.resume_sampling();
        }
        feed(&mut monitor, later(200).skip(if afresh { 30 } else { 20 }));
        certify(&mut monitor);
        assert_eq!(covered(&monitor), if afresh { (2, 129, 170) } else { (2, 59, 240) });
        let mut events = later(220).skip(200).map(glitch(310, 4.0)).flat_map(|r| monitor.push(&r));
        assert_eq!(events.any(|e| matches!(e, Event::Alarm { alarm: Alarm::Jump, .. })), afresh);
    }
}

#[test]
fn new_settings_of_the_watch_keep_everything() {
    let mut before = watching(LAYOUT);
    for (layout, band) in [(LAYOUT.with_band(1, 20), true), (LAYOUT.with_alarm(9, 50), false)] {
        let mut after = fresh(layout, 0);
        after.restore(&saved(&mut before)).unwrap();
        let Discarded { everything, sample, live_interval, degraded_score, .. } = after.discarded();
        assert_eq!((everything, sample, live_interval, degraded_score), (None, false, band, !band));
        assert_eq!(
            (after.certificate(0), after.tally(0), after.drift(0), after.sampled_windows()),
            (before.certificate(0), before.tally(0), before.drift(0), 40)
        );
        assert_eq!(after.ledger(0).unwrap().windows, if band { 0 } else { 40 });
    }
}

#[test]
fn a_new_run_length_and_block_are_in_force_at_once() {
    let degraded_after = |layout| {
        let mut monitor = fresh(layout, 0);
        monitor.restore(&saved(&mut watching(LAYOUT))).unwrap();
        let wild = |reading: Reading| reading.with_state(0, 1e3 * (reading.ticks() % 2 + 1) as f32);
        let degraded = |event| matches!(event, Event::Alarm { alarm: Alarm::Degraded, .. });
        later(1000).position(|reading| monitor.push(&wild(reading)).any(degraded)).unwrap() + 1
    };
    // A block of misses has an e-value from 2 to 16.
    assert_eq!(degraded_after(LAYOUT.with_alarm(7, 2)), 7);
    assert!(degraded_after(LAYOUT.with_alarm(1, 1 << 28)) >= 7);
}

#[test]
fn any_other_change_keeps_the_count_and_says_what_it_was() {
    let bytes = saved(&mut watching(LAYOUT));
    let within =
        |tolerance| Layout::new(1.0, 1).with_state(State::new(2).within(tolerance)).with_inputs(2);
    for (layout, change) in [
        (within(1.001).with_slots(20, 10), Change::Tolerance),
        (LAYOUT.with_delta(0.01), Change::Confidence),
        (within(1.0), Change::Model),
    ] {
        let (mut whole, mut in_parts) = (fresh(layout, 0), fresh(layout, 0));
        assert_eq!(whole.restore(&bytes), Err(MonitorError::OtherModel));
        let mut parts = bytes.chunks(24).enumerate();
        let outcome = parts.try_for_each(|(i, part)| in_parts.restore_part(24 * i, part).map(drop));
        assert_eq!(outcome, Err(MonitorError::OtherModel));
        for mut monitor in [whole, in_parts] {
            assert_eq!(monitor.discarded().everything, Some(change));
            assert_eq!((monitor.phase(), monitor.seed()), (Phase::Commissioning, 0));
            feed(&mut monitor, later(60));
            certify(&mut monitor);
            assert_eq!(covered(&monitor).0, 2);
        }
    }
}

#[test]
fn damage_never_passes_for_another_model_with_a_wild_count() {
    let (mut bytes, mut monitor) =
        (saved(&mut watching(LAYOUT)), watching(LAYOUT.with_delta(0.01)));
    let before = saved(&mut monitor);
    bytes[32..40].fill(0xFF);
    assert_eq!(monitor.restore_part(0, &bytes), Err(MonitorError::Damaged));
    assert_eq!(saved(&mut monitor), before);
}

#[test]
fn the_joint_confidence_is_the_lowest_that_was_ever_set() {
    let mut bytes = saved(&mut watching(LAYOUT.with_delta(0.05)));
    for (delta, kept, joint) in [(0.2, true, 0.2), (0.01, false, 0.2), (0.3, true, 0.3)] {
        let mut monitor = fresh(LAYOUT.with_delta(delta), 0);
        assert_eq!((monitor.restore(&bytes).is_ok(), monitor.joint_delta()), (kept, joint));
        bytes = saved(&mut monitor);
    }
}

#[test]
fn devices_that_take_one_desks_state_draw_samples_of_their_own() {
    let mut desk = watching(LAYOUT);
    let [first, second] = [2, 3].map(|seed| {
        let mut device = fresh(LAYOUT, 0);
        device.restore(&saved(&mut desk)).unwrap();
        device.reseed(seed).unwrap();
        assert_eq!((device.seed(), device.sampled_windows()), (seed, 0));
        assert_eq!(device.certificate(0), desk.certificate(0));
        feed(&mut device, later(500));
        certify(&mut device);
        // The desk's last reading is not the device's, so no window starts there.
        assert_eq!(covered(&device), (2, 99, 499));
        device.certificate(0)
    });
    assert_ne!(first, second);
    desk.seal().unwrap();
    assert_eq!(desk.reseed(4), Err(MonitorError::Busy));
}

#[test]
fn a_push_without_fitting_leaves_every_slice_to_work() {
    let (mut monitor, mut at_once) = (watching(LAYOUT), watching(LAYOUT));
    certify(&mut at_once);
    monitor.seal().unwrap();
    let slices = monitor.slices_left();
    for reading in later(2 * slices) {
        assert!(monitor.push_without_fitting(&reading).any(|e| e == Event::Forecast { state: 0 }));
    }
    assert_eq!(monitor.slices_left(), slices);
    monitor.finish();
    assert_eq!(monitor.certificate(0), at_once.certificate(0));
}

/// The plant of `models/oven.toml`, under a thermostat that acts only when it is read.
pub struct Oven {
    generator: Generator,
    second: u32,
    power: f64,
    warmth: f64,
    temperature: f64,
}

impl Oven {
    pub fn new() -> Self {
        let generator = Generator::new(3);
        Self { generator, second: 0, power: 20.0, warmth: 20.0, temperature: 60.0 }
    }

    fn pass(&mut self, seconds: u32) {
        for _ in 0..seconds {
            self.temperature += 0.008 * self.warmth
                + 0.004 * (20.0 - self.temperature)
                + 0.008 * f64::from(self.generator.normal());
            self.warmth += (self.power - self.warmth) * (1.0 - (-1f64 / 8.0).exp());
            self.second += 1;
        }
    }

    /// After one more second, in which the heater may have been switched.
    pub fn read(&mut self) -> Reading {
        if self.generator.below(6) == 0 {
            self.power = if self.temperature < 60.0 { 40.0 } else { 0.0 };
        }
        self.pass(1);
        let measured = self.temperature as f32 + 0.01 * self.generator.normal();
        Reading::at(self.second).with_state(0, measured).with_input(0, self.power as f32)
    }

    /// Sleeps for 49 s, and is then awake for 11.
    pub fn minute(&mut self) -> [Reading; 11] {
        self.pass(49);
        if self.generator.below(2) == 0 {
            self.power = if self.temperature < 60.0 { 40.0 } else { 0.0 };
        }
        std::array::from_fn(|_| self.read())
    }
}

pub type Exported = Monitor<Forecast<Vec<u8>>, Learner<2>, Vec<f32>>;

pub fn exported(file: &str) -> Exported {
    let blob = model::parse("oven", file).unwrap().compile_forecast().unwrap().blob;
    let model = Blob::parse(blob).unwrap().forecast().unwrap();
    let slots = vec![0.0; slot_floats(model.layout())];
    Monitor::new(model, Learner::new(), slots, Clock::hertz(1), 1).unwrap()
}

pub fn oven_file() -> String {
    std::fs::read_to_string(sdecert_tests::model("oven")).unwrap()
}

fn commissioned_oven() -> (Oven, Exported) {
    let (mut oven, mut monitor) = (Oven::new(), exported(&oven_file()));
    (0..10_001).for_each(|_| _ = monitor.push(&oven.read()));
    monitor.seal().unwrap();
    monitor.finish();
    (oven, monitor)
}

/// The events of 500 minutes, of each of which the device is awake for 11 s.
fn doze(oven: &mut Oven, monitor: &mut Exported, declares: bool) -> Vec<Event> {
    let mut events = Vec::new();
    for _ in 0..500 {
        if declares {
            monitor.hold_inputs();
        }
        events.extend(oven.minute().iter().flat_map(|reading| monitor.push(reading)));
    }
    events
}

#[test]
fn an_oven_that_declares_its_sleep_hits_as_if_awake() {
    let (mut oven, mut monitor) = commissioned_oven();
    let events = doze(&mut oven, &mut monitor, true);
    let tally = monitor.tally(0).unwrap();
    assert!(tally.windows == 500 && tally.hits >= 475, "{tally:?}");
    assert!(!events.iter().any(|event| matches!(event, Event::Alarm { .. })));
}

#[test]
fn an_oven_that_does_not_gets_no_alarm_and_is_told_why_it_has_no_windows() {
    let (mut oven, mut monitor) = commissioned_oven();
    let minute = [DropCause::Gap, DropCause::Recovering].map(Event::Dropped);
    assert_eq!(doze(&mut oven, &mut monitor, false), minute.repeat(500));
}

#[test]
fn windows_count_again_once_the_lags_have_recovered() {
    // Of 8 s, the lag needs 8 ln(50 doubt) seconds: 31.3 after a reset, 30.7 after 20 lost
    // readings and 22.0 after 3. Windows take 10 s, and two lost readings are bridged.
    for (lost, reset, dropped) in [(0, true, 4), (20, false, 4), (3, false, 3), (2, false, 0)] {
        let (mut oven, mut monitor) = commissioned_oven();
        for _ in 0..20 {
            (0..lost).for_each(|_| _ = oven.read());
            if reset {
                monitor.interrupt();
            }
            let mut events: Vec<_> = monitor.push(&oven.read()).collect();
            let bytes = saved(&mut monitor);
            monitor.restore(&bytes).unwrap();
            (0..100).for_each(|_| events.extend(monitor.push(&oven.read())));
            let mut expected = vec![Event::Dropped(DropCause::Recovering); dropped];
            expected.resize(10, Event::Forecast { state: 0 });
            assert_eq!(events[1..], expected, "{lost} lost");
        }
    }
}

/// `models/oven.toml` as its reader would write it, with the f32 nearest to each setting.
struct ByHand(Layout, u32);

impl Model for ByHand {
    fn layout(&self) -> &Layout {
        &self.0
    }

    fn drift(&self, _: usize, at: &Point, features: &mut [f32; MAX_PARAMETERS]) -> f32 {
        (features[0], features[1]) = (at.input(0) + at.lag_gap(0), 20.0 - at.state(0));
        0.0
    }

    fn fingerprint(&self) -> u32 {
        self.1
    }
}

#[test]
fn a_hand_written_model_and_the_desk_open_each_others_states() {
    // The nearest f32s to 0.1 and 0.05 are above them, and the compiler takes those below.
    let file = oven_file().replace("tolerance = 0.08", "tolerance = 0.1");
    let layout = Layout::new(1.0, 10).with_state(State::new(2).within(0.1)).with_inputs(1);
    let layout = layout.with_lag(Signal::Input(0), 8.0).with_delta(0.05);
    let (mut oven, mut desk) = (Oven::new(), exported(&file));
    (0..1000).for_each(|_| _ = desk.push(&oven.read()));
    desk.seal().unwrap();
    desk.finish();

    let scratch = crate::scratch::Scratch::new();
    let mut export = sdecert!("export", scratch.file("oven.toml", &file), "--format=rust");
    let listing = exits(0, &mut export).0;
    let digits = listing.split_once("OVEN_FINGERPRINT: u32 = 0x").unwrap().1;
    for fingerprint in [desk.model().fingerprint(), u32::from_str_radix(&digits[..8], 16).unwrap()]
    {
        let (model, slots) = (ByHand(layout, fingerprint), vec![0.0; slot_floats(&layout)]);
        let mut device =
            Monitor::new(model, Learner::<2>::new(), slots, Clock::hertz(1), 0).unwrap();
        let mut bytes = saved(&mut desk);
        device.restore(&bytes).unwrap();
        assert_eq!(device.certificate(0), desk.certificate(0));
        bytes.truncate(device.saved_len());
        device.save_part(0, &mut bytes);
        exported(&file).restore(&bytes).unwrap();
    }
}
