//! Wheels, zip and tar files and compressed streams, with nothing unpacked to disk.

use std::collections::HashMap;
use std::io::{BufRead, Read};

use zip::ZipArchive;

use super::limits::{BUFFERED_BYTES, MAX_WINDOW_LOG, zstd_decoder};
use super::walker::{Cost, Label, Walker};
use super::{Format, Location, Sidecar, sidecar};
use crate::input::{Cursor, ReadError, Region, RegionReader, Result, damaged, lossy};

/// What xz may spend on decoding blocks side by side.
const XZ_THREADING_BYTES: u64 = 96 << 20;
/// Code objects of a tar file that may wait in memory for their sidecars.
const MAX_WAITING_BYTES: u64 = 64 << 20;
const MAX_WAITING_SIDECARS: usize = 1 << 16;

fn zip_error(error: zip::result::ZipError) -> ReadError {
    match error {
        zip::result::ZipError::Io(error) => error.into(),
        zip::result::ZipError::InvalidArchive(_) => {
            damaged(format!("{error}; is the file cut short?"))
        }
        other => ReadError::Unsupported(other.to_string()),
    }
}

/// A `.hsaco` in a tar file whose sidecar may still come.
struct Waiting {
    name: String,
    offset: u64,
    bytes: Region,
}

impl Walker<'_> {
    pub(super) fn package(
        &mut self,
        mut cursor: Cursor<'_>,
        at: &Location,
        label: Label,
    ) -> Result<()> {
        let decoder = match at.format() {
            Format::Zip => return self.zip(&cursor.into_region(at.max_piece_bytes())?, at),
            Format::Tar => return self.tar(&mut cursor, at),
            format => self.decoder(format, cursor)?,
        };
        let mut decoder = at.origin.budget.charging(decoder);
        // Peeking first spares unpacking the whole of what could hold no code.
        let mut expanded = Cursor::of_stream(&mut decoder, None, 0);
        if !label.is_expected && Format::of(expanded.peek(4096)?) == Format::Unknown {
            return Ok(());
        }
        self.descend(Cursor::of_stream(&mut expanded, None, 0), at, label);
        if self.is_stopped() { Ok(()) } else { expanded.skip_to_end() }
    }

    fn decoder<'r>(&self, format: Format, stream: impl BufRead + 'r) -> Result<Box<dyn Read + 'r>> {
        Ok(match format {
            Format::Gzip => Box::new(flate2::bufread::MultiGzDecoder::new(stream)),
            Format::Zstd => Box::new(zstd_decoder(stream)?),
            _ => {
                let mut builder = liblzma::stream::MtStreamBuilder::new();
                builder
                    .threads(self.context.options.jobs as u32)
                    .memlimit_threading(XZ_THREADING_BYTES);
                builder.memlimit_stop((1 << MAX_WINDOW_LOG) + XZ_THREADING_BYTES);
                Box::new(XzStreams {
                    decoder: Some(liblzma::bufread::XzDecoder::new_stream(
                        stream,
                        builder.decoder().map_err(damaged)?,
                    )),
                    builder,
                })
            }
        })
    }

    fn zip(&mut self, file: &Region, at: &Location) -> Result<()> {
        let mut archive = ZipArchive::new(file.reader()).map_err(zip_error)?;
        for index in 0..archive.len() {
            at.origin.budget.check(0)?;
            if self.is_stopped() {
                break;
            }
            // A member whose header is damaged is reported when it is opened below.
            let size = archive.by_index_raw(index).map_or(0, |member| member.size());
            let (mut archive, at) = (archive.clone(), at.clone());
            let mut read = move |walker: &mut Walker<'_>| {
                if let Err(cause) = walker.zip_member(&mut archive, index, &at) {
                    walker.problem(
                        &at.child(member_name(&archive, index), Format::Unknown, 0, None),
                        cause,
                    );
                }
            };
            if size > BUFFERED_BYTES {
                read(self)
            } else {
                self.spawn(Cost { work: 4 * size, held: 0 }, move |walker| read(walker))
            }
        }
        Ok(())
    }

    fn zip_member(
        &mut self,
        archive: &mut ZipArchive<RegionReader>,
        index: usize,
        at: &Location,
    ) -> Result<()> {
        let mut label = Label::member(member_name(archive, index));
        if let Some((name, beside)) = sidecar::name_for(&label.name)
            .and_then(|name| archive.index_for_name(&name).map(|index| (name, index)))
        {
            let read = archive
                .by_index(beside)
                .map_err(zip_error)
                .and_then(|json| Sidecar::read(at.origin.budget.charging(json), &name));
            label.sidecar = self.or_report(at, read).flatten();
        }
        let member = archive.by_index(index).map_err(zip_error)?;
        if member.is_file() {
            let (size, offset) = (member.size(), member.data_start().unwrap_or_default());
            let mut member = at.origin.budget.charging(member);
            let mut member = Cursor::of_stream(&mut member, None, 0);
            // Only a member that could hold code is read to its end, where its checksum is tested.
            if Format::of(member.peek(4096)?) != Format::Unknown {
                self.descend(Cursor::of_stream(&mut member, Some(size), offset), at, label);
                if !self.is_stopped() {
                    member.skip_to_end()?;
                }
            }
        }
        Ok(())
    }

    fn tar(&mut self, cursor: &mut Cursor<'_>, at: &Location) -> Result<()> {
        let mut waiting = Vec::new();
        let result = self.tar_members(cursor, at, &mut waiting);
        self.release(&mut waiting, at, &|_| true, None);
        result
    }

    fn tar_members(
        &mut self,
        cursor: &mut Cursor<'_>,
        at: &Location,
        waiting: &mut Vec<Waiting>,
    ) -> Result<()> {
        let (origin, mut members_end) = (cursor.offset(), 0);
        let mut sidecars = HashMap::new();
        let mut archive = tar::Archive::new(&mut *cursor);
        for entry in archive.entries()? {
            let mut entry = entry?;
            let (name, size, start) =
                (lossy(&entry.path_bytes()), entry.size(), entry.raw_file_position());
            members_end = start.saturating_add(entry.header().entry_size()?);
            let kind = entry.header().entry_type();
            if self.is_stopped() {
                return Ok(());
            } else if !(kind.is_file() || kind.is_contiguous() || kind.is_gnu_sparse()) {
                continue;
            }
            let is_crowded = waiting.len() >= 1024
                || waiting.iter().map(|held| held.bytes.len()).sum::<u64>() > MAX_WAITING_BYTES;
            let has_left =
                |held: &Waiting| !name.starts_with(held.name.trim_end_matches(|c| c != '/'));
            self.release(waiting, at, &|held| is_crowded || has_left(held), None);

            let offset = origin.saturating_add(start);
            // The holes of a sparse member are expansion too.
            let mut entry: Box<dyn Read> = if kind.is_gnu_sparse() {
                Box::new(at.origin.budget.charging(&mut entry))
            } else {
                Box::new(&mut entry)
            };
            if name.ends_with(".json") && size < sidecar::MAX_BYTES {
                let read = Sidecar::read(entry, &name);
                let belongs =
                    |held: &Waiting| sidecar::name_for(&held.name).as_ref() == Some(&name);
                if waiting.iter().any(belongs) {
                    let sidecar = self.or_report(at, read).flatten();
                    self.release(waiting, at, &belongs, sidecar);
                } else if !matches!(read, Ok(None)) && sidecars.len() < MAX_WAITING_SIDECARS {
                    sidecars.insert(name, read);
                }
                continue;
            }
            let member = Cursor::of_stream(&mut entry, Some(size), offset);
            match sidecar::name_for(&name).map(|beside| sidecars.remove(&beside)) {
                Some(None) if size <= BUFFERED_BYTES => {
                    waiting.push(Waiting { name, offset, bytes: member.into_region(size)? })
                }
                earlier => {
                    let sidecar =
                        earlier.flatten().and_then(|read| self.or_report(at, read)).flatten();
                    self.descend(member, at, Label { sidecar, ..Label::member(name) });
                }
            }
        }
        // The reader takes a plain end of data for the end marker.
        if cursor.position() <= members_end.next_multiple_of(512) {
            return Err(ReadError::CutShort("the tar file's end marker"));
        }
        Ok(())
    }

    fn release(
        &mut self,
        waiting: &mut Vec<Waiting>,
        at: &Location,
        is_due: &dyn Fn(&Waiting) -> bool,
        sidecar: Option<Sidecar>,
    ) {
        for Waiting { name, offset, bytes } in waiting.extract_if(.., |held| is_due(held)) {
            self.descend(
                Cursor::of_region(bytes, offset),
                at,
                Label { sidecar, ..Label::member(name) },
            );
        }
    }
}

fn member_name(archive: &ZipArchive<RegionReader>, index: usize) -> String {
    archive
        .name_for_index(index)
        .and_then(|name| name.ok())
        .map_or_else(|| format!("#{index}"), Into::into)
}

/// All streams of an xz file; the threaded decoder stops after one.
struct XzStreams<R> {
    decoder: Option<liblzma::bufread::XzDecoder<R>>,
    builder: liblzma::stream::MtStreamBuilder,
}

impl<R: BufRead> Read for XzStreams<R> {
    fn read(&mut self, buffer: &mut [u8]) -> std::io::Result<usize> {
        while let Some(decoder) = &mut self.decoder {
            let count = decoder.read(buffer)?;
            if count > 0 || buffer.is_empty() {
                return Ok(count);
            }
            let Some(mut rest) = self.decoder.take().map(|decoder| decoder.into_inner()) else {
                break;
            };
            while rest.fill_buf()?.first() == Some(&0) {
                rest.consume(1);
            }
            if !rest.fill_buf()?.is_empty() {
                self.decoder =
                    Some(liblzma::bufread::XzDecoder::new_stream(rest, self.builder.decoder()?));
            }
        }
        Ok(0)
    }
}
