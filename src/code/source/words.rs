//! The origin of each word of some functions.

use std::ops::Range;

use super::{Function, Origin};

pub(super) const WORD_BYTES: u64 = 4;

#[derive(Debug)]
pub(super) struct Words {
    /// In order, and apart from each other.
    pieces: Vec<Piece>,
    origins: Vec<Origin>,
    /// The piece that was marked last, which most often is the next one too.
    latest: Piece,
}

/// Functions that follow one another, with the padding between them.
#[derive(Clone, Copy, Debug, Default)]
struct Piece {
    start: u64,
    end: u64,
    first_word: usize,
}

impl Piece {
    /// The indexes of the words that start at these positions.
    #[inline]
    fn words(self, positions: &Range<u64>) -> Range<usize> {
        let word = |position: u64| {
            let offset = position.max(self.start).min(self.end) - self.start;
            self.first_word + offset.div_ceil(WORD_BYTES) as usize
        };
        let (start, end) = (word(positions.start), word(positions.end));
        start..end.max(start)
    }
}

impl Words {
    pub fn of(functions: &[&Function]) -> Self {
        const MOST_PADDING: u64 = 256;
        let mut ranges: Vec<_> = functions.iter().map(|function| function.positions()).collect();
        ranges.sort_by_key(|range| range.start);
        let (mut pieces, mut count) = (Vec::<Piece>::new(), 0);
        for Range { start, end } in ranges {
            match pieces.last_mut() {
                Some(last) if start.saturating_sub(last.end) < MOST_PADDING => {
                    last.end = end.max(last.end)
                }
                _ => pieces.push(Piece { start, end, first_word: count }),
            }
            count = pieces.last().map_or(0, |last| last.words(&(0..u64::MAX)).end);
        }
        Self { pieces, origins: vec![Origin::default(); count], latest: Piece::default() }
    }

    fn overlapping<'a>(pieces: &'a [Piece], positions: &Range<u64>) -> &'a [Piece] {
        let later = &pieces[pieces.partition_point(|piece| piece.end <= positions.start)..];
        &later[..later.partition_point(|piece| piece.start < positions.end)]
    }

    pub fn has_any_of(&self, positions: &Range<u64>) -> bool {
        !Self::overlapping(&self.pieces, positions).is_empty()
    }

    /// Calls `change` on the words at `positions`, and gives their number.
    #[inline]
    pub fn mark(&mut self, positions: Range<u64>, change: impl Fn(&mut Origin)) -> usize {
        if self.latest.start <= positions.start && positions.end <= self.latest.end {
            return self.origins[self.latest.words(&positions)].iter_mut().map(change).count();
        }
        let mut count = 0;
        for &piece in Self::overlapping(&self.pieces, &positions) {
            count += self.origins[piece.words(&positions)].iter_mut().map(&change).count();
            self.latest = piece;
        }
        count
    }

    /// Empty for a function that is not among them.
    pub fn of_function(&self, function: &Function) -> &[Origin] {
        let positions = function.positions();
        match Self::overlapping(&self.pieces, &positions) {
            [piece] if piece.start <= positions.start => &self.origins[piece.words(&positions)],
            _ => &[],
        }
    }
}
