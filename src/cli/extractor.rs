//! Writing code objects out, under names that are safe and distinct.

use std::collections::HashMap;
use std::io;
use std::path::PathBuf;

use super::output::Spared;
use crate::atomic_file;
use crate::scan::Object;

/// Leaves room for a target and a number within any file system's limit.
const MAX_STEM_CHARS: usize = 120;

/// Writes code objects into one folder as `BINARY.TARGET.co`, then `BINARY.TARGET.2.co` and so on.
pub struct Extractor {
    folder: PathBuf,
    overwrite: bool,
    spared: Spared,
    /// By name in lower case, since some file systems do not tell the cases apart.
    uses: HashMap<String, u64>,
}

/// `text` with nothing that a shell or a file system reads meaning into.
fn safe(text: &str) -> String {
    let safe =
        |c: char| if c.is_ascii_alphanumeric() || matches!(c, '.' | '-' | '+') { c } else { '_' };
    text.trim_start_matches(['.', '-']).chars().take(MAX_STEM_CHARS).map(safe).collect()
}

impl Extractor {
    /// An extractor that replaces existing files only if `overwrite`.
    pub fn new(folder: impl Into<PathBuf>, overwrite: bool, spared: Spared) -> Self {
        Self { folder: folder.into(), overwrite, spared, uses: HashMap::new() }
    }

    /// Writes the `bytes` of `object`, and returns the path.
    pub fn write(&mut self, object: &Object, bytes: &[u8]) -> io::Result<PathBuf> {
        let path = self.next_name(object);
        std::fs::create_dir_all(&self.folder).map_err(|error| {
            io::Error::other(format!("cannot make the folder {}: {error}", self.folder.display()))
        })?;
        if self.overwrite {
            self.spared.check_extracted(&path).map_err(io::Error::other)?;
        }
        atomic_file::create(&path, self.overwrite, |out| out.write_all(bytes))?;
        Ok(path)
    }

    fn next_name(&mut self, object: &Object) -> PathBuf {
        let binary = object.location.place().to_string();
        let binary = safe(
            binary
                .rsplit(['/', '\\', '>'])
                .find(|part| !part.is_empty())
                .unwrap_or_default()
                .trim(),
        );
        let binary = if binary.is_empty() { "code" } else { &binary };
        // A target ends the stem and never is a number, so numbered names cannot collide.
        let stem = format!("{binary}.{}", safe(&object.code.target.to_string()));
        let uses =
            self.uses.entry(stem.to_ascii_lowercase()).and_modify(|uses| *uses += 1).or_insert(1);
        self.folder.join(if *uses == 1 {
            format!("{stem}.co")
        } else {
            format!("{stem}.{uses}.co")
        })
    }
}
