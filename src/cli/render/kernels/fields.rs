//! Kernel records as JSON and CSV.
//!
//! This stands in for the record's `Serialize`, which spends as long
//! escaping the keys as the scan takes; a test holds the two to the same result.

use std::io::{self, Write};

use serde::Serialize;

use crate::cli::render::csv::text_cell;
use crate::kernels::{FIELDS, Value};
use crate::scan::{KernelRecord, Summary};

/// The JSON of `kernels`, which is written piece by piece.
#[derive(Serialize, schemars::JsonSchema)]
pub struct KernelList {
    kernels: Vec<KernelRecord>,
    #[serde(flatten)]
    summary: Summary,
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
                out.extend_from_slice(quote);
                out.extend_from_slice(limiter.key().as_bytes());
                out.extend_from_slice(quote);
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
pub(super) fn json(records: impl Iterator<Item = KernelRecord>, separator: &[u8]) -> Vec<u8> {
    let mut out = Vec::with_capacity(records.size_hint().1.unwrap_or(0) * 1536);
    for record in records {
        if !out.is_empty() {
            out.extend_from_slice(separator);
        }
        let start = out.len();
        record.for_each_field(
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
    crate::cli::render::csv::write(out, [FIELDS])
}

pub(super) fn csv(records: impl Iterator<Item = KernelRecord>) -> io::Result<Vec<u8>> {
    let room = records.size_hint().1.unwrap_or(0) * 512;
    let mut writer = csv::Writer::from_writer(Vec::with_capacity(room));
    let (mut cell, mut row) = (Vec::new(), csv::ByteRecord::new());
    for record in records {
        row.clear();
        record.for_each_field(|_, value| {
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
