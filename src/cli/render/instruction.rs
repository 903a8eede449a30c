//! Instructions: who has them, their operands, and what each target lacks.

use std::io::{self, Write};

use super::fields::{INDENT, write_sentences};
use super::processor::name_ranges;
use super::{Align, Cell, Look, Table, Tone};
use crate::instruction::search::{InstructionForm, InstructionList, InstructionRecord, MatrixForm};
use crate::isa::{Capability, ElementType, Processor};
use crate::text::{count, join, thousands};

/// More instructions than this get a line each.
const MAX_IN_DETAIL: usize = 12;

#[derive(Clone, Copy)]
pub struct View {
    /// The processors were named.
    pub has_targets: bool,
    /// Every instruction is described in full.
    pub details: bool,
}

pub fn write(
    out: &mut dyn Write,
    look: Look,
    list: &InstructionList,
    view: View,
) -> io::Result<()> {
    let compares = view.has_targets && list.processors.len() > 1;
    let matches = count(list.instructions.len(), "instruction");
    if view.details || list.instructions.len() <= MAX_IN_DETAIL {
        for (index, instruction) in list.instructions.iter().enumerate() {
            out.write_all(if index > 0 { b"\n" } else { b"" })?;
            write_detail(out, look, instruction)?;
        }
    } else if compares {
        let common = list.instructions.iter().filter(|it| it.missing_on.is_empty()).count();
        let common = thousands(common as u64);
        writeln!(out, "{matches}, {common} of them on every target. --details describes each.")?;
    } else {
        summary(list, view).write(out, look)?;
        let legend = format!("{matches}. --details gives their operands.");
        writeln!(out, "\n{}", look.paint(Tone::Faint, legend))?;
    }
    if compares {
        for processor in &list.processors {
            write_lacking(out, look, list, processor)?;
        }
        write_fp8_difference(out, look, list)?;
    } else if !view.has_targets {
        writeln!(out)?;
        write_sentences(out, look, &[("Unknown for", Some(name_ranges(&list.unknown_on)))])?;
    }
    Ok(())
}

fn write_detail(
    out: &mut dyn Write,
    look: Look,
    instruction: &InstructionRecord,
) -> io::Result<()> {
    let InstructionRecord { mnemonic, processors, other_names, forms, .. } = instruction;
    writeln!(out, "{}  {} instruction", look.paint(Tone::Strong, mnemonic), forms[0].kind)?;
    let mut lines = vec![("Processors", Some(name_ranges(processors)))];
    if processors.iter().any(|processor| !processor.is_generic) {
        let generic = join(processors.iter().filter(|processor| processor.is_generic), " ");
        lines.push(("Generic", Some(generic).filter(|names| !names.is_empty())));
    }
    let mut add = |label, texts: Vec<String>| {
        for (index, text) in texts.into_iter().enumerate() {
            lines.push((if index == 0 { label } else { "" }, Some(text)));
        }
    };
    let names =
        other_names.iter().map(|it| format!("{} on {}", it.mnemonic, name_ranges(&it.processors)));
    add("Called", names.collect());
    add("Shape", variants(instruction, |form| form.matrix.as_ref().map(shape)));
    add("Types", variants(instruction, |form| form.matrix.as_ref().map(types)));
    add("Speed", variants(instruction, |form| form.matrix.as_ref().map(speed)));
    add("Format", variants(instruction, fp8_meaning));

    let mut encodings: Vec<_> = forms.iter().map(|form| form.encoding).collect();
    encodings.sort_unstable();
    encodings.dedup();
    for &encoding in &encodings {
        let operands = |form: &InstructionForm| match form.operands {
            "" => "none".to_string(),
            // So that no line ends between a field and what it can be.
            operands => operands.replace(": ", ":"),
        };
        let modifiers =
            |form: &InstructionForm| Some(form.modifiers.join(" ")).filter(|it| !it.is_empty());
        let in_encoding = |form: &InstructionForm| form.encoding == encoding;
        add("Encoding", vec![encoding.into()]);
        add("  operands", variants(instruction, |form| in_encoding(form).then(|| operands(form))));
        add(
            "  modifiers",
            variants(instruction, |form| modifiers(form).filter(|_| in_encoding(form))),
        );
    }
    write_sentences(out, look, &lines)
}

/// Each different text of an instruction's forms, with its processors unless it holds for all.
fn variants(
    instruction: &InstructionRecord,
    text: impl Fn(&InstructionForm) -> Option<String>,
) -> Vec<String> {
    let mut groups: Vec<(String, Vec<&'static Processor>)> = Vec::new();
    for form in &instruction.forms {
        let Some(text) = text(form) else { continue };
        match groups.iter_mut().find(|(known, _)| *known == text) {
            Some((_, processors)) => processors.extend(&form.processors),
            None => groups.push((text, form.processors.clone())),
        }
    }
    for (_, processors) in &mut groups {
        processors.sort();
        processors.dedup();
    }
    groups.sort_by_key(|(_, processors)| processors[0]);
    let qualified = |(text, processors): (String, Vec<_>)| {
        if processors.len() == instruction.processors.len() {
            text
        } else {
            format!("{text} ({})", name_ranges(&processors))
        }
    };
    groups.into_iter().map(qualified).collect()
}

fn fp8_meaning(form: &InstructionForm) -> Option<String> {
    Some(form.fp8_format?.parse::<Capability>().ok()?.meaning().into())
}

fn shape(matrix: &MatrixForm) -> String {
    let it = &matrix.operation;
    let mut text = format!("M {}, N {}, K {}", it.m, it.n, it.k);
    if it.blocks > 1 {
        text += &format!(", in {} blocks", it.blocks);
    }
    if it.is_sparse {
        text += "; A is sparse, and its zeros count";
    }
    text
}

fn types(matrix: &MatrixForm) -> String {
    let it = &matrix.operation;
    let text = format!("{} x {} + {} -> {}", it.a, it.b, it.c, it.d);
    match it.a {
        ElementType::F8f6f4 => text + "; modifiers choose fp8, bf8, fp6, bf6 or fp4",
        _ => text,
    }
}

fn speed(matrix: &MatrixForm) -> String {
    let text = |cycles: Option<u32>, rate: Option<u32>| {
        Some(format!("{} cycles, {} operations per CU and clock", cycles?, thousands(rate?.into())))
    };
    let usual = text(matrix.operation.cycles, matrix.operations_per_cu_clock);
    match (usual, text(matrix.narrow_cycles, matrix.narrow_operations_per_cu_clock)) {
        (Some(usual), Some(narrow)) => format!("{usual}; with only FP6 or FP4, {narrow}"),
        (Some(usual), None) => usual,
        (None, _) => "unknown".into(),
    }
}

/// A line for each instruction.
fn summary(list: &InstructionList, view: View) -> Table {
    let matrices = list.instructions.iter().filter(|it| it.forms[0].matrix.is_some()).count();
    let has_speeds = 2 * matrices > list.instructions.len();
    let mut columns = vec![("instruction", Align::Left)];
    if has_speeds {
        columns.extend([("cycles", Align::Right), ("ops/CU/clock", Align::Right)]);
    }
    columns.push((if view.has_targets { "kind" } else { "processors" }, Align::Left));
    let mut table = Table::new(columns);
    for instruction in &list.instructions {
        let mut cells = vec![Cell::new(Tone::Accent, instruction.mnemonic)];
        if has_speeds {
            cells.push(span(instruction, |matrix| matrix.operation.cycles));
            cells.push(span(instruction, |matrix| matrix.operations_per_cu_clock));
        }
        cells.push(if view.has_targets {
            Cell::plain(instruction.forms[0].kind)
        } else {
            Cell::plain(name_ranges(&instruction.processors))
        });
        table.row(cells);
    }
    table
}

/// A figure of a matrix instruction, or its least and its most where processors differ.
fn span(instruction: &InstructionRecord, figure: fn(&MatrixForm) -> Option<u32>) -> Cell {
    let figures = || instruction.forms.iter().filter_map(|form| figure(form.matrix.as_ref()?));
    let text = |(least, most): (u32, u32)| {
        if least == most { least.to_string() } else { format!("{least}-{most}") }
    };
    Cell::optional(figures().min().zip(figures().max()).map(text))
}

/// Warns of the instructions that the targets share in name only.
fn write_fp8_difference(out: &mut dyn Write, look: Look, list: &InstructionList) -> io::Result<()> {
    let differs = |it: &&InstructionRecord| variants(it, fp8_meaning).len() > 1;
    match list.instructions.iter().filter(differs).count() {
        0 => Ok(()),
        many => {
            let text =
                format!("FP8's number format differs in {}.", count(many, "shared instruction"));
            writeln!(out, "\n{}", look.paint(Tone::Warning, text))
        }
    }
}

fn write_lacking(
    out: &mut dyn Write,
    look: Look,
    list: &InstructionList,
    processor: &Processor,
) -> io::Result<()> {
    let lacking = list.instructions.iter().filter(|it| it.missing_on.contains(&processor));
    let mnemonics: Vec<_> = lacking.map(|instruction| instruction.mnemonic).collect();
    if mnemonics.is_empty() {
        return writeln!(out, "\n{processor} lacks none of them.");
    }
    let heading = format!("{processor} lacks {}", thousands(mnemonics.len() as u64));
    writeln!(out, "\n{}", look.paint(Tone::Strong, heading))?;
    let widest = mnemonics.iter().map(|mnemonic| mnemonic.len() + 2).max().unwrap_or(1);
    let per_line = look.width.map_or(1, |width| (width / widest).max(1));
    let mut table = Table::new(vec![("", Align::Left); per_line]).indent(INDENT);
    for line in mnemonics.chunks(per_line) {
        table.row(line.iter().map(Cell::plain));
    }
    table.write(out, look)
}
