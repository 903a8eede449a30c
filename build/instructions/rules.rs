//! Files whose rows say something of the instructions with certain encodings, sets and mnemonics.

use std::collections::HashMap;

use wildmatch::WildMatch;

use super::rows::{Folder, Result, Word};
use super::sets::{SetMask, Sets, has};

pub struct Rule {
    /// Each with the one form that the rule is about, if it names one.
    encodings: Vec<(WildMatch, Option<Word>)>,
    sets: SetMask,
    mnemonics: Vec<WildMatch>,
    pub words: Vec<Word>,
}

pub struct Rules {
    pub all: Vec<Rule>,
    /// The indexes of the rules about each encoding and form.
    by_encoding: HashMap<(Word, Word), Vec<usize>>,
    /// Of those, the ones about each mnemonic.
    by_mnemonic: HashMap<(Word, Word, Word), Vec<usize>>,
}

impl Rules {
    pub fn read(folder: Folder, files: &[Word], sets: &Sets) -> Result<Self> {
        let mut all = Vec::new();
        for file in files {
            for row in folder.rows(file)? {
                all.push(row.read(|[encodings, list, mnemonics], words| {
                    Ok(Rule {
                        encodings: encodings.split(',').map(encoding_and_form).collect(),
                        sets: sets.mask(list)?,
                        mnemonics: mnemonics.split(',').map(WildMatch::new).collect(),
                        words: words.to_vec(),
                    })
                })?);
            }
        }
        Ok(Self { all, by_encoding: HashMap::new(), by_mnemonic: HashMap::new() })
    }

    /// The indexes of the rules about one form of an instruction, in their order.
    pub fn about(&mut self, set: usize, encoding: Word, form: Word, mnemonic: Word) -> Vec<usize> {
        let all = &self.all;
        let of_mnemonic = self.by_mnemonic.entry((encoding, form, mnemonic)).or_insert_with(|| {
            let of_encoding = self.by_encoding.entry((encoding, form)).or_insert_with(|| {
                (0..all.len()).filter(|&index| all[index].is_about(encoding, form)).collect()
            });
            let names = |index: &usize| all[*index].mnemonics.iter().any(|m| m.matches(mnemonic));
            of_encoding.iter().copied().filter(names).collect()
        });
        of_mnemonic.iter().copied().filter(|&index| has(all[index].sets, set)).collect()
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
