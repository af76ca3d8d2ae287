//! A seed from the chip's random number generator, checked as RM0090 asks in section 24.3.

/// The bits of the status register: DRDY, and CECS, SECS, CEIS and SEIS. The last two remember an
/// error of the clock or of the noise source that has since passed.
const READY: u32 = 1;
const ERRORS: u32 = 0b110_0110;

/// A word takes 40 cycles of the generator's clock.
const MOST_POLLS: u32 = 1000;

/// `status` and `data` read those registers. The first word serves only to be compared with the next.
pub fn seed(mut status: impl FnMut() -> u32, mut data: impl FnMut() -> u32) -> Option<u64> {
    let mut word = || {
        let settled =
            (0..MOST_POLLS).map(|_| status()).find(|bits| bits & (READY | ERRORS) != 0)?;
        (settled & ERRORS == 0).then(&mut data)
    };
    let (first, high, low) = (word()?, word()?, word()?);
    (first != high && high != low).then_some(u64::from(high) << 32 | u64::from(low))
}
