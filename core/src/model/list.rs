//! A list that a `const` chain can build.

/// Counts what it cannot hold, so that the chain fails only when it is checked.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct List<T, const N: usize> {
    items: [T; N],
    pub len: usize,
}

impl<T: Copy, const N: usize> List<T, N> {
    pub const fn empty(filler: T) -> Self {
        Self { items: [filler; N], len: 0 }
    }

    pub const fn push(&mut self, item: T) {
        self.set(self.len, item);
    }

    /// Replaces an item, or adds the next.
    pub const fn set(&mut self, index: usize, item: T) {
        if index < N {
            self.items[index] = item;
        }
        if index >= self.len {
            self.len = self.len.saturating_add(1);
        }
    }

    #[inline]
    pub fn as_slice(&self) -> &[T] {
        &self.items[..self.len.min(N)]
    }

    /// False too if an item was lost.
    pub fn all(&self, holds: impl Fn(&T) -> bool) -> bool {
        self.len <= N && self.as_slice().iter().all(holds)
    }
}
