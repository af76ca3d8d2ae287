//! A blob as source code. The user's text reaches it only as ASCII identifiers.

use std::iter::once;

use sdecert_core::blob::Blob;
use sdecert_core::model::{Layout, Model as _, State};
use sdecert_core::monitor::{AnyWindows, HoldsWindows, slot_floats};
use sdecert_core::reconstruct::Plan;

use crate::failure::Result;
use crate::model::{Constants, Model, title};

const NOTICE: &str = "Written by `sdecert export`. Change the model file and export it again.";

pub struct Listing<'a> {
    blob: &'a [u8],
    /// Starts every identifier.
    prefix: String,
    /// Where each state, input and parameter stands among its kind.
    indices: Vec<(String, usize)>,
    /// What firmware subtracts from a reading, and adds to an estimate, unless that is 0.
    origins: Vec<(String, f64)>,
    /// The size of the learner of each certified state, or the one size of all certified sensors.
    learners: Vec<usize>,
    /// The size of the filter, if the blob has one.
    filter: Option<usize>,
    /// The size of the smoother, if the blob reconstructs.
    smoother: Option<usize>,
}

/// What the device makes of a blob that has something to certify.
struct Monitored {
    fingerprint: u32,
    /// In the monitor's slots.
    floats: usize,
    /// The size of the learner of each certified state or sensor.
    learners: Vec<usize>,
}

impl Monitored {
    fn new(layout: &Layout, fingerprint: u32) -> Self {
        let certified = layout.states().iter().filter(|state| state.tolerance().is_some());
        let learners = certified.map(State::dimension).collect();
        Self { fingerprint, floats: slot_floats(layout), learners }
    }
}

impl<'a> Listing<'a> {
    pub fn new(model: &Model, blob: &'a [u8]) -> Result<Self> {
        let Constants { indices, mut learners } = Constants::new(model)?;
        let prefix = title(&model.name).join("_");
        let origins = indices.iter().filter(|signal| signal.origin != 0.0);
        if model.system.is_some() {
            learners.truncate(1);
        }
        Ok(Self {
            blob,
            indices: indices.iter().map(|it| (format!("{prefix}_{}", it.name), it.index)).collect(),
            origins: origins
                .map(|it| (format!("{prefix}_ORIGIN_{}", it.name), it.origin))
                .collect(),
            prefix,
            learners,
            filter: model.system.as_ref().map(|_| model.states.len()),
            smoother: model.reconstruct.map(|_| model.states.len()),
        })
    }

    pub fn in_c(&self) -> String {
        let Self { prefix, .. } = self;
        let mut lines = vec![
            format!("/* {NOTICE} */"),
            format!("#ifndef {prefix}_BLOB_H\n#define {prefix}_BLOB_H\n\n#include <stdint.h>\n"),
            "enum {".to_owned(),
        ];
        lines.extend(self.indices.iter().map(|(name, index)| format!("    {name} = {index},")));
        lines.push("};\n".to_owned());
        lines.extend(
            self.origins.iter().map(|(name, origin)| format!("#define {name} ({origin:?})\n")),
        );
        if !self.learners.is_empty() {
            let learners = self.learners.iter().map(|size| format!("&sdecert_learner_{size}"));
            let filter = self.filter.map(|size| format!("&sdecert_filter_{size}"));
            let learners = learners.chain(filter).collect::<Vec<_>>().join(", ");
            lines.push(format!("#define {prefix}_LEARNERS {{{learners}}}\n"));
        }
        if let Some(Monitored { floats, learners, .. }) = self.monitored() {
            let kind = self.filter.map_or("REGRESSION".into(), |size| format!("FILTER_{size}"));
            let learners = learners.iter().map(|size| format!("LEARNER_{size}"));
            lines.push(self.memory_in_c("MONITOR", once(kind).chain(learners), floats));
        }
        if let Some(size) = self.smoother {
            lines.push(format!("#define {prefix}_SMOOTHER (&sdecert_smoother_{size})\n"));
        }
        if let Some(floats) = self.window_floats() {
            lines.push(self.memory_in_c("WINDOW", once("WINDOW".into()), floats));
        }
        lines.push(format!("static const uint8_t {}_blob[] = {{", prefix.to_lowercase()));
        lines.extend(self.rows());
        lines.push("};\n\n#endif\n".to_owned());
        lines.join("\n")
    }

    /// The library's own header has the sizes of the `parts`, so the sum follows its releases.
    fn memory_in_c(&self, job: &str, parts: impl Iterator<Item = String>, floats: usize) -> String {
        let parts: String = parts.map(|part| format!("SDECERT_{part}_BYTES + ")).collect();
        format!(
            "/* Enough memory for sdecert_{}_init, on every target. */\n\
             #define {}_{job}_BYTES ({parts}{floats} * sizeof(float))\n",
            job.to_lowercase(),
            self.prefix,
        )
    }

    pub fn in_rust(&self) -> String {
        let mut lines = vec![format!("// {NOTICE}\n")];
        for (name, index) in &self.indices {
            lines.push(
                "/// An index into the model's states, inputs or sensors, or its parameters."
                    .into(),
            );
            lines.push(format!("#[allow(dead_code)]\npub const {name}: usize = {index};"));
        }
        for (name, origin) in &self.origins {
            lines.push("\n/// The device holds this signal less this.".to_owned());
            lines.push(format!("#[allow(dead_code)]\npub const {name}: f64 = {origin:?};"));
        }
        let monitored = self.monitored();
        let learner = self.learners.first().filter(|&size| self.learners.iter().all(|s| s == size));
        for (name, size, about) in [
            ("STATES", self.filter, "The `N` of `Blob::equations`."),
            ("LEARNER_SIZE", learner.copied(), "The `D` of the `Learner` of each tolerance."),
            (
                "SLOT_FLOATS",
                monitored.as_ref().map(|m| m.floats),
                "The length of a `Monitor`'s slots.",
            ),
            ("WINDOW_FLOATS", self.window_floats(), "The length of a `Window`'s memory."),
        ] {
            let name = format!("{}_{name}", self.prefix);
            lines.extend(size.map(|size| {
                format!("\n/// {about}\n#[allow(dead_code)]\npub const {name}: usize = {size};")
            }));
        }
        if let Some(Monitored { fingerprint, .. }) = monitored {
            lines.push("\n/// For a hand-written copy of the model to return, so that it opens the same saved state.".into());
            let name = format!("{}_FINGERPRINT", self.prefix);
            lines
                .push(format!("#[allow(dead_code)]\npub const {name}: u32 = {fingerprint:#010x};"));
        }
        lines.push("\n/// The model, for `sdecert_core::blob::Blob::parse`.".to_owned());
        lines.push(format!("#[rustfmt::skip]\npub const {}_BLOB: &[u8] = &[", self.prefix));
        lines.extend(self.rows());
        lines.push("];\n".to_owned());
        lines.join("\n")
    }

    fn monitored(&self) -> Option<Monitored> {
        let blob = Blob::parse(self.blob.to_vec()).ok().filter(|_| !self.learners.is_empty())?;
        if self.filter.is_none() {
            let model = blob.forecast().ok()?;
            return Some(Monitored::new(model.layout(), model.lasting_fingerprint()));
        }
        let mut windows = AnyWindows::empty(Vec::new());
        windows.load(blob).ok()?;
        Some(Monitored::new(windows.get().layout(), windows.get().fingerprint()))
    }

    fn window_floats(&self) -> Option<usize> {
        let model = Blob::parse(self.blob).ok()?.dynamics().ok()?;
        Some(Plan::of_blob(&model).ok()?.floats())
    }

    fn rows(&self) -> impl Iterator<Item = String> {
        let row = |bytes: &[u8]| bytes.iter().map(|b| format!(" {b:#04x},")).collect::<String>();
        self.blob.chunks(12).map(move |bytes| format!("   {}", row(bytes)))
    }
}
