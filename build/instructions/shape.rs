//! A row of `generated/shapes.tsv`, and the changes that corrections and variants make to it.

use std::collections::HashMap;

use super::bits::Fixed;
use super::layout::Layout;
use super::rows::{Folder, Result, Word, number};
use super::sets::{SetMask, Sets};

const FLAGS: [&str; 6] = ["neg", "abs", "sext", "hi", "acc", "low8"];

/// One form of the instructions that have a shape.
#[derive(Clone)]
pub struct Form {
    pub name: Word,
    pub suffix: Word,
    /// LLVM prints two spaces after the mnemonic.
    pub has_two_spaces: bool,
    pub operands: Vec<Operand>,
    pub modifiers: Vec<Word>,
    pub implicit: Vec<Word>,
    pub fixed: Fixed,
}

#[derive(Clone)]
pub struct Operand {
    /// Its field's name, or `off` or `vcc`.
    pub name: Word,
    pub kind: Kind,
}

#[derive(Clone)]
pub enum Kind {
    Off,
    Vcc { access: Word },
    Immediate { syntax: Word },
    Register(Register),
}

#[derive(Clone)]
pub struct Register {
    pub access: Word,
    /// Some of `v`, `a` and `s`.
    pub files: Word,
    /// `None` for a lane mask, which is as wide as the wave.
    pub bits: Option<u32>,
    /// The type of the constants that it can be instead.
    pub number_type: Option<Word>,
    pub flags: Vec<Word>,
    pub is_odd: bool,
}

pub struct ShapeRow {
    /// Tells the rows apart.
    pub id: usize,
    pub sets: SetMask,
    pub lanes: Option<u32>,
    pub form: Form,
}

/// The rows, by encoding and shape.
pub fn read(folder: Folder, sets: &Sets) -> Result<HashMap<(Word, Word), Vec<ShapeRow>>> {
    let mut shapes: HashMap<_, Vec<_>> = HashMap::new();
    for (id, row) in folder.table("generated/shapes.tsv")?.iter().enumerate() {
        row.read(
            |[encoding, shape, list, lanes, name, suffix, operands, modifiers, implicit, fixed],
             _| {
                let form = Form {
                    name,
                    suffix: suffix.trim_end_matches("+space"),
                    has_two_spaces: suffix.ends_with("+space"),
                    operands: operands
                        .split_whitespace()
                        .map(Operand::parse)
                        .collect::<Result<_>>()?,
                    modifiers: modifiers.split_whitespace().collect(),
                    implicit: implicit.split_whitespace().collect(),
                    fixed: Fixed::parse(fixed)?,
                };
                let lanes = if lanes.is_empty() { None } else { Some(number(lanes)?) };
                let row = ShapeRow { id, sets: sets.mask(list)?, lanes, form };
                shapes.entry((encoding, shape)).or_default().push(row);
                Ok(())
            },
        )?;
    }
    Ok(shapes)
}

impl Operand {
    fn parse(spec: Word) -> Result<Self> {
        let parts: Vec<_> = spec.split(':').collect();
        let kind = match parts[..] {
            ["off"] => Kind::Off,
            ["vcc", access] => Kind::Vcc { access },
            [_, syntax] => Kind::Immediate { syntax },
            [_, access, size, ref rest @ ..] => {
                let (files, bits) = match size.find(|letter: char| letter.is_ascii_digit()) {
                    Some(digits) => (&size[..digits], Some(number(&size[digits..])?)),
                    None => ("s", None),
                };
                let (flags, types): (Vec<_>, Vec<_>) = rest.iter().partition(|w| FLAGS.contains(w));
                let number_type = types.first().copied();
                Kind::Register(Register { access, files, bits, number_type, flags, is_odd: false })
            }
            _ => return Err(format!("`{spec}` is no operand")),
        };
        Ok(Self { name: parts[0], kind })
    }
}

/// The name at the start of an entry such as `op_sel[0,1]` or `exec:r`.
pub fn name_of(entry: Word) -> Word {
    entry.split([':', '[', '=']).next().unwrap_or(entry)
}

impl Form {
    /// Whether `change` would do anything.
    pub fn is_affected_by(&self, change: Word) -> bool {
        let name = name_of(change.trim_start_matches('-'));
        change == "invalid"
            || change.starts_with('+')
            || self.operands.iter().any(|operand| operand.name == name)
            || self.modifiers.iter().any(|entry| name_of(entry) == name)
    }

    /// Makes one of the changes that `variants.txt` describes.
    pub fn change(&mut self, change: Word, layout: &Layout) -> Result<()> {
        if let Some(name) = change.strip_prefix('-') {
            self.operands.retain(|operand| operand.name != name);
            self.modifiers.retain(|entry| name_of(entry) != name);
            self.implicit.retain(|entry| name_of(entry) != name);
        } else if let Some(name) = change.strip_prefix('>') {
            self.modifiers.sort_by_key(|entry| name_of(entry) == name);
        } else if let Some(entry) = change.strip_prefix('+') {
            if entry.contains(':') && !self.implicit.contains(&entry) {
                self.implicit.push(entry);
            } else if layout.find(entry).is_some() {
                self.modifiers.push(entry);
            }
        } else if let Some(operand) = self.operands.iter_mut().find(|o| o.name == name_of(change)) {
            match (change[operand.name.len()..].split_at_checked(1), &mut operand.kind) {
                (Some(("=", spec)), _) => *operand = Operand::parse(spec)?,
                (Some((":", what)), Kind::Register(register)) => register.change(what)?,
                _ => return Err(format!("`{change}` is no change to {}", operand.name)),
            }
        }
        Ok(())
    }
}

impl Register {
    fn change(&mut self, what: Word) -> Result<()> {
        match what {
            "r" | "w" | "rw" | "partial" => self.access = what,
            "s" => self.files = what,
            "acc" | "scale" => self.flags.push(what),
            "odd" => self.is_odd = true,
            "+32" => self.bits = self.bits.map(|bits| bits + 32),
            bits => self.bits = Some(number(bits)?),
        }
        Ok(())
    }

    pub fn has(&self, flag: Word) -> bool {
        self.flags.contains(&flag)
    }

    /// How many 32-bit registers it takes.
    pub fn count(&self, lanes: u32) -> u32 {
        self.bits.unwrap_or(lanes).div_ceil(32)
    }
}
