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
        eigen("peers_geometry", "eigen", &[]);
        eigen("peers_filter", "eigen_filter", &["-DPUSHES=EIGEN"]);
        eigen("peers_filter", "eigen_filter", &["-DPUSHES=WITH_FAST_MATH", "-ffast-math"]);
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

/// Compiles Eigen's side of a `program` for the Cortex-M4F, and links it with newlib's `libm`.
fn eigen(program: &str, name: &str, options: &[&str]) {
    let stem =
        format!("{}/{name}{}", env::var("OUT_DIR").expect("Cargo sets it"), options.concat());
    let (source, object) = (format!("src/{name}.cpp"), format!("{stem}.o"));
    let flags = "-std=c++17 -O3 -DNDEBUG -fno-math-errno -fno-exceptions -fno-rtti \
                 -Wall -Wextra -Werror -isystem /usr/include/eigen3 -c";
    let flags: Vec<_> = flags.split_whitespace().collect();
    compiler(&[&flags, options, &[&source, "-o", &object]].concat());
    // Joined here, or Rust's own slower `sinf` and `cosf` would stand in for newlib's.
    let linked = format!("{stem}_with_libm.o");
    compiler(&["-r", "-nostdlib", &object, "-lm", "-o", &linked]);
    println!("cargo::rustc-link-arg-bin={program}={linked}");
    println!("cargo::rerun-if-changed={source}");
}
