//! Files that hold no device code, and still decide whether some loads.

use super::links::Links;
use super::walker::Walker;
use super::{Format, Item, Location};
use crate::bytes::Region;

/// A scan finds these only if loading is to be judged.
#[derive(Clone, Debug)]
pub(crate) enum Companion {
    Host(Links),
    /// A file in which rocBLAS or hipBLASLt looks up its kernels.
    TensileIndex(Location),
}

/// What the index at `path` is for: `Some("")` for every processor, and `None` if it is no index.
pub(crate) fn tensile_index_target(path: &str) -> Option<&str> {
    let name = path.rsplit(['/', '\\']).next()?.strip_prefix("TensileLibrary")?;
    let name = name.strip_suffix(".zlib").unwrap_or(name);
    let name = name.strip_suffix(".dat").or(name.strip_suffix(".yaml"))?;
    if name.is_empty() {
        return Some(name);
    }
    let target = name.strip_prefix("_lazy_").or(name.strip_prefix('_'))?;
    // The pieces that an index refers to have more words in their names.
    (target.starts_with("gfx") && !target.contains('_')).then_some(target)
}

impl Walker<'_> {
    pub(super) fn wants_companions(&self) -> bool {
        let options = &self.context.options;
        options.keeps_headers || options.selection.device.is_some()
    }

    /// Notes the member `name` of the archive at `at`, or with no name the file itself.
    pub(crate) fn note_index(&mut self, at: &Location, name: &str) {
        let path = if name.is_empty() { at.file() } else { name };
        if self.wants_companions() && tensile_index_target(path).is_some() {
            let location = at.child(name, Format::Unknown, 0, None);
            self.sink.emit(Item::Companion(Companion::TensileIndex(location)));
        }
    }

    pub(super) fn note_links(&mut self, file: &Region, at: &Location) {
        if self.wants_companions()
            && let Some(links) = Links::read(file, at)
        {
            self.sink.emit(Item::Companion(Companion::Host(links)));
        }
    }
}
