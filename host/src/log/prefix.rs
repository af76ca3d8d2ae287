//! The computer's time, which a serial monitor puts before each line.

use super::cells::Span;

/// The stamp in `09:00:00.120 -> `, `09:00:00.120 > ` or `[09:00:00.120] `, and where the device's
/// own text starts.
pub fn split(line: &[u8]) -> Option<(Span, usize)> {
    let open = usize::from(line.first() == Some(&b'['));
    let is_in_stamp = |byte: &&u8| byte.is_ascii_digit() || b":.-/T ".contains(byte);
    let end = open + line[open..].iter().take_while(is_in_stamp).count();
    let (stamp, rest) = (&line[open..end], &line[end..]);
    let stamp_end = match (open, rest) {
        (1, [b']'] | [b']', b' ' | b'\t', ..]) => end + 1,
        (0, [b'>', ..]) => stamp.strip_suffix(b"-").unwrap_or(stamp).strip_suffix(b" ")?.len(),
        _ => return None,
    };
    let start = end + 1 + usize::from(rest.get(1) == Some(&b' '));
    stamp.contains(&b':').then_some((0..stamp_end, start))
}

/// The device's own text.
pub fn strip(line: &[u8]) -> &[u8] {
    split(line).map_or(line, |(_, start)| &line[start..])
}
