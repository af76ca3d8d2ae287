//! The generator's stream, and the shape of its draws.

use super::Generator;

/// xoshiro128++ seeded by SplitMix64, from their authors' descriptions.
fn published_stream(mut seed: u64) -> impl Iterator<Item = u32> {
    let [first, second] = [(); 2].map(|()| {
        seed = seed.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let z = (seed ^ seed >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let z = (z ^ z >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        z ^ z >> 31
    });
    let mut s = [first as u32, (first >> 32) as u32, second as u32, (second >> 32) as u32];
    std::iter::repeat_with(move || {
        let [a, b, c, d] = s;
        s = [a ^ d ^ b, b ^ c ^ a, c ^ a ^ b << 9, (d ^ b).rotate_left(11)];
        a.wrapping_add(d).rotate_left(7).wrapping_add(a)
    })
}

#[test]
fn the_stream_is_the_published_one() {
    for seed in [0, 1, u64::MAX] {
        let mut generator = Generator::new(seed);
        for word in published_stream(seed).take(100) {
            assert_eq!(generator.next_u32(), word);
        }
    }
}

/// A recorded seed must replay in every release. If this fails, so does that: change the name.
#[test]
fn draws_under_this_name_never_change() {
    let mut generator = Generator::new(2023);
    let first = (generator.normal(), generator.uniform(), generator.below(1000));
    let digest =
        (0..100_000).fold(0u32, |sum, _| sum.rotate_left(1) ^ generator.normal().to_bits());
    assert_eq!(
        (Generator::NAME, first, digest),
        ("xoshiro128++/1", (0.722_915_23, 0.443_982_48, 583), 2_705_208_443)
    );
}

/// Pearson's statistic, in standard deviations above its mean.
fn misfit(counts: &[u32], chances: impl Fn(usize) -> f64) -> f64 {
    let draws = f64::from(counts.iter().sum::<u32>());
    let term = |bin: usize| {
        (f64::from(counts[bin]) - draws * chances(bin)).powi(2) / (draws * chances(bin))
    };
    let freedom = counts.len() as f64 - 1.0;
    ((0..counts.len()).map(term).sum::<f64>() - freedom) / (2.0 * freedom).sqrt()
}

#[test]
fn normal_draws_have_the_right_body_and_the_right_tails() {
    const DRAWS: u32 = 100_000_000;
    let above = |x: f64| libm::erfc(x / std::f64::consts::SQRT_2) / 2.0;
    // Bins of 1/32 from −5 to 5, with the rest in the outer two.
    let edge = |bin: usize| match bin {
        0 => f64::NEG_INFINITY,
        320 => f64::INFINITY,
        _ => bin as f64 / 32.0 - 5.0,
    };
    let (mut generator, mut counts) = (Generator::new(4), [0u32; 320]);
    for _ in 0..DRAWS {
        counts[(((generator.normal() + 5.0) * 32.0) as usize).min(319)] += 1;
    }
    let misfit = misfit(&counts, |bin| above(edge(bin)) - above(edge(bin + 1)));
    assert!(misfit.abs() < 4.0, "{misfit}");

    for outer in [1, 16, 32, 48, 64] {
        let expected = f64::from(DRAWS) * above(-edge(outer));
        for tail in [&counts[..outer], &counts[320 - outer..]] {
            let seen = f64::from(tail.iter().sum::<u32>());
            assert!((seen - expected).abs() < 4.0 * expected.sqrt(), "{seen} for {expected}");
        }
    }
}

#[test]
fn uniform_draws_are_even_and_so_are_their_pairs() {
    let (mut generator, mut pairs) = (Generator::new(5), [0u32; 16 * 7]);
    for _ in 0..1_000_000 {
        pairs[(generator.uniform() * 16.0) as usize * 7 + generator.below(7) as usize] += 1;
    }
    assert!(misfit(&pairs, |_| 1.0 / 112.0).abs() < 4.0);
    assert_eq!((generator.below(0), generator.below(1)), (0, 0));
}

#[test]
#[cfg(feature = "rand_core-0_10")]
fn the_rand_core_adapter_gives_the_same_stream_and_can_seed_a_generator() {
    let (mut direct, mut adapted) = (Generator::new(6), Generator::new(6));
    assert_eq!(rand_core::Rng::next_u64(&mut adapted), direct.next_u64());

    let Ok(mut seeded) = Generator::from_rand_core_0_10(&mut adapted);
    let [a, _, _, d] = [(); 4].map(|()| direct.next_u32());
    assert_eq!(seeded.next_u32(), a.wrapping_add(d).rotate_left(7).wrapping_add(a));
}

#[test]
fn the_surplus_is_the_remainder_of_two_to_the_64() {
    let mut generator = Generator::new(1);
    let drawn = (0..6400).map(|draw| (generator.next_u64() >> (draw % 64)).max(1));
    for bound in drawn.chain([1, 2, 3, (1 << 63) - 1, 1 << 63, (1 << 63) + 1, u64::MAX]) {
        assert_eq!(u128::from(super::surplus(bound)), (1 << 64) % u128::from(bound), "{bound}");
    }
}
