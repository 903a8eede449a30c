//! Sizes as people type and read them.

use crate::text::thousands;

/// Text that is no size.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{text:?} is not {expected}")]
pub struct InvalidSize {
    text: String,
    expected: &'static str,
}

/// Bytes, with an optional unit: `k`, `KB` and `KiB` all mean 1024, as they do for LDS.
///
/// ```
/// assert_eq!(isa_info::units::parse_bytes("32KiB"), Ok(32768));
/// assert_eq!(isa_info::units::parse_bytes("1.5k"), Ok(1536));
/// ```
pub fn parse_bytes(text: &str) -> Result<u32, InvalidSize> {
    let lower = text.trim().to_ascii_lowercase().replace('_', "");
    let (number, unit) =
        lower.split_at(lower.find(|c: char| c.is_ascii_alphabetic()).unwrap_or(lower.len()));
    // Only thousands groups, so that a decimal comma is refused and not misread.
    let is_grouped = number.trim().split(',').skip(1).all(|group| group.len() == 3);
    let number = if is_grouped { number.replace(',', "") } else { number.into() };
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
///
/// ```
/// assert_eq!(isa_info::units::exact_bytes(32768), "32 KiB");
/// assert_eq!(isa_info::units::exact_bytes(13056), "13,056 B");
/// ```
pub fn exact_bytes(bytes: u32) -> String {
    match (bytes / 1024, bytes % 1024) {
        (kib @ 1.., 0) => format!("{} KiB", thousands(kib.into())),
        _ => format!("{} B", thousands(bytes.into())),
    }
}

/// The product of up to three dimensions, none of them 0.
///
/// ```
/// assert_eq!(isa_info::units::parse_extent::<u32>("16x16"), Ok(256));
/// ```
pub fn parse_extent<T: TryFrom<u64>>(text: &str) -> Result<T, InvalidSize> {
    let dimensions: Vec<_> =
        text.trim().trim_matches(['(', ')']).split(['x', 'X', '*', '×', ',']).collect();
    let product = dimensions.iter().try_fold(1u64, |product, dimension| {
        // A leading 0 is a thousands group, as in 1,024, and no dimension.
        let digits = Some(dimension.trim()).filter(|digits| !digits.starts_with('0'))?;
        product.checked_mul(digits.replace('_', "").parse().ok()?)
    });
    let size =
        product.filter(|_| dimensions.len() <= 3).and_then(|product| product.try_into().ok());
    size.ok_or_else(|| InvalidSize {
        text: text.into(),
        expected: "a size above 0, such as 256 or 16x16",
    })
}

/// A share from 0 to 1 as `50%` or `37.5%`.
pub fn percent(fraction: f64) -> String {
    format!("{}%", (fraction * 1000.0).round() / 10.0)
}
