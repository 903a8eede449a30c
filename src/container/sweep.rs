//! Finding a host file's code in one pass, without its section table.
//!
//! A library in a compressed package can be gigabytes, with the table at its end. The sweep finds
//! code by its headers as it goes by, and keeps just enough to hold it against the table afterwards,
//! so that the answer is that of the file on disk.

use std::ops::Range;

use memchr::memmem;

use super::limits::BUFFERED_BYTES;
use super::links::LinkKeeper;
use super::location::LaterLayers;
use super::search::{self, Excerpt, Hit};
use super::sections::{self, Layout, Role, Section};
use super::walker::Walker;
use super::{Format, Layer, Location, attachment, embedded, vendor};
use crate::bytes::{Cursor, ReadError, Region, Result, damaged, le};

/// Text that marks the section names and a kpack reference.
const LANDMARKS: [&[u8]; 2] = [b".shstrtab\0", b"kpack_search_paths"];
const MAX_KEPT_PIECES: usize = 256;

/// The parts of a passing file that are asked for once its section table is known.
struct Keeper {
    pieces: Vec<(u64, Vec<u8>)>,
    table: Excerpt,
    /// The first bytes after the program, and the last ones that were seen.
    attachment: Excerpt,
    last: (u64, Vec<u8>),
}

impl Keeper {
    fn new(head: &[u8], format: Format) -> Self {
        let (mut table, mut end) = ((0, 0), 0);
        if format == Format::Elf {
            table = (le::<8>(head, 40).unwrap_or(0), le::<2>(head, 60).unwrap_or(0) * 64);
            end = table.0.saturating_add(table.1);
        } else if let Ok(Some(layout)) = sections::layout(&Region::of_bytes(head.to_vec()), format)
        {
            end = layout.end;
        }
        Self {
            pieces: vec![(0, head.to_vec())],
            table: Excerpt::new(table),
            attachment: Excerpt::new((end, attachment::HEAD_BYTES)),
            last: Default::default(),
        }
    }

    /// What was kept of a file of `size` bytes.
    fn into_region(mut self, size: u64) -> Region {
        self.pieces.extend([self.table.into_piece(), self.attachment.into_piece(), self.last]);
        Region::of_pieces(self.pieces, size)
    }

    fn watch(&mut self, position: u64, bytes: &[u8]) {
        self.table.watch(position, bytes);
        self.attachment.watch(position, bytes);
        if let Some(start) = bytes.len().checked_sub(attachment::TAIL_BYTES as usize) {
            self.last = (position + start as u64, bytes[start..].to_vec());
        }
        let reach = search::MARGIN / 2;
        for at in LANDMARKS.iter().flat_map(|landmark| memmem::find_iter(bytes, landmark).take(8)) {
            let start = at.saturating_sub(reach);
            // The real ones come late in the file, so the earliest give way.
            if self.pieces.len() > MAX_KEPT_PIECES {
                self.pieces.remove(1);
            }
            self.pieces.push((
                position + start as u64,
                bytes[start..bytes.len().min(at + reach)].to_vec(),
            ));
        }
    }
}

/// One pass over a file.
struct Sweep {
    host: Location,
    later: LaterLayers,
    /// The stretches that held only bundles and zeros.
    stretches: Vec<Range<u64>>,
    /// Where each hit starts.
    starts: Vec<u64>,
    /// Code that waits for the table, since it may lie in a section that is not searched on disk.
    held: Vec<(Range<u64>, Hit, Region)>,
    held_bytes: u64,
}

impl Sweep {
    fn new(host: &Location) -> Self {
        let (host, later) = (host.clone(), LaterLayers::default());
        Self {
            host,
            later,
            stretches: Vec::new(),
            starts: Vec::new(),
            held: Vec::new(),
            held_bytes: 0,
        }
    }

    /// The part of the file that `hit` is in. Unless a table says otherwise, a bundle is taken
    /// to be one that the runtime loads.
    fn part_for(&self, hit: Hit, offset: u64) -> Location {
        let mut layer = embedded::layer(&self.host);
        if hit.format != Format::CodeObject {
            (layer.name, layer.format) = (String::new(), Format::Section);
        }
        self.host.provisional_child(layer, &self.later, offset)
    }

    fn add_stretch(&mut self, stretch: Range<u64>) {
        match self.stretches.last_mut() {
            Some(last) if last.end == stretch.start => last.end = stretch.end,
            _ => self.stretches.push(stretch),
        }
    }

    fn has_hit_in(&self, part: &Range<u64>) -> bool {
        let first = self.starts.partition_point(|&start| start < part.start);
        self.starts.get(first).is_some_and(|start| part.contains(start))
    }

    fn covers(&self, part: &Range<u64>) -> bool {
        let next = self.stretches.partition_point(|stretch| stretch.start <= part.start);
        part.is_empty() || self.stretches[..next].last().is_some_and(|it| part.end <= it.end)
    }
}

/// Moves past padding, which `watch` must see, as a section table and its names start with zeros.
fn pass_zeros(cursor: &mut Cursor<'_>, watch: search::Watcher<'_>) -> Result<()> {
    loop {
        let position = cursor.position();
        let bytes = cursor.peek(2 * search::MARGIN)?;
        watch(position, bytes);
        let zeros = bytes.iter().take(search::MARGIN).take_while(|&&byte| byte == 0).count();
        cursor.skip(zeros as u64, "the padding")?;
        if zeros < search::MARGIN {
            return Ok(());
        }
    }
}

/// Where a section with bundles or entries is.
fn device_range(section: &Section) -> Option<Range<u64>> {
    let (offset, size) = section.range?;
    matches!(section.role, Role::Sequence | Role::Entry)
        .then(|| offset..offset.saturating_add(size))
}

impl Walker<'_> {
    /// Reads all code in a file that has no section table.
    pub(super) fn sweep(&mut self, cursor: &mut Cursor<'_>, at: &Location) -> Result<()> {
        self.sweep_to_end(cursor, &mut Sweep::new(at), &|_| true, &mut |_, _| {})
    }

    /// Reads a file that is too large to hold out of a stream.
    pub(super) fn sweep_host(&mut self, cursor: &mut Cursor<'_>, at: &Location) -> Result<()> {
        let claimed = cursor.remaining();
        let head = cursor.peek(64 << 10)?;
        let (mut keeper, data) = (Keeper::new(head, at.format()), sections::data_segments(head));
        let mut links = self.wants_companions().then(|| LinkKeeper::new(head, at.format()));
        let is_data = |position| data.iter().any(|segment| segment.contains(&position));
        let mut sweep = Sweep::new(at);
        let mut watch = |position, bytes: &[u8]| {
            keeper.watch(position, bytes);
            links.iter_mut().for_each(|links| links.watch(position, bytes));
        };
        let mut swept = self.sweep_to_end(cursor, &mut sweep, &is_data, &mut watch);
        if self.is_stopped() {
            return Ok(());
        }
        if claimed.is_some_and(|size| cursor.position() < size) {
            swept = swept.and(Err(ReadError::CutShort("the file")));
        }
        if let Some(links) = links {
            self.note_links(&links.into_region(cursor.position()), at);
        }
        let file = keeper.into_region(cursor.position());
        let rest = match sections::layout(&file, at.format()) {
            Ok(Some(layout)) if swept.is_ok() => return self.settle(sweep, &file, layout),
            Ok(None) => sections::check_segments(&file),
            Err(cut @ ReadError::CutShort(_)) => Err(cut),
            // If the table was not among the pieces kept, the code stands without it.
            _ => Ok(()),
        };
        self.read_held(&mut sweep)?;
        swept.and(rest)
    }

    fn sweep_to_end(
        &mut self,
        cursor: &mut Cursor<'_>,
        sweep: &mut Sweep,
        is_data: &dyn Fn(u64) -> bool,
        watch: search::Watcher<'_>,
    ) -> Result<()> {
        while !self.is_stopped()
            && let Some(hit) = search::next_hit(cursor, &sweep.host, watch)?
        {
            let start = cursor.position();
            sweep.starts.push(start);
            let has_room = |size: u64| sweep.held_bytes.saturating_add(size) <= BUFFERED_BYTES;
            match hit.size {
                Some(size) if !is_data(start) && has_room(size) => {
                    let bytes =
                        cursor.nested(size, "the code", |code| code.into_region(size))??;
                    sweep.held.push((start..start + size, hit, bytes));
                    sweep.held_bytes += size;
                }
                _ => {
                    // So much code is in a data section after all.
                    if !is_data(start) {
                        self.read_held(sweep)?;
                    }
                    self.read_hit(cursor, hit, &sweep.part_for(hit, cursor.offset()))?;
                }
            }
            pass_zeros(cursor, watch)?;
            if hit.format != Format::CodeObject {
                sweep.add_stretch(start..cursor.position());
            }
        }
        Ok(())
    }

    fn read_held(&mut self, sweep: &mut Sweep) -> Result<()> {
        sweep.held_bytes = 0;
        for (range, hit, bytes) in std::mem::take(&mut sweep.held) {
            let offset = sweep.host.offset().saturating_add(range.start);
            self.read_hit(
                &mut Cursor::of_region(bytes, offset),
                hit,
                &sweep.part_for(hit, offset),
            )?;
        }
        Ok(())
    }

    /// Gives what the sweep has found its section, and reads the sections that it knows nothing of.
    fn settle(&mut self, mut sweep: Sweep, file: &Region, layout: Layout) -> Result<()> {
        let mut searched = layout.data(file.len());
        searched.extend(layout.sections.iter().filter_map(device_range));
        sweep.held.retain(|(range, ..)| searched.iter().any(|part| part.contains(&range.start)));
        self.read_held(&mut sweep)?;

        let (at, mut layers, mut unread) = (&sweep.host, Vec::new(), Vec::new());
        for section in layout.sections {
            let Some(range) = device_range(&section) else {
                unread.push(section);
                continue;
            };
            // What no search finds, such as bitcode, has gone by, which reading it will report.
            if section.role == Role::Entry
                && vendor::is_amd(&section.name)
                && !sweep.has_hit_in(&range)
            {
                unread.push(section);
                continue;
            }
            let layer = Layer {
                name: section.name,
                format: Format::Section,
                offset: at.offset().saturating_add(range.start),
                size: Some(range.end - range.start),
            };
            if section.role == Role::Sequence && !sweep.covers(&range) {
                let cause = damaged("a part of the section is no bundle");
                self.problem(&at.with_child(layer.clone()), cause);
            }
            layers.push(layer);
        }
        layers.push(embedded::layer(at));
        // What a caller sees while the scan runs must not depend on the threads.
        self.wait();
        sweep.later.get_or_init(|| layers);
        self.note_attachment(file, layout.end, at);
        self.host_parts(file, &unread, Vec::new(), at)
    }
}
