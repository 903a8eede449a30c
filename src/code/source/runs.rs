//! Values that each hold for a stretch of code.

/// Each value holds from its position to that of the next. The default holds before the first, and
/// wherever nothing is known.
///
/// They are added a piece of code at a time, which is then kept or dropped.
#[derive(Debug, Default)]
pub(super) struct Runs<T> {
    runs: Vec<(u64, T)>,
    /// How many belong to pieces that were kept.
    kept: usize,
}

impl<T: Copy + Default + PartialEq> Runs<T> {
    /// Of a piece's runs at one position, the last counts.
    #[inline]
    pub fn push(&mut self, position: u64, value: T) {
        match self.runs[self.kept..].last_mut() {
            Some(last) if last.0 == position => last.1 = value,
            _ => self.runs.push((position, value)),
        }
    }

    pub fn keep_piece(&mut self, end: u64) {
        self.push(end, T::default());
        self.kept = self.runs.len();
    }

    pub fn drop_piece(&mut self) {
        self.runs.truncate(self.kept);
    }

    /// Needed once all are added. Where one piece ends and another starts, the start comes last.
    pub fn sort(&mut self) {
        let order = |&(position, value): &(u64, T)| (position, value != T::default());
        // Even where all is in order, a sort would allocate.
        if !self.runs.is_sorted_by_key(order) {
            self.runs.sort_by_key(order);
        }
    }

    pub fn at(&self, position: u64) -> T {
        let started = self.runs.partition_point(|&(start, _)| start <= position);
        self.runs[..started].last().map_or_else(T::default, |&(_, value)| value)
    }
}
