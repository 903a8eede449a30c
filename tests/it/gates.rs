//! Ways in which a change could slip past `lint`, `diff` or `compat`.

use tempfile::TempDir;

use crate::build::{
    bundle, code_objects, fixture, folder, kpack, patched, replaced, split_library, zip,
};
use crate::support::{Run, isa_info_in};

const GFX1100: u8 = 0x41;
const GFX11_GENERIC: u8 = 0x54;

fn run(tree: &TempDir, line: &str) -> Run {
    isa_info_in(tree, &line.split(' ').collect::<Vec<_>>())
}

#[test]
fn a_baseline_does_not_excuse_a_launch_that_was_stated_later() {
    let tree = folder(&[("k.co", &fixture("agprs.co"))]);
    run(&tree, "baseline k.co -o base").exits(0);
    run(&tree, "lint k.co --baseline base --workgroup-size 512").exits(1).prints("cannot-launch");
}

#[test]
fn a_move_to_a_generic_target_is_judged_on_the_chip() {
    let [lean, heavy] = ["before", "after"]
        .map(|name| code_objects(&format!("stencil-{name}.hipfb"), "gfx1100").remove(0));
    let generic = |object: &[u8]| patched(object.into(), 48, &[GFX11_GENERIC, 0, 0, 1]);
    assert_eq!(lean[48], GFX1100);
    let tree = folder(&[("own", &lean), ("same", &generic(&lean)), ("worse", &generic(&heavy))]);
    // 84 VGPRs give 10 waves on the generic target's smallest member, and still 16 on gfx1100.
    run(&tree, "diff own same --fail-on-regression").exits(0);
    run(&tree, "diff own same --fail-on-regression --target gfx1100").exits(0);
    run(&tree, "diff own worse --fail-on-regression").exits(1).prints("waves 16 -> 10");
    run(&tree, "baseline own -o base").exits(0);
    run(&tree, "lint worse --baseline base").exits(1).prints("waves 16 -> 10");
}

#[test]
fn a_kernel_that_gains_a_parameter_is_still_held_to_its_baseline() {
    let tree = folder(&[
        ("old", &fixture("stencil-before.hipfb")),
        ("new.hipfb", &fixture("stencil-after.hipfb")),
    ]);
    run(&tree, "baseline old -o base --target gfx90a").exits(0);
    let path = run(&tree, "extract new.hipfb --target gfx90a -o out").exits(0).stdout;
    let renamed = replaced(
        std::fs::read(tree.path().join(path.trim_end())).unwrap(),
        b"stencilEPf",
        b"stencilEPd",
    );
    std::fs::write(tree.path().join("new"), renamed).unwrap();
    run(&tree, "lint new --baseline base")
        .exits(1)
        .prints("waves 5 -> 3")
        .prints("likely a rename");
}

#[test]
fn diff_takes_the_launch_from_the_config() {
    let config = b"[[launch]]\nkernel = '*'\ndynamic-lds = '64k'\n";
    let tree = folder(&[
        ("old", &fixture("stencil-before.hipfb")),
        ("new", &fixture("stencil-after.hipfb")),
        ("isa-info.toml", config),
    ]);
    // The LDS allows one work-group with either register count.
    run(&tree, "diff old new --fail-on-regression").exits(0);
}

#[cfg(unix)]
#[test]
fn a_link_that_leads_nowhere_is_reported() {
    let tree = folder(&[("build/k.co", &fixture("v6.co"))]);
    std::os::unix::fs::symlink("k.co", tree.path().join("build/alias.co")).unwrap();
    assert_eq!(run(&tree, "kernels build").exits(0).stderr, "");
    std::os::unix::fs::symlink("../elsewhere.co", tree.path().join("build/link.co")).unwrap();
    run(&tree, "lint build").exits(0).prints("build/link.co");
    for line in ["kernels build", "compat build --device gfx90a", "diff build build"] {
        run(&tree, line).exits(0).says("build/link.co");
    }
}

#[test]
fn loose_assembly_meets_no_required_target() {
    let tree = folder(&[("k.co", &fixture("v6.co")), ("left-over.s", &fixture("scale.s"))]);
    run(&tree, "lint . --require-target gfx942").exits(1).prints("missing-target");
}

#[test]
fn spirv_can_be_required() {
    let tree = folder(&[
        ("without", &fixture("stencil.o")),
        ("with", &bundle(&[("gfx90a", &fixture("v6.co")), ("amdgcnspirv", b"\x03\x02\x23\x07")])),
    ]);
    run(&tree, "lint with --require-target gfx90a;amdgcnspirv").exits(0);
    run(&tree, "lint without --require-target gfx90a;amdgcnspirv")
        .exits(1)
        .prints("--offload-arch=amdgcnspirv");
    run(&tree, "show spirv64-amd-amdhsa--amdgcnspirv").exits(2).says("SPIR-V");
}

#[test]
fn a_filter_does_not_weaken_a_requirement_or_a_verdict() {
    let both = bundle(&[("gfx90a", &fixture("v5.co")), ("gfx11-generic", &fixture("generic.co"))]);
    let tree = folder(&[("both", &both), ("split.so", &split_library("k", &["k.kpack"]))]);
    run(&tree, "lint both --rocm 6.2 --require-target gfx1100 --target gfx90a").exits(1);
    run(&tree, "compat split.so --device gfx1100 --kernel *").exits(1);
}

#[test]
fn one_loose_object_that_is_too_new_is_enough() {
    run(
        &folder(&[("a.co", &fixture("v5.co")), ("b.co", &fixture("v6.co"))]),
        "compat . --device gfx90a --rocm 5.7",
    )
    .exits(1)
    .prints("v6");
}

#[test]
fn a_target_filter_keeps_the_generic_code_that_it_runs() {
    let tree = folder(&[("k", &fixture("generic-after.hipfb"))]);
    for command in
        ["kernels k", "inspect k", "extract k -o out", "baseline k -o -", "compat k -d gfx1100"]
    {
        let run =
            run(&tree, &format!("{command} --target gfx1100")).exits(0).prints("gfx11-generic");
        assert!(!run.stdout.contains("gfx90a"), "{command}");
    }
    run(&tree, "lint k --target gfx1100 --min-waves 16").exits(1).prints("gfx11-generic");
}

#[test]
fn a_filter_counts_a_shared_archive_once() {
    let library = split_library("k.so", &["k.kpack"]);
    let archive = kpack(&[("k.so", "gfx90a", &fixture("v6.co"))], false);
    let tree = folder(&[(
        "k.zip",
        &zip(&[("a/k.so", &library), ("b/k.so", &library), ("k.kpack", &archive)]),
    )]);
    run(&tree, "compat k.zip -d gfx1030 --target gfx1030")
        .exits(3)
        .says("no code for gfx1030 in k.zip; there is gfx90a");
}

#[test]
fn a_budget_that_is_turned_off_says_so() {
    let tree = folder(&[("k.co", &fixture("agprs.co"))]);
    run(&tree, "lint k.co -A all --min-waves 8").exits(0).says("no budget was checked");
}

#[test]
fn a_generic_target_is_no_device() {
    let tree = folder(&[("k.co", &fixture("generic.co"))]);
    for command in ["kernels", "compat"] {
        run(&tree, &format!("{command} k.co --device gfx11-generic")).exits(2).says("not a GPU");
    }
}

#[test]
fn vgprs_mean_one_thing() {
    // agprs.co has 5 VGPRs, rounded up to 8, and 128 AGPRs; the stencil has 84 VGPRs.
    let config = b"[[budget]]\nmax-vgprs = 80";
    let tree = folder(&[
        ("a.co", &fixture("agprs.co")),
        ("b", &fixture("stencil.o")),
        ("isa-info.toml", config),
    ]);
    run(&tree, "kernels . --sort vgprs -n 1").exits(0).prints("heat::stencil");
    run(&tree, "kernels . --sort registers -n 1").exits(0).prints("matrix");
    run(&tree, "lint .")
        .exits(1)
        .prints("136 vector registers (VGPRs and AGPRs), over")
        .prints("84 VGPRs, over");
}
