//! Maps, geodesics and barycentres.

use std::cell::Cell;

use proptest::prelude::*;
use sdecert::reference::gaussian::Gaussian as Reference;
use sdecert::strategies::{self, Shape};
use sdecert_core::gaussian::{Gaussian, GeometryError};

use crate::support::{
    any_gaussian, any_pair, assert_close, assert_entries, assert_moments, for_all, scale, widen,
};

#[test]
fn the_map_is_the_references_and_carries_the_source_onto_the_target() {
    for_all(1000, strategies::pair::<4>(Shape::WellConditioned), |(p, q)| {
        let map = p.transport_to(&q).unwrap();
        let exact = Reference::from(&p).transport_to(&(&q).into()).unwrap();
        assert_entries(&widen(map.matrix().as_flattened()), &exact.concat(), 2e-5);
        assert_eq!(map.apply(p.mean()), *q.mean());
        let image = |j| map.apply(&std::array::from_fn(|i| p.mean()[i] + p.factor()[i][j]));
        let factor = std::array::from_fn(|i| std::array::from_fn(|j| image(j)[i] - q.mean()[i]));
        assert_moments(&Gaussian::from_factor(*q.mean(), factor).unwrap(), &(&q).into(), 2e-5);
    });
}

#[test]
fn geodesics_have_constant_speed() {
    fn check<const D: usize>() {
        for_all(1000, (any_pair::<D>(), 0f32..=1.0, 0f32..=1.0), |((p, q), s, t)| {
            let (exact_p, exact_q) = (Reference::from(&p), Reference::from(&q));
            let (length, size) = (exact_p.w2(&exact_q), scale(&exact_p, &exact_q));
            let path = p.geodesic_to(&q).unwrap();
            let at = |time| Reference::from(&path.at(time).unwrap());
            assert_close(at(s).w2(&at(t)), f64::from((s - t).abs()) * length, 2e-6 * size);
            assert_close(at(1.0).w2(&exact_q), 0.0, 2e-6 * size);
            assert_eq!(path.at(0.0), Ok(p));
        });
    }
    check::<2>();
    check::<4>();
    check::<8>();
}

#[test]
fn the_barycentre_matches_the_reference() {
    let member = (0.1f32..5.0, strategies::gaussian::<4>(Shape::WellConditioned));
    for_all(200, prop::collection::vec(member, 1..12), |members| {
        let exact: Vec<_> = members.iter().map(|(w, g)| (f64::from(*w), g.into())).collect();
        let expected = Reference::barycentre(&exact).unwrap();
        assert_moments(&Gaussian::barycentre(&members).unwrap(), &expected, 1e-5);
    });
}

#[test]
fn the_barycentre_of_two_lies_on_their_geodesic() {
    for shape in [Shape::WellConditioned, Shape::IllConditioned, Shape::MixedUnits] {
        for_all(300, (strategies::pair::<4>(shape), 0.05f32..0.95), |((p, q), t)| {
            let (exact_p, exact_q) = (Reference::from(&p), Reference::from(&q));
            let centre = Gaussian::barycentre(&[(1.0 - t, p), (t, q)]).unwrap();
            let miss = exact_p.geodesic_to(&exact_q, t.into()).w2(&(&centre).into());
            assert_close(miss, 0.0, 1e-4 * scale(&exact_p, &exact_q));
        });
    }
}

#[test]
fn the_barycentre_settles_when_the_members_share_mixed_units() {
    let members = prop::collection::vec(strategies::gaussian::<4>(Shape::WellConditioned), 3..6);
    for_all(300, (members, prop::array::uniform4(-4f32..4.0)), |(members, powers)| {
        let in_units = |member: &Gaussian<4>| {
            let factor =
                std::array::from_fn(|i| member.factor()[i].map(|x| x * 10f32.powf(powers[i])));
            (1.0, Gaussian::from_factor([0.0; 4], factor).unwrap())
        };
        let members: Vec<_> = members.iter().map(in_units).collect();
        let centre = Gaussian::barycentre(&members).unwrap();
        // At the barycentre, and only there, the maps to the members average to the identity.
        for i in 0..4 {
            let stretch =
                |(_, member): &(f32, _)| centre.transport_to(member).unwrap().matrix()[i][i];
            assert_close(
                members.iter().map(stretch).sum::<f32>() / members.len() as f32,
                1.0,
                1e-3,
            );
        }
    });
}

#[test]
fn the_barycentre_of_any_shapes_is_refused_or_beats_each_member() {
    let settled = Cell::new(0);
    for_all(200, prop::collection::vec(any_gaussian::<4>(), 1..6), |gaussians| {
        let members: Vec<_> = gaussians.iter().map(|&gaussian| (1.0, gaussian)).collect();
        let centre = match Gaussian::barycentre(&members) {
            Ok(centre) => centre,
            Err(error) => return assert_eq!(error, GeometryError::NoConvergence),
        };
        settled.set(settled.get() + 1);
        let cost = |centre: &Gaussian<4>| {
            let squares = gaussians.iter().map(|g| Reference::from(g).w2(&centre.into()).powi(2));
            squares.sum::<f64>().sqrt()
        };
        for member in &gaussians {
            assert!(cost(&centre) <= cost(member) + 1e-5 * Reference::from(member).spread());
        }
    });
    assert!(settled.get() >= 180, "only {} settled", settled.get());
}
