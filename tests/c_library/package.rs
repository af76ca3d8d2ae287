//! The CMake package, as a user's project meets it.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;
use std::{env, fs};

use sdecert_tests::{exits, root};
use tempfile::TempDir;

const COMMAND: &str = env!("CARGO_BIN_EXE_sdecert-under-test");

/// A program that shares cargo's work with `firmware/c/build`, and finds `sdecert` installed.
fn tool(name: &str) -> Command {
    static INSTALLED: LazyLock<PathBuf> = LazyLock::new(|| {
        let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("installed");
        fs::create_dir_all(&folder).unwrap();
        let _ = std::os::unix::fs::symlink(COMMAND, folder.join("sdecert"));
        folder
    });
    let mut tool = Command::new(name);
    tool.env("PATH", format!("{}:{}", INSTALLED.display(), env::var("PATH").unwrap()));
    tool.env("CARGO_TARGET_DIR", root().join("target/c"));
    tool
}

/// Its folder has a space in its name.
struct Project(TempDir);

impl Project {
    fn empty() -> Self {
        Self(tempfile::Builder::new().prefix("a project").tempdir().unwrap())
    }

    /// With these lines after the first of its `CMakeLists.txt`. `PACKAGE` is our folder.
    fn new(lines: &str) -> Self {
        let (project, package) = (Self::empty(), root().join("firmware/c"));
        let start = format!("cmake_minimum_required(VERSION 3.21)\nset(PACKAGE {package:?})");
        fs::write(project.file("CMakeLists.txt"), format!("{start}\n{lines}")).unwrap();
        project
    }

    fn file(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn configure(&self, source: &Path, options: &[&str]) -> Command {
        let mut cmake = tool("cmake");
        cmake.args(["-Werror=dev", "-S"]).arg(source).arg("-B").arg(self.file("build"));
        cmake.args(options);
        cmake
    }

    fn build(&self, targets: &[&str]) -> Command {
        let mut cmake = tool("cmake");
        cmake.arg("--build").arg(self.file("build")).arg("--target").args(targets);
        cmake
    }

    /// The words that configuring ends with, for a bare-metal compiler.
    fn cross_configured(&self, compiler: &str) -> String {
        let options =
            ["-DCMAKE_SYSTEM_NAME=Generic", "-DCMAKE_TRY_COMPILE_TARGET_TYPE=STATIC_LIBRARY"];
        let output = self.configure(self.0.path(), &options).arg(compiler).output().unwrap();
        let text = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
        text.split_whitespace().collect::<Vec<_>>().join(" ")
    }
}

/// The words of each line that the examples print, with every number as the `f32` that it stands for.
pub type Printed = Vec<Vec<Result<u32, String>>>;

fn parse(text: &str) -> Printed {
    let word = |word: &str| word.parse().map(f32::to_bits).map_err(|_| word.to_owned());
    text.lines().map(|line| line.split([' ', ',', ':']).map(word).collect()).collect()
}

pub static ON_THE_HOST: LazyLock<Printed> = LazyLock::new(|| example("", &[]));

/// Builds and runs both programs of `firmware/c/example`, on a core of its `qemu.cmake` or the host.
pub fn example(core: &str, options: &[&str]) -> Printed {
    let (project, source) = (Project::empty(), root().join("firmware/c/example"));
    let mut configure = project.configure(&source, options);
    if !core.is_empty() {
        configure.args(["--toolchain", "qemu.cmake", &format!("-DCORE={core}")]);
    }
    exits(0, configure.args(["-GNinja", "-DCMAKE_COMPILE_WARNING_AS_ERROR=ON"]));
    let (said, warned) = exits(0, &mut project.build(&["monitor", "certify"]));
    assert!(!(said.clone() + &warned).contains("warning"), "{said}{warned}");

    let mut simulate = Command::new(COMMAND);
    simulate.arg("simulate").arg(source.join("oven.toml")).args(["--steps=3000", "--seed=1"]);
    exits(0, simulate.arg("--out").arg(project.file("build/oven.csv")));
    let printed = ["run", "run_certify"].map(|target| {
        let mut run = tool("timeout");
        run.args(["300", "ninja", "--quiet", target]).current_dir(project.file("build"));
        // QEMU sends picolibc's output to standard error, where cargo speaks too.
        let (out, err) = exits(0, run.env("CARGO_TERM_QUIET", "true"));
        out + &err
    });
    parse(&printed.concat())
}

/// The fenced blocks of the guide in this language, joined.
fn guide(language: &str) -> String {
    let page = fs::read_to_string(root().join("docs/guide/c.md")).unwrap();
    page.split("```").filter_map(|block| block.strip_prefix(language)?.strip_prefix('\n')).collect()
}

#[test]
fn the_guides_commands_print_what_it_says_and_the_hosts_bits() {
    let _ = fs::remove_dir_all(root().join("target/example"));
    let commands = "\
        cmake -S firmware/c/example -B target/example --toolchain qemu.cmake -DCORE=m4f\n\
        cmake --build target/example --target run\n";
    assert_eq!(guide("sh"), commands);
    let printed = exits(0, tool("bash").args(["-ec", commands]).current_dir(root())).0;
    let shown = guide("text");
    assert!(shown.contains("stopped") && printed.contains(&shown), "{printed}");
    assert!(ON_THE_HOST.starts_with(&parse(&shown)), "{:?}", *ON_THE_HOST);
}

#[test]
fn a_cplusplus_project_follows_its_model_file_and_rebuilds_nothing_else() {
    for generator in ["-GNinja", "-GUnix Makefiles"] {
        let project = Project::new(
            "project(user CXX)
             add_subdirectory(${PACKAGE} sdecert)
             add_executable(user user.cpp)
             target_link_libraries(user PRIVATE sdecert::sdecert)
             sdecert_add_model(user oven.toml)",
        );
        let program = r#"#include <cstdio>
            #include "oven.h"
            #include "sdecert.h"
            int main() { std::printf("%zu %s", OVEN_MONITOR_BYTES, sdecert_status_message(0)); }"#;
        fs::write(project.file("user.cpp"), program).unwrap();
        let model = fs::read_to_string(root().join("firmware/c/example/oven.toml")).unwrap();
        let write = |text: &str| fs::write(project.file("oven.toml"), text).unwrap();
        let bytes = || {
            exits(0, &mut project.build(&["all"]));
            let printed = exits(0, &mut Command::new(project.file("build/user"))).0;
            printed.split(' ').next().unwrap().parse::<usize>().unwrap()
        };
        let linked = || fs::metadata(project.file("build/user")).unwrap().modified().unwrap();

        write(&model);
        let named = format!("-DSDECERT_EXECUTABLE={COMMAND}");
        exits(0, &mut project.configure(project.0.path(), &[generator, &named]));
        let before = (bytes(), linked());
        assert_eq!((bytes(), linked()), before, "{generator}");

        // A row has two features and a change.
        write(&model.replace("reservoir = 256", "reservoir = 266"));
        assert_eq!(bytes() - before.0, 10 * 3 * 4, "{generator}");

        write(&model.replace("loss*(21", "los*(21"));
        let failed = project.build(&["all"]).output().unwrap();
        let said = String::from_utf8([failed.stdout, failed.stderr].concat()).unwrap();
        assert!(!failed.status.success() && said.contains("oven.toml:"), "{said}");
    }
}

#[test]
fn the_compilers_flags_choose_the_rust_target_or_an_error_gives_the_cure() {
    for (flags, target) in [
        ("-mcpu=cortex-m0 -flto", "thumbv6m-none-eabi"),
        ("-mcpu=cortex-m3", "thumbv7m-none-eabi"),
        ("-mcpu=cortex-m4", "thumbv7em-none-eabi"),
        ("$<$<COMPILE_LANGUAGE:C>:-mcpu=cortex-m7> -mfloat-abi=softfp", "thumbv7em-none-eabihf"),
        ("-mcpu=cortex-m33+nodsp -mfloat-abi=hard", "thumbv8m.main-none-eabihf"),
        ("-mcpu=cortex-m4 -mbig-endian", ""),
        ("-mcpu=cortex-r5", ""),
    ] {
        let lines = format!(
            "project(user C)\nadd_compile_options({flags})\nadd_subdirectory(${{PACKAGE}} sdecert)"
        );
        let said = Project::new(&lines).cross_configured("-DCMAKE_C_COMPILER=arm-none-eabi-gcc");
        let expected = match target {
            "" => format!("{flags} Put the core's flags"),
            _ if is_installed(target) => format!("building for {target},"),
            _ => format!("rustup target add {target} "),
        };
        assert!(said.contains(&expected), "{flags}: {said}");
    }
}

fn is_installed(target: &str) -> bool {
    let folder = exits(0, tool("rustc").args(["--print", "target-libdir", "--target", target])).0;
    Path::new(folder.trim_end()).is_dir()
}

/// With no `sdecert` installed, and nothing shared with other builds.
#[test]
#[ignore = "builds the command and the library anew"]
fn packaged_in_a_repository_it_is_fetched_and_builds_all_it_needs_outside_the_clone() {
    let project = Project::new(
        "project(user C)
         set(SDECERT_URL ${CMAKE_SOURCE_DIR}/repository)
         set(SDECERT_TAG main)
         include(FetchContent)
         FetchContent_Declare(sdecert
           GIT_REPOSITORY ${SDECERT_URL} GIT_TAG ${SDECERT_TAG} SOURCE_SUBDIR firmware/c)
         FetchContent_MakeAvailable(sdecert)
         add_executable(user ${PACKAGE}/example/monitor.c ${PACKAGE}/example/board.c)
         target_link_libraries(user PRIVATE sdecert::sdecert)
         sdecert_add_model(user ${PACKAGE}/example/motor.toml)",
    );
    let copy = "mkdir \"$0\" && git ls-files -z --cached --others --exclude-standard |
        tar --null --ignore-failed-read -cT- | tar -xC \"$0\" && cd \"$0\" && git init -qb main &&
        git add --all && git -c user.name=test -c user.email= -c commit.gpgsign=false commit -qm Copy";
    exits(0, tool("bash").args(["-c", copy]).arg(project.file("repository")).current_dir(root()));

    let mut configure = project.configure(project.0.path(), &["-GNinja"]);
    // An installed command of another version is passed over.
    let other = project.file("sdecert");
    fs::write(&other, "#!/bin/sh\necho sdecert 0.0.1\n").unwrap();
    exits(0, Command::new("chmod").arg("+x").arg(other));
    configure.env("PATH", format!("{}:{}", project.0.path().display(), env::var("PATH").unwrap()));
    assert!(exits(0, configure.env_remove("CARGO_TARGET_DIR")).0.contains("will be built"));
    // The other tests have the optimised library.
    let mut build = project.build(&["all"]);
    build.env("CARGO_PROFILE_C_LIBRARY_OPT_LEVEL", "0").env("CARGO_PROFILE_C_LIBRARY_LTO", "off");
    exits(0, &mut build);

    let printed = parse(&exits(0, &mut Command::new(project.file("build/user"))).0);
    assert!(!printed.is_empty() && ON_THE_HOST.starts_with(&printed), "{printed:?}");
    let mut status = tool("git");
    status.args(["status", "--porcelain", "--ignored"]);
    assert_eq!(exits(0, status.current_dir(project.file("build/_deps/sdecert-src"))).0, "");
}
