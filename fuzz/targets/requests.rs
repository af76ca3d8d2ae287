//! A job that has been given a model, then any requests in any order.
#![no_main]

use std::sync::LazyLock;

use libfuzzer_sys::arbitrary::{Result, Unstructured};
use sdecert::internals::device::Connection;
use sdecert::internals::model;
use sdecert_core::blob::format;
use sdecert_core::forecast::Optimiser;
use sdecert_core::monitor::Alarm;
use sdecert_firmware::link::JobKind;
use sdecert_firmware::{path, watch};

const REGRESSION: &str = r#"
    time = { column = "t", period = 1 }
    forecast = { horizon = 2, reservoir = 8, audit = 4 }
    monitor = { block = 1 }
    reconstruct = { steps = 12, wakes = 3 }
    parameters = { a = 0.5, b = 0.1 }
    inputs.u = {}
    [states.x]
    drift = "a*lag(u, 3) - b*x^3"
    tolerance = 0.5
    diffusion = 0.1
    noise = 0.1
    initial = { mean = 0, sd = 1 }
"#;
const FILTER: &str = r#"
    time = { column = "t", period = 1 }
    forecast = { horizon = 2, reservoir = 8 }
    monitor = { block = 1 }
    filter = {}
    parameters = { a = { guess = 0.5 }, b = { guess = 0.1 } }
    inputs.u = {}
    states.x = { drift = "a*u - b*x^3", diffusion = 0.1, noise = { guess = 0.1 }, initial = 0, tolerance = 0.5 }
"#;

static BLOBS: LazyLock<[Vec<u8>; 2]> = LazyLock::new(|| {
    [REGRESSION, FILTER].map(|text| model::parse("model", text).unwrap().compile_all().unwrap())
});

/// The blob of a job's model with a few bytes replaced, so that odd settings reach the jobs too.
fn blob(job: JobKind, input: &mut Unstructured) -> Result<Vec<u8>> {
    let mut blob =
        BLOBS[usize::from(matches!(job, JobKind::Filter | JobKind::WatchFilter))].clone();
    let (body, checksum) = blob.split_last_chunk_mut().unwrap();
    for _ in 0..input.int_in_range(0..=3)? {
        body[input.choose_index(body.len())?] = input.arbitrary()?;
    }
    *checksum = format::checksum(body).to_le_bytes();
    Ok(blob)
}

/// Mostly a value that a sensor might give, so that fits get somewhere.
fn value(input: &mut Unstructured) -> Result<Option<f32>> {
    Ok(match input.arbitrary()? {
        i8::MIN => None,
        i8::MAX => Some(input.arbitrary()?),
        small => Some(f32::from(small) / 32.0),
    })
}

fn is_rate(rate: f32) -> bool {
    (0.0..=1.0).contains(&rate)
}

fn readings(most: usize, ticks: &mut u32, input: &mut Unstructured) -> Result<Vec<u8>> {
    use watch::readings::{encode, length};
    let mut bytes = vec![0; input.int_in_range(0..=most)? * length(2)];
    for reading in bytes.chunks_exact_mut(length(2)) {
        let irregular = input.arbitrary::<u8>()? == u8::MAX;
        *ticks = ticks.wrapping_add(if irregular { input.arbitrary()? } else { 1 });
        encode(reading, *ticks, false, [value(input)?, value(input)?].into_iter());
    }
    Ok(bytes)
}

fn filter_job(device: &mut Connection, blob: Vec<u8>, input: &mut Unstructured) -> Result<()> {
    use sdecert_firmware::jobs::filter::{Reply, Request};
    let mut call = |request: Request| -> Reply {
        device.call(&request).expect("a well-formed request gets a reply")
    };
    call(Request::Start { blob: &blob, hertz: 1, parameters: Default::default() });
    let mut ticks = 0;
    for _ in 0..32 {
        if let Reply::Estimates(all) = call(Request::Readings(&readings(16, &mut ticks, input)?)) {
            for &[mean, deviation] in all.iter().flat_map(|estimate| &estimate.states) {
                assert!(mean.is_finite() && deviation >= 0.0, "{all:?}");
            }
        }
    }
    Ok(())
}

fn watch_job(device: &mut Connection, blob: Vec<u8>, input: &mut Unstructured) -> Result<()> {
    use watch::{Notice, Request};
    let (mut request, mut bulk) = (Request::Start { hertz: 1, seed: 1 }, blob);
    let (mut ticks, mut saved) = (0u32, Vec::new());
    for _ in 0..32 {
        let bytes = [postcard::to_stdvec(&request).unwrap(), std::mem::take(&mut bulk)].concat();
        let mut reply = device.call_raw(&bytes).expect("a well-formed request gets a reply");
        while !reply.is_empty() {
            let notice;
            (notice, reply) = postcard::take_from_bytes(reply).unwrap();
            match notice {
                Notice::Certificate(claims, _) | Notice::WideCertificate(claims, ..) => {
                    assert!(is_rate(claims.hit_rate_at_least), "{claims:?}");
                    assert!(is_rate(claims.drawn_hit_rate_at_least), "{claims:?}");
                    assert!(claims.kl >= 0.0 && claims.mean_error_at_most >= 0.0, "{claims:?}");
                }
                Notice::Bytes(bytes) => saved = bytes.to_vec(),
                _ => {}
            }
        }
        if input.is_empty() {
            break;
        }
        request = match input.int_in_range(0..=17)? {
            0 => Request::Seal(*input.choose(&[Optimiser::ForwardBackward, Optimiser::BwSgd])?),
            1 => Request::Work,
            2 => Request::Certificate(input.int_in_range(0..=1)?),
            3 => {
                let (state, audit, first) = input.arbitrary()?;
                Request::Sample { state, audit, first }
            }
            4 => Request::Save(input.arbitrary()?),
            5 => {
                bulk.clone_from(&saved);
                Request::Restore(input.arbitrary()?)
            }
            6 => Request::Extent(input.int_in_range(0..=1)?),
            7 => Request::Sampling(input.arbitrary()?),
            8 => *input.choose(&[Request::Windows, Request::Learned, Request::Life])?,
            9 => Request::TimeOut,
            10 => {
                let acknowledged =
                    *input.choose(&[None, Some(Alarm::Jump), Some(Alarm::NoData)])?;
                Request::Alarms { state: input.int_in_range(0..=1)?, acknowledged }
            }
            11 => Request::Reseed(input.arbitrary()?),
            12 => Request::OmitSample(input.arbitrary()?),
            _ => {
                bulk = readings(40, &mut ticks, input)?;
                *input.choose(&[Request::Readings, Request::Watch])?
            }
        };
    }
    Ok(())
}

fn path_job(device: &mut Connection, blob: Vec<u8>, input: &mut Unstructured) -> Result<()> {
    use path::{Refusal, Reply, Request, Settings, Supplied, Wake};
    let (vgpa, hold_out_only, supplied): (_, _, Option<_>) = input.arbitrary()?;
    let supplied = supplied.map(|(at_random, wakes, audit)| Supplied { at_random, wakes, audit });
    let settings = Settings { vgpa, hold_out_only, supplied };
    let mut request = Request::Start { blob: &blob, seed: 1, settings };
    for _ in 0..32 {
        let reply: std::result::Result<Reply, Refusal> =
            device.call(&request).expect("a well-formed request gets a reply");
        if let Ok(Reply::Fitted(claims)) = reply {
            assert!(claims.hit_rate_at_least.is_none_or(is_rate), "{claims:?}");
            assert!(
                claims.drawn.is_none_or(|drawn| is_rate(drawn.hit_rate_at_least)),
                "{claims:?}"
            );
            assert!(claims.kl.is_none_or(|kl| kl >= 0.0), "{claims:?}");
        }
        if input.is_empty() {
            break;
        }
        let wakes = |input: &mut Unstructured| {
            let wake = |input: &mut Unstructured| {
                let mut values = [None; _];
                values[0] = value(input)?;
                Ok(Wake { step: input.int_in_range(0..=15)?, values })
            };
            (0..input.int_in_range(0..=6)?).map(|_| wake(input)).collect::<Result<_>>()
        };
        request = match input.int_in_range(0..=7)? {
            0 => Request::Instants { audit: input.arbitrary()?, first: input.arbitrary()? },
            1 => Request::Record(wakes(input)?),
            2 => Request::Supply { audit: input.arbitrary()?, readings: wakes(input)? },
            3 => {
                let inputs = (0..input.int_in_range(0..=15)?).map(|_| value(input));
                Request::Inputs(inputs.filter_map(Result::transpose).collect::<Result<_>>()?)
            }
            4 => Request::Work(input.arbitrary::<u16>()?.into()),
            5 => Request::Moments(input.arbitrary()?),
            6 => Request::RefitDrawn,
            _ => Request::Next(input.arbitrary()?),
        };
    }
    Ok(())
}

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let Some((choice, rest)) = input.split_first() else { return };
    let (mut device, input) = (Connection::local().unwrap(), &mut Unstructured::new(rest));
    let jobs = [JobKind::Watch, JobKind::Path, JobKind::WatchFilter, JobKind::Filter];
    let job = jobs[usize::from(*choice) % jobs.len()];
    device.open(job).unwrap();
    // An error says only that the input ran out.
    let _ = blob(job, input).and_then(|blob| match job {
        JobKind::Path => path_job(&mut device, blob, input),
        JobKind::Filter => filter_job(&mut device, blob, input),
        _ => watch_job(&mut device, blob, input),
    });
});
