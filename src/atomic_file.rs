//! Files that are replaced whole or not at all.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::Path;

/// Replaces `path` with what `fill` writes. If anything fails, the old file stays as it was.
///
/// A link keeps pointing at its file, and a device such as `/dev/stdout` is written in place.
/// Errors name the path.
pub fn write(
    path: impl AsRef<Path>,
    fill: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> io::Result<()> {
    let path = path.as_ref();
    replace(path, fill).map_err(|error| {
        io::Error::new(error.kind(), format!("cannot write {}: {error}", path.display()))
    })
}

fn replace(path: &Path, fill: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> io::Result<()> {
    let write_to = |file: &File| {
        let mut out = BufWriter::with_capacity(64 << 10, file);
        fill(&mut out)?;
        out.flush()
    };
    let old = fs::metadata(path).ok();
    if old.as_ref().is_some_and(|old| !old.is_file()) {
        return write_to(&File::create(path)?);
    }
    let path = if old.is_some() { fs::canonicalize(path)? } else { std::path::absolute(path)? };
    // `create_new` gives the usual permissions, where tempfile's own files are private.
    let folder = path.parent().unwrap_or(&path);
    let new = tempfile::Builder::new()
        .prefix(".isa-info-")
        .make_in(folder, |path| File::create_new(path))?;
    write_to(new.as_file())?;
    if let Some(old) = old {
        new.as_file().set_permissions(old.permissions())?;
        // Only a file that replaces another has something to lose in a crash.
        new.as_file().sync_data()?;
    }
    new.persist(&path).map(drop).map_err(|error| error.error)
}
