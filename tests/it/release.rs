//! Help, completions and man pages.

use crate::build::folder;
use crate::support::{isa_info, isa_info_in};

fn subcommands() -> Vec<String> {
    let help = isa_info(&["--help"]).exits(0).stdout;
    let listed = help
        .lines()
        .skip_while(|line| *line != "Commands:")
        .skip(1)
        .take_while(|line| !line.is_empty());
    let names = listed
        .filter(|line| !line.starts_with("   "))
        .map(|line| line.split_whitespace().next().unwrap().to_owned());
    names.filter(|name| name != "help").collect()
}

#[test]
fn every_command_has_examples_a_man_page_and_a_line_in_the_manual() {
    let pages = folder(&[]);
    isa_info_in(&pages, &["man", "-o", "."]).exits(0);
    isa_info(&["man"]).exits(0).prints(".TH isa-info 1");
    assert!(subcommands().len() > 15);
    for name in subcommands() {
        isa_info(&[&name, "--help"])
            .exits(0)
            .prints("Examples:")
            .prints(&format!("isa-info {name}"));
        assert!(pages.path().join(format!("isa-info-{name}.1")).is_file(), "{name}");
        assert!(include_str!("../../docs/commands.md").contains(&format!("`{name}`")), "{name}");
    }
}

#[test]
fn completions_offer_the_processors() {
    for shell in ["bash", "zsh", "fish"] {
        isa_info(&["completions", shell]).exits(0).prints("gfx942").prints("require-target");
    }
}

#[test]
fn every_command_with_a_format_takes_the_short_option() {
    for name in subcommands() {
        let help = isa_info(&[&name, "--help"]).stdout;
        assert_eq!(help.contains("--format <"), help.contains("-f, --format <"), "{name}");
    }
}
