//! Turns a form's operands into `Slot`s.

use std::collections::HashMap;

use super::bits::Bits;
use super::checks::Check;
use super::images::Addresses;
use super::layout::Layout;
use super::output::{Output, Pool, record};
use super::pages::{FIRST_VECTOR, Page, Pages, Vectors};
use super::rows::{Folder, Result, Word, number, variant};
use super::shape::{Form, Kind, Operand, Register};

/// The code of `vcc`.
const VCC: u32 = 106;
const CODED: &str = "SlotKind::Coded";
/// A shift that leaves none of `s_set_vgpr_msb`'s bits.
const NO_MSB: u32 = 8;

/// The form that an operand is in.
#[derive(Clone, Copy)]
pub struct Place<'a> {
    pub form: &'a Form,
    pub layout: &'a Layout,
    pub lanes: u32,
    pub addresses: Addresses,
}

/// What a form's record needs to know of its operands.
#[derive(Default)]
pub struct Compiled {
    pub span: String,
    pub checks: Vec<Check>,
    /// The bits of neg, abs and sext.
    pub flag_bits: u128,
    /// The bits of `hi` and `acc`.
    pub alternate_bits: u128,
    pub may_be_partial: bool,
    /// They do not print as a plain list of the pages' texts.
    pub is_irregular: bool,
}

struct Slot {
    kind: String,
    coding: String,
    role: Word,
    access: Word,
    may_be_partial: bool,
    field: Bits,
    scale: u32,
    base: u32,
    /// The entries of the field's value 0.
    pages: [usize; 2],
    /// The bits of `hi` or `acc`, neg, abs and sext.
    flags: [Bits; 4],
    msb_shift: u32,
}

pub struct Slots {
    /// From `operands.txt`: each field's role, and the shift of its bits of `s_set_vgpr_msb`.
    roles: HashMap<Word, (Word, u32)>,
    pages: Pages,
    distinct: Pool<String>,
    lists: Pool<String>,
}

impl Slots {
    pub fn new(folder: Folder, pages: Pages) -> Result<Self> {
        let mut roles = HashMap::new();
        for row in folder.rows("operands.txt")? {
            row.read(|[fields, role, msb], _| {
                let shift = if msb == "-" { NO_MSB } else { 2 * number::<u32>(msb)? };
                roles.extend(fields.split(',').map(|field| (field, (role, shift))));
                Ok(())
            })?;
        }
        Ok(Self { roles, pages, distinct: Pool::default(), lists: Pool::default() })
    }

    pub fn compile(&mut self, place: Place) -> Result<Compiled> {
        let mut slots = Vec::new();
        for operand in &place.form.operands {
            slots.extend(self.slots(operand, place)?);
        }
        // A constant between two sources makes the second of them the third.
        let names: Vec<_> = place.form.operands.iter().map(|operand| operand.name).collect();
        if let [.., "k" | "k64", "vsrc1"] = names[..] {
            slots[names.len() - 1].msb_shift = self.roles["src2"].1;
        }

        let addresses = slots.iter().filter(|slot| slot.role == "address").count();
        let is_image = slots.iter().any(|slot| slot.kind.contains("Image"));
        let is_irregular = is_image || addresses > 1 || names.first() == Some(&"target");
        let mut compiled = Compiled { is_irregular, ..Compiled::default() };
        let mut list = Vec::new();
        for slot in slots {
            let (start, largest) =
                (slot.pages[0], ((1 << slot.field.0.len()) - 1) * slot.scale as usize);
            if self.pages.has_concerns(start..start + largest + 1) {
                compiled.checks.push(Check { field: slot.field.clone(), scale: slot.scale, start });
            }
            compiled.may_be_partial |= slot.may_be_partial;
            compiled.alternate_bits |= slot.flags[0].mask();
            compiled.flag_bits |= slot.flags[1..].iter().fold(0, |all, flag| all | flag.mask());
            list.push(self.distinct.index(slot.source()?).to_string());
        }
        compiled.span = self.lists.span(list);
        Ok(compiled)
    }

    fn slots(&mut self, operand: &Operand, place: Place) -> Result<Vec<Slot>> {
        let has_modifier = |name| place.form.modifiers.contains(&name);
        let slot = match &operand.kind {
            Kind::Off => {
                Slot { pages: [Pages::OFF; 2], ..Slot::new("SlotKind::Off".into(), "absent") }
            }
            Kind::Vcc { access } => self.vcc(access, place.lanes),
            Kind::Immediate { syntax } => self.immediate(operand.name, syntax, place.layout)?,
            Kind::Register(register) if operand.name == "vaddr" && has_modifier("dim") => {
                return self.image_addresses(register, place);
            }
            Kind::Register(register) if operand.name == "vdata" && has_modifier("dmask") => {
                let kind =
                    format!("SlotKind::ImageData {{ gathers: {} }}", register.bits == Some(128));
                Slot { kind, ..self.register(operand.name, register, place)? }
            }
            Kind::Register(register) => self.register(operand.name, register, place)?,
        };
        Ok(vec![slot])
    }

    fn role(&self, name: Word) -> Result<(Word, u32)> {
        self.roles.get(name).copied().ok_or_else(|| format!("operands.txt lacks `{name}`"))
    }

    fn vcc(&mut self, access: Word, lanes: u32) -> Slot {
        let page = Page {
            count: lanes / 32,
            vector_mask: 0xff,
            vectors: Vectors::Vgprs,
            takes_constants: false,
            names_floats: false,
        };
        let role = if access == "w" { "destination" } else { "source" };
        let pages = [self.pages.start(page) + VCC as usize; 2];
        let coding = coding([page; 2], None);
        Slot { coding, access, base: VCC, pages, ..Slot::new(CODED.into(), role) }
    }

    fn immediate(&self, name: Word, syntax: Word, layout: &Layout) -> Result<Slot> {
        let is_signed = matches!(syntax, "signed-hex" | "extended" | "branch");
        let bits = &layout.field(name)?.bits;
        // The offset of a scalar load can be a word of its own, and is an immediate all the same.
        let is_offset = self.role(name)?.0 == "offset" || layout.encoding == "SMRD";
        let kind = format!(
            "SlotKind::Immediate {{ field: {}, syntax: Syntax::{}, is_literal: {} }}",
            bits.field(is_signed)?,
            variant(syntax.trim_start_matches("signed-")),
            bits.end() > layout.bytes && !is_offset,
        );
        Ok(Slot::new(kind, if is_offset { "offset" } else { "source" }))
    }

    fn register(&mut self, name: Word, register: &Register, place: Place) -> Result<Slot> {
        let field = place.layout.field(name)?;
        let mut bits = field.bits.clone();
        if register.has("low8") {
            bits.0.truncate(8);
        }
        let flag = |flag| {
            let field = place.layout.find(&format!("{name}.{flag}")).filter(|_| register.has(flag));
            field.map(|field| field.bits.clone()).unwrap_or_default()
        };
        let (role, msb_shift) = match self.role(name)? {
            _ if register.has("scale") => self.role("scale0")?,
            ("destination", shift) if register.access == "r" => ("source", shift),
            usual => usual,
        };

        // A field of 9 bits holds any source. A shorter one holds vector registers or scalars.
        let is_vector_field = bits.0.len() < 9 && register.files != "s";
        let base = if is_vector_field { FIRST_VECTOR } else { 0 } + u32::from(register.is_odd);
        let number_type = number_type(register, role, place.lanes).filter(|_| !is_vector_field);
        let alternate = flag(if register.bits == Some(16) { "hi" } else { "acc" });
        let pages = vectors(register).map(|vectors| Page {
            count: register.count(place.lanes),
            // In a 4-byte instruction, the top bit of a 16-bit register's number picks its half.
            vector_mask: if alternate.mask() & bits.mask() == 0 { 0xff } else { 0x7f },
            vectors,
            takes_constants: number_type.is_some(),
            names_floats: !matches!(number_type, Some("b16" | "2f16-literal")),
        });

        let is_vector_result = register.access == "w" && register.files == "v";
        Ok(Slot {
            kind: CODED.into(),
            coding: coding(pages, number_type),
            role,
            access: if is_vector_result && register.bits == Some(16) {
                "partial"
            } else {
                register.access
            },
            may_be_partial: is_vector_result && can_keep_part_of_result(place.form),
            field: bits,
            scale: field.scale,
            base,
            pages: pages.map(|page| self.pages.start(page) + base as usize),
            flags: [alternate, flag("neg"), flag("abs"), flag("sext")],
            msb_shift,
        })
    }

    /// A slot for each field that can hold a part of the address.
    fn image_addresses(&mut self, register: &Register, place: Place) -> Result<Vec<Slot>> {
        let mut names = vec!["vaddr"];
        while let Some((&name, _)) = self.roles.get_key_value(&*format!("vaddr{}", names.len())) {
            if place.layout.find(name).is_none() {
                break;
            }
            names.push(name);
        }
        let mut slots = Vec::new();
        for (index, name) in names.iter().enumerate() {
            let kind = format!(
                "SlotKind::ImageAddress {{ index: {index}, is_last: {}, registers: {:?} }}",
                index + 1 == names.len(),
                place.addresses,
            );
            slots.push(Slot { kind, ..self.register(name, register, place)? });
        }
        Ok(slots)
    }

    pub fn write(&self, output: &mut Output) {
        output.array("SLOTS", "Slot", &self.distinct.items);
        output.array("SLOT_LISTS", "u16", &self.lists.items);
        self.pages.write(output);
    }
}

/// What its vector registers are, without and with its `hi` or `acc` bit.
fn vectors(register: &Register) -> [Vectors; 2] {
    match (register.bits, register.files) {
        (Some(16), _) => [Vectors::LowHalves, Vectors::HighHalves],
        (_, "a" | "as") => [Vectors::Agprs; 2],
        _ if register.has("acc") => [Vectors::Vgprs, Vectors::Agprs],
        _ => [Vectors::Vgprs; 2],
    }
}

/// Whether it is SDWA or DPP, or its `op_sel` has the bit that picks the result's half.
fn can_keep_part_of_result(form: &Form) -> bool {
    let picks_half = |entry: Word| entry.starts_with("op_sel[") && entry.contains('3');
    form.modifiers
        .iter()
        .any(|&entry| matches!(entry, "dst_unused" | "dpp_ctrl") || picks_half(entry))
}

/// The type of the constants that the operand can be.
fn number_type(register: &Register, role: Word, lanes: u32) -> Option<Word> {
    // LLVM objects to constants in some sources, but the field has room for them and they set the
    // instruction's length.
    let untyped = if register.count(lanes) == 2 { "b64" } else { "b32" };
    let is_source = matches!(role, "source" | "scale") && register.access == "r";
    register.number_type.or(is_source.then_some(untyped))
}

fn coding([page, alternate]: [Page; 2], number_type: Option<Word>) -> String {
    let [vectors, alternate] = [page.vectors, alternate.vectors].map(|vectors| match vectors {
        Vectors::Vgprs => "(RegisterFile::Vgpr, None)",
        Vectors::Agprs => "(RegisterFile::Agpr, None)",
        Vectors::LowHalves => "(RegisterFile::Vgpr, Some(Half::Low))",
        Vectors::HighHalves => "(RegisterFile::Vgpr, Some(Half::High))",
    });
    let number_type = match number_type.map(|name| (name, name.strip_prefix('2'))) {
        Some((_, Some(element))) => format!("Some(NumberType::Packed{})", variant(element)),
        Some((name, None)) => format!("Some(NumberType::{})", variant(name)),
        None => "None".into(),
    };
    format!(
        "Coding {{ count: {}, vector_mask: {}, \
         vectors: [{vectors}, {alternate}], number_type: {number_type} }}",
        page.count, page.vector_mask,
    )
}

pub fn access(word: Word) -> Result<&'static str> {
    match word {
        "r" => Ok("Access::Read"),
        "w" => Ok("Access::Write"),
        "rw" => Ok("Access::ReadWrite"),
        "partial" => Ok("Access::PartialWrite"),
        _ => Err(format!("`{word}` is no kind of access")),
    }
}

impl Slot {
    /// One that is read, and has no field and no page.
    fn new(kind: String, role: Word) -> Self {
        Self {
            kind,
            coding: "Coding::NONE".into(),
            role,
            access: "r",
            may_be_partial: false,
            field: Bits::default(),
            pages: [Pages::EMPTY; 2],
            scale: 1,
            base: 0,
            flags: Default::default(),
            msb_shift: NO_MSB,
        }
    }

    fn source(&self) -> Result<String> {
        let [alternate, neg, abs, sext] = &self.flags;
        Ok(record(
            "Slot",
            &[
                ("kind", &self.kind),
                ("role", &format!("OperandRole::{}", variant(self.role))),
                ("access", &access(self.access)?),
                ("may_be_partial", &self.may_be_partial),
                ("field", &format!("{}.times({})", self.field.part()?, self.scale)),
                ("base", &self.base),
                ("coding", &self.coding),
                ("pages", &format!("{:?}", self.pages)),
                ("alternate", &alternate.part()?),
                ("neg", &neg.part()?),
                ("abs", &abs.part()?),
                ("sext", &sext.part()?),
                ("msb_shift", &self.msb_shift),
            ],
        ))
    }
}
