//! The buffer that a listing is written into.

use std::fmt;

use crate::cli::render::{Look, Tone};
use crate::instruction::{Instruction, TextBuffer, TextCache, hex_digits, small_digits};

const PAGE_BYTES: usize = 512 << 10;

pub type Buffer = Box<[u8; PAGE_BYTES]>;

/// Takes a buffer and how much of it is text, and may put another in its place.
pub type HandOver<'a> = &'a mut dyn FnMut(&mut Buffer, usize);

pub fn new_buffer() -> Buffer {
    vec![0; PAGE_BYTES].try_into().expect("it has that length")
}

/// A buffer that is handed over whenever it is full.
///
/// Short pieces are copied at a fixed size, and the next one overwrites the excess. That takes no
/// loop and no call.
pub struct Page<'a> {
    buffer: Buffer,
    used: usize,
    texts: &'a mut TextCache,
    hand_over: HandOver<'a>,
}

impl<'a> Page<'a> {
    pub fn new(buffer: Buffer, texts: &'a mut TextCache, hand_over: HandOver<'a>) -> Self {
        Self { buffer, used: 0, texts, hand_over }
    }

    /// Gives the buffer that is left over.
    pub fn finish(mut self) -> Buffer {
        if self.used > 0 {
            self.turn();
        }
        self.buffer
    }

    #[cold]
    fn turn(&mut self) {
        (self.hand_over)(&mut self.buffer, std::mem::take(&mut self.used));
    }

    /// Lends `write` the next `N` bytes, and keeps as many as it returns.
    #[inline(always)]
    fn fill<const N: usize>(
        &mut self,
        write: impl FnOnce(&mut [u8; N], &mut TextCache) -> usize,
    ) -> usize {
        let mut used = self.used;
        if used > PAGE_BYTES - N {
            self.turn();
            used = 0;
        }
        let length =
            write(self.buffer[used..].first_chunk_mut().expect("there is room"), self.texts);
        self.used = used + length;
        length
    }

    /// Writes the first `length` of `bytes`.
    #[inline(always)]
    pub fn put<const N: usize>(&mut self, bytes: &[u8; N], length: usize) {
        self.fill(|room, _| {
            *room = *bytes;
            length
        });
    }

    #[inline(always)]
    pub fn fixed<const N: usize>(&mut self, bytes: &[u8; N]) {
        self.put(bytes, N);
    }

    /// The same for `length` of `bytes`, which is quick if that is at most `N` and they are not.
    #[inline(always)]
    pub fn start_of<const N: usize>(&mut self, bytes: &[u8], length: usize) {
        match bytes.first_chunk::<N>() {
            Some(chunk) if length <= N => self.put(chunk, length),
            _ => self.text(&bytes[..length]),
        }
    }

    pub fn text(&mut self, text: impl AsRef<[u8]>) {
        let mut rest = text.as_ref();
        while let Some((fitting, later)) = rest.split_at_checked(PAGE_BYTES - self.used) {
            self.buffer[self.used..].copy_from_slice(fitting);
            self.used = PAGE_BYTES;
            self.turn();
            rest = later;
        }
        self.buffer[self.used..][..rest.len()].copy_from_slice(rest);
        self.used += rest.len();
    }

    /// At most 48.
    #[inline(always)]
    pub fn spaces(&mut self, count: usize) {
        self.put(&[b' '; 48], count.min(48));
    }

    #[inline]
    pub fn decimal(&mut self, number: u64) {
        match small_digits(number) {
            Some(digits) => self.put(digits, digits[3].into()),
            None => self.text(itoa::Buffer::new().format(number)),
        }
    }

    /// The last `digits` of the number, from 1 to 16, with up to 4 spaces on each side.
    #[inline(always)]
    pub fn hex(&mut self, before: usize, number: u64, digits: usize, after: usize) {
        let digits = digits.min(16);
        let number = number << (4 * (16 - digits));
        self.fill(
            #[inline(always)]
            |room: &mut [u8; 24], _| {
                room[..4].fill(b' ');
                room[before..][..8].copy_from_slice(&hex_digits((number >> 32) as u32));
                if digits > 8 {
                    room[before + 8..][..8].copy_from_slice(&hex_digits(number as u32));
                }
                room[before + digits..][..4].fill(b' ');
                before + digits + after
            },
        );
    }

    /// Writes LLVM's text for it, or the start of that which `kept` measures. Gives the length.
    #[inline(always)]
    pub fn instruction(
        &mut self,
        instruction: &Instruction,
        kept: impl FnOnce(&[u8]) -> usize,
    ) -> usize {
        self.fill(
            #[inline(always)]
            |room: &mut TextBuffer, texts| {
                let length = texts.write_text(instruction, room);
                kept(&room[..length])
            },
        )
    }

    /// Has what `write` writes in the colour of `tone`.
    #[inline(always)]
    pub fn painted(&mut self, look: Look, tone: Tone, write: impl FnOnce(&mut Self)) {
        let is_painted = look.color && tone != Tone::Plain;
        if is_painted {
            self.switch_colour(tone, true);
        }
        write(self);
        if is_painted {
            self.switch_colour(tone, false);
        }
    }

    #[inline(never)]
    fn switch_colour(&mut self, tone: Tone, is_on: bool) {
        let style = tone.style();
        if is_on { write!(self, "{style}") } else { write!(self, "{style:#}") }
    }

    /// For `write!`.
    pub fn write_fmt(&mut self, text: fmt::Arguments<'_>) {
        fmt::Write::write_fmt(self, text).expect("a page takes all text");
    }
}

impl fmt::Write for Page<'_> {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        self.text(text);
        Ok(())
    }
}
