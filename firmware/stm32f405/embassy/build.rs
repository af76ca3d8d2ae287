//! Hands the linker its scripts, and turns the model file into Rust.

fn main() -> Result<(), sdecert::compiler::Error> {
    println!("cargo::rustc-link-arg=-L{}", env!("CARGO_MANIFEST_DIR"));
    println!("cargo::rustc-link-arg=-Tlink.x");
    println!("cargo::rerun-if-changed=memory.x");
    sdecert::compiler::build("motor.toml")
}
