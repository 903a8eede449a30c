//! What no option may write over.

use std::ops::ControlFlow;
use std::path::{Path, PathBuf};

use anyhow::bail;

use crate::code_object::Depth;
use crate::diff::is_baseline;
use crate::scan::{Format, Scanner, Sidecar};
use crate::{Request, atomic_file};

const SOURCE_EXTENSIONS: [&str; 3] = ["hip", "cl", "cu"];

/// The files that a command was given to read.
#[derive(Default)]
pub struct Spared(Vec<PathBuf>);

impl Spared {
    /// These paths, and the config and baseline of `request`.
    pub fn of(paths: &[PathBuf], request: &Request) -> Self {
        Self::default().and(paths.iter().map(PathBuf::as_path).chain(request.config.files()))
    }

    pub fn and<'a>(mut self, paths: impl IntoIterator<Item = &'a Path>) -> Self {
        self.0.extend(paths.into_iter().filter_map(|path| path.canonicalize().ok()));
        self
    }

    /// Writes `text` to `output`, unless [`Self::check`] fails.
    pub fn write(&self, output: &Path, text: &str) -> anyhow::Result<()> {
        self.check(output)?;
        Ok(atomic_file::write(output, |out| out.write_all(text.as_bytes()))?)
    }

    /// Fails if writing `output` would replace an input, GPU code or a baseline. A shell's
    /// `--plot *.co` names such a file by accident.
    pub fn check(&self, output: &Path) -> anyhow::Result<()> {
        if !atomic_file::would_replace(output) {
            return Ok(());
        }
        let reason = if self.has(output) {
            "is an input"
        } else if holds_gpu_code(output) {
            "holds GPU code"
        } else if is_baseline(&output.into()) {
            "is a baseline"
        } else if Sidecar::is_at(output) {
            "is an input, as the launch of the Triton kernel beside it"
        } else {
            return Ok(());
        };
        bail!("{} {reason}, so it was not replaced; name another file", output.display())
    }

    /// The same for a code object, which may replace only another.
    pub fn check_extracted(&self, output: &Path) -> anyhow::Result<()> {
        if !atomic_file::would_replace(output) || output.is_symlink() {
            return Ok(());
        }
        let is_an_input = self.has(output) || output.parent().is_some_and(|it| self.has(it));
        if is_an_input {
            bail!("{} is an input, so it was not replaced; name another folder", output.display());
        }
        let objects = Scanner::new().depth(Depth::Headers).scan([output]).objects;
        match &objects[..] {
            [only] if only.location.layers().len() == 1 => Ok(()),
            _ => self.check(output),
        }
    }

    fn has(&self, path: &Path) -> bool {
        path.canonicalize().is_ok_and(|real| self.0.contains(&real))
    }
}

/// Damaged code counts, and so does code that is not compiled yet.
fn holds_gpu_code(path: &Path) -> bool {
    if path.extension().is_some_and(|own| SOURCE_EXTENSIONS.iter().any(|known| own == *known)) {
        return true;
    }
    let summary =
        Scanner::new().depth(Depth::Headers).stream([path], drop, |()| ControlFlow::Break(()));
    summary.code_objects > 0
        || !summary.unexamined.is_empty()
        || !summary.split_libraries.is_empty()
        || summary.problems.iter().any(|problem| {
            problem.location.layers().first().is_some_and(|file| file.format != Format::Unknown)
        })
}
