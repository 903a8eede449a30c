//! `scalars.txt`: what the values 0 to 255 of a source's field stand for.

use super::output::{Output, Pool};
use super::rows::{Folder, Result, Word, number, variant};
use super::sets::Sets;

const FIRST_INTEGER: i32 = 128;
const LARGEST_INTEGER: i32 = 64;
const FIRST_FLOAT: usize = 240;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Scalar {
    Invalid,
    Sgpr,
    Ttmp(usize),
    Special { single: Word, pair: Option<Word> },
    Integer(i32),
    Float(usize),
    Literal,
    Literal64,
}

pub type Scalars = [Scalar; 256];

pub struct Tables {
    pub distinct: Vec<Scalars>,
    /// Each set's index into `distinct`.
    pub by_set: Vec<usize>,
}

impl Tables {
    pub fn read(folder: Folder, sets: &Sets) -> Result<Self> {
        let mut tables = vec![[Scalar::Invalid; 256]; sets.0.len()];
        for row in folder.rows("scalars.txt")? {
            row.read(|[values, list, meaning], rest| {
                let (first, last) = values.split_once("..").unwrap_or((values, values));
                let (first, last): (u8, u8) = (number(first)?, number(last)?);
                for set in sets.indexes(list)? {
                    for value in first..=last {
                        tables[set][usize::from(value)] =
                            scalar(meaning, rest.first(), first, value);
                    }
                }
                Ok(())
            })?;
        }
        let mut distinct = Pool::default();
        let by_set = tables.into_iter().map(|table| distinct.index(table)).collect();
        Ok(Self { distinct: distinct.items, by_set })
    }

    pub fn write(&self, output: &mut Output) {
        let table = |scalars: &Scalars| format!("[{}]", scalars.map(source).join(", "));
        output.array(
            "SCALARS",
            "[Scalar; 256]",
            &self.distinct.iter().map(table).collect::<Vec<_>>(),
        );
    }
}

fn scalar(meaning: Word, pair: Option<&Word>, first: u8, value: u8) -> Scalar {
    match meaning {
        "sgpr" => Scalar::Sgpr,
        "ttmp" => Scalar::Ttmp(usize::from(value - first)),
        // They count up from 0 to 64, and then down from -1.
        "integer" => match i32::from(value) - FIRST_INTEGER {
            positive @ ..=LARGEST_INTEGER => Scalar::Integer(positive),
            beyond => Scalar::Integer(LARGEST_INTEGER - beyond),
        },
        "float" => Scalar::Float(usize::from(value) - FIRST_FLOAT),
        "literal" => Scalar::Literal,
        "literal64" => Scalar::Literal64,
        single => Scalar::Special { single, pair: pair.copied() },
    }
}

fn source(scalar: Scalar) -> String {
    let special = |name| format!("SpecialRegister::{}", variant(name));
    match scalar {
        Scalar::Invalid => "Scalar::Invalid".into(),
        Scalar::Sgpr => "Scalar::Sgpr".into(),
        Scalar::Ttmp(index) => format!("Scalar::Ttmp({index})"),
        Scalar::Special { single, pair: None } => {
            format!("Scalar::Special({}, None)", special(single))
        }
        Scalar::Special { single, pair: Some(pair) } => {
            format!("Scalar::Special({}, Some({}))", special(single), special(pair))
        }
        Scalar::Integer(value) => format!("Scalar::Integer({value})"),
        Scalar::Float(index) => format!("Scalar::Float({index})"),
        Scalar::Literal => "Scalar::Literal".into(),
        Scalar::Literal64 => "Scalar::Literal64".into(),
    }
}
