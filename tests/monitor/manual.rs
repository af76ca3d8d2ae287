//! The manual's commands run, its excerpts are real, and its links lead somewhere.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use sdecert_tests::{exits, root};

use crate::scratch::Scratch;

fn part(name: &str) -> Vec<PathBuf> {
    fs::read_dir(root().join("docs").join(name)).unwrap().map(|it| it.unwrap().path()).collect()
}

fn guide_and_readme() -> Vec<PathBuf> {
    [part("guide"), vec![root().join("README.md")]].concat()
}

fn every_page() -> Vec<PathBuf> {
    [guide_and_readme(), part("reference"), part("theory")].concat()
}

struct Block {
    language: String,
    code: String,
    /// The name that the text before it gives, as in "Save this as `NAME`:".
    file: Option<String>,
}

/// A page's code blocks. An indented line counts as one of the shell.
fn blocks(page: &Path) -> Vec<Block> {
    let page = fs::read_to_string(page).unwrap().replace("\\\n", "");
    let mut blocks = Vec::new();
    for pair in page.split("```").collect::<Vec<_>>().chunks(2) {
        let indented = pair[0].lines().filter_map(|line| line.strip_prefix("    "));
        blocks.extend(indented.map(|it| Block {
            language: "sh".into(),
            code: it.into(),
            file: None,
        }));
        if let Some((language, code)) = pair.get(1).and_then(|block| block.split_once('\n')) {
            let name = pair[0].rsplit_once("Save this as `").map(|(_, rest)| rest.trim_end());
            let file = name.and_then(|name| name.strip_suffix("`:")).map(String::from);
            blocks.push(Block { language: language.into(), code: code.into(), file });
        }
    }
    blocks
}

/// A line as it is run here. Those that need another program or device are left to other suites.
fn runnable(line: &str) -> Option<String> {
    let line = line.replacen("cargo run --release -- ", "sdecert ", 1);
    let line = line.replacen("cargo demo", "sdecert demo", 1);
    let is_ours = ["sdecert ", "sed ", "printf "].iter().any(|program| line.starts_with(program));
    (is_ours && !line.contains("--device ") && !line.contains('$')).then_some(line)
}

/// Returns all that the line prints.
fn run(line: &str, folder: &Path) -> String {
    let script = format!("exec 2>&1; sdecert() {{ \"$0\" \"$@\"; }}; {line}");
    let mut shell = Command::new("bash");
    shell.args(["-c", &script, env!("CARGO_BIN_EXE_sdecert-under-test")]).current_dir(folder);
    let output = shell.output().unwrap();
    let printed = String::from_utf8_lossy(&output.stdout).into_owned();
    // A healthy log may raise an alarm by chance, and an injected fault must.
    let allowed =
        i32::from(line.contains("--inject"))..=i32::from(line.starts_with("sdecert monitor"));
    assert!(allowed.contains(&output.status.code().unwrap()), "{line}\n{printed}");
    printed
}

/// Without regard to indentation or line breaks.
fn words(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

#[test]
fn every_command_runs_and_the_guide_quotes_what_it_prints() {
    let mut ran = 0;
    for page in every_page() {
        let (scratch, mut printed) = (Scratch::new(), String::new());
        for folder in ["models", "tests"] {
            std::os::unix::fs::symlink(root().join(folder), scratch.path(folder)).unwrap();
        }
        for Block { language, code, file } in blocks(&page) {
            if let Some(name) = file {
                scratch.file(&name, code);
            } else if language == "sh" {
                for line in code.lines().filter_map(runnable) {
                    printed += &(words(&run(&line, &scratch.path(""))) + " ");
                    ran += 1;
                }
            } else if language == "text" && guide_and_readme().contains(&page) {
                // The suites `c_library` and `examples` run these two pages, and check what they quote.
                if page.ends_with("c.md") || page.ends_with("rust.md") {
                    continue;
                }
                for line in code.lines().flat_map(|line| line.split('…')).map(words) {
                    assert!(printed.contains(&line), "{}: {line}\n{printed}", page.display());
                }
            }
        }
    }
    assert!(ran > 25, "only {ran} commands were found");
}

/// What the last test cannot run stands in an example or a test that another suite runs.
#[test]
fn every_other_snippet_of_the_guide_is_an_excerpt_of_the_source() {
    let mut git = Command::new("git");
    git.current_dir(root()).args(["ls-files", "--cached", "--others", "--exclude-standard"]);
    let files = exits(0, git.args(["core", "firmware", "host", "models", "tests", ".ci"])).0;
    let texts = files.lines().filter_map(|file| fs::read_to_string(root().join(file)).ok());
    let source = words(&texts.collect::<String>().replace("//!", "").replace("///", ""));

    for page in guide_and_readme() {
        for Block { language, code, file } in blocks(&page) {
            let excerpts = match language.as_str() {
                "sh" => (code.lines().filter(|line| runnable(line).is_none()))
                    .map(|line| line.split(" # ").next().unwrap())
                    .collect(),
                _ if language == "text" || file.is_some() => vec![],
                _ => code.split("// …").collect(),
            };
            for excerpt in excerpts.into_iter().map(words) {
                assert!(source.contains(&excerpt), "{}: {excerpt}", page.display());
            }
        }
    }
}

#[test]
fn the_guide_has_at_most_5000_words() {
    let guide: String = part("guide").iter().map(|it| fs::read_to_string(it).unwrap()).collect();
    let count = guide.split_whitespace().filter(|it| it.contains(char::is_alphanumeric)).count();
    assert!(count <= 5000, "{count}");
}

/// As GitHub makes them from headings.
fn anchors(page: &Path) -> BTreeSet<String> {
    let is_kept = |letter: &char| letter.is_alphanumeric() || " -_".contains(*letter);
    let text = fs::read_to_string(page).unwrap().to_lowercase();
    let headings = text.lines().filter(|line| line.starts_with('#'));
    headings
        .map(|it| it.chars().filter(is_kept).collect::<String>().trim().replace(' ', "-"))
        .collect()
}

#[test]
fn every_link_leads_somewhere_and_the_readme_lists_every_page() {
    let readme = fs::read_to_string(root().join("README.md")).unwrap();
    for page in every_page() {
        let name = page.strip_prefix(root()).unwrap().to_str().unwrap();
        assert!(name == "README.md" || readme.contains(name), "the README lacks {name}");

        let text = fs::read_to_string(&page).unwrap();
        let prose: String = text.split("```").step_by(2).collect();
        let links = prose.split("](").skip(1).map(|rest| rest.split(')').next().unwrap());
        for link in links.filter(|link| !link.contains("://")) {
            let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
            let target =
                if file.is_empty() { page.clone() } else { page.parent().unwrap().join(file) };
            let found = target.exists() && (anchor.is_empty() || anchors(&target).contains(anchor));
            assert!(found, "{name}: {link}");
        }
    }
}
