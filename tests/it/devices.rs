//! `devices`, on made-up trees.

use isa_info::device::{CheckKind, CheckOutcome, Environment, Machine, Topology};
use tempfile::TempDir;

use crate::build::folder;
use crate::support::{Run, command, isa_info, rows};
use crate::topology::{CPU, gpu, tree};

fn run(tree: &TempDir, variables: &[(&str, &str)], arguments: &[&str]) -> Run {
    Run::of(
        command()
            .env("ISA_INFO_TOPOLOGY", tree.path())
            .envs(variables.iter().copied())
            .args(arguments),
    )
}

fn devices(tree: &TempDir, variables: &[(&str, &str)], fields: &[&str]) -> Vec<String> {
    rows(&run(tree, variables, &["devices", "--format", "json"]).json()["devices"], fields)
}

fn mi210() -> String {
    gpu(
        90010,
        416,
        4,
        &format!(
            "device_id {}\ncapability {}\nlocation_id {}\ndrm_render_minor 128",
            0x740f, 0x0400_0000, 0x6300
        ),
    )
}

/// An integrated GPU and two cards.
fn desktop() -> TempDir {
    tree(&[
        CPU,
        &gpu(100306, 4, 2, ""),
        &gpu(110000, 192, 2, "unique_id 171"),
        &gpu(100302, 56, 2, ""),
    ])
}

#[test]
fn a_gpu_is_identified() {
    let fields =
        ["processor", "target", "product", "compute_units", "pci_address", "peak_gbps_source"];
    let expected = ["gfx90a gfx90a:sramecc+:xnack- Instinct MI210 104 0000:63:00.0 published"];
    assert_eq!(devices(&tree(&[CPU, &mi210()]), &[], &fields), expected);
    let saved_on_windows = format!("\u{feff}{}", mi210().replace('\n', "\r\n\r\n"));
    assert_eq!(devices(&tree(&[CPU, &saved_on_windows]), &[], &fields), expected);
    assert_eq!(
        devices(&desktop(), &[], &["compute_units", "wgps", "integrated"]),
        ["2 1 true", "96 48 false", "28 14 false"]
    );
}

#[test]
fn bandwidth_is_computed_where_no_product_is_known() {
    let bank = b"heap_type 1\nsize_in_bytes 8589934592\nwidth 128\nmem_clk_max 1000\n";
    let tree = folder(&[
        ("nodes/0/properties", gpu(100302, 56, 2, "").as_bytes()),
        ("nodes/0/mem_banks/0/properties", bank),
    ]);
    // 16 bytes at 1000 MHz, and GDDR6 moves 16 a clock.
    assert_eq!(
        devices(&tree, &[], &["memory_bytes", "peak_gbps", "peak_gbps_source", "product"]),
        ["8589934592 256 computed null"]
    );
}

#[test]
fn old_kernels_and_apus_work() {
    let old_apu =
        format!("cpu_cores_count 8\nsimd_count 44\nsimd_per_cu 4\ndevice_id {}\n", 0x15dd);
    assert_eq!(devices(&tree(&[&old_apu]), &[], &["processor", "integrated"]), ["gfx902 true"]);
}

#[test]
fn an_unknown_or_damaged_node_hides_no_other() {
    let unknown = tree(&[CPU, &gpu(140000, 64, 2, ""), &mi210()]);
    assert_eq!(devices(&unknown, &[], &["processor"]), ["null", "gfx90a"]);
    run(&unknown, &[], &["devices"]).exits(1).prints("gfx1400 is not in the database");
    run(&tree(&[CPU, "simd_count many", &mi210()]), &[], &["devices"])
        .exits(2)
        .says("properties")
        .prints("MI210");
}

#[test]
fn partitions_are_grouped_and_nodes_sort_as_numbers() {
    let partition = |index: u32| {
        gpu(
            90402,
            152,
            4,
            &format!("device_id {}\nlocation_id {}", 0x74a1, 0x500 + index / 8 * 0x100 + index % 8),
        )
    };
    let nodes: Vec<_> = (0..16).map(partition).collect();
    let tree = tree(&nodes.iter().map(String::as_str).collect::<Vec<_>>());
    let expected: Vec<_> = (0..16).map(|node| format!("{node} {} 38", node / 8)).collect();
    assert_eq!(devices(&tree, &[], &["node", "card", "compute_units"]), expected);
    run(&tree, &[], &["devices"]).exits(0).prints("2 × Instinct MI300X [74a1], 8 partitions");
}

#[test]
fn no_gpu_is_a_plain_answer() {
    run(&tree(&[CPU]), &[], &["devices"]).exits(3).says("no AMD GPU found");
    assert!(devices(&tree(&[CPU]), &[], &["node"]).is_empty());
    isa_info(&["devices", "--topology", "nowhere"]).exits(2).says("nowhere: not a KFD topology");
}

#[test]
fn variables_filter_and_reorder() {
    let order =
        |variables: &[(&str, &str)]| devices(&desktop(), variables, &["hip_index"]).join(" ");
    assert_eq!(order(&[]), "0 1 2");
    assert_eq!(order(&[("ROCR_VISIBLE_DEVICES", "2,0")]), "1 null 0");
    assert_eq!(order(&[("ROCR_VISIBLE_DEVICES", "")]), "null null null");
    assert_eq!(order(&[("ROCR_VISIBLE_DEVICES", "1,1,2")]), "null 0 null");
    assert_eq!(order(&[("ROCR_VISIBLE_DEVICES", "GPU-00000000000000ab")]), "null 0 null");
    assert_eq!(
        order(&[("ROCR_VISIBLE_DEVICES", "2,1"), ("HIP_VISIBLE_DEVICES", "1")]),
        "null 0 null"
    );
    assert_eq!(order(&[("HIP_VISIBLE_DEVICES", "1,1,2,-1,0")]), "null 0 1");
    assert_eq!(order(&[("CUDA_VISIBLE_DEVICES", "2")]), "null null 0");
    assert_eq!(order(&[("ROCR_VISIBLE_DEVICES", "0, 1")]), "0 1 null");
    for list in ["0, 1", "0,01", "0,+1", "0,,1"] {
        assert_eq!(order(&[("HIP_VISIBLE_DEVICES", list)]), "0 null null", "{list}");
    }
}

#[test]
fn an_empty_list_hides_every_gpu_since_rocm_5_6() {
    for variable in ["HIP_VISIBLE_DEVICES", "CUDA_VISIBLE_DEVICES"] {
        let empty = [(variable, "")];
        run(&desktop(), &empty, &["devices", "--offload-arch"]).exits(3).says("set and empty");
        let server = tree(&[&mi210()]);
        run(&server, &empty, &["compat", "v5.co", "--rocm", "5.6"]).exits(3);
        run(&server, &empty, &["compat", "v5.co", "--rocm", "5.5"]).exits(0);
    }
    let both = [("HIP_VISIBLE_DEVICES", ""), ("CUDA_VISIBLE_DEVICES", "2")];
    assert_eq!(devices(&desktop(), &both, &["hip_index"]), ["null"; 3]);
}

#[test]
fn xnack_follows_its_variable_where_the_driver_lets_it() {
    let (mi100, navi, renoir) =
        (gpu(90008, 480, 4, ""), gpu(100100, 80, 2, ""), gpu(90012, 32, 4, ""));
    let (mi210, on, off) = (mi210(), [("HSA_XNACK", "1")], [("HSA_XNACK", "0")]);
    let first_is_on = |nodes: &[&str], variables: &[(&str, &str)], noretry: &str| {
        let tree = tree(nodes);
        std::fs::write(tree.path().join("noretry"), noretry).unwrap();
        devices(&tree, variables, &["target"])[0].ends_with("xnack+")
    };
    assert!(first_is_on(&[&mi210], &on, "-1\n") && !first_is_on(&[&mi210], &[], "-1\n"));
    assert!(!first_is_on(&[&mi100], &on, "-1\n") && !first_is_on(&[&mi210, &mi100], &on, "-1\n"));
    assert!(first_is_on(&[&mi100], &[], "0\n") && !first_is_on(&[&mi100], &off, "0\n"));
    assert!(first_is_on(&[&renoir], &[], "-1\n") && !first_is_on(&[&renoir], &on, "1\n"));
    // The driver counts a GPU that a variable hides.
    let hidden = [on[0], ("ROCR_VISIBLE_DEVICES", "0")];
    assert!(!first_is_on(&[&mi210, &navi], &hidden, "0\n"));
    let mixed = tree(&[&mi210, &navi]);
    run(&mixed, &on, &["devices"]).prints("gfx1010 keeps xnack off");
}

#[test]
fn an_override_renames_every_gpu_and_is_checked() {
    let claims =
        |variables: &[(&str, &str)]| devices(&desktop(), variables, &["claimed_target"]).join(" ");
    let all = ("HSA_OVERRIDE_GFX_VERSION", "10.3.0");
    assert_eq!(claims(&[all]), "gfx1030 gfx1030 gfx1030");
    run(&desktop(), &[all], &["devices"])
        .exits(1)
        .prints("gfx1100 cannot be relied on to run gfx1030 code");
    let per_node = [all, ("HSA_OVERRIDE_GFX_VERSION_2", "11.0.0")];
    assert_eq!(claims(&per_node), "gfx1030 gfx1100 gfx1030");
    run(&desktop(), &per_node, &["devices"]).exits(0);
    run(&desktop(), &[("HSA_OVERRIDE_GFX_VERSION", "gfx1030")], &["devices"])
        .exits(1)
        .prints("write 10.3.0");
}

#[test]
fn the_drivers_figures_are_checked() {
    run(&tree(&[&gpu(90010, 416, 4, "max_waves_per_simd 10")]), &[], &["devices"])
        .exits(1)
        .prints("is 10 where gfx90a has 8");
}

#[test]
fn device_files_are_checked() {
    let tree = tree(&[&mi210()]);
    let failures = |files: &[(&str, &[u8])]| {
        let dev = folder(files);
        let report = Machine::read(
            &Topology::recorded(tree.path()).with_dev(dev.path()),
            &Environment::default(),
        )
        .unwrap()
        .check();
        report
            .checks
            .iter()
            .filter(|check| check.outcome == CheckOutcome::Fail)
            .map(|check| check.check)
            .collect::<Vec<_>>()
    };
    assert_eq!(failures(&[("kfd", b""), ("dri/renderD128", b"")]), []);
    assert_eq!(failures(&[("dri/renderD129", b"")]), [CheckKind::RenderNode, CheckKind::Kfd]);
}

/// A file without read permission stands in for a node outside the device cgroup.
#[cfg(unix)]
#[test]
fn a_node_that_a_container_hides_is_counted() {
    use std::fs::{self, Permissions};
    use std::os::unix::fs::PermissionsExt;
    use std::os::unix::process::CommandExt;
    let tree = tree(&[CPU, &mi210(), &mi210()]);
    let (hidden, program) = (tree.path().join("nodes/1/properties"), tree.path().join("isa-info"));
    fs::set_permissions(&hidden, Permissions::from_mode(0o000)).unwrap();
    fs::set_permissions(tree.path(), Permissions::from_mode(0o755)).unwrap();
    // Not `fs::copy`: a thread that forks while the copy is open would keep it from running.
    Run::of(std::process::Command::new("cp").arg(env!("CARGO_BIN_EXE_isa-info")).arg(&program))
        .exits(0);
    let mut command = std::process::Command::new(program);
    if fs::read(&hidden).is_ok() {
        // Root reads anything.
        command.uid(65534);
    }
    let json = Run::of(
        command.env_clear().args(["devices", "--format", "json", "--topology"]).arg(tree.path()),
    )
    .exits(0)
    .json();
    assert_eq!(
        (rows(&json["devices"], &["node", "hip_index"]), &json["hidden_nodes"]),
        (vec!["2 0".into()], &serde_json::json!([1]))
    );
}

#[test]
fn compilers_get_their_list_and_native_names_it() {
    assert_eq!(
        run(&desktop(), &[], &["devices", "--offload-arch"]).exits(0).stdout,
        "gfx1032,gfx1036,gfx1100\n"
    );
    assert_eq!(
        run(&desktop(), &[("HIP_VISIBLE_DEVICES", "1,2")], &["devices", "--offload-arch=cmake"])
            .stdout,
        "gfx1032;gfx1100\n"
    );
    let server = tree(&[CPU, &mi210()]);
    run(&server, &[], &["native"]).exits(0).prints("gfx90a");
    run(&server, &[], &["occupancy", "native", "--vgprs", "128"]).exits(0).prints("gfx90a");
    assert_eq!(
        rows(
            &run(&server, &[], &["xnack.hipfb", "-t", "native", "-f", "json"]).json()["kernels"],
            &["target"]
        ),
        ["gfx90a:xnack-"]
    );
    run(&tree(&[CPU]), &[], &["show", "native"]).exits(2).says("no AMD GPU found");
}
