//! The job's messages: their bytes stay as they are, and misuse is refused.

use sdecert::internals::model;
use sdecert_firmware::jobs::Job;
use sdecert_firmware::jobs::reconstruct::{
    Claims, DrawnClaim, ReconstructJob, Refusal, Reply, Request, Settings, Supplied, Wake,
};

use crate::support::LEVEL;

type Answer = Result<Reply, Refusal>;

fn wake(step: u32) -> Wake {
    Wake { step, values: [Some(1.0), None, None, None] }
}

/// Spelled by hand from postcard's specification. 1.0 is `00 00 80 3f`.
#[test]
fn the_bytes_of_every_message_are_pinned() {
    let supplied = Some(Supplied { at_random: true, wakes: 3, audit: 4 });
    let settings = Settings { vgpa: true, hold_out_only: false, supplied };
    let requests: [(Request, &[u8]); 9] = [
        (Request::Start { blob: &[9], seed: 300, settings }, &[0, 1, 9, 0xac, 2, 1, 0, 1, 1, 3, 4]),
        (Request::Instants { audit: true, first: 5 }, &[1, 1, 5]),
        (Request::Record([wake(7)].into()), &[2, 1, 7, 1, 0, 0, 0x80, 0x3f, 0, 0, 0]),
        (Request::Supply { audit: true, readings: Default::default() }, &[3, 1, 0]),
        (Request::Inputs([1.0].into()), &[4, 1, 0, 0, 0x80, 0x3f]),
        (Request::Work(9), &[5, 9]),
        (Request::Moments(9), &[6, 9]),
        (Request::RefitDrawn, &[7]),
        (Request::Next(9), &[8, 9]),
    ];
    for (request, bytes) in requests {
        assert_eq!(postcard::to_stdvec(&request).unwrap(), bytes);
    }
    let [a, b, c, d, e, f, g] = [1, 2, 3, 4, 5, 6, 7].map(f32::from_bits);
    let drawn = Some(DrawnClaim { hit_rate_at_least: b, beta: c, kl: d, empirical_miss: e });
    let (hit_rate_at_least, kl) = (Some(a), Some(f));
    let claims =
        Claims { hit_rate_at_least, drawn, audit_misses: 8, kl, free_energy: g, sweeps: 9 };
    let fitted = b"\0\x03\x01\x01\0\0\0\x01\x02\0\0\0\x03\0\0\0\x04\0\0\0\x05\0\0\0\
                   \x08\x01\x06\0\0\0\x07\0\0\0\x09";
    let answers: [(Answer, &[u8]); 7] = [
        (Ok(Reply::Done), &[0, 0]),
        (Ok(Reply::Instants([7].into())), &[0, 1, 1, 7]),
        (Ok(Reply::Working), &[0, 2]),
        (Ok(Reply::Fitted(claims)), fitted),
        (Ok(Reply::Moments([1.0].into())), &[0, 4, 1, 0, 0, 0x80, 0x3f]),
        (Err(Refusal::Diverged(7)), &[1, 0, 7]),
        (Err(Refusal::Other("no".try_into().unwrap())), &[1, 1, 2, b'n', b'o']),
    ];
    for (answer, bytes) in answers {
        assert_eq!(postcard::to_stdvec(&answer).unwrap(), bytes);
    }
}

#[test]
fn a_request_out_of_turn_is_refused() {
    let blob = model::parse("level", LEVEL).unwrap().compile_reconstruction().unwrap();
    let start = |blob| Request::Start { blob, seed: 1, settings: Settings::default() };
    let mut job = ReconstructJob::new(vec![0.0; 1000]);
    let mut ask = |request: Request| -> Answer {
        let mut reply = [0; 2048];
        let length = job.handle(&postcard::to_stdvec(&request).unwrap(), &mut reply).unwrap();
        postcard::from_bytes(&reply[..length]).unwrap()
    };
    assert!(ask(Request::Work(1)).is_err() && ask(start(&blob[1..])).is_err());
    assert_eq!(ask(start(&blob)), Ok(Reply::Done));
    let unasked = Request::Record([wake(99)].into());
    for request in
        [start(&blob), unasked, Request::Work(1), Request::Moments(0), Request::RefitDrawn]
    {
        assert!(ask(request.clone()).is_err(), "{request:?}");
    }
}
