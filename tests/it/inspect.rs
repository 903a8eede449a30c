//! `inspect` and `extract`.

use std::path::Path;

use crate::build::{bundle, find, fixture, folder, tar};
use crate::support::{isa_info, isa_info_in, rows};

fn listing(folder: impl AsRef<Path>) -> Vec<String> {
    let mut names: Vec<_> = std::fs::read_dir(folder)
        .unwrap()
        .map(|entry| entry.unwrap().file_name().into_string().unwrap())
        .collect();
    names.sort();
    names
}

#[test]
fn arguments_are_those_of_the_source() {
    let fields = ["offset", "size", "value_kind", "address_space", "type_name"];
    let kernel = |file| {
        isa_info(&["inspect", file, "--format", "json"]).exits(0).json()["code_objects"][0]["kernels"][0].take()
    };
    assert_eq!(
        rows(&kernel("v6.co")["arguments"], &fields)[..2],
        ["0 8 global_buffer global float*", "8 4 by_value null float"]
    );
    assert_eq!(
        rows(&kernel("v2.co")["arguments"], &fields)[..2],
        ["0 8 GlobalBuffer Global float*", "8 4 ByValue null float"]
    );
    assert_eq!(kernel("plain.hipfb")["signature"], "saxpy(float*, float const*, float)");
    assert_eq!(
        rows(
            &[kernel("agprs.co")["descriptor"].take()].into(),
            &["allocated_vgprs", "agpr_offset"]
        ),
        ["136 8"]
    );
    isa_info(&["inspect", "v6.co"])
        .exits(0)
        .prints("clang version 22")
        .prints("scale(float*, float)")
        .prints("global_buffer");
}

#[test]
fn the_tree_gives_offsets_in_the_file() {
    let library = fixture("library.so");
    let json = isa_info(&["inspect", "library.so", "--format", "json"]).exits(0).json();
    assert_eq!(
        rows(&json["containers"], &["name", "format", "size"]),
        [format!("library.so elf {}", library.len())]
    );
    let bundles = &json["containers"][0]["children"][0]["children"];
    let (plain, compressed) =
        (find(&library, b"__CLANG_OFFLOAD_BUNDLE__"), find(&library, b"CCOB"));
    assert_eq!(
        rows(bundles, &["format", "offset"]),
        [format!("bundle {plain}"), format!("compressed_bundle {compressed}")]
    );
    for object in bundles[0]["children"].as_array().unwrap() {
        assert!(library[object["offset"].as_u64().unwrap() as usize..].starts_with(b"\x7fELF"));
    }
}

#[test]
fn bytes_add_up_by_target_and_by_template() {
    let json = isa_info(&["inspect", "v5.co", "v6.co", "--format", "json"]).exits(0).json();
    let bytes = fixture("v5.co").len() + fixture("v6.co").len();
    assert_eq!(
        rows(&json["bytes_by_target"], &["target", "code_objects", "bytes"]),
        [format!("gfx90a:xnack- 2 {bytes}")]
    );

    let instances =
        isa_info(&["library.so", "--kernel", "transpose<*>", "--format", "json"]).json();
    let code: u64 = instances["kernels"]
        .as_array()
        .unwrap()
        .iter()
        .map(|kernel| kernel["code_bytes"].as_u64().unwrap())
        .sum();
    let json = isa_info(&["inspect", "library.so", "--format", "json"]).json();
    assert_eq!(
        rows(&json["bytes_by_template"], &["template", "kernels", "code_bytes"])[0],
        format!("transpose 4 {code}")
    );
}

#[test]
fn uncompiled_code_is_shown_and_is_nothing_to_examine() {
    isa_info(&["inspect", "rdc.o"]).exits(3).prints("LLVM bitcode for gfx90a");
}

#[test]
fn extraction_is_byte_for_byte_and_filtered() {
    let (first, second, other) = (fixture("v5.co"), fixture("v6.co"), fixture("agprs.co"));
    let file = [
        bundle(&[("gfx90a", &first), ("gfx942", &other)]),
        crate::build::compressed_bundle(&bundle(&[("gfx90a", &second)]), 3, 1),
    ]
    .concat();
    let tree = folder(&[("k.hipfb", &file)]);
    isa_info_in(&tree, &["extract", "k.hipfb", "-o", "out/90a", "--target", "gfx90a"])
        .exits(0)
        .prints("k.hipfb.gfx90a_xnack-.co");
    let out = tree.path().join("out/90a");
    assert_eq!(
        listing(&out).iter().map(|name| std::fs::read(out.join(name)).unwrap()).collect::<Vec<_>>(),
        [second, first]
    );
    isa_info_in(&tree, &["extract", "k.hipfb", "-o", "matrix", "--kernel", "matrix"]).exits(0);
    assert_eq!(listing(tree.path().join("matrix")), ["k.hipfb.gfx942.co"]);
    isa_info_in(&tree, &["extract", "k.hipfb", "-o", "none", "--target", "gfx906"]).exits(3);
    assert!(!tree.path().join("none").exists());
}

#[test]
fn extracted_names_are_safe_and_distinct() {
    let object = fixture("agprs.co");
    let members =
        ["../../up", "/absolute/up", "dir/UP", "-rf $(x);", ".."].map(|name| (name, &object[..]));
    let tree = folder(&[("k.tar", &tar(&members))]);
    isa_info_in(&tree, &["extract", ".", "-o", "out"]).exits(0);
    let expected = [
        "UP.gfx942.3.co",
        "code.gfx942.co",
        "rf___x__.gfx942.co",
        "up.gfx942.2.co",
        "up.gfx942.co",
    ];
    assert_eq!(listing(tree.path().join("out")), expected);
    assert_eq!(listing(&tree), ["k.tar", "out"]);
}

#[test]
fn extraction_overwrites_nothing_unasked() {
    let tree = folder(&[("k.co", &fixture("agprs.co")), ("out/k.co.gfx942.co", b"mine")]);
    let content = || std::fs::read(tree.path().join("out/k.co.gfx942.co")).unwrap();
    isa_info_in(&tree, &["extract", "k.co", "-o", "out"]).exits(2).says("--force");
    assert_eq!(content(), b"mine");
    isa_info_in(&tree, &["extract", "k.co", "-o", "out", "--force"]).exits(0);
    assert_eq!((content(), listing(tree.path().join("out")).len()), (fixture("agprs.co"), 1));
}

#[test]
fn extract_and_explain_have_json() {
    let tree = folder(&[("k.co", &fixture("agprs.co"))]);
    let json = isa_info_in(&tree, &["extract", "k.co", "-o", "out", "-f", "json"]).exits(0).json();
    assert_eq!(crate::support::rows(&json["written"], &["target", "location"]), ["gfx942 k.co"]);
    assert!(tree.path().join(json["written"][0]["path"].as_str().unwrap()).is_file());
    let json = isa_info(&["explain", "hostcall", "-f", "json"]).exits(0).json();
    assert_eq!(
        crate::support::rows(&json["rules"], &["name", "default_level"]),
        ["hostcall warning"]
    );
}

#[test]
fn a_launch_is_refused_where_it_would_change_nothing() {
    for command in [&["inspect", "v6.co"][..], &["extract", "v6.co", "-o", "out"]] {
        isa_info(&[command, &["--workgroup-size", "64"]].concat())
            .exits(2)
            .says("unexpected argument");
    }
}
