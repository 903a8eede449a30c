//! The figures in a kernel's row.

use serde::Serialize;

use crate::scan::KernelRecord;
use crate::text::{Tone, thousands};

/// The keys of [`cells`], which the template's headings name.
pub(super) const COLUMNS: [&str; 9] =
    ["waves", "size", "vgprs", "agprs", "sgprs", "spills", "sgprSpills", "scratch", "lds"];

#[derive(Serialize)]
struct Cell {
    /// What to sort by; `None` is unknown.
    value: Option<u32>,
    text: String,
    tone: Tone,
}

/// A [`Cell`] before it is put into words, which most never are as an equal one came first.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Serialize)]
#[serde(into = "Cell")]
pub(super) struct Marked {
    value: Option<u32>,
    out_of: Option<u32>,
    before: Option<char>,
    after: Option<char>,
    tone: Tone,
}

impl From<Marked> for Cell {
    fn from(Marked { value, out_of, before, after, tone }: Marked) -> Self {
        let text = value.map_or("–".into(), |value| {
            let mut text = String::from_iter(before) + &thousands(value.into());
            text.extend(out_of.map(|most| format!("/{most}")));
            text.extend(after);
            text
        });
        Self { value, text, tone }
    }
}

pub(super) fn cells(record: &KernelRecord) -> [Marked; COLUMNS.len()] {
    let costing = |tone, value: Option<u32>| {
        let tone = if matches!(value, Some(1..)) { tone } else { Tone::Faint };
        Marked { value, out_of: None, before: None, after: None, tone }
    };
    let plain = |value| costing(Tone::Plain, value);
    let (waves, slots) = (record.waves_per_simd, record.max_waves_per_simd);
    [
        Marked { out_of: slots, tone: record.waves_tone(), ..plain(waves) },
        Marked {
            after: record.has_assumed_size().then_some('?'),
            ..plain(Some(record.workgroup_size))
        },
        Marked {
            before: record.vgprs_are_a_bound().then_some('≤'),
            after: (record.registers_padded == Some(true)).then_some('*'),
            ..plain(record.vgprs())
        },
        plain(record.agpr_count),
        plain(record.sgpr_count),
        costing(Tone::Warning, record.vgpr_spills),
        plain(record.sgpr_spills),
        costing(Tone::Warning, record.scratch_bytes),
        plain(record.total_lds_bytes()),
    ]
}
