//! A real saved state with any words replaced and its checksum mended. What loads is then run.
#![no_main]

use std::hint::black_box;
use std::sync::LazyLock;

use crc::{CRC_32_ISO_HDLC, Crc};
use sdecert::internals::model;
use sdecert_core::blob::{Blob, Equations, Forecast};
use sdecert_core::forecast::Clock;
use sdecert_core::model::{Model, Reading};
use sdecert_core::monitor::{FilterMonitor, Forecaster, Learner, Monitor, slot_floats};
use sdecert_core::system::FilterModel;

const CRC: Crc<u32> = Crc::<u32>::new(&CRC_32_ISO_HDLC);

const REGRESSION: &str = r#"
    parameters = { a = {}, b = {} }
    states.x = { drift = "a*lag(u, 3) - b*x", tolerance = 0.1 }
"#;
const FILTER: &str = r#"
    filter = {}
    parameters = { a = { guess = 0.1 }, b = { guess = 0.3 } }
    states.x = { drift = "a*u - b*x", diffusion = 0.1, noise = { guess = 0.1 }, initial = 0, tolerance = 0.1 }
"#;

/// Of each model, as it saved and with other settings.
static BLOBS: LazyLock<[[Vec<u8>; 2]; 2]> = LazyLock::new(|| {
    [REGRESSION, FILTER].map(|equations| {
        ["block = 1", "block = 2, coverage = 0.8"].map(|settings| {
            let text = format!(
                "time.period = 1\ninputs.u = {{}}\nmonitor = {{ {settings} }}\n\
                 forecast = {{ horizon = 2, reservoir = 8, audit = 4 }}\n{equations}"
            );
            model::parse("model", &text).unwrap().compile_all().unwrap()
        })
    })
});

static SAVES: LazyLock<[Vec<Vec<u8>>; 2]> =
    LazyLock::new(|| [saves(regression(0)), saves(filter(0))]);

type Watcher<M, F> = Monitor<M, Learner<2>, Vec<f32>, F>;

fn regression(settings: usize) -> Monitor<Forecast<&'static [u8]>, Learner<2>, Vec<f32>> {
    let model = Blob::parse(&BLOBS[0][settings][..]).unwrap().forecast().unwrap();
    let slots = vec![0.0; slot_floats(model.layout())];
    Monitor::new(model, Learner::new(), slots, Clock::hertz(1), 1).unwrap()
}

fn filter(settings: usize) -> FilterMonitor<Equations<&'static [u8], 1>, 1, Learner<2>, Vec<f32>> {
    let model = Blob::parse(&BLOBS[1][settings][..]).unwrap().equations().unwrap();
    let slots = vec![0.0; slot_floats(FilterModel::layout(&model))];
    Monitor::filtering(model, Learner::new(), slots, Clock::hertz(1), 1).unwrap()
}

/// Saved when new, while commissioning, at each slice of a fit, and while watching: without the
/// sample, and with it.
fn saves<M, F: Forecaster>(mut monitor: Watcher<M, F>) -> Vec<Vec<u8>> {
    let mut saves = vec![saved(&mut monitor)];
    feed(&mut monitor, 0..60);
    saves.push(saved(&mut monitor));
    monitor.seal().unwrap();
    while monitor.slices_left() > 0 {
        saves.push(saved(&mut monitor));
        monitor.work();
    }
    feed(&mut monitor, 60..90);
    assert!(monitor.certificate(0).is_some());
    for omit in [true, false] {
        monitor.omit_sample(omit);
        saves.push(saved(&mut monitor));
    }
    saves
}

fn saved<M, F: Forecaster>(monitor: &mut Watcher<M, F>) -> Vec<u8> {
    let mut bytes = vec![0; monitor.saved_len()];
    monitor.save_part(0, &mut bytes);
    bytes
}

fn feed<M, F: Forecaster>(monitor: &mut Watcher<M, F>, seconds: std::ops::Range<u32>) {
    for second in seconds {
        let (state, input) = ((second % 7) as f32 / 20.0, (second / 5 % 2) as f32);
        monitor.push(&Reading::at(second).with_state(0, state).with_input(0, input));
    }
}

fn query<M, F: Forecaster>(monitor: &Watcher<M, F>) {
    if let Some(certificate) = monitor.certificate(0) {
        let rates = [certificate.hit_rate_at_least(), certificate.drawn_hit_rate_at_least()];
        assert!(rates.iter().all(|rate| (0.0..=1.0).contains(rate)), "{certificate:?}");
    }
    black_box((monitor.phase(), monitor.tally(0), monitor.forecast(0), monitor.span()));
    black_box((monitor.drift(0), monitor.trend(0, 1), monitor.half_width(0)));
    black_box((monitor.evidence(0), monitor.theorem_9(0), monitor.rounding(0)));
    black_box((monitor.vouches(0), monitor.ledger(0), monitor.active_alarms(0)));
}

fn run<M, F: Forecaster>(monitor: &mut Watcher<M, F>, saves: &[Vec<u8>], input: &[u8]) {
    let Some((&[stage, part_words], edits)) = input.split_first_chunk() else { return };
    // Half of the inputs start from the last state, which has the most in it.
    let mut bytes = saves[(usize::from(stage) % (2 * saves.len())).min(saves.len() - 1)].clone();
    let (words, _) = bytes.as_chunks_mut::<4>();
    for &[low, high, ref word @ ..] in edits.as_chunks::<6>().0 {
        words[usize::from(u16::from_le_bytes([low, high])) % words.len()] = *word;
    }
    let (body, checksum) = bytes.split_last_chunk_mut().unwrap();
    *checksum = CRC.checksum(body).to_le_bytes();

    assert!(monitor.restore(input).is_err() || input.len() >= saves[0].len());
    let loaded = if part_words < 64 {
        monitor.restore(&bytes)
    } else {
        let size = 4 * usize::from(part_words);
        let mut parts = bytes.chunks(size).enumerate();
        parts.try_for_each(|(index, part)| monitor.restore_part(index * size, part).map(drop))
    };
    query(monitor);
    feed(monitor, 90..98);
    // Whole fits are slow, so most inputs stop here.
    if loaded.is_ok() && part_words.is_multiple_of(16) {
        monitor.finish();
        query(monitor);
        if monitor.seal().is_ok() {
            monitor.finish();
        }
        feed(monitor, 98..102);
        black_box((monitor.time_out(), saved(monitor), monitor.reseed(2).is_ok()));
    }
    query(monitor);
}

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let Some((&choice, input)) = input.split_first() else { return };
    let settings = usize::from(choice >> 1 & 1);
    if choice & 1 == 0 {
        run(&mut regression(settings), &SAVES[0], input);
    } else {
        let mut monitor = filter(settings);
        run(&mut monitor, &SAVES[1], input);
        if let Some(counted) = monitor.counted(0) {
            assert!((0.0..=1.0).contains(&counted.expected_hit_rate_at_least), "{counted:?}");
        }
    }
});
