//! More than two builds: a table for each kernel, with a column for each build.

use std::io::{self, Write};
use std::iter::once;

use super::pair::{loss_line, target_lines};
use super::{Medium, markdown_row, target_list};
use crate::cli::render::{Align, Cell, Table, Tone};
use crate::code_object::demangle;
use crate::diff::{Delta, Entry, Sweep, Track};
use crate::grouping::grouped;
use crate::kernels::{Effect, Figure};
use crate::text::{count, thousands};

type Values = Vec<Option<Option<u64>>>;

/// The waves and each figure that varies: for each build, its value if the kernel is there.
fn figures(track: &Track) -> Vec<(Figure, Values)> {
    let records: Vec<_> = track.0.iter().map(|entry| entry.as_ref().map(Entry::record)).collect();
    let values = |figure: Figure| -> Values {
        records.iter().map(|record| record.as_ref().map(|record| figure.of(record))).collect()
    };
    let waves = values(Figure::WavesPerSimd);
    let varies = |figure| {
        let values = Vec::from_iter(values(figure).into_iter().flatten());
        values.windows(2).any(|pair| pair[0] != pair[1])
    };
    let is_shown = |&figure: &Figure| match figure {
        Figure::WavesPerSimd => true,
        Figure::BestWavesPerSimd => varies(figure) && values(figure) != waves,
        _ => figure.effect() != Effect::Sum && varies(figure) && figure.is_news(varies),
    };
    let shown = Figure::ranked().filter(is_shown);
    shown.map(|figure| (figure, values(figure))).collect()
}

/// A figure's cells, marked where it gets worse or better.
fn cells(figure: Figure, values: &Values) -> Vec<(Tone, String)> {
    let mut before = None;
    let cell = |value: &Option<Option<u64>>| match *value {
        None => (Tone::Faint, "-".into()),
        Some(after) => {
            let tone = Delta { figure, before, after }.tone();
            before = after;
            let mark = if tone == Tone::Bad { "! " } else { "" };
            (tone, format!("{mark}{}", figure.value_text(after)))
        }
    };
    values.iter().map(cell).collect()
}

/// Where the kernel's name differs between builds, the part that does: `64` of `tile<float, 64>`.
fn name_parts(track: &Track) -> Option<Vec<String>> {
    let names: Vec<_> =
        track.0.iter().map(|entry| entry.as_ref().map(|entry| demangle(entry.name()))).collect();
    // Whole words, so that 16 and 128 do not share their 1.
    let words = names.iter().flatten().map(|name| name.name().split_inclusive(['<', '>', ' ']));
    let words: Vec<Vec<_>> = words.map(Iterator::collect).collect();
    let first = words.first().filter(|first| words.iter().any(|other| other != *first))?;
    let most = words.iter().map(Vec::len).min()?.saturating_sub(1);
    let head = (0..most).take_while(|&i| words.iter().all(|other| other[i] == first[i])).count();
    let is_shared =
        |&i: &usize| words.iter().all(|other| other[other.len() - i] == first[first.len() - i]);
    let tail = (1..=most - head).take_while(is_shared).count();
    let mut parts = words.iter().map(|words| words[head..words.len() - tail].concat());
    let part = |name: &Option<_>| name.as_ref().and_then(|_| parts.next()).unwrap_or("-".into());
    let trim = |part: String| match part.contains('<') && part.ends_with('>') {
        true => part,
        false => part.trim_end_matches(['<', '>', ',', ' ']).into(),
    };
    Some(names.iter().map(part).map(trim).collect())
}

/// A table's row: the targets, the figure and a cell for each build.
type Row = Vec<(Tone, String)>;

/// The rows of one kernel, whose targets share rows where their figures are the same.
fn rows(mut tracks: Vec<&Track>, medium: Medium) -> Vec<Row> {
    let row = |targets, label: &str, cells: Row| -> Row {
        [(Tone::Faint, targets), (Tone::Plain, label.into())].into_iter().chain(cells).collect()
    };
    let mut rows = Vec::new();
    if let Some(parts) = name_parts(tracks[0]) {
        let cells = parts.iter().map(|part| (Tone::Accent, medium.literal(part)));
        rows.push(row(String::new(), "name", cells.collect()));
    }
    tracks.sort_by_key(|track| track.first().target());
    let tracks = tracks.into_iter().map(|track| (track.first(), figures(track)));
    for same in grouped(tracks, |(_, figures)| figures.clone()) {
        let mut targets = target_list(same.iter().map(|(entry, _)| entry.target()));
        for (figure, values) in &same[0].1 {
            rows.push(row(std::mem::take(&mut targets), figure.label(), cells(*figure, values)));
        }
    }
    rows
}

/// The builds' names without the folders that all share.
fn headings(builds: &[String]) -> Vec<&str> {
    let Some(first) = builds.first() else { return Vec::new() };
    let folders = first.match_indices(std::path::is_separator).map(|(at, _)| &first[..=at]);
    let is_shared = |folder: &&str| {
        builds.iter().all(|build| build.len() > folder.len() && build.starts_with(folder))
    };
    let shared = folders.take_while(is_shared).last().unwrap_or("");
    builds.iter().map(|build| &build[shared.len()..]).collect()
}

/// Writes a column for each of `builds`. A terminal and Markdown get only the first kernels,
/// unless `shows_all`.
pub fn write_sweep(
    out: &mut dyn Write,
    sweep: &Sweep,
    builds: &[String],
    medium: Medium,
    shows_all: bool,
) -> io::Result<()> {
    let builds: Vec<_> = headings(builds).into_iter().map(|build| medium.literal(build)).collect();
    for (step, build) in sweep.steps.iter().zip(builds.iter().skip(1)) {
        let partly_lost = step.lost_targets.iter().filter(|lost| !lost.is_whole);
        let partly_lost = partly_lost.map(|lost| loss_line(lost, medium));
        for (tone, text) in partly_lost.chain(target_lines(step, medium)) {
            writeln!(out, "In {build}, {}.\n", medium.mark(tone, text))?;
        }
    }
    let headings = || ["target", "figure"].into_iter().chain(builds.iter().map(String::as_str));
    let names = |track: &&Track| -> Vec<_> {
        track
            .0
            .iter()
            .map(|entry| entry.as_ref().map(|entry| entry.stable_name().to_owned()))
            .collect()
    };
    let (mut room, mut hidden) = (medium.most_rows(shows_all), 0);
    for tracks in grouped(&sweep.tracks, names) {
        let kernel = tracks[0].first().name();
        let rows = rows(tracks, medium);
        if room == 0 {
            hidden += rows.len();
            continue;
        }
        room = room.saturating_sub(rows.len());
        match medium {
            Medium::Text(look) => {
                writeln!(out, "{}", look.paint(Tone::Strong, medium.name(kernel, 0)))?;
                let aligns = [Align::Left; 2].into_iter().chain(std::iter::repeat(Align::Right));
                let mut table = Table::new(headings().zip(aligns)).indent(2);
                for row in rows {
                    table.row(row.into_iter().map(|(tone, text)| Cell::new(tone, text)));
                }
                table.write(out, look)?;
            }
            Medium::Markdown => {
                writeln!(out, "#### {}\n", medium.name(kernel, 0))?;
                markdown_row(out, headings())?;
                markdown_row(out, once("--- | ---").chain(builds.iter().map(|_| "---:")))?;
                for row in rows {
                    markdown_row(out, row.into_iter().map(|(tone, text)| medium.mark(tone, text)))?;
                }
            }
        }
        writeln!(out)?;
    }
    medium.write_hidden(out, hidden)?;
    let kernels = count(sweep.tracks.len() + sweep.unchanged, "kernel");
    let (changed, unchanged) =
        (thousands(sweep.tracks.len() as u64), thousands(sweep.unchanged as u64));
    let legend = if sweep.tracks.is_empty() { "" } else { " A ! marks a step for the worse." };
    writeln!(out, "{kernels}: {changed} changed, {unchanged} unchanged.{legend}")
}
