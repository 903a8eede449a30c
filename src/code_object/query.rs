//! Kernel names as people type them. A config's patterns are strict, since they scope budgets and
//! exemptions; a query is for looking, and finds what it plausibly means.

use std::fmt;

use memchr::memmem::Finder;
use wildmatch::WildMatch;

use super::pattern::word_in_mangled_name;
use super::{Demangled, Pattern, demangle};

/// A name is compared with a query up to this length to see how near it is.
const COMPARED_CHARS: usize = 160;

/// Matches all that the same text would as a [`Pattern`], and more.
#[derive(Clone, Debug)]
pub(crate) struct Query {
    text: String,
    pattern: Pattern,
    kind: Kind,
    /// A word that a matching name has even when mangled; in lower case, except for a glob.
    word: Finder<'static>,
}

#[derive(Clone, Debug)]
enum Kind {
    /// `flash`: any part of the name, in any case.
    Part(String),
    /// `gemm<128,64>`: the same, but of whole words, so that it is not `batched_gemm<128, 64>`.
    Instance(String),
    /// `gemm*`, `^gemm$`: the whole name, which may lack its namespaces.
    Glob(WildMatch),
}

fn is_in_word(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}

/// Without what people leave out: spaces that part no words, the `u` of `128u`, a cast before a
/// number, and Rust's `::` before arguments.
fn plain(name: &str) -> String {
    let (mut out, mut rest) = (String::with_capacity(name.len()), name);
    while let Some(first) = rest.chars().next() {
        let word = &rest[..rest.find(|c| !is_in_word(c)).unwrap_or(rest.len())];
        let len = if first.is_whitespace() {
            let after = rest.trim_start();
            out.extend((out.ends_with(is_in_word) && after.starts_with(is_in_word)).then_some(' '));
            rest.len() - after.len()
        } else if !word.is_empty() {
            let digits = word.trim_end_matches(['u', 'l']);
            let is_literal =
                first.is_ascii_digit() && digits.bytes().all(|byte| byte.is_ascii_digit());
            out.push_str(if is_literal { digits } else { word });
            word.len()
        } else if rest.starts_with("::<") {
            "::".len()
        } else if let Some(cast) = cast_len(rest).filter(|_| out.ends_with(['<', ','])) {
            cast
        } else {
            out.push(first);
            first.len_utf8()
        };
        rest = &rest[len..];
    }
    out
}

/// The length of the `(Layout)` in `(Layout)1`.
fn cast_len(text: &str) -> Option<usize> {
    let inside = text.strip_prefix('(')?;
    let end = inside.find(['(', ')'])?;
    let number = inside[end..].strip_prefix(')')?;
    number.starts_with(|c: char| c.is_ascii_digit() || c == '-').then_some(end + "()".len())
}

fn has_whole_words(name: &str, part: &str) -> bool {
    let joins =
        |before: &str, after: &str| before.ends_with(is_in_word) && after.starts_with(is_in_word);
    name.match_indices(part)
        .any(|(at, _)| !joins(&name[..at], part) && !joins(part, &name[at + part.len()..]))
}

/// `a::b::f<c::T>`, `b::f<c::T>` and `f<c::T>`.
fn with_fewer_namespaces(name: &str) -> impl Iterator<Item = &str> {
    let path = &name[..name.find('<').unwrap_or(name.len())];
    let starts = path.match_indices("::").map(|(at, _)| at + "::".len());
    std::iter::once(0).chain(starts).map(move |start| &name[start..])
}

fn start_of(text: &str) -> String {
    plain(text).to_lowercase().chars().take(COMPARED_CHARS).collect()
}

impl Query {
    pub fn new(text: &str) -> Self {
        let text = &*super::stable_name(text.trim());
        let bare = text.trim_start_matches('^').trim_end_matches('$');
        let spelled = plain(bare.strip_prefix("void ").unwrap_or(bare));
        let kind = if bare != text {
            let open = |is_anchored| if is_anchored { "" } else { "*" };
            let (start, end) = (open(text.starts_with('^')), open(text.ends_with('$')));
            Kind::Glob(WildMatch::new(&format!("{start}{spelled}{end}")))
        } else if text.is_empty() || text.contains(['*', '?']) {
            Kind::Glob(WildMatch::new(&spelled))
        } else if text.contains(['<', '(']) {
            Kind::Instance(spelled.to_lowercase())
        } else {
            Kind::Part(spelled.to_lowercase())
        };
        let mut word = word_in_mangled_name(&spelled).to_owned();
        if !matches!(kind, Kind::Glob(_)) {
            word.make_ascii_lowercase();
        }
        Self {
            text: text.into(),
            pattern: Pattern::new(bare),
            kind,
            word: Finder::new(&word).into_owned(),
        }
    }

    /// Whether the kernel with this mangled name matches.
    pub fn matches(&self, mangled: &str) -> bool {
        self.pattern.matches(mangled)
            || (self.has_word(mangled.as_bytes()) && self.means(&demangle(mangled)))
    }

    fn means(&self, name: &Demangled) -> bool {
        let [name, _, with_parameters, _] = name.forms();
        match &self.kind {
            Kind::Part(part) => name.to_lowercase().contains(part),
            Kind::Instance(part) => {
                let name = if part.contains('(') { with_parameters } else { name };
                has_whole_words(&plain(name).to_lowercase(), part)
            }
            Kind::Glob(glob) => {
                let (name, parameters) = (plain(name), plain(&with_parameters[name.len()..]));
                with_fewer_namespaces(&name)
                    .any(|name| glob.matches(name) || glob.matches(&format!("{name}{parameters}")))
            }
        }
    }

    /// False only if no mangled name in `names` can match.
    pub(super) fn may_be_in(&self, names: &[u8]) -> bool {
        let is_same_word = self.pattern.word().eq_ignore_ascii_case(self.word.needle());
        self.has_word(names) || (!is_same_word && self.pattern.may_be_in(names))
    }

    fn has_word(&self, names: &[u8]) -> bool {
        /// Lowered in pieces of this size, which stay in the cache.
        const STEP: usize = 16 << 10;
        if matches!(self.kind, Kind::Glob(_)) || self.word.needle().is_empty() {
            return self.word.find(names).is_some();
        }
        (0..names.len()).step_by(STEP).any(|start| {
            let end = names.len().min(start + STEP + self.word.needle().len());
            self.word.find(&names[start..end].to_ascii_lowercase()).is_some()
        })
    }

    /// What to suggest for `name` if nothing matches, after how far it is from the query: first by
    /// its nearest part, and then as a whole.
    pub fn suggestion(&self, name: &Demangled) -> ((usize, usize), String) {
        let wanted = start_of(&self.text.replace(['*', '?', '^', '$'], ""));
        let stem = &wanted[..wanted.find(['<', '(']).unwrap_or(wanted.len())];
        let template = name.template();
        let own = start_of(&template);
        let parts =
            own.char_indices().filter(|&(at, _)| !own[..at].ends_with(char::is_alphanumeric));
        let distance = |(at, _)| {
            let part: String = own[at..].chars().take(stem.chars().count()).collect();
            strsim::osa_distance(&part, stem)
        };
        let nearest = parts.map(distance).min().unwrap_or(usize::MAX);
        let has_arguments = stem.len() < wanted.len() && name.name().len() <= COMPARED_CHARS;
        let shown = if has_arguments { name.name().into() } else { template };
        ((nearest, strsim::levenshtein(&start_of(&shown), &wanted)), shown)
    }
}

impl fmt::Display for Query {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}
