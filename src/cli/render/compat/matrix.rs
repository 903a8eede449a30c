//! The support matrix for a terminal and for release notes.

use std::io::{self, Write};

use crate::cli::render::markdown::{code, code_in_cell};
use crate::cli::render::{Align, Cell, Look, Table, Tone};
use crate::compat::{MatrixRow, Support, SupportMatrix};
use crate::text::{count, join, printable};

const OVERRIDE_NOTE: &str = "override: loads with HSA_OVERRIDE_GFX_VERSION set to that value, which AMD does not support. Registers and LDS were checked, and instructions were not.";

fn title(matrix: &SupportMatrix) -> String {
    let subject = match &matrix.files[..] {
        [only] => only.clone(),
        files => format!("all of {}", count(files.len(), "file")),
    };
    let runtime = matrix.rocm.map(|rocm| format!(" on ROCm {rocm}")).unwrap_or_default();
    format!("GPU support of {subject}{runtime}")
}

/// The kind of support, with the override's value.
fn support(row: &MatrixRow) -> String {
    row.gfx_override
        .as_ref()
        .map_or_else(|| row.support.to_string(), |value| format!("override {value}"))
}

fn remarks(row: &MatrixRow) -> impl Iterator<Item = String> {
    let unfit = Some(row.unfit_kernels.len()).filter(|&unfit| unfit > 0);
    let unfit = unfit.map(|unfit| format!("{} would load but not fit", count(unfit, "kernel")));
    row.note.clone().into_iter().chain(unfit)
}

fn has_override(matrix: &SupportMatrix) -> bool {
    matrix.processors.iter().any(|row| row.support == Support::Override)
}

/// Writes a row for each processor, then the remarks.
pub fn write_matrix(out: &mut dyn Write, look: Look, matrix: &SupportMatrix) -> io::Result<()> {
    writeln!(out, "{}\n", look.paint(Tone::Strong, printable(&title(matrix))))?;
    let mut table = Table::new(
        ["PROCESSOR", "FAMILY", "SUPPORT", "PRODUCTS"].map(|heading| (heading, Align::Left)),
    );
    let mut footnotes = Vec::new();
    for row in &matrix.processors {
        let tone = match row.support {
            Support::Unsupported => Tone::Faint,
            Support::Override => Tone::Warning,
            _ => Tone::Good,
        };
        let before = footnotes.len();
        footnotes.extend(remarks(row).map(|remark| format!("* {}: {remark}", row.processor)));
        let mark = if footnotes.len() > before { " *" } else { "" };
        table.row([
            Cell::plain(row.processor),
            Cell::plain(row.family),
            Cell::new(tone, support(row) + mark),
            Cell::plain(row.products.join(", ")),
        ]);
    }
    table.write(out, look)?;
    footnotes.extend(has_override(matrix).then(|| OVERRIDE_NOTE.into()));
    if !footnotes.is_empty() {
        writeln!(out)?;
    }
    footnotes.iter().try_for_each(|note| writeln!(out, "{}", printable(note)))
}

/// Writes the matrix as a Markdown table, with the supported processors first.
pub fn write_markdown(out: &mut dyn Write, matrix: &SupportMatrix) -> io::Result<()> {
    writeln!(out, "### {}\n", code(&title(matrix)))?;
    writeln!(
        out,
        "| Processor | Family | Support | Products | Notes |\n| --- | --- | --- | --- | --- |"
    )?;
    let mut rows: Vec<_> = matrix.processors.iter().collect();
    let order = [
        Support::Native,
        Support::Generic,
        Support::Spirv,
        Support::Override,
        Support::Unsupported,
    ];
    rows.sort_by_key(|row| order.iter().position(|&support| support == row.support));
    for row in rows {
        let notes = join(remarks(row).map(|remark| code_in_cell(&remark)), "; ");
        let products = row.products.join(", ");
        writeln!(
            out,
            "| {} | {} | {} | {products} | {notes} |",
            row.processor,
            row.family,
            support(row)
        )?;
    }
    if has_override(matrix) {
        writeln!(out, "\n{}", OVERRIDE_NOTE)?;
    }
    if !matrix.summary.problems.is_empty() {
        writeln!(out, "\nPart of the input could not be read, so this table may be wrong.")?;
    }
    Ok(())
}
