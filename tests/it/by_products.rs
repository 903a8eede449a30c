//! Code without figures beside the machine code that was made of it.

use std::fs::File;

use crate::build::{fixture, tar};
use crate::support::Run;
use crate::tree::Tree;

/// Each file is `FIXTURE` or `PATH=FIXTURE`.
fn tree_of(files: &str) -> Tree {
    let tree = Tree::new();
    tree.remove("isa-info.toml");
    for file in files.split(' ') {
        let (path, name) = file.split_once('=').unwrap_or((file, file));
        tree.put(&format!("build/{path}"), fixture(name));
    }
    tree
}

#[test]
fn what_was_read_in_linked_form_is_no_finding_note_or_verdict() {
    for (files, device) in [
        ("rdc-new-driver.o rdc-linked.so", "gfx90a"),
        ("objects/k.o=rdc.o lib/libk.so=rdc-linked.so", "gfx1100"),
        ("lto.o library.so", "gfx90a"),
        ("library.so library.debug", "gfx90a"),
        ("libk.so.1=library.so .debug/libk.so.1.debug=library.debug", "gfx90a"),
        ("triton.hsaco triton.json triton.amdgcn=scale.s triton.llir=scale.ll", "gfx942"),
        ("k.co=two-notes.co scale.s scale.ll scale.bc", "gfx942"),
    ] {
        let tree = tree_of(files);
        for filter in [format!("-t {device}"), "-j 2".into()] {
            let run = |line: &str| tree.run(&format!("{line} {filter}")).exits(0);
            run(&format!("lint build -D warnings --require-target {device}")).says("no findings");
            assert_eq!(run("kernels build").stderr, "", "{files}");
            let json = run(&format!("compat build -d {device} -f json")).json();
            assert_eq!(
                (json["results"].as_array().unwrap().len(), &json["unexamined"]),
                (1, &serde_json::json!([])),
                "{files}"
            );
        }
    }
}

#[test]
fn a_filter_and_a_pipe_change_nothing() {
    let tree = tree_of("rdc.o rdc-linked.so");
    tree.run("lint build -k saxpy -D warnings").exits(0);
    tree.run("inspect build").prints("LLVM bitcode");
    tree.put("k.tar", tar(&[("a.o", &fixture("rdc.o")), ("b.so", &fixture("rdc-linked.so"))]));
    let piped = File::open(tree.0.path().join("k.tar")).unwrap();
    Run::of(tree.command("lint - -D warnings").stdin(piped)).exits(0);
}

#[test]
fn code_that_nothing_here_was_made_of_is_still_reported() {
    for files in [
        "rdc.o plain.hipfb",
        "lto.o plain.hipfb",
        "library.debug stencil.o",
        "k.ll=scale.ll k.co=v6.co",
        "scale.bc agprs.co",
    ] {
        tree_of(files).run("lint build -D warnings").exits(1).prints("not-checked");
    }
}
