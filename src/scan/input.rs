//! What can be scanned.

use std::fs::File;
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::folders::Folders;
use crate::bytes::Region;
use crate::container::{Location, Problem, Walker};

pub(crate) const STDIN_NAME: &str = "<stdin>";

/// A file, a folder, bytes in memory or standard input. Paths convert into it.
#[derive(Clone, Debug)]
pub struct Input {
    name: Arc<str>,
    source: Source,
}

#[derive(Clone, Debug)]
enum Source {
    Path(PathBuf),
    Bytes(Region),
    Stdin,
}

impl<P: AsRef<Path>> From<P> for Input {
    fn from(path: P) -> Self {
        Self {
            name: path.as_ref().to_string_lossy().into(),
            source: Source::Path(path.as_ref().into()),
        }
    }
}

impl Input {
    /// Bytes in any format that a file could have. Results call them `name`.
    pub fn bytes(name: &str, bytes: impl AsRef<[u8]> + Send + Sync + 'static) -> Self {
        Self { name: name.into(), source: Source::Bytes(Region::of_bytes(bytes)) }
    }

    /// Standard input, read as it comes.
    pub fn stdin() -> Self {
        Self { name: STDIN_NAME.into(), source: Source::Stdin }
    }

    /// What results call this input.
    pub(crate) fn name(&self) -> &Arc<str> {
        &self.name
    }

    /// The file or folder, if it is one.
    pub(crate) fn path(&self) -> Option<&Path> {
        if let Source::Path(path) = &self.source { Some(path) } else { None }
    }

    /// The content, if it was given as bytes.
    pub(crate) fn in_memory(&self) -> Option<&[u8]> {
        if let Source::Bytes(region) = &self.source {
            region.in_memory(0, region.len())
        } else {
            None
        }
    }

    /// Whether it gives its bytes only once.
    pub(crate) fn is_pipe(&self) -> bool {
        match &self.source {
            Source::Path(path) => path.metadata().is_ok_and(|it| !it.is_file() && !it.is_dir()),
            Source::Bytes(_) => false,
            Source::Stdin => true,
        }
    }

    /// The same input, in memory if it is a pipe.
    pub(crate) fn into_repeatable(self) -> io::Result<Self> {
        let mut bytes = Vec::new();
        Ok(match self.drain_pipe(&mut bytes, 1 << 30)? {
            Some(_) => Self::bytes(&self.name, bytes),
            None => self,
        })
    }

    /// The same input, in a temporary file if it is a pipe.
    pub(crate) fn into_spooled(self) -> Result<Self, Problem> {
        if !self.is_pipe() {
            return Ok(self);
        }
        let spool = || {
            let mut file = tempfile::tempfile()?;
            let size = self.drain_pipe(&mut file, 4 << 30)?.unwrap_or_default();
            Region::of_file(file, size, Arc::default())
        };
        match spool() {
            Ok(region) => Ok(Self { source: Source::Bytes(region), ..self }),
            Err(cause) => Err(Problem { location: Location::of_bytes(&self.name, None), cause }),
        }
    }

    /// Gives the number of bytes, which must be below `limit`; `None` if this is no pipe.
    fn drain_pipe(&self, to: &mut impl Write, limit: u64) -> io::Result<Option<u64>> {
        let pipe: Box<dyn Read> = match self.path() {
            _ if !self.is_pipe() => return Ok(None),
            Some(path) => Box::new(File::open(path)?),
            None => Box::new(io::stdin()),
        };
        match io::copy(&mut pipe.take(limit), to)? {
            size if size < limit => Ok(Some(size)),
            _ => Err(io::Error::other("it is too large for a pipe; name the file")),
        }
    }

    pub(super) fn walk(&self, walker: &mut Walker<'_>, folders: &mut Folders<'_>) {
        match &self.source {
            Source::Bytes(region) => {
                walker.bytes(region.clone(), &Location::of_bytes(&self.name, Some(region.clone())))
            }
            Source::Stdin => {
                walker.stream(&mut io::stdin().lock(), &Location::of_bytes(&self.name, None))
            }
            Source::Path(path) if folders.is_excluded(path) => {}
            Source::Path(path) if path.is_dir() => folders.walk(&self.name, path, walker),
            Source::Path(path) => walker.file(&Location::of_file(&self.name, path.clone()), None),
        }
    }
}
