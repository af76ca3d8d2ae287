//! Host kernels.

fn main() {
    divan::main();
}
