//! Checks the tables of processors and products, and writes them as Rust.

mod caches;
mod capabilities;
mod hardware;
mod rates;
mod records;
mod rows;
mod runtimes;

use std::collections::{BTreeMap, BTreeSet};
use std::hash::Hash;

use hardware::{Hardware, Tables};
use rows::{Result, Row};

use super::shared;

include!("../../src/isa/name_key.rs");

/// Product lines that people leave out, with the rank of the shorter name. A name resolves to the
/// products of its lowest rank, so `Vega 20` is the chip and not the Radeon Pro Vega 20.
const OPTIONAL_PREFIXES: [(&str, u8); 4] = [("rx", 0), ("pro", 1), ("aipro", 1), ("ryzen", 1)];

/// Checks the data files, which `read` supplies by name, and returns them as Rust source.
pub fn generate(read: &dyn Fn(&str) -> std::io::Result<String>) -> Result<String> {
    let text = |file| read(file).map_err(|error| format!("data/{file}: {error}"));
    let csv = |file| rows::csv(file, &text(file)?);
    let isa = rows::handle_isa("isa.def", &text("isa.def")?)?;
    let (more, products) = (csv("processors.csv")?, csv("products.csv")?);

    let mut by_name = BTreeMap::new();
    for (index, row) in isa.iter().enumerate() {
        insert_once(&mut by_name, row.text("PROCESSOR")?, index, row)?;
    }
    let index_of = |row: &Row, name: &str| {
        by_name.get(name).copied().ok_or_else(|| row.error(format!("{name} is not in isa.def")))
    };

    let (mut more_rows, mut by_machine, mut by_alias) =
        (BTreeMap::new(), BTreeMap::new(), BTreeMap::new());
    for row in &more {
        let index = index_of(row, row.text("name")?)?;
        insert_once(&mut more_rows, row.text("name")?, row, row)?;
        let machine = u8::try_from(row.positive("elf_machine")?)
            .map_err(|_| row.error("elf_machine exceeds 0xff"))?;
        insert_once(&mut by_machine, machine, index, row)?;
        for alias in row.words("aliases")? {
            row.require(!by_name.contains_key(alias), &format!("{alias} is a processor's name"))?;
            insert_once(&mut by_alias, alias, index, row)?;
        }
    }
    for row in &more {
        if let Some(generic) = row.optional_text("generic_target")? {
            let traits = more_rows.get(generic).map(|target| target.words("traits")).transpose()?;
            row.require(
                traits.is_some_and(|t| t.contains(&"generic")),
                "generic_target names no generic target",
            )?;
        }
    }

    let tables = Tables {
        isa: &isa,
        more: &more_rows,
        capabilities: &csv("capabilities.csv")?,
        caches: &csv("caches.csv")?,
        vector_rates: &csv("vector-rates.csv")?,
    };
    let hardware = Hardware::read(&tables, shared::rows::Folder(read))?;

    let mut product_code = vec![Vec::new(); isa.len()];
    let mut by_product = BTreeMap::<String, Vec<(u8, (usize, usize, bool))>>::new();
    let mut seen_products = BTreeSet::new();
    for row in &products {
        let processor = index_of(row, row.text("processor")?)?;
        let is_new = seen_products.insert((row.text("name")?, processor));
        row.require(is_new, "this product is listed twice")?;
        for (key, rank, is_codename) in product_keys(row)? {
            by_product
                .entry(key)
                .or_default()
                .push((rank, (processor, product_code[processor].len(), is_codename)));
        }
        let traits = more_rows.get(row.text("processor")?).map(|more| more.words("traits"));
        let has_wgps = traits.transpose()?.is_some_and(|traits| traits.contains(&"wgp"));
        let hardware_fields = hardware.product_fields(processor, row)?;
        product_code[processor].push(records::product(row, has_wgps, &hardware_fields)?);
    }
    let product_keys_in_use: BTreeSet<_> = by_product.keys().collect();
    let by_product = by_product.iter().map(|(key, ranked)| {
        let best = ranked.iter().map(|(rank, _)| rank).min();
        let matches: Vec<_> =
            ranked.iter().filter(|(rank, _)| Some(rank) == best).map(|(_, found)| found).collect();
        (key.as_str(), format!("&{matches:?}"))
    });

    let llvm_steps = csv("llvm-sgpr-steps.csv")?;
    let processors = isa.iter().enumerate().map(|(index, row)| {
        let more = more_rows
            .get(row.text("PROCESSOR")?)
            .ok_or_else(|| row.error("no row in processors.csv"))?;
        records::processor(row, more, &product_code[index], &llvm_steps, hardware.fields(index))
    });
    let groups = csv("target-groups.csv")?;
    let groups = groups.iter().map(|row| {
        let members: Vec<_> =
            row.words("members")?.iter().map(|name| index_of(row, name)).collect::<Result<_>>()?;
        Ok(format!("({:?}, &{members:?})", row.text("name")?))
    });

    let (codenames, mut by_codename) = (csv("codenames.csv")?, BTreeMap::new());
    for row in &codenames {
        row.text("sources")?;
        let key = key_of(row.text("name")?);
        row.require(!product_keys_in_use.contains(&key), "a product has this name")?;
        let is_new = by_codename.insert(key, index_of(row, row.text("processor")?)?).is_none();
        row.require(is_new, "this name is listed twice")?;
    }
    let by_codename = by_codename.iter().map(|(key, index)| (key.as_str(), index));
    let mut series = Vec::new();
    for row in &csv("ryzen-series.csv")? {
        let index = index_of(row, row.text("processor")?)?;
        series.extend(row.words("models")?.iter().map(|model| Ok(format!("({model:?}, {index})"))));
    }
    let machine_of = |name: &str| {
        let index = by_name.get(name)?;
        by_machine.iter().find(|&(_, other)| other == index).map(|(&machine, _)| machine)
    };
    let runtimes = runtimes::entries(&csv("runtimes.csv")?, machine_of)?;

    Ok([
        slice("PROCESSORS", "Processor", processors)?,
        slice("TARGET_GROUPS", "(&str, &[usize])", groups)?,
        slice("RUNTIMES", "(Need, Releases)", runtimes.into_iter().map(Ok))?,
        slice(
            "LIBRARIES",
            "(&str, LibraryRole)",
            csv("libraries.csv")?.iter().map(records::library),
        )?,
        slice("RYZEN_SERIES", "(&str, usize)", series.into_iter())?,
        map("BY_CODENAME", "&str, usize", by_codename),
        map("BY_NAME", "&str, usize", by_name.clone()),
        map("BY_MACHINE", "u8, usize", by_machine),
        map("BY_ALIAS", "&str, usize", by_alias),
        map("BY_PRODUCT", "&str, &[ProductMatch]", by_product),
        hardware.source.clone(),
    ]
    .concat())
}

/// The keys of a product, each with its rank and whether it is the chip's codename.
fn product_keys(row: &Row) -> Result<Vec<(String, u8, bool)>> {
    let full = key_of(row.text("name")?);
    let shorter = OPTIONAL_PREFIXES
        .iter()
        .filter_map(|(prefix, rank)| Some((full.strip_prefix(prefix)?.into(), *rank, false)));
    let codename = row.optional_text("codename")?.map(|codename| (key_of(codename), 0, true));
    Ok(shorter.chain(codename).chain([(full.clone(), 0, false)]).collect())
}

fn key_of(name: &str) -> String {
    name_key(name).map(char::from).collect()
}

fn insert_once<K: Ord + Copy + std::fmt::Display, V>(
    map: &mut BTreeMap<K, V>,
    key: K,
    value: V,
    row: &Row,
) -> Result<()> {
    row.require(map.insert(key, value).is_none(), &format!("{key} is listed twice"))
}

fn slice(name: &str, element: &str, items: impl Iterator<Item = Result<String>>) -> Result<String> {
    Ok(format!(
        "static {name}: &[{element}] = &[\n{}\n];\n",
        items.collect::<Result<Vec<_>>>()?.join(",\n")
    ))
}

fn map<K, V>(name: &str, types: &str, entries: impl IntoIterator<Item = (K, V)>) -> String
where
    K: Hash + Eq + phf_shared::PhfHash + phf_shared::FmtConst,
    V: ToString,
{
    let mut map = phf_codegen::Map::new();
    for (key, value) in entries {
        map.entry(key, value.to_string());
    }
    format!("static {name}: phf::Map<{types}> = {};\n", map.build())
}
