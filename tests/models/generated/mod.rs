//! `sdecert export --format rust-model`, and the compiler for build scripts.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use sdecert::compiler;
use sdecert_tests::{exits, root, sdecert};

use crate::{assert_mentions, model, text_with};

fn model_files(folder: &str) -> impl Iterator<Item = PathBuf> {
    let entries = fs::read_dir(root().join(folder)).unwrap().map(|entry| entry.unwrap().path());
    entries.filter(|path| path.extension().is_some_and(|extension| extension == "toml"))
}

/// All the models go into one program, `compare.rs`, which is built once. It has the features and the
/// profile of the first release's program, and so shares that one's libraries.
#[test]
fn every_model_gives_its_blobs_bits_and_opens_its_saved_state() {
    let target = Path::new(env!("CARGO_TARGET_TMPDIR")).parent().unwrap();
    let folder = target.join("tmp/generated");
    fs::create_dir_all(&folder).unwrap();
    let (mut modules, mut checks) = (String::new(), Vec::new());
    for path in
        ["models", "models/filter", "tests/models/generated"].into_iter().flat_map(model_files)
    {
        let model = model::load(&path).unwrap();
        let kind = match (&model.system, model.forecast) {
            (Some(_), _) => "filter",
            (None, Some(_)) => "regression",
            (None, None) => continue,
        };
        let name = format!("{kind}_{}", path.file_stem().unwrap().display());
        let (code, _) = exits(0, &mut sdecert!("export", &path, "--format", "rust-model"));
        let type_name = code.split("pub struct ").nth(1).and_then(|rest| rest.split(';').next());
        let blob = compiler::blob(&path).unwrap();
        modules += &format!("mod {name} {{\n{code}\npub const BLOB: &[u8] = &{blob:?};\n}}\n");
        checks.push(format!("{kind}({name:?}, {name}::{}, {name}::BLOB);", type_name.unwrap()));
    }
    let models = format!("{modules}fn every_model() {{\n{}\n}}\n", checks.join("\n"));
    fs::write(folder.join("models.rs"), models).unwrap();

    let manifest =
        fs::read_to_string(root().join("tests/release/first/rust/Cargo.toml.in")).unwrap();
    let program = root().join("tests/models/generated/compare.rs");
    let manifest = manifest.replace("@PROJECT@", root().to_str().unwrap())
        + &format!("[[bin]]\nname = 'compare'\npath = '{}'\n", program.display());
    fs::write(folder.join("Cargo.toml"), manifest).unwrap();
    fs::copy(root().join("Cargo.lock"), folder.join("Cargo.lock")).unwrap();
    let mut cargo = Command::new(env!("CARGO"));
    cargo.args(["run", "--quiet", "--target-dir"]).arg(target).current_dir(folder);
    assert_eq!(exits(0, &mut cargo).0.lines().count(), checks.len());
    assert!(checks.len() >= 16, "{checks:?}");
}

#[test]
fn a_jacobian_is_worked_out_and_its_zeros_are_left_out() {
    let code = model::load(&sdecert_tests::model("filter/cell")).unwrap().to_rust().unwrap();
    let rows = ["[0.0, 0.0, 0.0],", "[0.0, -1.0 / tau1, 0.0],", "[0.0, 0.0, -1.0 / tau2],"];
    assert_mentions(&code, &rows);
    assert_mentions(&code, &["// v1: (R1*I - v1)/tau1", "(r1 * i - v1) / tau1,"]);
}

#[test]
fn a_mistake_comes_with_its_place_however_a_build_script_prints_it() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("m.toml");
    fs::write(&path, text_with("a*x + c")).unwrap();
    let error = compiler::blob(&path).unwrap_err();
    assert_mentions(&error.to_string(), &["m.toml:7:16", "\n", "help"]);
    assert_eq!(format!("{error:?}"), error.to_string());
}

#[test]
fn a_model_that_is_only_reconstructed_is_sent_to_its_blob() {
    let mut export =
        sdecert!("export", sdecert_tests::model("pendulum_path"), "--format", "rust-model");
    assert_mentions(&exits(2, &mut export).1, &["[forecast] or a [filter]", "blob"]);
}
