//! A code object's functions and sections, during a scan and after it.

use std::ops::ControlFlow;

use isa_info::scan::{Input, Object, Scanner};

use crate::build::{deb, fixture, folder, kpack, split_library, zip};
use crate::support::fixtures;

/// `s_endpgm` up to gfx10.
const END_OF_PROGRAM: [u8; 4] = [0, 0, 0x81, 0xbf];

#[test]
fn a_kernel_has_its_code_and_its_descriptor() {
    for name in ["v2.co", "v3.co", "v6.co", "no-sections.co", "relocatable.o", "two-notes.co"] {
        for object in isa_info::read(fixtures().join(name)).unwrap().objects {
            let image = object.image().unwrap();
            let functions = image.functions().unwrap();
            for kernel in &object.code.kernels {
                let function = functions.iter().find(|it| it.name == kernel.symbol()).unwrap();
                assert_eq!(Some(function.code.len() as u64), kernel.code_bytes, "{name}");
                assert!(function.code.ends_with(&END_OF_PROGRAM), "{name}");
                assert_eq!(function.descriptor.unwrap().allocated_vgprs, kernel.allocated_vgprs);
                // The hardware asks for this alignment.
                assert_eq!(function.address % 256, 0, "{name}");
            }
        }
    }
}

#[test]
fn a_function_lies_in_its_section_at_its_address() {
    let inventory = isa_info::read(fixtures().join("troubled.hipfb")).unwrap();
    let image = inventory.objects[0].image().unwrap();
    let (text, functions) = (image.section(".text").unwrap().unwrap(), image.functions().unwrap());
    assert!(functions.len() >= 4 && image.section(".absent").unwrap().is_none());
    for function in functions {
        assert!(text.data[(function.address - text.address) as usize..].starts_with(function.code));
    }
}

#[test]
fn a_function_without_a_size_ends_at_the_next() {
    let mut bytes = fixture("two-notes.co");
    let sized =
        isa_info::read(Input::bytes("k", bytes.clone())).unwrap().objects[0].image().unwrap();
    let [_, first, second, ..] = &sized.functions().unwrap()[..] else { panic!("it has more") };
    let [address, size] = [first.address, first.code.len() as u64].map(u64::to_le_bytes);
    bytes = crate::build::replaced(bytes, &[address, size].concat(), &[address, [0; 8]].concat());
    let image = isa_info::read(Input::bytes("k", bytes)).unwrap().objects[0].image().unwrap();
    let function = &image.functions().unwrap()[1];
    assert_eq!(
        (function.has_size, function.code.len() as u64),
        (false, second.address - first.address)
    );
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
