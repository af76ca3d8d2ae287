//! Compiles the model files, shows the linker where `memory.x` is, and builds the peers' C++ if they
//! are asked for.

use std::error::Error;
use std::path::Path;
use std::process::Command;
use std::{env, fs};

fn main() -> Result<(), Box<dyn Error>> {
    for name in ["battery", "filter/cell", "filter/chain", "filter/motor"] {
        let model = format!("../../models/{name}.toml");
        sdecert::compiler::build(&model)?;
        let blob = format!("{}.blob", name.trim_start_matches("filter/"));
        fs::write(Path::new(&env::var("OUT_DIR")?).join(blob), sdecert::compiler::blob(&model)?)?;
    }
    println!("cargo::rustc-link-search={}", env!("CARGO_MANIFEST_DIR"));
    println!("cargo::rerun-if-changed=memory.x");
    if cfg!(feature = "peers") {
        eigen();
    }
    Ok(())
}

fn compiler(arguments: &[&str]) -> String {
    let output = Command::new("arm-none-eabi-g++")
        .args(["-mcpu=cortex-m4", "-mthumb", "-mfloat-abi=hard", "-mfpu=fpv4-sp-d16"])
        .args(arguments)
        .output()
        .expect("arm-none-eabi-g++ is installed");
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8_lossy(&output.stdout).trim().to_owned()
}

/// Compiles Eigen's side for the Cortex-M4F, and links it with newlib's `libm`.
fn eigen() {
    let object = env::var("OUT_DIR").expect("Cargo sets it") + "/eigen.o";
    let flags = "-std=c++17 -O3 -DNDEBUG -fno-math-errno -fno-exceptions -fno-rtti \
                 -Wall -Wextra -Werror -isystem /usr/include/eigen3 -c src/eigen.cpp -o";
    compiler(&flags.split_whitespace().chain([&*object]).collect::<Vec<_>>());
    // Joined here, or Rust's own slower `sinf` and `cosf` would stand in for newlib's.
    let linked = object.replace("eigen.o", "eigen_with_libm.o");
    compiler(&["-r", "-nostdlib", &object, "-lm", "-o", &linked]);
    println!("cargo::rustc-link-arg-bin=peers_geometry={linked}");
    println!("cargo::rerun-if-changed=src/eigen.cpp");
}
