//! Files of `models/`, each as generated code and as a blob. `build.rs` compiles them.

macro_rules! models {
    ($($name:ident),*) => {$(
        pub mod $name {
            include!(concat!(env!("OUT_DIR"), "/", stringify!($name), ".rs"));

            pub const BLOB: &[u8] =
                include_bytes!(concat!(env!("OUT_DIR"), "/", stringify!($name), ".blob"));
        }
    )*};
}

models!(battery, cell, chain, motor);
