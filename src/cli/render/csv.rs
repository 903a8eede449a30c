//! CSV whose text stays text in a spreadsheet.

use std::borrow::Cow;
use std::io::{self, Write};

use crate::text::printable;

/// `text` without control characters, and behind an apostrophe if it would start a formula.
pub fn text_cell(text: &str) -> Cow<'_, str> {
    let text = printable(text);
    if text.trim_start().starts_with(['=', '+', '-', '@']) {
        format!("'{text}").into()
    } else {
        text
    }
}

/// The value, or an empty cell.
pub fn optional(value: Option<impl ToString>) -> String {
    value.map(|value| value.to_string()).unwrap_or_default()
}

/// Writes rows of cells, quoted where needed.
pub fn write<R, C>(out: &mut dyn Write, rows: impl IntoIterator<Item = R>) -> io::Result<()>
where
    R: IntoIterator<Item = C>,
    C: AsRef<[u8]>,
{
    // In memory first, since the csv crate's errors hide the kind that tells of a closed pipe.
    let mut writer = csv::Writer::from_writer(Vec::new());
    for row in rows {
        writer.write_record(row)?;
    }
    out.write_all(&writer.into_inner().map_err(|error| error.into_error())?)
}
