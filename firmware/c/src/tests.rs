//! What cannot be tested from C.

use std::{env, fs, path::Path};

use crate::boundary::guard;
use crate::status::Status;

#[test]
fn the_committed_header_is_current() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR"));
    let mut config = cbindgen::Config::from_file(folder.join("cbindgen.toml")).unwrap();
    config.after_includes = Some(format!(
        "\n/* The release that this header belongs to. */\n\
         #define SDECERT_VERSION {:?}\n\
         #define SDECERT_VERSION_MAJOR {}\n\
         #define SDECERT_VERSION_MINOR {}\n\
         #define SDECERT_VERSION_PATCH {}",
        env!("CARGO_PKG_VERSION"),
        env!("CARGO_PKG_VERSION_MAJOR"),
        env!("CARGO_PKG_VERSION_MINOR"),
        env!("CARGO_PKG_VERSION_PATCH"),
    ));
    let builder = cbindgen::Builder::new().with_config(config).with_src(folder.join("src/lib.rs"));
    let mut fresh = Vec::new();
    builder.generate().unwrap().write(&mut fresh);

    let header = folder.join("include/sdecert.h");
    if env::var_os("UPDATE_HEADER").is_some() {
        fs::write(&header, &fresh).unwrap();
    }
    assert!(fs::read(header).unwrap() == fresh, "run `UPDATE_HEADER=1 cargo test` in firmware/c");
}

#[test]
fn a_panic_becomes_a_status() {
    assert_eq!(guard(|| panic!("on purpose")), Status::Internal);
}
