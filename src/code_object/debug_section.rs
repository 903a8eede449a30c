//! A section of debug information, as a reader of DWARF needs it.

use std::borrow::Cow;
use std::io::Read;

use object::LittleEndian as LE;
use object::elf::{self, CompressionHeader64};
use object::read::elf::{CompressionHeader, SectionHeader};

use super::Image;
use super::relocations::{Referent, RelocationKind};
use crate::bytes::{MAX_PIECE_BYTES, ReadError, Result, damaged};

const WHAT: &str = "the debug information";
/// Far more than DWARF shrinks by.
const MAX_COMPRESSION: u64 = 256;

impl Image {
    pub(crate) fn has_section(&self, name: &str) -> Result<bool> {
        Ok(self.file.tables()?.named_sections()?.iter().any(|(own, _)| *own == name.as_bytes()))
    }

    /// The section with this name, expanded, and with [positions](super::functions) for its
    /// addresses. It is empty if there is none.
    pub(crate) fn debug_section(&self, name: &str) -> Result<Cow<'_, [u8]>> {
        let tables = self.file.tables()?;
        let sections = tables.named_sections()?;
        let Some(index) = sections.iter().position(|(own, _)| *own == name.as_bytes()) else {
            return Ok(Cow::default());
        };
        let (_, span) = sections[index];
        let mut bytes = self.file.region.read(span.offset, span.size, WHAT)?;
        if tables.sections[index].sh_flags(LE).contains(elf::SHF_COMPRESSED) {
            bytes = expand(&bytes, self.file.region.len())?.into();
        }
        if self.is_unlinked()? {
            for relocation in self.relocations(|relocated| relocated == index)? {
                if let RelocationKind::Absolute(width) = relocation.kind
                    && let Referent::Defined(value) = relocation.referent
                {
                    let rest = bytes.to_mut().get_mut(relocation.place as usize..);
                    let place = rest.and_then(|rest| rest.get_mut(..width));
                    let place =
                        place.ok_or_else(|| damaged("a relocation lies outside its section"))?;
                    place.copy_from_slice(&value.to_le_bytes()[..width]);
                }
            }
        }
        Ok(bytes)
    }
}

fn expand(section: &[u8], file_size: u64) -> Result<Vec<u8>> {
    let (header, stream) = object::from_bytes::<CompressionHeader64<LE>>(section)
        .map_err(|()| ReadError::CutShort(WHAT))?;
    let (size, limit) = (header.ch_size(LE), MAX_PIECE_BYTES.min(MAX_COMPRESSION * file_size));
    if size > limit {
        let limit = crate::text::bytes(limit);
        return Err(ReadError::Limit(format!("{WHAT} expands to more than {limit}")));
    }
    let decoder: Box<dyn Read> = match header.ch_type(LE) {
        elf::ELFCOMPRESS_ZLIB => Box::new(flate2::bufread::ZlibDecoder::new(stream)),
        elf::ELFCOMPRESS_ZSTD => Box::new(zstd::Decoder::with_buffer(stream)?),
        _ => return Err(ReadError::Unsupported(format!("the compression of {WHAT}"))),
    };
    let mut bytes = Vec::new();
    if decoder.take(size).read_to_end(&mut bytes)? as u64 != size {
        return Err(ReadError::CutShort(WHAT));
    }
    Ok(bytes)
}
