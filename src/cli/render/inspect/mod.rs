//! The overview of a file, and the details of its kernels.

mod details;

use std::io::{self, Write};

pub use details::{ObjectDetails, write_kernels};
use serde::Serialize;

use super::{Align, Cell, Look, Table, Tone};
use crate::cli::inspect::{Node, Overview};
use crate::text::{bytes, count, printable, thousands};

/// The rows of a list that a terminal shows unless it is asked for all.
const TREE_ROWS: usize = 24;
const TEMPLATE_ROWS: usize = 10;

/// The JSON of `inspect`, whose code objects are written one by one before the rest.
#[derive(Serialize, schemars::JsonSchema)]
pub struct Inspection {
    code_objects: Vec<ObjectDetails<'static>>,
    #[serde(flatten)]
    overview: Overview,
}

/// Writes the producers, the tree and the sizes; long lists are cut unless `shows_all`.
pub fn write_overview(
    out: &mut dyn Write,
    look: Look,
    overview: &Overview,
    shows_all: bool,
) -> io::Result<()> {
    let heading = |text| look.paint(Tone::Strong, text);
    let most = |rows| if shows_all { usize::MAX } else { rows };
    let write_hidden = |out: &mut dyn Write, rows: usize, shown: usize| {
        let note = format!("{} hidden; --all shows them", count(rows.saturating_sub(shown), "row"));
        if rows > shown { writeln!(out, "  {}", look.paint(Tone::Faint, note)) } else { Ok(()) }
    };
    if overview.containers.is_empty() {
        return Ok(());
    }
    writeln!(out, "{}", heading("Produced by"))?;
    for producer in &overview.producers {
        writeln!(out, "  {}", look.fit(&printable(producer), 2))?;
    }
    if overview.producers.is_empty() {
        writeln!(out, "  unknown")?;
    }

    writeln!(out, "\n{}", heading("Contents"))?;
    let mut rows = Vec::new();
    overview.containers.iter().for_each(|root| flatten(root, "", "", &mut rows));
    let mut tree =
        Table::new([("OFFSET", Align::Right), ("SIZE", Align::Right), ("", Align::Left)]).indent(2);
    for (layer, text) in rows.iter().take(most(TREE_ROWS)).map(|(node, text)| (&node.layer, text)) {
        tree.row([
            Cell::new(Tone::Faint, format!("{:#x}", layer.offset)),
            Cell::optional(layer.size.map(thousands)),
            Cell::plain(text),
        ]);
    }
    tree.write(out, look)?;
    write_hidden(out, rows.len(), most(TREE_ROWS))?;
    if overview.bytes_by_target.is_empty() {
        return Ok(());
    }

    writeln!(out, "\n{} (uncompressed)", heading("Bytes by target"))?;
    let figures = ["OBJECTS", "KERNELS", "SIZE", "CODE", "DEBUG", "METADATA"]
        .map(|heading| (heading, Align::Right));
    let mut targets = Table::new([("TARGET", Align::Left)].into_iter().chain(figures)).indent(2);
    for target in &overview.bytes_by_target {
        let sizes =
            [Some(target.bytes), target.code_bytes, target.debug_bytes, target.metadata_bytes];
        let counts =
            [target.code_objects, target.kernels].map(|number| Cell::plain(thousands(number)));
        let sizes = sizes.map(|size| Cell::optional(size.map(bytes)));
        targets.row([Cell::plain(&target.target)].into_iter().chain(counts).chain(sizes));
    }
    targets.write(out, look)?;
    if overview.bytes_by_template.is_empty() {
        return Ok(());
    }

    writeln!(out, "\n{} (machine code, all targets)", heading("Bytes by kernel template"))?;
    let sizes = overview.bytes_by_template.iter().filter_map(|template| template.code_bytes);
    let total: f64 = sizes.map(|size| size as f64).sum();
    let share = |size: u64| format!("{:.1}%", 100.0 * size as f64 / total);
    let figures = ["CODE", "SHARE", "KERNELS"].map(|heading| (heading, Align::Right));
    let mut templates =
        Table::new(figures.into_iter().chain([("TEMPLATE", Align::Left)])).indent(2);
    for template in overview.bytes_by_template.iter().take(most(TEMPLATE_ROWS)) {
        templates.row([
            Cell::optional(template.code_bytes.map(bytes)),
            Cell::optional(template.code_bytes.map(share)),
            Cell::plain(thousands(template.kernels)),
            Cell::plain(&template.template),
        ]);
    }
    templates.write(out, look)?;
    write_hidden(out, overview.bytes_by_template.len(), most(TEMPLATE_ROWS))
}

/// A row for `node` and for all below it, with the lines of the tree before each.
fn flatten<'a>(node: &'a Node, branch: &str, indent: &str, rows: &mut Vec<(&'a Node, String)>) {
    let mut facts = node.layer.format.to_string();
    facts.extend(node.code_object_version.map(|version| format!(" v{version}")));
    facts.extend(node.target.as_ref().map(|target| format!(" for {target}")));
    facts.extend(node.kernels.map(|kernels| format!(", {}", count(kernels, "kernel"))));
    // A name that only repeats the offset or the target adds nothing to them.
    let name = &node.layer.name;
    let is_nameless = name.is_empty()
        || name.ends_with(&format!("@{:#x}", node.layer.offset))
        || node.target.as_ref().is_some_and(|target| name.ends_with(&format!("amdhsa--{target}")));
    let name = if is_nameless { String::new() } else { format!("{name}: ") };
    rows.push((node, format!("{branch}{name}{facts}")));
    for (index, child) in node.children.iter().enumerate() {
        let (branch, below) =
            if index + 1 == node.children.len() { ("└ ", "  ") } else { ("├ ", "│ ") };
        flatten(child, &format!("{indent}{branch}"), &format!("{indent}{below}"), rows);
    }
}
