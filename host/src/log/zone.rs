//! The letters of time zones.

/// Minutes east of UTC, for letters that name one offset. `CST`, `CDT`, `IST`, `BST` and `AST` each
/// name several.
pub fn offset(letters: &[u8]) -> Option<i64> {
    let hours = match letters {
        b"HST" => -10,
        b"AKST" => -9,
        b"AKDT" | b"PST" => -8,
        b"PDT" | b"MST" => -7,
        b"MDT" => -6,
        b"EST" => -5,
        b"EDT" => -4,
        b"Z" | b"z" | b"UTC" | b"GMT" | b"WET" => 0,
        b"WEST" | b"CET" | b"MEZ" | b"WAT" => 1,
        b"CEST" | b"MESZ" | b"EET" | b"SAST" | b"CAT" => 2,
        b"EEST" | b"MSK" | b"EAT" => 3,
        b"PKT" => 5,
        b"WIB" => 7,
        b"HKT" | b"SGT" | b"AWST" => 8,
        b"JST" | b"KST" => 9,
        b"ACST" => return Some(9 * 60 + 30),
        b"AEST" => 10,
        b"ACDT" => return Some(10 * 60 + 30),
        b"AEDT" => 11,
        b"NZST" => 12,
        b"NZDT" => 13,
        _ => return None,
    };
    Some(60 * hours)
}
