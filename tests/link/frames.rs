//! Frames as bytes.

use proptest::prelude::*;
use sdecert::internals::device::Local;
use sdecert_firmware::link::{
    Crash, Decoder, Frame, FrameError, JobKind, Kind, MAX_FRAME, MAX_PAYLOAD, Refusal,
};

use crate::lines::{ask, frames, wire};

const SESSION: u64 = 0x0123_4567_89ab_cdef;

fn call(payload: &[u8]) -> Frame<'_> {
    Frame { session: SESSION, sequence: 1, kind: Kind::Call, payload }
}

/// CRC-32C from its definition, a bit at a time.
pub fn crc32c(bytes: &[u8]) -> u32 {
    !bytes.iter().fold(!0, |crc, &byte| {
        (0..8).fold(crc ^ u32::from(byte), |crc, _| crc >> 1 ^ ((crc & 1) * 0x82f6_3b78))
    })
}

/// Frames `body` as docs/reference/link.md says, by postcard's own COBS.
pub fn by_the_book(body: &[u8]) -> Vec<u8> {
    use postcard::ser_flavors::{AllocVec, Cobs, Flavor};

    let mut stuffed = Cobs::try_new(AllocVec::new()).unwrap();
    stuffed.try_extend(&[body, &crc32c(body).to_le_bytes()].concat()).unwrap();
    [vec![0], stuffed.finalize().unwrap()].concat()
}

/// The payloads of the good frames, and the number of bad ones.
fn decode_in_chunks(stream: &[u8], size: usize) -> (Vec<Vec<u8>>, usize) {
    let (mut decoder, mut good, mut bad) = (Decoder::new(), Vec::new(), 0);
    for mut chunk in stream.chunks(size) {
        while let Some(frame) = decoder.next_frame(&mut chunk) {
            match frame {
                Ok(frame) => good.push(frame.payload.to_vec()),
                Err(_) => bad += 1,
            }
        }
    }
    (good, bad)
}

#[test]
fn every_kind_of_frame_keeps_its_pinned_bytes() {
    assert_eq!(crc32c(b"123456789"), 0xe306_9283, "the published check value");
    let frame = |sequence, kind, payload| Frame { session: SESSION, sequence, kind, payload };
    let frames = [
        frame(0, Kind::Hello, b""),
        frame(0, Kind::Open(JobKind::Echo), b""),
        frame(0, Kind::Open(JobKind::Watch), b""),
        frame(0, Kind::Open(JobKind::Path), b""),
        frame(300, Kind::Call, b"\x01\0\0\x02"),
        frame(0, Kind::Ready { arena_floats: 20_480 }, b"0.1.0"),
        frame(300, Kind::Reply, b"\0"),
        frame(1, Kind::Refused(Refusal::UnknownSession), b""),
        frame(1, Kind::Refused(Refusal::OutOfOrder), b""),
        frame(1, Kind::Refused(Refusal::BadRequest), b""),
        Frame::unasked(Kind::Log, b"\x05\x7e\0"),
        Frame::unasked(Kind::Crashed(Crash::Panic), b""),
        Frame::unasked(Kind::Crashed(Crash::StackOverflow), b""),
        Frame::unasked(Kind::Crashed(Crash::HardFault), b""),
    ];
    let pinned = crate::hex_lines("frames-1.hex");
    assert_eq!(pinned.len(), frames.len());
    for (frame, bytes) in frames.into_iter().zip(pinned) {
        assert_eq!(wire(frame), bytes, "{frame:?}");
        assert_eq!(Decoder::new().next_frame(&mut &bytes[..]), Some(Ok(frame)));
    }
}

#[test]
fn a_float_with_a_flipped_bit_is_rejected_and_counted() {
    let payload = postcard::to_stdvec(&(7u8, 0.1f32)).unwrap();
    assert_eq!(payload, [0x07, 0xcd, 0xcc, 0xcc, 0x3d]);
    let mut bytes = wire(call(&payload));
    let at = bytes.windows(2).position(|pair| pair == [0xcc, 0x3d]).unwrap();
    bytes[at + 1] = 0x7d;

    assert_eq!(Decoder::new().next_frame(&mut &bytes[..]), Some(Err(FrameError::Damaged)));
    let mut device = Local::default();
    assert!(ask(&mut device, &bytes).is_empty());
    assert_eq!(device.damaged_frames(), 1);
}

#[test]
fn no_change_to_one_byte_gives_a_frame() {
    let good = wire(call(b"\0\0 readings \0\xff"));
    for at in 1..good.len() - 1 {
        for change in 1..=255 {
            let mut bytes = good.clone();
            bytes[at] ^= change;
            assert_eq!(frames(&bytes, |_| ()), [], "byte {at} ^ {change}");
        }
    }
}

#[test]
fn after_lost_framing_the_good_frame_arrives_once_in_every_chunk_size() {
    let (lost, good) = (wire(call(b"cut off halfway")), wire(call(b"good")));
    let stream = [&lost[..lost.len() / 2], &[0, 0], &[1; MAX_FRAME + 50], &good].concat();
    for size in 1..=stream.len() {
        assert_eq!(
            decode_in_chunks(&stream, size),
            (vec![b"good".to_vec()], 2),
            "chunks of {size}"
        );
    }
}

#[test]
fn the_largest_frame_fits_and_a_larger_one_is_refused_at_both_ends() {
    let kind = Kind::Ready { arena_floats: u32::MAX };
    let largest = Frame { session: !0, sequence: !0, kind, payload: &[1; MAX_PAYLOAD] };
    assert_eq!(Decoder::new().next_frame(&mut &wire(largest)[..]), Some(Ok(largest)));

    let payload = [1; MAX_PAYLOAD + 1];
    assert_eq!(call(&payload).encode(&mut [0; MAX_FRAME]), None);
    let forged = by_the_book(&[&[1; 10][..], &[2], &payload].concat());
    assert_eq!(decode_in_chunks(&forged, 100), (vec![], 1));
}

#[test]
fn a_body_that_ends_with_a_full_block_is_followed_by_an_empty_one() {
    // Eleven bytes of header and four of checksum, none of them zero, make 254.
    let bytes = wire(call(&[9; 239]));
    assert_eq!((bytes.len(), &bytes[..2], &bytes[256..]), (258, &[0, 0xff][..], &[1, 0][..]));
    let without_it = [&bytes[..256], &[0]].concat();
    assert_eq!(decode_in_chunks(&[bytes, without_it].concat(), 64), (vec![vec![9; 239]; 2], 0));
}

/// Runs of every length about a COBS block, between zeros.
fn payloads() -> impl Strategy<Value = Vec<u8>> {
    let run = prop_oneof![0..4usize, 235..260usize, 505..512usize];
    prop::collection::vec((run, 1..=255u8), 0..4).prop_map(|runs| {
        runs.into_iter().map(|(length, byte)| vec![byte; length]).collect::<Vec<_>>().join(&0)
    })
}

proptest! {
    #![proptest_config(sdecert_tests::seeded(2000))]

    #[test]
    fn frames_are_as_documented_and_survive_any_split(payload in payloads(), size in 1..600usize) {
        let bytes = wire(call(&payload));
        let body = [&[1][..], &SESSION.to_le_bytes(), &[1, 2], &payload].concat();
        prop_assert_eq!(&bytes, &by_the_book(&body));
        prop_assert_eq!(decode_in_chunks(&bytes, size), (vec![payload], 0));
    }

    #[test]
    fn noise_never_hides_the_next_frame(noise in prop::collection::vec(any::<u8>(), 0..600)) {
        let stream = [noise, wire(call(b"good"))].concat();
        prop_assert_eq!(decode_in_chunks(&stream, 64).0, [b"good"]);
    }
}
