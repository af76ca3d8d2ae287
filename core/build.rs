//! Tells the matrix kernels whether this build wants speed, or the smallest code.

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    println!("cargo::rustc-check-cfg=cfg(optimised_for_speed, optimised_for_size)");
    match std::env::var("OPT_LEVEL").as_deref() {
        Ok("2" | "3") => println!("cargo::rustc-cfg=optimised_for_speed"),
        Ok("z") => println!("cargo::rustc-cfg=optimised_for_size"),
        _ => {}
    }
}
