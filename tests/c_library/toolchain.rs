//! Builds the library, and compiles and runs C programs against it.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::OnceLock;

use sdecert_tests::{exits, root, sdecert};
use tempfile::TempDir;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Target {
    Host,
    Chip,
    /// The same chip, with the library that is built for speed.
    FastChip,
}
pub const TARGETS: [Target; 2] = [Target::Host, Target::Chip];
const CHIP: &str = "thumbv7em-none-eabihf";
pub const WARNINGS: [&str; 4] = ["-Wall", "-Wextra", "-Wpedantic", "-Werror"];

impl Target {
    pub fn library(self) -> &'static Path {
        static BUILT: [OnceLock<PathBuf>; 3] = [const { OnceLock::new() }; 3];
        BUILT[self as usize].get_or_init(|| {
            let mut build = Command::new(root().join("firmware/c/build"));
            match self {
                Self::Host => &mut build,
                Self::Chip => build.arg(CHIP),
                Self::FastChip => build.arg(CHIP).env("SDECERT_OPTIMISE", "speed"),
            };
            exits(0, &mut build).0.trim_end().into()
        })
    }

    /// One of GCC's or binutils' programs.
    pub fn tool(self, name: &str) -> Command {
        Command::new(match self {
            Self::Host => name.to_owned(),
            Self::Chip | Self::FastChip => format!("arm-none-eabi-{name}"),
        })
    }
}

/// A folder in which programs are built and run.
pub struct Bench(TempDir);

impl Bench {
    /// With the headers that `sdecert export` makes of `models`, which are paths in the checkout.
    pub fn new(models: &[&str]) -> Self {
        let bench = Self(tempfile::tempdir().unwrap());
        models.iter().for_each(|model| bench.export(&root().join(model)));
        bench
    }

    pub fn export(&self, model: &Path) {
        let header = self.0.path().join(model.file_name().unwrap()).with_extension("h");
        exits(0, &mut sdecert!("export", model, "--format", "c", "--out", header));
    }

    pub fn file(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    /// Links `source`, a path in the checkout, as the manual says to.
    pub fn link(&self, target: Target, source: &str, options: &[String]) -> PathBuf {
        let (program, folder) = (self.file("program"), root().join("firmware/c"));
        let mut gcc = target.tool("gcc");
        gcc.args(WARNINGS).args(["-std=c99", "-Os", "-Wl,--gc-sections,--fatal-warnings"]);
        gcc.arg("-I").arg(folder.join("include")).arg("-I").arg(self.0.path()).args(options);
        if target != Target::Host {
            gcc.args(["-mcpu=cortex-m4", "-mfloat-abi=hard", "-mfpu=fpv4-sp-d16"]);
            gcc.args(["-nostartfiles", "--specs=rdimon.specs", "-T"]);
            gcc.args(["example/stm32f405.ld", "example/startup.c"].map(|file| folder.join(file)));
        }
        exits(0, gcc.arg(root().join(source)).arg(target.library()).arg("-o").arg(&program));
        program
    }

    /// Links and runs `source`, and returns what it prints.
    pub fn run(&self, target: Target, source: &str) -> String {
        self.emulate(target, source, &[])
    }

    /// The same on a chip whose TIM2 counts instructions, which is slower.
    pub fn run_counting(&self, target: Target, source: &str) -> String {
        self.emulate(target, source, &["-icount", "shift=0"])
    }

    fn emulate(&self, target: Target, source: &str, options: &[&str]) -> String {
        let mut run = Command::new("timeout");
        run.arg("120").current_dir(self.0.path());
        if target != Target::Host {
            run.args(["qemu-system-arm", "-M", "netduinoplus2", "-display", "none"]);
            run.args(options).args(["-semihosting-config", "enable=on,target=native", "-kernel"]);
        }
        exits(0, run.arg(self.link(target, source, &[]))).0
    }
}
