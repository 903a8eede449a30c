//! Sizes as people type and read them.

use crate::text::thousands;

const TIMES: [char; 4] = ['x', 'X', '*', '×'];

/// Text that is no size.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{text:?} is not {expected}")]
pub struct InvalidSize {
    text: String,
    expected: &'static str,
}

/// Bytes, with an optional unit: `k`, `KB` and `KiB` all mean 1024, as they do for LDS.
pub fn parse_bytes(text: &str) -> Result<u32, InvalidSize> {
    let lower = text.trim().to_ascii_lowercase().replace('_', "");
    let (number, unit) =
        lower.split_at(lower.find(|c: char| c.is_ascii_alphabetic()).unwrap_or(lower.len()));
    // Only thousands groups, so that a decimal comma is refused and not misread.
    let number = if is_grouped(number.trim()) { number.replace(',', "") } else { number.into() };
    let scale = match unit {
        "" | "b" | "bytes" if !number.contains('.') => Some(1.0),
        "k" | "kb" | "kib" => Some(1024.0),
        "m" | "mb" | "mib" => Some(1024.0 * 1024.0),
        _ => None,
    };
    let bytes = scale.zip(number.trim().parse::<f64>().ok()).map(|(scale, number)| scale * number);
    let bytes =
        bytes.filter(|bytes| bytes.fract() == 0.0 && (0.0..=f64::from(u32::MAX)).contains(bytes));
    let expected = "a whole number of bytes, such as 4096, 32k or 32KiB";
    bytes.map(|bytes| bytes as u32).ok_or_else(|| InvalidSize { text: text.into(), expected })
}

/// A size that is never rounded, for limits that someone will work to.
pub fn exact_bytes(bytes: u32) -> String {
    match (bytes / 1024, bytes % 1024) {
        (kib @ 1.., 0) => format!("{} KiB", thousands(kib.into())),
        _ => format!("{} B", thousands(bytes.into())),
    }
}

/// The product of up to three dimensions, none of them 0: `256`, `16x16`, `(16, 16)` or `1,024`.
/// Text that could also be one number, such as `16,384`, is refused.
pub fn parse_extent<T: TryFrom<u64>>(text: &str) -> Result<T, InvalidSize> {
    let digits = text.trim().replace('_', "");
    let could_be_one_number = digits.contains(',') && is_grouped(&digits);
    if could_be_one_number && !has_thousands(&digits) && !digits.starts_with('(') {
        let expected = "clear: write one number without a comma, or dimensions as 16x384";
        return Err(InvalidSize { text: text.into(), expected });
    }
    parse_dimensions(text)
}

/// No dimension starts with 0, and nobody mixes two kinds of separator.
fn has_thousands(digits: &str) -> bool {
    digits.split(TIMES).all(|number| is_grouped(number.trim()))
        && (digits.contains(",0") || digits.contains(TIMES))
}

/// Like [`parse_extent`], but `2,128` is two dimensions, as it is in a config.
pub(crate) fn parse_dimensions<T: TryFrom<u64>>(text: &str) -> Result<T, InvalidSize> {
    let digits = text.trim().replace('_', "");
    let digits = digits.replace(',', if has_thousands(&digits) { "" } else { "x" });
    let dimensions: Vec<_> = digits.trim_matches(['(', ')']).split(TIMES).collect();
    let product = dimensions.iter().try_fold(1u64, |product, dimension| {
        let digits = Some(dimension.trim()).filter(|digits| !digits.starts_with('0'))?;
        product.checked_mul(digits.parse().ok()?)
    });
    let size = product.filter(|_| dimensions.len() <= 3).and_then(|size| size.try_into().ok());
    let expected = "a size above 0, such as 256 or 16x16";
    size.ok_or_else(|| InvalidSize { text: text.into(), expected })
}

/// Whether every comma has the three digits of a thousands group after it.
fn is_grouped(number: &str) -> bool {
    let is_group = |group: &str| group.len() == 3 && group.bytes().all(|b| b.is_ascii_digit());
    number.split(',').skip(1).all(is_group)
}

/// A share from 0 to 1 as `50%` or `37.5%`.
pub fn percent(fraction: f64) -> String {
    format!("{}%", (fraction * 1000.0).round() / 10.0)
}
