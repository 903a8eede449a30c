//! A function's code for people.

use std::borrow::Cow;

use super::branches::{Decoded, Jump};
use super::margin::Margin;
use super::source::SourceWriter;
use super::{Page, Subject};
use crate::cli::render::{Look, Tone};
use crate::code::{Function, JumpTarget, Origin};
use crate::code_object::demangle;
use crate::instruction::{Encoding, Instruction, InstructionClass, TextKind};
use crate::text::{count, printable};

/// Comments start this far after the mnemonic, unless the operands are in the way.
const COMMENT_COLUMN: usize = 48;

pub fn write(
    page: &mut Page<'_>,
    look: Look,
    subject: &Subject,
    code: &Decoded<'_>,
    margins: &mut [Box<dyn Margin + '_>],
) {
    let function = code.function;
    let labels = Labels::of(subject, code);
    let mut listing = Listing { page, look, labels: &labels };
    listing.heading(subject, function);

    let last_address = function.address.saturating_add(function.size);
    let mut columns = Columns {
        address_digits: (last_address | 0x1000).ilog2() as usize / 4 + 1,
        source: subject.sources.as_ref().map(|sources| sources.short(function)),
        last_origin: Origin::default(),
    };
    let (mut unwritten_labels, mut jumps) = (&labels.0[..], &code.jumps[..]);
    let mut instructions = code.instructions.iter();
    while let Some(instruction) = instructions.next() {
        let address = instruction.address();
        while let [label, later @ ..] = unwritten_labels
            && label.address <= address
        {
            listing.label_line(label, address);
            unwritten_labels = later;
        }
        let address_of = |jump: &Jump<'_>| code.instructions[jump.index].address();
        let mut target = None;
        if let [jump, later @ ..] = jumps
            && address_of(jump) == address
        {
            (target, jumps) = (Some(&jump.target), later);
        }
        listing.line(&mut columns, margins, instruction, target);

        if !look.color && margins.is_empty() {
            let next_label = unwritten_labels.first().map_or(u64::MAX, |label| label.address);
            let end = jumps.first().map_or(u64::MAX, address_of).min(next_label);
            let written = listing.plain_lines(&mut columns, instructions.as_slice(), end);
            instructions = instructions.as_slice()[written..].iter();
        }
    }
    unwritten_labels.iter().for_each(|label| listing.label_line(label, last_address));
    listing.page.fixed(b"\n");
}

/// What stands before and after each instruction of a function.
struct Columns<'a> {
    address_digits: usize,
    source: Option<SourceWriter<'a>>,
    last_origin: Origin,
}

/// A function's labels, by address.
struct Labels<'a>(Vec<Label<'a>>);

struct Label<'a> {
    address: u64,
    name: Name<'a>,
}

enum Name<'a> {
    /// By the code's author.
    Given(Cow<'a, str>),
    Numbered(u64),
}

impl<'a> Labels<'a> {
    fn of(subject: &'a Subject, code: &Decoded<'_>) -> Self {
        let given = subject.program.labels(code.function);
        let mut labels: Vec<_> = given
            .map(|(address, name)| Label { address, name: Name::Given(printable(name)) })
            .collect();
        labels.reserve(code.jumps.len());
        for jump in &code.jumps {
            if let JumpTarget::Within(address) = jump.target {
                labels.push(Label { address, name: Name::Numbered(0) });
            }
        }
        labels.sort_by_key(|label| label.address);
        labels.dedup_by(|label, kept| {
            label.address == kept.address && matches!(label.name, Name::Numbered(_))
        });
        let unnamed = labels.iter_mut().filter(|label| matches!(label.name, Name::Numbered(_)));
        unnamed.zip(1..).for_each(|(label, number)| label.name = Name::Numbered(number));
        Self(labels)
    }

    /// Of the target of a jump.
    fn at(&self, address: u64) -> &Label<'a> {
        &self.0[self.0.partition_point(|label| label.address < address)]
    }
}

impl Label<'_> {
    /// Gives its width.
    fn write(&self, page: &mut Page<'_>) -> usize {
        match &self.name {
            Name::Given(name) => {
                page.text(&**name);
                name.len()
            }
            Name::Numbered(number) => {
                page.fixed(b".L");
                page.decimal(*number);
                3 + number.ilog10() as usize
            }
        }
    }
}

struct Listing<'a, 'page> {
    page: &'a mut Page<'page>,
    look: Look,
    labels: &'a Labels<'a>,
}

impl Listing<'_, '_> {
    fn heading(&mut self, subject: &Subject, function: &Function) {
        let kind = if function.is_kernel() { "kernel" } else { "function" };
        let (target, size) = (subject.target, count(function.size, "byte"));
        self.page.painted(self.look, Tone::Faint, |page| {
            write!(page, "; {kind} for {target}, ");
            match function.wave_size {
                Some(size) => write!(page, "wave{}", size.lanes()),
                None => page.fixed(b"wave size unknown"),
            }
            write!(page, ", {size}, in {}", subject.place_text);
        });
        self.page.fixed(b"\n");
        let name = demangle(&function.name);
        self.page.painted(self.look, Tone::Strong, |page| page.text(&*printable(name.signature())));
        self.page.fixed(b":\n");
    }

    fn label_line(&mut self, label: &Label<'_>, next_address: u64) {
        self.page.painted(self.look, Tone::Accent, |page| _ = label.write(page));
        self.page.fixed(b":");
        if label.address != next_address {
            self.comment(None, Tone::Warning, |page| {
                write!(page, "at {:x}, inside the instruction above", label.address)
            });
        }
        self.page.fixed(b"\n");
    }

    /// Writes the instructions before `end`, and gives their number. It is [`Self::line`] compiled
    /// for nearly all lines: those without colour, margins and a target.
    #[inline(never)]
    fn plain_lines(
        &mut self,
        columns: &mut Columns<'_>,
        instructions: &[Instruction],
        end: u64,
    ) -> usize {
        let mut plain = Listing { page: self.page, look: Look::default(), labels: self.labels };
        let mut written = 0;
        for instruction in instructions.iter().take_while(|each| each.address() < end) {
            plain.line(columns, &mut [], instruction, None);
            written += 1;
        }
        written
    }

    #[inline(always)]
    fn line(
        &mut self,
        columns: &mut Columns<'_>,
        margins: &mut [Box<dyn Margin + '_>],
        instruction: &Instruction,
        target: Option<&JumpTarget<'_>>,
    ) {
        self.address(instruction.address(), columns.address_digits);
        for margin in margins {
            margin.write(self.page, self.look, instruction);
        }
        let width = match target {
            None => Some(self.instruction(instruction, false)),
            Some(target) => self.jump(instruction, target),
        };
        if let Some(source) = &columns.source {
            let origin = source.origins.at(instruction.address());
            if std::mem::replace(&mut columns.last_origin, origin) != origin {
                self.comment(
                    width,
                    Tone::Faint,
                    #[inline(always)]
                    |page| source.write(page, origin),
                );
            }
        }
        self.page.fixed(b"\n");
    }

    #[inline(always)]
    fn address(&mut self, address: u64, digits: usize) {
        self.page.painted(
            self.look,
            Tone::Faint,
            #[inline(always)]
            |page| page.hex(2, address, digits, 2),
        );
    }

    /// Gives its width. With `until_target`, it stops before the last operand.
    #[inline(always)]
    fn instruction(&mut self, instruction: &Instruction, until_target: bool) -> usize {
        if self.look.color {
            return self.coloured(instruction, until_target);
        }
        self.page.instruction(instruction, |text| match until_target {
            true => text.iter().rposition(|&byte| byte == b' ').map_or(0, |space| space + 1),
            false => text.len(),
        })
    }

    #[inline(never)]
    fn coloured(&mut self, instruction: &Instruction, until_target: bool) -> usize {
        let mut width = 0;
        instruction.write_styled(&mut |kind, piece: &str| {
            let tone = match kind {
                TextKind::BranchTarget(_) if until_target => return,
                TextKind::Mnemonic => tone_of(instruction.class()),
                TextKind::Modifier | TextKind::Comment => Tone::Faint,
                _ => Tone::Plain,
            };
            self.page.painted(self.look, tone, |page| page.text(piece));
            width += piece.len();
        });
        width
    }

    /// A near branch gets its label in place of its distance, and any other jump a comment. Gives
    /// the width, unless the line has a comment now.
    fn jump(&mut self, instruction: &Instruction, target: &JumpTarget<'_>) -> Option<usize> {
        let labels = self.labels;
        if let JumpTarget::Within(address) = *target
            && has_branch_operand(instruction)
        {
            let mut width = self.instruction(instruction, true);
            self.page
                .painted(self.look, Tone::Accent, |page| width += labels.at(address).write(page));
            return Some(width);
        }
        let width = self.instruction(instruction, false);
        self.comment(Some(width), Tone::Accent, |page| {
            page.fixed(b"-> ");
            match target {
                JumpTarget::Within(address) => _ = labels.at(*address).write(page),
                JumpTarget::Function(callee, address) => {
                    page.text(&*printable(demangle(&callee.name).name()));
                    if *address != callee.address {
                        write!(page, " at {address:x}");
                    }
                }
                JumpTarget::Undefined(symbol) => {
                    write!(page, "{} (undefined)", printable(demangle(symbol).name()))
                }
                JumpTarget::Unknown => page.fixed(b"unknown"),
            }
        });
        None
    }

    /// `width` is that of the instruction, if this is the first comment after one.
    #[inline(always)]
    fn comment(&mut self, width: Option<usize>, tone: Tone, write: impl FnOnce(&mut Page<'_>)) {
        self.page.spaces(width.map_or(0, |width| COMMENT_COLUMN.saturating_sub(width)).max(2));
        self.page.painted(
            self.look,
            tone,
            #[inline(always)]
            |page| {
                page.fixed(b"; ");
                write(page);
            },
        );
    }
}

/// Whether its last operand is a distance in words. Other jumps are of the encoding SOP1 or SOP2.
fn has_branch_operand(jump: &Instruction) -> bool {
    jump.opcode().is_some_and(|opcode| matches!(opcode.encoding(), Encoding::Sopp | Encoding::Sopk))
}

/// What takes long, and what waits for it, stands out from the arithmetic.
fn tone_of(class: Option<InstructionClass>) -> Tone {
    use InstructionClass::*;
    match class {
        None => Tone::Bad,
        Some(Matrix) => Tone::Strong,
        Some(Lds | VectorMemory | ScalarMemory | Export) => Tone::Good,
        Some(Wait | Barrier) => Tone::Warning,
        Some(Branch) => Tone::Accent,
        Some(Vector | Scalar | Control) => Tone::Plain,
    }
}
