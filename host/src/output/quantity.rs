//! Numbers as people read them. A claim is rounded towards the weaker statement.

/// Units that take a decimal prefix without becoming ambiguous.
const PREFIXED: [&str; 12] = ["V", "A", "W", "J", "N", "Pa", "Hz", "F", "H", "Ω", "m", "s"];

/// A lower bound on a share, as a percentage.
pub fn at_least(share: f64) -> String {
    percent((share * 1000.0).floor() / 1000.0)
}

/// A share that is a count or a setting.
pub fn percent(share: f64) -> String {
    // Never "0%" for more than none, nor "100%" for less than all.
    if 0.0 < share && share < 0.0005 {
        return "under 0.1%".to_owned();
    }
    let tenths = (share * 1000.0).round().min(if share < 1.0 { 999.0 } else { 1000.0 });
    format!("{}%", tenths / 10.0)
}

/// A setting, with all its digits.
pub fn exactly(value: f64, unit: Option<&str>) -> String {
    with_unit(value, unit, |scaled| digits(scaled, 12, f64::round))
}

/// The shortest decimal that reads back as this f32.
pub fn shortest(value: f32) -> f64 {
    value.to_string().parse().unwrap_or(value.into())
}

/// A value that the device holds, with the digits that tell it from every other.
pub fn in_full(value: f64, unit: Option<&str>) -> String {
    exactly(shortest(value as f32), unit)
}

pub fn about(value: f64, unit: Option<&str>) -> String {
    with_unit(value, unit, |scaled| digits(scaled, 3, f64::round))
}

/// A value to the second digit of its standard deviation, and then that.
pub fn estimate(value: f64, sd: f64, unit: Option<&str>) -> String {
    let places = (1.0 - sd.log10().floor()).clamp(0.0, 12.0) as usize;
    let value = format!("{value:.places$}").parse().unwrap_or(value);
    let sd = with_unit(sd, unit, |scaled| digits(scaled, 2, f64::round));
    format!("{} (sd {sd})", exactly(value, unit))
}

/// An upper bound.
pub fn at_most(value: f64, unit: Option<&str>) -> String {
    with_unit(value, unit, |scaled| digits(scaled, 3, f64::ceil))
}

pub fn duration(seconds: f64) -> String {
    match [(3600.0, "h"), (60.0, "min")]
        .into_iter()
        .find(|&(unit, _)| seconds >= unit && seconds % unit == 0.0)
    {
        Some((unit, name)) => exactly(seconds / unit, Some(name)),
        None => exactly(seconds, Some("s")),
    }
}

/// The least and the most time from a window's first reading to its last, in seconds.
#[derive(Debug, Clone, Copy, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Span {
    pub shortest: f64,
    pub longest: f64,
}

/// How far ahead forecasts were: `nominal` seconds, unless any window's span differs from that.
pub fn lead(nominal: f64, Span { shortest, longest }: Span) -> String {
    // An f32 holds the device's spans.
    let near = |a: f64, b: f64| (a - b).abs() <= 4.0 * f64::from(f32::EPSILON) * b;
    let rounded = |seconds, round| duration(digits(seconds, 4, round).parse().unwrap_or(seconds));
    match (near(shortest, nominal) && near(longest, nominal), shortest == longest) {
        (true, _) => duration(nominal),
        (_, true) => duration(shortest),
        // Outwards, but not for a binary residue.
        _ => format!(
            "{} to {}",
            rounded(shortest, |x| (x + 1e-9).floor()),
            rounded(longest, |x| (x - 1e-9).ceil())
        ),
    }
}

fn with_unit(value: f64, unit: Option<&str>, show: impl Fn(f64) -> String) -> String {
    let Some(unit) = unit.map(|unit| if unit == "ohm" { "Ω" } else { unit }) else {
        return show(value);
    };
    let (scale, prefix) = match value.abs() {
        _ if !PREFIXED.contains(&unit) => (1.0, ""),
        1e-4..0.1 => (1e3, "m"),
        1e-7..1e-4 => (1e6, "µ"),
        _ => (1.0, ""),
    };
    format!("{} {prefix}{unit}", show(value * scale))
}

/// `value` to so many significant digits, by `round`.
pub fn rounded(value: f64, significant: i32, round: fn(f64) -> f64) -> f64 {
    if !value.is_normal() {
        return value;
    }
    let exponent = value.abs().log10().floor() as i32 + 1 - significant;
    // Through decimal text, so that no binary residue shows.
    format!("{}e{exponent}", round(value * 10f64.powi(-exponent))).parse().unwrap_or(value)
}

/// The same, as text.
pub fn digits(value: f64, significant: i32, round: fn(f64) -> f64) -> String {
    let is_plain = (1e-4..1e9).contains(&value.abs()) || !value.is_normal();
    let rounded = rounded(value, significant, round);
    if is_plain { rounded.to_string() } else { format!("{rounded:e}") }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn claims_are_rounded_towards_the_weaker_statement() {
        assert_eq!(at_least(0.93999), "93.9%");
        assert_eq!(at_least(1.0), "100%");
        assert_eq!(at_most(0.001_501, Some("V")), "1.51 mV");
        assert_eq!(at_most(1.2301e-9, None), "1.24e-9");
        assert_eq!(
            [0.0, 0.0002, 0.0005, 0.99999].map(percent),
            ["0%", "under 0.1%", "0.1%", "99.9%"]
        );
        assert_eq!(lead(10.0, Span { shortest: 9.964_94, longest: 10.0613 }), "9.964 s to 10.07 s");
    }

    #[test]
    fn only_plain_units_take_a_prefix() {
        assert_eq!(about(0.005_794, Some("ohm")), "5.79 mΩ");
        assert_eq!(about(-0.0761, Some("V/Ah")), "-0.0761 V/Ah");
        assert_eq!(exactly(0.005, Some("V")), "5 mV");
        assert_eq!([duration(900.0), duration(0.1), duration(90.0)], ["15 min", "0.1 s", "90 s"]);
    }
}
