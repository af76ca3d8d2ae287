//! Any text as a drift: parsed, split by parameter, compiled, checked as a blob and run.
#![no_main]

libfuzzer_sys::fuzz_target!(|text: &str| sdecert::internals::model::fuzz::expression(text));
