//! Hands the linker its scripts.

fn main() {
    // Beside this file, `memory.x` would be found first by every crate of the workspace.
    println!("cargo::rustc-link-arg=-L{}/linker", env!("CARGO_MANIFEST_DIR"));
    println!("cargo::rustc-link-arg=-Tlink.x");
    println!("cargo::rustc-link-arg=-Tdefmt.x");
    println!("cargo::rerun-if-changed=linker/memory.x");
}
