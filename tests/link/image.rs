//! The images for the chip, and what is in them.

use std::path::{Path, PathBuf};
use std::process::Command;

use sdecert_tests::{exits, root};

/// Builds in `firmware/stm32f405`, where `--device qemu` does, and returns the image at `name`.
pub fn build(selection: &[&str], name: &str) -> PathBuf {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).with_file_name("chip");
    let mut cargo = Command::new(env!("CARGO"));
    cargo.current_dir(root().join("firmware/stm32f405")).env_remove("RUSTFLAGS");
    exits(0, cargo.args(["build", "--release", "--target-dir"]).arg(&folder).args(selection));
    folder.join("thumbv7em-none-eabihf/release").join(name)
}

pub fn link_firmware() -> PathBuf {
    build(&["--bin", "sdecert-stm32f405"], "sdecert-stm32f405")
}

/// What one of the GNU binary utilities prints.
pub fn inspect(tool: &str, flags: &[&str], image: &Path) -> String {
    exits(0, Command::new(format!("arm-none-eabi-{tool}")).args(flags).arg(image)).0
}

/// Checks what makes the chip's results the host's, and its memory bounded.
#[track_caller]
pub fn assert_plain_f32_without_heap(image: &Path) {
    let code = inspect("objdump", &["-d", "--no-show-raw-insn"], image);
    let mnemonics: Vec<_> = code.lines().filter_map(|line| line.split('\t').nth(1)).collect();
    assert!(mnemonics.contains(&"vsqrt.f32"), "no hardware square root");
    for mnemonic in mnemonics {
        let fused = ["vfma", "vfms", "vfnm"].iter().any(|name| mnemonic.starts_with(name));
        assert!(!fused && !mnemonic.contains(".f64"), "{mnemonic}");
    }

    let symbols = inspect("nm", &["--demangle", "--format=just-symbols"], image);
    // defmt's symbols are its format strings.
    for symbol in symbols.lines().filter(|symbol| !symbol.starts_with('{')) {
        let is_runtime = symbol.starts_with("__");
        let double =
            ["__aeabi_d", "2d", "df"].iter().any(|part| is_runtime && symbol.contains(part));
        assert!(!double && !symbol.contains("f64"), "an f64 routine: {symbol}");
        // These two modules of nalgebra choose the array that holds a fixed-size matrix.
        let name = symbol.replace("nalgebra::base::default_allocator", "");
        let name = name.replace("nalgebra::base::allocator", "");
        assert!(!name.contains("alloc") && !name.contains("sbrk"), "an allocator: {symbol}");
    }
}

#[test]
fn the_firmware_has_the_hardware_root_and_no_f64_fused_operation_or_allocator() {
    assert_plain_f32_without_heap(&link_firmware());
}

#[test]
fn the_firmware_keeps_to_the_ram_of_a_real_chip_with_the_stack_lowest() {
    let symbols = inspect("nm", &[], &link_firmware());
    let address = |name: &str| {
        let line = symbols.lines().find(|line| line.ends_with(&format!(" {name}"))).unwrap();
        u32::from_str_radix(&line[..8], 16).unwrap()
    };
    assert_eq!(address("_stack_end"), 0x2000_0000);
    assert!(address("_stack_start") <= address("__sdata"));
    assert!(address("__sheap") <= 0x2002_0000);
}
