//! Typed access to TOML tables, which remembers where each key and value stands.

use std::ops::RangeInclusive;

use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::diagnostic::{Checked, Diagnostic, Span, is_unprintable, quoted, suggestion};
use crate::log::{Column, MAX_COLUMNS};

/// The keys of one kind of table, and how a message names it.
pub struct Schema {
    title: &'static str,
    keys: &'static [&'static str],
}

const fn schema(title: &'static str, keys: &'static [&'static str]) -> Schema {
    Schema { title, keys }
}

const TOP: Schema = schema(
    "the top of the file",
    &[
        "name",
        "time",
        "log",
        "constants",
        "parameters",
        "inputs",
        "tables",
        "states",
        "sensors",
        "filter",
        "forecast",
        "monitor",
        "reconstruct",
    ],
);
pub const TIME: Schema = schema("[time]", &["column", "period", "unit", "format"]);
pub const LOG: Schema = schema("[log]", &["missing", "decimal", "encoding", "where"]);
pub const PARAMETER: Schema =
    schema("a parameter", &["value", "unit", "guess", "factor", "sd", "min", "max"]);
pub const INPUT: Schema =
    schema("[inputs.NAME]", &["column", "unit", "origin", "value", "between", "hold"]);
pub const STATE: Schema = schema(
    "[states.NAME]",
    &[
        "column",
        "unit",
        "origin",
        "wrap",
        "drift",
        "tolerance",
        "diffusion",
        "noise",
        "initial",
        "measured",
    ],
);
pub const SENSOR: Schema =
    schema("[sensors.NAME]", &["column", "unit", "origin", "wrap", "reads", "noise", "tolerance"]);
pub const LEVEL: Schema = schema("a noise level", &["guess", "factor", "times", "value"]);
pub const LOOKUP: Schema = schema("[tables.NAME]", &["x", "y"]);
pub const FILTER: Schema = schema("[filter]", &["learn"]);
pub const INITIAL: Schema = schema("`initial`", &["mean", "sd"]);
pub const FORECAST: Schema = schema("[forecast]", &["horizon", "reservoir", "audit", "confidence"]);
pub const MONITOR: Schema = schema("[monitor]", &["coverage", "block", "run_length"]);
pub const RECONSTRUCT: Schema =
    schema("[reconstruct]", &["steps", "wakes", "audit", "confidence", "radius"]);

/// Where a misplaced key is looked for.
const HOMES: [&Schema; 13] = [
    &TOP,
    &TIME,
    &LOG,
    &STATE,
    &INPUT,
    &INITIAL,
    &FORECAST,
    &MONITOR,
    &RECONSTRUCT,
    &SENSOR,
    &FILTER,
    &PARAMETER,
    &LEVEL,
];

/// A whole file of valid TOML.
pub struct Document<'a> {
    text: &'a str,
    root: Spanned<DeTable<'a>>,
}

impl<'a> Document<'a> {
    pub fn parse(text: &'a str) -> Checked<Self> {
        match DeTable::parse(text) {
            Ok(root) => Ok(Self { text, root }),
            Err(error) => Err(syntax_error(text, &error)),
        }
    }

    pub fn top(&self) -> Checked<Table<'_>> {
        Table::new(self.text, self.root.get_ref(), None).with_keys(&TOP)
    }
}

fn syntax_error(text: &str, error: &toml::de::Error) -> Diagnostic {
    let message = format!("not valid TOML: {}", error.message());
    let Some(span) = error.span().map(Span::from) else {
        return Diagnostic::in_file(
            message,
            "a model file has [tables] and lines of `key = value`",
        );
    };
    let start = text[..text.floor_char_boundary(span.start)].rfind('\n').map_or(0, |end| end + 1);
    let line = text[start..].lines().next().unwrap_or_default();
    let decimal_comma = |three: &[u8]| matches!(three, [b'0'..=b'9', b',', b'0'..=b'9']);
    let help = if error.message().contains("duplicate") {
        "keep one of the two"
    } else if line.contains(['“', '”', '„', '‘', '’']) {
        "use straight quotes: \""
    } else if line.contains('\u{a0}') {
        "replace the non-breaking space by a plain one"
    } else if line.starts_with("```") {
        "remove the Markdown fence above and below the model"
    } else if !line.contains('=') {
        "a model file has [tables], lines of `key = value`, and comments after #"
    } else if line.as_bytes().windows(3).any(decimal_comma) && !line.contains('"') {
        "write numbers with a decimal point and no commas, such as 0.5"
    } else if line.contains('\\') {
        "put text that has a backslash in 'single quotes'"
    } else {
        "put text and expressions in \"quotes\", and write numbers as 0.5 or 5e-1, with no unit"
    };
    Diagnostic::at(span, message, help)
}

#[derive(Default)]
pub struct Table<'a> {
    entries: Vec<Entry<'a>>,
    /// The entry whose value this is.
    owner: Option<Entry<'a>>,
}

impl<'a> Table<'a> {
    fn new(text: &'a str, table: &'a DeTable<'a>, owner: Option<Entry<'a>>) -> Self {
        let entry = |(key, value): (&'a Spanned<_>, &'a Spanned<_>)| Entry {
            text,
            key: AsRef::<str>::as_ref(key.get_ref()),
            key_span: key.span().into(),
            value: value.get_ref(),
            span: value.span().into(),
        };
        let mut entries: Vec<_> = table.iter().map(entry).collect();
        entries.sort_by_key(|entry| entry.key_span.start);
        Self { entries, owner }
    }

    fn with_keys(self, schema: &Schema) -> Checked<Self> {
        let Some(stray) = self.entries.iter().find(|entry| !schema.keys.contains(&entry.key))
        else {
            return Ok(self);
        };
        let help = match HOMES.iter().find(|home| home.keys.contains(&stray.key)) {
            Some(home) => format!("`{}` belongs in {}", stray.key, home.title),
            None => suggestion(stray.key, "keys here", schema.keys.iter().copied()),
        };
        let message = format!("unknown key {} in {}", quoted(stray.key), schema.title);
        Err(Diagnostic::at(stray.key_span, message, help))
    }

    /// In the order of the file.
    pub fn entries(&self) -> &[Entry<'a>] {
        &self.entries
    }

    pub fn get(&self, key: &str) -> Option<Entry<'a>> {
        self.entries.iter().copied().find(|entry| entry.key == key)
    }

    pub fn optional<T>(
        &self,
        key: &str,
        read: impl FnOnce(Entry<'a>) -> Checked<T>,
    ) -> Checked<Option<T>> {
        self.get(key).map(read).transpose()
    }

    /// The `column` of a state, a sensor or an input, which is its own name unless given.
    pub fn column(&self, name: &str) -> Checked<Column> {
        Ok(self.optional("column", Entry::column)?.unwrap_or(name.into()))
    }

    /// The entry of `key`; or else a mistake that proposes to add `example`.
    pub fn required(&self, key: &str, example: &str) -> Checked<Entry<'a>> {
        self.get(key).ok_or_else(|| {
            let help = format!("add {example}");
            match self.owner {
                Some(owner) => {
                    Diagnostic::at(owner.key_span, format!("`{}` has no `{key}`", owner.key), help)
                }
                None => Diagnostic::in_file(format!("the model has no [{key}] table"), help),
            }
        })
    }
}

/// One `key = value`.
#[derive(Clone, Copy)]
pub struct Entry<'a> {
    text: &'a str,
    pub key: &'a str,
    pub key_span: Span,
    value: &'a DeValue<'a>,
    pub span: Span,
}

impl<'a> Entry<'a> {
    /// The value as it stands in the file.
    pub fn written(self) -> &'a str {
        self.span.of(self.text)
    }

    pub fn is_table(self) -> bool {
        self.value.is_table()
    }

    pub fn is_text(self) -> bool {
        self.value.is_str()
    }

    /// Says that the value is not what it `must_be`.
    pub fn refuse(self, must_be: &str, help: impl Into<String>) -> Diagnostic {
        Diagnostic::at(self.span, format!("{} must be {must_be}", quoted(self.key)), help)
    }

    /// A table whose keys are the user's own names.
    pub fn names(self) -> Checked<Table<'a>> {
        let help = match self.value {
            DeValue::Array(_) => "write a table's header in single brackets",
            _ => "write it as `{ key = value }`, or as a [header] with its keys below",
        };
        let table = self.value.as_table().ok_or_else(|| self.refuse("a table", help))?;
        Ok(Table::new(self.text, table, Some(self)))
    }

    pub fn table(self, schema: &Schema) -> Checked<Table<'a>> {
        self.names()?.with_keys(schema)
    }

    /// The items of an array, or a lone value.
    pub fn items(self) -> Vec<Self> {
        let item =
            |item: &'a Spanned<_>| Self { value: item.get_ref(), span: item.span().into(), ..self };
        self.value.as_array().map_or_else(|| vec![self], |array| array.iter().map(item).collect())
    }

    pub fn text(self) -> Checked<&'a str> {
        self.value.as_str().ok_or_else(|| self.refuse("text", "put it in \"quotes\""))
    }

    /// A log's column, by its name or its place.
    pub fn column(self) -> Checked<Column> {
        match self.value {
            DeValue::Integer(_) => Ok(Column::Place(self.count(1..=MAX_COLUMNS as u32)? as usize)),
            DeValue::String(name) => Ok(name.as_ref().into()),
            _ => Err(self.refuse(
                "a name or a place",
                "write a name in \"quotes\", or count the columns from 1",
            )),
        }
    }

    /// Text that results will show.
    pub fn label(self) -> Checked<String> {
        match self.text()? {
            text if text.contains(is_unprintable) => {
                Err(self.refuse("printable text on one line", "remove the control characters"))
            }
            text => Ok(text.to_owned()),
        }
    }

    pub fn flag(self) -> Checked<bool> {
        self.value.as_bool().ok_or_else(|| self.refuse("true or false", "write it with no quotes"))
    }

    pub fn number(self) -> Checked<f64> {
        let number = match self.value {
            DeValue::Integer(n) => {
                i128::from_str_radix(n.as_str(), n.radix()).map_or(f64::INFINITY, |n| n as f64)
            }
            DeValue::Float(x) => x.as_str().parse().unwrap_or(f64::NAN),
            _ => return Err(self.refuse("a number", "write it as 0.5, with no quotes and no unit")),
        };
        if number.is_finite() {
            Ok(number)
        } else {
            Err(self.refuse("a finite number", "write one such as 0.5 or 2e3"))
        }
    }

    /// A number that the device's single precision can hold.
    pub fn single(self) -> Checked<f64> {
        match self.number()? {
            x if x == 0.0 || (1e-37..=1e38).contains(&x.abs()) => Ok(x),
            _ => Err(self.refuse("between 1e-37 and 1e38 in size", "choose another unit")),
        }
    }

    pub fn positive(self) -> Checked<f64> {
        match self.single()? {
            x if x > 0.0 => Ok(x),
            _ => Err(self.refuse("above 0", "write a positive number")),
        }
    }

    pub fn not_negative(self) -> Checked<f64> {
        match self.single()? {
            x if x >= 0.0 => Ok(x.abs()),
            _ => Err(self.refuse("0 or more", "leave out the minus sign")),
        }
    }

    /// A probability above 0 and at most `most`.
    pub fn share(self, most: f64) -> Checked<f64> {
        match self.number()? {
            x if x > 0.0 && x <= most => Ok(x),
            _ => Err(self.refuse(&format!("above 0 and at most {most}"), "write 95% as 0.95")),
        }
    }

    pub fn count(self, range: RangeInclusive<u32>) -> Checked<u32> {
        let (number, (least, most)) = (self.number()?, range.into_inner());
        if number.fract() == 0.0 && (f64::from(least)..=f64::from(most)).contains(&number) {
            return Ok(number as u32);
        }
        let nearest = (number.round() as u32).clamp(least, most);
        let must_be = format!("a whole number from {least} to {most}");
        Err(self.refuse(&must_be, format!("the nearest is {nearest}")))
    }
}
