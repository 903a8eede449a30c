//! A kernel's name without what the compiler makes up for one build.

use std::borrow::Cow;

/// Each is followed by a hash of the path, the flags or the module. With `-fgpu-rdc`, clang gives
/// the first four to kernels of internal linkage; the others come from ThinLTO and from
/// `-funique-internal-linkage-names`.
const MARKS: [&str; 6] = [".intern.", ".static.", ".anon.", "__intern__", ".llvm.", ".__uniq."];
/// The numbers of the source file's device and inode follow.
const OPENMP: &str = "__omp_offloading_";
/// Rust's legacy mangling ends a name with `17h`, this many digits and `E`.
const RUST_HASH_DIGITS: usize = 16;

/// The part of a mangled name that is the same in any checkout and with any flags.
pub(crate) fn stable_name(mut name: &str) -> Cow<'_, str> {
    while let Some(shorter) = without_suffix(name) {
        name = shorter;
    }
    without_file_id(name).or_else(|| without_rust_hash(name)).map_or(name.into(), Cow::Owned)
}

fn is_hash(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_hexdigit())
}

fn without_suffix(name: &str) -> Option<&str> {
    // Without a unique ID for the file, clang writes two hashes with `_` between them.
    let mut rest = name.trim_end_matches(|c: char| c.is_ascii_hexdigit());
    if rest.len() == name.len() {
        return None;
    }
    if let Some(first) = rest.strip_suffix('_').filter(|first| !first.ends_with('_')) {
        rest = first.trim_end_matches(|c: char| c.is_ascii_hexdigit());
    }
    let unmarked = MARKS.iter().find_map(|mark| rest.strip_suffix(mark));
    // A linker numbers the internal symbols that clash. Only in a C++ name is a dot sure to be its.
    let is_numbered =
        name.starts_with("_Z") && name[rest.len()..].bytes().all(|b| b.is_ascii_digit());
    unmarked.or(rest.strip_suffix('.').filter(|_| is_numbered)).filter(|name| !name.is_empty())
}

fn without_file_id(name: &str) -> Option<String> {
    let (device, rest) = name.strip_prefix(OPENMP)?.split_once('_')?;
    let (inode, region) = rest.split_once('_')?;
    (is_hash(device) && is_hash(inode)).then(|| format!("{OPENMP}{region}"))
}

fn without_rust_hash(name: &str) -> Option<String> {
    let name = name.strip_suffix('E').filter(|_| name.starts_with("_ZN"))?;
    let (rest, hash) = name.split_at_checked(name.len().checked_sub(RUST_HASH_DIGITS)?)?;
    rest.strip_suffix("17h").filter(|_| is_hash(hash)).map(|path| format!("{path}E"))
}
