//! Patterns that pick kernels by name.

use std::fmt;
use std::sync::LazyLock;

use memchr::memmem::Finder;
use wildmatch::WildMatch;

use super::demangle::{conventional, demangle, is_rust};
use super::stable_name;

/// Every word that demangling can add to a name. Any other word stands in the mangled name too.
const GENERATED_WORDS: &str = "void wchar_t bool signed unsigned char short int long ull __int float double \
    __float _Float bfloat_t decimal half auto decltype nullptr_t std allocator basic_string char_traits \
    basic_istream basic_ostream basic_iostream const volatile restrict complex imaginary __vector _BitInt \
    anonymous namespace lambda unnamed type operator new delete sizeof alignof typeid noexcept throw true false \
    static_cast dynamic_cast const_cast reinterpret_cast parm this default arg string literal clone abi \
    _Accum _Fract _Sat co_await transaction_safe requires typename template class struct union enum \
    invocation function for block in \
    isize usize str mut dyn unsafe extern fn as closure shim vtable reify";

/// A glob (`*`, `?`) over a whole demangled name, with or without its return type and parameters,
/// or an exact mangled name. Configs pick kernels with these.
///
/// ```
/// let pattern = isa_info::code_object::Pattern::new("gemm<float, *>");
/// assert!(pattern.matches("_Z4gemmIfLj256EEvPT_"));
/// assert!(!pattern.matches("_Z4gemmIdLj256EEvPT_"));
/// ```
#[derive(Clone, Debug)]
pub struct Pattern {
    text: String,
    glob: WildMatch,
    /// A word that a matching name has even when mangled, which spares demangling the others.
    word: Finder<'static>,
}

/// The longest word of `text` that a name has only if it has it when mangled; empty if there is none.
pub(super) fn word_in_mangled_name(text: &str) -> &str {
    static IN_LOWER_CASE: LazyLock<String> = LazyLock::new(|| GENERATED_WORDS.to_ascii_lowercase());
    let words = text.split(|c: char| !c.is_ascii_alphabetic() && c != '_');
    let own = words.filter(|word| !IN_LOWER_CASE.contains(&word.to_ascii_lowercase()));
    own.max_by_key(|word| word.len()).unwrap_or_default()
}

impl Pattern {
    /// Any text is a pattern; brackets and braces stand for themselves.
    pub fn new(text: &str) -> Self {
        let text = &*stable_name(text.trim());
        let word = Finder::new(word_in_mangled_name(text)).into_owned();
        Self { text: text.into(), glob: WildMatch::new(&conventional(text)), word }
    }

    /// Whether the kernel with this mangled name matches.
    pub fn matches(&self, mangled: &str) -> bool {
        self.may_be_in(mangled.as_bytes())
            && (self.text == stable_name(mangled)
                || self.text == "*"
                // Stored configs have patterns from when these were not demangled.
                || (is_rust(mangled) && self.glob.matches(mangled))
                || demangle(mangled).forms().iter().any(|form| self.glob.matches(form)))
    }

    pub(super) fn word(&self) -> &[u8] {
        self.word.needle()
    }

    /// False only if no mangled name in `names` can match.
    pub(super) fn may_be_in(&self, names: &[u8]) -> bool {
        self.word.find(names).is_some()
    }
}

impl fmt::Display for Pattern {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}
