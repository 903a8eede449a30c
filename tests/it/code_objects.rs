//! Bare code objects. The expected figures are those that the fixtures' sources ask for.

use isa_info::code_object::{Depth, Pattern, demangle};
use serde_json::{Value, json};

use crate::build::{find, fixture, folder, patched, replaced};
use crate::support::{isa_info, isa_info_in, rows};

fn kernel(file: &str, options: &[&str]) -> Value {
    isa_info(&[&["kernels", file, "--format", "json"], options].concat()).exits(0).json()["kernels"]
        [0]
    .take()
}

fn kernel_of(bytes: &[u8]) -> Value {
    isa_info_in(folder(&[("k.co", bytes)]), &["k.co", "--format", "json"]).exits(0).json()["kernels"][0].take()
}

#[track_caller]
fn assert_has(record: &Value, expected: Value) {
    for (field, value) in expected.as_object().unwrap() {
        assert_eq!(record.get(field), Some(value), "{field} of {record}");
    }
}

#[test]
fn every_version_gives_the_kernel_of_the_source() {
    for (file, version, target) in [
        ("v2.co", 2, "gfx900:xnack+"),
        ("v3.co", 3, "gfx900:xnack+"),
        ("v4.co", 4, "gfx90a:xnack-"),
        ("v5.co", 5, "gfx90a:xnack-"),
        ("v6.co", 6, "gfx90a:xnack-"),
        ("no-sections.co", 6, "gfx90a:xnack-"),
        ("relocatable.o", 6, "gfx942"),
        ("generic.co", 6, "gfx11-generic"),
    ] {
        let record = kernel(file, &[]);
        assert_has(
            &record,
            json!({ "file": file, "name": "scale", "code_object_version": version, "target": target }),
        );
        assert_has(
            &record,
            json!({ "lds_bytes": 1024 * 4, "workgroup_size": 16 * 8, "workgroup_size_source": "required" }),
        );
        assert!(
            record["code_bytes"].as_u64().is_some_and(|size| (32..256).contains(&size)),
            "{record}"
        );
    }
}

#[test]
fn the_notes_of_all_linked_objects_are_joined() {
    let json = isa_info(&["two-notes.co", "--format", "json"]).exits(0).json();
    assert_eq!(rows(&json["kernels"], &["name", "max_workgroup_size"]), ["scale 128", "second 64"]);
}

#[test]
fn agprs_count_once() {
    // v0 to v4 round up to 8, and a0 to a127 follow: 512 / 136 is 3.
    assert_has(
        &kernel("agprs.co", &[]),
        json!({ "vgpr_count": 136, "agpr_count": 128, "allocated_vgprs": 136, "waves_per_simd": 3 }),
    );
}

#[test]
fn the_descriptor_gives_the_wave_size_and_the_mode() {
    // 128 work-items are two waves, and a CU has 32 slots and 16 barriers.
    assert_has(
        &kernel("wave64-cu-mode.co", &[]),
        json!({ "wave_size": 64, "workgroups": 16, "allocated_sgprs": null }),
    );
    // 32 waves of 192 VGPRs fill a WGP's four SIMDs of 1536.
    assert_has(
        &kernel("wide.co", &[]),
        json!({ "wave_size": 32, "workgroups": 1, "waves_per_simd": 8 }),
    );
}

#[test]
fn padding_that_mirrors_the_lds_is_not_blamed() {
    let options = ["--target", "gfx90a", "--kernel", "transpose<double*"];
    let record = kernel("library.so", &options);
    assert_has(
        &record,
        json!({ "lds_bytes": 64 * 64 * 8, "waves_per_simd": 2, "registers_padded": true, "causes": ["lds"] }),
    );
    assert_eq!(record["limiters"], json!(["vgprs", "lds"]));
    let table = isa_info(&[&["library.so"][..], &options].concat()).exits(0).stdout;
    assert!(table.contains("LDS  ") && !table.contains("VGPRs"), "{table}");
}

#[test]
fn padding_that_costs_waves_is_blamed() {
    assert_has(
        &kernel("waves-per-eu.co", &[]),
        json!({ "vgpr_count": 32, "waves_per_simd": 2, "causes": [] }),
    );
    isa_info(&["waves-per-eu.co", "--explain"]).exits(0).prints("amdgpu_waves_per_eu");
}

#[test]
fn the_work_group_size_comes_from_the_first_source_that_applies() {
    let size = |file, options: &[&str]| {
        rows(&json!([kernel(file, options)]), &["workgroup_size", "workgroup_size_source"])
            .remove(0)
    };
    let stated = ["--workgroup-size", "8x8"];
    assert_eq!(size("v6.co", &stated), "128 required");
    assert_eq!(size("triton.hsaco", &stated), "512 sidecar");
    assert_eq!(size("agprs.co", &stated), "64 option");
    assert_eq!(size("agprs.co", &[]), "256 bound");
    assert_eq!(size("plain.hipfb", &[]), "256 assumed");
}

#[test]
fn an_assumed_size_also_gives_the_best() {
    // Two groups fit in 64 KiB: 8 waves at 256 work-items, 32 at 1024.
    let record = kernel("plain.hipfb", &["--target", "gfx90a", "--dynamic-lds", "32k"]);
    assert_has(
        &record,
        json!({ "dynamic_lds_bytes": 32768, "waves_per_simd": 2, "best_waves_per_simd": 8 }),
    );
}

#[test]
fn a_size_above_the_bound_cannot_launch() {
    let record = kernel("agprs.co", &["--workgroup-size", "512"]);
    assert_has(
        &record,
        json!({ "waves_per_simd": 0, "launch_error": "512 work-items exceed the kernel's bound of 256" }),
    );
}

#[test]
fn an_unknown_processor_keeps_its_kernels() {
    let record = kernel_of(&patched(fixture("v6.co"), 48, &[0x7e]));
    assert_has(
        &record,
        json!({ "name": "scale", "lds_bytes": 4096, "elf_machine": 0x7e, "processor": null, "wave_size": 64 }),
    );
    assert_has(
        &record,
        json!({ "waves_per_simd": null, "limiters": null, "allocated_vgprs": null, "llvm_waves_per_simd": null }),
    );
}

#[test]
fn features_come_from_the_flags() {
    assert_eq!(
        kernel_of(&patched(fixture("v6.co"), 49, &[0b1110]))["target"],
        "gfx90a:sramecc+:xnack-"
    );
    assert_eq!(kernel_of(&patched(fixture("v6.co"), 49, &[0b0101]))["target"], "gfx90a");
    assert_eq!(
        kernel_of(&patched(fixture("v3.co"), 48, &[0x2f, 0b10]))["target"],
        "gfx906:sramecc+:xnack-"
    );
}

#[test]
fn the_oldest_objects_name_their_processor_in_a_note() {
    assert_eq!(kernel_of(&patched(fixture("v2.co"), 48, &[0, 0]))["target"], "gfx900:xnack+");
}

#[test]
fn an_absent_count_is_unknown() {
    let record = kernel_of(&replaced(fixture("v6.co"), b".vgpr_spill_count", b".some_future_key_"));
    assert_has(
        &record,
        json!({ "vgpr_spills": null, "sgpr_spills": 0, "dynamic_lds_bytes": null }),
    );
}

#[test]
fn a_kernel_without_metadata_is_found_by_its_descriptor() {
    let record = kernel_of(&replaced(fixture("agprs.co"), b"amdhsa.kernels", b"amdhsa.nothing"));
    assert_has(
        &record,
        json!({ "name": "matrix", "vgpr_count": null, "allocated_vgprs": 136, "waves_per_simd": 3 }),
    );
}

#[test]
fn a_kernel_without_a_descriptor_is_listed_and_reported() {
    let object = fixture("v6.co");
    let broken = patched(object.clone(), find(&object, b"scale.kd"), b"other");
    let run = isa_info_in(folder(&[("k.co", &broken)]), &["k.co", "--format", "json"])
        .exits(2)
        .says("has no descriptor");
    assert_has(&run.json()["kernels"][0], json!({ "name": "scale", "waves_per_simd": null }));
}

#[test]
fn calls_and_hostcalls_are_seen_at_every_depth() {
    for depth in [Depth::Kernels, Depth::Details] {
        let inventory = isa_info::scan::Scanner::new()
            .depth(depth)
            .scan([crate::support::fixtures().join("troubled.hipfb")]);
        let kernels = &inventory.objects[0].code.kernels;
        let find =
            |name| kernels.iter().find(|kernel| demangle(&kernel.name).name() == name).unwrap();
        assert!(find("hostcall").uses_hostcall && !find("spills").uses_hostcall);
        assert_eq!(
            [find("indirect_call"), find("spills")].map(|kernel| kernel.uses_dynamic_stack),
            [Some(true), Some(false)]
        );
    }
}

#[test]
fn reading_a_file_gives_its_kernels_or_an_error() {
    let inventory = isa_info::read(crate::support::fixtures().join("v6.co")).unwrap();
    assert_eq!(&*inventory.kernels().next().unwrap().name, "scale");
    assert!(isa_info::read("absent.so").unwrap_err().to_string().starts_with("absent.so: "));
}

#[test]
fn a_kernel_is_found_by_the_name_that_it_is_listed_under() {
    let renamed = replaced(fixture("v6.co"), b".name\xa5scale", b".name\xa5other");
    let tree = folder(&[("k.co", &renamed)]);
    let json = isa_info_in(&tree, &["k.co", "-k", "other", "-f", "json"]).exits(0).json();
    assert_has(&json["kernels"][0], json!({ "name": "other", "waves_per_simd": 8 }));
    let inventory = isa_info::read(tree.path()).unwrap();
    assert_eq!(inventory.objects[0].code.kernels[0].symbol(), "scale");
}

#[test]
fn a_pattern_covers_the_whole_name_in_any_of_its_forms() {
    let name = "_ZN2ns4gemmINS_3vecIfEELj256EEEvPT_";
    for pattern in [
        name,
        "*",
        "*gemm*",
        "ns::gemm<*>",
        "ns::gemm<ns::vec<float>, 25?u>",
        "void ns::gemm<*>",
        "ns::gemm<*>(*)",
        "*float*",
    ] {
        assert!(Pattern::new(pattern).matches(name), "{pattern}");
    }
    for pattern in ["gemm", "ns::gemm", "gemm<*>", "_ZN2ns4gemm*", "*double*", "[n]s::*"] {
        assert!(!Pattern::new(pattern).matches(name), "{pattern}");
    }
    assert!(Pattern::new("f<a<int> >").matches("_Z1fI1aIiEEvv"));
}

#[test]
fn a_pointer_to_a_member_type_reads_as_c_plus_plus() {
    assert_eq!(
        demangle("_Z1fI1aEvPKNT_4typeERNS1_4sizeE").signature(),
        "void f<a>(a::type const*, a::size&)"
    );
}

#[test]
fn names_lose_detail_until_they_fit() {
    let name = demangle("_ZN2ns4gemmINS_3vecINS_4pairIffEEEELj256EEEvPT_");
    assert_eq!(name.shortened(80), "ns::gemm<ns::vec<ns::pair<float, float>>, 256u>");
    assert_eq!(name.shortened(40), "ns::gemm<vec<pair<float, float>>, 256u>");
    assert_eq!(name.shortened(26), "ns::gemm<vec<…>, 256u>");
    assert_eq!(name.shortened(18), "gemm<vec<…>, 256u>");
    assert_eq!(name.shortened(9), "gemm<vec…");
}

#[test]
fn a_name_that_would_explode_stays_mangled() {
    // Each parameter is a pair of two of the one before: 2^30 in all.
    let digits = "0123456789ABCDEFGHIJKLMNOPQRST";
    let name: String = ["_Z1f1pIiiE".into()]
        .into_iter()
        .chain(digits.chars().map(|n| format!("S_IS{n}_S{n}_E")))
        .collect();
    assert_eq!(demangle(&name).signature(), name);
    assert_eq!(demangle(&name[..20]).signature(), "f(p<int, int>, p<p<int, int>, p<int, int>>)");
    let ambiguous = format!("_ZN1a{}i{}Ev", "cvT_I".repeat(22), "E".repeat(22));
    assert_eq!(demangle(&ambiguous).signature(), ambiguous);
    let deep = format!("_Z1f{}i", "P".repeat(50_000));
    assert_eq!(demangle(&deep).signature(), deep);
}
