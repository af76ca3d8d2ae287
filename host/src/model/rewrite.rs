//! Writes estimates back into a model file, and leaves its comments and layout as they are.

use toml_edit::{DocumentMut, Item, Value};

use super::Model;
use crate::failure::{Failure, Result};

impl Model {
    /// The file's text, with each learned parameter's `guess` and `value` set to its estimate.
    pub fn with_estimates(&self, estimates: impl IntoIterator<Item = f64>) -> Result<String> {
        let mut document: DocumentMut = self.source.parse().map_err(Failure::input)?;
        for ((parameter, _), estimate) in self.learned().zip(estimates) {
            let home =
                parameter.home.iter().fold(document.as_item_mut(), |item, key| &mut item[key]);
            let is_new = home.get("value").is_none();
            for key in ["guess", "value"] {
                set(&mut home[key], estimate);
            }
            // The space before the closing brace would otherwise end up before a comma.
            if let Some(table) = home.as_inline_table_mut().filter(|_| is_new) {
                table.fmt();
            }
        }
        Ok(document.to_string())
    }
}

/// Keeps the spaces and the comment round a number.
fn set(item: &mut Item, number: f64) {
    let mut value = format!("{number:?}").parse().unwrap_or_else(|_| Value::from(number));
    *value.decor_mut() = item.as_value().map(Value::decor).cloned().unwrap_or_default();
    *item = value.into();
}
