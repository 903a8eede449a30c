//! Checks the table of what each ROCm release has, and writes it as Rust.

use std::collections::BTreeSet;

use super::rows::{Result, Row};

const BEHAVIOURS: [&str; 4] =
    ["spirv", "empty-list-hides-all", "xnack-setting-on-apu", "skips-gpu-without-code"];

type Version = [u32; 2];

/// A pair of `Need` and `Releases` for each name. `machine_of` gives a processor's ELF number.
pub fn entries(rows: &[Row], machine_of: impl Fn(&str) -> Option<u8>) -> Result<Vec<String>> {
    let (mut entries, mut seen) = (Vec::new(), BTreeSet::new());
    for row in rows {
        row.text("sources")?;
        let (possible, verified) = (range(row, "possible")?, range(row, "verified")?);
        let is_inside = match (possible, verified) {
            (_, None) => true,
            (None, Some(_)) => false,
            (Some(outer), Some(inner)) => {
                let start = |range: [Option<Version>; 2]| range[0].unwrap_or([0, 0]);
                let end = |range: [Option<Version>; 2]| range[1].unwrap_or([u32::MAX, 0]);
                start(outer) <= start(inner)
                    && start(inner) < end(inner)
                    && end(inner) <= end(outer)
            }
        };
        row.require(is_inside, "verified must be a part of possible")?;
        let kinds = ["processor", "code-object", "compressed-bundle", "hip-library", "behaviour"];
        let kind = row.variant("kind", &kinds)?;
        for name in row.words("names")? {
            let need = match row.text("kind")? {
                "processor" => {
                    let unknown = || row.error(format!("{name} is not in isa.def"));
                    format!("{kind}({})", machine_of(name).ok_or_else(unknown)?)
                }
                "behaviour" => row.variant_of("a behaviour", name, &BEHAVIOURS)?,
                _ => format!("{kind}({})", row.parse("names", name)?),
            };
            row.require(seen.insert(need.clone()), &format!("{name} is listed twice"))?;
            let (possible, verified) = (range_code(possible), range_code(verified));
            entries.push(format!(
                "(Need::{need}, Releases {{ possible: {possible}, verified: {verified} }})"
            ));
        }
    }
    Ok(entries)
}

/// The two ends of `first..before`; `None` for an empty cell.
fn range(row: &Row, column: &str) -> Result<Option<[Option<Version>; 2]>> {
    let Some(text) = row.optional_text(column)? else { return Ok(None) };
    let (first, before) = text
        .split_once("..")
        .ok_or_else(|| row.error(format!("{column} must be first..before")))?;
    let end = |text: &str| (!text.is_empty()).then(|| row.split(column, text, '.')).transpose();
    Ok(Some([end(first)?, end(before)?]))
}

fn range_code(range: Option<[Option<Version>; 2]>) -> String {
    let Some(ends) = range else { return "None".into() };
    let [first, before] = ends.map(|end| match end {
        Some([major, minor]) => format!("Some(RocmVersion {{ major: {major}, minor: {minor} }})"),
        None => "None".into(),
    });
    format!("Some(ReleaseRange {{ first: {first}, before: {before} }})")
}
