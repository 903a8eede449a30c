//! `names.txt`: the names of the values of immediates and modifiers.

use std::collections::BTreeMap;

use super::output::{Output, Pool};
use super::rows::{Folder, Result, Word, number, variant};
use super::sets::Sets;

/// For each table and each set, the names by value. A value without a name has an empty one.
pub struct Names(BTreeMap<Word, Vec<Vec<String>>>);

impl Names {
    pub fn read(folder: Folder, sets: &Sets) -> Result<Self> {
        let mut tables = BTreeMap::new();
        for row in folder.rows("names.txt")? {
            row.read(|[in_tables, list, first], words| {
                let (first, names): (usize, _) = (number(first)?, expanded(words)?);
                for table in in_tables.split(',') {
                    let by_set = tables.entry(table).or_insert(vec![Vec::new(); sets.0.len()]);
                    for set in sets.indexes(list)? {
                        let own: &mut Vec<String> = &mut by_set[set];
                        own.resize(own.len().max(first + names.len()), String::new());
                        own[first..][..names.len()].clone_from_slice(&names);
                    }
                }
                Ok(())
            })?;
        }
        Ok(Self(tables))
    }

    /// The names of a table that is the same for all sets.
    pub fn common(&self, table: Word) -> &[String] {
        &self.0[table][0]
    }

    /// Returns each set's spans of `NAMES`, in the order of `NameTable`, as source.
    pub fn write(&self, output: &mut Output) -> Vec<String> {
        let variants: Vec<_> = self.0.keys().map(|table| variant(table)).collect();
        output.item(&format!(
            "#[derive(Clone, Copy)] pub enum NameTable {{ {} }}",
            variants.join(", ")
        ));
        output.item(&format!("const NAME_TABLES: usize = {};", variants.len()));

        let mut names = Pool::default();
        let mut spans_by_set = Vec::new();
        for by_set in self.0.values() {
            spans_by_set.resize(by_set.len(), Vec::new());
            for (spans, own) in spans_by_set.iter_mut().zip(by_set) {
                spans.push(names.span(own.iter().map(|name| output.name(name)).collect()));
            }
        }
        output.array("NAMES", "Text", &names.items);
        spans_by_set.iter().map(|spans| format!("[{}]", spans.join(", "))).collect()
    }
}

/// With `a0..3` written out.
fn expanded(words: &[Word]) -> Result<Vec<String>> {
    let mut names = Vec::new();
    for word in words {
        let Some((start, last)) = word.split_once("..") else {
            names.push(word.to_string());
            continue;
        };
        let stem = start.trim_end_matches(|letter: char| letter.is_ascii_digit());
        let numbers = number::<u32>(&start[stem.len()..])?..=number(last)?;
        names.extend(numbers.map(|number| format!("{stem}{number}")));
    }
    Ok(names)
}
