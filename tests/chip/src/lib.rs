//! Counts instructions on a core that QEMU emulates, and holds each count to its budget.
//!
//! `tests/bench` and the `bounds` suite run every `src/bin/count_*.rs` on a Cortex-M4F, and every
//! `src/bin/soft_*.rs` on a core without an FPU. To run one, use
//! `cargo run --release --bin count_scalars` in this folder.
#![no_std]

pub mod life;
pub mod models;

use core::hint::black_box;

pub use cortex_m_rt::entry;
pub use semihosting::{eprintln, println};

/// The rows of one program. Each is printed as `work`, `who`, `instructions` and `budget`, with
/// tabs between.
pub struct Table {
    over_budget: bool,
}

impl Table {
    /// Starts the counter, lets `fill` add the rows, and exits: with failure if any is over budget.
    pub fn run(fill: impl FnOnce(&mut Self)) -> ! {
        timer::start();
        let mut table = Self { over_budget: false };
        fill(&mut table);
        semihosting::process::exit(table.over_budget.into())
    }

    /// A count of ours, and the most that it may grow to.
    pub fn row(&mut self, work: impl core::fmt::Display, instructions: u32, budget: u32) {
        if instructions > budget {
            eprintln!("over budget: {work} takes {instructions} instructions, not {budget}");
            self.over_budget = true;
        }
        end_of_row();
        println!("{work}\tsdecert\t{instructions}\t{budget}");
    }

    /// Another library's count for the same `work`.
    pub fn peer(&mut self, work: impl core::fmt::Display, who: &str, instructions: u32) {
        end_of_row();
        println!("{work}\t{who}\t{instructions}\t");
    }
}

/// Runs `work` once, and returns its result and its instructions, less those of an empty call.
///
/// What `work` captures is hidden from the optimiser. Constants written inside it are not.
pub fn count<T>(work: impl FnOnce() -> T) -> (T, u32) {
    let ((), empty) = timed(|| ());
    start_of_count();
    let (result, instructions) = timed(work);
    end_of_count();
    (result, instructions.saturating_sub(empty))
}

#[inline(never)]
fn timed<T>(mut work: impl FnOnce() -> T) -> (T, u32) {
    let before = timer::now();
    black_box(&mut work);
    let result = work();
    black_box(&result);
    (result, timer::now().wrapping_sub(before))
}

/// The counts of many calls.
#[derive(Default)]
pub struct Tally {
    total: u64,
    calls: u64,
    worst: u32,
}

impl Tally {
    /// Runs `work` once, as [`count`] does.
    pub fn count<T>(&mut self, work: impl FnOnce() -> T) -> T {
        let (result, instructions) = count(work);
        self.total += u64::from(instructions);
        self.calls += 1;
        self.worst = self.worst.max(instructions);
        result
    }

    /// Rounded up.
    pub fn mean(&self) -> u32 {
        self.total.div_ceil(self.calls) as u32
    }

    pub fn worst(&self) -> u32 {
        self.worst
    }

    pub fn total(&self) -> u32 {
        self.total.try_into().expect("fewer than 2^32 instructions")
    }
}

// `tests/bench` finds these in QEMU's trace, to tell which divisions belong to which row. Their
// bodies differ so that the optimiser does not merge them.

#[inline(never)]
fn start_of_count() {
    black_box(1);
}

#[inline(never)]
fn end_of_count() {
    black_box(2);
}

#[inline(never)]
fn end_of_row() {
    black_box(3);
}

/// TIM2. QEMU feeds it 1 GHz, and `-icount shift=0` makes each instruction last 1 ns.
#[allow(unsafe_code, reason = "the timer's registers")]
mod timer {
    const CONTROL: *mut u32 = 0x4000_0000 as _;
    const COUNTER: *const u32 = 0x4000_0024 as _;
    const RELOAD: *mut u32 = 0x4000_002c as _;

    pub fn start() {
        // SAFETY: both chips have these registers, and nothing else uses the timer.
        unsafe {
            RELOAD.write_volatile(u32::MAX);
            CONTROL.write_volatile(1);
        }
    }

    #[inline(always)]
    pub fn now() -> u32 {
        // SAFETY: as above, and reading the counter changes nothing.
        unsafe { COUNTER.read_volatile() }
    }
}

#[allow(unsafe_code, reason = "cortex-m-rt requires it of this handler")]
#[cortex_m_rt::exception]
unsafe fn HardFault(frame: &cortex_m_rt::ExceptionFrame) -> ! {
    panic!("hard fault at {:#010x}", frame.pc())
}
