//! Labelled sentences that fit a terminal, where a pipe gets all of them whole.

use std::io::{self, Write};

use crate::cli::render::Look;
use crate::cli::render::fields::{TEXT_COLUMN, write_sentences};
use crate::isa::{LibraryRole, RocmLibrary};
use crate::text::{join, printable, thousands};

/// A terminal shows this many items of a list.
const MAX_ITEMS: usize = 6;

pub(super) struct Sentences {
    look: Look,
    fields: Vec<(&'static str, Option<String>)>,
}

impl Sentences {
    pub fn new(look: Look) -> Self {
        Self { look, fields: Vec::new() }
    }

    /// A word that no line could hold, such as a path, loses its middle.
    pub fn add(&mut self, label: &'static str, text: impl AsRef<str>) {
        let text = printable(text.as_ref());
        let words = text.split(' ').map(|word| self.look.fit(word, TEXT_COLUMN));
        self.fields.push((label, Some(join(words, " "))));
    }

    pub fn add_all(&mut self, label: &'static str, texts: impl IntoIterator<Item = String>) {
        texts.into_iter().for_each(|text| self.add(label, text));
    }

    /// One item to a line, with the label before the first.
    pub fn add_list(&mut self, label: &'static str, mut items: Vec<String>) {
        let hidden = self.cut(&mut items);
        for (index, item) in items.into_iter().chain(hidden).enumerate() {
            self.add(if index == 0 { label } else { "" }, item);
        }
    }

    /// Leaves in `items` what a terminal shows, and returns the words for the rest.
    pub fn cut<T>(&self, items: &mut Vec<T>) -> Option<String> {
        // One more item takes no more room than a line about it.
        let is_long = self.look.width.is_some() && items.len() > MAX_ITEMS + 1;
        let more = is_long.then(|| items.split_off(MAX_ITEMS).len())?;
        Some(format!("{} more; a pipe shows them", thousands(more as u64)))
    }

    pub fn write(&self, out: &mut dyn Write) -> io::Result<()> {
        write_sentences(out, self.look, &self.fields)
    }
}

/// The ROCm libraries that have to be installed, if there are any.
pub(super) fn libraries_text(names: &[String]) -> Option<String> {
    let has_kernels = |name: &String| {
        RocmLibrary::named(name).is_some_and(|library| library.role == LibraryRole::Kernels)
    };
    let aside =
        if names.iter().any(has_kernels) { "; their own GPU code was not checked" } else { "" };
    (!names.is_empty()).then(|| format!("{} from ROCm{aside}", names.join(", ")))
}
