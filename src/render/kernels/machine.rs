//! Kernel records as JSON and CSV.
//!
//! One list of fields feeds both. It stands in for the record's `Serialize`, which spends as long
//! escaping the keys as the scan takes; a test holds the two to the same result.

use std::io::{self, Write};

use serde::Serialize;

use crate::isa::{TargetId, WaveSize};
use crate::occupancy::Limiters;
use crate::render::csv::text_cell;
use crate::render::json::Gaps;
use crate::scan::KernelRecord;

/// The JSON of `kernels`, which is written piece by piece.
#[derive(Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct KernelList {
    kernels: Vec<KernelRecord>,
    #[serde(flatten)]
    gaps: Gaps,
}

enum Value<'a> {
    Number(u64),
    Flag(bool),
    /// Our own text, which needs no escaping.
    Word(&'a str),
    /// Text from a file or a user.
    Text(&'a str),
    Target(TargetId),
    Limiters(Limiters),
}

/// Defines `FIELDS` and `visit`, which is unrolled so that each key is a constant.
macro_rules! fields {
    ($($field:ident: $value:expr,)*) => {
        const FIELDS: &[&str] = &[$(stringify!($field)),*];

        /// Calls `put` with each field's JSON key, a comma before it, and its value.
        fn visit<'a>(record: &'a KernelRecord, mut put: impl FnMut(&'static str, Option<Value<'a>>)) {
            $(put(concat!(",\"", stringify!($field), "\":"), $value(&record.$field));)*
        }
    };
}

fields! {
    file: text,
    member: optional_text,
    name: text,
    processor: |name: &Option<_>| name.map(Value::Word),
    target: |target: &Option<_>| target.map(Value::Target),
    elf_machine: number,
    code_object_version: number,
    wave_size: |size: &Option<WaveSize>| optional_number(&size.map(WaveSize::lanes)),
    vgpr_count: optional_number,
    agpr_count: optional_number,
    sgpr_count: optional_number,
    vgpr_spills: optional_number,
    sgpr_spills: optional_number,
    allocated_vgprs: optional_number,
    allocated_sgprs: optional_number,
    lds_bytes: optional_number,
    dynamic_lds_bytes: optional_number,
    scratch_bytes: optional_number,
    code_bytes: optional_number,
    max_workgroup_size: optional_number,
    workgroup_size: number,
    workgroup_size_source: |source| Some(Value::Word(<&'static str>::from(source))),
    waves_per_simd: optional_number,
    max_waves_per_simd: optional_number,
    workgroups: optional_number,
    workgroups_per_gpu: optional_number,
    best_waves_per_simd: optional_number,
    launch_error: optional_text,
    limiters: limiters,
    causes: limiters,
    registers_padded: |is_padded: &Option<_>| is_padded.map(Value::Flag),
    llvm_waves_per_simd: optional_number,
}

fn number<'a>(number: &(impl Into<u64> + Copy)) -> Option<Value<'a>> {
    Some(Value::Number((*number).into()))
}

fn optional_number<'a>(value: &Option<impl Into<u64> + Copy>) -> Option<Value<'a>> {
    value.as_ref().and_then(number)
}

fn text(text: &impl AsRef<str>) -> Option<Value<'_>> {
    Some(Value::Text(text.as_ref()))
}

fn optional_text(value: &Option<impl AsRef<str>>) -> Option<Value<'_>> {
    value.as_ref().and_then(text)
}

fn limiters<'a>(limiters: &Option<Limiters>) -> Option<Value<'a>> {
    limiters.map(Value::Limiters)
}

/// Appends `value` with `quote` around words and `comma` between a list's.
#[inline(always)]
fn push(out: &mut Vec<u8>, value: Value<'_>, quote: &[u8], comma: u8) {
    let mut quoted = |parts: &[&str]| {
        out.extend_from_slice(quote);
        parts.iter().for_each(|part| out.extend_from_slice(part.as_bytes()));
        out.extend_from_slice(quote);
    };
    match value {
        Value::Word(text) | Value::Text(text) => quoted(&[text]),
        Value::Target(target) => quoted(&target.parts()),
        Value::Number(digit @ ..10) => out.push(b'0' + digit as u8),
        Value::Number(number) => {
            out.extend_from_slice(itoa::Buffer::new().format(number).as_bytes())
        }
        Value::Flag(flag) => out.extend_from_slice(if flag { b"true" } else { b"false" }),
        Value::Limiters(limiters) => {
            for (index, limiter) in limiters.iter().enumerate() {
                out.extend((index > 0).then_some(comma));
                [quote, limiter.key().as_bytes(), quote]
                    .iter()
                    .for_each(|part| out.extend_from_slice(part));
            }
        }
    }
}

#[inline(always)]
fn push_json(out: &mut Vec<u8>, value: Option<Value<'_>>) {
    // No early exit, so that it vectorises.
    let needs_escapes = |text: &str| {
        text.bytes().fold(false, |any, byte| any | (byte < b' ') | (byte == b'"') | (byte == b'\\'))
    };
    match value {
        None => out.extend_from_slice(b"null"),
        Some(Value::Text(text)) if needs_escapes(text) => {
            out.extend(serde_json::Value::from(text).to_string().bytes())
        }
        Some(list @ Value::Limiters(_)) => {
            out.push(b'[');
            push(out, list, b"\"", b',');
            out.push(b']');
        }
        Some(value) => push(out, value, b"\"", b','),
    }
}

/// The records as JSON objects, with `separator` between them.
pub(super) fn json(
    records: impl Iterator<Item = KernelRecord>,
    expected: usize,
    separator: &[u8],
) -> Vec<u8> {
    let mut out = Vec::with_capacity(expected * 1024);
    for record in records {
        if !out.is_empty() {
            out.extend_from_slice(separator);
        }
        let start = out.len();
        visit(
            &record,
            #[inline(always)]
            |key, value| {
                out.extend_from_slice(key.as_bytes());
                push_json(&mut out, value);
            },
        );
        out[start] = b'{';
        out.push(b'}');
    }
    out
}

pub(super) fn begin_csv(out: &mut dyn Write) -> io::Result<()> {
    crate::render::csv::write(out, [FIELDS])
}

pub(super) fn csv(
    records: impl Iterator<Item = KernelRecord>,
    expected: usize,
) -> io::Result<Vec<u8>> {
    let mut writer = csv::Writer::from_writer(Vec::with_capacity(expected * 384));
    let (mut cell, mut row) = (Vec::new(), csv::ByteRecord::new());
    for record in records {
        row.clear();
        visit(&record, |_, value| {
            cell.clear();
            match value {
                Some(Value::Text(text)) => cell.extend_from_slice(text_cell(text).as_bytes()),
                Some(value) => push(&mut cell, value, b"", b' '),
                None => {}
            }
            row.push_field(&cell);
        });
        writer.write_byte_record(&row)?;
    }
    writer.into_inner().map_err(|error| error.into_error())
}
