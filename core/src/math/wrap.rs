//! Angles and counters, whose values a whole turn apart mean the same.

/// The `value`, moved by the whole turns of any `wrap` that bring it nearest `to` another.
#[inline]
pub fn nearest(value: f32, to: f32, wrap: Option<f32>) -> f32 {
    match wrap {
        Some(wrap) => value - whole_turns(value - to + (0.5 * wrap).copysign(value - to), wrap),
        None => value,
    }
}

/// The part of `value` that is whole turns. It stops growing at 2³¹ of them.
#[inline]
pub fn whole_turns(value: f32, wrap: f32) -> f32 {
    wrap * ((value / wrap) as i32 as f32)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_value_moves_the_short_way_round() {
        for (value, to, moved) in
            [(2.0, 358.0, 362.0), (358.0, 2.0, -2.0), (179.0, 0.0, 179.0), (10.0, -1000.0, -1070.0)]
        {
            assert_eq!(nearest(value, to, Some(360.0)), moved);
            assert_eq!(nearest(value, to, None), value);
        }
    }
}
