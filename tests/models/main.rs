//! Model files, their compiler, the blob and `sdecert export`.

mod blob;
mod drifts;
mod export;
mod files;
mod generated;
mod mistakes;
mod own_model;
mod settings;
mod streams;

use sdecert::internals::model::{self, Model};

/// A model whose state `x` has this drift, on line 7. It suits every job.
fn text_with(drift: &str) -> String {
    format!(
        r#"[time]
column = "time"
period = 0.5

[states.x]
tolerance = 0.1
drift = "{drift}"
noise = 0.1
initial = 0

[states.y]
noise = 0.1
initial = 0

[inputs.u]
value = "sin(t)"

[constants]
P0 = 101325.0

[parameters]
a = {{ value = 2.0 }}
b = {{ value = -0.5 }}

[forecast]
horizon = 5

[reconstruct]
steps = 100
wakes = 10
"#
    )
}

#[track_caller]
fn parsed(text: &str) -> Model {
    model::parse("m.toml", text).unwrap_or_else(|failure| panic!("{failure}"))
}

#[track_caller]
fn model_with(drift: &str) -> Model {
    parsed(&text_with(drift))
}

#[track_caller]
fn assert_mentions(message: &str, parts: &[&str]) {
    for part in parts {
        assert!(message.contains(part), "`{part}` is not in:\n{message}");
    }
}
