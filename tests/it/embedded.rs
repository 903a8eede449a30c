//! Code that a host file keeps as plain data.

use isa_info::scan::{Input, Inventory, ReadError, Scanner};

use crate::build::*;
use crate::support::{isa_info_in, isa_info_with_input, rows};

/// Past this, a library in a stream is not held in memory.
const LARGE: usize = 17 << 20;

fn scan(bytes: &[u8]) -> Inventory {
    Scanner::new().scan([Input::bytes("input", bytes.to_vec())])
}

/// For each code object: whether it is embedded, its layers inside the host file, and its size.
#[track_caller]
fn found(inventory: &Inventory) -> Vec<(bool, Vec<String>, u64)> {
    assert!(inventory.summary.problems.is_empty(), "{:?}", inventory.summary.problems);
    let describe = |object: &isa_info::scan::Object| {
        let layers = object.location.layers().into_iter();
        let inside = layers.skip_while(|layer| layer.format != isa_info::scan::Format::Elf).skip(1);
        let formats = inside.map(|layer| layer.format.to_string()).collect();
        (object.location.embedded().is_some(), formats, object.code.size)
    };
    inventory.objects.iter().map(describe).collect()
}

#[test]
fn a_code_object_is_found_at_any_offset_with_its_exact_bytes() {
    let names = ["v2.co", "v3.co", "v6.co", "no-sections.co", "relocatable.o", "two-notes.co"];
    // The search works in steps, and these straddle the ends of the first ones.
    for (name, padding) in names.iter().cycle().zip((4020..4036).chain(20_405..20_420).chain(0..3))
    {
        let object = fixture(name);
        let data = [&vec![7; padding][..], &object, b"more data"].concat();
        let inventory = scan(&host(&[(".rodata", Some(&data))]));
        let [only] = &inventory.objects[..] else { panic!("{name} after {padding}") };
        let layer = *only.location.layers().last().unwrap();
        assert_eq!((layer.offset, layer.size), (64 + padding as u64, Some(object.len() as u64)));
        assert_eq!(only.image().unwrap().bytes().unwrap(), object);
    }
}

#[test]
fn a_file_gives_one_answer_wherever_it_is_and_whatever_its_size() {
    let plain = fixture("plain.hipfb");
    let object = fixture("v6.co");
    let kinds =
        [&object, &plain, &compressed_bundle(&plain, 1, 0), &fixture("compressed-v3.hipfb")];
    let data = [kinds.map(|kind| [&b"pad"[..], kind].concat()).concat(), fixture("offload.bin")];
    let mut answers = Vec::new();
    for filler in [0, LARGE] {
        let mut library = host(&[
            (".rodata", Some(&[vec![1; filler], data.concat()].concat())),
            (".hip_fatbin", Some(&[&plain[..], &[0; 20_000]].concat())),
            (".debug_info", Some(&object)),
            (".added_by_objcopy", Some(&[&object[..], &[0; 20_000]].concat())),
        ]);
        library.extend(&object);
        let tree = folder(&[("libk.so", &library)]);
        let on_disk = Scanner::new().scan([tree.path()]);
        answers.push(found(&on_disk));
        let members = [("libk.so", &library[..])];
        for package in [zstd(&library), zstd(&tar(&members)), zip(&members)] {
            let packed = scan(&package);
            answers.push(found(&packed));
            for index in [0, 3, 8, 11] {
                let bytes = |inventory: &Inventory| {
                    inventory.objects[index].image().unwrap().bytes().unwrap().to_vec()
                };
                assert!(bytes(&packed) == bytes(&on_disk));
            }
        }
        let contents =
            |run: crate::support::Run| run.exits(0).json()["containers"][0]["children"].take();
        assert_eq!(
            contents(isa_info_with_input(&library, &["inspect", "-", "-f", "json"])),
            contents(isa_info_in(&tree, &["inspect", "libk.so", "-f", "json"]))
        );
    }
    let embedded: Vec<_> = answers[0].iter().map(|(is_embedded, ..)| *is_embedded).collect();
    assert_eq!(embedded, [&[true; 8][..], &[false; 2], &[true; 2]].concat());
    answers.iter().for_each(|answer| assert_eq!(*answer, answers[0]));
}

#[test]
fn objects_archives_and_windows_files_are_searched_too() {
    let object = fixture("v6.co");
    let relocatable = patched(host(&[(".data", Some(&object))]), 16, &[1]);
    let no_table = patched(patched(host(&[(".data", Some(&object))]), 40, &[0; 8]), 60, &[0; 4]);
    for (file, own_kernels) in [
        (ar(&[("k.o", &relocatable)]), 0),
        (no_table, 0),
        ([fixture("windows.dll"), object.clone()].concat(), 2),
        ([fixture("windows.obj"), object.clone()].concat(), 2),
    ] {
        let run = isa_info_in(folder(&[("input", &file)]), &["input", "-f", "json"]).exits(0);
        let names = rows(&run.json()["kernels"], &["name"]);
        assert_eq!((names.len(), &**names.last().unwrap()), (own_kernels + 1, "scale"));
    }
}

#[test]
fn an_archive_after_a_program_is_named_as_not_checked() {
    let is_named = |file: &[u8]| {
        let summary = scan(file).summary;
        assert!(summary.problems.is_empty(), "{:?}", summary.problems);
        summary.gaps().iter().any(|gap| gap.to_string().contains("self-extracting archive"))
    };
    let zipped = zip(&[("k.co", &fixture("v6.co"))]);
    for program in [host(&[(".data", Some(b"data"))]), fixture("windows.dll")] {
        assert!(!is_named(&[&program[..], &zip(&[("__main__.py", b"main()")])].concat()));
        // A large file in a stream is read by other code.
        for (filler, pack) in [(2000, <[u8]>::to_vec as fn(&[u8]) -> Vec<u8>), (LARGE, zstd)] {
            let with = |first: &[u8], last: &[u8]| {
                pack(&[&program[..], first, &vec![1; filler], last].concat())
            };
            assert!(is_named(&with(b"7z\xbc\xaf\x27\x1c", b"")));
            assert!(is_named(&with(b"", &zipped)));
            assert!(!is_named(&with(b"\x78\x9c\0\0\0\x02\x02\0 a signature", b"")));
        }
    }
    let nsis = [&fixture("windows.dll")[..], b"\0\0\0\0\xef\xbe\xad\xdeNullsoftInst", &[1; 2000]];
    assert!(is_named(&nsis.concat()));
}

#[test]
fn a_magic_or_a_header_alone_gives_nothing() {
    let (object, plain) = (fixture("v6.co"), fixture("plain.hipfb"));
    let decoys = [
        &b"__CLANG_OFFLOAD_BUNDLE__\0CCOB\0\x10\xff\x10\xad\x7fELF\x02\x01\x01\x40"[..],
        &object[..64],
        &object[..1000],
        &patched(object[..64].to_vec(), 40, &u64::MAX.to_le_bytes()),
        &fixture("no-sections.co")[..64],
        &plain[..60],
        &plain[..400],
        &fixture("compressed-v3.hipfb")[..40],
        &compressed_bundle(b"some text that is long enough, and no bundle", 2, 1),
        &fixture("offload.bin")[..72],
        &fixture("pal.o"),
        &fixture("host-only.o"),
    ];
    for filler in [1, 0] {
        let data = decoys.map(|decoy| [decoy, &[filler; 9000]].concat()).concat();
        let small = host(&[(".rodata", Some(&data))]);
        let large = host(&[(".rodata", Some(&[data, vec![1; LARGE]].concat()))]);
        for file in [small, zstd(&large)] {
            let summary = scan(&file).summary;
            assert!(summary.problems.is_empty(), "{:?}", summary.problems);
            assert_eq!((summary.code_objects, summary.unexamined.len()), (0, 0));
        }
    }
}

#[test]
fn damage_inside_embedded_code_is_reported() {
    let object = fixture("v6.co");
    let data = bundle(&[("gfx90a", &object), ("gfx908", &object[..900])]);
    let summary = scan(&host(&[(".rodata", Some(&data))])).summary;
    assert_eq!(summary.kernels, 1);
    assert!(summary.problems[0].to_string().starts_with("input > embedded > bundle@0x40 > hipv4"));
}

#[test]
fn a_flood_of_false_headers_is_refused() {
    let mut header = patched(fixture("v6.co")[..64].to_vec(), 40, &(8u64 << 20).to_le_bytes());
    header[56] = 0;
    let library = host(&[(".rodata", Some(&header.repeat(LARGE / 64)))]);
    let problems = scan(&zstd(&library)).summary.problems;
    assert!(matches!(problems[0].cause, ReadError::Limit(_)), "{problems:?}");
}
