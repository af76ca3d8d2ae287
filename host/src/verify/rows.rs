//! A matrix of a result, in one block: a vector for each row could take twenty times its text.

use std::fmt;
use std::marker::PhantomData;

use serde::de::{Deserialize, Deserializer, SeqAccess, Visitor};

/// No row of any result is longer.
const MAX_WIDTH: usize = 32;

#[derive(Debug, Default)]
pub struct Rows<T> {
    values: Vec<T>,
    count: usize,
    /// `None` if there are no rows, or they differ.
    width: Option<usize>,
}

impl<T> Rows<T> {
    pub fn count(&self) -> usize {
        self.count
    }

    /// Whether there are `count` rows, each of `width` values.
    pub fn has_shape(&self, count: u64, width: usize) -> bool {
        self.count as u64 == count && (count == 0 || self.width == Some(width))
    }

    /// Nothing, unless the rows have one width.
    pub fn iter(&self) -> impl Iterator<Item = &[T]> + Clone {
        self.width
            .filter(|&width| width > 0)
            .into_iter()
            .flat_map(|width| self.values.chunks(width))
    }
}

impl<'de, T: Deserialize<'de>> Deserialize<'de> for Rows<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_seq(Flatten(PhantomData))
    }
}

struct Flatten<T>(PhantomData<T>);

impl<'de, T: Deserialize<'de>> Visitor<'de> for Flatten<T> {
    type Value = Rows<T>;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("rows of numbers")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut rows: A) -> Result<Rows<T>, A::Error> {
        let (mut values, mut count, mut width) = (Vec::new(), 0, None);
        while let Some(row) = rows.next_element::<heapless::Vec<T, MAX_WIDTH>>()? {
            width = Some(row.len()).filter(|&length| count == 0 || width == Some(length));
            values.extend(row);
            count += 1;
        }
        Ok(Rows { values, count, width })
    }
}
