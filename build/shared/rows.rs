//! Reads the files, which are all rows of words.

use std::fmt::Display;
use std::str::FromStr;

pub type Result<T> = std::result::Result<T, String>;

/// Text from a file. The files stay in memory until the build script ends.
pub type Word = &'static str;

/// `data/instructions`, through a function that reads a file of `data`.
#[derive(Clone, Copy)]
pub struct Folder<'a>(pub &'a dyn Fn(&str) -> std::io::Result<String>);

impl Folder<'_> {
    /// A hand-kept file: spaces part the words, and an indented line continues the row above.
    pub fn rows(self, file: Word) -> Result<Vec<Row>> {
        let mut rows: Vec<Row> = Vec::new();
        for (line, text) in self.lines(file)? {
            match rows.last_mut() {
                Some(row) if text.starts_with(' ') => row.words.extend(text.split_whitespace()),
                _ => rows.push(Row { file, line, words: text.split_whitespace().collect() }),
            }
        }
        Ok(rows)
    }

    /// A generated file: tabs part the cells, `-` is an empty one, and the first row is a heading.
    pub fn table(self, file: Word) -> Result<Vec<Row>> {
        let cells = |text: Word| text.split('\t').map(|cell| if cell == "-" { "" } else { cell });
        let row = |(line, text)| Row { file, line, words: cells(text).collect() };
        Ok(self.lines(file)?.skip(1).map(row).collect())
    }

    fn lines(self, file: Word) -> Result<impl Iterator<Item = (usize, Word)>> {
        let text = (self.0)(&format!("instructions/{file}"))
            .map_err(|error| format!("data/instructions/{file}: {error}"))?;
        let lines = (1..).zip(text.leak().trim_start_matches('\u{feff}').lines());
        Ok(lines.filter(|(_, text)| !text.trim().is_empty() && !text.starts_with('#')))
    }
}

pub struct Row {
    file: Word,
    line: usize,
    words: Vec<Word>,
}

impl Row {
    /// Gives `read` the first `N` words and the rest, and says where an error of its was met.
    pub fn read<const N: usize, T>(
        &self,
        read: impl FnOnce([Word; N], &[Word]) -> Result<T>,
    ) -> Result<T> {
        let result = match self.words.split_first_chunk() {
            Some((columns, rest)) => read(*columns, rest),
            None => Err(format!("expected at least {N} columns")),
        };
        result.map_err(|message| self.error(&message))
    }

    pub fn error(&self, message: &str) -> String {
        format!("data/instructions/{}:{}: {message}", self.file, self.line)
    }
}

pub fn number<T: FromStr<Err: Display>>(word: &str) -> Result<T> {
    word.parse().map_err(|error| format!("`{word}`: {error}"))
}

/// The two sides of `separator`, which must be there.
pub fn split(word: Word, separator: char) -> Result<(Word, Word)> {
    word.split_once(separator).ok_or_else(|| format!("expected `{separator}` in `{word}`"))
}

/// The name of the enum variant for a word: `op_sel` gives `OpSel`, and `VOP3` gives `Vop3`.
pub fn variant(word: &str) -> String {
    let mut name = String::new();
    for part in word.split(['_', '-']) {
        let (first, rest) = part.split_at(part.len().min(1));
        name += &(first.to_uppercase() + &rest.to_lowercase());
    }
    name
}
