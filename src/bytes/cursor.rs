//! Forward-only access to a region or to a stream, so that each container is parsed once for both.

use std::borrow::Cow;
use std::io::{self, BufRead, Read};

use super::{ReadError, Region, Result};

/// How much is fetched for a decoder or a search.
const CHUNK_BYTES: usize = 64 << 10;
const MAX_GROWTH_BYTES: usize = 1 << 20;

enum Input<'r> {
    Region(Region),
    Stream(&'r mut dyn Read),
}

pub(crate) struct Cursor<'r> {
    input: Input<'r>,
    /// Fetched bytes; `start..end` are those at `position`.
    buffer: Vec<u8>,
    start: usize,
    end: usize,
    position: u64,
    len: Option<u64>,
    /// The offset of position 0 in the file, or in the expanded data around it.
    origin: u64,
    looked_ahead: u64,
}

impl<'r> Cursor<'r> {
    fn new(input: Input<'r>, len: Option<u64>, origin: u64) -> Self {
        Self {
            input,
            buffer: Vec::new(),
            start: 0,
            end: 0,
            position: 0,
            len,
            origin,
            looked_ahead: 0,
        }
    }

    pub fn of_region(region: Region, origin: u64) -> Self {
        let len = region.len();
        Self::new(Input::Region(region), Some(len), origin)
    }

    /// `len` is what the container claims; the stream may still end early.
    pub fn of_stream(stream: &'r mut dyn Read, len: Option<u64>, origin: u64) -> Self {
        Self::new(Input::Stream(stream), len, origin)
    }

    pub fn position(&self) -> u64 {
        self.position
    }

    /// The position, counted from the start of the file or of the expanded data.
    pub fn offset(&self) -> u64 {
        self.origin.saturating_add(self.position)
    }

    pub fn remaining(&self) -> Option<u64> {
        Some(self.len?.saturating_sub(self.position))
    }

    pub fn is_stream(&self) -> bool {
        matches!(self.input, Input::Stream(_))
    }

    /// The next `count` bytes, or all that are left. It does not move.
    pub fn peek(&mut self, count: usize) -> Result<&[u8]> {
        let count = self.remaining().map_or(count, |left| left.min(count as u64) as usize);
        let is_in_memory = matches!(&self.input, Input::Region(region) if region.in_memory(self.position, count as u64).is_some());
        if !is_in_memory {
            self.fetch(count)?;
        }
        Ok(match &self.input {
            Input::Region(region) if is_in_memory => {
                region.in_memory(self.position, count as u64).unwrap_or_default()
            }
            _ => &self.buffer[self.start..self.end.min(self.start + count)],
        })
    }

    fn fetch(&mut self, count: usize) -> Result<()> {
        if self.end - self.start >= count {
            return Ok(());
        }
        self.buffer.copy_within(self.start..self.end, 0);
        (self.start, self.end) = (0, self.end - self.start);
        while self.end < count {
            // In steps, since a stream may end long before what a header claims.
            let end = count.min(self.end + MAX_GROWTH_BYTES);
            if self.buffer.len() < end {
                self.buffer.resize(end, 0);
            }
            let space = &mut self.buffer[self.end..end];
            let fetched = match &mut self.input {
                Input::Region(region) => region.read_at(self.position + self.end as u64, space)?,
                Input::Stream(stream) => stream.read(space)?,
            };
            if fetched == 0 {
                break;
            }
            self.end += fetched;
        }
        Ok(())
    }

    /// The `count` bytes at `offset` from here, or those that there are. It does not move, so a
    /// stream is held in memory up to there.
    pub fn look(&mut self, offset: u64, count: usize) -> Result<Cow<'_, [u8]>> {
        let left = self.remaining().unwrap_or(u64::MAX).saturating_sub(offset);
        let count = left.min(count as u64);
        if count == 0 {
            return Ok(Cow::default());
        }
        let end = usize::try_from(offset + count).unwrap_or(usize::MAX);
        if let Input::Region(region) = &self.input
            && end > self.end - self.start
        {
            self.looked_ahead += count;
            return Ok(region.read(self.position + offset, count, "the data")?.into_owned().into());
        }
        self.looked_ahead += self.peek(end)?.len() as u64;
        Ok(self.peek(end)?.get(offset as usize..).unwrap_or_default().into())
    }

    /// The bytes that [`Self::look`] has had to fetch or move since this was last called.
    pub fn take_looked_ahead(&mut self) -> u64 {
        std::mem::take(&mut self.looked_ahead)
    }

    /// Exactly the next `count` bytes. It does not move.
    pub fn peek_exact(&mut self, count: usize, what: &'static str) -> Result<&[u8]> {
        self.peek(count)?.get(..count).ok_or(ReadError::CutShort(what))
    }

    pub fn skip(&mut self, mut count: u64, what: &'static str) -> Result<()> {
        if self.remaining().is_some_and(|left| left < count) {
            return Err(ReadError::CutShort(what));
        }
        while self.is_stream() && count > 0 {
            let step = (self.chunk()?.len() as u64).min(count);
            if step == 0 {
                return Err(ReadError::CutShort(what));
            }
            self.advance(step);
            count -= step;
        }
        self.advance(count);
        Ok(())
    }

    /// Moves to the end, so that a decoder gets to check its trailer.
    pub fn skip_to_end(&mut self) -> Result<()> {
        if let (Input::Region(_), Some(left)) = (&self.input, self.remaining()) {
            self.advance(left);
        }
        while let count @ 1.. = self.chunk()?.len() {
            self.advance(count as u64);
        }
        Ok(())
    }

    /// Moves past padding. Returns whether anything follows it.
    pub fn skip_zeros(&mut self) -> Result<bool> {
        loop {
            let bytes = self.peek(4096)?;
            let (zeros, available) =
                (bytes.iter().take_while(|&&byte| byte == 0).count(), bytes.len());
            self.advance(zeros as u64);
            if zeros < available || available == 0 {
                return Ok(available > 0);
            }
        }
    }

    fn advance(&mut self, count: u64) {
        self.start += count.min((self.end - self.start) as u64) as usize;
        self.position += count;
    }

    /// Whatever is buffered, or else a fresh chunk.
    fn chunk(&mut self) -> Result<&[u8]> {
        self.peek(if self.start < self.end { self.end - self.start } else { CHUNK_BYTES })
    }

    /// Gives `visit` the next `len` bytes and then moves past them. The outer error is this
    /// cursor's, after which it cannot go on.
    pub fn nested<T>(
        &mut self,
        len: u64,
        what: &'static str,
        visit: impl FnOnce(Cursor<'_>) -> T,
    ) -> Result<T> {
        let (origin, start) = (self.offset(), self.position);
        if self.remaining().is_some_and(|left| left < len) {
            return Err(ReadError::CutShort(what));
        }
        let result = match &self.input {
            Input::Region(region) => {
                visit(Cursor::of_region(region.slice(start, len, what)?, origin))
            }
            Input::Stream(_) => {
                visit(Cursor::of_stream(&mut self.by_ref().take(len), Some(len), origin))
            }
        };
        self.skip(len - (self.position - start), what)?;
        Ok(result)
    }

    /// The rest, with random access. A stream is read into memory, up to `limit` bytes.
    pub fn into_region(mut self, limit: u64) -> Result<Region> {
        let claimed = self.remaining();
        if let (Input::Region(region), Some(left)) = (&self.input, claimed) {
            return region.slice(self.position, left, "the data");
        }
        let most = || crate::text::bytes(limit);
        let too_large =
            || ReadError::Limit(format!("it would take more than {} of memory", most()));
        let mut bytes = Vec::new();
        let capacity = claimed.unwrap_or(0);
        if capacity > limit || bytes.try_reserve_exact(capacity as usize).is_err() {
            return Err(too_large());
        }
        self.by_ref().take(limit + 1).read_to_end(&mut bytes)?;
        match bytes.len() as u64 {
            len if len > limit => Err(too_large()),
            len if len < capacity => Err(ReadError::CutShort("the data")),
            _ => Ok(Region::of_bytes(bytes)),
        }
    }
}

impl Read for Cursor<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let wanted =
            self.remaining().map_or(buffer.len(), |left| left.min(buffer.len() as u64) as usize);
        let count = match &mut self.input {
            // Large reads go straight through, so that nesting does not multiply the copies.
            Input::Stream(stream) if self.start == self.end && wanted >= 4096 => {
                stream.read(&mut buffer[..wanted])?
            }
            _ => self.chunk()?.read(buffer)?,
        };
        self.advance(count as u64);
        Ok(count)
    }
}

impl BufRead for Cursor<'_> {
    fn fill_buf(&mut self) -> io::Result<&[u8]> {
        Ok(self.chunk()?)
    }

    fn consume(&mut self, count: usize) {
        self.advance(count as u64);
    }
}
