//! Finds a log's time, and the keys of `[time]`.

use super::Args;
use super::sample::{Account, Sample};
use super::stamps::Stamps;
use crate::failure::{Failure, Result};
use crate::log::{Column, Heading, Outline, Spec, TimeUnit};

/// Why columns may hold the time, from the best reason.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Sign {
    Flag,
    Dates,
    Name,
    /// It is among the first columns, and has no name or comes first.
    Place,
    Received,
}

/// Sets the columns, the unit and the format, and a first period.
pub fn choose(
    sample: &Sample,
    outline: &Outline,
    args: &Args,
    spec: &mut Spec,
    account: &mut Account,
) -> Result<()> {
    // Every line has a monitor's stamp, so only a value can tell a row.
    let value =
        outline.headings.iter().find(|heading| !heading.is_received() && heading.has_data());
    let base = spec.clone();
    let trial = |sign, time| {
        let value = value.filter(|_| sign == Sign::Received);
        Spec {
            time,
            columns: value.map(|value| value.column.clone()).into_iter().collect(),
            ..base.clone()
        }
    };
    let received =
        outline.headings.iter().find(|heading| heading.is_received()).and_then(|heading| {
            let spec = Spec { format: None, ..trial(Sign::Received, vec![heading.column.clone()]) };
            Stamps::read(sample, &spec).ok().map(|stamps| stamps.period())
        });
    let mut refusal = None;
    for (sign, time) in candidates(outline, args) {
        let mut trial = trial(sign, time);
        let mut stamps = match Stamps::read(sample, &trial) {
            Ok(stamps) => stamps,
            Err(failure) => {
                refusal = refusal.or((sign != Sign::Place).then_some(failure));
                continue;
            }
        };
        let is_time = match sign {
            Sign::Flag | Sign::Dates | Sign::Received => stamps.rising() > 0.0,
            Sign::Name => stamps.rising() > 4.0 * stamps.falling(),
            Sign::Place => {
                let is_counter =
                    outline.line.is_none() && stamps.are_whole() && stamps.rising() > 0.99;
                !stamps.learned.reversed && (stamps.even() > 0.95 || is_counter)
            }
        };
        if !is_time && sign == Sign::Flag {
            let (time, log) = (listed(&trial.time), &sample.name);
            return Err(Failure::input(format!(
                "{time} does not rise from row to row in {log}; name another column with --time, or `--time none`"
            )));
        }
        if !is_time {
            continue;
        }
        if stamps.learned.unit_is_assumed {
            let Some(doubt) =
                guess_unit(sample, &mut trial, &stamps, received, sign == Sign::Place)
            else {
                continue;
            };
            let assumed = doubt.is_none() && trial.unit.is_none();
            account.notes.extend(assumed.then(|| {
                "the log gives its stamps no unit, so seconds are a guess; --unit sets another"
                    .to_owned()
            }));
            account.doubts.extend(doubt);
            stamps = Stamps::read(sample, &trial)?;
        }
        if sign == Sign::Place {
            account.doubts.push(format!("{} was taken for the time only because it rises steadily; if it is not, pass --time", listed(&trial.time)));
        }
        *spec = Spec {
            unit: stamps.learned.unit,
            period: args.period.unwrap_or(stamps.period()),
            ..trial
        };
        return sample.read(spec).map(drop);
    }
    refusal.map_or(Ok(()), Err)
}

fn candidates(outline: &Outline, args: &Args) -> Vec<(Sign, Vec<Column>)> {
    let is_heading =
        |name: &str| outline.headings.iter().any(|heading| heading.column.name() == Some(name));
    match args.time.as_deref() {
        Some(name @ "received") => return vec![(Sign::Received, vec![name.into()])],
        Some(name) if is_heading(name) => return vec![(Sign::Flag, vec![name.into()])],
        Some("none") => return vec![],
        Some(list) => {
            return vec![(Sign::Flag, list.splitn(6, ',').map(Column::from_key).collect())];
        }
        None => {}
    }
    let own = || outline.headings.iter().filter(|heading| !heading.is_received());
    let each = |sign, is: fn(&Heading) -> bool| {
        own()
            .filter(move |heading| is(heading))
            .take(8)
            .map(move |heading| (sign, vec![heading.column.clone()]))
    };
    let first = own()
        .enumerate()
        .take(3)
        .filter(|(at, heading)| *at == 0 || heading.column.name().is_none());
    let received = outline.headings.iter().filter(|heading| heading.is_received());
    (each(Sign::Dates, Heading::has_stamps)
        .chain(fields(outline).map(|fields| (Sign::Dates, fields))))
    .chain(each(Sign::Name, Heading::names_a_time))
    .chain(first.map(|(_, heading)| (Sign::Place, vec![heading.column.clone()])))
    .chain(received.map(|heading| (Sign::Received, vec![heading.column.clone()])))
    .collect()
}

/// The columns of the year, the month and so on: by their names, or else as the whole numbers that
/// follow a year.
fn fields(outline: &Outline) -> Option<Vec<Column>> {
    const FIELDS: [(&[&str], u32); 6] = [
        (&["year", "yyyy", "yy", "yr", "jahr"], 2100),
        (&["month", "mm", "mo", "mon", "monat"], 12),
        (&["day", "dd", "tag"], 31),
        (&["hour", "hours", "hh", "hr", "stunde"], 24),
        (&["minute", "minutes", "min", "mi", "mn", "mm"], 59),
        (&["second", "seconds", "sec", "ss", "sekunde"], 60),
    ];
    let mut named: Vec<Column> = Vec::new();
    for (names, _) in FIELDS {
        let mut columns = outline
            .headings
            .iter()
            .map(|heading| &heading.column)
            .filter(|column| !named.contains(column));
        let found = columns.find(|column| {
            column.name().is_some_and(|name| names.contains(&name.to_lowercase().as_str()))
        });
        let Some(column) = found else { break };
        named.push(column.clone());
    }
    let number = |heading: &Heading| {
        heading.example.parse::<u32>().ok().filter(|_| heading.column.name().is_none())
    };
    let from_year = outline
        .headings
        .iter()
        .skip_while(|heading| number(heading).is_none_or(|year| year < 1970));
    let placed = from_year
        .zip(FIELDS)
        .take_while(|(heading, (_, most))| number(heading).is_some_and(|field| field <= *most));
    [named, placed.map(|(heading, _)| heading.column.clone()).collect()]
        .into_iter()
        .find(|fields| fields.len() >= 3)
}

/// Settles numeric stamps of which nothing is stated, and returns any doubt. None if they only
/// count rows: if they `may_be_no_time`, and no unit agrees with the period at which rows were
/// `received`.
fn guess_unit(
    sample: &Sample,
    spec: &mut Spec,
    stamps: &Stamps,
    received: Option<f64>,
    may_be_no_time: bool,
) -> Option<Option<String>> {
    let time = listed(&spec.time);
    for pattern in
        ["%y%m%d%H%M%S", "%Y%m%d", "%H%M%S%.f"].into_iter().filter(|_| spec.format.is_none())
    {
        let dated = Spec { format: Some(pattern.to_owned()), ..spec.clone() };
        if Stamps::read(sample, &dated).is_ok_and(|dates| dates.are_evener_than(stamps)) {
            *spec = dated;
            return Some(Some(format!(
                "the digits under {time} were taken for {pattern}; if they are a count, pass --unit"
            )));
        }
    }
    let step = stamps.period();
    let agrees = |unit: &TimeUnit| {
        received.is_some_and(|period| {
            (step * unit.nanoseconds() as f64 / 1e9 / period - 1.0).abs() < 0.1
        })
    };
    if let Some(unit) = TimeUnit::all().find(agrees) {
        spec.unit = Some(unit);
        return Some(None);
    }
    if may_be_no_time && received.is_some() {
        return None;
    }
    let by_name = spec.time[0].name().and_then(unit_in_name).filter(|_| stamps.are_whole());
    let names_days = spec.time[0]
        .name()
        .is_some_and(|name| ["day", "date", "mjd"].contains(&name.to_lowercase().as_str()));
    let are_days = stamps.are_day_numbers() || names_days && stamps.are_whole() && step == 1.0;
    spec.unit = by_name.or(are_days.then_some(TimeUnit::Days));
    Some(match spec.unit {
        Some(unit) => {
            Some(format!("the unit of {time} is a guess: {unit}; if it is wrong, pass --unit"))
        }
        None if stamps.are_whole() && step >= 20.0 || step < 1e-4 => Some(format!(
            "the unit of {time} is a guess: s, which puts the rows {step} s apart; if it counts ms, us or days, pass --unit"
        )),
        None => None,
    })
}

/// As in `TimeUS` or `uptimeMs`, which is too weak a sign for the reader itself.
fn unit_in_name(name: &str) -> Option<TimeUnit> {
    let name = name.to_lowercase();
    let mut ends =
        ["time", "stamp", "tick", "ticks"].into_iter().filter_map(|stem| name.rsplit_once(stem));
    let unit = ends.find_map(|(_, end)| end.parse().ok());
    unit.or_else(|| {
        name.split(|c: char| !c.is_alphabetic())
            .find_map(|word| word.parse().ok().filter(|_| word.len() > 1))
    })
}

/// Sets the period, and gives up stamps that are too coarse for it.
pub fn settle(sample: &Sample, args: &Args, spec: &mut Spec, account: &mut Account) -> Result<()> {
    if spec.time.is_empty() {
        account.doubts.extend(args.period.is_none().then(|| {
            "the log has no time, and `period = 1.0` is a mere guess; set the seconds between rows, or pass --period".to_owned()
        }));
        return Ok(());
    }
    let (stamps, time) = (Stamps::read(sample, spec)?, listed(&spec.time));
    if let Some((spacing, is_even)) = stamps.spacing_if_coarse() {
        *spec = Spec {
            time: vec![],
            period: args.period.unwrap_or(spacing),
            unit: None,
            format: None,
            ..spec.clone()
        };
        let gaps = if is_even { "" } else { ". The stamps also show gaps, which will not be seen" };
        account.doubts.push(format!(
            "many rows share a stamp under {time}, so [time] has no `column`, and the rows are taken to be {} s apart{gaps}. If they are of several series, pass --where",
            spec.period
        ));
        return Ok(());
    }
    spec.period = args.period.unwrap_or(stamps.period());
    let learned = sample.read(spec)?.learned;
    spec.format = spec.format.take().or(learned.format.map(str::to_owned));
    let unit = spec.unit.map_or(String::new(), |unit| format!(", read as {unit}"));
    let format = spec.format.as_ref().map_or(String::new(), |format| format!(", read as {format}"));
    account
        .notes
        .push(format!("the time is {time}{unit}{format}, and the period {} s", spec.period));
    Ok(())
}

pub fn listed<'a>(columns: impl IntoIterator<Item = &'a Column>) -> String {
    columns.into_iter().map(Column::to_string).collect::<Vec<_>>().join(", ")
}
