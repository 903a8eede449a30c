//! Collects the generated source, and stores each record and each text once.

use std::collections::HashMap;
use std::fmt::{Display, Write};
use std::hash::Hash;
use std::path::Path;

use super::rows::Result;

/// The printer copies this many bytes from the start of any name, whatever its length.
const NAME_BYTES: usize = 48;

/// The elements of a table.
pub struct Pool<T> {
    pub items: Vec<T>,
    starts: HashMap<Vec<T>, usize>,
}

impl<T> Default for Pool<T> {
    fn default() -> Self {
        Self { items: Vec::new(), starts: HashMap::new() }
    }
}

impl<T: Clone + Eq + Hash> Pool<T> {
    /// The index of `item`.
    pub fn index(&mut self, item: T) -> usize {
        self.start(vec![item])
    }

    /// The index from which `run` lies in the table.
    pub fn start(&mut self, run: Vec<T>) -> usize {
        *self.starts.entry(run).or_insert_with_key(|run| {
            self.items.extend_from_slice(run);
            self.items.len() - run.len()
        })
    }

    /// A `Span` of `run`, as source.
    pub fn span(&mut self, run: Vec<T>) -> String {
        let len = run.len();
        format!("Span({}, {len})", self.start(run))
    }
}

#[derive(Default)]
pub struct Output {
    source: String,
    files: Vec<(String, Vec<u8>)>,
    texts: Pool<u8>,
}

impl Output {
    /// A `Text`, as source.
    pub fn text(&mut self, text: &str) -> String {
        format!("Text({}, {})", self.texts.start(text.into()), text.len())
    }

    /// A `Text` that the printer can copy in one piece.
    pub fn name(&mut self, name: &str) -> String {
        assert!(name.len() <= NAME_BYTES, "`{name}` is too long to print");
        self.text(name)
    }

    pub fn item(&mut self, source: &str) {
        writeln!(self.source, "{source}").unwrap();
    }

    pub fn array(&mut self, name: &str, element: &str, items: &[String]) {
        let (len, items) = (items.len(), items.join(",\n"));
        self.item(&format!("pub static {name}: [{element}; {len}] = [\n{items}\n];"));
    }

    /// An array of records of `N` bytes.
    pub fn bytes<const N: usize>(&mut self, name: &str, records: &[[u8; N]]) {
        let file = self.include(name, records.as_flattened().to_vec());
        let len = records.len();
        self.item(&format!(
            "pub static {name}: [[u8; {N}]; {len}] =
                *include_bytes!({file}).as_chunks().0.first_chunk().unwrap();"
        ));
    }

    /// Adds a file, and returns its path as source.
    fn include(&mut self, name: &str, bytes: Vec<u8>) -> String {
        let file = format!("instruction-{}", name.to_lowercase());
        let path = format!("concat!(env!(\"OUT_DIR\"), \"/{file}\")");
        self.files.push((file, bytes));
        path
    }

    pub fn save(mut self, folder: &Path) -> Result<()> {
        let texts = [&self.texts.items[..], &[b' '; NAME_BYTES]].concat();
        let file = self.include("TEXTS", texts);
        self.item(&format!("const TEXTS: &str = include_str!({file});"));
        self.item(&format!("pub const NAME_BYTES: usize = {NAME_BYTES};"));
        self.files.push(("instructions.rs".into(), self.source.into()));
        for (file, bytes) in self.files {
            std::fs::write(folder.join(&file), bytes)
                .map_err(|error| format!("{file}: {error}"))?;
        }
        Ok(())
    }
}

/// An index as the two bytes that a table keeps it in.
pub fn two_bytes(index: usize) -> [u8; 2] {
    u16::try_from(index).expect("the table has outgrown its 16-bit indexes").to_le_bytes()
}

/// A struct's value, as source.
pub fn record(name: &str, fields: &[(&str, &dyn Display)]) -> String {
    let fields: Vec<_> = fields.iter().map(|(field, value)| format!("{field}: {value}")).collect();
    format!("{name} {{ {} }}", fields.join(", "))
}
