//! Code that real compilers, linkers and packagers have wrapped.

use std::path::Path;
use std::process::Command;

use crate::build::{fixture, folder};
use crate::support::{Run, isa_info, isa_info_in, isa_info_with_input, rows};

fn shell(folder: impl AsRef<Path>, script: &str) -> String {
    Run::of(Command::new("bash").args(["-ec", script]).current_dir(folder)).exits(0).stdout
}

fn kernels(run: Run) -> Vec<String> {
    let mut kernels =
        rows(&run.exits(0).json()["kernels"], &["target", "name", "dynamic_lds_bytes"]);
    kernels.sort();
    kernels
}

#[test]
fn a_rust_program_gives_the_kernels_that_it_includes() {
    let source = br#"fn main() {
        std::hint::black_box((&include_bytes!("k.co")[..], &include_bytes!("k.hipfb")[..]));
    }"#;
    let tree = folder(&[
        ("main.rs", source),
        ("k.co", &fixture("v6.co")),
        ("k.hipfb", &fixture("compressed-v3.hipfb")),
    ]);
    let expected = kernels(isa_info_in(&tree, &["k.co", "k.hipfb", "-f", "json"]));
    shell(&tree, "rustc -g main.rs -o debug; rustc -O -C strip=symbols main.rs -o release");
    for program in ["debug", "release"] {
        assert_eq!(kernels(isa_info_in(&tree, &[program, "-f", "json"])), expected, "{program}");
    }
}

#[test]
fn each_linkers_large_library_has_the_same_contents_in_a_pipe() {
    let source = br#"
        .text
        .incbin "k.co"
        .section .rodata
        .fill 17000001, 1, 7
        .incbin "k.hipfb"
        .data
        .incbin "k.co"
        .section .debug_info
        .incbin "k.co"
    "#;
    let tree = folder(&[
        ("data.s", source),
        ("k.co", &fixture("v6.co")),
        ("k.hipfb", &fixture("plain.hipfb")),
        ("stencil.o", &fixture("stencil.o")),
    ]);
    shell(&tree, "clang-22 -c data.s");
    for linker in ["ld.bfd", "ld.bfd -z noseparate-code", "ld.lld-22"] {
        shell(&tree, &format!("{linker} -shared data.o stencil.o -o libk.so"));
        let on_disk = isa_info_in(&tree, &["inspect", "libk.so", "-f", "json"]).exits(0).json();
        assert_eq!(on_disk["code_objects"].as_array().unwrap().len(), 2 + 1 + 2, "{linker}");
        let library = std::fs::read(tree.path().join("libk.so")).unwrap();
        let piped = isa_info_with_input(&library, &["inspect", "-", "-f", "json"]).exits(0).json();
        assert_eq!(
            piped["containers"][0]["children"], on_disk["containers"][0]["children"],
            "{linker}"
        );
    }
}

#[test]
fn a_compiler_holds_the_magics_and_no_code() {
    let files = shell(".", "ldd $(which clang-22) | grep -oE '/[^ ]*(libLLVM|libclang-cpp)[^ ]*'");
    assert_eq!(files.lines().count(), 2);
    for file in files.lines() {
        let run = isa_info(&["kernels", file]).exits(3);
        assert_eq!(
            run.stderr,
            format!("nothing to examine: no machine code for an AMD GPU in {file}\n")
        );
        isa_info_with_input(&std::fs::read(file).unwrap(), &["kernels", "-"]).exits(3);
    }
}

#[test]
fn packages_from_tar_and_rpm_give_the_kernels_of_their_tree() {
    let spec = b"Name: k\nVersion: 1\nRelease: 1\nSummary: k\nLicense: MIT\nAutoReqProv: no\n\
        %define __os_install_post %{nil}\n%define _build_id_links none\n%define _rpmfilename %{_package}\n\
        %description\nk\n%install\ncp -a %{_topdir}/tree %{buildroot}/opt\n%files\n/opt\n";
    let tree = folder(&[
        ("k.spec", spec),
        ("dense.so", &[fixture("library.so"), vec![0; 1 << 16], fixture("v6.co")].concat()),
        ("tree/a.hsaco", &fixture("triton.hsaco")),
        ("tree/z.json", &fixture("triton.json")),
    ]);
    let script = "cp --sparse=always dense.so tree/libk.so
        ln tree/libk.so tree/copy.so; ln -s libk.so tree/libk.so.1
        ln tree/a.hsaco tree/z.hsaco; ln tree/z.json tree/a.json
        mkdir out
        for version in 0.0 0.1 1.0; do tar --posix --sparse-version=$version -Scf out/$version.tar tree; done
        grep -aq GNU.sparse.major out/1.0.tar
        tar --format=gnu -Scjf out/gnu.tar.bz2 tree
        tar --format=v7 -cf out/v7.tar tree
        for payload in w0.ufdio w1.gzdio w1.bzdio w1.xzdio w1.zstdio; do
            rpmbuild --quiet -bb k.spec -D \"_topdir $PWD\" -D \"_rpmdir $PWD/out\" \\
                -D \"_binary_payload $payload\" -D \"_package $payload.rpm\"
        done >&2
        ls out/*";
    let packages = shell(&tree, script);
    let expected = kernels(isa_info_in(&tree, &["tree", "-f", "json"]));
    assert_eq!((packages.lines().count(), expected.len()), (10, 2 * 9 + 2));
    for package in packages.lines() {
        assert_eq!(kernels(isa_info_in(&tree, &[package, "-f", "json"])), expected, "{package}");
        let bytes = std::fs::read(tree.path().join(package)).unwrap();
        assert_eq!(
            kernels(isa_info_with_input(&bytes, &["-", "-f", "json"])),
            expected,
            "{package}"
        );
    }
}
