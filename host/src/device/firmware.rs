//! Finding the STM32F405 image, or building it.

use std::env;
use std::fs::File;
use std::io::{self, ErrorKind, IsTerminal, Read};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use crate::failure::{Failure, Result};

const TARGET: &str = "thumbv7em-none-eabihf";
const BINARY: &str = "sdecert-stm32f405";

/// The image that the user named, or else one built from the source that built this command.
pub fn find(named: Option<&Path>) -> Result<PathBuf> {
    let from_environment = env::var_os("SDECERT_FIRMWARE").filter(|path| !path.is_empty());
    match named.map(PathBuf::from).or(from_environment.map(PathBuf::from)) {
        Some(image) => check(&image).map(|()| image),
        None => build(),
    }
}

/// QEMU would run any other file as raw machine code, and stay silent.
fn check(image: &Path) -> Result<()> {
    const ARM: u8 = 40;

    let mut header = [0; 20];
    match File::open(image).and_then(|mut file| file.read_exact(&mut header)) {
        Ok(()) if matches!(header, [0x7f, b'E', b'L', b'F', .., ARM, 0]) => Ok(()),
        Err(error) if error.kind() != ErrorKind::UnexpectedEof => {
            Err(Failure::unreadable(image, &error))
        }
        _ => Err(Failure::input(format!(
            "{} is not an ELF image for a Cortex-M: name the {BINARY} that cargo builds in \
             firmware/stm32f405",
            image.display()
        ))),
    }
}

fn build() -> Result<PathBuf> {
    let checkout = Path::new(env!("CARGO_MANIFEST_DIR")).with_file_name("");
    let source = checkout.join("firmware/stm32f405");
    let unavailable = || {
        Failure::io(format!(
            "no firmware image: run `cargo build --release` in firmware/stm32f405 of sdecert's \
             source, and pass the {BINARY} it makes as --firmware"
        ))
    };
    if !source.join("Cargo.toml").is_file() {
        return Err(unavailable());
    }

    let mut cargo = Command::new(env::var_os("CARGO").unwrap_or("cargo".into()));
    let target = env::var_os("CARGO_TARGET_DIR").and_then(|path| std::path::absolute(path).ok());
    let folder = target.unwrap_or(checkout.join("target")).join("chip");
    cargo.args(["build", "--release", "--target", TARGET, "--bin", BINARY, "--target-dir"]);
    cargo.arg(&folder).current_dir(&source);
    // Flags meant for the host, such as `target-cpu`, would break the chip's build.
    cargo.env_remove("RUSTFLAGS").env_remove("CARGO_ENCODED_RUSTFLAGS");
    if io::stderr().is_terminal() {
        cargo.stderr(Stdio::inherit());
    } else {
        cargo.arg("--quiet");
    }

    let output = cargo.output().map_err(|_| unavailable())?;
    if !output.status.success() {
        return Err(Failure::io(format!(
            "cannot build the firmware in {}, which needs `rustup target add {TARGET}`\n{}",
            source.display(),
            String::from_utf8_lossy(&output.stderr).trim_end()
        )));
    }
    Ok(folder.join(TARGET).join("release").join(BINARY))
}
