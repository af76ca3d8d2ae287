//! A blob's lags, in the core's steppers.

use sdecert_core::blob::{Blob, Dynamics};
use sdecert_core::gaussian::Gaussian;
use sdecert_core::model::Signal;
use sdecert_core::random::Generator;
use sdecert_core::sde::{Propagator, Simulator};

use crate::support::assert_close;

/// `dx = lag(P, 8) dt` and `dy = lag(x, 2) dt`, as a blob.
fn lagged() -> Dynamics<Vec<u8>> {
    let text = "[time]\ncolumn = 't'\nperiod = 1\n[inputs.P]\nvalue = '0'\n\
                [states.x]\ndrift = 'lag(P, 8)'\n[states.y]\ndrift = 'lag(x, 2)'\n";
    let blob =
        sdecert::internals::model::parse("lagged", text).unwrap().compile_simulation().unwrap();
    Blob::parse(blob).unwrap().dynamics().unwrap()
}

#[test]
fn a_blobs_lags_are_followed_unasked_and_may_still_be_added_by_hand() {
    let mut generator = Generator::new(6);
    let mut unasked = Simulator::new(lagged(), [0.0; 2]).unwrap().with_inputs(&[1.0]).unwrap();
    let by_hand = unasked.clone().with_lag(Signal::Input(0), 8.0).unwrap();
    let mut by_hand = by_hand.with_lag(Signal::State(0), 2.0).unwrap();
    let mut law = Propagator::new(lagged(), &Gaussian::point([0.0; 2]).unwrap()).unwrap();
    law.set_inputs(&[1.0]).unwrap();
    let (mut x, mut y, mut slow_x) = (0.0, 0.0, 0.0);
    for step in 0..20 {
        (x, y) = (x + 5.0 - 4.0 * (-f64::from(step) / 8.0).exp(), y + slow_x);
        slow_x = x + (-0.5f64).exp() * (slow_x - x);
        unasked.step_towards(&[5.0], 1.0, &mut generator).unwrap();
        by_hand.step_towards(&[5.0], 1.0, &mut generator).unwrap();
        law.set_inputs(&[5.0]).unwrap();
        law.step(1.0).unwrap();
        for found in [unasked.state(), by_hand.state(), law.moments().mean] {
            assert_close(found[0], x, 1e-5 * x);
            assert_close(found[1], y, 1e-5 * x * x);
        }
    }
}
