//! The map from a mnemonic, or from another spelling of it, to opcodes.

use std::collections::BTreeMap;

use super::opcodes::Opcodes;
use super::output::{Output, Pool};
use super::rows::{Folder, Result, Word};
use super::sets::Sets;

pub fn write(folder: Folder, sets: &Sets, opcodes: &Opcodes, output: &mut Output) -> Result<()> {
    let mut spans = BTreeMap::new();
    let mut start = 0;
    for same in opcodes.all.items.chunk_by(|one, next| one.mnemonic == next.mnemonic) {
        if spans.insert(same[0].mnemonic, format!("Span({start}, {})", same.len())).is_some() {
            return Err(format!("generated/opcodes.tsv is not sorted at {}", same[0].mnemonic));
        }
        start += same.len();
    }
    let span_of = |mnemonic| spans.get(mnemonic).ok_or(format!("no instruction is `{mnemonic}`"));

    let meaning = |span, sets, is_alias| {
        format!("Meaning {{ opcodes: {span}, sets: {sets:#x}, can_be_written: {is_alias} }}")
    };
    let every_set = sets.mask("all")?;
    let mut meanings: BTreeMap<Word, Vec<String>> = BTreeMap::new();
    for (mnemonic, span) in &spans {
        meanings.entry(mnemonic).or_default().push(meaning(span, every_set, true));
    }
    for row in folder.table("generated/aliases.tsv")? {
        row.read(|[alias, mnemonic, list], _| {
            meanings.entry(alias).or_default().push(meaning(
                span_of(mnemonic)?,
                sets.mask(list)?,
                true,
            ));
            Ok(())
        })?;
    }
    for row in folder.rows("renames.txt")? {
        row.read(|[old, new], _| {
            meanings.entry(old).or_default().push(meaning(span_of(new)?, every_set, false));
            Ok(())
        })?;
    }

    // A `phf::Map` would hold a pointer for each key, so this one is put together from phf's parts.
    let names: Vec<Word> = meanings.keys().copied().collect();
    let hash = phf_generator::generate_hash(&names);
    let mut lists = Pool::default();
    let mut records = Vec::new();
    for &index in &hash.map {
        let (name, own) = (names[index], meanings[names[index]].clone());
        records.push(format!(
            "Spelling {{ name: {}, meanings: {} }}",
            output.text(name),
            lists.span(own)
        ));
    }
    output.array("SPELLINGS", "Spelling", &records);
    output.array("MEANINGS", "Meaning", &lists.items);
    let displacements: Vec<_> = hash.disps.iter().map(|pair| format!("{pair:?}")).collect();
    output.array("SPELLING_DISPLACEMENTS", "(u32, u32)", &displacements);
    output.item(&format!("const SPELLING_KEY: u64 = {};", hash.key));
    Ok(())
}
