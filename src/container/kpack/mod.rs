//! kpack archives, into which AMD's packages move their libraries' device code.

mod index;

use std::collections::HashSet;
use std::fs::{self};
use std::path::{Component, Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use index::Index;
use wildmatch::WildMatch;

use super::limits::zstd_decoder;
use super::walker::{Label, Walker};
use super::{Format, Item, Location, SplitLibrary};
use crate::bytes::msgpack::Reader;
use crate::bytes::{Cursor, ReadError, Region, Result, damaged};

pub(crate) const TARGET_PLACEHOLDER: &str = "@GFXARCH@";
const MAX_SEARCH_PATHS: usize = 256;
const MAX_PATH_BYTES: usize = 4096;

/// The archives that the runtime's variables name.
#[derive(Clone, Debug, Default)]
pub(crate) struct KpackSearch {
    /// They are searched before a library's own.
    pub archives: Vec<PathBuf>,
    /// The variable that keeps a library's own from being searched at all.
    pub replaced_by: Option<&'static str>,
}

/// Who has read what, so that a library and its archives count each kernel once.
#[derive(Default)]
pub(super) struct Ledger(Mutex<Accounts>);

#[derive(Default)]
struct Accounts {
    /// Archives on disk wait until every library has claimed its part.
    waiting: Vec<Location>,
    claimed: HashSet<(PathBuf, String)>,
    /// Libraries that did not reach their archives, which may still turn up among the inputs.
    unresolved: Vec<SplitLibrary>,
    libraries_seen: HashSet<String>,
}

impl Ledger {
    fn lock(&self) -> MutexGuard<'_, Accounts> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// `lib/libx.so` for `lib/libx.so#3`.
pub(crate) fn library_of(key: &str) -> &str {
    key.rsplit_once('#')
        .filter(|(_, number)| number.parse::<u32>().is_ok())
        .map_or(key, |(library, _)| library)
}

/// The files that a search path names, relative to `folder`. Absolute paths lead nowhere.
fn expand(folder: &Path, search_path: &str) -> Vec<PathBuf> {
    let mut found = vec![folder.to_path_buf()];
    for component in Path::new(search_path).components() {
        let name = component.as_os_str().to_string_lossy();
        if matches!(component, Component::RootDir | Component::Prefix(_)) {
            return Vec::new();
        } else if name.contains(TARGET_PLACEHOLDER) {
            let glob = WildMatch::new(&name.replace(TARGET_PLACEHOLDER, "gfx*"));
            let entries = found.iter().flat_map(|folder| {
                fs::read_dir(folder.join("."))
                    .into_iter()
                    .flatten()
                    .flatten()
                    .map(move |e| (folder, e))
            });
            let matching =
                entries.filter(|(_, entry)| glob.matches(&entry.file_name().to_string_lossy()));
            found = matching
                .map(|(folder, entry)| folder.join(entry.file_name()))
                .take(MAX_SEARCH_PATHS)
                .collect();
            found.sort();
        } else {
            found.iter_mut().for_each(|path| path.push(component));
        }
    }
    found.retain(|path| path.is_file());
    found
}

impl Walker<'_> {
    pub(super) fn kpack_archive(&mut self, cursor: Cursor<'_>, at: &Location) -> Result<()> {
        if at.own_path().is_some() && !cursor.is_stream() {
            self.context.kpack.lock().waiting.push(at.clone());
            return Ok(());
        }
        self.kpack_entries(&cursor.into_region(at.max_piece_bytes())?, at, &|_| true).map(drop)
    }

    /// Reads the bundles of the libraries that `is_wanted`, and says whether there were any.
    fn kpack_entries(
        &mut self,
        archive: &Region,
        at: &Location,
        is_wanted: &dyn Fn(&str) -> bool,
    ) -> Result<bool> {
        let Index { bundles, scheme, payloads, .. } = Index::read(archive)?;
        self.context
            .kpack
            .lock()
            .libraries_seen
            .extend(bundles.iter().map(|(key, _)| library_of(key).into()));
        let (mut found_any, mut used) = (false, HashSet::new());
        let mut unread = archive.len();
        for (key, entries) in bundles.into_iter().filter(|(key, _)| is_wanted(library_of(key))) {
            found_any = true;
            let bundle = at.child(key, Format::KpackBundle, 0, None);
            for (target, ordinal) in entries {
                at.origin.budget.charge_part()?;
                let &(offset, size) =
                    payloads.get(ordinal).ok_or_else(|| damaged("a kpack entry has no payload"))?;
                let payload = archive.slice(offset, size, "a kpack entry")?;
                // Equal payloads may be stored once; reading one again counts as expanding it.
                match used.insert(ordinal) {
                    false => at.origin.budget.charge(size)?,
                    true => {
                        unread = unread
                            .checked_sub(size)
                            .ok_or_else(|| damaged("its entries overlap"))?
                    }
                }
                let label = Label::entry(target);
                if scheme == "none" {
                    self.descend(Cursor::of_region(payload, offset), &bundle, label);
                    continue;
                }
                self.defer(
                    Cursor::of_region(payload, offset),
                    &bundle,
                    None,
                    move |walker, frame, bundle| {
                        let mut decoder = bundle
                            .origin
                            .budget
                            .charging(zstd_decoder(Cursor::of_region(frame, 0))?);
                        walker.descend(
                            Cursor::of_stream(&mut decoder, None, offset),
                            bundle,
                            label,
                        );
                        Ok(())
                    },
                )?;
            }
        }
        Ok(found_any)
    }

    /// Follows a library's `.rocm_kpack_ref` to its archives.
    pub(super) fn split_library(&mut self, reference: &Region, at: &Location) -> Result<()> {
        let (mut key, mut paths) = (None, None);
        let parsed = Reader::new(&reference.read(0, reference.len(), "the kpack reference")?).map(
            |reader, name| match name {
                b"kernel_name" => reader.text().map(|name| key = Some(name)),
                b"kpack_search_paths" => reader.array(Reader::text).map(|list| paths = Some(list)),
                _ => reader.skip(),
            },
        );
        let (key, paths) = parsed
            .and(key.zip(paths))
            .ok_or_else(|| damaged("the kpack reference is unreadable"))?;
        if paths.len() > MAX_SEARCH_PATHS || paths.iter().any(|path| path.len() > MAX_PATH_BYTES) {
            return Err(ReadError::Limit(format!(
                "it has more than {MAX_SEARCH_PATHS} kpack search paths, or one too long"
            )));
        }
        let key = library_of(&key).to_owned();
        // The runtime looks beside the real file, and not beside a link to it.
        let real = |path: &Path| {
            if path.is_symlink() { path.canonicalize().ok() } else { Some(path.into()) }
        };
        let folder = at.own_path().and_then(real).map(|library| library.with_file_name(""));

        let search = &self.context.options.kpack_search;
        let mut library = SplitLibrary {
            location: at.clone(),
            key: key.clone(),
            search_paths: Vec::new(),
            missing: Vec::new(),
            redirected_by: search.replaced_by,
        };
        let mut found_any = false;
        for path in &search.archives {
            library.search_paths.push(path.display().to_string());
            found_any |= self.named_archive(path, at, &key);
        }
        for search_path in paths.into_iter().filter(|_| search.replaced_by.is_none()) {
            let shown =
                folder.as_deref().unwrap_or(Path::new("")).join(&search_path).display().to_string();
            let archives =
                folder.as_deref().map(|folder| expand(folder, &search_path)).unwrap_or_default();
            library.missing.extend(archives.is_empty().then(|| shown.clone()));
            library.search_paths.push(shown);
            for path in archives {
                let inner = at.child(
                    path.display().to_string(),
                    Format::Kpack,
                    0,
                    path.metadata().ok().map(|file| file.len()),
                );
                match self.follow(&path, &inner, &key) {
                    Ok(found) => found_any |= found,
                    Err(cause) => {
                        found_any = true;
                        self.problem(&inner, cause);
                    }
                }
            }
        }
        if found_any {
            self.emit(Item::SplitLibrary(library));
        } else {
            self.context.kpack.lock().unresolved.push(library);
        }
        Ok(())
    }

    /// Reads a library's part of an archive that a variable names, and says whether it has one.
    fn named_archive(&mut self, path: &Path, library: &Location, key: &str) -> bool {
        // The runtime passes over what is no file.
        let Some(real) = path.canonicalize().ok().filter(|real| real.is_file()) else {
            return false;
        };
        self.context.kpack.lock().claimed.insert((real, key.into()));
        let at = library.child(path.display().to_string(), Format::Kpack, 0, None);
        let found = Region::open(path).and_then(|archive| {
            at.origin.budget.add_input(archive.len());
            self.kpack_entries(&archive, &at, &|owner| owner == key)
        });
        self.or_report(&at, found).unwrap_or(true)
    }

    fn follow(&mut self, path: &Path, at: &Location, library: &str) -> Result<bool> {
        let Some(archive) = at.origin.follow(path)? else { return Ok(false) };
        self.context.kpack.lock().claimed.insert((path.canonicalize()?, library.into()));
        self.kpack_entries(&archive, at, &|owner| owner == library)
    }

    /// Reads what no library claimed, and reports the libraries whose archives never turned up.
    pub(super) fn settle_kpack(&mut self) {
        let ledger = &self.context.kpack;
        let (mut waiting, claimed) = {
            let mut accounts = ledger.lock();
            (std::mem::take(&mut accounts.waiting), std::mem::take(&mut accounts.claimed))
        };
        // Threads add to the lists in any order.
        waiting.sort_by_cached_key(Location::to_string);
        for at in &waiting {
            let Some(path) = at.own_path() else { continue };
            let result = path.canonicalize().map_err(ReadError::from).and_then(|real| {
                self.kpack_entries(&Region::open(path)?, at, &|library| {
                    !claimed.contains(&(real.clone(), library.into()))
                })
            });
            self.report(at, result.map(drop));
        }
        let mut unresolved = std::mem::take(&mut ledger.lock().unresolved);
        unresolved.sort_by_cached_key(|library| library.location.to_string());
        for mut library in unresolved {
            if library.redirected_by.is_none()
                && ledger.lock().libraries_seen.contains(&library.key)
            {
                library.missing.clear();
            } else {
                self.problem(
                    &library.location,
                    ReadError::MissingArchives { tried: library.search_paths.clone() },
                );
            }
            self.emit(Item::SplitLibrary(library));
        }
    }
}
