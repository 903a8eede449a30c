//! A MessagePack cursor that borrows its strings and skips values without decoding them.
//!
//! Four fifths of a metadata note is arguments that few callers want, and a serde decoder spends
//! most of a scan on them. Every method gives `None` for data that is cut or of another type.

pub(crate) struct Reader<'a> {
    pub rest: &'a [u8],
}

impl<'a> Reader<'a> {
    pub fn new(bytes: &'a [u8]) -> Self {
        Self { rest: bytes }
    }

    #[inline]
    fn take(&mut self, count: usize) -> Option<&'a [u8]> {
        self.rest.split_off(..count)
    }

    #[inline]
    fn marker(&mut self) -> Option<u8> {
        self.rest.split_off_first().copied()
    }

    #[inline]
    fn big_endian(&mut self, width: usize) -> Option<u64> {
        Some(self.take(width)?.iter().fold(0, |value, &byte| value << 8 | u64::from(byte)))
    }

    /// Calls `visit` with each key of a map; it must read or skip the value.
    #[inline]
    pub fn map(&mut self, mut visit: impl FnMut(&mut Self, &'a [u8]) -> Option<()>) -> Option<()> {
        let count = match self.marker()? {
            marker @ 0x80..=0x8f => u64::from(marker & 0xf),
            marker @ 0xde..=0xdf => self.big_endian(2 << (marker - 0xde))?,
            _ => return None,
        };
        for _ in 0..count {
            let key = self.string()?;
            visit(self, key)?;
        }
        Some(())
    }

    /// Reads each element of an array with `read`.
    #[inline]
    pub fn array<T>(&mut self, mut read: impl FnMut(&mut Self) -> Option<T>) -> Option<Vec<T>> {
        let count = match self.marker()? {
            marker @ 0x90..=0x9f => u64::from(marker & 0xf),
            marker @ 0xdc..=0xdd => self.big_endian(2 << (marker - 0xdc))?,
            _ => return None,
        };
        // The count is only a claim.
        let mut items = Vec::with_capacity(count.min(4096) as usize);
        for _ in 0..count {
            items.push(read(self)?);
        }
        Some(items)
    }

    #[inline]
    pub fn string(&mut self) -> Option<&'a [u8]> {
        let len = match self.marker()? {
            marker @ 0xa0..=0xbf => u64::from(marker & 0x1f),
            marker @ 0xd9..=0xdb => self.big_endian(1 << (marker - 0xd9))?,
            _ => return None,
        };
        self.take(len as usize)
    }

    pub fn text(&mut self) -> Option<String> {
        self.string().map(super::lossy)
    }

    /// An integer of any width that is not negative, or a boolean as 0 or 1.
    #[inline]
    pub fn number<T: TryFrom<u64>>(&mut self) -> Option<T> {
        let value = match self.marker()? {
            marker @ 0x00..=0x7f => u64::from(marker),
            marker @ 0xc2..=0xc3 => u64::from(marker - 0xc2),
            marker @ 0xcc..=0xcf => self.big_endian(1 << (marker - 0xcc))?,
            marker @ 0xd0..=0xd3 if *self.rest.first()? < 0x80 => {
                self.big_endian(1 << (marker - 0xd0))?
            }
            _ => return None,
        };
        value.try_into().ok()
    }

    /// Moves past one value. It counts instead of recursing, so nesting costs no stack.
    pub fn skip(&mut self) -> Option<()> {
        let mut pending: u64 = 1;
        while pending > 0 {
            pending -= 1;
            let marker = self.marker()?;
            let (children, len) = match marker {
                0xa0..=0xbf => (0, u64::from(marker & 0x1f)),
                0x00..=0x7f | 0xe0..=0xff | 0xc0 | 0xc2 | 0xc3 => continue,
                0x80..=0x8f => (2 * u64::from(marker & 0xf), 0),
                0x90..=0x9f => (u64::from(marker & 0xf), 0),
                0xc4..=0xc6 => (0, self.big_endian(1 << (marker - 0xc4))?),
                0xc7..=0xc9 => (0, self.big_endian(1 << (marker - 0xc7))? + 1),
                0xca..=0xcb => (0, 4 << (marker - 0xca)),
                0xcc..=0xd3 => (0, 1 << (marker & 3)),
                0xd4..=0xd8 => (0, (1 << (marker - 0xd4)) + 1),
                0xd9..=0xdb => (0, self.big_endian(1 << (marker - 0xd9))?),
                0xdc..=0xdd => (self.big_endian(2 << (marker - 0xdc))?, 0),
                0xde..=0xdf => (2 * self.big_endian(2 << (marker - 0xde))?, 0),
                0xc1 => return None,
            };
            pending = pending.checked_add(children)?;
            self.take(len as usize)?;
        }
        Some(())
    }
}
