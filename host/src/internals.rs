//! The private items that this repository's tests and fuzz targets use. Not part of the API.

pub mod device {
    pub use crate::device::{Connection, Local, Options, Port, Qemu};
}
pub mod failure {
    pub use crate::failure::{Failure, Result};
}
pub mod log {
    pub use crate::log::{
        Cause, Column, DecimalMark, Hold, Outline, Reader, Row, Spec, Step, Summary, TimeUnit,
        check_format,
    };
    pub use crate::text::encoding;
}
pub mod model {
    pub use crate::model::{Initial, Model, Values, band_misses, delta, fuzz, load, parse};
}
pub mod output {
    pub use crate::output::report::{Axis, Chart, Page, Series, Share, Tone};
    pub use crate::output::{File, write};
}
