//! Code that a host file keeps as plain data, as `include_bytes!`, `.incbin` and Mojo leave it.

use std::ops::Range;

use super::limits::BUFFERED_BYTES;
use super::walker::{Cost, Walker};
use super::{Format, Layer, Location, search};
use crate::bytes::{Cursor, Region, Result};

/// A task keeps its results until it ends, so it searches no more than this.
const MAX_TASK_BYTES: u64 = 2 << 20;

/// The layer that all such code of the file at `host` shares. It is not in one piece, so has no size.
pub(super) fn layer(host: &Location) -> Layer {
    Layer { name: "embedded".into(), format: Format::Embedded, offset: host.offset(), size: None }
}

impl Walker<'_> {
    /// Reads the code in these parts of `file`, which is at `host`. A file that `has_sections` for
    /// device code seldom has much among its data, and has other work for this thread.
    pub(super) fn embedded(
        &mut self,
        file: &Region,
        mut parts: Vec<Range<u64>>,
        host: &Location,
        has_sections: bool,
    ) {
        let at = host.with_child(layer(host));
        if parts.is_empty() || !self.leads_anywhere(&at) {
            return;
        }
        if let Some(wanted) = self.offset_of_wanted_child(&at) {
            let start = wanted.saturating_sub(host.offset());
            parts = parts
                .iter()
                .filter(|part| part.contains(&start))
                .map(|part| start..part.end)
                .collect();
        }
        let work = parts.iter().map(|part| part.end - part.start).sum();
        let most = if has_sections { BUFFERED_BYTES } else { MAX_TASK_BYTES };
        // A task that waits would keep a file that came out of a stream in memory.
        let is_for_this_thread = work > most || file.in_memory(0, file.len()).is_some();
        let file = file.clone();
        let read = move |walker: &mut Walker<'_>| {
            let result =
                parts.into_iter().try_for_each(|part| walker.search_part(&file, part, &at));
            walker.report(&at, result);
        };
        if is_for_this_thread { read(self) } else { self.spawn(Cost { work, held: 0 }, read) }
    }

    fn search_part(&mut self, file: &Region, part: Range<u64>, at: &Location) -> Result<()> {
        let bytes = file.slice(part.start, part.end - part.start, "the data")?;
        let mut cursor = Cursor::of_region(bytes, at.offset() + part.start);
        while !self.is_stopped()
            && let Some(hit) = search::next_hit(&mut cursor, at, &mut |_, _| {})?
        {
            self.read_hit(&mut cursor, hit, at)?;
        }
        Ok(())
    }
}
