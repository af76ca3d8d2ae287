//! Every `sdecert` line in the manual runs, in order, from a folder like a bare checkout.

use std::fs;
use std::process::Command;

use sdecert_tests::root;

use crate::scratch::Scratch;

/// The commands of a page's code blocks, fenced or indented. Those that need another device, or
/// are part of a longer script, are left to the tests of the link and of the C library.
fn commands(page: &str) -> Vec<String> {
    let mut fenced = false;
    let mut command = |line: &str| {
        if line.starts_with("```") {
            fenced = line == "```sh";
        }
        let code = if fenced { line } else { line.strip_prefix("    ")? };
        let code = code.replacen("cargo run --release -- ", "sdecert ", 1);
        let code = code.replacen("cargo demo", "sdecert demo", 1);
        (["sdecert ", "sed ", "printf "].iter().any(|program| code.starts_with(program))
            && !code.contains("--device ")
            && !code.contains('$'))
        .then_some(code)
    };
    page.replace("\\\n", "").lines().filter_map(&mut command).collect()
}

#[test]
fn every_command_in_the_manual_runs() {
    let pages = ["guide", "reference", "theory"]
        .into_iter()
        .flat_map(|part| fs::read_dir(root().join("docs").join(part)).unwrap())
        .map(|entry| entry.unwrap().path());
    let mut ran = 0;
    for path in pages.chain([root().join("README.md")]) {
        let (page, scratch) = (fs::read_to_string(&path).unwrap(), Scratch::new());
        for folder in ["models", "tests"] {
            std::os::unix::fs::symlink(root().join(folder), scratch.path(folder)).unwrap();
        }
        if let Some((_, rest)) = page.split_once("Save this as `mine.toml`:\n\n```toml") {
            scratch.file("mine.toml", rest.split_once("```").unwrap().0);
        }
        for line in commands(&page) {
            let script = format!("sdecert() {{ \"$0\" \"$@\"; }}; {line}");
            let mut shell = Command::new("bash");
            shell
                .args(["-c", &script, env!("CARGO_BIN_EXE_sdecert-under-test")])
                .current_dir(scratch.path(""));
            let output = shell.output().unwrap();
            // A healthy log may raise an alarm by chance, and an injected fault must.
            let allowed = i32::from(line.contains("--inject"))
                ..=i32::from(line.starts_with("sdecert monitor"));
            let error = String::from_utf8_lossy(&output.stderr);
            assert!(
                allowed.contains(&output.status.code().unwrap()),
                "{}: {line}\n{error}",
                path.display()
            );
            ran += 1;
        }
    }
    assert!(ran > 25, "only {ran} commands were found");
}
