//! What generated code calls things. The user's text reaches it only as ASCII identifiers that
//! hide no other name, and as plain comments on one line.

use std::collections::BTreeMap;

use crate::model::Model;
use crate::model::diagnostic::is_unprintable;
use crate::model::emit::code::source_code;
use crate::model::emit::constants::{identifier, title};
use crate::model::expr::Signal;
use crate::model::tree::Source;

/// Rust's keywords, and the names that generated functions use.
const TAKEN_BY_RUST: &str = "_ abstract as async await become box break const continue crate do \
    dyn else enum extern false final fn for gen if impl in let loop macro match mod move mut \
    override priv pub ref return self static struct super trait true try type typeof unsafe \
    unsized use virtual where while yield \
    abs at cos drift exp features jacobian ln lookup max min pow sensor sign sin sqrt state tanh";

/// The types that generated code names.
const TAKEN_TYPES: &str = "AnyLearner Arguments Between FilterModel Initial Layout Learner \
    Learners Model Monitor None Option Parameter Point S Scalar Self Signal Some Sparsity State \
    System";

pub struct Names {
    /// Of the model's type.
    pub model: String,
    pub tables: Vec<String>,
    /// How many states there are.
    pub states: usize,
    /// For each byte that an instruction may read.
    locals: BTreeMap<u8, String>,
}

impl Names {
    pub fn new(model: &Model) -> Self {
        let mut names = Self {
            model: type_name(&model.name),
            tables: Vec::new(),
            states: model.states.len(),
            locals: BTreeMap::new(),
        };
        let name = |signal| match signal {
            Signal::State(index) => &model.states[index].name,
            Signal::Input(index) => &model.inputs[index].name,
        };
        let states = (0..model.states.len()).map(Signal::State);
        for signal in states.chain((0..model.inputs.len()).map(Signal::Input)) {
            names.add(Source::Signal(signal), name(signal));
        }
        for (index, (parameter, _)) in model.learned().enumerate() {
            names.add(Source::Parameter(index), &parameter.name);
        }
        for (index, input) in model.inputs.iter().enumerate() {
            names.add(Source::Rate(index), &format!("{}_rate", input.name));
        }
        for (index, lag) in model.lags.iter().enumerate() {
            names.add(Source::LagGap(index), &format!("{}_gap_{index}", name(lag.of)));
        }
        for table in model.system.iter().flat_map(|system| &system.tables) {
            let name = format!("TABLE_{}", identifier(&table.name));
            names.tables.push(unique(name, |name| names.tables.iter().any(|taken| taken == name)));
        }
        names
    }

    fn add(&mut self, source: Source, name: &str) {
        let name = unique(identifier(name).to_lowercase(), |name| self.is_taken(name));
        self.locals.insert(source_code(source), name);
    }

    fn is_taken(&self, name: &str) -> bool {
        is_among(TAKEN_BY_RUST, name) || self.locals.values().any(|taken| taken == name)
    }

    pub fn local(&self, source: u8) -> &str {
        &self.locals[&source]
    }

    /// For terms that are used twice.
    pub fn spare(&self) -> impl Iterator<Item = String> {
        (1..).map(|number| format!("z{number}")).filter(|name| !self.is_taken(name))
    }
}

fn type_name(name: &str) -> String {
    let capitalised = |word: String| format!("{}{}", &word[..1], word[1..].to_lowercase());
    let name: String = title(name).into_iter().map(capitalised).collect();
    if is_among(TAKEN_TYPES, &name) { name + "Physics" } else { name }
}

fn unique(mut name: String, is_taken: impl Fn(&str) -> bool) -> String {
    while is_taken(&name) {
        name.push('_');
    }
    name
}

fn is_among(words: &str, name: &str) -> bool {
    words.split(' ').any(|word| word == name)
}

/// Never a doc comment, whose text would be Markdown and could hold a test.
pub fn comment(text: &str) -> String {
    let line = text.split_whitespace().collect::<Vec<_>>().join(" ");
    format!("// {}", line.replace(is_unprintable, "\u{fffd}"))
}
