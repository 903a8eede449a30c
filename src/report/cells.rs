//! The figures in a kernel's row.

use serde::Serialize;

use crate::scan::{KernelRecord, SizeSource};
use crate::text::thousands;

/// What a text means, which decides its colour.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Mood {
    Plain,
    Faint,
    Good,
    Warning,
    Bad,
}

/// The keys of [`cells`], which the template's headings name.
pub(super) const COLUMNS: [&str; 9] =
    ["waves", "size", "vgprs", "agprs", "sgprs", "spills", "sgprSpills", "scratch", "lds"];

#[derive(Serialize)]
struct Cell {
    /// What to sort by; `None` is unknown.
    value: Option<u32>,
    text: String,
    mood: Mood,
}

/// A [`Cell`] before it is put into words, which most never are as an equal one came first.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Serialize)]
#[serde(into = "Cell")]
pub(super) struct Figure {
    value: Option<u32>,
    out_of: Option<u32>,
    before: Option<char>,
    after: Option<char>,
    mood: Mood,
}

impl From<Figure> for Cell {
    fn from(Figure { value, out_of, before, after, mood }: Figure) -> Self {
        let text = value.map_or("–".into(), |value| {
            let mut text = String::from_iter(before) + &thousands(value.into());
            text.extend(out_of.map(|most| format!("/{most}")));
            text.extend(after);
            text
        });
        Self { value, text, mood }
    }
}

pub(super) fn cells(record: &KernelRecord) -> [Figure; COLUMNS.len()] {
    let costing = |mood, value: Option<u32>| {
        let mood = if value > Some(0) { mood } else { Mood::Faint };
        Figure { value, out_of: None, before: None, after: None, mood }
    };
    let plain = |value| costing(Mood::Plain, value);
    let (waves, slots) = (record.waves_per_simd, record.max_waves_per_simd);
    let mood = match waves {
        None => Mood::Faint,
        Some(0) => Mood::Bad,
        _ if waves == slots => Mood::Good,
        _ if waves <= slots.map(|slots| slots / 4) => Mood::Warning,
        _ => Mood::Plain,
    };
    let is_assumed = record.workgroup_size_source == SizeSource::Assumed;
    [
        Figure { out_of: slots, mood, ..plain(waves) },
        Figure { after: is_assumed.then_some('?'), ..plain(Some(record.workgroup_size)) },
        Figure {
            before: record.vgprs_are_a_bound().then_some('≤'),
            after: (record.registers_padded == Some(true)).then_some('*'),
            ..plain(record.vgprs())
        },
        plain(record.agpr_count),
        plain(record.sgpr_count),
        costing(Mood::Warning, record.vgpr_spills),
        plain(record.sgpr_spills),
        costing(Mood::Warning, record.scratch_bytes),
        plain(record.total_lds_bytes()),
    ]
}
