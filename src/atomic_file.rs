//! Files that appear whole or not at all. Errors name the path.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::Path;

use tempfile::NamedTempFile;

/// Replaces `path` with what `fill` writes. If anything fails, the old file stays as it was.
///
/// A link keeps pointing at its file, and a device such as `/dev/stdout` is written in place.
pub fn write(
    path: impl AsRef<Path>,
    fill: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> io::Result<()> {
    naming(path.as_ref(), |path| {
        let Ok(old) = fs::metadata(path) else {
            return Ok(beside(path, fill)?.persist(path).map(drop)?);
        };
        if !old.is_file() {
            return buffered(&File::create(path)?, fill);
        }
        let path = fs::canonicalize(path)?;
        let new = beside(&path, fill)?;
        new.as_file().set_permissions(old.permissions())?;
        // Only a file that replaces another has something to lose in a crash.
        new.as_file().sync_data()?;
        Ok(new.persist(&path).map(drop)?)
    })
}

/// Makes `path`, and never writes through a link. Without `overwrite`, anything that is already
/// there stays, and the error's kind is [`io::ErrorKind::AlreadyExists`].
pub fn create(
    path: impl AsRef<Path>,
    overwrite: bool,
    fill: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> io::Result<()> {
    naming(path.as_ref(), |path| {
        let new = beside(path, fill)?;
        Ok(if overwrite { new.persist(path) } else { new.persist_noclobber(path) }.map(drop)?)
    })
}

fn naming(path: &Path, act: impl FnOnce(&Path) -> io::Result<()>) -> io::Result<()> {
    act(path).map_err(|error| {
        io::Error::new(error.kind(), format!("cannot write {}: {error}", path.display()))
    })
}

/// A filled temporary file in the folder of `path`.
fn beside(
    path: &Path,
    fill: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> io::Result<NamedTempFile> {
    let path = std::path::absolute(path)?;
    // `create_new` gives the usual permissions, where tempfile's own files are private.
    let new = tempfile::Builder::new()
        .prefix(".isa-info-")
        .make_in(path.parent().unwrap_or(&path), |path| File::create_new(path))?;
    buffered(new.as_file(), fill)?;
    Ok(new)
}

fn buffered(file: &File, fill: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> io::Result<()> {
    let mut out = BufWriter::with_capacity(64 << 10, file);
    fill(&mut out)?;
    out.flush()
}

#[test]
fn a_failed_write_leaves_the_old_file() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("file");
    fs::write(&path, "old").unwrap();
    let failing =
        write(&path, |out| out.write_all(&[0; 100_000]).and(Err(io::Error::other("full"))));
    assert!(failing.unwrap_err().to_string().contains("file: full"));
    assert_eq!(
        (fs::read(path).unwrap(), fs::read_dir(&folder).unwrap().count()),
        (b"old".into(), 1)
    );
}
