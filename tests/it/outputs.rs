//! What no output may replace, and text that must stay text.

use std::fs;

use crate::build::{fixture, replaced};
use crate::tree::Tree;

#[test]
fn no_option_replaces_an_input_or_gpu_code() {
    let tree = Tree::new();
    tree.put("k.co", fixture("v6.co")).put("k.hip", "__global__ void k() {}");
    tree.put("cut.so", &fixture("library.so")[..9000]).run("baseline k.co -o old").exits(0);
    for name in ["library.so", "scale.ll", "triton.hsaco", "triton.json"] {
        tree.put(name, fixture(name));
    }
    let writers = [
        "kernels k.co --plot",
        "occupancy gfx90a --vgprs 8 --plot",
        "report k.co -o",
        "init --force -o",
        "cmake -o",
        "baseline k.co --replace -o",
        "lint k.co --accept --baseline",
    ];
    for writer in writers {
        let baseline = (!writer.contains("baseline")).then_some("old");
        for file in ["k.co", "k.hip", "cut.so", "library.so", "scale.ll", "triton.json"]
            .into_iter()
            .chain(baseline)
        {
            let before = fs::read(tree.0.path().join(file)).unwrap();
            tree.run(&format!("{writer} {file}")).exits(2).says("was not replaced");
            assert_eq!(fs::read(tree.0.path().join(file)).unwrap(), before, "{writer} {file}");
        }
    }
    tree.run("kernels k.co --plot isa-info.toml").exits(2).says("is an input");
    for _ in 0..2 {
        tree.run("kernels k.co --plot k.svg").exits(0);
    }
}

#[test]
fn extract_replaces_only_its_own_kind() {
    let tree = Tree::new();
    let path = tree.put("k", fixture("v6.co")).run("extract k -o out").exits(0).stdout;
    let path = path.trim_end();
    tree.run("extract k -o out --force").exits(0);
    tree.run(&format!("extract k {path} -o out --force")).exits(2).says("is an input");
    tree.put(path, fixture("library.so"))
        .run("extract k -o out --force")
        .exits(2)
        .says("holds GPU code");
}

#[cfg(unix)]
#[test]
fn links_and_open_files_are_written_through() {
    let tree = Tree::new();
    tree.put("k.co", fixture("v6.co")).put("log", "earlier\n");
    std::os::unix::fs::symlink("real", tree.0.path().join("link")).unwrap();
    tree.run("baseline k.co -o link").exits(0);
    assert!(tree.0.path().join("link").is_symlink() && tree.text("real").contains("scale"));
    for line in ["baseline k.co -o /dev/stdout", "cmake -o /dev/fd/1"] {
        let log = fs::File::options().append(true).open(tree.0.path().join("log")).unwrap();
        crate::support::Run::of(tree.command(line).stdout(log)).exits(0);
    }
    let log = tree.text("log");
    assert!(log.starts_with("earlier\nisa-info baseline 2") && log.contains("isa_info_lint"));
}

#[cfg(unix)]
#[test]
fn no_name_is_a_command_to_a_ci_runner() {
    let tree = Tree::new();
    tree.remove("isa-info.toml");
    for name in ["::error::EVIL", "  ::error::EV", "a##[error]EVL", "a\u{200f}\u{200e}\u{61c}name"]
    {
        tree.put(
            "::error::x.co",
            replaced(fixture("triton.hsaco"), b"matmul_kernel", name.as_bytes()),
        );
        tree.put("other.co", fixture("agprs.co"));
        for line in [
            "inspect @",
            "kernels @ --explain",
            "analyze @",
            "analyze @ other.co",
            "kernels @ -f csv",
            "kernels @ @",
            "compat @ -d gfx942",
            "lint @ --min-waves 9",
            "diff other.co other.co @",
            "diff other.co @",
            "baseline @ -o base",
        ] {
            let run = tree.run(&line.replace('@', "::error::x.co"));
            let text = run.stdout + &run.stderr;
            let is_command =
                |line: &str| line.trim_start().starts_with("::") || line.contains("##[");
            assert!(
                !text.lines().any(is_command)
                    && !text.contains(['\u{200e}', '\u{200f}', '\u{61c}']),
                "{line}: {text}"
            );
        }
    }
}

#[test]
fn output_does_not_grow_with_findings_times_paths() {
    let (tree, names) =
        (Tree::new(), Vec::from_iter((0..200).map(|number| format!("k{number}.o"))));
    tree.put("k.co", fixture("v6.co")).run("baseline k.co").exits(0);
    tree.put(&names.join(" "), fixture("troubled.hipfb"));
    for format in ["human", "json", "sarif", "github", "markdown"] {
        let [some, many] = [&names[..30], &names].map(|paths| {
            let run = tree.run(&format!("lint k.co {} -f {format}", paths.join(" "))).exits(1);
            run.stdout.len() + run.stderr.len()
        });
        assert!(many < some + 100, "{format}: {some} and {many} bytes");
    }
}
