//! Text that stays text in Markdown.

use std::fmt::Display;

use crate::text::{join, printable};

/// `text` as a code span, in which no markup, link or mention takes effect.
pub(super) fn code(text: &str) -> String {
    let longest = text.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest + 1);
    let space = if longest > 0 { " " } else { "" };
    format!("{fence}{space}{}{space}{fence}", printable(text))
}

/// The same for a table, whose cells end at a bar even inside a span.
pub(super) fn code_in_cell(text: &str) -> String {
    code(text).replace('|', "\\|")
}

/// A sentence as it is, or as a code span if anything in it could be markup, a link or a mention.
pub(super) fn prose(text: &str) -> String {
    let is_plain = |c: char| c.is_ascii_alphanumeric() || " ,;:'%=+-_>().".contains(c);
    let starts_list = !text.starts_with(|c: char| c.is_ascii_alphanumeric());
    match text.chars().all(is_plain)
        && !starts_list
        && !text.contains("www.")
        && !text.contains("::")
    {
        true => text.replace("__", "\\_\\_").replace(" _", " \\_").replace("(_", "(\\_"),
        false => code(text),
    }
}

/// One line of a table.
pub(super) fn row(cells: impl IntoIterator<Item = impl Display>) -> String {
    format!("| {} |", join(cells, " | "))
}
