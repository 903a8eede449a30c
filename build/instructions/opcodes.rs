//! `generated/opcodes.tsv`: makes the `OpcodeRecord`s, and lists the forms that each opcode number
//! can be on each set.

use std::collections::HashMap;

use super::descriptions;
use super::facts::Behaviours;
use super::forms::{Forms, Request};
use super::layout::{Layouts, PLAIN};
use super::matrix::Matrices;
use super::output::{Output, Pool, record};
use super::rows::{Folder, Result, Word, number, variant};
use super::sets::{SetMask, Sets, has};
use super::shape::{self, ShapeRow};

/// The indexes of an opcode and of a form.
pub type Candidate = (usize, usize);

/// A set, a wave size and an encoding.
pub type Scope = (usize, u32, Word);

/// A row of the file, on one of its sets.
struct Entry<'a> {
    set: usize,
    mnemonic: Word,
    encoding: Word,
    number: u32,
    shape: &'a [ShapeRow],
}

/// All that an opcode tells. Sets share an opcode where this is the same for them.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Opcode {
    pub mnemonic: Word,
    suffix: Word,
    encoding: Word,
    description: usize,
    behaviour: usize,
    matrix: Option<usize>,
}

pub struct Opcodes {
    /// In the file's order, so those of one mnemonic are neighbours.
    pub all: Pool<Opcode>,
    /// The sets that have each.
    sets: Vec<SetMask>,
    /// Each opcode number, with its candidates.
    pub candidates: HashMap<Scope, Vec<(u32, Vec<Candidate>)>>,
    behaviours: Behaviours,
    matrices: Matrices,
    /// Operands and modifiers, and their index for each row of a shape.
    descriptions: Pool<(String, String)>,
    description_of: HashMap<usize, usize>,
}

impl Opcodes {
    pub fn read(
        folder: Folder,
        sets: &Sets,
        layouts: &Layouts,
        forms: &mut Forms,
        output: &mut Output,
    ) -> Result<Self> {
        let shapes = shape::read(folder, sets)?;
        let mut opcodes = Self {
            all: Pool::default(),
            sets: Vec::new(),
            candidates: HashMap::new(),
            behaviours: Behaviours::read(folder, sets)?,
            matrices: Matrices::read(folder, sets)?,
            descriptions: Pool::default(),
            description_of: HashMap::new(),
        };
        for row in folder.table("generated/opcodes.tsv")? {
            row.read(|[mnemonic, encoding, digits, shape, list], _| {
                let shape = shapes.get(&(encoding, shape)).ok_or("shapes.tsv lacks this shape")?;
                for set in sets.indexes(list)? {
                    let entry = Entry { set, mnemonic, encoding, number: number(digits)?, shape };
                    let opcode = opcodes.add(&entry, sets.0[set].lanes[0])?;
                    for &lanes in &sets.0[set].lanes {
                        let forms = entry.forms(lanes, layouts, forms, output)?;
                        let candidates = forms.into_iter().map(|form| (opcode, form)).collect();
                        let scope = opcodes.candidates.entry((set, lanes, encoding)).or_default();
                        scope.push((entry.number, candidates));
                    }
                }
                Ok(())
            })?;
        }
        Ok(opcodes)
    }

    fn add(&mut self, entry: &Entry, usual_lanes: u32) -> Result<usize> {
        let &Entry { set, mnemonic, encoding, .. } = entry;
        let plain = entry.rows(usual_lanes).into_iter().find(|row| row.form.name == PLAIN);
        let ShapeRow { id, form, .. } = plain.ok_or("the shape has no row for one of the sets")?;
        let description = *self.description_of.entry(*id).or_insert_with(|| {
            self.descriptions
                .index((descriptions::operands(form, mnemonic), descriptions::modifiers(form)))
        });
        let behaviour = self.behaviours.of(set, encoding, mnemonic)?;
        let index = self.all.index(Opcode {
            mnemonic,
            suffix: form.suffix,
            // The two halves of a dual instruction have one encoding.
            encoding: encoding.strip_suffix(['X', 'Y']).unwrap_or(encoding),
            description,
            behaviour: behaviour.index,
            matrix: self.matrices.index(mnemonic, set),
        });
        self.sets.resize(self.all.items.len(), 0);
        self.sets[index] |= SetMask::from(!behaviour.is_absent) << set;
        Ok(index)
    }

    pub fn write(&self, output: &mut Output) -> Result<()> {
        let mut records = Vec::new();
        for (opcode, sets) in self.all.items.iter().zip(&self.sets) {
            let (operands, modifiers) = &self.descriptions.items[opcode.description];
            records.push(record(
                "OpcodeRecord",
                &[
                    ("mnemonic", &output.name(&[opcode.mnemonic, opcode.suffix].concat())),
                    ("stem_len", &opcode.mnemonic.len()),
                    ("encoding", &format!("Encoding::{}", variant(opcode.encoding))),
                    ("operands", &output.text(operands)),
                    ("modifiers", &output.text(modifiers)),
                    ("behaviour", &opcode.behaviour),
                    ("matrix", &format!("{:?}", opcode.matrix)),
                    ("sets", sets),
                ],
            ));
        }
        output.array("OPCODES", "OpcodeRecord", &records);
        output.item(&format!("pub const OPCODE_COUNT: usize = {};", records.len()));
        self.matrices.write(output);
        self.behaviours.write(output)
    }
}

impl Entry<'_> {
    /// The indexes of its forms, in the order in which the decoder must try them.
    fn forms(
        &self,
        lanes: u32,
        layouts: &Layouts,
        forms: &mut Forms,
        output: &mut Output,
    ) -> Result<Vec<usize>> {
        let &Self { set, mnemonic, encoding, number, .. } = self;
        let mut indexes = Vec::new();
        for row in self.rows(lanes) {
            let layout = layouts.get(set, encoding, row.form.name)?;
            indexes.extend(
                forms.compile(&Request { set, lanes, mnemonic, number, layout, row }, output)?,
            );
        }
        Ok(indexes)
    }

    fn rows(&self, lanes: u32) -> Vec<&ShapeRow> {
        let holds =
            |row: &&ShapeRow| has(row.sets, self.set) && row.lanes.is_none_or(|only| only == lanes);
        let mut rows: Vec<_> = self.shape.iter().filter(holds).collect();
        // The plain form is the commonest. But if it has no source, it fits the longer forms' words.
        let plain_is_last = rows.iter().any(|row| row.form.operands.is_empty());
        rows.sort_by_key(|row| (row.form.name == PLAIN) == plain_is_last);
        rows
    }
}
