//! Files whose rows say something of the instructions with certain encodings, sets and mnemonics.

use std::collections::{HashMap, HashSet};

use wildmatch::WildMatch;

use super::rows::{Folder, Result, Row, Word};
use super::sets::{SetMask, Sets, has};

pub struct Rule {
    /// Each with the one form that the rule is about, if it names one.
    encodings: Vec<(WildMatch, Option<Word>)>,
    sets: SetMask,
    mnemonics: Vec<WildMatch>,
    pub words: Vec<Word>,
}

#[derive(Default)]
pub struct Rules {
    pub all: Vec<Rule>,
    rows: Vec<Row>,
    /// The indexes of the rules about each encoding and form.
    by_encoding: HashMap<(Word, Word), Vec<usize>>,
    /// Of those, the ones about each mnemonic.
    by_mnemonic: HashMap<(Word, Word, Word), Vec<usize>>,
    /// The indexes of a rule and of one of its mnemonics that has matched an instruction.
    matched: HashSet<(usize, usize)>,
}

impl Rules {
    pub fn read(folder: Folder, files: &[Word], sets: &Sets) -> Result<Self> {
        let mut rules = Self::default();
        for file in files {
            rules.rows.extend(folder.rows(file)?);
        }
        for row in &rules.rows {
            rules.all.push(row.read(|[encodings, list, mnemonics], words| {
                Ok(Rule {
                    encodings: encodings.split(',').map(encoding_and_form).collect(),
                    sets: sets.mask(list)?,
                    mnemonics: mnemonics.split(',').map(WildMatch::new).collect(),
                    words: words.to_vec(),
                })
            })?);
        }
        Ok(rules)
    }

    /// The indexes of the rules about one form of an instruction, in their order.
    pub fn about(&mut self, set: usize, encoding: Word, form: Word, mnemonic: Word) -> Vec<usize> {
        let key = (encoding, form, mnemonic);
        if !self.by_mnemonic.contains_key(&key) {
            let found = self.about_any_set(encoding, form, mnemonic);
            self.by_mnemonic.insert(key, found);
        }
        let indexes = self.by_mnemonic[&key].iter().copied();
        indexes.filter(|&index| has(self.all[index].sets, set)).collect()
    }

    fn about_any_set(&mut self, encoding: Word, form: Word, mnemonic: Word) -> Vec<usize> {
        let of_encoding = self.by_encoding.entry((encoding, form)).or_insert_with(|| {
            (0..self.all.len()).filter(|&index| self.all[index].is_about(encoding, form)).collect()
        });
        let mut found = Vec::new();
        for &index in &*of_encoding {
            let mut globs = self.all[index].mnemonics.iter();
            if let Some(glob) = globs.position(|glob| glob.matches(mnemonic)) {
                self.matched.insert((index, glob));
                found.push(index);
            }
        }
        found
    }

    /// A mnemonic that has matched nothing by now is misspelt, or another one covers it.
    pub fn check_that_all_matched(&self) -> Result<()> {
        for (index, (rule, row)) in self.all.iter().zip(&self.rows).enumerate() {
            for (place, glob) in rule.mnemonics.iter().enumerate() {
                if !self.matched.contains(&(index, place)) {
                    return Err(row.error(&format!("`{glob}` matches no further instruction")));
                }
            }
        }
        Ok(())
    }
}

impl Rule {
    fn is_about(&self, encoding: Word, form: Word) -> bool {
        let mut encodings = self.encodings.iter();
        encodings.any(|(glob, only)| glob.matches(encoding) && only.is_none_or(|only| only == form))
    }
}

fn encoding_and_form(word: Word) -> (WildMatch, Option<Word>) {
    match word.split_once('+') {
        Some((encoding, form)) => (WildMatch::new(encoding), Some(form)),
        None => (WildMatch::new(word), None),
    }
}
