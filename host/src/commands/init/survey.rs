//! Gives each column of a log a part in the model.

use super::Args;
use super::readings::Readings;
use super::sample::{Account, Read, Sample};
use super::time::{self, listed};
use crate::failure::{Failure, Result};
use crate::log::{Column, Heading, Hold, Outline, Spec, quoted};

/// The most columns that are looked at.
const COLUMNS: usize = 64;
/// Each input takes two of a drift's eight parameters.
const INPUTS: usize = 2;
/// The most columns of labels that are needed to pick one series.
const LABELS: usize = 4;

pub struct Survey {
    /// Its `unit` is set whenever the stamps are numbers.
    pub spec: Spec,
    pub state: Readings,
    pub inputs: Vec<Readings>,
    /// The other columns of numbers.
    pub others: Vec<Readings>,
    pub account: Account,
}

impl Survey {
    pub fn new(args: &Args, sample: &Sample) -> Result<Self> {
        let mut spec = Spec {
            time: vec![],
            unit: args.unit,
            format: args.format.clone(),
            decimal: args.decimal,
            encoding: args.encoding,
            only: args.only.clone(),
            ..Spec::new("", args.period.unwrap_or(1.0), vec![])
        };
        let outline = Outline::of(&sample.name, sample.bytes.clone(), &spec, args.time.as_deref())?;
        let mut account = account_of(&outline);
        time::choose(sample, &outline, args, &mut spec, &mut account)?;
        let (state, mut columns, unread) = loop {
            let (columns, unread) = read_all(sample, &outline, &mut spec)?;
            let state = state(args, sample, &outline, &spec, &columns, &unread)?;
            let Some(mixed) = state.mixed.clone().filter(|_| spec.only.len() < LABELS) else {
                break (state, columns, unread);
            };
            account.doubts.push(format!(
                "the log {mixed}; the first was picked with `{}`, and --where picks another",
                mixed.key()
            ));
            let [label, _] = mixed.labels;
            spec.only.push((mixed.column, label));
        };
        // By values, since `--state` may spell a heading in its own way.
        columns.retain(|column| column.values != state.values);
        for column in columns.iter_mut().filter(|column| !column.is_nearly_whole()) {
            let held = read(
                sample,
                &Spec { holds: vec![Hold::Yes], ..spec.clone() },
                &column.column,
                None,
            );
            if let Some(held) = held.ok().filter(Readings::is_nearly_whole) {
                *column = Readings { holds: true, ..held };
            }
        }
        let inputs = take_inputs(&mut columns, &state);
        time::settle(sample, args, &mut spec, &mut account)?;
        let mut survey = Self { spec, state, inputs, others: columns, account };
        survey.tell_parts(&outline, unread);
        Ok(survey)
    }

    fn tell_parts(&mut self, outline: &Outline, unread: Vec<(Heading, Failure)>) {
        let Account { notes, doubts } = &mut self.account;
        notes.push(format!("the state is {}", self.state.column));
        for (part, columns) in [("inputs", &self.inputs), ("written as comments", &self.others)] {
            let list = listed(columns.iter().map(|readings| &readings.column));
            notes.extend((!columns.is_empty()).then(|| format!("{part}: {list}")));
        }
        for input in self.inputs.iter().filter(|input| input.holds) {
            notes.push(format!(
                "an empty cell under {} repeats the last value, by `hold = true`",
                input.column
            ));
        }
        for (heading, _) in unread {
            let (column, example) = (&heading.column, quoted(&heading.example));
            let left_out =
                format!("left out: {column}, whose cells, such as {example}, are no readings");
            match heading.example.contains(|c: char| c.is_ascii_digit()) {
                _ if heading.has_stamps() => {
                    notes.push(format!("{column} holds stamps too, such as {example}"))
                }
                true => doubts.push(left_out),
                false => notes.push(left_out),
            }
        }
        if outline.headings.len() > COLUMNS {
            doubts.push(format!(
                "left out: all but the first {COLUMNS} columns; --state can name any"
            ));
        }
    }
}

fn account_of(outline: &Outline) -> Account {
    let is_placed = outline.headings.iter().any(|heading| heading.column.name().is_none());
    let note = match outline.line {
        Some(line) => format!("the header is line {line}"),
        None if is_placed => {
            "the log has no header, so each `column` is a place, counted from 1".to_owned()
        }
        None => "each line names its own values".to_owned(),
    };
    let doubt = "the header is not UTF-8, and was read as Latin-1; if names are wrong or missing, \
                 pass --encoding, which sets `encoding` under [log]";
    Account {
        notes: vec![note],
        doubts: outline.is_latin_1.then(|| doubt.to_owned()).into_iter().collect(),
    }
}

/// A `witness` is read too, for what it shows of the decimal mark.
fn read(
    sample: &Sample,
    spec: &Spec,
    column: &Column,
    witness: Option<&Column>,
) -> Result<Readings> {
    let columns = [column].into_iter().chain(witness).cloned().collect();
    let Read { rows, learned, .. } = sample.read(&Spec { columns, ..spec.clone() })?;
    Ok(Readings {
        column: column.clone(),
        values: rows.iter().map(|row| row.value(0)).collect(),
        unit: learned.cell_unit,
        decimal: learned.decimal,
        mixed: learned.mixed,
        holds: false,
    })
}

type Unread = Vec<(Heading, Failure)>;

/// The columns of numbers, and why the others are none. Sets `decimal` if one column settles it for
/// another, since the model may not read both.
fn read_all(
    sample: &Sample,
    outline: &Outline,
    spec: &mut Spec,
) -> Result<(Vec<Readings>, Unread)> {
    let is_free = |heading: &&Heading| {
        let mut taken = spec.time.iter().chain(spec.only.iter().map(|(column, _)| column));
        !heading.is_received() && taken.all(|column| *column != heading.column)
    };
    let (mut columns, mut unread) = (Vec::new(), Vec::new());
    for heading in outline.headings.iter().take(COLUMNS).filter(is_free) {
        match read(sample, spec, &heading.column, None) {
            Ok(readings) if readings.values.iter().any(Option::is_some) => columns.push(readings),
            Ok(_) => unread.push((
                heading.clone(),
                Failure::input(format!("{} has no reading", heading.column)),
            )),
            Err(failure) => unread.push((heading.clone(), failure)),
        }
    }
    let is_ambiguous =
        |(_, failure): &&(Heading, Failure)| failure.to_string().contains("set `decimal =");
    let Some((heading, failure)) = unread.iter().find(is_ambiguous) else {
        return Ok((columns, unread));
    };
    let mut witnesses = columns.iter().filter(|witness| witness.decimal.is_some());
    let settled = witnesses.find_map(|witness| {
        read(sample, spec, &heading.column, Some(&witness.column)).ok()?.decimal
    });
    spec.decimal = Some(settled.filter(|_| spec.decimal.is_none()).ok_or(failure.clone())?);
    read_all(sample, outline, spec)
}

fn state(
    args: &Args,
    sample: &Sample,
    outline: &Outline,
    spec: &Spec,
    columns: &[Readings],
    unread: &Unread,
) -> Result<Readings> {
    if let Some(name) = &args.state {
        let is_heading = outline.headings.iter().any(|heading| heading.column.name() == Some(name));
        let column = if is_heading { name.as_str().into() } else { Column::from_key(name) };
        return read(sample, spec, &column, None);
    }
    let ranked = columns.iter().map(|column| (column.rank_as_state(), column));
    let best = ranked.reduce(|best, next| if next.0 > best.0 { next } else { best });
    best.map(|(_, column)| column.clone()).ok_or_else(|| {
        let why = unread.first().map_or(String::new(), |(_, failure)| format!(": {failure}"));
        Failure::input(format!("{} has no column of numbers beside the time{why}", sample.name))
    })
}

/// Removes and returns the columns that bear most on the state, if more than chance would.
fn take_inputs(columns: &mut Vec<Readings>, state: &Readings) -> Vec<Readings> {
    let chance = 4.0 / (state.values.len() as f64).sqrt();
    let mut ranked: Vec<(f64, Readings)> = (columns.iter())
        .filter(|column| column.is_nearly_whole() && column.ever_falls())
        .map(|column| (column.correlation_with(state), column.clone()))
        .filter(|(correlation, _)| *correlation > chance)
        .collect();
    ranked.sort_by(|a, b| b.0.total_cmp(&a.0));
    let inputs: Vec<Readings> = ranked.into_iter().take(INPUTS).map(|(_, column)| column).collect();
    columns.retain(|column| inputs.iter().all(|input| input.column != column.column));
    inputs
}
