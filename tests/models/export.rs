//! `sdecert export`.

use std::fs;
use std::path::Path;
use std::process::Command;

use sdecert_tests::{exits, root, sdecert};

use crate::assert_mentions;

/// Exports `model` into `folder`, compiles `program` beside it, and returns what that prints.
fn printed(folder: &Path, model: &Path, format: &str, program: &str) -> Vec<u8> {
    let (listing, source, compiler) = match format {
        "c" => ("model.h", "main.c", &["cc", "-std=c99", "-Wall", "-Wextra", "-Werror"][..]),
        _ => ("model.rs", "main.rs", &["rustc", "--edition=2024", "-Dwarnings"][..]),
    };
    exits(0, &mut sdecert!("export", model, "--format", format, "--out", folder.join(listing)));
    fs::write(folder.join(source), program).unwrap();
    let mut compile = Command::new(compiler[0]);
    exits(0, compile.args(&compiler[1..]).args([source, "-o", "main"]).current_dir(folder));
    Command::new(folder.join("main")).output().unwrap().stdout
}

#[test]
fn every_format_holds_the_same_bytes() {
    let folder = tempfile::tempdir().unwrap();
    let model = root().join("tests/fixtures/blob/v1.toml");
    let pinned = fs::read(model.with_extension("blob")).unwrap();
    assert_eq!(sdecert!("export", &model, "--format", "blob").output().unwrap().stdout, pinned);

    let c = "#include <stdio.h>\n#include \"model.h\"\n\
             int main(void) { fwrite(v1_blob, 1, sizeof v1_blob, stdout); }";
    assert_eq!(printed(folder.path(), &model, "c", c), pinned);
    let rust = "mod model;\n\
                fn main() { std::io::Write::write_all(&mut std::io::stdout(), model::V1_BLOB).unwrap() }";
    assert_eq!(printed(folder.path(), &model, "rust", rust), pinned);
}

#[test]
fn the_users_text_never_becomes_code() {
    let folder = tempfile::tempdir().unwrap();
    let model = folder.path().join("m.toml");
    let text = r#"name = '1*/ "x" \'
        time = { column = "*/\n#error", period = 1 }
        states.T = { unit = '*/ boom /*', drift = "τ*t + k", tolerance = 1 }
        states.t = { unit = '??/' }
        parameters = { k = {}, "τ" = { unit = '"; boom' } }
        forecast.horizon = 1"#;
    fs::write(&model, text).unwrap();
    let names = ["STATE_T", "STATE_T_", "PARAMETER_T_K", "PARAMETER_T_U03C4"];
    let names = names.map(|name| format!("MODEL_1_X_{name}")).join(", ");

    let c = format!(
        "#include <stdio.h>\n#include \"model.h\"\nint main(void) {{ printf(\"%d%d%d%d\", {names}); }}"
    );
    assert_eq!(printed(folder.path(), &model, "c", &c), b"0101");
    let rust = format!(
        "include!(\"model.rs\");\nfn main() {{ for index in [{names}] {{ print!(\"{{index}}\") }} }}"
    );
    assert_eq!(printed(folder.path(), &model, "rust", &rust), b"0101");
}

#[test]
fn a_failed_export_loses_nothing() {
    let folder = tempfile::tempdir().unwrap();
    let [model, out] = ["m.toml", "model.h"].map(|name| folder.path().join(name));
    let text = crate::text_with("a*x + b");
    fs::write(&model, &text).unwrap();
    exits(2, &mut sdecert!("export", &model, "--format", "c", "--out", &model));
    assert_eq!(fs::read_to_string(&model).unwrap(), text);

    fs::write(&model, &text[..text.find("[forecast]").unwrap()]).unwrap();
    fs::write(&out, "old").unwrap();
    let (_, err) = exits(2, &mut sdecert!("export", &model, "--format", "c", "--out", &out));
    assert_mentions(&err, &["add [forecast]"]);
    assert_eq!(fs::read_to_string(&out).unwrap(), "old");
}

#[test]
fn a_filter_model_comes_with_its_sizes() {
    let folder = tempfile::tempdir().unwrap();
    let model = root().join("models/filter/motor.toml");
    // The sample has 1024 rows, each of 3 features and a change.
    let rust = "include!(\"model.rs\");\nconst _: () = assert!(MOTOR_SLOT_FLOATS == 1024 * 4);\n\
                fn main() { print!(\"{MOTOR_STATES} {MOTOR_LEARNER_SIZE} {}\", MOTOR_BLOB[4]) }";
    assert_eq!(printed(folder.path(), &model, "rust", rust), b"2 3 2");
    let header = exits(0, &mut sdecert!("export", &model, "--format", "c")).0;
    let names = ["MOTOR_STATE_HOUSING = 1", "MOTOR_SENSOR_HOUSING = 0"];
    assert_mentions(&header, &names);
    assert_mentions(&header, &["MOTOR_LEARNERS {&sdecert_learner_3, &sdecert_filter_2}"]);
}

#[test]
fn firmware_is_told_the_origins_to_subtract() {
    let folder = tempfile::tempdir().unwrap();
    let model = folder.path().join("m.toml");
    let text = r#"name = "m"
        time = { column = "t", period = 1 }
        inputs.u = { origin = -2.5 }
        states.f = { drift = "k*u", tolerance = 1, origin = 10000001 }
        parameters.k = {}
        forecast.horizon = 1"#;
    fs::write(&model, text).unwrap();
    let c = "#include <stdio.h>\n#include \"model.h\"\n\
             int main(void) { printf(\"%.1f\", M_ORIGIN_STATE_F-M_ORIGIN_INPUT_U); }";
    assert_eq!(printed(folder.path(), &model, "c", c), b"10000003.5");
    let rust = "include!(\"model.rs\");\n\
                fn main() { print!(\"{}\", M_ORIGIN_STATE_F - M_ORIGIN_INPUT_U) }";
    assert_eq!(printed(folder.path(), &model, "rust", rust), b"10000003.5");
}
