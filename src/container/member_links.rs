//! The symbolic links of an archive, and whether they lead to anything in it.

use std::hash::BuildHasher;

use foldhash::quality::FixedState;
use foldhash::{HashMap, HashSet};

use super::walker::Walker;
use super::{Format, Location};
use crate::bytes::Result;

/// Linux follows no more links in one path, and takes no longer target.
const MAX_LINKS: usize = 40;
pub(super) const MAX_TARGET_BYTES: usize = 4096;
/// What one name in a path counts as, in expanded bytes.
const STEP_COST: u64 = 256;
/// The running system makes these up.
const VIRTUAL_FOLDERS: [&str; 3] = ["/dev/", "/proc/", "/sys/"];

/// A hash stands for each path, so that an archive takes a few bytes for each member.
type PathId = u64;
const ROOT: PathId = 0;

fn child(folder: PathId, name: &str) -> PathId {
    FixedState::default().hash_one((folder, name))
}

fn names(path: &str) -> impl DoubleEndedIterator<Item = &str> {
    path.split('/').filter(|name| !matches!(*name, "" | "."))
}

#[derive(Default)]
pub(super) struct MemberLinks {
    /// Each member, and each folder above one.
    paths: HashSet<PathId>,
    targets: HashMap<PathId, String>,
    links: Vec<String>,
}

impl MemberLinks {
    /// Notes a member of `archive`, which has a `target` if it is a symbolic link.
    pub fn add(&mut self, archive: &Location, path: &str, target: Option<&str>) -> Result<()> {
        let mut id = ROOT;
        for name in names(path) {
            archive.origin.budget.charge(STEP_COST)?;
            id = child(id, name);
            self.paths.insert(id);
        }
        if let Some(target) = target {
            self.targets.insert(id, target.into());
            self.links.push(path.into());
        }
        Ok(())
    }

    /// An absolute target is taken from the top of the archive, as in a root file system.
    fn leads_somewhere(&self, archive: &Location, link: &str) -> Result<bool> {
        let (mut ahead, mut above, mut links) = (Vec::from_iter(names(link).rev()), Vec::new(), 0);
        while let Some(name) = ahead.pop() {
            archive.origin.budget.charge(STEP_COST)?;
            if name == ".." {
                if above.pop().is_none() {
                    return Ok(false);
                }
                continue;
            }
            let id = child(above.last().copied().unwrap_or(ROOT), name);
            match self.targets.get(&id) {
                None if self.paths.contains(&id) => above.push(id),
                Some(target) if VIRTUAL_FOLDERS.iter().any(|it| target.starts_with(it)) => break,
                Some(target) if links < MAX_LINKS && target.len() <= MAX_TARGET_BYTES => {
                    links += 1;
                    if target.starts_with('/') {
                        above.clear();
                    }
                    ahead.extend(names(target).rev());
                }
                _ => return Ok(false),
            }
        }
        Ok(true)
    }

    /// Once all of `archive` has been seen, names the links that lead out of it or to nothing.
    /// What the others lead to has been read under its own name.
    pub fn settle(self, walker: &mut Walker<'_>, archive: &Location) -> Result<()> {
        if walker.is_stopped() {
            return Ok(());
        }
        // The links of an RPM or a .deb lead into the packages that it depends on.
        let mut formats = archive.layers().into_iter().map(|layer| layer.format);
        let has_dependencies = formats.any(|it| matches!(it, Format::Rpm | Format::Archive));
        for link in &self.links {
            if has_dependencies || self.leads_somewhere(archive, link)? {
                walker.note_index(archive, link);
            } else if walker.wants_member(archive, link) {
                walker.unexamined(archive.child(link, Format::DanglingLink, 0, None), None);
            }
        }
        Ok(())
    }
}
