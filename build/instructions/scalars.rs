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

/// For each set.
pub fn read(folder: Folder, sets: &Sets) -> Result<Vec<Scalars>> {
    let mut by_set = vec![[Scalar::Invalid; 256]; sets.0.len()];
    for row in folder.rows("scalars.txt")? {
        row.read(|[values, list, meaning], rest| {
            let (first, last) = values.split_once("..").unwrap_or((values, values));
            let (first, last): (u8, u8) = (number(first)?, number(last)?);
            for set in sets.indexes(list)? {
                for value in first..=last {
                    by_set[set][usize::from(value)] = scalar(meaning, rest.first(), first, value);
                }
            }
            Ok(())
        })?;
    }
    Ok(by_set)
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

/// Returns the index of each set's table.
pub fn write(by_set: &[Scalars], output: &mut Output) -> Vec<usize> {
    let mut tables = Pool::default();
    let table = |scalars: &Scalars| format!("[{}]", scalars.map(source).join(", "));
    let indexes = by_set.iter().map(|scalars| tables.index(table(scalars))).collect();
    output.array("SCALARS", "[Scalar; 256]", &tables.items);
    indexes
}

fn source(scalar: Scalar) -> String {
    let special = |name| format!("SpecialRegister::{}", variant(name));
    match scalar {
        Scalar::Invalid => "Scalar::Invalid".into(),
        Scalar::Sgpr => "Scalar::Sgpr".into(),
        Scalar::Ttmp(index) => format!("Scalar::Ttmp({index})"),
        Scalar::Special { single, pair: None } => format!("Scalar::Single({})", special(single)),
        Scalar::Special { single, pair: Some(pair) } => {
            format!("Scalar::SingleOrPair({}, {})", special(single), special(pair))
        }
        Scalar::Integer(value) => format!("Scalar::Integer({value})"),
        Scalar::Float(index) => format!("Scalar::Float({index})"),
        Scalar::Literal => "Scalar::Literal".into(),
        Scalar::Literal64 => "Scalar::Literal64".into(),
    }
}
