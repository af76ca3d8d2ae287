//! The job's messages are part of the link protocol. These bytes were worked out from postcard's
//! wire format, and must never change.

use sdecert::internals::device::Connection;
use sdecert_core::forecast::{Evidence, Optimiser};
use sdecert_core::monitor::{Alarm, Event, Phase};
use sdecert_firmware::jobs::monitor::{Notice, Request, Status, readings};
use sdecert_firmware::link::JobKind;

use crate::scratch::HEATER;

fn notice(bytes: &[u8]) -> Notice<'_> {
    let (notice, rest) = postcard::take_from_bytes(bytes).unwrap();
    assert_eq!((postcard::to_stdvec(&notice).unwrap(), rest), (bytes.to_vec(), &[][..]));
    notice
}

/// The floats 1, 2, 3 … with these numbers.
fn floats(numbers: std::ops::RangeInclusive<u8>) -> Vec<u8> {
    numbers.flat_map(|number| f32::from(number).to_le_bytes()).collect()
}

#[test]
fn requests() {
    for (request, bytes) in [
        (Request::Start { hertz: 1000, seed: 5 }, &[0, 0xe8, 7, 5][..]),
        (Request::Readings, &[1]),
        (Request::Seal(Optimiser::ForwardBackward), &[2, 0]),
        (Request::Seal(Optimiser::BwSgd), &[2, 1]),
        (Request::Work, &[3]),
        (Request::Sample { state: 2, audit: true, first: 9 }, &[4, 2, 1, 9]),
        (Request::Certificate(3), &[5, 3]),
        (Request::Save(128), &[6, 0x80, 1]),
        (Request::Restore(4), &[7, 4]),
        (Request::Windows, &[8]),
        (Request::Extent(2), &[9, 2]),
        (Request::Watch, &[12]),
        (Request::TimeOut, &[13]),
        (Request::Alarms { state: 2, acknowledged: Some(Alarm::Jump) }, &[14, 2, 1, 1]),
    ] {
        assert_eq!(postcard::to_stdvec(&request).unwrap(), bytes);
    }
    let mut reading = [0xff; readings::length(2)];
    readings::encode(&mut reading, 0x0102_0304, true, [None, Some(1.0)].into_iter());
    assert_eq!(reading, [4, 3, 2, 1, 0x01, 0x80, 0, 0, 0, 0, 0, 0, 0x80, 0x3f]);
}

#[test]
fn short_notices() {
    assert_eq!(notice(b"\0\x02no"), Notice::Refused("no"));
    assert_eq!(notice(&[1, 3, 8]), Notice::TooFewWindows { seen: 3, needed: 8 });
    for (phase, byte) in
        [Phase::Commissioning, Phase::Certifying, Phase::Watching, Phase::Restoring]
            .into_iter()
            .zip(0..)
    {
        assert_eq!(notice(&[2, byte, 7]), Notice::Status(Status { phase, seed: 7 }));
    }
    for (cause, byte) in ["MissingValue", "Gap", "RepeatedTime", "ClockReset"].into_iter().zip(0..)
    {
        assert_eq!(
            format!("{:?}", notice(&[3, 9, 0, byte])),
            format!("Event(9, Dropped({cause}))")
        );
    }
    assert_eq!(notice(&[3, 9, 1, 2]), Notice::Event(9, Event::Forecast { state: 2 }));
    for (alarm, byte) in
        [Alarm::Degraded, Alarm::Jump, Alarm::FlatLine, Alarm::NoData].into_iter().zip(0..)
    {
        assert_eq!(notice(&[3, 9, 2, 1, byte]), Notice::Event(9, Event::Alarm { state: 1, alarm }));
    }
    assert_eq!(notice(&[3, 0, 3]), Notice::Event(0, Event::Certified));
    assert_eq!(notice(&[3, 0, 4]), Notice::Event(0, Event::NotCertified));
    assert_eq!(notice(&[5, 100]), Notice::Taken(100));
    assert_eq!(notice(&[6, 2, 8, 9]), Notice::Bytes(&[8, 9]));
    assert_eq!(notice(&[8, 5]), Notice::Windows(5));
    assert_eq!(notice(&[14, 1]), Notice::Vouched(true));
    assert_eq!(format!("{:?}", notice(&[15, 0b1010])), "Alarms({Jump, NoData})");
    assert_eq!(notice(&[9, 0]), Notice::Extent(None));
    let bytes = [vec![9, 1], floats(1..=3), vec![4]].concat();
    let Notice::Extent(Some((span, rounding))) = notice(&bytes) else { panic!("another notice") };
    assert_eq!(
        (span.shortest, span.longest, rounding.size, rounding.coarse_windows),
        (1.0, 2.0, 3.0, 4)
    );
}

#[test]
fn a_watched_window() {
    let some = |number| [vec![1], floats(number..=number)].concat();
    let forecast = [floats(1..=1), some(2), some(3), some(4), vec![0, 1, 0]].concat();
    let trend = [some(7), vec![1], floats(8..=8), vec![0]].concat();
    let bytes = [vec![4], forecast, some(5), floats(6..=6), vec![1], trend].concat();
    let Notice::Live(live) = notice(&bytes) else { panic!("another notice") };
    let (f, drift, t) = (live.forecast, live.drift.unwrap(), live.trends[0].unwrap());
    assert_eq!(
        (f.reading, f.error, f.tracked_error, f.persistence_error),
        (1.0, Some(2.0), Some(3.0), Some(4.0))
    );
    assert_eq!((f.half_width, f.covered, f.outside_envelope), (None, true, false));
    assert_eq!((drift.distance, drift.mean_error_at_most), (5.0, 6.0));
    assert_eq!(
        (t.certified, t.certified_is_identified, t.tracked, t.tracked_is_identified),
        (7.0, true, 8.0, false)
    );
}

#[test]
fn a_certificate() {
    let claims =
        [vec![1, 2, 3, 4, 1], floats(5..=9), vec![0], vec![1, 0, 0, 0, 0, 0, 0, 0]].concat();
    let bytes = [vec![7], claims, vec![4], floats(1..=216)].concat();
    let Notice::Certificate(c, evidence) = notice(&bytes) else { panic!("another notice") };
    assert_eq!(
        (c.number, c.first_window, c.windows, c.unforecast_windows, c.exact),
        (1, 2, 3, 4, true)
    );
    assert_eq!(
        [c.delta, c.kl, c.hit_rate_at_least, c.drawn_hit_rate_at_least, c.mean_error_at_most],
        [5.0, 6.0, 7.0, 8.0, 9.0]
    );
    assert_eq!((c.theorem_9, c.identified[0]), (None, true));
    let Evidence { dimension, parameters, centre, basis, factor, gram, peaks, .. } = evidence;
    let firsts = [parameters[0], centre[0], basis[0][0], factor[0][0], gram[0][0], peaks[0]];
    assert_eq!((dimension, firsts), (4, [1.0, 9.0, 17.0, 81.0, 145.0, 209.0]));
}

#[test]
fn a_host_of_the_first_release_hears_nothing_of_promises_or_of_no_data() {
    let model = sdecert::internals::model::parse("heater", HEATER).unwrap();
    let blob = model.compile_all().unwrap();
    for (push, news) in [(Request::Readings, [0, 0]), (Request::Watch, [20, 1])] {
        let (mut device, mut heard) = (Connection::local().unwrap(), [0, 0]);
        device.open(JobKind::Watch).unwrap();
        let mut ask = |request: Request, bulk: &[u8]| {
            let request = [&postcard::to_stdvec(&request).unwrap(), bulk].concat();
            let mut reply = device.call_raw(&request).unwrap();
            while !reply.is_empty() {
                let notice;
                (notice, reply) = postcard::take_from_bytes(reply).unwrap();
                let lost = Event::Alarm { state: 0, alarm: Alarm::NoData };
                heard[0] += u32::from(matches!(notice, Notice::Vouched(_)));
                heard[1] += u32::from(notice == Notice::Event(0, lost));
            }
        };
        ask(Request::Start { hertz: 1, seed: 1 }, &blob);
        for second in 0..120 {
            let values = [(second <= 80).then_some((second % 3) as f32), Some(1.0)];
            let mut reading = [0; readings::length(2)];
            readings::encode(&mut reading, second, false, values.into_iter());
            ask(push, &reading);
            if second == 40 {
                ask(Request::Seal(Optimiser::default()), &[]);
                (0..4).for_each(|_| ask(Request::Work, &[]));
            }
        }
        assert_eq!(heard, news);
    }
}
