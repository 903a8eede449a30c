//! The buffer that an instruction's text is put together in.
//!
//! Each piece is copied at a fixed size, whatever its length, and the next one overwrites the
//! excess. That takes no loop and no call.

use super::{TextKind, TextSink};
use crate::instruction::table::{NAME_BYTES, Piece, Text};

/// A power of two that no instruction's text reaches.
const MAX_TEXT: usize = 512;

/// Room for any instruction's text; see [`write_text`](crate::instruction::Instruction::write_text).
pub type TextBuffer = [u8; MAX_TEXT + NAME_BYTES];

/// Hears where each piece of the text ends.
pub trait Listener {
    fn end(&mut self, kind: TextKind, buffer: &TextBuffer, length: usize);
}

/// For plain text.
impl Listener for () {
    #[inline]
    fn end(&mut self, _: TextKind, _: &TextBuffer, _: usize) {}
}

pub struct Styled<'a> {
    sink: &'a mut dyn TextSink,
    start: usize,
}

impl<'a> Styled<'a> {
    pub fn new(sink: &'a mut dyn TextSink) -> Self {
        Self { sink, start: 0 }
    }
}

impl Listener for Styled<'_> {
    fn end(&mut self, kind: TextKind, buffer: &TextBuffer, length: usize) {
        self.sink.write(kind, ascii(&buffer[self.start..length]));
        self.start = length;
    }
}

pub fn ascii(text: &[u8]) -> &str {
    str::from_utf8(text).expect("all names and digits are ASCII")
}

pub struct Line<'a, L> {
    buffer: &'a mut TextBuffer,
    length: usize,
    listener: L,
}

impl<'a, L: Listener> Line<'a, L> {
    #[inline]
    pub fn new(buffer: &'a mut TextBuffer, listener: L) -> Self {
        Self { buffer, length: 0, listener }
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.length
    }

    /// Ends a piece: all that was written since the last one.
    #[inline]
    pub fn end(&mut self, kind: TextKind) {
        self.end_at(kind, self.length);
    }

    /// Ends a piece before some of what has been written.
    #[inline]
    pub fn end_at(&mut self, kind: TextKind, length: usize) {
        self.listener.end(kind, self.buffer, length);
    }

    /// Writes the first `length` of `bytes`.
    #[inline]
    pub fn put<const N: usize>(&mut self, bytes: &[u8; N], length: usize) {
        debug_assert!(self.length + length < MAX_TEXT);
        // The remainder changes nothing, but spares a bounds check.
        self.buffer[self.length % MAX_TEXT..][..N].copy_from_slice(bytes);
        self.length += length;
    }

    /// Leaves out the piece's first `start` bytes.
    #[inline(always)]
    pub fn piece_from(&mut self, piece: &Piece, start: usize) {
        let [.., length] = *piece;
        self.buffer[self.length % MAX_TEXT..][..piece.len() - start]
            .copy_from_slice(&piece[start..]);
        self.length += usize::from(length) - start;
    }

    #[inline]
    pub fn name(&mut self, name: Text) {
        self.put(name.padded(), name.len());
    }

    #[inline]
    pub fn text(&mut self, text: &str) {
        self.buffer[self.length % MAX_TEXT..][..text.len()].copy_from_slice(text.as_bytes());
        self.length += text.len();
    }

    #[inline]
    pub fn punctuation(&mut self, text: &str) {
        self.text(text);
        self.end(TextKind::Punctuation);
    }

    /// What comes before an operand.
    #[inline]
    pub fn separator(&mut self, is_first: bool) {
        let (bytes, length) = if is_first { (b"  ", 1) } else { (b", ", 2) };
        self.put(bytes, length);
        self.end(TextKind::Punctuation);
    }

    #[inline]
    pub fn decimal(&mut self, number: i64) {
        self.put(b"-", usize::from(number < 0));
        self.digits(number.unsigned_abs());
    }

    #[inline]
    fn digits(&mut self, number: u64) {
        match small_digits(number) {
            Some(digits) => self.put(digits, digits[3].into()),
            None => self.many_digits(number),
        }
    }

    fn many_digits(&mut self, number: u64) {
        let limit = SMALL_NUMBERS.len() as u64;
        self.digits(number / limit);
        let last = (number % limit) as usize;
        self.put(&[last / 100, last / 10 % 10, last % 10].map(|digit| b'0' + digit as u8), 3);
    }

    /// With `0x`, after any sign.
    #[inline]
    pub fn signed_hex(&mut self, number: i64) {
        self.put(b"-", usize::from(number < 0));
        self.hex(number.unsigned_abs());
    }

    /// With `0x`.
    #[inline]
    pub fn hex(&mut self, number: u64) {
        let digits_of = |part: u32| (part | 1).ilog2() / 4 + 1;
        let (high, low) = ((number >> 32) as u32, number as u32);
        if high == 0 {
            self.padded_hex(low, digits_of(low));
        } else {
            self.padded_hex(high, digits_of(high));
            self.put(&hex_digits(low), 8);
        }
    }

    /// With `0x`, in 1 to 8 digits.
    #[inline]
    pub fn padded_hex(&mut self, number: u32, digits: u32) {
        self.text("0x");
        self.put(&hex_digits(number << (4 * (8 - digits))), digits as usize);
    }
}

/// The digits of a number below 1,000, with their count in the last byte.
#[inline]
pub fn small_digits(number: u64) -> Option<&'static [u8; 4]> {
    SMALL_NUMBERS.get(usize::try_from(number).ok()?)
}

#[inline]
pub fn hex_digits(number: u32) -> [u8; 8] {
    let pairs = number.to_be_bytes().map(|byte| HEX_PAIRS[usize::from(byte)]);
    *pairs.as_flattened().first_chunk().expect("four pairs")
}

static HEX_PAIRS: [[u8; 2]; 256] = {
    const DIGITS: &[u8; 16] = b"0123456789abcdef";
    let mut pairs = [[0; 2]; 256];
    let mut byte = 0;
    while byte < pairs.len() {
        pairs[byte] = [DIGITS[byte / 16], DIGITS[byte % 16]];
        byte += 1;
    }
    pairs
};

/// The digits of each number, with their count in the last byte.
static SMALL_NUMBERS: [[u8; 4]; 1000] = {
    let mut texts = [[0; 4]; 1000];
    let mut number = 0;
    while number < texts.len() {
        let [hundreds, tens, ones] = [
            b'0' + (number / 100) as u8,
            b'0' + (number / 10 % 10) as u8,
            b'0' + (number % 10) as u8,
        ];
        texts[number] = match number {
            0..10 => [ones, 0, 0, 1],
            10..100 => [tens, ones, 0, 2],
            _ => [hundreds, tens, ones, 3],
        };
        number += 1;
    }
    texts
};
