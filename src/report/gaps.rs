//! What a scan left out.

use std::path::Path;

use crate::scan::{Gap, Summary};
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
    let gaps = summary.gaps().into_iter().map(|gap| match &gap {
        Gap::Unexamined { first: at, .. } | Gap::MissingArchives { library: at, .. } => {
            portable(&gap.to_string(), at.file())
        }
        Gap::Links(_) => printable(&gap.to_string()).into(),
    });
    let compiled = summary.compiled_by.iter().map(|compiler| {
        let version = printable(&compiler.version);
        format!("Input that was not machine code was compiled with {version}; a build may differ")
    });
    gaps.chain(compiled).collect()
}
