//! Model files as editors save them.

use std::fs;

use sdecert::internals::model;
use sdecert_tests::{exits, sdecert};

use crate::{assert_mentions, text_with};

#[test]
fn a_file_saved_on_windows_is_the_same_model() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("tank.toml");
    let text = fs::read_to_string(sdecert_tests::model("solar_tank")).unwrap();
    let windows = text.replace('\n', "\r\n");
    let marked = format!("\u{feff}{windows}");
    let utf_16 =
        |text: &str, order: fn(u16) -> [u8; 2]| text.encode_utf16().flat_map(order).collect();
    let forms: [(&str, Vec<u8>); 7] = [
        ("CRLF", windows.clone().into()),
        ("CR", text.replace('\n', "\r").into()),
        ("UTF-8 with a mark", marked.clone().into()),
        ("UTF-16 LE", utf_16(&marked, u16::to_le_bytes)),
        ("UTF-16 BE", utf_16(&marked, u16::to_be_bytes)),
        ("UTF-16 with no mark", utf_16(&windows, u16::to_le_bytes)),
        ("Latin-1", windows.chars().map(|c| u8::try_from(c).unwrap()).collect()),
    ];
    for (form, bytes) in forms {
        fs::write(&path, bytes).unwrap();
        let model = model::load(&path).unwrap_or_else(|failure| panic!("{form}: {failure}"));
        assert_eq!(model.states[0].column, "Temperatur Sensor 2 [ °C]".into(), "{form}");
        assert_eq!(model.source, text, "{form}");
    }
}

#[test]
fn what_is_no_model_file_ends_with_status_2() {
    let folder = tempfile::tempdir().unwrap();
    let [log, huge, absent] = ["log.csv", "huge.csv", "absent.toml"].map(|f| folder.path().join(f));
    fs::write(&log, "time,x\n0,1\n").unwrap();
    // A gigabyte of holes, which must not be read.
    fs::File::create(&huge).unwrap().set_len(1 << 30).unwrap();
    for (path, says) in [
        (log.as_path(), "log.csv:1:"),
        (&huge, "at most 64 KiB"),
        (&absent, "absent.toml"),
        (folder.path(), "cannot read"),
    ] {
        let (out, err) = exits(2, &mut sdecert!("export", path, "--format", "c"));
        assert_eq!(out, "");
        assert_mentions(&err, &[says]);
    }
}

#[test]
fn an_unused_parameter_and_an_input_that_leaks_the_answer_get_warnings() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("m.toml");
    fs::write(&path, text_with("a*u").replace("[inputs.u]", "[inputs.u]\ncolumn = 'x'")).unwrap();
    let (_, err) = exits(0, &mut sdecert!("export", &path, "--format", "c"));
    assert_mentions(&err, &["no drift uses the parameter `b`", "`u` reads the same column as `x`"]);
}
