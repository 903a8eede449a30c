//! Every `console` block of the manual is run, and every link in it leads somewhere.

use std::path::{Path, PathBuf};

use crate::support::isa_info;

fn pages() -> Vec<(PathBuf, String)> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let docs = walkdir::WalkDir::new(root.join("docs"))
        .into_iter()
        .map(|entry| entry.unwrap().into_path());
    let pages = docs
        .filter(|path| path.extension().is_some_and(|extension| extension == "md"))
        .chain([root.join("README.md")]);
    pages.map(|path| (path.clone(), std::fs::read_to_string(path).unwrap())).collect()
}

/// Splits at spaces outside quotes.
fn words(line: &str) -> Vec<&str> {
    let parts = line.split(['\'', '"']).enumerate();
    parts
        .flat_map(
            |(index, part)| {
                if index % 2 == 1 { vec![part] } else { part.split_whitespace().collect() }
            },
        )
        .collect()
}

/// Whether `actual` is `expected`, in which a line `...` stands for any lines.
fn matches(expected: &[&str], actual: &[&str]) -> bool {
    match expected {
        [] => actual.is_empty(),
        ["...", rest @ ..] => (0..=actual.len()).any(|skipped| matches(rest, &actual[skipped..])),
        [first, rest @ ..] => actual.first() == Some(first) && matches(rest, &actual[1..]),
    }
}

#[test]
fn commands_print_what_the_manual_shows() {
    let (mut commands, mut wrong) = (0, Vec::new());
    for (page, text) in pages() {
        let blocks = text
            .split("```console\n")
            .skip(1)
            .map(|rest| format!("\n{}", rest.split("```").next().unwrap()));
        for example in blocks
            .flat_map(|block| block.split("\n$ ").skip(1).map(String::from).collect::<Vec<_>>())
        {
            let mut expected = example.trim_end().lines();
            let line = expected.next().unwrap();
            let run =
                isa_info(&words(line.strip_prefix("isa-info").expect("only isa-info runs here")));
            let output = run.stdout + &run.stderr;
            if !matches(
                &expected.collect::<Vec<_>>(),
                &output.trim_end().lines().collect::<Vec<_>>(),
            ) {
                wrong.push(format!("{}: `{line}` prints:\n{output}", page.display()));
            }
            commands += 1;
        }
    }
    assert!(commands > 0 && wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn links_lead_to_files() {
    for (page, text) in pages() {
        let targets = text.split("](").skip(1).filter_map(|rest| rest.split([')', '#']).next());
        for target in targets.filter(|target| !target.contains("://")) {
            assert!(page.with_file_name(target).exists(), "{}: {target}", page.display());
        }
    }
}
