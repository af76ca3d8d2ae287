//! A real saved state with any words replaced and its checksum mended. What loads is then run.
#![no_main]

use std::sync::LazyLock;

use crc::{CRC_32_ISO_HDLC, Crc};
use sdecert::internals::model;
use sdecert_core::blob::{Blob, Forecast};
use sdecert_core::forecast::Clock;
use sdecert_core::model::{Model, Reading};
use sdecert_core::monitor::{Learner, Monitor, slot_floats};

const CRC: Crc<u32> = Crc::<u32>::new(&CRC_32_ISO_HDLC);

const MODEL: &str = r#"
    time = { column = "t", period = 1 }
    forecast = { horizon = 2, reservoir = 8, audit = 4 }
    monitor = { block = 1 }
    parameters = { a = {}, b = {} }
    inputs.u = {}
    states.x = { drift = "a*lag(u, 3) - b*x", tolerance = 0.1 }
"#;

type Watcher = Monitor<Forecast<&'static [u8]>, Learner<2>, Vec<f32>>;

static BLOB: LazyLock<Vec<u8>> =
    LazyLock::new(|| model::parse("model", MODEL).unwrap().compile_forecast().unwrap().blob);

/// Saved when new, while commissioning, at each slice of a fit, and while watching.
static SAVES: LazyLock<Vec<Vec<u8>>> = LazyLock::new(|| {
    let mut monitor = fresh();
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
    saves.push(saved(&mut monitor));
    saves
});

fn fresh() -> Watcher {
    let model = Blob::parse(&BLOB[..]).unwrap().forecast().unwrap();
    let slots = vec![0.0; slot_floats(model.layout())];
    Monitor::new(model, Learner::new(), slots, Clock::hertz(1), 1).unwrap()
}

fn saved(monitor: &mut Watcher) -> Vec<u8> {
    let mut bytes = vec![0; monitor.saved_len()];
    monitor.save_part(0, &mut bytes);
    bytes
}

fn feed(monitor: &mut Watcher, seconds: std::ops::Range<u32>) {
    for second in seconds {
        let (state, input) = ((second % 7) as f32 / 20.0, (second / 5 % 2) as f32);
        monitor.push(&Reading::at(second).with_state(0, state).with_input(0, input));
    }
}

fn query(monitor: &Watcher) {
    if let Some(certificate) = monitor.certificate(0) {
        let rates = [certificate.hit_rate_at_least(), certificate.drawn_hit_rate_at_least()];
        assert!(rates.iter().all(|rate| (0.0..=1.0).contains(rate)), "{certificate:?}");
    }
    std::hint::black_box((monitor.phase(), monitor.tally(0), monitor.forecast(0)));
    std::hint::black_box((monitor.drift(0), monitor.trend(0, 1), monitor.half_width(0)));
    std::hint::black_box((monitor.evidence(0), monitor.theorem_9(0)));
}

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let Some((&[stage, part_words], edits)) = input.split_first_chunk() else { return };
    // Half of the inputs start from the last state, which has the most in it.
    let mut bytes = SAVES[(usize::from(stage) % (2 * SAVES.len())).min(SAVES.len() - 1)].clone();
    let (words, _) = bytes.as_chunks_mut::<4>();
    for &[low, high, ref word @ ..] in edits.as_chunks::<6>().0 {
        words[usize::from(u16::from_le_bytes([low, high])) % words.len()] = *word;
    }
    let (body, checksum) = bytes.split_last_chunk_mut().unwrap();
    *checksum = CRC.checksum(body).to_le_bytes();

    let mut monitor = fresh();
    assert!(monitor.restore(input).is_err() || input.len() >= SAVES[0].len());
    let loaded = if part_words < 64 {
        monitor.restore(&bytes)
    } else {
        let size = 4 * usize::from(part_words);
        let mut parts = bytes.chunks(size).enumerate();
        parts.try_for_each(|(index, part)| monitor.restore_part(index * size, part).map(drop))
    };
    query(&monitor);
    feed(&mut monitor, 90..98);
    // Whole fits are slow, so most inputs stop here.
    if loaded.is_ok() && part_words.is_multiple_of(16) {
        monitor.finish();
        query(&monitor);
        if monitor.seal().is_ok() {
            monitor.finish();
        }
        feed(&mut monitor, 98..102);
        std::hint::black_box(saved(&mut monitor));
    }
    query(&monitor);
});
