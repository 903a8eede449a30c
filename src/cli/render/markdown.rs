//! Text that stays text in Markdown.

use crate::text::printable;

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
