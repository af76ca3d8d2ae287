//! The monitor of a filter model that is loaded at run time, for the link and the C library.

use super::{Filtering, HoldsWindows, Monitor};
use crate::blob::{Blob, BlobError, Equations};
use crate::forecast::Outcome;
use crate::learn::{Closed, DynWindows, FilterWindows, Physical};
use crate::system::MAX_SENSORS;

/// It is built [idle](Monitor::idle_filtering), and begins once its windows are loaded.
pub type AnyFilterMonitor<B, L, S> = Monitor<(), L, S, Filtering<AnyWindows<B>>>;

/// [`FilterWindows`] of as many states as their blob has. They keep each sensor's last window
/// until it is taken, since a host replays the certified ones.
#[derive(Debug, Clone)]
pub struct AnyWindows<B> {
    size: Size<B>,
    last: [Option<Linearised>; MAX_SENSORS],
}

/// One window of one sensor. All of it is a function of the stream alone.
#[derive(Debug, Clone, Copy, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Linearised {
    /// Whether the next certificate will cover it.
    pub sampled: bool,
    /// The error of the forecast really made, and the row: `None` is a miss for every forecast.
    pub row: Option<(f32, Physical, f32)>,
    /// The reading that opened it.
    pub start: f32,
}

macro_rules! sizes {
    ($($name:ident = $states:literal),*) => {
        #[derive(Debug, Clone)]
        #[allow(clippy::large_enum_variant, reason = "there is no heap to box them on")]
        enum Size<B> {
            $($name(FilterWindows<Equations<B, $states>, $states>)),*
        }

        impl<B: AsRef<[u8]> + 'static> AnyWindows<B> {
            /// Takes another model, and keeps a copy of its blob. Its monitor must then begin anew.
            pub fn load(&mut self, blob: Blob<impl AsRef<[u8]>>) -> Result<(), BlobError>
            where
                B: for<'a> TryFrom<&'a [u8]>,
            {
                self.last = [None; _];
                match blob.filter_states()? {
                    $($states => load(blob.bytes(), |model| self.size = Size::$name(FilterWindows::idle(model))),)*
                    found => Err(BlobError::States { found }),
                }
            }
        }

        impl<B: AsRef<[u8]> + 'static> HoldsWindows for AnyWindows<B> {
            type Windows = dyn DynWindows;

            fn get(&self) -> &Self::Windows {
                match &self.size {
                    $(Size::$name(windows) => windows),*
                }
            }

            fn get_mut(&mut self) -> &mut Self::Windows {
                match &mut self.size {
                    $(Size::$name(windows) => windows),*
                }
            }

            fn note(&mut self, sensor: usize, closed: &Closed, outcome: &Outcome, sampled: bool) {
                let row = outcome.is_finite().then_some((closed.error, outcome.features, outcome.change));
                self.last[sensor % MAX_SENSORS] = Some(Linearised { sampled, row, start: closed.start });
            }
        }
    };
}
sizes!(One = 1, Two = 2, Three = 3, Four = 4, Five = 5, Six = 6);

/// In three calls, since each move leaves a copy of the model or its windows on the stack.
#[inline(never)]
fn load<B: AsRef<[u8]> + for<'a> TryFrom<&'a [u8]>, const N: usize>(
    blob: &[u8],
    keep: impl FnOnce(Equations<B, N>),
) -> Result<(), BlobError> {
    #[inline(never)]
    fn apart<T>(step: impl FnOnce() -> T) -> T {
        step()
    }
    let copy = || B::try_from(blob).map_err(|_| BlobError::TooLarge);
    let mut model = apart(|| Blob::parse(copy()?)?.equations().map(Some));
    let model = model.as_mut().map_err(|error| *error)?;
    apart(|| model.take().map(keep));
    Ok(())
}

impl<B: AsRef<[u8]>> AnyWindows<B> {
    /// Of no model. `bytes` may be anything.
    #[inline(always)]
    pub fn empty(bytes: B) -> Self {
        Self { size: Size::One(FilterWindows::idle(Equations::empty(bytes))), last: [None; _] }
    }

    /// The window that a sensor has closed since this was last asked.
    pub fn take(&mut self, sensor: usize) -> Option<Linearised> {
        self.last.get_mut(sensor)?.take()
    }
}
