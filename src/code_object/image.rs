//! A code object's bytes and sections.

use std::fmt;

use super::elf::ElfFile;
use crate::bytes::{ReadError, Region};

/// A view of one code object, which reads each part when it is first asked for.
///
/// ```
/// let inventory = isa_info::read("tests/fixtures/v6.co")?;
/// let image = inventory.objects[0].image()?;
/// assert!(image.bytes()?.starts_with(b"\x7fELF"));
/// assert!(image.section(".text")?.is_some());
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Image {
    pub(super) file: ElfFile,
}

/// One section's content.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Section<'image> {
    /// Where it is loaded; 0 if it is not.
    pub address: u64,
    /// Its bytes.
    pub data: &'image [u8],
}

impl Image {
    pub(crate) fn new(region: Region) -> Self {
        Self { file: ElfFile::new(region) }
    }

    pub(crate) fn region(&self) -> &Region {
        &self.file.region
    }

    /// The whole ELF file.
    pub fn bytes(&self) -> Result<&[u8], ReadError> {
        self.file.bytes(0, self.file.region.len(), "the code object")
    }

    /// The first section with this name, such as `.debug_line`, as the file has it.
    pub fn section(&self, name: &str) -> Result<Option<Section<'_>>, ReadError> {
        let sections = self.file.tables()?.named_sections()?;
        let Some((_, span)) = sections.iter().find(|(own, _)| *own == name.as_bytes()) else {
            return Ok(None);
        };
        let data = self.file.bytes(span.offset, span.size, "a section")?;
        Ok(Some(Section { address: span.address, data }))
    }
}

impl fmt::Debug for Image {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Image").field(&self.file.region).finish()
    }
}
