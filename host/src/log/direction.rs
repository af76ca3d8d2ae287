//! Turns a file round if it has the newest row first.

use super::Spec;
use super::backlog::Stack;
use super::column::Wanted;
use super::notation::Notation;
use super::summary::Tallies;
use super::table::Table;
use crate::failure::{Failure, Result};

/// The lead of steps in one direction that settles it.
const FORWARD_LEAD: u32 = 2;
const BACKWARD_LEAD: u32 = 8;

/// The first rows of `table`; or all of them, from the last, if their stamps fall.
pub fn oldest_first(
    table: &mut Table,
    spec: &Spec,
    wanted: &mut Wanted,
    tallies: &mut Tallies,
) -> Result<Stack> {
    let (mut rows, mut notation) = (Stack::default(), Notation::guessing(spec));
    let (mut forward, mut backward, mut last) = (0, 0, None);
    while forward < backward + FORWARD_LEAD
        && backward < forward + BACKWARD_LEAD
        && !rows.is_block()
        && table.advance(wanted, tallies)?
    {
        let record = table.record();
        if let Ok(Some(stamp)) = notation.stamp(&record)
            && let Some(last) = last.replace(stamp.nanoseconds)
        {
            forward += u32::from(stamp.nanoseconds > last);
            backward += u32::from(stamp.nanoseconds < last);
        }
        rows.push(&record).map_err(unspooled)?;
    }
    if backward < 2 || backward <= 3 * forward {
        rows.turn_over();
        return Ok(rows);
    }
    while table.advance(wanted, tallies)? {
        rows.push(&table.record()).map_err(unspooled)?;
    }
    tallies.reversed = true;
    Ok(rows)
}

pub fn unspooled(error: std::io::Error) -> Failure {
    Failure::io(format!("cannot keep a log's rows in a temporary file: {error}"))
}
