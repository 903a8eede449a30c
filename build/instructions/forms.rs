//! Turns the rows of a shape into `Form`s: one for each variant of each row.

use std::collections::HashMap;

use super::bits::Fixed;
use super::checks;
use super::images::{self, Addresses};
use super::layout::{Layout, PLAIN};
use super::modifiers::Modifiers;
use super::output::{Output, Pool, record};
use super::pages::{Pages, piece};
use super::rows::{Folder, Result, Word, split, variant};
use super::rules::Rules;
use super::sets::Sets;
use super::shape::{Form, Kind, ShapeRow};
use super::slots::{Place, Slots, access};
use super::variants::{Variant, expand};

/// One row of the shape of one instruction, on one set and in one wave size.
pub struct Request<'a> {
    pub set: usize,
    pub lanes: u32,
    pub mnemonic: Word,
    pub number: u32,
    pub layout: &'a Layout,
    pub row: &'a ShapeRow,
}

/// All that a request's forms depend on.
#[derive(PartialEq, Eq, Hash)]
struct Key {
    row: usize,
    layout: usize,
    lanes: u32,
    corrections: Vec<usize>,
    variants: Vec<usize>,
    addresses: Addresses,
    /// The bits of the opcode that the way to the form does not settle.
    opcode: Fixed,
    changes_decoder: bool,
}

pub struct Forms {
    corrections: Rules,
    variants: Rules,
    slots: Slots,
    modifiers: Modifiers,
    implicit: Pool<String>,
    check_lists: Pool<String>,
    records: Pool<String>,
    known: HashMap<Key, Vec<usize>>,
}

impl Forms {
    pub fn new(folder: Folder, sets: &Sets, pages: Pages) -> Result<Self> {
        let mut records = Pool::default();
        records.index("Form::DATA".into());
        Ok(Self {
            corrections: Rules::read(folder, &["corrections.txt"], sets)?,
            variants: Rules::read(folder, &["variants.txt"], sets)?,
            slots: Slots::new(folder, pages)?,
            modifiers: Modifiers::default(),
            implicit: Pool::default(),
            check_lists: Pool::default(),
            records,
            known: HashMap::new(),
        })
    }

    /// The indexes of the forms, in the order in which the decoder must try them.
    pub fn compile(&mut self, request: &Request, output: &mut Output) -> Result<Vec<usize>> {
        let &Request { set, lanes, mnemonic, number, layout, row } = request;
        let key = Key {
            row: row.id,
            layout: layout.id,
            lanes,
            corrections: self.corrections.about(set, layout.encoding, layout.form, mnemonic),
            variants: self.variants.about(set, layout.encoding, layout.form, mnemonic),
            addresses: images::addresses(mnemonic),
            opcode: layout.opcode.holding(number).without(layout.window().mask()),
            changes_decoder: mnemonic == "s_set_vgpr_msb",
        };
        if let Some(known) = self.known.get(&key) {
            return Ok(known.clone());
        }

        let mut form = row.form.clone();
        for &index in &key.corrections {
            let changes = &self.corrections.all[index].words;
            changes.iter().try_for_each(|change| form.change(change, layout))?;
        }
        form.fixed = form.fixed.and(key.opcode).ok_or("the fixed bits contradict the opcode")?;
        let rules: Vec<_> = key.variants.iter().map(|&index| &self.variants.all[index]).collect();
        let mut indexes = Vec::new();
        for variant in expand(&form, layout, &rules)? {
            let source = self.source(&variant, layout, &key, output)?;
            indexes.push(self.records.index(source));
        }
        self.known.insert(key, indexes.clone());
        Ok(indexes)
    }

    fn source(
        &mut self,
        Variant { form, is_conclusive }: &Variant,
        layout: &Layout,
        key: &Key,
        output: &mut Output,
    ) -> Result<String> {
        let place = Place { form, layout, lanes: key.lanes, addresses: key.addresses };
        let operands = self.slots.compile(place)?;
        let modifiers = self.modifiers.compile(form, layout, output)?;
        let length = length(form, layout)?;

        let spaces_operands = form.has_two_spaces && !form.operands.is_empty();
        let is_plain = layout.form == PLAIN
            && layout.partner.is_none()
            && layout.opcode.end() <= 8
            && length == layout.bytes
            && !key.changes_decoder;
        let checks = checks::source(operands.checks).filter(|_| !operands.is_irregular);
        let concern = match (&checks, is_plain) {
            (None, _) => "DOUBTFUL",
            (Some(_), false) => "NOT_PLAIN",
            (Some(_), true) => "0",
        };
        let checks = self.check_lists.index(checks.unwrap_or("Checks::NONE".into()));
        let implicit = form.implicit.iter().map(|entry| implicit(entry)).collect::<Result<_>>()?;
        let suffix = piece(&[form.suffix, if spaces_operands { " " } else { "" }].concat());
        Ok(record(
            "Form",
            &[
                ("fixed_bits", &form.fixed.bits),
                ("fixed_values", &form.fixed.values),
                ("checks", &format!("CHECKS_{checks}")),
                ("concern", &concern),
                ("length", &length),
                ("literal_word", &(layout.bytes / 4)),
                ("literal_bytes", &(layout.literal_bits / 8)),
                ("is_conclusive", is_conclusive),
                ("sets_vgpr_msb", &key.changes_decoder),
                ("suffix", &format!("*b\"{}\"", suffix.escape_ascii())),
                ("slots", &operands.span),
                ("flag_bits", &operands.flag_bits),
                ("alternate_bits", &operands.alternate_bits),
                ("is_irregular", &operands.is_irregular),
                ("may_be_partial", &operands.may_be_partial),
                ("modifiers", &modifiers.span),
                ("modifier_bits", &modifiers.bits),
                ("always_has_modifiers", &modifiers.always_print),
                ("spaces_modifiers", &(form.has_two_spaces && !spaces_operands)),
                ("implicit", &self.implicit.span(implicit)),
            ],
        ))
    }

    pub fn write(&self, output: &mut Output) -> Result<()> {
        for (index, list) in self.check_lists.items.iter().enumerate() {
            output.item(&format!("const CHECKS_{index}: Checks = {list};"));
        }
        output.array("FORMS", "Form", &self.records.items);
        output.array("IMPLICIT", "(SpecialRegister, Access)", &self.implicit.items);
        self.slots.write(output);
        self.modifiers.write(output);
        self.corrections.check_that_all_matched()?;
        self.variants.check_that_all_matched()
    }
}

/// With a constant that always follows the instruction.
fn length(form: &Form, layout: &Layout) -> Result<u32> {
    let mut length = layout.bytes;
    for operand in &form.operands {
        if let Kind::Immediate { .. } = operand.kind {
            length = length.max(layout.field(operand.name)?.bits.end());
        }
    }
    Ok(length)
}

fn implicit(entry: Word) -> Result<String> {
    let (name, how) = split(entry, ':')?;
    let name = if name == "flat_scr" { "flat_scratch" } else { name };
    Ok(format!("(SpecialRegister::{}, {})", variant(name), access(how)?))
}
