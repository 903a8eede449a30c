//! What the build script makes of the data files, sound and not.

mod database;
mod shared;

use std::path::Path;
use std::process::Command;

use isa_info::isa;

fn data(file: &str) -> String {
    std::fs::read_to_string(Path::new(env!("CARGO_MANIFEST_DIR")).join("data").join(file)).unwrap()
}

/// Runs the generator with `edit` applied to each file's name and text.
fn generate_with(edit: impl Fn(&str, String) -> String) -> Result<String, String> {
    database::generate(&|file| Ok(edit(file, data(file))))
}

#[test]
fn a_bad_row_fails_with_its_file_and_line() {
    for (file, row, old, new, message) in [
        ("isa.def", "\"gfx908\"", "65536, ", "", "expected 17 values, found 16"),
        ("isa.def", "\"gfx908\"", "65536", "64k", "`64k` is not a number"),
        ("isa.def", "\"gfx908\"", "_GFX908", "_GFX909", "ELF_MACHINE must be"),
        ("isa.def", "\"gfx908\"", "true", "yes", "true or false"),
        ("isa.def", "\"gfx908\"", "4, 256, 256", "0, 256, 256", "must be above 0"),
        ("isa.def", "\"gfx908\"", "4, 256, 256", "4, 256, 512", "exceeds TOTAL_NUM_VGPRS"),
        ("isa.def", "\"gfx908\"", "gfx908", "gfx906", "listed twice"),
        ("isa.def", "\"gfx908\"", "HANDLE_ISA", "HANDLE", "expected HANDLE_ISA"),
        ("processors.csv", "gfx908,", "0x30", "0x2f", "listed twice"),
        ("processors.csv", "gfx908,", "separate", "apart", "agprs must be one of"),
        ("processors.csv", "gfx942,", "gfx9-4-generic", "gfx90a", "no generic target"),
        ("processors.csv", "gfx600,", "tahiti", "gfx908", "a processor's name"),
        ("products.csv", "MI100,", "gfx908", "gfx999", "gfx999 is not in isa.def"),
        ("products.csv", "MI100,", "738c", "738g", "bad PCI id"),
        ("products.csv", "MI325X,", "MI325X", "MI300X", "listed twice"),
        ("runtimes.csv", "processor,gfx1101,", "gfx1101", "gfx1100", "listed twice"),
        ("runtimes.csv", "processor,gfx1101,", "5.5..,", "5.6..,", "a part of possible"),
        ("runtimes.csv", "processor,gfx1101,", "5.5..,", "5.5,", "first..before"),
        ("codenames.csv", "Lucienne,", "Lucienne", "Navi 31", "a product has this name"),
        ("capabilities.csv", "matrix-xf32,", "gfx942", "gfx943", "names no instruction set"),
        ("capabilities.csv", "tanh,", "other", "misc", "group must be one of"),
        ("capabilities.csv", "matrix-fp4,", "fp4", "fp6", "listed twice"),
        ("caches.csv", "gfx90a,", "gfx90a", "gfx908", "listed twice"),
        ("vector-rates.csv", "gfx908,", "gfx908", "gfx999", "gfx999 is not in isa.def"),
        ("target-groups.csv", "gfx94X-all,", "gfx942", "gfx943", "gfx943 is not in isa.def"),
    ] {
        let text = data(file);
        let (line, original) =
            (1..).zip(text.lines()).find(|(_, line)| line.contains(row)).unwrap();
        let edited = text.replace(original, &original.replacen(old, new, 1));
        let error = generate_with(|name, text| if name == file { edited.clone() } else { text })
            .unwrap_err();
        assert!(
            error.starts_with(&format!("data/{file}:{line}: ")) && error.contains(message),
            "{error}"
        );
    }
}

#[test]
fn a_new_chip_needs_a_row_in_two_files_and_nothing_else() {
    let with_copy_in = |files: &[&str]| {
        generate_with(|file, text| match text.lines().find(|line| line.contains("gfx1310")) {
            Some(row) if files.contains(&file) => {
                format!("{text}{}\n", row.replace("1310", "1399").replace("0x50", "0xfe"))
            }
            _ => text,
        })
    };
    assert!(with_copy_in(&["isa.def", "processors.csv"]).unwrap().contains("name: \"gfx1399\""));
    assert!(with_copy_in(&["isa.def"]).unwrap_err().contains("no row in processors.csv"));
}

#[test]
fn files_saved_on_windows_give_the_same_database() {
    let windows = generate_with(|_, text| format!("\u{feff}{}\r\n", text.replace('\n', "\r\n")));
    assert!(windows.unwrap() == generate_with(|_, text| text).unwrap());
}

#[test]
fn def_output_round_trips() {
    let list =
        Command::new(env!("CARGO_BIN_EXE_isa-info")).args(["list", "--format", "def"]).output();
    let written = String::from_utf8(list.unwrap().stdout).unwrap();
    assert_eq!(written.lines().count(), isa::processors().len());
    assert!(
        data("isa.def").lines().filter(|line| line.starts_with("HANDLE_ISA")).eq(written.lines())
    );
    let again = generate_with(|file, text| if file == "isa.def" { written.clone() } else { text });
    assert!(again.unwrap() == generate_with(|_, text| text).unwrap());
}
