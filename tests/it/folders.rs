//! Symbolic links in folders, and leaving paths out.

use std::path::Path;

use crate::build::*;
use crate::support::{isa_info_in, rows};

/// The place of each kernel.
#[track_caller]
fn places(folder: impl AsRef<Path>, arguments: &[&str]) -> Vec<String> {
    let run = isa_info_in(folder, &[&["kernels", "-f", "json"], arguments].concat()).exits(0);
    let places = rows(&run.json()["kernels"], &["file", "member"]).into_iter();
    places.map(|place| place.trim_end_matches(" null").replace('\\', "/")).collect()
}

#[cfg(unix)]
fn with_links(files: &[(&str, &[u8])], links: &[(&str, &str)]) -> tempfile::TempDir {
    let tree = folder(files);
    for (link, target) in links {
        let link = tree.path().join(link);
        std::fs::create_dir_all(link.parent().unwrap()).unwrap();
        std::os::unix::fs::symlink(target, link).unwrap();
    }
    tree
}

#[cfg(unix)]
#[test]
fn links_are_followed_to_each_file_once() {
    let object = fixture("v6.co");
    let tree = with_links(
        &["view/z.co", "store/a/a.co", "store/a/b.co", "store/c.co", "store/unrelated.co"]
            .map(|name| (name, &object[..])),
        &[
            ("view/0.co", "z.co"),
            ("view/1.co", "../store/a/a.co"),
            ("view/2.co", "1.co"),
            ("view/a", "../store/a"),
            ("view/again", "../store/a"),
            ("view/b.co", "../store/a/b.co"),
            ("view/sub/loop", ".."),
            ("view/null", "/dev/null"),
            ("store/a/back", "../../view"),
            ("store/a/c.co", "../c.co"),
        ],
    );
    assert_eq!(places(&tree, &["view"]), ["view/z.co", "view/1.co", "view/a/b.co", "view/a/c.co"]);
    assert_eq!(isa_info_in(&tree, &["kernels", "view"]).stderr, "");
    assert_eq!(places(&tree, &["view", "store"]).len(), 5);
    assert_eq!(places(&tree, &["view", "--exclude", "z.co"])[0], "view/0.co");
}

#[cfg(unix)]
#[test]
fn a_link_that_is_not_followed_is_reported() {
    let object = fixture("v6.co");
    let tree = with_links(
        &[("gone/k.co", &object), ("up/k.co", &object)],
        &[("gone/libk.so", "../absent/libk.so"), ("gone/self", "self"), ("up/parent", "..")],
    );
    let run = isa_info_in(&tree, &["kernels", "gone"]).exits(0);
    run.says("warning: gone/libk.so: dangling symbolic link").says("gone/self");
    isa_info_in(&tree, &["lint", "gone", "--deny", "warnings"]).exits(1).prints("gone/libk.so");
    assert_eq!(places(&tree, &["up"]), ["up/k.co"]);
    isa_info_in(&tree, &["kernels", "up"])
        .says("above the input went unfollowed, such as up/parent");
}

#[cfg(unix)]
#[test]
fn a_sidecar_is_found_beside_a_link_or_its_target() {
    let (object, sidecar) = (fixture("triton.hsaco"), fixture("triton.json"));
    let tree = with_links(
        &[
            ("store/k.hsaco", &object),
            ("store/k.json", &sidecar),
            ("own/k.json", br#"{"shared": 1, "num_warps": 1}"#),
        ],
        &[("view/k.hsaco", "../store/k.hsaco"), ("own/k.hsaco", "../store/k.hsaco")],
    );
    let lds = |path| {
        rows(&isa_info_in(&tree, &[path, "-f", "json"]).json()["kernels"], &["dynamic_lds_bytes"])
    };
    assert_eq!(lds("view"), ["32768"]);
    assert_eq!(lds("."), ["32768", "1"]);
}

#[test]
fn a_glob_leaves_out_the_paths_and_members_that_end_in_it() {
    let object = fixture("v6.co");
    let wheel = zip(&[("pkg/k.co", &object), ("pkg/tests/t.co", &object)]);
    let tree = folder(&[
        ("build/k.a", &ar(&[("m.o", &object)])),
        ("build/p.whl", &wheel),
        ("build/tests/deep/t.co", &object),
    ]);
    let all = [
        "build/k.a m.o",
        "build/p.whl pkg/k.co",
        "build/p.whl pkg/tests/t.co",
        "build/tests/deep/t.co",
    ];
    let absolute = tree.path().canonicalize().unwrap().join("build/k.a");
    for (glob, left_out) in [
        ("tests", &[2, 3][..]),
        ("tests/", &[2, 3]),
        ("tests/*", &[2, 3]),
        ("**/tests/**", &[2, 3]),
        ("./build/tests", &[3]),
        ("build/**/t.co", &[2, 3]),
        ("*.co", &[1, 2, 3]),
        ("?.o", &[0]),
        ("*.whl", &[1, 2]),
        ("p.whl > pkg/k.co", &[1]),
        ("pkg\\tests", &[2]),
        (absolute.to_str().unwrap(), &[0]),
        ("build/*.co", &[]),
        ("test", &[]),
        ("", &[]),
    ] {
        let kept: Vec<_> =
            (0..4).filter(|index| !left_out.contains(index)).map(|index| all[index]).collect();
        assert_eq!(places(&tree, &["build", "--exclude", glob]), kept, "{glob}");
    }
    // A named file can be left out too, but not for a folder above it.
    let named = ["build/k.a", "build/tests/deep", "--exclude", "k.a", "--exclude", "tests"];
    assert_eq!(places(&tree, &named), all[3..]);
    isa_info_in(&tree, &["lint", "build", "--exclude", "build"])
        .exits(3)
        .prints("without what is excluded");

    std::fs::write(tree.path().join("isa-info.toml"), "exclude = ['build/tests', '*.a']").unwrap();
    assert_eq!(
        places(tree.path().join("build"), &[".", "--exclude", "k.co"]),
        ["./p.whl pkg/tests/t.co"]
    );
}
