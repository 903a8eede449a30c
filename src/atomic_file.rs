//! Files that appear whole or not at all. Errors name the path.

use std::env;
use std::fs::{self, File};
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

/// As many as Linux follows.
const MOST_LINKS: usize = 40;

/// What a path stands for, once its links are followed.
enum Destination {
    /// A regular file, or none yet.
    File(PathBuf),
    /// A device, a pipe, or a file that is already open, such as the one behind `/dev/stdout`.
    Stream(PathBuf),
}

fn destination(path: &Path) -> io::Result<Destination> {
    let mut path = std::path::absolute(path)?;
    for _ in 0..MOST_LINKS {
        let folder =
            path.parent().and_then(|folder| folder.canonicalize().ok()).unwrap_or_default();
        if folder.ends_with("fd") && (folder.starts_with("/proc") || folder.starts_with("/dev")) {
            return Ok(Destination::Stream(path));
        }
        match fs::read_link(&path) {
            Ok(target) => path = folder.join(target),
            Err(_) if path.exists() && !path.is_file() => return Ok(Destination::Stream(path)),
            Err(_) => return Ok(Destination::File(path)),
        }
    }
    Err(io::Error::other("its symbolic links form a loop"))
}

/// Whether [`write`] would take the place of something that `path` holds.
pub fn would_replace(path: &Path) -> bool {
    let has_content = |file: &Path| file.metadata().is_ok_and(|it| it.len() > 0);
    matches!(destination(path), Ok(Destination::File(file)) if has_content(&file))
}

/// Replaces `path` with what `fill` writes. If anything fails, the old file stays as it was.
///
/// A link keeps pointing at its file, and a stream such as `/dev/stdout` is added to.
pub fn write(
    path: impl AsRef<Path>,
    fill: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> io::Result<()> {
    naming(path.as_ref(), |path| match destination(path)? {
        // Opened again, it would not share its position with the shell.
        Destination::Stream(path) if path.ends_with("fd/1") => buffered(io::stdout(), fill),
        Destination::Stream(path) => buffered(File::options().append(true).open(path)?, fill),
        Destination::File(path) => {
            let new = beside(&path, fill)?;
            if let Ok(old) = fs::metadata(&path) {
                new.as_file().set_permissions(old.permissions())?;
                // Only a file that replaces another has something to lose in a crash.
                new.as_file().sync_data()?;
            }
            Ok(new.persist(&path).map(drop)?)
        }
    })
}

/// Waits until no other process holds the lock for `path`, and holds it until the result is
/// dropped. The file cannot carry the lock itself, since it is replaced.
pub fn lock(path: &Path) -> io::Result<File> {
    naming(path, |path| {
        let (Destination::File(path) | Destination::Stream(path)) = destination(path)?;
        let folder = path.parent().unwrap_or(&path).canonicalize()?;
        let locked = |file: File| file.lock().map(|()| file);
        // Windows and NFS lock no folder. A parallel build has one temporary folder.
        File::open(&folder).and_then(locked).or_else(|_| {
            let hash = BuildHasherDefault::<DefaultHasher>::default().hash_one(&folder);
            let stand_in = env::temp_dir().join(format!("isa-info-{hash:016x}.lock"));
            File::options().create(true).append(true).read(true).open(stand_in).and_then(locked)
        })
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

fn naming<T>(path: &Path, act: impl FnOnce(&Path) -> io::Result<T>) -> io::Result<T> {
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

fn buffered(
    file: impl Write,
    fill: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> io::Result<()> {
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
