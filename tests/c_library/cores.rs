//! The examples, built through the CMake package, give the host's bits on every core.

use crate::package::{ON_THE_HOST, example};

macro_rules! cores {
    ($($name:ident: $core:literal,)*) => {$(
        #[test]
        #[ignore = "needs further archives, compilers and emulators"]
        fn $name() {
            assert_eq!(example($core, &[]), *ON_THE_HOST);
        }
    )*};
}

cores! {
    cortex_m0: "m0",
    cortex_m4f: "m4f",
    cortex_m4f_with_softfp: "m4f-softfp",
    cortex_m7: "m7",
    cortex_m33: "m33",
    rv32imac: "rv32",
}
