//! The origin of each word of some functions.

use std::ops::Range;

use super::{Function, NONE};

pub(super) const WORD_BYTES: u64 = 4;

#[derive(Debug)]
pub(super) struct Words {
    /// In order, and apart from each other.
    pieces: Vec<Piece>,
    /// The two parts of each word's [`Origin`](super::Origin). `calls` is empty if they are not read.
    lines: Vec<u32>,
    calls: Vec<u32>,
    /// The piece that was marked last, which most often is the next one too.
    latest: Piece,
}

#[derive(Clone, Copy)]
pub(super) enum Part {
    Line,
    Call,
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
    pub fn of(functions: &[&Function], with_calls: bool) -> Self {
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
        let (lines, calls) = (vec![NONE; count], vec![NONE; if with_calls { count } else { 0 }]);
        Self { pieces, lines, calls, latest: Piece::default() }
    }

    fn overlapping<'a>(pieces: &'a [Piece], positions: &Range<u64>) -> &'a [Piece] {
        let later = &pieces[pieces.partition_point(|piece| piece.end <= positions.start)..];
        &later[..later.partition_point(|piece| piece.start < positions.end)]
    }

    /// From the first word to the last.
    pub fn span(&self) -> Range<u64> {
        self.pieces
            .first()
            .zip(self.pieces.last())
            .map_or(0..0, |(first, last)| first.start..last.end)
    }

    pub fn has_any_of(&self, positions: &Range<u64>) -> bool {
        !Self::overlapping(&self.pieces, positions).is_empty()
    }

    /// Sets one part of the words at `positions`, and gives their number.
    #[inline(always)]
    pub fn mark(&mut self, positions: Range<u64>, part: Part, index: u32) -> usize {
        let all = match part {
            Part::Line => &mut self.lines,
            Part::Call => &mut self.calls,
        };
        let mut fill = |piece: Piece| {
            let words = &mut all[piece.words(&positions)];
            words.fill(index);
            words.len()
        };
        if self.latest.start <= positions.start && positions.end <= self.latest.end {
            return fill(self.latest);
        }
        let mut count = 0;
        for &piece in Self::overlapping(&self.pieces, &positions) {
            count += fill(piece);
            self.latest = piece;
        }
        count
    }

    /// Its lines and its calls, which are empty for a function that is not among them.
    pub fn of_function(&self, function: &Function) -> (&[u32], &[u32]) {
        let positions = function.positions();
        let words = match Self::overlapping(&self.pieces, &positions) {
            [piece] if piece.start <= positions.start => piece.words(&positions),
            _ => 0..0,
        };
        (&self.lines[words.clone()], self.calls.get(words).unwrap_or_default())
    }
}
