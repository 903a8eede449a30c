//! `generated/opcodes.tsv`: makes the `OpcodeRecord`s, and lists the forms that each opcode number
//! can be on each set.

use std::collections::HashMap;

use super::facts::{self, Facts};
use super::forms::{Forms, Request};
use super::layout::{Layouts, PLAIN};
use super::matrix;
use super::output::{Output, Pool};
use super::rows::{Folder, Result, Word, number, variant};
use super::rules::Rules;
use super::sets::{SetMask, Sets, has};
use super::shape::{self, Form, Kind, Operand, ShapeRow, name_of};

/// The indexes of an opcode and of a form.
pub type Candidate = (usize, usize);

/// A set, a wave size and an encoding.
pub type Scope = (usize, u32, Word);

pub struct Record {
    pub mnemonic: Word,
    /// The source of all its fields but `sets`.
    fields: String,
    sets: SetMask,
}

#[derive(Default)]
pub struct Opcodes {
    /// In the file's order, so those of one mnemonic are neighbours.
    pub records: Vec<Record>,
    /// Each opcode number, with its candidates.
    pub candidates: HashMap<Scope, Vec<(u32, Vec<Candidate>)>>,
    indexes: HashMap<Key, usize>,
    behaviours: Pool<String>,
    matrices: Pool<String>,
}

/// All that an opcode's record depends on.
#[derive(PartialEq, Eq, Hash)]
struct Key {
    mnemonic: Word,
    encoding: Word,
    suffix: Word,
    description: usize,
    behaviour: usize,
    matrix: Option<usize>,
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
        let matrices = matrix::read(folder, sets)?;
        let mut rules = Rules::read(folder, &facts::FILES, sets)?;
        let mut behaviours = HashMap::new();
        let mut descriptions = Descriptions::default();
        let mut opcodes = Self::default();

        for row in folder.table("generated/opcodes.tsv")? {
            row.read(|[mnemonic, encoding, opcode_number, shape, list], _| {
                let number = number(opcode_number)?;
                let shape = shapes.get(&(encoding, shape)).ok_or("shapes.tsv lacks this shape")?;
                for set in sets.indexes(list)? {
                    let facts = rules.about(set, encoding, PLAIN, mnemonic);
                    if !behaviours.contains_key(&facts) {
                        let found = Facts::new(&rules, &facts)?;
                        let index = opcodes.behaviours.index(found.source()?);
                        behaviours.insert(facts.clone(), (index, found.is_absent()));
                    }
                    let (behaviour, is_absent) = behaviours[&facts];

                    let usual = rows_for(shape, set, sets.0[set].lanes[0]);
                    let plain = usual
                        .iter()
                        .find(|row| row.form.name == PLAIN)
                        .ok_or("the shape has no row for one of the sets")?;
                    let key = Key {
                        mnemonic,
                        // The two halves of a dual instruction have one encoding.
                        encoding: encoding.strip_suffix(['X', 'Y']).unwrap_or(encoding),
                        suffix: plain.form.suffix,
                        description: descriptions.index(plain),
                        behaviour,
                        matrix: matrices
                            .get(&(mnemonic, set))
                            .map(|m| opcodes.matrices.index(m.clone())),
                    };
                    let opcode = opcodes.index(key, &descriptions, output);
                    opcodes.records[opcode].sets |= SetMask::from(!is_absent) << set;

                    for &lanes in &sets.0[set].lanes {
                        let mut candidates = Vec::new();
                        for row in rows_for(shape, set, lanes) {
                            let layout = layouts.get(set, encoding, row.form.name)?;
                            let request = Request { set, lanes, mnemonic, number, layout, row };
                            let forms = forms.compile(&request, output)?;
                            candidates.extend(forms.into_iter().map(|form| (opcode, form)));
                        }
                        let scope = opcodes.candidates.entry((set, lanes, encoding)).or_default();
                        scope.push((number, candidates));
                    }
                }
                Ok(())
            })?;
        }
        Ok(opcodes)
    }

    fn index(&mut self, key: Key, descriptions: &Descriptions, output: &mut Output) -> usize {
        *self.indexes.entry(key).or_insert_with_key(|key| {
            let (operands, modifiers) = &descriptions.texts.items[key.description];
            let fields = format!(
                "mnemonic: {}, stem_len: {}, encoding: Encoding::{}, operands: {}, modifiers: {}, \
                 behaviour: {}, matrix: {:?}",
                output.name(&[key.mnemonic, key.suffix].concat()),
                key.mnemonic.len(),
                variant(key.encoding),
                output.text(operands),
                output.text(modifiers),
                key.behaviour,
                key.matrix,
            );
            self.records.push(Record { mnemonic: key.mnemonic, fields, sets: 0 });
            self.records.len() - 1
        })
    }

    pub fn write(&self, output: &mut Output) {
        let source = |r: &Record| format!("OpcodeRecord {{ {}, sets: {:#x} }}", r.fields, r.sets);
        output.array(
            "OPCODES",
            "OpcodeRecord",
            &self.records.iter().map(source).collect::<Vec<_>>(),
        );
        output.item(&format!("pub const OPCODE_COUNT: usize = {};", self.records.len()));
        output.array("BEHAVIOURS", "Behaviour", &self.behaviours.items);
        output.array("MATRICES", "MatrixRecord", &self.matrices.items);
    }
}

/// In the order in which the decoder must try them.
fn rows_for(shape: &[ShapeRow], set: usize, lanes: u32) -> Vec<&ShapeRow> {
    let holds = |row: &&ShapeRow| has(row.sets, set) && row.lanes.is_none_or(|only| only == lanes);
    let mut rows: Vec<_> = shape.iter().filter(holds).collect();
    // A plain form that has no source would take the words of the longer ones too.
    let plain_is_last = rows.iter().any(|row| row.form.operands.is_empty());
    rows.sort_by_key(|row| (row.form.name == PLAIN) == plain_is_last);
    rows
}

/// Operands and modifiers, in words for people.
#[derive(Default)]
struct Descriptions {
    texts: Pool<(String, String)>,
    by_row: HashMap<usize, usize>,
}

impl Descriptions {
    fn index(&mut self, row: &ShapeRow) -> usize {
        *self.by_row.entry(row.id).or_insert_with(|| self.texts.index(describe(&row.form)))
    }
}

fn describe(form: &Form) -> (String, String) {
    let operands: Vec<_> = form.operands.iter().map(describe_operand).collect();
    let modifiers: Vec<_> = form.modifiers.iter().map(|entry| name_of(entry)).collect();
    (operands.join(", "), modifiers.join(" "))
}

fn describe_operand(operand: &Operand) -> String {
    let register = match &operand.kind {
        Kind::Off => return "vaddr: v|off".into(),
        Kind::Vcc { .. } => return "vcc".into(),
        Kind::Immediate { syntax } => {
            let is_number = ["hex", "signed-hex", "small", "nonzero"].contains(syntax);
            return format!("{}: {}", operand.name, if is_number { "number" } else { syntax });
        }
        Kind::Register(register) => register,
    };
    let mut files: Vec<_> = register.files.chars().collect();
    if register.has("acc") {
        files.insert(1, 'a');
    }
    let choice = |file: char| match register.bits {
        None => "mask".into(),
        Some(16) if file == 'v' => "v.l|v.h".into(),
        Some(..=32) => file.to_string(),
        Some(bits) => format!("{file}[{}]", bits / 32),
    };
    let mut choices: Vec<_> = files.into_iter().map(choice).collect();
    choices.extend(register.number_type.map(String::from));
    format!("{}: {}", operand.name, choices.join("|"))
}
