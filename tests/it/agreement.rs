//! For each filter and config, `lint --baseline`, `diff` and `report` give one verdict.
//! `python/tests/test_agreement.py` holds Python to the same table.

use serde::Deserialize;

use crate::build::{fixture, folder};
use crate::support::isa_info_in;

#[derive(Deserialize)]
struct Case {
    why: String,
    old: String,
    new: String,
    options: String,
    config: String,
    regression: bool,
}

#[test]
fn every_gate_gives_the_same_verdict() {
    let table = include_bytes!("../data/agreement.csv");
    let cases = csv::ReaderBuilder::new().comment(Some(b'#')).from_reader(&table[..]);
    let mut wrong = Vec::new();
    for case in cases.into_deserialize::<Case>().map(Result::unwrap) {
        let mut files = vec![("isa-info.toml".to_owned(), case.config.clone().into_bytes())];
        for (build, names) in [("old", &case.old), ("new", &case.new)] {
            files.extend(names.split(' ').map(|name| (format!("{build}/{name}"), fixture(name))));
        }
        let files: Vec<_> = files.iter().map(|(name, bytes)| (&**name, &**bytes)).collect();
        let tree = folder(&files);
        let run = |line: &str| {
            let line = format!("{line} {}", case.options);
            isa_info_in(&tree, &line.split_whitespace().collect::<Vec<_>>())
        };
        isa_info_in(&tree, &["baseline", "old", "-o", "base"]).exits(0);
        let page = run("report new --baseline base -o -").stdout;
        let codes = [
            run("lint new --baseline base").code,
            run("diff base new --fail-on-regression").code,
            run("diff old new --fail-on-regression").code,
            if page.contains("no regression") {
                0
            } else {
                2 - i32::from(page.contains("a regression"))
            },
        ];
        if codes != [i32::from(case.regression); 4] {
            wrong.push(format!("{}: lint, diff, diff and report give {codes:?}", case.why));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}
