//! Wheels, zip files and compressed streams, and the way to the other packages.

use std::collections::HashMap;
use std::io::{BufRead, BufReader, Read};

use zip::{CompressionMethod, ZipArchive};

use super::limits::{BUFFERED_BYTES, MAX_WINDOW_LOG, zstd_decoder};
use super::member_links::{MAX_TARGET_BYTES, MemberLinks};
use super::walker::{Cost, Label, Walker};
use super::{Format, Location, Sidecar, sidecar};
use crate::bytes::{Cursor, ReadError, Region, RegionReader, Result, damaged, lossy};

/// What xz may spend on decoding blocks side by side.
const XZ_THREADING_BYTES: u64 = 96 << 20;
/// Zip members that hold a stream which is read anyway, within the same limits.
const OTHER_METHODS: [(CompressionMethod, Format); 3] = [
    (CompressionMethod::BZIP2, Format::Bzip2),
    (CompressionMethod::ZSTD, Format::Zstd),
    (CompressionMethod::XZ, Format::Xz),
];

fn zip_error(error: zip::result::ZipError) -> ReadError {
    match error {
        zip::result::ZipError::Io(error) => error.into(),
        zip::result::ZipError::InvalidArchive(_) => {
            damaged(format!("{error}; is the file cut short?"))
        }
        other => ReadError::Unsupported(other.to_string()),
    }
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
            Format::Tar => {
                self.sink.intercept(&mut cursor, at);
                return if self.is_stopped() { Ok(()) } else { self.tar(&mut cursor, at) };
            }
            Format::Rpm => return self.rpm(cursor, at),
            Format::Cpio => return self.cpio(&mut cursor, at, label.rpm_header.as_deref()),
            Format::Aks2 => return self.aks2(cursor, at),
            format => self.decoder(format, cursor)?,
        };
        let mut decoder = at.origin.budget.charging(decoder);
        // Peeking first spares unpacking the whole of what could hold no code.
        let mut expanded = Cursor::of_stream(&mut decoder, None, 0);
        if !label.is_expected && Format::at(&mut expanded)? == Format::Unknown {
            return Ok(());
        }
        self.descend(Cursor::of_stream(&mut expanded, None, 0), at, label);
        if self.is_stopped() { Ok(()) } else { expanded.skip_to_end() }
    }

    fn decoder<'r>(&self, format: Format, stream: impl BufRead + 'r) -> Result<Box<dyn Read + 'r>> {
        Ok(match format {
            Format::Gzip => Box::new(flate2::bufread::MultiGzDecoder::new(stream)),
            Format::Bzip2 => Box::new(bzip2::bufread::MultiBzDecoder::new(stream)),
            Format::Zstd => Box::new(zstd_decoder(stream)?),
            _ => {
                let mut builder = liblzma::stream::MtStreamBuilder::new();
                builder
                    .threads(self.context.options.threads().min(1024) as u32)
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
        let mut targets = HashMap::new();
        for index in 0..archive.len() {
            at.origin.budget.charge_part()?;
            if self.is_stopped() {
                break;
            }
            if !self.wants_member(at, &member_name(&archive, index)) {
                continue;
            }
            // A member whose header is damaged is reported when it is opened below.
            let member = archive.by_index_raw(index);
            let (size, is_link) = member.map_or((0, false), |it| (it.size(), it.is_symlink()));
            if is_link && let Some(target) = link_target(&mut archive, index) {
                targets.insert(index, target);
                continue;
            }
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
        let mut symbolic = MemberLinks::default();
        if !targets.is_empty() {
            for index in 0..archive.len() {
                let target = targets.get(&index).map(String::as_str);
                symbolic.add(at, &member_name(&archive, index), target)?;
            }
        }
        symbolic.settle(self, at)
    }

    fn zip_member(
        &mut self,
        archive: &mut ZipArchive<RegionReader>,
        index: usize,
        at: &Location,
    ) -> Result<()> {
        let mut label = Label::member(member_name(archive, index));
        self.note_index(at, &label.name);
        if let Some((name, beside)) = sidecar::name_for(&label.name)
            .and_then(|name| archive.index_for_name(&name).map(|index| (name, index)))
        {
            let read = self.open_member(archive, beside).and_then(|json| match json.content {
                Ok(json) => Sidecar::read(at.origin.budget.charging(json), &name),
                // It is named as not checked in its own turn.
                Err(_) => Ok(None),
            });
            label.sidecar = self.or_report(at, read).flatten();
        }
        let Member { size, offset, content } = self.open_member(archive, index)?;
        let content = match content {
            Ok(content) => content,
            Err(format) => {
                self.unexamined(at.child(label.name, format, offset, Some(size)), None);
                return Ok(());
            }
        };
        let mut content = at.origin.budget.charging(content);
        let mut member = Cursor::of_stream(&mut content, None, 0);
        // Only a member that could hold code is read to its end, where its checksum is tested.
        if Format::at(&mut member)? != Format::Unknown {
            self.descend(Cursor::of_stream(&mut member, Some(size), offset), at, label);
            if !self.is_stopped() {
                member.skip_to_end()?;
            }
        }
        Ok(())
    }

    fn open_member<'a>(
        &self,
        archive: &'a mut ZipArchive<RegionReader>,
        index: usize,
    ) -> Result<Member<'a>> {
        let raw = archive.by_index_raw(index).map_err(zip_error)?;
        let (size, offset) = (raw.size(), raw.data_start().unwrap_or_default());
        let (is_file, is_encrypted, method) = (raw.is_file(), raw.encrypted(), raw.compression());
        drop(raw);
        let stream = OTHER_METHODS.iter().find(|(other, _)| *other == method);
        let content: std::result::Result<Box<dyn Read>, _> = if !is_file || size == 0 {
            Ok(Box::new(std::io::empty()))
        } else if is_encrypted {
            Err(Format::Encrypted)
        } else if matches!(method, CompressionMethod::STORE | CompressionMethod::DEFLATE) {
            Ok(Box::new(archive.by_index(index).map_err(zip_error)?))
        } else if let Some(&(_, format)) = stream {
            Ok(self
                .decoder(format, BufReader::new(archive.by_index_raw(index).map_err(zip_error)?))?)
        } else {
            Err(Format::OtherZipMethod)
        };
        Ok(Member { size, offset, content })
    }
}

struct Member<'a> {
    size: u64,
    offset: u64,
    /// Or else what it is, if it cannot be opened.
    content: std::result::Result<Box<dyn Read + 'a>, Format>,
}

fn member_name(archive: &ZipArchive<RegionReader>, index: usize) -> String {
    archive
        .name_for_index(index)
        .and_then(|name| name.ok())
        .map_or_else(|| format!("#{index}"), Into::into)
}

/// A symbolic link's content is where it leads.
fn link_target(archive: &mut ZipArchive<RegionReader>, index: usize) -> Option<String> {
    let mut target = Vec::new();
    archive.by_index(index).ok()?.take(MAX_TARGET_BYTES as u64).read_to_end(&mut target).ok()?;
    Some(lossy(&target))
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
