//! What happens to the readings over one stretch of a stream.

use proptest::prelude::*;
use proptest::strategy::Union;

use crate::model::Model;

/// A way in which real readings differ from a model's.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Mishap {
    /// Each time stamp is off by up to 0.45 periods.
    Jitter,
    /// Up to 100 rows in a row are lost, or lack the value of one sensor or input.
    Gap,
    /// One reading is off by up to 1000 times its sensor's tolerance, or else its noise.
    Glitch,
    /// For a while a sensor is stuck, or is biased by up to 10 times its tolerance, or else its
    /// noise; or the inputs are logged at between half and twice their values.
    Fault,
}

/// A row's columns are its sensors, and then its inputs. Whole numbers shrink in few steps.
#[derive(Debug, Clone, Copy)]
pub enum Episode {
    Calm { rows: usize },
    Jitter { rows: usize, percent: u8 },
    Gap { rows: usize },
    Missing { rows: usize, column: usize },
    Glitch { sensor: usize, size: i32 },
    Bias { rows: usize, sensor: usize, size: i32 },
    Stuck { rows: usize, sensor: usize },
    Gain { rows: usize, percent: u8 },
}

impl Episode {
    /// Half are calm, and all shrink towards a calm one of a single row.
    pub fn any(model: &Model, mishaps: &[Mishap], longest: usize) -> BoxedStrategy<Self> {
        let (rows, lost) = (|| 1..=longest, || 1..=longest.min(100));
        let (sensor, column) = (|| 0..model.measured().len(), || 0..model.origins().len());
        let calm = rows().prop_map(|rows| Self::Calm { rows }).boxed();
        let of = |mishap: &Mishap| match mishap {
            Mishap::Jitter => (rows(), 1..=45u8)
                .prop_map(|(rows, percent)| Self::Jitter { rows, percent })
                .boxed(),
            Mishap::Gap => prop_oneof![
                lost().prop_map(|rows| Self::Gap { rows }),
                (lost(), column()).prop_map(|(rows, column)| Self::Missing { rows, column }),
            ]
            .boxed(),
            Mishap::Glitch => (sensor(), prop_oneof![-10..=10, -1000..=1000])
                .prop_map(|(sensor, size)| Self::Glitch { sensor, size })
                .boxed(),
            Mishap::Fault => prop_oneof![
                (rows(), sensor(), -10..=10).prop_map(|(rows, sensor, size)| Self::Bias {
                    rows,
                    sensor,
                    size
                }),
                (rows(), sensor()).prop_map(|(rows, sensor)| Self::Stuck { rows, sensor }),
                (rows(), -50..=100i16)
                    .prop_map(|(rows, off)| Self::Gain { rows, percent: (100 + off) as u8 }),
            ]
            .boxed(),
        };
        let others = mishaps.iter().map(|mishap| (1, of(mishap)));
        Union::new_weighted(
            [(mishaps.len().max(1) as u32, calm)].into_iter().chain(others).collect(),
        )
        .boxed()
    }

    pub fn rows(self) -> usize {
        match self {
            Self::Glitch { .. } => 1,
            Self::Calm { rows }
            | Self::Jitter { rows, .. }
            | Self::Gap { rows }
            | Self::Missing { rows, .. }
            | Self::Bias { rows, .. }
            | Self::Stuck { rows, .. }
            | Self::Gain { rows, .. } => rows,
        }
    }
}
