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
/// cannot steer a terminal or start a new line of output.
pub fn printable(text: &str) -> Cow<'_, str> {
    let is_unsafe =
        |c: char| c.is_control() || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    // No early exit, so that the common case vectorises.
    let is_plain_ascii =
        text.bytes().fold(true, |plain, byte| plain & (b' '..=b'~').contains(&byte));
    if is_plain_ascii || !text.contains(is_unsafe) {
        return text.into();
    }
    let mut escaped = String::new();
    for c in text.chars() {
        if is_unsafe(c) { escaped.extend(c.escape_default()) } else { escaped.push(c) }
    }
    escaped.into()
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
