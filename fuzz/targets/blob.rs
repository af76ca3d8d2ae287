//! Any bytes as a blob, as they are and with the checksum mended. What passes is run.
#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| sdecert::internals::model::fuzz::blob(bytes));
