//! AOTriton's packs, links and holes in archives, and what is named without being opened.

use isa_info::scan::{Input, ReadError, Scanner};

use crate::build::*;
use crate::support::{Run, isa_info_in, isa_info_with_input, rows};

fn read(bytes: &[u8]) -> Run {
    isa_info_in(folder(&[("input", bytes)]), &["kernels", "input", "-f", "json"])
}

fn piped(bytes: &[u8]) -> Run {
    isa_info_with_input(bytes, &["kernels", "-", "-f", "json"])
}

fn launches(run: Run) -> Vec<String> {
    let fields = ["member", "dynamic_lds_bytes", "workgroup_size"];
    let mut launches = rows(&run.exits(0).json()["kernels"], &fields);
    launches.sort();
    launches
}

/// The bytes of each code object, read after the scan has ended.
fn images(bytes: &[u8]) -> Vec<Vec<u8>> {
    let inventory = Scanner::new().read([Input::bytes("input", bytes.to_vec())]).unwrap();
    inventory.objects.iter().map(|object| object.image().unwrap().bytes().unwrap().into()).collect()
}

fn first_problem(bytes: &[u8]) -> ReadError {
    Scanner::new().read([Input::bytes("input", bytes.to_vec())]).unwrap_err().cause
}

#[test]
fn an_aotriton_pack_states_the_launch_of_each_entry() {
    let (triton, other) = (fixture("triton.hsaco"), fixture("agprs.co"));
    let pack = aks2(&[
        ("a", 32768, 512, &triton),
        ("failed", 0, 0, b""),
        ("b", 1024, 256, &triton),
        ("c", 0, 0, &other),
    ]);
    let expected = ["a 32768 512", "b 1024 256", "c null 256"];
    assert_eq!(launches(read(&pack)), expected);
    assert_eq!(launches(piped(&pack)), expected);
    let zipped = stored_zip(&[("Q=fp16;D=64", &pack)]);
    assert_eq!(launches(read(&zipped)), expected.map(|row| format!("Q=fp16;D=64 > {row}")));
    assert_eq!(images(&zip(&[("attn_fwd.zip", &zipped)])), [triton.clone(), triton, other]);
    let sidecar =
        Scanner::new().read([Input::bytes("pack", pack)]).unwrap().objects[0].sidecar.unwrap();
    assert_eq!((sidecar.num_warps, sidecar.warp_size), (8, Some(64)));
}

#[test]
fn sizes_past_the_limits_are_refused() {
    let object = fixture("v6.co");
    let (pack, package) = (aks2(&[("a", 0, 0, &object)]), rpm(&cpio(&[("a", &object)])));
    let sparse = sparse_tar("a.co", &object, "1.0");
    for bytes in [
        patched(pack.clone(), 4, &[0xff; 4]),
        patched(pack, 12, &[0xff; 4]),
        patched(package.clone(), 96 + 12, &[0x7f; 4]),
        patched(package.clone(), find(&package, b"070701") + 94, b"7fffffff"),
        patched(sparse, 3 * 512, b"99999999\n"),
    ] {
        let problem = first_problem(&bytes);
        assert!(matches!(problem, ReadError::Limit(_)), "{problem}");
    }
}

#[test]
fn a_sparse_member_is_read_with_its_holes() {
    let object = fixture("v6.co");
    let library = host(&[(".data", Some(&[0; 5000])), (".rodata", Some(&object))]);
    for version in ["0.0", "0.1", "1.0"] {
        let package = sparse_tar("lib/libk.so", &[&library[..], &[0; 2000]].concat(), version);
        assert_eq!(launches(read(&package)), ["lib/libk.so null 128"], "{version}");
        assert_eq!(images(&package), std::slice::from_ref(&object));
    }
}

#[test]
fn a_bad_map_of_holes_hides_no_other_member() {
    let object = fixture("v6.co");
    let sparse = patched(sparse_tar("bad.co", &object, "1.0"), 3 * 512, b"x");
    let package = [&sparse[..sparse.len() - 1024], &tar(&[("good.co", &object)])].concat();
    read(&package).exits(2).says("input > bad.co: damaged").prints("good.co");
}

#[test]
fn a_tar_file_without_a_magic_is_known_by_its_checksum() {
    let mut header = tar::Header::new_old();
    let object = fixture("v6.co");
    header.set_path("k.co").unwrap();
    header.set_size(object.len() as u64);
    header.set_cksum();
    let mut builder = tar::Builder::new(Vec::new());
    builder.append(&header, &object[..]).unwrap();
    assert_eq!(launches(read(&builder.into_inner().unwrap())), ["k.co null 128"]);
}

#[test]
fn a_hard_link_counts_as_it_would_unpacked() {
    let (object, sidecar) = (fixture("triton.hsaco"), fixture("triton.json"));
    let library = host(&[(".rodata", Some(&fixture("v6.co")))]);
    let tarball = tar_of_kinds(&[
        (b'0', "a.hsaco", &object),
        (b'0', "a.json", &sidecar),
        (b'1', "b.hsaco", b"a.hsaco"),
        (b'0', "b.json", br#"{"shared": 64, "num_warps": 2}"#),
        (b'1', "c.json", b"a.json"),
        (b'1', "c.hsaco", b"a.hsaco"),
        (b'2', "sub/d.json", b"../b.json"),
        (b'1', "sub/d.hsaco", b"a.hsaco"),
        (b'0', "libk.so", &library),
        (b'1', "libk.so.1", b"libk.so"),
        (b'2', "libk.so.2", b"libk.so"),
    ]);
    let expected = [
        "a.hsaco 32768 512",
        "b.hsaco 64 128",
        "c.hsaco 32768 512",
        "libk.so null 128",
        "libk.so.1 null 128",
        "sub/d.hsaco 64 128",
    ];
    for package in [gzip(&tarball), tarball.clone()] {
        assert_eq!(launches(read(&package)), expected);
        assert_eq!(launches(piped(&package)), expected);
    }
    assert_eq!(images(&zip(&[("inner.tar.gz", &gzip(&tarball))])).len(), expected.len());
    let tree = folder(&[("k.tar", &tarball)]);
    let without = isa_info_in(
        &tree,
        &["k.tar", "-f", "json", "--exclude", "*.hsaco", "--exclude", "libk.so"],
    );
    assert_eq!(launches(without), ["libk.so.1 null 128"]);

    let members = [("./a.hsaco", &object[..]), ("./b.hsaco", &object), ("./b.json", &sidecar)];
    let in_header = members.map(|(name, content)| (&name[2..], content));
    for package in [rpm(&gzip(&cpio(&members))), rpm_6(&in_header)] {
        assert_eq!(launches(piped(&package)), ["./a.hsaco null 512", "./b.hsaco 32768 512"]);
        assert_eq!(images(&package), [object.clone(), object.clone()]);
    }
}

#[test]
fn a_hard_link_to_a_large_member_is_read_again_or_else_named() {
    let library =
        host(&[(".data", Some(&vec![1; 17 << 20])), (".rodata", Some(&fixture("v6.co")))]);
    let package = zstd(&tar_of_kinds(&[(b'0', "a.so", &library), (b'1', "b.so", b"a.so")]));
    assert_eq!(launches(read(&package)), ["a.so null 128", "b.so null 128"]);
    assert_eq!(images(&package), [fixture("v6.co"), fixture("v6.co")]);
    piped(&package).exits(0).says("b.so: hard link to an earlier member of a pipe: not checked");
}

#[test]
fn sidecars_may_come_in_any_order_and_at_any_distance() {
    // Together they are more than is kept in memory.
    let object = [fixture("triton.hsaco"), vec![0; 1 << 20]].concat();
    let names = |suffix: &str| (0..40).map(|n| format!("{n:02}/k.{suffix}")).collect::<Vec<_>>();
    let (objects, sidecars) = (names("hsaco"), names("json"));
    let texts: Vec<_> = (0..40).map(|n| format!(r#"{{"shared": {n}, "num_warps": 1}}"#)).collect();
    let mut members: Vec<_> = objects.iter().map(|name| (&**name, &object[..])).collect();
    members
        .extend(sidecars.iter().zip(&texts).rev().map(|(name, text)| (&**name, text.as_bytes())));
    let expected: Vec<_> = (0..40).map(|n| format!("{n:02}/k.hsaco {n} 64")).collect();
    assert_eq!(launches(piped(&tar(&members))), expected);

    let tree = folder(&[("k.tar", &tar(&members))]);
    let mut without_room = crate::support::command();
    without_room.current_dir(&tree).arg("k.tar").env("TMPDIR", "absent").env("TMP", "absent");
    Run::of(&mut without_room).exits(2).says("to wait for its sidecar 39/k.json");
}

#[test]
fn a_lost_sidecar_is_no_improvement() {
    let (object, sidecar) = (fixture("triton.hsaco"), fixture("triton.json"));
    let tree =
        folder(&[("old/k.hsaco", &object), ("old/k.json", &sidecar), ("new/k.hsaco", &object)]);
    let run = isa_info_in(&tree, &["diff", "old", "new"]).exits(0);
    assert!(!run.stdout.contains("better"), "{}", run.stdout);
}

#[test]
fn a_link_that_leads_out_of_an_archive_is_named() {
    let links = [
        ("view/lib64", "lib"),
        ("view/bin/through.co", "../lib64/k.co"),
        ("view/absolute.co", "/view/bin/through.co"),
        ("view/log", "/dev/null"),
        ("view/lib/libblas.so", "/nix/store/blas/lib/libblas.so"),
        ("view/above", "../../view"),
        ("view/loop", "loop"),
    ];
    let object = fixture("v6.co");
    let mut members = Vec::from_iter(links.map(|(name, target)| (b'2', name, target.as_bytes())));
    members.push((b'0', "./view/lib/k.co", &object));
    let mut zipped = ::zip::ZipWriter::new(std::io::Cursor::new(Vec::new()));
    let options = ::zip::write::SimpleFileOptions::default();
    links.iter().for_each(|(name, target)| zipped.add_symlink(*name, *target, options).unwrap());
    zipped.start_file("view/lib/k.co", options).unwrap();
    std::io::Write::write_all(&mut zipped, &object).unwrap();
    let tarred = tar_of_kinds(&members);
    let tree = folder(&[
        ("v.tar", &tarred),
        ("v.zip", &zipped.finish().unwrap().into_inner()),
        ("v.deb", &ar(&[("debian-binary", b"2.0\n"), ("data.tar", &tarred)])),
    ]);
    for archive in ["v.tar", "v.zip"] {
        isa_info_in(&tree, &[archive]).exits(0).says("dangling symbolic link in 3 places");
        let lint = ["lint", archive, "--deny=warnings", "--exclude=above", "--exclude=loop"];
        isa_info_in(&tree, &lint).exits(1).prints("view/lib/libblas.so");
        isa_info_in(&tree, &[&lint[..], &["--exclude=libblas.so"]].concat()).exits(0);
    }
    isa_info_in(&tree, &["lint", "v.deb", "--deny=warnings"]).exits(0);
}

#[test]
fn an_encrypted_zip_is_one_finding() {
    let mut bytes = stored_zip(&[("a", b"secret"), ("b", b"secret")]);
    for at in 0..bytes.len() {
        if bytes[at..].starts_with(b"PK\x01\x02") {
            bytes[at + 8] |= 1;
        }
    }
    let tree = folder(&[("k.co", &fixture("v6.co")), ("data.zip", &bytes)]);
    isa_info_in(&tree, &["lint", "."]).exits(0).prints("data.zip\n").says(": 1 warning");
}

#[test]
fn what_is_not_opened_is_named_as_not_checked() {
    let at = |offset: usize, magic: &[u8]| [&vec![0; offset][..], magic, &[1; 100]].concat();
    let database = |table: &[u8]| patched(at(8000, table), 0, b"SQLite format 3\0");
    for (bytes, what) in [
        (database(b"CREATE TABLE `kern_db`"), "MIOpen kernel database"),
        (bzip2(&database(b"CREATE TABLE `kern_db`")), "MIOpen kernel database"),
        (zip_with_method(1, 0, b"secret secret secret", 8), "encrypted zip member"),
        (zip_with_method(0, 9, b"deflate64", 20), "zip member with an unusual compression"),
        (at(0, b"7z\xbc\xaf\x27\x1c"), "7z archive"),
        (tar(&[("k.rar", &at(0, b"Rar!\x1a\x07\x01\0"))]), "RAR archive"),
        (at(0, b"\x04\x22\x4d\x18"), "LZ4"),
        (rpm(b"\x5d\0\0\x80\0\xff\xff\xff\xff\xff\xff\xff\xff\0\x18"), "LZMA"),
        (at(0, b"hsqs"), "file system image"),
        (at(0x8000, b"\x01CD001\x01"), "file system image"),
        (b"#!/bin/sh\n# This script was generated using Makeself 2.5".to_vec(), "self-extracting"),
        (
            [&b"#!/bin/sh\ntail -n+3 $0 | tar xz; exit\n"[..], &gzip(b"k")].concat(),
            "self-extracting",
        ),
        (host(&[("pydata", Some(&[1; 100]))]), "self-extracting"),
    ] {
        let tree = folder(&[("library.so", &fixture("library.so")), ("other", &bytes)]);
        isa_info_in(&tree, &["kernels", "other"]).exits(3).says(what).says("not checked");
        isa_info_in(&tree, &["compat", ".", "--device", "gfx90a"]).exits(0).says(what);
        isa_info_in(&tree, &["lint", "."]).exits(0).prints(what).prints("not-checked");
        isa_info_in(&tree, &["lint", ".", "--deny", "warnings"]).exits(1);
        isa_info_in(&tree, &["lint", ".", "--deny", "warnings", "--exclude", "other"]).exits(0);
    }
    let tree = folder(&[
        ("k.co", &fixture("v6.co")),
        ("other.db", &database(b"CREATE TABLE users")),
        ("text", b"BZh9 070701"),
    ]);
    assert_eq!(isa_info_in(&tree, &["kernels", "."]).exits(0).stderr, "");
}
