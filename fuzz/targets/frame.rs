//! Any bytes on the link: as they are, and as frames with their checksums mended.
#![no_main]

use crc::{CRC_32_ISCSI, Crc};
use sdecert_firmware::link::{Decoder, Frame, FrameError, JobKind, Kind, MAX_FRAME};
use sdecert_firmware::{ARENA_FLOATS, Device};

const CRC: Crc<u32> = Crc::<u32>::new(&CRC_32_ISCSI);

/// Each frame of `stream`, encoded again, when the stream arrives in pieces of this size.
fn frames(stream: &[u8], piece: usize) -> Vec<Result<Vec<u8>, FrameError>> {
    let (mut decoder, mut frames) = (Decoder::new(), Vec::new());
    for mut piece in stream.chunks(piece) {
        while let Some(frame) = decoder.next_frame(&mut piece) {
            frames.push(frame.map(|frame| {
                let bytes = encoded(frame);
                assert_eq!(Decoder::new().next_frame(&mut &bytes[..]), Some(Ok(frame)));
                bytes
            }));
        }
    }
    frames
}

fn encoded(frame: Frame) -> Vec<u8> {
    frame.encode(&mut [0; MAX_FRAME]).expect("a decoded frame fits").to_vec()
}

/// Makes a frame of each run of bytes between two of `0xa5`, with another crate's COBS.
fn mended(input: &[u8]) -> Vec<u8> {
    let frame = |body: &[u8]| {
        let checked = [body, &CRC.checksum(body).to_le_bytes()].concat();
        [cobs::encode_vec(&checked), vec![0]].concat()
    };
    input.split(|&byte| byte == 0xa5).take(16).flat_map(frame).collect()
}

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let good =
        encoded(Frame { session: 1, sequence: 0, kind: Kind::Open(JobKind::Echo), payload: &[] });
    for noise in [input.to_vec(), mended(input)] {
        let stream = [&noise[..], &good].concat();
        let found = frames(&stream, stream.len());
        assert_eq!(found.last(), Some(&Ok(good.clone())), "what came before cost a good frame");
        assert_eq!(found, frames(&stream, 7), "the size of the pieces matters");

        let mut replies = Vec::new();
        Device::new(|| vec![0.0; ARENA_FLOATS]).receive(&stream, &mut replies).unwrap();
        assert!(frames(&replies, MAX_FRAME).iter().all(Result::is_ok));
    }
});
