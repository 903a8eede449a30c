//! The index at the end of a kpack archive.

use crate::bytes::msgpack::Reader;
use crate::bytes::{ReadError, Region, Result, damaged, le, lossy};

#[derive(Default)]
pub(super) struct Index {
    /// Each bundle's key, with the target and ordinal of each entry.
    pub bundles: Vec<(String, Vec<(String, usize)>)>,
    pub scheme: String,
    /// Offset and size by ordinal.
    pub payloads: Vec<(u64, u64)>,
    zstd_offset: u64,
}

fn field<T: TryFrom<u64>>(reader: &mut Reader<'_>, name: &[u8]) -> Option<T> {
    let mut value = None;
    reader.map(|reader, key| {
        if key == name { reader.number().map(|found| value = Some(found)) } else { reader.skip() }
    })?;
    value
}

impl Index {
    pub fn read(archive: &Region) -> Result<Self> {
        let header = archive.read(0, 16, "the kpack header")?;
        if !header.starts_with(b"KPAK") {
            return Err(damaged("it is no kpack archive"));
        }
        if let Some(version @ (0 | 2..)) = le::<4>(&header, 4) {
            return Err(ReadError::Unsupported(format!("kpack version {version}")));
        }
        let offset = le::<8>(&header, 8).unwrap_or_default();
        let bytes =
            archive.read(offset, archive.len().saturating_sub(offset), "the kpack index")?;
        let mut index =
            Self::parse(&bytes).ok_or_else(|| damaged("the kpack index is cut or unreadable"))?;
        match &*index.scheme {
            "none" => {}
            "zstd-per-kernel" => {
                let number = |offset| {
                    Ok::<_, ReadError>(
                        le::<4>(&archive.read(offset, 4, "a kpack entry")?, 0).unwrap_or_default(),
                    )
                };
                let count = number(index.zstd_offset)?.min(bytes.len() as u64);
                let mut offset = index.zstd_offset + 4;
                index.payloads.clear();
                for _ in 0..count {
                    let size = number(offset)?;
                    index.payloads.push((offset + 4, size));
                    offset += 4 + size;
                }
            }
            other => return Err(ReadError::Unsupported(format!("kpack compression {other:?}"))),
        }
        Ok(index)
    }

    fn parse(bytes: &[u8]) -> Option<Self> {
        let mut index = Self::default();
        let mut has_contents = false;
        Reader::new(bytes).map(|reader, key| {
            match key {
                b"compression_scheme" => index.scheme = reader.text()?,
                b"zstd_offset" => index.zstd_offset = reader.number()?,
                b"blobs" => {
                    index.payloads = reader.array(|blob| {
                        Some((
                            field(&mut Reader::new(blob.rest), b"offset")?,
                            field(blob, b"size")?,
                        ))
                    })?;
                }
                b"toc" => {
                    has_contents = true;
                    reader.map(|reader, key| {
                        let mut entries = Vec::new();
                        reader.map(|entry, target| {
                            field(entry, b"ordinal")
                                .map(|ordinal| entries.push((lossy(target), ordinal)))
                        })?;
                        index.bundles.push((lossy(key), entries));
                        Some(())
                    })?;
                }
                _ => reader.skip()?,
            }
            Some(())
        })?;
        has_contents.then_some(index)
    }
}
