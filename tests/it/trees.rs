//! What a kernel and a binary are between builds, and baselines that several binaries share.

use isa_info::Request;
use isa_info::lint::Linter;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::build::{ar, bundle, fixture, zip};
use crate::support::rows;
use crate::tree::Weight::{Heavy, Lean};
use crate::tree::{BOTH, Tree, code_object, code_object_named, library};

#[test]
fn identical_copies_are_one_line_and_one_finding() {
    let (tree, spiller) = (Tree::new(), fixture("troubled.hipfb"));
    tree.put("build/a.o build/app build/libk.so.1.0 install/libk.so", &spiller);
    tree.put("build/libk.a", ar(&[("a.o", &spiller)]));
    let json = tree.run("lint build install --no-config -k spills -f json").exits(0).json();
    assert_eq!(
        rows(&json["findings"], &["rule", "file", "place_count"]),
        ["vgpr-spill build/app 5"]
    );
    assert_eq!(
        json["findings"][0]["places"][4],
        serde_json::json!({"file": "build/libk.a", "member": "a.o"})
    );
    tree.run("lint build install --no-config").prints(" --> build/app, build/libk.so.1.0, ");

    tree.run("baseline build install").exits(0).says("4 kernels in base: 4 added");
    assert_eq!((tree.lines().len(), tree.sections()), (4, vec!["libk.so libk.a app".into()]));
    tree.put("build/new-test", &spiller);
    tree.run("lint build -D warnings").exits(0).says("4 kernels in 20 copies").says("4 known");
    tree.run("diff base build").prints("4 kernels: 4 unchanged");
    assert_eq!(tree.run("kernels build -f jsonl").stdout.lines().count(), 20);
}

#[test]
fn a_wheel_and_its_folder_give_the_same() {
    let files =
        ["troubled.hipfb", "troubled.hipfb", "library.so", "spirv.o", "spirv.o"].map(fixture);
    let members = Vec::from_iter(
        ["a/x.so", "b/x.so", "y.so", "s.o", "t.o"].into_iter().zip(files.iter().map(|it| &it[..])),
    );
    let tree = Tree::new();
    tree.put("k.whl", zip(&members));
    for (name, bytes) in &members {
        tree.put(&format!("k/{name}"), bytes);
    }
    let [packed, unpacked] = ["k.whl", "k"].map(|input| {
        let json =
            tree.run(&format!("lint {input} --no-config --require-target gfx942 -f json")).json();
        let baseline = tree.run(&format!("baseline {input} -o -")).exits(0).stdout;
        (rows(&json["findings"], &["rule", "kernel"]), json["summary"].clone(), baseline)
    });
    assert_eq!(packed, unpacked);
}

#[test]
fn a_stale_copy_hides_neither_a_worse_one_nor_a_lost_target() {
    let stale = library(&[("k", Lean)], BOTH);
    for fresh in
        ["build/k.o", "build/libk.so", "build/libk.so.2", "build/app", "build/other/libk.so"]
    {
        let tree = Tree::new();
        tree.put("build/k.o build/libk.so build/lib/libk.so.1", &stale)
            .run("baseline build")
            .exits(0);
        tree.put("old/k.o old/libk.so old/lib/libk.so.1", &stale);
        for (content, says) in [
            (library(&[("k", Heavy)], BOTH), "waves 5 -> 3"),
            (library(&[("k", Lean)], &["gfx90a"]), "gfx1100 is lost"),
        ] {
            tree.put(fresh, content);
            tree.run("lint build").exits(1).prints(says).prints(&format!("--> {fresh}\n"));
            for old in ["base", "old"] {
                tree.run(&format!("diff {old} build --fail-on-regression"))
                    .exits(1)
                    .prints(says)
                    .prints(fresh);
            }
        }
        tree.run("lint build --accept").exits(0);
        tree.run("lint build").exits(0);
    }
}

#[test]
fn one_of_two_copies_in_a_library_gets_worse() {
    let tree = Tree::new();
    tree.put("libk.so", library(&[("k", Lean), ("k", Lean)], BOTH))
        .run("baseline libk.so")
        .exits(0);
    tree.put("libk.so", library(&[("k", Lean), ("k", Heavy)], BOTH)).run("lint libk.so").exits(1);
    tree.run("lint libk.so --accept").exits(0);
    tree.put("libk.so", library(&[("k", Heavy), ("k", Heavy)], BOTH)).run("lint libk.so").exits(1);
}

#[test]
fn kernels_of_one_name_pair_within_their_binary() {
    let [lean, heavy] = [Lean, Heavy].map(|weight| library(&[("init", weight)], BOTH));
    for [a, b, later_a, later_b] in [
        ["a.o", "b.o", "a.o", "b.o"],
        ["a/k.o", "b/k.o", "a/k.o", "b/k.o"],
        ["liba.so.1.0", "libb.so.1.0", "lib/liba.so.2.1", "lib/libb.so"],
        ["liba-1.2.so", "b.cpython-311-x86_64-linux-gnu.so", "liba-1f7b8bcc.so", "b.abi3.so"],
        ["a-1.0.0", "b-1.0.0", "bin/a-2.0", "bin/b"],
    ] {
        // The two change places, so only their binaries tell that anything happened.
        let tree = Tree::new();
        tree.put(&format!("old/{a}"), &lean).put(&format!("old/{b}"), &heavy);
        tree.put(&format!("new/{later_a}"), &heavy).put(&format!("new/{later_b}"), &lean);
        tree.run("baseline old").exits(0);
        tree.run("diff old new --fail-on-regression").exits(1).prints("2 worse, 2 better");
        tree.run("lint new").exits(1).prints(&format!("--> new/{later_a}\n"));
        tree.run(&format!("lint new/{later_b}")).exits(0);
    }
    let tree = Tree::new();
    tree.put("libk.a", ar(&[("a.o", &lean), ("b.o", &heavy)])).run("baseline libk.a").exits(0);
    assert_eq!(tree.sections(), ["libk.a(a.o)", "libk.a(b.o)"]);
    tree.put("libk.a", ar(&[("a.o", &heavy), ("b.o", &lean)]));
    tree.run("lint libk.a").exits(1).prints("--> libk.a > a.o\n");
}

#[test]
fn an_object_that_is_not_linked_yet_is_held_to_its_own_library() {
    let tree = Tree::new();
    tree.put("build/a.o build/liba.so", library(&[("a", Lean), ("init", Lean)], BOTH));
    tree.put("build/b.o build/libb.so", library(&[("b", Lean), ("init", Heavy)], BOTH));
    tree.run("baseline build").exits(0);
    assert_eq!(tree.sections(), ["liba.so", "libb.so"]);
    tree.run("lint build").exits(0);
    // Not identical to the other library's kernel, and no costlier.
    let key = b".sgpr_count\x0a";
    let other = crate::build::replaced(
        library(&[("a", Lean), ("init", Heavy)], BOTH),
        key,
        b".sgpr_count\x09",
    );
    tree.put("build/a.o", other).run("lint build").exits(1).prints("--> build/a.o\n");
}

#[test]
fn what_the_compiler_makes_up_is_no_part_of_a_name() {
    for (old, new, shown) in [
        ("_ZL1kPf.intern.a1b2", "_ZL1kPf.intern.77ff", "k"),
        ("_ZL1kPf.llvm.123456", "_ZL1kPf.anon.0_1fa0", "k"),
        ("_ZL1kPf.__uniq.1234", "_ZL1kPf.static.ab.1", "k"),
        ("plain__intern__0a1b", "plain.intern.0a1b2c", "plain"),
    ] {
        let tree = Tree::new();
        tree.put("k.co", code_object_named(old, "gfx90a", Lean)).run("baseline k.co").exits(0);
        let recorded = tree.text("base");
        tree.put("k.co", code_object_named(new, "gfx90a", Lean)).run("baseline k.co").exits(0);
        assert_eq!(tree.text("base"), recorded);
        tree.put("k.co", code_object_named(new, "gfx90a", Heavy));
        for pattern in [shown, old] {
            tree.run(&format!("lint k.co -k {pattern}"))
                .exits(1)
                .prints(&format!("`{shown}` is worse"));
        }
    }
    let name = |mangled| isa_info::code_object::demangle(mangled).name().to_owned();
    assert_eq!(name("__omp_offloading_10302_2a0c9b_main_l12"), "__omp_offloading_main_l12");
    assert_eq!(name("_ZN5crate6kernel17h0123456789abcdefE"), "crate::kernel");
    assert_eq!(
        [name("fusion.12"), name("tile_16"), name(".intern.12")],
        ["fusion.12", "tile_16", ".intern.12"]
    );
}

/// Three libraries, of which only the last has gfx1100.
fn shared() -> Tree {
    let tree = Tree::new();
    tree.put("build/liba.so", library(&[("a", Lean), ("common", Lean)], &["gfx90a"]));
    tree.put("build/libb.so", library(&[("b", Lean), ("common", Lean)], &["gfx90a"]));
    tree.put("build/libc.so", library(&[("c", Lean), ("common", Lean)], BOTH));
    tree.run("baseline build").exits(0).says("6 added");
    tree
}

#[test]
fn one_library_is_judged_and_recorded_alone() {
    let tree = shared();
    tree.run("lint build/liba.so").exits(0).says("0 kernels not in the baseline");
    tree.run("diff base build/liba.so --fail-on-regression")
        .exits(0)
        .prints("have them: 4 kernels");
    tree.put("build/liba.so", library(&[("extra", Lean), ("common", Heavy)], &["gfx90a"]));
    let json = tree
        .run("baseline build/liba.so -f json")
        .exits(0)
        .says("1 added, 1 changed, 1 dropped; 5 others kept")
        .json();
    let named = |list: &str| rows(&json[list], &["name", "regression"]);
    assert_eq!(
        [named("added"), named("changed"), named("dropped")].concat(),
        ["_ZN4heat7extra__EPf false", "_ZN4heat7common_EPf true", "_ZN4heat7a______EPf false",]
    );
    assert_eq!(json["changed"][0]["changes"][0], "waves 5 -> 3");
    tree.run("lint build").exits(0);
    tree.put("build/libb.so", library(&[("b", Lean), ("common", Heavy)], &["gfx90a"]));
    tree.run("lint build/libb.so").exits(1);
    tree.run("baseline build/libb.so --replace").exits(0).says("5 dropped");
    assert_eq!(tree.sections(), ["libb.so"]);
}

#[test]
fn what_a_filter_leaves_out_stays() {
    for filter in ["-t gfx90a", "-k *common*", "--exclude libb.so"] {
        let tree = shared();
        let before = tree.text("base");
        let json = tree.run(&format!("baseline build {filter} -f json")).exits(0).json();
        assert_eq!((&json["written"], tree.text("base")), (&false.into(), before));
        tree.run(&format!("baseline build {filter} --replace")).exits(0);
        assert!(tree.lines().len() < 6, "{filter}");
    }
    let tree = shared();
    tree.put("build/libc.so", library(&[("c", Lean)], &["gfx90a"]));
    tree.run("lint build -t gfx1100").exits(3).prints("gfx1100 is lost");
}

#[test]
fn a_library_that_is_missing_from_the_whole_build_is_named() {
    let tree = shared();
    tree.remove("build/libc.so");
    tree.run("lint build").exits(0).says("targets that are not in the input, in libc.so");
}

#[test]
fn a_baseline_that_knows_no_kernel_passes_nothing() {
    let tree = shared();
    tree.put("libd.so", library(&[("d", Lean)], &["gfx90a"]));
    for options in ["-f human", "--allow-empty", "-A all"] {
        tree.run(&format!("lint libd.so {options}"))
            .exits(3)
            .says("nothing was compared")
            .says("ISA_INFO_ACCEPT=1");
    }
    tree.run("lint libd.so -f github").prints("nothing was compared; to accept");
    tree.run("diff base libd.so --fail-on-regression").exits(3);
    let json =
        tree.run("lint libd.so build -f json").exits(0).says("1 kernel not in the baseline").json();
    assert_eq!(json["not_in_baseline"], 1);
}

#[test]
fn files_for_each_target_are_one_binary() {
    for pattern in ["out/k_@.co", "out/@/k.co", "out/build-@/lib/k.hipfb"] {
        let tree = Tree::new();
        let path = |target: &str| pattern.replace('@', target);
        for target in BOTH {
            let object = code_object("k", target, Lean);
            tree.put(
                &path(target),
                if pattern.ends_with("co") { object } else { bundle(&[(target, &object)]) },
            );
            tree.run(&format!("lint {} --accept", path(target)))
                .exits(0)
                .says("1 added, 0 changed, 0 dropped");
        }
        assert_eq!(tree.text("base"), tree.run("baseline out -o -").stdout);
        tree.run(&format!("lint {}", path("gfx90a"))).exits(0);
        tree.run("lint out --exclude *gfx1100*").exits(0);
        tree.remove(&path("gfx1100"));
        tree.run("lint out").exits(1).prints("gfx1100 is lost");
        tree.run("lint out --accept").exits(0).says("1 dropped");
    }
}

#[test]
fn two_binaries_of_one_name_do_not_drop_each_other() {
    let tree = Tree::new();
    for name in ["a", "b"] {
        tree.put(&format!("target/{name}/out/kernels.o"), library(&[(name, Lean)], BOTH));
        tree.run(&format!("lint target/{name}/out/kernels.o --accept")).exits(0).says("0 dropped");
    }
    for name in ["a", "b"] {
        let path = format!("elsewhere/{name}/out/kernels.o");
        tree.put(&path, library(&[(name, Heavy)], BOTH)).run(&format!("lint {path}")).exits(1);
    }
    // With no namesake, the binary is the same and its kernels are new.
    let tree = Tree::new();
    tree.put("build/k.o", library(&[("a", Lean)], BOTH)).run("baseline build/k.o").exits(0);
    tree.put("build/k.o", library(&[("b", Lean)], BOTH))
        .run("baseline build/k.o")
        .says("2 dropped");
}

#[test]
fn objects_of_two_cmake_targets_are_two_binaries() {
    let tree = Tree::new();
    let path = |build, target| format!("{build}/CMakeFiles/{target}.dir/src/k.hip.o");
    for (target, weight) in [("single", Lean), ("double", Heavy)] {
        tree.put(&path("build", target), library(&[("k", weight)], BOTH));
        tree.run(&format!("lint {} --accept", path("build", target))).exits(0).says("0 changed");
    }
    assert_eq!(tree.sections(), ["double.dir/src/k.hip.o", "single.dir/src/k.hip.o"]);
    assert_eq!(tree.text("base"), tree.run("baseline build -o -").stdout);
    for (target, code) in [("single", 1), ("double", 0)] {
        tree.put(&path("ci", target), library(&[("k", Heavy)], BOTH));
        tree.run(&format!("lint {}", path("ci", target))).exits(code);
    }
}

#[test]
fn outputs_of_two_cargo_packages_are_two_binaries() {
    let tree = Tree::new();
    let path = |package, hash: u64| format!("target/build/{package}-{hash:016x}/out/kernels.o");
    // Each is built alone in a clean folder, so nothing on the disk tells of the other.
    for (package, weight) in [("fft-single", Lean), ("fft-double", Heavy)] {
        tree.put(&path(package, 1), library(&[("k", weight)], BOTH));
        tree.run(&format!("lint {} --accept", path(package, 1))).says("0 changed, 0 dropped");
        tree.remove(&path(package, 1));
    }
    assert_eq!(tree.sections(), ["fft-double-*/out/kernels.o", "fft-single-*/out/kernels.o"]);
    for (package, code) in [("fft-single", 1), ("fft-double", 0)] {
        tree.put(&path(package, 2), library(&[("k", Heavy)], BOTH));
        tree.run(&format!("lint {}", path(package, 2))).exits(code);
    }

    // A stale folder hides nothing beside it, and the two can be recorded.
    tree.put(&path("fft-single", 1), library(&[("k", Lean)], BOTH));
    tree.run("lint target").exits(1).prints(&format!("--> {}\n", path("fft-single", 2)));
    tree.put(&path("fft-single", 2), library(&[("k", Lean)], &["gfx90a"]));
    tree.run("lint target").exits(1).prints("gfx1100 is lost");
    tree.run("lint target --accept").exits(0);
    tree.run("lint target").exits(0);
}

#[test]
fn recording_names_a_namesake_whose_figures_it_replaces() {
    const NOTE: &str = "has the same name and the old figures";
    let tree = Tree::new();
    tree.put("single/libk.so", library(&[("k", Lean)], BOTH));
    tree.put("double/libk.so", library(&[("k", Heavy)], BOTH));
    tree.run("lint single/libk.so --accept").exits(0);
    tree.run("lint double/libk.so --accept").exits(0).says(NOTE).says("single");
    tree.run("baseline single/libk.so double/libk.so").exits(0);

    tree.put("single/libk.so", library(&[("k", Heavy)], BOTH)).run("lint single/libk.so").exits(1);
    tree.put("single/libk.so", library(&[("k", Lean)], BOTH));
    tree.put("double/libk.so", library(&[("k", Lean)], BOTH));
    let run = tree.run("lint double/libk.so --accept").exits(0).says("2 changed");
    assert!(!run.stderr.contains(NOTE), "{run:?}");
}

#[test]
fn a_namesake_in_another_binary_makes_no_loss_of_a_removal() {
    let tree = Tree::new();
    tree.put("old/liba.so", library(&[("a", Lean), ("init", Lean)], BOTH));
    tree.put(
        "old/libb.so new/libb.so new/b.o",
        library(&[("b", Lean), ("init", Heavy)], &["gfx90a"]),
    );
    tree.put("new/liba.so", library(&[("a", Lean)], BOTH)).run("baseline old").exits(0);
    tree.run("lint new").exits(0);
    tree.run("diff old new --fail-on-regression").exits(0).prints("2 removed");

    // A kernel that moves there does lose a target, and so does one that leaves a target's own file.
    tree.put("old/libb.so", library(&[("b", Lean)], &["gfx90a"]));
    tree.run("diff old new --fail-on-regression").exits(1).prints("1 lost target");
    let both = [("a", Lean), ("init", Lean)];
    tree.put("before/cdna.so after/cdna.so", library(&both, &["gfx90a"]));
    tree.put("before/rdna.so", library(&both, &["gfx1100"]));
    tree.put("after/rdna.so", library(&both[..1], &["gfx1100"]));
    tree.run("diff before after --fail-on-regression").exits(1).prints("1 lost target");
}

#[test]
fn a_new_target_is_held_only_to_the_same_kernel_in_another_binary() {
    for (on_gfx90a, code) in [(Heavy, 0), (Lean, 1)] {
        let tree = Tree::new();
        tree.put("build/liba.so", library(&[("init", Lean)], BOTH));
        let old = library(&[("init", on_gfx90a)], &["gfx90a"]);
        tree.put("build/libb.so", old).run("baseline build").exits(0);
        let objects = [("gfx90a", on_gfx90a), ("gfx1100", Heavy)]
            .map(|(target, weight)| code_object("init", target, weight));
        tree.put(
            "build/libb.so build/b.o",
            bundle(&[(BOTH[0], &objects[0]), (BOTH[1], &objects[1])]),
        );
        for input in ["build", "build/libb.so"] {
            tree.run(&format!("lint {input}")).exits(code);
        }
    }
}

#[test]
fn a_triton_cache_gains_configurations_and_a_stale_entry_hides_nothing() {
    let tree = Tree::new();
    let entry = |hash: &str, weight, shared: u32| {
        tree.put(&format!("cache/{hash}/k.hsaco"), code_object("k", "gfx90a", weight));
        tree.put(
            &format!("cache/{hash}/k.json"),
            format!(r#"{{"num_warps": 4, "shared": {shared}}}"#),
        );
    };
    entry("A", Lean, 0);
    tree.run("baseline cache").exits(0);
    entry("B", Heavy, 32768);
    tree.run("lint cache").exits(0).says("1 kernel not in the baseline");
    tree.run("baseline cache").says("1 added, 0 changed");
    entry("C", Heavy, 0);
    tree.run("lint cache").exits(1).prints("--> cache/C/k.hsaco\n");
    tree.run("baseline cache/C").exits(0).says("0 dropped");
}

#[test]
fn keys_of_a_later_release_outlive_an_update() {
    let tree = shared();
    let later = tree.text("base").replace(" cov=", " config=warps=4,stages=2 loop-spills=3 cov=");
    tree.put(
        "base",
        later.replace(
            "\nin libb.so\n",
            "\n# Reviewed.\nin libb.so\ngfx9900 waves=9@64 cov=7 mach=254 next\n",
        ),
    );
    tree.run("lint build/liba.so").exits(0);
    tree.put("build/liba.so", library(&[("a", Heavy), ("common", Lean)], &["gfx90a"]));
    tree.run("baseline build/liba.so --workgroup-size 64").exits(0);
    let (with, without): (Vec<_>, Vec<_>) =
        tree.lines().into_iter().partition(|it| it.contains("stages=2 loop-spills=3"));
    assert_eq!((with.len(), without.len()), (5, 2));
    assert!(without.contains(&"gfx9900 waves=9@64 cov=7 mach=254 next".into()));
    assert_eq!(with.iter().filter(|line| line.contains("@256")).count(), 4);
    assert!(tree.text("base").contains("# Reviewed."));
}

#[test]
fn an_update_resolves_a_merge_conflict_and_keeps_the_rest() {
    let tree = shared();
    let (sound, line) = (tree.text("base"), tree.lines().remove(0));
    let theirs = line.replace("vgprs=84", "vgprs=85");
    tree.put(
        "base",
        sound.replace(
            &line,
            &format!("<<<<<<< ours\n{line}\n||||||| base\nx\n=======\n{theirs}\n>>>>>>> theirs"),
        ),
    );
    tree.run("lint build/liba.so").exits(2).says("merge conflict").says("ISA_INFO_ACCEPT=1");
    tree.run("ISA_INFO_ACCEPT=1 lint build/liba.so").exits(0);
    assert_eq!(tree.text("base"), sound);
    // Other damage would lose entries.
    tree.put("base", &sound[..sound.len() - 40]);
    tree.run("baseline build/liba.so").exits(2).says("--replace");
}

/// Release 0.1.0 wrote it for library.so, stencil.o and troubled.hipfb. Never write it again.
const RELEASED: &str = include_str!("../data/baseline-v1-copies.txt");

#[test]
fn version_1_gates_as_before_and_loses_nothing_to_an_update() {
    let tree = Tree::new();
    for name in ["library.so", "stencil.o", "troubled.hipfb"] {
        tree.put(&format!("build/{name}"), fixture(name));
    }
    tree.put("base", RELEASED).run("lint build -D warnings").exits(0).says("4 known");
    // It cannot say whose a target is.
    tree.run("lint build/library.so").exits(1).prints("gfx906 is lost");
    tree.put("build/stencil.o", fixture("stencil-after.hipfb"))
        .run("lint build")
        .exits(1)
        .prints("waves 5 -> 3");

    tree.run("lint build/stencil.o --accept")
        .exits(0)
        .says("2 changed, 0 dropped")
        .says("12 kernels from format 1");
    for line in RELEASED.lines().filter(|line| line.starts_with("gfx")) {
        assert!(tree.lines().contains(&line[..line.len() - 5].into()), "{line}");
    }
    tree.run("lint build -D warnings").exits(0).says("0 kernels not in");
    tree.put("base", RELEASED)
        .put("build/stencil.o", fixture("stencil.o"))
        .run("baseline build")
        .exits(0);
    assert_eq!(tree.text("base"), tree.run("baseline build -o -").stdout);
}

#[test]
fn a_changed_kernel_claims_no_line_of_version_1_that_may_be_anothers() {
    let line =
        |vgprs| format!("gfx90a vgprs={vgprs} valloc={vgprs} cov=6 mach=63 _ZN4heat7k______EPf");
    let tree = Tree::new();
    tree.put("base", crate::baseline::baseline_of([line(64), line(256)]));
    tree.put("k.co", code_object("k", "gfx90a", Lean))
        .run("baseline k.co")
        .exits(0)
        .says("0 dropped");
    assert_eq!(tree.lines().len(), 3);
}

fn any_file() -> impl Strategy<Value = (String, Vec<u8>)> {
    let kernel =
        (prop::sample::select(&["a", "b", "c"][..]), prop::sample::select(&[Lean, Heavy][..]));
    let targets = prop::sample::select(vec![BOTH, &BOTH[..1], &BOTH[1..]]);
    let path = "(x/|y/|x/y/|gfx90a/|gfx1100/)?(libk\\.so(\\.[12])?|k\\.o|app|k_gfx90a\\.co|k_gfx1100\\.co)";
    (path, prop::collection::vec(kernel, 1..4), targets).prop_map(|(path, kernels, targets)| {
        let is_loose = path.ends_with(".co");
        let loose = || code_object(kernels[0].0, targets[0], kernels[0].1);
        (path, if is_loose { loose() } else { library(&kernels, targets) })
    })
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 96, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn what_was_accepted_passes_and_accepting_it_again_changes_nothing(
        steps in prop::collection::vec((prop::collection::vec(any_file(), 1..5), any::<bool>()), 1..4)
    ) {
        let tree = Tree::new();
        let (request, build) = (Request::new(), tree.0.path().join("build"));
        let linter = Linter::new().baseline(tree.0.path().join("base"));
        for (files, is_whole) in steps {
            for (path, bytes) in &files {
                tree.put(&format!("build/{path}"), bytes);
            }
            let input = [if is_whole { build.clone() } else { build.join(&files[0].0) }];
            let accept = || linter.clone().accept(true).check(&request, &input).unwrap();
            let first = accept();
            prop_assert!(first.passed, "{:#?}", first.findings);
            let report = linter.check(&request, &input).unwrap();
            prop_assert_eq!((report.findings.len(), report.not_in_baseline), (0, Some(0)));
            let again = accept().recorded.unwrap();
            prop_assert_eq!(again.added.len() + again.changed.len() + again.dropped.len(), 0);
        }
    }
}

#[test]
fn the_report_marks_the_row_of_every_copy_and_no_other() {
    let tree = Tree::new();
    tree.put("build/a.so build/b.so build/c.so", library(&[("k", Lean)], &["gfx90a"]));
    tree.run("baseline build").exits(0);
    tree.put("build/a.so build/c.so", library(&[("k", Heavy)], &["gfx90a"]));
    let html = tree.run("report build -o -").exits(0).prints(">1 worse<").stdout;
    let json = html.split_once("id=\"data\"").unwrap().1.split_once('>').unwrap().1;
    let data: serde_json::Value =
        serde_json::from_str(json.split_once("</script>").unwrap().0).unwrap();
    assert_eq!(data["findings"]["pairs"], serde_json::json!([[0, 0], [2, 0]]));
    assert_eq!(data["changes"]["items"][0][3], serde_json::json!([0, 2]));
}
