//! A regression as an `impl Model`.

use sdecert_core::blob::Blob;
use sdecert_core::blob::format::RESULT;
use sdecert_core::model::Model as _;

use super::body::Body;
use super::graph::Graph;
use super::names::{Names, comment};
use super::{Kind, chosen, function, implementation, layout_and_fingerprint, single, state};
use crate::failure::{Failure, Result};
use crate::model::diagnostic::Checked;
use crate::model::emit::code::assemble;
use crate::model::linear::LinearDrift;
use crate::model::{ForecastModel, ForecastSettings, Model, Signal, State};

pub(super) fn kind(model: &Model, settings: ForecastSettings, names: &Names) -> Result<Kind> {
    let ForecastModel { blob, drifts } = model.compile_forecast()?;
    let blob = Blob::parse(blob).and_then(Blob::forecast).map_err(Failure::input)?;
    let states = || model.states.iter().zip(&drifts);

    let mut layout = Vec::new();
    for (State { tolerance, wrap, .. }, drift) in states() {
        let wrapping = wrap.map(|wrap| format!(".wrapping({})", single(wrap))).unwrap_or_default();
        layout.push(format!("with_state({}{wrapping})", state(drift.parameters.len(), *tolerance)));
    }
    for lag in &model.lags {
        let of = match lag.of {
            Signal::State(index) => format!("State({index})"),
            Signal::Input(index) => format!("Input({index})"),
        };
        layout.push(format!("with_lag(Signal::{of}, {})", single(lag.seconds)));
    }
    if !blob.layout().drifts_read_states() {
        layout.push("with_drifts_of_inputs_only()".to_owned());
    }
    let flipped = blob.fingerprint() ^ blob.lasting_fingerprint();
    layout.push(format!("with_settings_in_fingerprint({flipped:#010x})"));

    let arms = || states().map(|(state, drift)| arm(model, state, drift, names)).collect();
    let drift = function(
        "drift(&self, state: usize, at: &Point, features: &mut [f32; MAX_PARAMETERS]) -> f32",
        &chosen("state", model.explained(arms)?),
    );
    let [settled, fingerprint] = layout_and_fingerprint(blob.fingerprint());
    Ok(Kind {
        imports: "use ::sdecert_core::model::{Layout, MAX_PARAMETERS, Model, Point, Signal, State};",
        layout,
        settings,
        monitor: format!("Monitor<{}", names.model),
        items: vec![implementation("Model", names, &[settled, drift, fingerprint])],
    })
}

/// The lines that split one state's drift.
fn arm(model: &Model, state: &State, drift: &LinearDrift, names: &Names) -> Checked<Vec<String>> {
    let ((features, offset), mut graph) = (model.simplified(drift)?, Graph::default());
    let registers = graph.run(&assemble(&features, &offset)?);
    let results = (0..features.len()).chain([RESULT.into()]);
    let results: Vec<_> = results.map(|register| registers[register].term).collect();
    let body = Body::new(&graph, names, false, &results);

    let written = state.drift.span.of(&model.source);
    let mut lines = vec![comment(&format!("{}: {written}", state.name))];
    lines.extend(body.lets_of_point());
    for (index, &parameter) in drift.parameters.iter().enumerate() {
        let name = comment(&model.parameters[parameter].name);
        lines.push(format!("features[{index}] = {}; {name}", body.expression(results[index])));
    }
    lines.push(body.expression(results[features.len()]));
    Ok(lines)
}
