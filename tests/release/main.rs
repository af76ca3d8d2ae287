//! Installing, and depending on the crates, from outside the checkout.

mod dependencies;
mod first;
mod second;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::{LazyLock, Mutex};

use sdecert_tests::{exits, json, root};

const VERSION: &str = env!("CARGO_PKG_VERSION");

/// The target folder of this very test. Sharing it spares compiling the dependencies again.
fn target() -> &'static Path {
    Path::new(env!("CARGO_TARGET_TMPDIR")).parent().unwrap()
}

/// Runs outside the checkout, where none of its settings apply.
fn cargo() -> Command {
    let mut cargo = Command::new(env!("CARGO"));
    cargo.current_dir(std::env::temp_dir());
    cargo
}

fn git(folder: &Path, arguments: &[&str]) -> String {
    exits(0, Command::new("git").current_dir(folder).args(arguments)).0
}

/// A repository with one commit, of the files as they are now.
static REPOSITORY: LazyLock<PathBuf> = LazyLock::new(|| {
    let copy = target().join("tmp/repository");
    let _ = fs::remove_dir_all(&copy);
    let files = git(root(), &["ls-files", "-z", "--cached", "--others", "--exclude-standard"]);
    for file in files.split('\0').filter(|file| root().join(file).is_file()) {
        fs::create_dir_all(copy.join(file).parent().unwrap()).unwrap();
        fs::copy(root().join(file), copy.join(file)).unwrap();
    }
    git(&copy, &["init", "--quiet"]);
    git(&copy, &["add", "--all"]);
    let author = ["-c", "user.name=test", "-c", "user.email=", "-c", "commit.gpgsign=false"];
    git(&copy, &[&author[..], &["commit", "--quiet", "--message=Copy"]].concat());
    copy
});

/// Unpacks the crates that `cargo package` makes, and returns the flags that find them there.
fn unpack(folder: &Path) -> [String; 2] {
    static PACKAGED: LazyLock<PathBuf> = LazyLock::new(|| {
        let mut package = cargo();
        package.current_dir(&*REPOSITORY).args(["package", "--no-verify", "--target-dir=target"]);
        exits(0, package.args(["-p", "sdecert", "-p", "sdecert-core", "-p", "sdecert-firmware"]));
        REPOSITORY.join("target/package")
    });
    for name in ["sdecert", "sdecert-core", "sdecert-firmware"] {
        let archive = PACKAGED.join(format!("{name}-{VERSION}.crate"));
        // Without `-m` the files are older than any earlier build, which cargo would then reuse.
        exits(0, Command::new("tar").arg("-xmzf").arg(archive).current_dir(folder));
        for file in ["LICENSE-MIT", "LICENSE-APACHE", "README.md"] {
            assert!(
                folder.join(format!("{name}-{VERSION}/{file}")).is_file(),
                "{name} lacks {file}"
            );
        }
    }
    ["sdecert-core", "sdecert-firmware"].map(|name| {
        let path = folder.join(format!("{name}-{VERSION}"));
        format!("--config=patch.crates-io.{name}.path='{}'", path.display())
    })
}

/// Installs into `folder`, tries `demo` and `certify` there, and returns the latter with its result.
fn install_and_try(line: &str, more: &[&str], folder: &Path) -> (Command, serde_json::Value) {
    // Every installation builds `target/debug/sdecert`.
    static TURN: Mutex<()> = Mutex::new(());

    let mut cargo = cargo();
    cargo.current_dir(&*REPOSITORY).args(line.split(' ').skip(1)).args(more);
    cargo.args(["--debug", "--root"]).arg(folder);
    // The dependencies as the checkout has built them, and our own crates without optimisation.
    cargo.arg("--target-dir").arg(target()).arg("--config").arg(root().join("Cargo.toml"));
    for name in ["sdecert", "sdecert-core", "sdecert-firmware"] {
        cargo.arg(format!("--config=profile.dev.package.{name}.opt-level=0"));
    }
    let turn = TURN.lock();
    exits(0, cargo.env("CARGO_INCREMENTAL", "0"));
    drop(turn);

    let sdecert = |arguments: &str| {
        let mut command = Command::new(folder.join("bin/sdecert"));
        command.current_dir(folder).args(arguments.split(' ')).env_remove("SDECERT_FIRMWARE");
        command
    };
    assert!(exits(0, &mut sdecert("demo")).0.contains("at least"));

    fs::copy(sdecert_tests::model("lorenz"), folder.join("model.toml")).unwrap();
    exits(0, &mut sdecert("simulate model.toml --steps 300 --seed 1 --out log.csv"));
    let certify = "certify model.toml log.csv --seed 1";
    let result = json(0, &mut sdecert(certify));
    assert!(result["states"][0]["hit_rate_at_least"].as_f64() > Some(0.9), "{result}");
    (sdecert(certify), result)
}

#[test]
#[ignore = "builds the crates anew: tests/run delivery"]
fn installed_as_the_guide_says_it_certifies() {
    install_and_try("cargo install --locked --path host", &[], tempfile::tempdir().unwrap().path());
}

#[test]
#[ignore = "builds the crates anew: tests/run delivery"]
fn installed_from_git_it_certifies_and_builds_its_own_firmware() {
    let folder = tempfile::tempdir().unwrap();
    let url = format!("file://{}", REPOSITORY.display());
    let (mut certify, local) =
        install_and_try("cargo install --locked --git", &[&url, "sdecert"], folder.path());
    assert_eq!(
        json(0, certify.args(["--device", "qemu"]).env("CARGO_TARGET_DIR", target())),
        local
    );
}

#[test]
#[ignore = "builds the crates anew: tests/run delivery"]
fn installed_from_packages_it_certifies_and_says_how_to_get_the_firmware() {
    let folder = tempfile::tempdir().unwrap();
    let [core, firmware] = unpack(folder.path());
    let source = folder.path().join(format!("sdecert-{VERSION}"));
    let more = [source.to_str().unwrap(), &core, &firmware];
    let (mut certify, _) = install_and_try("cargo install --locked --path", &more, folder.path());

    let error = exits(3, certify.args(["--device", "qemu"])).1;
    assert!(error.contains("cargo build --release") && error.contains("--firmware"), "{error}");
    assert_eq!(error.lines().count(), 1);
}

#[test]
#[ignore = "builds the crates anew: tests/run delivery"]
fn a_separate_crate_on_the_packaged_core_builds_for_the_chip() {
    let folder = tempfile::tempdir().unwrap();
    let user = folder.path().join("user");
    fs::create_dir(&user).unwrap();
    let manifest = format!(
        "package = {{ name = 'user', edition = '2024' }}\n\
         lib = {{ path = 'lib.rs', crate-type = ['staticlib'] }}\n\
         dependencies.sdecert-core = '{VERSION}'\n\
         profile.release = {{ opt-level = 'z', lto = true, codegen-units = 1 }}\n"
    );
    fs::write(user.join("Cargo.toml"), manifest).unwrap();
    fs::write(user.join("lib.rs"), include_str!("user.rs")).unwrap();
    // The versions and the profile of the firmware, whose dependencies are built already.
    fs::copy(root().join("firmware/stm32f405/Cargo.lock"), user.join("Cargo.lock")).unwrap();

    let (mut cargo, chip) = (cargo(), target().join("chip"));
    cargo.args(["build", "--release", "--target=thumbv7em-none-eabihf", "--target-dir"]).arg(&chip);
    exits(0, cargo.args(unpack(folder.path())).current_dir(user).env_remove("RUSTFLAGS"));
    let library = fs::read(chip.join("thumbv7em-none-eabihf/release/libuser.a")).unwrap();
    assert!(library.windows(18).any(|bytes| bytes == b"certified_hit_rate"));
}
