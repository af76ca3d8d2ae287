//! Turns the model files into Rust, and hands the linker its scripts.

fn main() -> Result<(), sdecert::compiler::Error> {
    sdecert::compiler::build("oven.toml")?;
    sdecert::compiler::build("motor.toml")?;

    println!("cargo::rustc-link-arg=-L{}", env!("CARGO_MANIFEST_DIR"));
    println!("cargo::rustc-link-arg=-Tlink.x");
    println!("cargo::rustc-link-arg=-Tdefmt.x");
    // Functions whose code is the same are stored once.
    println!("cargo::rustc-link-arg=--icf=all");
    println!("cargo::rerun-if-changed=memory.x");
    Ok(())
}
