//! The test of `docs/guide/testing.md`.

use proptest::{prelude::*, test_runner::RngSeed::Fixed};
proptest! {
    #![proptest_config(ProptestConfig { cases: 16, max_shrink_iters: 500, rng_seed: Fixed(1), ..Default::default() })]
    #[test]
    fn the_device_serves_my_model(stream in sdecert::strategies::streams("../models/heater.toml")) {
        stream.check_reference()?;
        stream.check_saved_state()?;
        stream.check_certificate()?;
    }
}
