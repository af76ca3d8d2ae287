//! Any bytes as a model file, compiled for every job.
#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| sdecert::internals::model::fuzz::model_file(bytes));
