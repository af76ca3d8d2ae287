//! Loops that are written out when the build is optimised for speed. No result depends on it.
//!
//! In a triangular loop nest this makes the inner bounds constant. Left to itself, the compiler
//! spends more instructions there on loop control than on arithmetic.

/// `for i in 0..D { body(i) }`, written out up to `D = 8`.
#[inline(always)]
pub(crate) fn each_index<const D: usize>(mut body: impl FnMut(usize)) {
    if const { cfg!(optimised_for_speed) && D <= 8 } {
        macro_rules! written_out {
            ($($i:literal)*) => { $(if const { $i < D } { body($i) })* };
        }
        written_out!(0 1 2 3 4 5 6 7);
    } else {
        for i in 0..D {
            body(i);
        }
    }
}

/// `body(i, j)` for every `i < j < D`. Written out for three rows, which then stay in registers.
#[inline(always)]
pub(super) fn each_pair<const D: usize>(mut body: impl FnMut(usize, usize)) {
    if const { cfg!(optimised_for_speed) && D == 3 } {
        body(0, 1);
        body(0, 2);
        body(1, 2);
    } else {
        for i in 0..D {
            for j in i + 1..D {
                body(i, j);
            }
        }
    }
}

/// `unrolled!(for i in 0..D { .. })` is that loop through [`each_index`].
macro_rules! unrolled {
    (for $i:ident in 0..$d:ident $body:block) => {
        $crate::linalg::each_index::<$d>(
            #[inline(always)]
            |$i| $body,
        )
    };
}
pub(crate) use unrolled;

/// `below_diagonal!(for (i, j) in D { .. })` visits every `j < i < D`, row by row, in the same way.
macro_rules! below_diagonal {
    (for ($i:ident, $j:ident) in $d:ident $body:block) => {
        $crate::linalg::unrolled!(for $i in 0..$d {
            $crate::linalg::unrolled!(for $j in 0..$d {
                if $j < $i $body
            })
        })
    };
}
pub(super) use below_diagonal;
