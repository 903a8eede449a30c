//! The baseline file: a header, a line for each kernel and an end mark. docs/diff.md has the format.

use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, Read, Write};
use std::path::Path;
use std::sync::Arc;

use foldhash::HashMap;

use super::comparison::by_name;
use super::line::{self, Line};
use super::snapshot::Target;
use super::{Entry, Snapshot};
use crate::atomic_file;
use crate::code_object::Kernel;
use crate::isa::TargetId;
use crate::scan::{LaunchOptions, Location, Object};

const MAGIC: &str = "isa-info baseline";
const VERSION: u32 = 1;
/// It holds no count, which any two branches that add a kernel would both change.
const END: &str = "end of baseline";
/// The header is within this many bytes of the start.
const HEAD_BYTES: u64 = 4096;

/// Why a baseline could not be read or written.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the messages say what each field is")]
pub enum BaselineError {
    #[error("cannot read the baseline {file}: {cause}")]
    Unreadable { file: String, cause: io::Error },
    #[error(
        "{file} is not a baseline, which starts with '{MAGIC} {VERSION}'; `isa-info baseline` writes one"
    )]
    NotABaseline { file: String },
    #[error(
        "{file}:{line}: the baseline has format version {version} and this release reads up to {VERSION}; update isa-info"
    )]
    Newer { file: String, line: usize, version: u32 },
    #[error(
        "{file}:{line}: the baseline is damaged: {cause}; restore it, or write it again with `isa-info baseline`"
    )]
    Damaged { file: String, line: usize, cause: &'static str },
    #[error(
        "{file} is not a baseline, so it was not replaced; name another file, or delete it first"
    )]
    WouldOverwrite { file: String },
    #[error("there is no kernel to record in {file}")]
    NoKernels { file: String },
    #[error(transparent)]
    Unwritable(io::Error),
}

fn trimmed(line: &str) -> &str {
    line.trim_start_matches('\u{feff}').trim_ascii()
}

fn is_conflict_marker(line: &str) -> bool {
    ["<<<<<<<", "=======", ">>>>>>>", "|||||||"].iter().any(|marker| line.starts_with(marker))
}

fn is_blank(line: &str) -> bool {
    line.is_empty() || line.starts_with('#')
}

/// Whether a file that starts with `head` is meant as a baseline, sound or not.
fn starts_baseline(head: &[u8]) -> bool {
    let head = String::from_utf8_lossy(head);
    let first = head.lines().map(trimmed).find(|line| !is_blank(line) && !is_conflict_marker(line));
    first.is_some_and(|line| line.starts_with(MAGIC))
}

fn head_of(input: impl Read) -> io::Result<Vec<u8>> {
    let mut head = Vec::new();
    input.take(HEAD_BYTES).read_to_end(&mut head)?;
    Ok(head)
}

/// Whether `path` is a regular file that starts as a baseline does.
pub fn is_baseline(path: impl AsRef<Path>) -> bool {
    path.as_ref().is_file()
        && File::open(path).and_then(head_of).is_ok_and(|head| starts_baseline(&head))
}

impl Snapshot {
    /// Reads the baseline at `path`. Occupancy is worked out anew, for `launch`.
    pub fn load(
        path: impl AsRef<Path>,
        launch: impl Fn(Option<TargetId>, &Kernel) -> LaunchOptions,
    ) -> Result<Self, BaselineError> {
        let file = path.as_ref().display().to_string();
        match File::open(path) {
            Ok(input) => Self::read(&file, input, launch),
            Err(cause) => Err(BaselineError::Unreadable { file, cause }),
        }
    }

    /// Reads a baseline, which records and errors call `name`.
    pub fn read(
        name: &str,
        mut input: impl Read,
        launch: impl Fn(Option<TargetId>, &Kernel) -> LaunchOptions,
    ) -> Result<Self, BaselineError> {
        let unreadable = |cause| BaselineError::Unreadable { file: name.into(), cause };
        let damaged = |line, cause| BaselineError::Damaged { file: name.into(), line, cause };
        let head = head_of(&mut input).map_err(unreadable)?;
        if !starts_baseline(&head) {
            return Err(BaselineError::NotABaseline { file: name.into() });
        }
        let mut input = BufReader::with_capacity(64 << 10, head.chain(input));
        let mut loader = Loader::new(name);
        let (mut bytes, mut number, mut has_header, mut has_ended) = (Vec::new(), 0, false, false);
        loop {
            bytes.clear();
            if input.read_until(b'\n', &mut bytes).map_err(unreadable)? == 0 {
                break;
            }
            number += 1;
            let text =
                str::from_utf8(&bytes).map_err(|_| damaged(number, "it is not UTF-8 text"))?;
            match trimmed(text) {
                text if is_blank(text) => {}
                text if is_conflict_marker(text) => {
                    return Err(damaged(number, "it has an unresolved merge conflict"));
                }
                _ if has_ended => return Err(damaged(number, "there is text after its end")),
                text if !has_header => match text.trim_start_matches(MAGIC).trim().parse() {
                    Ok(VERSION) => has_header = true,
                    Ok(version) if version > VERSION => {
                        return Err(BaselineError::Newer {
                            file: name.into(),
                            line: number,
                            version,
                        });
                    }
                    _ => return Err(damaged(number, "its header has no format version")),
                },
                END => has_ended = true,
                _ if !bytes.ends_with(b"\n") => break,
                text => {
                    loader.add(line::parse(text).map_err(|cause| damaged(number, cause))?, &launch)
                }
            }
        }
        match loader.snapshot {
            _ if !has_ended => Err(damaged(number, "it is cut short here")),
            snapshot if snapshot.entries.is_empty() => Err(damaged(number, "it lists no kernel")),
            snapshot => Ok(snapshot),
        }
    }

    /// Writes the baseline's text, which depends on neither the files' names nor their order.
    pub fn write(&self, out: &mut dyn Write) -> io::Result<()> {
        let mut entries: Vec<_> = self.entries.iter().collect();
        let header = |entry: &Entry| (entry.origin.code.version, entry.origin.code.elf_machine);
        entries.sort_by(|a, b| by_name(a, b).then_with(|| header(a).cmp(&header(b))));
        writeln!(out, "{MAGIC} {VERSION}")?;
        writeln!(out, "# Written by `isa-info baseline`. Run that again to accept a change.")?;
        let mut text = String::new();
        for entry in entries {
            line::format(entry, &mut text).map_err(io::Error::other)?;
            writeln!(out, "{text}")?;
        }
        writeln!(out, "{END}")
    }

    /// Writes the baseline to `path`, whole or not at all. It replaces only a baseline, sound or
    /// not, or an empty file.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<(), BaselineError> {
        let path = path.as_ref();
        let file = path.display().to_string();
        if self.entries.is_empty() {
            return Err(BaselineError::NoKernels { file });
        }
        if fs::metadata(path).is_ok_and(|old| old.is_file() && old.len() > 0) && !is_baseline(path)
        {
            return Err(BaselineError::WouldOverwrite { file });
        }
        atomic_file::write(path, |out| self.write(out)).map_err(BaselineError::Unwritable)
    }
}

/// Builds a snapshot from lines, with one copy of what they have in common.
struct Loader {
    location: Location,
    origins: HashMap<OriginKey, Arc<Object>>,
    snapshot: Snapshot,
}

type OriginKey = (Target, u8, u8, Option<(u32, u32, Option<u32>)>);

impl Loader {
    fn new(name: &str) -> Self {
        let location = Location::of_bytes(&name.into());
        Self { location, origins: HashMap::default(), snapshot: Snapshot::default() }
    }

    fn add(&mut self, line: Line, launch: impl Fn(Option<TargetId>, &Kernel) -> LaunchOptions) {
        let Line { mut kernel, code, sidecar } = line;
        let previous = self.snapshot.entries.last().map(|entry| &entry.kernel.name);
        if let Some(name) = previous.filter(|name| **name == kernel.name) {
            kernel.name = Arc::clone(name);
        }
        let launch = launch(code.target, &kernel);
        let triton = sidecar.map(|sidecar| (sidecar.shared, sidecar.num_warps, sidecar.warp_size));
        let key = (Target::of(&code), code.elf_machine, code.version, triton);
        let origin = self.origins.entry(key).or_insert_with(|| {
            self.snapshot.targets.insert(key.0);
            let location = self.location.clone();
            Arc::new(Object { location, code, sidecar, compiled_by: None, bytes: None })
        });
        self.snapshot.entries.push(Entry { kernel, origin: Arc::clone(origin), launch });
    }
}
