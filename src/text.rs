//! Text that is safe to show.

use std::borrow::Cow;
use std::fmt::Display;

/// What a piece of text means, which decides its colour in a terminal or a page.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Tone {
    #[default]
    Plain,
    /// A heading or a name.
    Strong,
    /// A label or an aside.
    Faint,
    /// Something to look at.
    Accent,
    Good,
    Warning,
    Bad,
}

/// `text` with control and text-direction characters spelt as escapes, so that a name from a file
/// cannot steer a terminal or start a new line of output. So is the first character of what a CI
/// runner would take for a command: `::` at the start of a word, `##[` or `##vso[`.
pub fn printable(text: &str) -> Cow<'_, str> {
    // No early exit, so that the common case vectorises.
    let is_plain_ascii = text
        .bytes()
        .fold(true, |plain, byte| plain & (b' '..=b'~').contains(&byte) & (byte != b'#'));
    if is_plain_ascii && !text.starts_with("::") && !text.contains(" ::") {
        return text.into();
    }
    let mut escaped = String::with_capacity(text.len());
    for (at, c) in text.char_indices() {
        let starts_command = match c {
            ':' => {
                text[at..].starts_with("::")
                    && escaped.chars().next_back().is_none_or(char::is_whitespace)
            }
            '#' => text[at..].starts_with("##[") || text[at..].starts_with("##vso["),
            _ => false,
        };
        let sets_direction = matches!(c, '\u{61c}' | '\u{200e}' | '\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
        if starts_command {
            escaped.extend(c.escape_unicode());
        } else if c.is_control() || sets_direction {
            escaped.extend(c.escape_default());
        } else {
            escaped.push(c);
        }
    }
    escaped.into()
}

/// What to say of a file for which [`is_utf16`] holds.
pub(crate) const UTF16: &str =
    "it is UTF-16, as Windows PowerShell's `>` writes it; save it as UTF-8";

/// Whether a file starts with a UTF-16 byte-order mark, or with two letters in that encoding.
pub(crate) fn is_utf16(head: &[u8]) -> bool {
    matches!(
        head,
        [0xff, 0xfe, ..]
            | [0xfe, 0xff, ..]
            | [b'\t'..=b'~', 0, b'\t'..=b'~', 0, ..]
            | [0, b'\t'..=b'~', 0, b'\t'..=b'~', ..]
    )
}

/// `88,137`.
pub(crate) fn thousands(number: u64) -> String {
    match number {
        ..1000 => number.to_string(),
        _ => format!("{},{:03}", thousands(number / 1000), number % 1000),
    }
}

/// `1 kernel`, `88,137 kernels`.
pub(crate) fn count(number: impl TryInto<u64>, noun: &str) -> String {
    let number = number.try_into().unwrap_or(u64::MAX);
    format!("{} {noun}{}", thousands(number), if number == 1 { "" } else { "s" })
}

/// `512 B`, `64 KiB`, `1.2 GiB`.
pub(crate) fn bytes(bytes: u64) -> String {
    let exponent = (bytes.max(1).ilog(1024) as usize).min(4);
    let scaled = format!("{:.1}", bytes as f64 / 1024f64.powi(exponent as i32));
    format!("{} {}", scaled.trim_end_matches(".0"), ["B", "KiB", "MiB", "GiB", "TiB"][exponent])
}

/// The items with `separator` between them.
pub(crate) fn join(items: impl IntoIterator<Item = impl Display>, separator: &str) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(separator)
}

/// `a`, `a and b`, `a, b and c`, or the same with another `conjunction`.
pub(crate) fn listed(items: impl IntoIterator<Item = impl Display>, conjunction: &str) -> String {
    match &Vec::from_iter(items)[..] {
        [most @ .., last] if !most.is_empty() => {
            format!("{} {conjunction} {last}", join(most, ", "))
        }
        few => join(few, ""),
    }
}

/// The first few names, and a count of the rest: a shell's glob can give thousands.
pub(crate) fn first_few(names: &[impl Display], noun: &str) -> String {
    const NAMED: usize = 4;
    let first = join(names.iter().take(NAMED), ", ");
    match names.len().saturating_sub(NAMED) {
        0 => first,
        more => format!("{first} and {}", count(more, &format!("more {noun}"))),
    }
}

/// Rising numbers as `0-3,6`.
pub(crate) fn ranges(numbers: impl IntoIterator<Item = usize>) -> String {
    let numbers: Vec<_> = numbers.into_iter().collect();
    let runs = numbers.chunk_by(|a, b| a + 1 == *b).map(|run| match run {
        [first, .., last] => format!("{first}-{last}"),
        only => join(only, ""),
    });
    join(runs, ",")
}
