//! Source lines as text.

use std::borrow::Cow;
use std::io::Write;
use std::ops::Range;
use std::sync::OnceLock;

use foldhash::{HashMap, HashSet};

use super::Page;
use crate::code::{Function, NONE, Origin, Origins, SourceLine, SourceMap};
use crate::text::printable;

/// The text of a chain of calls is kept up to this length. All could outgrow the file.
const KEPT_CHAIN_BYTES: usize = 1024;

/// A code object's source lines. Their text is made when it is first needed.
pub struct Sources {
    map: SourceMap,
    short: OnceLock<Texts>,
    json: OnceLock<Texts>,
}

/// The source lines of one function, in one style.
pub struct SourceWriter<'a> {
    pub origins: Origins<'a>,
    map: &'a SourceMap,
    texts: &'a Texts,
}

impl Sources {
    pub fn new(map: SourceMap) -> Self {
        Self { map, short: OnceLock::new(), json: OnceLock::new() }
    }

    /// For `math.h:12 < gemm.hip:40`, or `?` where code has no line.
    pub fn short(&self, function: &Function) -> SourceWriter<'_> {
        let texts = self.short.get_or_init(|| Texts::short(&self.map));
        SourceWriter { origins: self.map.origins(function), map: &self.map, texts }
    }

    /// For the elements of a list.
    pub fn json(&self, function: &Function) -> SourceWriter<'_> {
        let texts = self.json.get_or_init(|| Texts::json(&self.map));
        SourceWriter { origins: self.map.origins(function), map: &self.map, texts }
    }
}

impl SourceWriter<'_> {
    #[inline(always)]
    pub fn write(&self, page: &mut Page<'_>, origin: Origin) {
        let Texts { bytes, lines, calls, .. } = self.texts;
        let line = &lines[origin.line as usize];
        page.start_of::<64>(&bytes[line.start..], line.len());
        if origin.call == NONE {
            return;
        }
        match &calls[origin.call as usize] {
            Some(chain) => page.start_of::<192>(&bytes[chain.start..], chain.len()),
            None => self.write_long_chain(page, origin),
        }
    }

    #[inline(never)]
    fn write_long_chain(&self, page: &mut Page<'_>, origin: Origin) {
        for line in self.map.frames(origin).skip(1) {
            page.text(self.texts.separator);
            page.text(self.texts.line(line));
        }
    }
}

/// The text of each line of a source map, and of each chain of inlined calls.
struct Texts {
    bytes: Vec<u8>,
    lines: Vec<Range<usize>>,
    /// With a separator before each line; `None` where that is too long.
    calls: Vec<Option<Range<usize>>>,
    separator: &'static [u8],
}

impl Texts {
    fn short(map: &SourceMap) -> Self {
        let names = short_names(map);
        Self::new(map, b" < ", |bytes, line| match line.line {
            0 => bytes.write_all(b"?"),
            _ => {
                let mut number = itoa::Buffer::new();
                let parts = [&*names[&*line.file], ":", number.format(line.line)];
                parts.iter().try_for_each(|part| bytes.write_all(part.as_bytes()))
            }
        })
    }

    fn json(map: &SourceMap) -> Self {
        Self::new(map, b",", |bytes, line| Ok(serde_json::to_writer(bytes, line)?))
    }

    fn new(
        map: &SourceMap,
        separator: &'static [u8],
        write_line: impl Fn(&mut Vec<u8>, &SourceLine) -> std::io::Result<()>,
    ) -> Self {
        let (mut bytes, mut lines) = (Vec::new(), Vec::new());
        for line in &map.lines {
            let start = bytes.len();
            write_line(&mut bytes, line).expect("writing to memory does not fail");
            lines.push(start..bytes.len());
        }
        let mut calls = vec![Some(0..0)];
        for &Origin { line, call } in &map.calls[1..] {
            let (own, start) = (lines[line as usize].clone(), bytes.len());
            calls.push(match calls[call as usize].clone() {
                outer if line == NONE => outer,
                Some(outer) if own.len() + outer.len() <= KEPT_CHAIN_BYTES => {
                    bytes.extend_from_slice(separator);
                    bytes.extend_from_within(own);
                    bytes.extend_from_within(outer);
                    Some(start..bytes.len())
                }
                _ => None,
            });
        }
        Self { bytes, lines, calls, separator }
    }

    fn line(&self, index: u32) -> &[u8] {
        &self.bytes[self.lines[index as usize].clone()]
    }
}

/// Each path's file name, and its folder too if another has the same name.
fn short_names(map: &SourceMap) -> HashMap<&str, Cow<'_, str>> {
    let paths: HashSet<&str> = map.lines.iter().map(|line| &*line.file).collect();
    let mut uses = HashMap::<_, usize>::default();
    paths.iter().for_each(|path| *uses.entry(last_parts(path, 1)).or_default() += 1);
    let short = |path| printable(last_parts(path, uses[last_parts(path, 1)].min(2)));
    paths.into_iter().map(|path| (path, short(path))).collect()
}

fn last_parts(path: &str, count: usize) -> &str {
    path.rmatch_indices(['/', '\\']).nth(count - 1).map_or(path, |(at, _)| &path[at + 1..])
}
