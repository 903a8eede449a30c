//! The support matrix for a terminal and for release notes.

use std::io::{self, Write};

use super::sentences::{Sentences, libraries_text};
use crate::cli::render::markdown::{code, code_in_cell};
use crate::cli::render::{Align, Cell, Look, Table, Tone};
use crate::compat::{MatrixRow, Support, SupportMatrix};
use crate::grouping::grouped;
use crate::text::{count, first_few, join, printable};

const OVERRIDE_NOTE: &str = "loads with HSA_OVERRIDE_GFX_VERSION set to that value, which AMD does not support. Registers, LDS and instructions were checked.";

fn title(matrix: &SupportMatrix) -> String {
    let subject = match &matrix.files[..] {
        [only] if matrix.summary.inputs.len() > 1 => only.clone(),
        _ => first_few(&matrix.summary.inputs, "path"),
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
    let limited = row.limited_kernels.len();
    let unfit = Some(row.unfit_kernels.len() - limited).filter(|&unfit| unfit > 0);
    let unfit = unfit.map(|unfit| format!("{} would load but not fit", count(unfit, "kernel")));
    let limited = (limited > 0).then(|| format!("a size limit for {}", count(limited, "kernel")));
    row.note.clone().into_iter().chain(unfit).chain(limited)
}

fn has_override(matrix: &SupportMatrix) -> bool {
    matrix.processors.iter().any(|row| row.support == Support::Override)
}

/// The rows by their kind of support, the most direct first.
fn ranked(matrix: &SupportMatrix) -> Vec<&MatrixRow> {
    let mut rows: Vec<_> = matrix.processors.iter().collect();
    rows.sort_by_key(|row| match row.support {
        Support::Native => 0,
        Support::Generic => 1,
        Support::Spirv => 2,
        Support::Override => 3,
        Support::Unsupported => 4,
    });
    rows
}

/// What the inputs need of ROCm, on any processor.
fn requirements(matrix: &SupportMatrix) -> [(&'static str, Option<String>); 2] {
    let is_supported = matrix.processors.iter().any(|row| row.support != Support::Unsupported);
    let releases = matrix.releases.filter(|_| is_supported && matrix.rocm.is_none());
    let releases = releases.map(|releases| format!("{releases}, where that knows the GPU"));
    [("Runs with", releases), ("Needs", libraries_text(&matrix.libraries))]
}

/// The products that fit in `room` columns, and the number of the others.
fn products(row: &MatrixRow, room: Option<usize>) -> String {
    let Some(room) = room else { return row.products.join(", ") };
    let short =
        |name: &&'static str| name.trim_start_matches("Radeon ").trim_start_matches("Instinct ");
    let mut names: Vec<_> = row.products.iter().map(short).collect();
    // These are the cards that most people own.
    names.sort_by_key(|name| !name.starts_with("RX"));
    let text = |shown: usize| match (shown, names.len() - shown) {
        (_, 0) => names.join(", "),
        (0, all) => count(all, "product"),
        (_, more) => format!("{} +{more}", names[..shown].join(", ")),
    };
    (0..=names.len()).rev().map(text).find(|text| text.len() <= room).unwrap_or_default()
}

/// Writes a row for each processor, the supported first, and then the remarks. A terminal gets
/// only the names of the unsupported ones.
pub fn write_matrix(out: &mut dyn Write, look: Look, matrix: &SupportMatrix) -> io::Result<()> {
    const HEADINGS: [&str; 4] = ["PROCESSOR", "FAMILY", "SUPPORT", "PRODUCTS"];
    writeln!(out, "{}\n", look.paint(Tone::Strong, look.fit(&printable(&title(matrix)), 0)))?;
    let marked =
        |row: &MatrixRow| support(row) + if remarks(row).next().is_some() { " *" } else { "" };
    let (folded, rows): (Vec<_>, Vec<_>) = (ranked(matrix).into_iter())
        .partition(|row| look.width.is_some() && row.support == Support::Unsupported);

    let cells = |row: &MatrixRow| {
        let tone = match row.support {
            Support::Unsupported => Tone::Faint,
            Support::Override => Tone::Warning,
            Support::Native | Support::Generic | Support::Spirv => Tone::Good,
        };
        [Cell::plain(row.processor), Cell::plain(row.family), Cell::new(tone, marked(row))]
    };
    let mut table = Table::new(HEADINGS.map(|heading| (heading, Align::Left)));
    let mut without_products = table.clone();
    rows.iter().for_each(|row| without_products.row(cells(row)));
    let used = without_products.width() - HEADINGS[3].len();
    let room = look.width.map(|width| width.saturating_sub(used));
    for row in &rows {
        table.row(cells(row).into_iter().chain([Cell::plain(products(row, room))]));
    }
    match rows.is_empty() {
        true => writeln!(out, "{}", look.paint(Tone::Bad, "No processor loads all of it."))?,
        false => table.write(out, look)?,
    }

    let mut sentences = Sentences::new(look);
    for (label, text) in requirements(matrix) {
        sentences.add_all(label, text);
    }
    let all_remarks =
        ranked(matrix).into_iter().flat_map(|row| remarks(row).map(move |text| (text, row)));
    for alike in grouped(all_remarks, |(text, _)| text.clone()) {
        let chips = join(alike.iter().map(|(_, row)| row.processor), ", ");
        sentences.add("*", format!("{chips}: {}", alike[0].0));
    }
    if has_override(matrix) {
        sentences.add("Override", OVERRIDE_NOTE);
    }
    if !folded.is_empty() {
        sentences.add("Unsupported", join(folded.iter().map(|row| row.processor), " "));
    }
    writeln!(out)?;
    sentences.write(out)
}

/// Writes the matrix as a Markdown table, with the supported processors first.
pub fn write_markdown(out: &mut dyn Write, matrix: &SupportMatrix) -> io::Result<()> {
    writeln!(out, "### {}\n", code(&title(matrix)))?;
    let [(_, releases), _] = requirements(matrix);
    releases.iter().try_for_each(|releases| writeln!(out, "Runs with {releases}.\n"))?;
    if !matrix.libraries.is_empty() {
        writeln!(
            out,
            "Needs {} from ROCm.\n",
            join(matrix.libraries.iter().map(|name| code(name)), ", ")
        )?;
    }
    writeln!(
        out,
        "| Processor | Family | Support | Products | Notes |\n| --- | --- | --- | --- | --- |"
    )?;
    for row in ranked(matrix) {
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
        writeln!(out, "\noverride: {OVERRIDE_NOTE}")?;
    }
    if !matrix.summary.problems.is_empty() {
        writeln!(out, "\nPart of the input could not be read, so this table may be wrong.")?;
    }
    Ok(())
}
