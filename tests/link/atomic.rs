//! Files appear whole or not at all.

use std::fs;
use std::io::Write;
use std::path::Path;

use sdecert::internals::failure::Failure;
use sdecert::internals::output::{self, File};

pub fn names(folder: &Path) -> Vec<String> {
    let entries = fs::read_dir(folder).unwrap();
    let mut names: Vec<_> =
        entries.map(|e| e.unwrap().file_name().into_string().unwrap()).collect();
    names.sort();
    names
}

#[test]
fn the_old_file_stands_alone_until_the_new_one_is_committed() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("rows.csv");
    output::write(&path, "old").unwrap();
    for (commit, expected) in [(false, b"old".to_vec()), (true, vec![b'x'; 200_000])] {
        let mut file = File::create(&path).unwrap();
        file.write_all(&[b'x'; 200_000]).unwrap();
        assert_eq!(names(folder.path()), ["rows.csv"]);
        assert_eq!(fs::read(&path).unwrap(), b"old");
        if commit {
            file.commit().unwrap()
        } else {
            drop(file)
        }
        assert_eq!(names(folder.path()), ["rows.csv"]);
        assert_eq!(fs::read(&path).unwrap(), expected);
    }
}

#[test]
fn a_wrong_path_is_refused_before_any_work() {
    let folder = tempfile::tempdir().unwrap();
    for (path, cause) in
        [("none/rows.csv", "does not exist"), (".", "is a folder"), ("new/", "is a folder")]
    {
        let failure = File::create(&folder.path().join(path)).unwrap_err();
        assert!(matches!(&failure, Failure::Input(text) if text.contains(cause)), "{failure}");
    }
    assert!(names(folder.path()).is_empty());
}

#[cfg(unix)]
#[test]
fn links_and_permissions_are_kept_and_a_new_file_gets_the_usual_ones() {
    use std::os::unix::fs::{PermissionsExt, symlink};

    let folder = tempfile::tempdir().unwrap();
    let [real, link, new] = ["real", "link", "new"].map(|name| folder.path().join(name));
    let mode = |path: &Path| fs::metadata(path).unwrap().permissions().mode() & 0o777;
    fs::write(&real, "old").unwrap();
    output::write(&new, "new").unwrap();
    assert_eq!(mode(&new), mode(&real));

    fs::set_permissions(&real, fs::Permissions::from_mode(0o640)).unwrap();
    symlink(&real, &link).unwrap();
    output::write(&link, "new").unwrap();
    assert!(link.is_symlink());
    assert_eq!((fs::read(&real).unwrap(), mode(&real)), (b"new".to_vec(), 0o640));
}

#[cfg(unix)]
#[test]
fn a_pipe_is_written_into_and_not_replaced() {
    let folder = tempfile::tempdir().unwrap();
    let pipe = folder.path().join("pipe");
    sdecert_tests::exits(0, std::process::Command::new("mkfifo").arg(&pipe));
    std::thread::scope(|scope| {
        scope.spawn(|| output::write(&pipe, "rows").unwrap());
        assert_eq!(fs::read(&pipe).unwrap(), b"rows");
    });
    assert!(!pipe.is_file());
}
