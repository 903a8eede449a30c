//! C++ and Rust names for people.

use std::fmt;
use std::hash::BuildHasher;
use std::sync::{Arc, LazyLock, Mutex, PoisonError};

use foldhash::HashMap;

use super::stable_name;

/// A few hundred bytes of back-references can stand for gigabytes; such a name stays mangled.
const MAX_DEMANGLED_BYTES: usize = 64 << 10;
const CACHE_SHARDS: usize = 16;
const SHARD_BYTES: usize = 512 << 10;

/// A kernel's name as C++ or Rust spells it, or unchanged if neither has mangled it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Demangled {
    text: Arc<str>,
    /// Where the parameter list starts.
    parameters: usize,
}

#[derive(Default)]
struct Shard {
    names: HashMap<Box<str>, Demangled>,
    bytes: usize,
}

/// Demangles `name`, less what the compiler appends, such as `.intern.HASH`. Libraries repeat
/// each name for every target, so recent results are kept, in at most 8 MiB.
///
/// ```
/// let name = isa_info::code_object::demangle("_Z4gemmIfLj256EEvPT_");
/// assert_eq!(name.signature(), "void gemm<float, 256u>(float*)");
/// assert_eq!(name.name(), "gemm<float, 256u>");
/// assert_eq!(name.template(), "gemm");
/// ```
pub fn demangle(name: &str) -> Demangled {
    static CACHE: LazyLock<[Mutex<Shard>; CACHE_SHARDS]> = LazyLock::new(Default::default);
    let name = &*stable_name(name);
    let unchanged = || Demangled { text: name.into(), parameters: name.len() };
    if !(name.starts_with("_Z") || is_rust(name)) || name.len() > MAX_DEMANGLED_BYTES {
        return unchanged();
    }
    let shard =
        &CACHE[foldhash::quality::FixedState::default().hash_one(name) as usize % CACHE_SHARDS];
    let lock = || shard.lock().unwrap_or_else(PoisonError::into_inner);
    if let Some(known) = lock().names.get(name) {
        return known.clone();
    }
    let demangled =
        if is_rust(name) { rust_path(name) } else { signature(name).map(Demangled::new) };
    let demangled = demangled.unwrap_or_else(unchanged);
    let mut shard = lock();
    if shard.bytes > SHARD_BYTES {
        *shard = Shard::default();
    }
    shard.bytes += name.len() + demangled.text.len() + 96;
    shard.names.insert(name.into(), demangled.clone());
    demangled
}

struct Bounded(String);

impl fmt::Write for Bounded {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        self.0.push_str(text);
        if self.0.len() > MAX_DEMANGLED_BYTES { Err(fmt::Error) } else { Ok(()) }
    }
}

/// Whether it is in Rust's v0 scheme. Rust's older one passes for C++.
pub(super) fn is_rust(name: &str) -> bool {
    name.starts_with("_R")
}

/// Such a name has no parameters. The hashes that tell crates apart are left out.
fn rust_path(name: &str) -> Option<Demangled> {
    let mut text = Bounded(String::new());
    fmt::write(&mut text, format_args!("{:#}", rustc_demangle::try_demangle(name).ok()?)).ok()?;
    Some(Demangled { parameters: text.0.len(), text: text.0.into() })
}

/// Inside a conversion operator (`cv`), the parser tries each template parameter that has
/// arguments (`T_I`, `T0_I`) in two ways, so nesting them doubles its time again and again.
fn may_take_for_ever(name: &str) -> bool {
    const MOST_AMBIGUITIES: usize = 6;
    let Some(conversion) = memchr::memmem::find(name.as_bytes(), b"cv") else { return false };
    let rest = &name[conversion..];
    let is_parameter = |&(at, _): &(usize, &str)| {
        rest[..at].trim_end_matches(|c: char| c.is_ascii_digit()).ends_with('T')
    };
    rest.match_indices("_I").filter(is_parameter).count() > MOST_AMBIGUITIES
}

fn signature(name: &str) -> Option<String> {
    if may_take_for_ever(name) {
        return None;
    }
    let mut text = Bounded(String::with_capacity(name.len() * 3));
    cpp_demangle::Symbol::new(name.as_bytes())
        .ok()?
        .structured_demangle(&mut text, &Default::default())
        .ok()?;
    Some(with_declarators_last(conventional(&text.0)))
}

/// cpp_demangle writes `typename T::value_type*` as `T*::value_type`, which is never valid.
fn with_declarators_last(mut text: String) -> String {
    let mut from = 0;
    while let Some(scope) = memchr::memchr2_iter(b'*', b'&', &text.as_bytes()[from..])
        .map(|at| from + at + 1)
        .find(|&at| text[at..].starts_with("::"))
    {
        let start = text[..scope].trim_end_matches(['*', '&']).trim_end_matches(" const").len();
        let member = text[scope..]
            .find(|c: char| !c.is_alphanumeric() && !matches!(c, '_' | ':'))
            .unwrap_or(text.len() - scope);
        from = scope + member;
        let swapped = [&text[scope..from], &text[start..scope]].concat();
        text.replace_range(start..from, &swapped);
    }
    text
}

/// Spells closing brackets and integer arguments as `llvm-cxxfilt` does: `>>` and `256u`.
pub(super) fn conventional(mut text: &str) -> String {
    const SUFFIXES: [(&str, &str); 5] = [
        ("(unsigned int)", "u"),
        ("(long)", "l"),
        ("(unsigned long)", "ul"),
        ("(long long)", "ll"),
        ("(unsigned long long)", "ull"),
    ];
    let mut out = String::with_capacity(text.len());
    while let Some(at) = memchr::memchr2(b'(', b'>', text.as_bytes()) {
        out.push_str(&text[..at]);
        text = &text[at..];
        let literal = SUFFIXES.iter().find_map(|(cast, suffix)| {
            let rest = text.strip_prefix(cast)?;
            let digits =
                rest.bytes().take_while(|byte| byte.is_ascii_digit() || *byte == b'-').count();
            (digits > 0).then(|| (rest.split_at(digits), suffix))
        });
        if let Some(((digits, rest), suffix)) = literal {
            out.extend([digits, suffix]);
            text = rest;
        } else {
            out.push_str(&text[..1]);
            text = &text[if text.starts_with("> >") { 2 } else { 1 }..];
        }
    }
    out + text
}

impl Demangled {
    fn new(text: String) -> Self {
        // A clone's suffix, as in ` [clone .cold]`, follows the parameters.
        let end = text
            .rfind(')')
            .filter(|&end| text[end + 1..].is_empty() || text[end + 1..].starts_with(" [clone"));
        let mut depth = 0;
        let start = text[..end.map_or(0, |end| end + 1)].bytes().rposition(|byte| {
            depth += i32::from(byte == b')') - i32::from(byte == b'(');
            depth == 0
        });
        Self { parameters: start.unwrap_or(text.len()), text: text.into() }
    }

    /// The whole declaration: `void ns::gemm<float>(float*)`.
    pub fn signature(&self) -> &str {
        &self.text
    }

    /// Without the return type and parameters: `ns::gemm<float>`.
    pub fn name(&self) -> &str {
        self.forms()[0]
    }

    /// The name with and without the return type and parameters.
    pub(super) fn forms(&self) -> [&str; 4] {
        // Kernels return nothing else.
        let start =
            if self.text[..self.parameters].starts_with("void ") { "void ".len() } else { 0 };
        [
            &self.text[start..self.parameters],
            &self.text,
            &self.text[start..],
            &self.text[..self.parameters],
        ]
    }

    /// Without template arguments too, which all instances share: `ns::gemm`.
    pub fn template(&self) -> String {
        // Rust writes `<Tile<f32> as Kernel>::run::<16>`, of which the type is no argument.
        let (name, is_method) = (self.name(), self.name().starts_with('<'));
        let template = without_arguments(name, usize::from(is_method), "");
        let arguments = template.rfind("::<").filter(|_| is_method);
        template[..arguments.unwrap_or(template.len())].trim_end_matches("::").replace("::::", "::")
    }

    /// The name in at most `room` characters. It drops the namespaces of its arguments, then
    /// nested arguments, then its own namespaces, and then its end.
    pub fn shortened(&self, room: usize) -> String {
        let fits = |name: &String| name.chars().count() <= room;
        let name = self.name().replace("(anonymous namespace)::", "");
        if fits(&name) {
            return name;
        }
        let name = without_argument_namespaces(&name);
        let shorter = [usize::MAX, 3, 2, 1].map(|depth| without_arguments(&name, depth, "<…>"));
        let flat = &shorter[3];
        let own_start = flat[..flat.find('<').unwrap_or(flat.len())]
            .trim_end_matches("::")
            .rfind("::")
            .map_or(0, |at| at + 2);
        let own = flat[own_start..].to_owned();
        let cut = own.chars().take(room.saturating_sub(1)).chain(['…']).collect();
        shorter.into_iter().chain([own]).find(fits).unwrap_or(cut)
    }
}

/// `name` with `mark` in place of each argument list nested deeper than `keep`.
fn without_arguments(name: &str, keep: usize, mark: &str) -> String {
    let (mut out, mut depth) = (String::new(), 0usize);
    for c in name.chars() {
        if c == '<' {
            out.push_str(if depth == keep { mark } else { "" });
            depth += 1;
        }
        if depth <= keep {
            out.push(c);
        }
        if c == '>' {
            depth = depth.saturating_sub(1);
        }
    }
    out
}

fn without_argument_namespaces(name: &str) -> String {
    let (template, arguments) = name.split_at(name.find('<').unwrap_or(name.len()));
    let mut out = String::from(template);
    for part in arguments.split_inclusive("::") {
        let scope = part
            .strip_suffix("::")
            .map(|part| part.trim_end_matches(|c: char| c.is_alphanumeric() || c == '_'));
        out.push_str(scope.filter(|before| before.len() + 2 < part.len()).unwrap_or(part));
    }
    out
}
