//! A filter model as an `impl System` and an `impl FilterModel`.

use sdecert_core::blob::{Blob, BlobError};
use sdecert_core::system::FilterModel;

use super::body::Body;
use super::graph::{Graph, Id, Value};
use super::names::{Names, comment};
use super::{Kind, block, chosen, function, implementation, layout_and_fingerprint, list, single};
use crate::failure::{Failure, Result};
use crate::model::diagnostic::Checked;
use crate::model::emit::code::{Instruction, assemble};
use crate::model::prior::Range;
use crate::model::{Equation, Equations, Model, Parameter, Prior};

const IMPORTS: &str = "use ::sdecert_core::math::Scalar;
use ::sdecert_core::model::{Layout, State};
use ::sdecert_core::system::{Arguments, Between, FilterModel, Initial, Parameter, System};";

/// A drift with its diffusion, or what a sensor reads with its noise.
struct Code {
    /// The file's own words for it.
    comment: String,
    mean: Vec<Instruction>,
    noise: Vec<Instruction>,
}

pub(super) fn kind(model: &Model, names: &Names) -> Result<Kind> {
    let equations = model.equations("Rust code")?;
    let fingerprint = fingerprint(&equations.blob()?).map_err(Failure::input)?;
    let code = |((name, written), Equation { mean, noise }): ((&String, &str), &Equation)| {
        let comment = comment(&format!("{name}: {written}"));
        Ok(Code { comment, mean: assemble(&[], mean)?, noise: assemble(&[], noise)? })
    };
    let (system, source) = (equations.system, &model.source);
    let states = model.states.iter().map(|state| (&state.name, state.drift.span.of(source)));
    let sensors = system.sensors.iter().map(|sensor| (&sensor.name, sensor.reads.span.of(source)));
    let states = states.zip(&equations.states).map(code).collect::<Checked<Vec<_>>>();
    let sensors = sensors.zip(&equations.sensors).map(code).collect::<Checked<Vec<_>>>();
    let (states, sensors) = model.explained(|| Ok((states?, sensors?)))?;

    let mut items = vec![format!(
        "/// How many states there are.\npub const STATES: usize = {};",
        model.states.len()
    )];
    for (table, name) in system.tables.iter().zip(&names.tables) {
        let points = table.points.iter().map(|point| row(point.map(single)));
        items.push(format!("static {name}: [[f32; 2]; {}] = {};", points.len(), list(points)));
    }
    let mut functions = declarations(&equations);
    functions.extend([drift(&states, names), diffusion(&states, names)]);
    functions.extend(readings(&sensors, names));
    functions.extend([sparsity(&states, &sensors), jacobian(&states, names)]);
    functions.push(gradients(&sensors, names));
    items.push(implementation("System<STATES>", names, &functions));
    items.push(implementation("FilterModel<STATES>", names, &layout_and_fingerprint(fingerprint)));

    let physical = equations.priors.iter().filter(|prior| !prior.is_noise_level()).count();
    let sensor = |tolerance| format!("with_sensor({})", super::state(physical, tolerance));
    Ok(Kind {
        imports: IMPORTS,
        layout: system.sensors.iter().map(|s| sensor(model.forecast.and(s.tolerance))).collect(),
        settings: model.filter_settings(),
        monitor: format!("FilterMonitor<{}, STATES", names.model),
        items,
    })
}

/// This also has the device check the system.
fn fingerprint(blob: &[u8]) -> std::result::Result<u32, BlobError> {
    let blob = Blob::parse(blob)?;
    Ok(match blob.filter_states()? {
        1 => blob.equations::<1>()?.fingerprint(),
        2 => blob.equations::<2>()?.fingerprint(),
        3 => blob.equations::<3>()?.fingerprint(),
        4 => blob.equations::<4>()?.fingerprint(),
        5 => blob.equations::<5>()?.fingerprint(),
        _ => blob.equations::<6>()?.fingerprint(),
    })
}

/// The functions that are no equations.
fn declarations(Equations { model, system, initial, .. }: &Equations) -> Vec<String> {
    let initial =
        initial.iter().map(|x| format!("Initial::new({}, {})", single(x.mean), single(x.sd)));
    let between = |joined| format!("Between::{}", if joined { "Linear" } else { "Previous" });
    let inputs = row(model.inputs.iter().map(|input| between(input.joined)));
    let parameters = block("const", &[format!("&{}", list(model.learned().map(prior)))]);
    let functions = [
        ("period(&self) -> f32", single(model.time.period)),
        ("initial(&self) -> [Initial; STATES]", list(initial)),
        ("inputs(&self) -> &[Between]", format!("&{inputs}")),
        ("parameters(&self) -> &[Parameter]", parameters),
        ("learns(&self) -> bool", system.learns.to_string()),
        ("sensors(&self) -> usize", system.sensors.len().to_string()),
    ];
    let functions = functions.into_iter().map(|(signature, value)| function(signature, &[value]));
    functions
        .chain(wraps("state", model.states.iter().map(|state| state.wrap)))
        .chain(wraps("sensor", system.sensors.iter().map(|sensor| sensor.wrap)))
        .collect()
}

fn prior((parameter, Prior { guess, range }): (&Parameter, Prior)) -> String {
    let (kind, numbers) = match range {
        Range::Positive { factor } => ("positive", vec![guess, factor]),
        Range::Signed { sd } => ("signed", vec![guess, sd]),
        Range::Bounded { min, max } => ("bounded", vec![guess, min, max]),
        Range::NoiseLevel { factor } => ("noise_level", vec![guess, factor]),
    };
    let numbers: Vec<_> = numbers.into_iter().map(single).collect();
    format!("{}\nParameter::{kind}({})", comment(&parameter.name), numbers.join(", "))
}

/// Left to the trait if nothing of this `kind` wraps.
fn wraps(kind: &str, wraps: impl Iterator<Item = Option<f64>>) -> Option<String> {
    let arm =
        |(index, wrap): (usize, Option<f64>)| Some(format!("{index} => Some({}),", single(wrap?)));
    let mut arms: Vec<_> = wraps.enumerate().filter_map(arm).collect();
    arms.first()?;
    arms.push("_ => None,".to_owned());
    let signature = format!("{kind}_wrap(&self, {kind}: usize) -> Option<f32>");
    Some(function(&signature, &[block(&format!("match {kind}"), &arms)]))
}

fn drift(states: &[Code], names: &Names) -> String {
    let mut graph = Graph::default();
    let drifts: Vec<_> = states.iter().map(|state| graph.result(&state.mean).term).collect();
    let body = Body::new(&graph, names, true, &drifts);
    let item = |(state, &id): (&Code, &Id)| format!("{}\n{}", state.comment, body.expression(id));
    let lines = returning(&body, list(states.iter().zip(&drifts).map(item)));
    function("drift<S: Scalar>(&self, at: &Arguments<S, STATES>) -> [S; STATES]", &lines)
}

fn diffusion(states: &[Code], names: &Names) -> String {
    let mut graph = Graph::default();
    let diffusions: Vec<_> = states.iter().map(|state| graph.result(&state.noise).term).collect();
    let body = Body::new(&graph, names, false, &diffusions);
    let lines = returning(&body, expressions(&body, &diffusions));
    function("diffusion(&self, at: &Arguments<f32, STATES>) -> [f32; STATES]", &lines)
}

/// What the sensors read, and their noise.
fn readings(sensors: &[Code], names: &Names) -> [String; 2] {
    let scalar = |code: &[Instruction], is_generic| {
        let mut graph = Graph::default();
        let result = graph.result(code).term;
        let body = Body::new(&graph, names, is_generic, &[result]);
        returning(&body, body.expression(result))
    };
    let reads = |sensor: &Code| [vec![sensor.comment.clone()], scalar(&sensor.mean, true)].concat();
    let noises = sensors.iter().map(|sensor| scalar(&sensor.noise, false));
    [
        function(
            "reads<S: Scalar>(&self, sensor: usize, at: &Arguments<S, STATES>) -> S",
            &chosen("sensor", sensors.iter().map(reads).collect()),
        ),
        function(
            "noise(&self, sensor: usize, at: &Arguments<f32, STATES>) -> f32",
            &chosen("sensor", noises.collect()),
        ),
    ]
}

fn sparsity(states: &[Code], sensors: &[Code]) -> String {
    let flag = |is_live| u8::from(is_live).to_string();
    let depends = |code: &Code| {
        let slopes = Graph::differentiating().result(&code.mean).slopes;
        row((0..states.len()).map(|state| flag(slopes.contains_key(&state))))
    };
    let arguments = [
        format!("// The states that each drift reads.\n{},", list(states.iter().map(depends))),
        format!(
            "// The states that have a diffusion.\n{},",
            row(states.iter().map(|state| flag(!state.noise.is_empty())))
        ),
        format!("// The states that each sensor reads.\n&{},", row(sensors.iter().map(depends))),
    ];
    let arguments = super::indented(&arguments.join("\n"));
    format!("const SPARSITY: Option<Sparsity<STATES>> = Some(Sparsity::new(\n{arguments}\n));")
}

fn jacobian(states: &[Code], names: &Names) -> String {
    let mut graph = Graph::differentiating();
    let rows = states.iter().map(|state| differentiated(&mut graph, &state.mean, names));
    let (drifts, rows): (Vec<_>, Vec<_>) = rows.unzip();
    let body = Body::new(&graph, names, false, &[drifts.clone(), rows.concat()].concat());
    let mut lines = body.lets_of_arguments();
    lines.extend([
        format!("let drift = {};", list(drifts.iter().map(|&id| body.expression(id)))),
        format!("let jacobian = {};", list(rows.iter().map(|row| expressions(&body, row)))),
        "(drift, jacobian)".to_owned(),
    ]);
    let signature = "drift_with_jacobian(&self, at: &Arguments<f32, STATES>) \
                     -> ([f32; STATES], [[f32; STATES]; STATES])";
    function(signature, &lines)
}

fn gradients(sensors: &[Code], names: &Names) -> String {
    let arm = |sensor: &Code| {
        let mut graph = Graph::differentiating();
        let (reads, gradient) = differentiated(&mut graph, &sensor.mean, names);
        let body = Body::new(&graph, names, false, &[&[reads], &gradient[..]].concat());
        returning(&body, format!("({}, {})", body.expression(reads), expressions(&body, &gradient)))
    };
    let signature = "reads_with_gradient(&self, sensor: usize, at: &Arguments<f32, STATES>) \
                     -> (f32, [f32; STATES])";
    function(signature, &chosen("sensor", sensors.iter().map(arm).collect()))
}

/// An equation, and its derivative by every state.
fn differentiated(graph: &mut Graph, code: &[Instruction], names: &Names) -> (Id, Vec<Id>) {
    let (Value { term, slopes }, zero) = (graph.result(code), graph.number(0.0));
    (term, (0..names.states).map(|state| *slopes.get(&state).unwrap_or(&zero)).collect())
}

fn returning(body: &Body, result: String) -> Vec<String> {
    [body.lets_of_arguments(), vec![result]].concat()
}

fn expressions(body: &Body, terms: &[Id]) -> String {
    row(terms.iter().map(|&id| body.expression(id)))
}

/// An array on one line.
fn row(items: impl IntoIterator<Item = String>) -> String {
    format!("[{}]", items.into_iter().collect::<Vec<_>>().join(", "))
}
