//! A list of a result that may be long. It is kept as text and parsed an item at a time, since
//! short items can take twenty times their text once they are parsed.

use std::marker::PhantomData;

use serde::de::{Deserialize, DeserializeOwned, Deserializer, Error};
use serde_json::value::RawValue;

/// No item has more values: the largest is a window that fills 512 KiB of a device's memory.
pub const MAX_VALUES: usize = 1 << 17;

/// A list with an item for each state or parameter, and room to spare.
pub type Few<T> = heapless::Vec<T, 16>;

pub struct List<T> {
    text: Box<RawValue>,
    count: usize,
    item: PhantomData<T>,
}

impl<T: DeserializeOwned> List<T> {
    pub fn count(&self) -> usize {
        self.count
    }

    /// Every item was parsed once when the list was read, so none is left out.
    pub fn iter(&self) -> impl Iterator<Item = T> {
        items(&self.text).filter_map(|item| serde_json::from_str(item).ok())
    }
}

impl<'de, T: DeserializeOwned> Deserialize<'de> for List<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let (text, mut count) = (Box::<RawValue>::deserialize(deserializer)?, 0);
        if !text.get().starts_with('[') {
            return Err(Error::custom("expected a list"));
        }
        for item in items(&text) {
            count += 1;
            let refuse =
                |why: &dyn std::fmt::Display| Error::custom(format!("item {count}: {why}"));
            if item.matches(',').count() > MAX_VALUES {
                return Err(refuse(&"more values than a device holds"));
            }
            serde_json::from_str::<T>(item).map_err(|error| refuse(&error))?;
        }
        Ok(Self { text, count, item: PhantomData })
    }
}

/// The text of each item of a well-formed JSON array.
fn items(list: &RawValue) -> impl Iterator<Item = &str> {
    let mut rest = list.get();
    std::iter::from_fn(move || {
        rest = rest.trim_start().strip_prefix(['[', ','])?;
        let mut stream = serde_json::Deserializer::from_str(rest).into_iter::<&RawValue>();
        let item = stream.next()?.ok()?;
        rest = &rest[stream.byte_offset()..];
        Some(item.get())
    })
}
