//! Reading a baseline: a header, sections of kernels under the binaries that hold them, and an
//! end mark.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::sync::Arc;

use foldhash::HashMap;

use super::binary::{Binary, Holder};
use super::line::{Line, ObjectKeys, unescape, without_checksum};
use super::{Entry, Snapshot};
use crate::Request;
use crate::code_object::Kernel;
use crate::grouping::IndexSet;
use crate::kernels::Origin;
use crate::scan::{Input, Nothing, Place, Problem};
use crate::text::{UTF16, is_utf16};

pub(super) const MAGIC: &str = "isa-info baseline";
pub(super) const VERSION: u32 = 2;
/// Starts a section, and is followed by its binaries.
pub(super) const SECTION: &str = "in";
/// The binary of what format 1 recorded.
pub(super) const ANONYMOUS: &str = "?";
/// It holds no count, which any two branches that add a kernel would both change.
pub(super) const END: &str = "end of baseline";
/// The header is within this many bytes of the start.
const HEAD_BYTES: u64 = 4096;
/// Lines times the binaries of their sections, which is what a comparison can cost.
const MOST_COPIES: usize = 100_000_000;
/// A processor has no more targets than this, with each of two settings on, off or open.
const MOST_SPELLINGS: usize = 9;

/// Why a baseline, or a build to compare with one, could not be read or written.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the messages say what each field is")]
pub enum BaselineError {
    #[error("cannot read the baseline {file}: {cause}")]
    Unreadable { file: String, cause: io::Error },
    #[error("{file} is not a baseline, which starts with '{MAGIC}' and a version")]
    NotABaseline { file: String },
    #[error(
        "{file}:{line}: the baseline has format version {version} and this release reads up to {VERSION}; update isa-info"
    )]
    Newer { file: String, line: usize, version: u32 },
    #[error("{file}:{line}: the baseline is damaged: {cause}; restore it, or record it again")]
    Damaged { file: String, line: usize, cause: &'static str },
    #[error(
        "{file}:{line}: the baseline is damaged: it has an unresolved merge conflict; to resolve it, record the build again, as with ISA_INFO_ACCEPT=1"
    )]
    Conflict { file: String, line: usize },
    #[error(
        "{file} is not a baseline, so it was not replaced; name another file, or delete it first"
    )]
    WouldOverwrite { file: String },
    #[error("there is no kernel to record in {file}")]
    NoKernels { file: String },
    #[error(transparent)]
    Unwritable(io::Error),
    #[error(transparent)]
    Incomplete(Problem),
    #[error(transparent)]
    Empty(Nothing),
}

fn trimmed(line: &str) -> &str {
    line.trim_start_matches('\u{feff}').trim_ascii()
}

/// A line that git puts into a file that it could not merge.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Marker {
    Ours,
    Base,
    Theirs,
    End,
}

impl Marker {
    fn of(line: &str) -> Option<Self> {
        match line.as_bytes().first_chunk()? {
            b"<<<<<<<" => Some(Self::Ours),
            b"|||||||" => Some(Self::Base),
            b"=======" => Some(Self::Theirs),
            b">>>>>>>" => Some(Self::End),
            _ => None,
        }
    }
}

/// Whether a file that starts with `head` is meant as a baseline, sound or not.
fn starts_baseline(head: &[u8]) -> bool {
    // Enough of UTF-16 to say that this is what is wrong with it.
    let narrow: Vec<_> = head.iter().copied().filter(|byte| (1..0xfe).contains(byte)).collect();
    let head = String::from_utf8_lossy(if is_utf16(head) { &narrow } else { head });
    let has_content =
        |line: &&str| !line.is_empty() && !line.starts_with('#') && Marker::of(line).is_none();
    head.lines().map(trimmed).find(has_content).is_some_and(|line| line.starts_with(MAGIC))
}

fn head_of(input: impl Read) -> io::Result<Vec<u8>> {
    let mut head = Vec::new();
    input.take(HEAD_BYTES).read_to_end(&mut head)?;
    Ok(head)
}

/// Whether `input` starts as a baseline does. A pipe is not looked at.
pub(crate) fn is_baseline(input: &Input) -> bool {
    match input.path() {
        Some(path) if path.is_file() => {
            File::open(path).and_then(head_of).is_ok_and(|head| starts_baseline(&head))
        }
        _ => {
            input.in_memory().and_then(|all| head_of(all).ok()).is_some_and(|h| starts_baseline(&h))
        }
    }
}

/// What a baseline is read for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Purpose {
    Comparison,
    /// Nothing may be lost, so both sides of a merge conflict are kept.
    Update,
}

/// All that a baseline says.
#[derive(Default)]
pub(super) struct Contents {
    pub snapshot: Snapshot,
    /// For an update, the lines that the request leaves out, and the comments.
    pub passed_over: Vec<Entry>,
    pub comments: IndexSet<String>,
    pub has_conflict: bool,
}

impl Snapshot {
    /// Reads `input`, which must be a baseline.
    pub(crate) fn load(request: &Request, input: &Input) -> Result<Self, BaselineError> {
        let name = input.name();
        let contents = match input.path().map(File::open) {
            Some(Ok(file)) => Contents::read(request, name, file, Purpose::Comparison),
            Some(Err(cause)) => Err(BaselineError::Unreadable { file: name.to_string(), cause }),
            None => Contents::read(
                request,
                name,
                input.in_memory().unwrap_or_default(),
                Purpose::Comparison,
            ),
        };
        Ok(contents?.snapshot)
    }
}

impl Contents {
    pub fn read(
        request: &Request,
        name: &str,
        mut input: impl Read,
        purpose: Purpose,
    ) -> Result<Self, BaselineError> {
        let unreadable = |cause| BaselineError::Unreadable { file: name.into(), cause };
        let head = head_of(&mut input).map_err(unreadable)?;
        if !starts_baseline(&head) {
            return Err(BaselineError::NotABaseline { file: name.into() });
        } else if is_utf16(&head) {
            return Err(unreadable(io::Error::other(UTF16)));
        }
        let mut input = BufReader::with_capacity(64 << 10, head.chain(input));
        let (mut reader, mut bytes) = (Reader::new(request, name, purpose), Vec::new());
        while input.read_until(b'\n', &mut bytes).map_err(unreadable)? > 0 {
            reader.take(&bytes)?;
            bytes.clear();
        }
        reader.finish()
    }
}

/// Where in the file a line stands.
#[derive(Clone, Copy, Default)]
struct Position {
    /// `None` before the header.
    version: Option<u32>,
    /// Its list of holders; `None` before the first section.
    section: Option<usize>,
    has_ended: bool,
}

/// Builds a snapshot of the selected lines, with one copy of what they have in common.
struct Reader<'a> {
    request: &'a Request,
    purpose: Purpose,
    place: Place,
    line: usize,
    position: Position,
    /// In a merge conflict, the last marker and the position at which each side starts.
    conflict: Option<(Marker, Position)>,
    labels: IndexSet<String>,
    /// For each spelling of a target that has these keys.
    origins: HashMap<ObjectKeys, Vec<(String, Arc<Origin>)>>,
    /// The last name, which the next line mostly repeats: as written, as it is, and if selected.
    last_name: (String, Arc<str>, bool),
    copies: usize,
    contents: Contents,
}

impl<'a> Reader<'a> {
    fn new(request: &'a Request, name: &str, purpose: Purpose) -> Self {
        let (place, mut contents) = (Place::of_file(&name.into()), Contents::default());
        contents.snapshot.is_baseline = true;
        contents.snapshot.summary.inputs.push(Arc::clone(&place.file));
        contents.snapshot.summary.selection = request.selection().clone();
        let (line, position, conflict, labels, origins, last_name, copies) = Default::default();
        Self {
            request,
            purpose,
            place,
            line,
            position,
            conflict,
            labels,
            origins,
            last_name,
            copies,
            contents,
        }
    }

    fn damaged(&self, cause: &'static str) -> BaselineError {
        BaselineError::Damaged { file: self.place.file.to_string(), line: self.line, cause }
    }

    fn take(&mut self, bytes: &[u8]) -> Result<(), BaselineError> {
        self.line += 1;
        let text =
            trimmed(str::from_utf8(bytes).map_err(|_| self.damaged("it is not UTF-8 text"))?);
        if let Some(marker) = Marker::of(text) {
            return self.take_marker(marker);
        } else if text.is_empty() || matches!(self.conflict, Some((Marker::Base, _))) {
            return Ok(());
        } else if text.starts_with('#') {
            self.contents.comments.extend((self.purpose == Purpose::Update).then(|| text.into()));
            return Ok(());
        }
        let taken = match self.position.version {
            _ if self.position.has_ended => Err("there is text after its end"),
            None => return self.take_header(text),
            Some(_) if text == END => {
                self.position.has_ended = true;
                Ok(())
            }
            Some(_) if !bytes.ends_with(b"\n") => Err("it is cut short here"),
            Some(1) => without_checksum(text).and_then(|text| self.take_kernel(text)),
            Some(_) => {
                match text.strip_prefix(SECTION).filter(|rest| rest.starts_with([' ', '\t'])) {
                    Some(binaries) => self.take_section(binaries).map(drop),
                    None => self.take_kernel(text),
                }
            }
        };
        taken.map_err(|cause| self.damaged(cause))
    }

    fn take_marker(&mut self, marker: Marker) -> Result<(), BaselineError> {
        if self.purpose == Purpose::Comparison {
            return Err(BaselineError::Conflict {
                file: self.place.file.to_string(),
                line: self.line,
            });
        }
        self.contents.has_conflict = true;
        let start = self.conflict.map_or(self.position, |(_, start)| start);
        if marker == Marker::Theirs {
            self.position = start;
        }
        self.conflict = (marker != Marker::End).then_some((marker, start));
        Ok(())
    }

    fn take_header(&mut self, text: &str) -> Result<(), BaselineError> {
        match text.trim_start_matches(MAGIC).trim().parse() {
            Ok(version @ 1..=VERSION) => {
                self.position.version = Some(version);
                Ok(())
            }
            Ok(version @ 1..) => Err(BaselineError::Newer {
                file: self.place.file.to_string(),
                line: self.line,
                version,
            }),
            _ => Err(self.damaged("its header has no format version")),
        }
    }

    /// Returns its number.
    fn take_section(&mut self, binaries: &str) -> Result<usize, &'static str> {
        let snapshot = &mut self.contents.snapshot;
        let mut holders = Vec::new();
        for word in binaries.split_ascii_whitespace() {
            let in_archive = word.strip_suffix(')').and_then(|rest| rest.split_once('('));
            let (label, member) = in_archive.map_or((word, None), |(all, own)| (all, Some(own)));
            let label = if label == ANONYMOUS { "".into() } else { unescape(label)? };
            let (binary, is_new) = self.labels.insert_full(label.to_string());
            snapshot.binaries.extend(is_new.then(|| Binary::labelled(&label)));
            holders
                .push(Holder { binary, member: member.map(unescape).transpose()?.map(Into::into) });
        }
        snapshot.holders.push(holders);
        Ok(*self.position.section.insert(snapshot.holders.len() - 1))
    }

    fn take_kernel(&mut self, text: &str) -> Result<(), &'static str> {
        let line = Line::parse(text)?;
        let holders = self.position.section.map_or_else(|| self.take_section(ANONYMOUS), Ok)?;
        self.copies += self.contents.snapshot.holders[holders].len();
        if self.copies > MOST_COPIES {
            return Err("it lists more than 100,000,000 copies of kernels");
        }
        let selection = self.request.selection();
        if self.last_name.0 != line.name {
            let name = Arc::<str>::from(unescape(line.name)?);
            let is_wanted = selection.wants_kernel(&name);
            self.last_name = (line.name.into(), name, is_wanted);
        }
        let origin = self.origin_of(&line);
        let (target, is_for_update) = (origin.target, self.purpose == Purpose::Update);
        let is_selected = self.last_name.2 && selection.wants(target.id());
        if !is_selected && !is_for_update {
            return Ok(());
        }
        let is_odd = !line.unknown_keys.is_empty() || target.id().is_none();
        let verbatim = (is_for_update || is_odd).then(|| Arc::new(line.verbatim()));
        let kernel = Kernel { name: Arc::clone(&self.last_name.1), ..line.kernel };
        let code = line.code.map(Arc::new);
        let entry = Entry { holders, verbatim, code, ..Entry::new(kernel, &origin, self.request) };
        match is_selected {
            true => self.contents.snapshot.entries.push(entry),
            false => self.contents.passed_over.push(entry),
        }
        Ok(())
    }

    fn origin_of(&mut self, line: &Line<'_>) -> Arc<Origin> {
        let spellings = self.origins.entry(line.object).or_default();
        if let Some((_, known)) =
            spellings.iter().rev().take(MOST_SPELLINGS).find(|(label, _)| label == line.target)
        {
            return Arc::clone(known);
        }
        let origin = Arc::new(line.origin(&self.place));
        let summary = &mut self.contents.snapshot.summary;
        match self.request.selection().wants(origin.target.id()) {
            true => summary.targets.insert(origin.target),
            false => summary.other_targets.insert(origin.target),
        };
        spellings.push((line.target.into(), Arc::clone(&origin)));
        origin
    }

    fn finish(mut self) -> Result<Contents, BaselineError> {
        if !self.position.has_ended {
            return Err(self.damaged("it is cut short here"));
        } else if self.copies == 0 && self.purpose == Purpose::Comparison {
            return Err(self.damaged("it lists no kernel"));
        }
        let Contents { snapshot, passed_over, .. } = &mut self.contents;
        snapshot.summary.kernels = snapshot.entries.len() as u64;
        let mut targets = vec![Vec::new(); snapshot.holders.len()];
        for entry in snapshot.entries.iter().chain(passed_over.iter()) {
            let known = &mut targets[entry.holders];
            known.extend((!known.contains(&entry.target())).then(|| entry.target()));
        }
        for (holders, targets) in snapshot.holders.iter().zip(&targets) {
            holders
                .iter()
                .for_each(|holder| snapshot.binaries[holder.binary].targets.extend(targets));
        }
        Ok(self.contents)
    }
}
