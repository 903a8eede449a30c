//! A code object's bytes and sections, during a scan and after it.

use std::ops::ControlFlow;

use isa_info::scan::{Object, Scanner};

use crate::build::{deb, fixture, folder, kpack, split_library, zip};
use crate::support::fixtures;

#[test]
fn a_section_has_its_address_and_its_bytes() {
    let image = isa_info::read(fixtures().join("v6.co")).unwrap().objects[0].image().unwrap();
    let (text, file) = (image.section(".text").unwrap().unwrap(), fixture("v6.co"));
    assert_eq!(text.address % 256, 0);
    assert!(file.windows(text.data.len()).any(|bytes| bytes == text.data));
    assert!(image.section(".absent").unwrap().is_none());
}

#[test]
fn the_bytes_are_the_same_after_the_scan_whatever_wraps_them() {
    let (library, object) = (fixture("library.so"), fixture("v6.co"));
    let tree = folder(&[
        ("a.deb", &deb(&[("lib/library.so", &library)])),
        (
            "b.whl",
            &zip(&[("k.a", &fixture("gnu.a")), ("k.hipfb", &fixture("compressed-v3.hipfb"))]),
        ),
        ("split.so", &split_library("split.so", &["k.kpack"])),
        (
            "k.kpack",
            &kpack(&[("split.so", "gfx90a", &object), ("stray.so", "gfx90a", &object)], true),
        ),
    ]);
    let bytes = |object: &Object| object.image().unwrap().bytes().unwrap().to_vec();
    let mut during = Vec::new();
    Scanner::new().stream(
        [tree.path()],
        |object| bytes(&object),
        |it| {
            during.push(it);
            ControlFlow::Continue(())
        },
    );
    let inventory = isa_info::read(tree.path()).unwrap();
    assert_eq!(during.len(), 4 + 2 + 2 + 2);
    assert!(inventory.objects.iter().map(bytes).eq(during));

    std::fs::write(tree.path().join("a.deb"), object).unwrap();
    assert!(inventory.objects[0].image().unwrap_err().to_string().contains("changed"));
}
