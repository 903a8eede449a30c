//! A zstd stream that has no end of its own: any number of frames, of which some are to be skipped.

use std::io::{self, Read};

use super::limits::zstd_decoder;
use crate::bytes::{Cursor, le};

const MAGIC: &[u8] = b"\x28\xb5\x2f\xfd";

pub(super) fn is_skippable(head: &[u8]) -> bool {
    matches!(le::<4>(head, 0), Some(0x184d_2a50..=0x184d_2a5f))
}

pub(super) fn starts_frame(head: &[u8]) -> bool {
    head.starts_with(MAGIC) || is_skippable(head)
}

/// Expands the frames at `cursor`, and leaves it at the first bytes that start none.
pub(super) fn decoder<'a>(cursor: &'a mut Cursor<'_>) -> io::Result<impl Read + 'a> {
    Ok(Frames(Some(zstd_decoder(cursor)?.single_frame())))
}

struct Frames<'a, 'r>(Option<zstd::Decoder<'static, &'a mut Cursor<'r>>>);

impl Read for Frames<'_, '_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while let Some(frame) = &mut self.0 {
            let count = frame.read(buffer)?;
            if count > 0 || buffer.is_empty() {
                return Ok(count);
            }
            let Some(cursor) = self.0.take().map(zstd::Decoder::finish) else { break };
            // Skipping needs no decoder, and a flood of empty frames must not make one for each.
            while let (true, Some(len)) =
                (is_skippable(cursor.peek(4)?), le::<4>(cursor.peek(8)?, 4))
            {
                cursor.skip(8 + len, "a skippable frame")?;
            }
            if cursor.peek(4)? == MAGIC {
                self.0 = Some(zstd_decoder(cursor)?.single_frame());
            }
        }
        Ok(0)
    }
}
