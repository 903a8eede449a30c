//! What a scan left out.

use std::path::Path;

use crate::scan::Summary;
use crate::text::{join, printable};

/// A message about `file` in which absolute paths outside its folder, such as a compiler's or
/// the one behind a link, have only their last part. The page leaves the machine.
pub(super) fn portable(message: &str, file: &str) -> String {
    let folder = Path::new(file).parent().filter(|folder| folder.is_absolute());
    let shown = |word: &str| {
        let path = Path::new(word);
        let is_given = file.starts_with(word) || folder.is_some_and(|own| path.starts_with(own));
        match path.file_name().filter(|_| path.is_absolute() && !is_given) {
            Some(name) => format!("…/{}", name.display()),
            None => word.into(),
        }
    };
    printable(&join(message.split(' ').map(shown), " ")).into()
}

/// What could not be read.
pub(super) fn problems(summary: &Summary) -> Vec<String> {
    let problems = summary.problems.iter();
    problems.map(|problem| portable(&problem.to_string(), problem.location.file())).collect()
}

/// What was read and has no figures, or has figures that need a word.
pub(super) fn notes(summary: &Summary) -> Vec<String> {
    let unexamined = summary.unexamined.iter();
    let unexamined = unexamined.map(|code| portable(&code.to_string(), code.location.file()));
    let split = summary.split_libraries.iter();
    let split = split
        .filter_map(|library| Some(portable(&library.missing_text()?, library.location.file())));
    let links = summary.links_text();
    let compiled = summary.compiled_by.iter().map(|compiler| {
        // Its path follows in brackets.
        let version = printable(compiler.split(" (").next().unwrap_or_default());
        format!("Input that was not machine code was compiled with {version}; a build may differ")
    });
    unexamined.chain(split).chain(links).chain(compiled).collect()
}
