//! Recording a build in a baseline file.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::Serialize;

use super::baseline::{Contents, Purpose, is_baseline};
use super::merge::Merge;
use super::neighbours::Neighbours;
use super::{BaselineError, CodeChange, Delta, Entry, Snapshot};
use crate::code_object::demangle;
use crate::grouping::grouped;
use crate::isa::Target;
use crate::text::{count, join, thousands};
use crate::{Request, atomic_file};

const LISTED_KERNELS: usize = 10;
const NAME_BYTES: usize = 120;

/// What recording a build did to a baseline. Identical copies of a kernel count as one.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct BaselineUpdate {
    /// The baseline.
    pub path: String,
    /// Whether the file was written; it is left alone if it would stay the same.
    pub written: bool,
    /// Kernels that it did not have.
    pub added: Vec<UpdatedKernel>,
    /// Kernels whose figures or target differ.
    pub changed: Vec<UpdatedKernel>,
    /// Kernels that it no longer has.
    pub dropped: Vec<UpdatedKernel>,
    /// The number of the build's kernels that it had as they are.
    pub unchanged: usize,
    /// The number of kernels that it keeps for other binaries, or because of a filter.
    pub kept: usize,
    #[serde(skip)]
    pub(crate) kept_from_format_1: usize,
    #[serde(skip)]
    pub(crate) resolved_conflict: bool,
    /// The changed kernels whose code it had, and which were now recorded without reading that.
    #[serde(skip)]
    pub(super) lost_code: usize,
    /// A file outside the input whose entries were replaced, as it has the input's name.
    #[serde(skip)]
    displaced: Option<String>,
}

/// A kernel that was added to a baseline, changed in it or dropped from it.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct UpdatedKernel {
    /// The mangled name.
    pub name: Arc<str>,
    /// Its target.
    pub target: Target,
    /// Whether it has fewer waves, or more spills or scratch, than before.
    pub regression: bool,
    /// Each figure that differs, such as `waves 5 -> 3`.
    pub changes: Vec<String>,
}

impl UpdatedKernel {
    pub(super) fn of(entry: &Entry, deltas: &[Delta]) -> Self {
        let has_changed = |figure| deltas.iter().any(|delta| delta.figure == figure);
        let news = deltas.iter().filter(|delta| delta.figure.is_news(has_changed));
        Self {
            name: Arc::clone(entry.name()),
            target: entry.target(),
            regression: deltas.iter().any(Delta::is_regression),
            changes: news.map(ToString::to_string).collect(),
        }
    }

    pub(super) fn with_code(mut self, code: Vec<CodeChange>) -> Self {
        self.regression |= code.iter().any(CodeChange::is_regression);
        self.changes.extend(code.into_iter().map(|change| change.message));
        self
    }
}

impl BaselineUpdate {
    pub(super) fn of_nothing(path: String) -> Self {
        let (added, changed, dropped, unchanged, kept, kept_from_format_1) = Default::default();
        Self {
            path,
            written: false,
            added,
            changed,
            dropped,
            unchanged,
            kept,
            kept_from_format_1,
            resolved_conflict: false,
            lost_code: 0,
            displaced: None,
        }
    }

    /// `8 kernels in k.baseline: 1 added, 2 changed, 0 dropped; 4 others kept`.
    pub(crate) fn headline(&self) -> String {
        let kernels = count(self.added.len() + self.changed.len() + self.unchanged, "kernel");
        let lists =
            [(&self.added, "added"), (&self.changed, "changed"), (&self.dropped, "dropped")];
        let counts = lists.map(|(list, what)| format!("{} {what}", thousands(list.len() as u64)));
        let mut text = format!("{kernels} in {}: {}", self.path, join(counts, ", "));
        text.extend((self.kept > 0).then(|| format!("; {} kept", count(self.kept, "other"))));
        text
    }

    /// A label and a line for the first few kernels of each kind, the regressions first.
    pub(crate) fn lines(&self) -> Vec<(&'static str, String)> {
        // A first baseline adds everything.
        let is_first = self.changed.len() + self.dropped.len() + self.unchanged + self.kept == 0;
        let added = if is_first { &[][..] } else { &self.added };
        let mut lines = Vec::new();
        for (what, kernels) in
            [("added", added), ("changed", &self.changed), ("dropped", &self.dropped)]
        {
            let mut alike = grouped(kernels, |kernel| (&kernel.name, &kernel.changes));
            alike.sort_by_key(|all| !all[0].regression);
            for all in alike.iter().take(LISTED_KERNELS) {
                let targets = BTreeSet::from_iter(all.iter().map(|kernel| kernel.target));
                let mut line = format!(
                    "`{}` on {}",
                    demangle(&all[0].name).shortened(NAME_BYTES),
                    join(targets, ", ")
                );
                line.extend(
                    (!all[0].changes.is_empty())
                        .then(|| format!(": {}", all[0].changes.join(", "))),
                );
                lines.push((what, line));
            }
            let rest: usize = alike.iter().skip(LISTED_KERNELS).map(Vec::len).sum();
            lines.extend((rest > 0).then(|| (what, format!("and {}", count(rest, "more kernel")))));
        }
        lines
    }

    /// What else there is to say about the kernels of other binaries.
    pub(crate) fn remarks(&self) -> Vec<String> {
        let mut remarks = Vec::new();
        if self.resolved_conflict && self.kept > 0 {
            remarks.push("the merge conflict is resolved; other binaries keep both sides until they are recorded".into());
        }
        if self.lost_code > 0 {
            let kernels = count(self.lost_code, "changed kernel");
            remarks.push(format!("the code of {kernels} was not read this time; to keep a record of it, record with the rules on code on"));
        }
        if self.kept_from_format_1 > 0 {
            let kernels = count(self.kept_from_format_1, "kernel");
            remarks
                .push(format!("{kernels} from format 1 may belong to other binaries, and stayed"));
        }
        if let Some(file) = &self.displaced {
            remarks.push(format!(
                "{file} has the same name and the old figures; unless it is a stale copy, pass both to `isa-info baseline` once"
            ));
        }
        remarks
    }
}

/// What becomes of the entries that a build and its filters do not cover.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Uncovered {
    Keep,
    Drop,
}

/// A baseline's next text. Until it is written or dropped, other updates of the file wait, as
/// those of a parallel build must.
pub(crate) struct PendingUpdate {
    path: PathBuf,
    text: String,
    account: BaselineUpdate,
    _lock: File,
}

impl PendingUpdate {
    /// `build` must have been read for `request`.
    pub fn new(
        build: &Snapshot,
        request: &Request,
        path: &Path,
        uncovered: Uncovered,
    ) -> Result<Self, BaselineError> {
        let file = path.display().to_string();
        if build.entries.is_empty() {
            return Err(BaselineError::NoKernels { file });
        }
        // If this fails, so does the lock, which names the file.
        let _ = path.parent().map(fs::create_dir_all);
        let lock = atomic_file::lock(path).map_err(BaselineError::Unwritable)?;
        let old_text = match atomic_file::would_replace(path) {
            false => Vec::new(),
            true if !is_baseline(&path.into()) => {
                return Err(BaselineError::WouldOverwrite { file });
            }
            true => fs::read(path)
                .map_err(|cause| BaselineError::Unreadable { file: file.clone(), cause })?,
        };
        let contents = match Contents::read(request, &file, &old_text[..], Purpose::Update) {
            Err(_) if old_text.is_empty() || uncovered == Uncovered::Drop => Contents::default(),
            read => read?,
        };
        let mut neighbours = Neighbours::new(build, request, path);
        let merge = Merge::new(&contents, build, uncovered, &mut |binary, kernels| {
            neighbours.have_any(binary, kernels)
        });
        let (text, mut account) = (merge.text(), merge.account(file));
        if !account.changed.is_empty() && uncovered == Uncovered::Keep {
            account.displaced = neighbours.displaced(&contents.snapshot, &text);
        }
        account.resolved_conflict = contents.has_conflict;
        // A new time stamp would have the build link everything again.
        account.written = old_text != text.as_bytes()
            && !String::from_utf8_lossy(&old_text).lines().eq(text.lines());
        Ok(Self { path: path.into(), text, account, _lock: lock })
    }

    /// The baseline as it would be.
    pub fn snapshot(&self, request: &Request) -> Result<Snapshot, BaselineError> {
        let contents =
            Contents::read(request, &self.account.path, self.text.as_bytes(), Purpose::Comparison);
        Ok(contents?.snapshot)
    }

    pub fn write(self) -> Result<BaselineUpdate, BaselineError> {
        if self.account.written {
            atomic_file::write(&self.path, |out| out.write_all(self.text.as_bytes()))
                .map_err(BaselineError::Unwritable)?;
        }
        Ok(self.account)
    }
}

impl Snapshot {
    /// Writes a baseline of this build alone. Its text depends on the binaries' names, and
    /// neither on their order nor on the folder that holds the build.
    pub fn write(&self, out: &mut dyn Write) -> io::Result<()> {
        let nothing = Contents::default();
        out.write_all(
            Merge::new(&nothing, self, Uncovered::Drop, &mut |_, _| false).text().as_bytes(),
        )
    }

    /// Writes that baseline to `path`, whole or not at all. It replaces only a baseline, sound or
    /// not, or an empty file.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<(), BaselineError> {
        PendingUpdate::new(self, &Request::new(), path.as_ref(), Uncovered::Drop)?.write().map(drop)
    }

    /// Records this build, which was read for `request`, in the baseline `path`, making the file if
    /// need be. The entries of other binaries stay, and so do those that `request` leaves out.
    pub fn update(
        &self,
        request: &Request,
        path: impl AsRef<Path>,
    ) -> Result<BaselineUpdate, BaselineError> {
        PendingUpdate::new(self, request, path.as_ref(), Uncovered::Keep)?.write()
    }
}
