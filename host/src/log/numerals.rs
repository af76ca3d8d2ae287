//! Reads the numbers of a row, learning each column's decimal mark and spelling.

use super::backlog::Backlog;
use super::column::{TIME, VALUES};
use super::notation::Ambiguity;
use super::number::{self, Decimal, Marks};
use super::spelling::{self, Spelling, Spelt};
use super::table::Record;
use super::{DecimalMark, MAX_WANTED, Spec};

const SLOTS: usize = VALUES + MAX_WANTED;

pub struct Numerals {
    /// Whether a mark that may be decimal is taken to be so.
    pub guesses: bool,
    declared_mark: Option<DecimalMark>,
    /// The slots of the time and the values.
    slots: usize,
    /// What each column of `file` has shown.
    marks: [Option<DecimalMark>; SLOTS],
    spellings: [Spelling; SLOTS],
    file: usize,
    /// The unit in each column's cells. It lasts through all files, since nothing is converted.
    units: [Option<Vec<u8>>; SLOTS],
    /// Whether any cell has shown a decimal point, and a decimal comma.
    shown: [bool; 2],
    normalised: Vec<u8>,
}

impl Numerals {
    pub fn new(spec: &Spec) -> Self {
        Self {
            guesses: false,
            declared_mark: spec.decimal,
            slots: VALUES + spec.columns.len(),
            marks: [spec.decimal; _],
            spellings: Default::default(),
            file: 0,
            units: Default::default(),
            shown: [false; 2],
            normalised: Vec::new(),
        }
    }

    /// The decimal mark, if cells have shown one and not the other.
    pub fn shown_mark(&self) -> Option<DecimalMark> {
        let is_alone =
            |mark: &DecimalMark| self.shown[*mark as usize] && !self.shown[mark.other() as usize];
        [DecimalMark::Point, DecimalMark::Comma].into_iter().find(is_alone)
    }

    pub fn unit(&self, index: usize) -> Option<&[u8]> {
        self.units.get(VALUES + index)?.as_deref()
    }

    /// Fills in `values`, with NaN where there is no number.
    #[inline(always)]
    pub fn read(&mut self, record: &Record, values: &mut [f64]) -> Result<(), Ambiguity> {
        if record.context.position.file != self.file {
            (self.file, self.marks) = (record.context.position.file, [self.declared_mark; _]);
            self.spellings = Default::default();
        }
        for (slot, value) in (VALUES..self.slots).zip(values) {
            *value =
                match self.short(record, slot).filter(|_| self.spellings[slot] == Spelling::Bare) {
                    Some(number) => number.to_float(),
                    None => self.value(record, slot)?.unwrap_or(f64::NAN),
                };
        }
        Ok(())
    }

    #[inline(always)]
    pub fn short(&self, record: &Record, slot: usize) -> Option<Decimal> {
        Decimal::short(record.cell(slot), self.marks[slot])
    }

    #[inline(never)]
    fn value(&mut self, record: &Record, slot: usize) -> Result<Option<f64>, Ambiguity> {
        if self.spellings[slot] == Spelling::Bare
            && let Some(number) = self.number(record, slot, record.cell(slot), float)?
        {
            return Ok(Some(number));
        }
        let Some(spelt) = spelling::of(record.cell(slot)) else { return Ok(None) };
        let digits = match (self.spellings[slot], spelt) {
            (Spelling::Open, Spelt::Bare(digits)) => {
                self.spellings[slot] = Spelling::Bare;
                digits
            }
            (Spelling::Open, _) => return Err(Ambiguity::Spelling(slot)),
            (Spelling::Switch, Spelt::Switch(is_on)) => return Ok(Some(is_on.into())),
            (Spelling::Bare | Spelling::Switch, Spelt::Bare(digits)) => digits,
            (Spelling::WithUnit, Spelt::WithUnit(digits, unit))
                if self.unit(slot - VALUES) == Some(unit) =>
            {
                digits
            }
            _ => return Ok(None),
        };
        self.number(record, slot, &digits, float)
    }

    /// Settles a column's spelling by the rows of this file that are `waiting`.
    pub fn elect(&mut self, slot: usize, waiting: &Backlog) {
        let records =
            waiting.records().take_while(|record| record.context.position.file == self.file);
        let (spelling, unit) = Spelling::elect(records.map(|record| record.cell(slot)));
        self.spellings[slot] = spelling;
        self.units[slot] = self.units[slot].take().or(unit.map(<[u8]>::to_vec));
    }

    /// Learns the marks that a row shows, without reading it.
    pub fn learn(&mut self, record: &Record) {
        for slot in TIME..self.slots {
            let digits = match spelling::of(record.cell(slot)) {
                Some(Spelt::Bare(digits)) => digits,
                Some(Spelt::WithUnit(digits, _)) if self.spellings[slot] != Spelling::Bare => {
                    digits
                }
                _ => continue,
            };
            if let Marks::Show(mark) = Marks::of(&digits) {
                number::normalise(&digits, mark, &mut self.normalised);
                if Decimal::parse(&self.normalised).is_some() {
                    self.shown[mark as usize] = true;
                    if record.context.position.file == self.file {
                        self.marks[slot].get_or_insert(mark);
                    }
                }
            }
        }
    }

    /// Reads `digits`, which are all or part of a cell.
    #[inline(always)]
    pub fn number<T>(
        &mut self,
        record: &Record,
        slot: usize,
        digits: &[u8],
        parse: impl Fn(&[u8]) -> Option<T>,
    ) -> Result<Option<T>, Ambiguity> {
        let is_plain = self.marks[slot] == Some(DecimalMark::Point) || !digits.contains(&b'.');
        if is_plain && let Some(number) = parse(digits) {
            return Ok(Some(number));
        }
        if digits.contains(&b':') {
            return Ok(None);
        }
        let mark = self.mark(record, slot, digits)?;
        number::normalise(digits, mark, &mut self.normalised);
        let number = parse(&self.normalised);
        if number.is_some() && self.marks[slot] != Some(mark) && Marks::of(digits) != Marks::None {
            (self.marks[slot], self.shown[mark as usize]) = (Some(mark), true);
        }
        Ok(number)
    }

    /// The decimal mark by which to read `digits`.
    fn mark(
        &mut self,
        record: &Record,
        slot: usize,
        digits: &[u8],
    ) -> Result<DecimalMark, Ambiguity> {
        match (self.declared_mark, Marks::of(digits), self.marks[slot]) {
            (Some(mark), ..) | (_, Marks::Show(mark), _) | (.., Some(mark)) => Ok(mark),
            (_, Marks::None, None) => Ok(DecimalMark::Point),
            (_, Marks::Either(mark), None) => {
                self.learn(record);
                // Semicolons are the separator of the countries that write 1.234 for 1234.
                let is_usual = mark == DecimalMark::Point && !record.context.has_semicolons;
                let is_decimal =
                    (is_usual || self.shown[mark as usize]) && !self.shown[mark.other() as usize];
                (is_decimal || self.guesses).then_some(mark).ok_or(Ambiguity::Mark(slot))
            }
        }
    }
}

#[inline(always)]
fn float(digits: &[u8]) -> Option<f64> {
    fast_float2::parse(digits).ok()
}
