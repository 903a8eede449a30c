//! What a runtime would make of pools, refused objects, releases and launches, in `compat` and `lint`.

use serde_json::{Value, json};
use tempfile::TempDir;

use crate::build::{
    bundle, compressed_bundle, fixture, folder, kpack, patched, replaced, split_library, tar, zip,
};
use crate::compat::code_for;
use crate::support::{Run, command, fixtures, isa_info, isa_info_in, rows};
use crate::topology::{gpu, tree};

const GFX90A: u8 = 0x3f;
const GFX942: u8 = 0x4c;
const GFX950: u8 = 0x4f;
const GFX1030: u8 = 0x36;

fn run(at: impl AsRef<std::path::Path>, line: &str) -> Run {
    isa_info_in(at, &line.split(' ').collect::<Vec<_>>())
}

/// The causes in all verdicts, which must agree with the exit code.
#[track_caller]
fn causes(at: impl AsRef<std::path::Path>, arguments: &str) -> Vec<String> {
    let run = run(at, &format!("compat -f json {arguments}"));
    let results = run.json()["results"].as_array().unwrap().clone();
    let causes: Vec<_> = results.iter().flat_map(|one| rows(&one["reasons"], &["cause"])).collect();
    run.exits(i32::from(!causes.is_empty()));
    causes
}

const LOADS: [&str; 0] = [];

/// The files as the folder `x`, the wheel `x.whl` and the archive `x.tar`.
fn three_ways(files: &[(&str, Vec<u8>)]) -> TempDir {
    let members: Vec<_> = files.iter().map(|(name, bytes)| (*name, &bytes[..])).collect();
    let names: Vec<_> = files.iter().map(|(name, _)| format!("x/{name}")).collect();
    let (wheel, archive) = (zip(&members), tar(&members));
    let mut all: Vec<_> =
        names.iter().zip(&members).map(|(name, member)| (&**name, member.1)).collect();
    all.extend([("x.whl", &wheel[..]), ("x.tar", &archive[..])]);
    folder(&all)
}

const WAYS: [&str; 3] = ["x", "x.whl", "x.tar"];

#[test]
fn one_librarys_files_do_not_vouch_for_anothers() {
    let at = three_ways(&[
        ("blas/k_gfx90a.co", code_for(GFX90A)),
        ("blas/k_gfx942.co", bundle(&[("gfx942", &code_for(GFX942))])),
        ("attention/amd-gfx94x/flash/k.co", code_for(GFX942)),
        ("attention/amd-MI350/flash/k.co", code_for(GFX950)),
    ]);
    for input in WAYS {
        run(&at, &format!("lint {input} --require-target gfx942 --deny warnings")).exits(0);
        let failed = run(&at, &format!("compat {input} -d gfx90a")).exits(1).prints("1 of 2");
        assert!(!failed.prints("in         attention\n").stdout.contains("blas"));
        run(&at, &format!("lint {input} --require-target gfx950")).exits(1).prints("blas");
    }
}

#[test]
fn objects_whose_paths_name_no_gpu_pool_with_the_whole_input() {
    let at =
        three_ways(&[("asm/gfx942/k.co", code_for(GFX942)), ("cache/1F/k.co", code_for(GFX950))]);
    for input in WAYS {
        run(&at, &format!("compat {input} -d gfx942")).exits(0).prints("none of 1 code object");
        assert_eq!(causes(&at, &format!("{input} -d gfx950")), ["processor"]);
    }
}

#[test]
fn a_gpu_with_only_some_of_a_pool_gets_a_warning() {
    let named = three_ways(&[
        ("gemm_gfx90a-xnack-.co", code_for(GFX90A)),
        ("softmax_gfx90a-xnack-.co", code_for(GFX90A)),
        ("gemm_gfx942.co", code_for(GFX942)),
    ]);
    let unnamed = three_ways(&[
        ("a.co", code_for(GFX90A)),
        ("b.co", code_for(GFX90A)),
        ("c.co", code_for(GFX942)),
    ]);
    for (at, input) in [&named, &unnamed].into_iter().flat_map(|at| WAYS.map(|input| (at, input))) {
        run(at, &format!("compat {input} -d gfx942")).exits(0).prints("only 1 of 2 code objects");
        run(at, &format!("lint {input} --require-target gfx942")).exits(0).prints("partial-pool");
        run(at, &format!("lint {input} --require-target gfx90a --deny warnings")).exits(0);
    }
    run(&named, "compat x -d gfx942").prints("have softmax_gfx90a-xnack-.co");
    run(&named, "compat x --all").prints("gfx942, gfx950: has only some");
}

#[test]
fn a_binarys_embedded_objects_are_a_pool() {
    let data =
        [code_for(GFX90A), code_for(GFX90A), bundle(&[("gfx942", &code_for(GFX942))])].concat();
    let host = crate::build::host(&[(".rodata", Some(&data))]);
    let at = folder(&[("d/lib.so", &host), ("d/other.co", &code_for(GFX1030))]);
    assert_eq!(causes(&at, "d/lib.so -d gfx90a"), LOADS);
    run(&at, "compat d/lib.so -d gfx942").exits(0).prints("1 of 2 code objects kept as data");
    run(&at, "compat d -d gfx1030").exits(1).prints("in         lib.so");
}

#[test]
fn tensile_libraries_below_a_folder_that_names_a_gpu_stay_apart() {
    let at = three_ways(&[
        ("sdk_gfx94X/rocblas/library/Kernels.so-000-gfx942.hsaco", code_for(GFX942)),
        ("sdk_gfx94X/rocblas/library/Kernels.so-000-gfx950.hsaco", code_for(GFX950)),
        ("sdk_gfx94X/rocblas/library/TensileLibrary.dat", b"index".into()),
        ("sdk_gfx94X/hipblaslt/library/gfx942/Kernels.so-000-gfx942.hsaco", code_for(GFX942)),
        ("sdk_gfx94X/hipblaslt/library/gfx942/extop_gfx942.co", code_for(GFX942)),
        ("sdk_gfx94X/hipblaslt/library/gfx942/TensileLibrary.dat", b"index".into()),
        ("sdk_gfx90a/rocblas/library/Kernels.so-000-gfx90a.hsaco", code_for(GFX90A)),
        ("sdk_gfx90a/rocblas/library/TensileLibrary.dat", b"index".into()),
        ("sdk_gfx90a/hipblaslt/library/Kernels.so-000-gfx90a.hsaco", code_for(GFX90A)),
        ("sdk_gfx90a/hipblaslt/library/TensileLibrary.dat", b"index".into()),
    ]);
    for input in WAYS {
        assert_eq!(causes(&at, &format!("{input} -d gfx90a,gfx942")), LOADS);
        run(&at, &format!("compat {input} -d gfx950"))
            .exits(1)
            .prints("/hipblaslt/library")
            .prints("next step");
        run(&at, &format!("lint {input} --require-target gfx950")).exits(1).prints("hipblaslt");
    }
}

#[cfg(unix)]
#[test]
fn a_tensile_index_may_be_a_link() {
    let (code, index) = ("x/Kernels.so-000-gfx90a.hsaco", "x/TensileLibrary_lazy_gfx90a.dat");
    let object = code_for(GFX90A);
    let archive = crate::build::tar_of_kinds(&[
        (b'0', code, &object),
        (b'0', "x/shared", b"index"),
        (b'2', index, b"shared"),
    ]);
    let at = folder(&[(code, &object), ("x/shared", b"index"), ("x.tar", &archive)]);
    std::os::unix::fs::symlink("shared", at.path().join(index)).unwrap();
    assert_eq!(causes(&at, "x x.tar -d gfx90a"), LOADS);
    std::fs::remove_file(at.path().join("x/shared")).unwrap();
    let archive = crate::build::tar_of_kinds(&[(b'0', code, &object), (b'2', index, b"shared")]);
    std::fs::write(at.path().join("x.tar"), archive).unwrap();
    assert_eq!(causes(&at, "x x.tar -d gfx90a"), ["missing_index"; 2]);
}

#[test]
fn the_runtime_picks_by_the_name_in_a_bundle() {
    let other = bundle(&[("gfx942", &code_for(GFX90A))]);
    let at = folder(&[
        ("compressed", &compressed_bundle(&other, 2, 1)),
        ("other", &other),
        ("narrower", &bundle(&[("gfx90a:xnack+", &code_for(GFX90A))])),
    ]);
    for file in ["other", "compressed", "narrower"] {
        assert_eq!(causes(&at, &format!("{file} -d gfx90a")), ["misnamed_entry"]);
        run(&at, &format!("lint {file} --require-target gfx90a")).exits(1).prints("is bundled as");
    }
    assert_eq!(causes(&at, "other -d gfx942"), ["processor"]);
    assert_eq!(causes(&at, "narrower -d gfx90a:xnack+"), LOADS);
}

#[test]
fn a_tensile_folder_needs_its_index() {
    let at = three_ways(&[
        ("library/Kernels.so-000-gfx90a.hsaco", code_for(GFX90A)),
        ("library/TensileLibrary_lazy_gfx90a.dat", b"index".into()),
        ("library/TensileLibrary_Type_HH_gfx90a.co", code_for(GFX90A)),
        ("library/Kernels.so-000-gfx942.hsaco", code_for(GFX942)),
        ("library/TensileLibrary_Type_HH_gfx942.dat", b"a piece".into()),
        ("library/gfx950/Kernels.so-000-gfx950.hsaco", code_for(GFX950)),
        ("library/gfx950/TensileLibrary_lazy_gfx950.dat.zlib", b"index".into()),
        ("elsewhere/TensileLibrary.dat", b"index".into()),
    ]);
    for input in WAYS {
        run(&at, &format!("lint {input} --require-target gfx90a,gfx950 --deny warnings")).exits(0);
        assert_eq!(causes(&at, &format!("{input} -d gfx942")), ["missing_index"]);
        run(&at, &format!("lint {input} --require-target gfx942")).exits(1).prints("no index");
    }
    assert_eq!(causes(&at, "x/library/Kernels.so-000-gfx942.hsaco -d gfx942"), LOADS);
}

#[test]
fn a_refused_object_does_not_load_however_it_is_read() {
    // Only the metadata's string, which has its length before it, and not the symbol's name.
    let misnamed = replaced(fixture("agprs.co"), b"\xa9matrix.kd", b"\xa9matrox.kd");
    for (object, cause, words) in [
        (fixture("undefined.co"), "undefined_symbol", "__ocml_exp_f32"),
        (fixture("no-metadata.co"), "no_metadata", "no metadata note"),
        (fixture("note-removed.co"), "no_metadata", "no metadata note"),
        (fixture("hidden.co"), "kernel_not_found", "cannot find scale"),
        (misnamed, "kernel_not_found", "cannot find matrix"),
    ] {
        let bundled = bundle(&[("gfx942", &object), ("gfx90a", &code_for(GFX90A))]);
        let at = folder(&[("k.co", &object), ("k.hipfb", &bundled)]);
        for file in ["k.co", "k.hipfb"] {
            assert_eq!(causes(&at, &format!("{file} -d gfx942")), [cause]);
            let lint = run(&at, &format!("lint {file} --allow-empty")).exits(1);
            lint.prints("refused-object").prints(words);
            let piped = std::fs::File::open(at.path().join(file)).unwrap();
            Run::of(command().args(["compat", "-", "-d", "gfx942"]).stdin(piped))
                .exits(1)
                .prints(words);
            let override_for_it =
                run(&at, &format!("compat {file} -d gfx950 -f json")).exits(1).json();
            assert_eq!(override_for_it["results"][0]["suggested_override"], Value::Null);
        }
        assert_eq!(causes(&at, "k.hipfb -d gfx90a"), LOADS);
        run(&at, "lint k.hipfb --target gfx90a --require-target gfx942").exits(1).prints(words);
    }
}

#[test]
fn an_object_that_is_not_linked_fails_compat_and_not_lint() {
    assert_eq!(causes(fixtures(), "relocatable.o -d gfx942"), ["not_linked"]);
    run(fixtures(), "lint relocatable.o --require-target gfx942 --deny warnings").exits(0);
    let both = folder(&[("k.o", &fixture("relocatable.o")), ("k.co", &code_for(GFX942))]);
    assert_eq!(causes(&both, ". -d gfx942"), LOADS);
}

#[test]
fn a_release_knows_its_gpus_and_bundle_formats() {
    let v5 = |machine| patched(fixture("v5.co"), 48, &[machine, 5]);
    let packed = |format| compressed_bundle(&bundle(&[("gfx90a", &v5(GFX90A))]), format, 1);
    let at = folder(&[
        ("mi300.co", &v5(GFX942)),
        ("mi350.co", &v5(GFX950)),
        ("1.hipfb", &packed(1)),
        ("2.hipfb", &packed(2)),
        ("3.hipfb", &packed(3)),
    ]);
    for (file, gpu, refuses, cause, doubtful, loads) in [
        ("mi300.co", "gfx942", "5.6", "unsupported_gpu", None, "5.7"),
        ("mi350.co", "gfx950", "6.3", "unsupported_gpu", Some("6.4"), "7.0"),
        ("2.hipfb", "gfx90a", "6.1", "bundle_format", None, "6.2"),
        ("3.hipfb", "gfx90a", "6.3", "bundle_format", Some("7.1"), "7.2"),
    ] {
        assert_eq!(causes(&at, &format!("{file} -d {gpu} --rocm {refuses}")), [cause]);
        run(&at, &format!("lint {file} --rocm {refuses}")).exits(1).prints("code-object-version");
        let sure = run(&at, &format!("compat {file} -d {gpu} --rocm {loads}")).exits(0);
        sure.prints(": loads\n");
        run(&at, &format!("compat {file} -d {gpu}"))
            .exits(0)
            .prints(&format!("ROCm {loads} or later"));
        if let Some(rocm) = doubtful {
            run(&at, &format!("compat {file} -d {gpu} --rocm {rocm}"))
                .exits(0)
                .prints("may load (unverified)");
            run(&at, &format!("lint {file} --rocm {rocm} --require-target {gpu}"))
                .exits(0)
                .says("unverified");
        }
    }
    assert_eq!(causes(&at, "1.hipfb -d gfx90a"), ["bundle_format"]);
    // Code for a GPU that the release does not know harms nobody, unless that GPU is required.
    let at = folder(&[("k.hipfb", &bundle(&[("gfx90a", &v5(GFX90A)), ("gfx950", &v5(GFX950))]))]);
    run(&at, "lint k.hipfb --rocm 6.2").exits(0);
    run(&at, "lint k.hipfb --rocm 6.2 --require-target gfx950")
        .exits(1)
        .prints("does not know gfx950");
}

#[test]
fn a_file_is_tied_to_the_hip_that_it_links_to() {
    let library = fixture("needs-hip.so");
    // Past 16 MiB an archive's member is read as it passes.
    let large = [library.clone(), vec![0; 17 << 20]].concat();
    let table = library[64..][..56 * usize::from(library[56])].to_vec();
    let moved = [patched(large.clone(), 32, &large.len().to_le_bytes()), table].concat();
    let large_dll = [fixture("needs-hip.dll"), vec![0; 17 << 20]].concat();
    let at = folder(&[
        ("k.so", &library),
        ("large.tar", &tar(&[("k.so", &large)])),
        ("moved.tar", &tar(&[("k.so", &moved)])),
        ("k.dll", &fixture("needs-hip.dll")),
        ("dll.tar", &tar(&[("k.dll", &large_dll)])),
    ]);
    for file in ["k.so", "large.tar", "moved.tar"] {
        let report = run(&at, &format!("compat {file} -d gfx90a -f json")).exits(0).json();
        assert_eq!(report["libraries"], json!(["libamdhip64.so.6", "librocblas.so.4"]), "{file}");
        let verified = &report["overall"][0]["releases"]["verified"];
        assert_eq!(verified, &json!({"first": "6.0", "before": "7.0"}));
    }
    for (rocm, expected) in [("5.7", &["hip_library"][..]), ("6.4", &[]), ("7.0", &["hip_library"])]
    {
        assert_eq!(causes(&at, &format!("k.so -d gfx90a --rocm {rocm}")), expected);
    }
    run(&at, "lint k.so --rocm 7.0").exits(1).prints("libamdhip64.so.6");
    for file in ["k.dll", "dll.tar"] {
        assert_eq!(causes(&at, &format!("{file} -d gfx90a --rocm 6.4")), ["hip_library"]);
        assert_eq!(causes(&at, &format!("{file} -d gfx90a --rocm 10.0")), LOADS);
    }
}

#[test]
fn a_package_lends_its_hip_to_its_loose_objects_and_may_bring_its_own() {
    let linking_to = |name: &[u8]| replaced(fixture("needs-hip.so"), b"libamdhip64.so.6", name);
    let old = three_ways(&[("k.so", linking_to(b"libamdhip64.so.5")), ("k.co", code_for(GFX90A))]);
    // Code object v6 came with 6.2.
    assert_eq!(causes(&old, "x.whl -d gfx90a"), ["no_release"]);

    let own = ("libs/libamdhip64-69e34bce.so.6.4.60400", fixture("library.so"));
    let whole = three_ways(&[("k.so", fixture("needs-hip.so")), own]);
    let report = run(&whole, "compat x.whl -d gfx90a --rocm 7.2").exits(0).prints("brings its own");
    report.prints("needs        librocblas.so.4 from");
}

#[test]
fn xnack_advice_follows_the_drivers_rules() {
    let with_xnack = |machine, bits| patched(fixture("v6.co"), 48, &[machine, bits]);
    let at = folder(&[
        ("mi100.co", &with_xnack(0x30, 0b0111)),
        ("mi210.co", &with_xnack(GFX90A, 0b0111)),
        ("renoir.co", &with_xnack(0x32, 0b0010)),
    ]);
    run(&at, "compat mi100.co -d MI100").exits(1).prints("amdgpu.noretry=0");
    run(&at, "compat mi210.co -d MI210").exits(1).prints("set HSA_XNACK=1");
    run(&at, "compat renoir.co -d gfx90c").exits(1).prints("refuses code with an xnack setting");
    assert_eq!(causes(&at, "renoir.co -d gfx90c --rocm 6.4"), LOADS);
    run(&at, "compat renoir.co -d gfx90c --rocm 7.14").exits(0).prints("unverified");

    let machine = tree(&[&gpu(90010, 416, 4, ""), &gpu(110000, 192, 2, "")]);
    let mut mixed = command();
    mixed.current_dir(&at).args(["compat", "mi210.co", "--topology"]).arg(machine.path());
    Run::of(mixed.env("HSA_XNACK", "1")).exits(1).prints("without the gfx1100");
}

#[test]
fn only_an_older_hip_is_sure_to_stop_at_a_gpu_without_code() {
    let on_desktop =
        |more: &str| run(fixtures(), &format!("compat --topology desktop {more}")).exits(1);
    on_desktop("library.so").prints("an older HIP stops").prints("unverified");
    for sure in ["library.so --rocm 7.2", "needs-hip.so"] {
        on_desktop(sure).prints("warning      HIP stops");
    }
}

#[test]
fn kpack_variables_redirect_a_library() {
    let archive = |target, machine| kpack(&[("libx.so#0", target, &code_for(machine))], true);
    let at = folder(&[
        ("app/libx.so", &split_library("libx.so", &["x_@GFXARCH@.kpack"])),
        ("app/x_gfx942.kpack", &archive("gfx942", GFX942)),
        ("other.kpack", &archive("gfx90a", GFX90A)),
    ]);
    let compat = |version, variable, value| {
        let machine = tree(&[&gpu(version, 416, 4, "")]);
        let mut command = command();
        command.current_dir(&at).args(["compat", "app", "--topology"]).arg(machine.path());
        Run::of(command.env(variable, value))
    };
    compat(90010, "ROCM_KPACK_PATH", "other.kpack").exits(0);
    compat(90402, "ROCM_KPACK_PATH", "other.kpack").exits(1).prints("unset ROCM_KPACK_PATH");
    compat(90402, "ROCM_KPACK_PATH", "nowhere.kpack").exits(1).prints("tried nowhere.kpack");
    compat(90402, "ROCM_KPACK_PATH", "").exits(0);
    compat(90402, "ROCM_KPACK_DISABLE", "1").exits(1).prints("ROCM_KPACK_DISABLE");
    for version in [90010, 90402] {
        compat(version, "ROCM_KPACK_PATH_PREFIX", "other.kpack").exits(0);
    }
}

#[test]
fn a_stated_launch_is_checked_for_native_code() {
    let sidecar = br#"{"num_warps": 8, "shared": 131072}"#.to_vec();
    let at = three_ways(&[("k.hsaco", fixture("triton.hsaco")), ("k.json", sidecar)]);
    for input in WAYS {
        run(&at, &format!("compat {input} -d gfx942")).exits(1).prints("1 kernel cannot launch");
    }
    run(fixtures(), "compat triton.hsaco -d gfx942").exits(0).prints("all fit");
    run(fixtures(), "compat library.so -d gfx90a --dynamic-lds 128k")
        .exits(1)
        .prints("cannot launch");
    run(fixtures(), "compat library.so -d gfx90a --dynamic-lds 1k").exits(0);
    let config = b"[[launch]]\ndynamic-lds = '128k'\n";
    let project = folder(&[("k.co", &fixture("v6.co")), ("isa-info.toml", config)]);
    run(&project, "compat k.co -d gfx90a").exits(1).prints("cannot launch");
}

#[test]
fn a_guessed_launch_is_a_limit() {
    let unbounded = replaced(fixture("wide.co"), b".reqd_workgroup_size", b".xxxx_workgroup_size");
    let at = folder(&[("k.co", &unbounded)]);
    let compat = |more: &str| run(&at, &format!("compat k.co -d gfx1102 --override 11.0.0{more}"));
    // 1024 / 192 = 5 waves on each of 4 SIMDs, of 32 lanes.
    assert!(!compat("").exits(0).prints("fits up to 640 work-items").stdout.contains("cannot"));
    let verdict = &compat(" -f json").json()["results"][0];
    assert_eq!(rows(&verdict["unfit"], &["name", "size_is_guessed"]), ["wide true"]);
    compat(" --workgroup-size 1024").exits(1).prints("cannot launch");
    compat(" --workgroup-size 640").exits(0).prints("all fit");
}

#[test]
fn a_package_gets_one_answer_with_each_cause_once() {
    let at = three_ways(&[
        ("a.so", fixture("library.so")),
        ("b.so", fixture("library.so")),
        ("c.hipfb", fixture("generic.hipfb")),
    ]);
    let text = run(&at, "compat x.whl -d 7600").exits(1).stdout;
    assert!(text.starts_with("x.whl: does not load on gfx1102\n"), "{text}");
    assert_eq!([text.matches("cause").count(), text.matches("way round").count()], [1, 1]);
    assert!(text.find("next step  install").unwrap() < text.find("rebuild").unwrap());
    let overall = run(&at, "compat x.whl -d 7600,7900xtx -f json").json()["overall"].clone();
    let fields = ["device", "loads", "suggested_override"];
    assert_eq!(rows(&overall, &fields), ["gfx1102 false 11.0.0", "gfx1100 true null"]);

    // An override that mends one file and breaks another is no way round.
    let own = patched(fixture("wide.co"), 48, &[0x47]);
    let at = three_ways(&[("a.so", fixture("library.so")), ("k.co", own)]);
    assert!(!run(&at, "compat x.whl -d 7600").exits(1).stdout.contains("way round"));
}

#[cfg(unix)]
#[test]
fn the_answers_fit_a_terminal() {
    let name = format!("{}/lib.so", "deep".repeat(22));
    let at = three_ways(&[(&name, fixture("needs-hip.so")), ("b.so", fixture("library.so"))]);
    let screen = |arguments: &[&str]| {
        let text = crate::support::on_terminal(command().current_dir(&at).args(arguments), 80);
        assert!(text.lines().all(|line| line.chars().count() <= 80), "{text}");
        text
    };
    screen(&["compat", "x.whl", "-d", "RX 7600,MI210,MI355X"]);
    let matrix = screen(&["compat", "x.whl", "--all"]);
    assert!(
        matrix.lines().nth(3).unwrap().starts_with("gfx90a ") && matrix.lines().count() < 30,
        "{matrix}"
    );
    let piped = isa_info(&["compat", "library.so", "--all"]).stdout;
    assert!(piped.find("native").unwrap() < piped.find("unsupported").unwrap());
}
