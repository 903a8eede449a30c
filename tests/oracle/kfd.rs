//! Trees recorded on real machines, against the answers that were published with them.

use serde_json::Value;

use crate::reference;
use crate::support::{isa_info, rows};

fn machine(name: &str) -> Value {
    let tree = reference("oracle/kfd").join(name);
    isa_info(&["devices", "--format", "json", "--topology", tree.to_str().unwrap()]).exits(0).json()
}

fn gib(device: &Value) -> f64 {
    (device["memory_bytes"].as_f64().unwrap() / f64::from(1 << 30)).round()
}

#[test]
fn servers_have_their_nodes_cards_and_products() {
    for (name, nodes, per_card, identity) in [
        ("mi210-x8", 8, 1, "gfx90a:sramecc+:xnack- 104 Instinct MI210"),
        ("mi300x-cpx", 63, 8, "gfx942:sramecc+:xnack- 38 Instinct MI300X"),
        ("mi308x-cpx", 32, 4, "gfx942:sramecc+:xnack- 20 Instinct MI308X"),
    ] {
        let machine = machine(name);
        let expected: Vec<_> = (0..nodes)
            .map(|index| format!("{} {} {identity}", index + 2, index / per_card))
            .collect();
        assert_eq!(
            rows(&machine["devices"], &["node", "card", "target", "compute_units", "product"]),
            expected
        );
        assert_eq!(machine["cpu_nodes"], 2);
    }
}

#[test]
fn servers_have_their_addresses_and_memory() {
    let first = &machine("mi210-x8")["devices"][0];
    assert_eq!(
        (&first["pci_address"], &first["driver"]["clock_mhz"]),
        (&"0000:63:00.0".into(), &1700.into())
    );
    assert!(first["memory_bytes"].is_null());

    let partitions = rows(&machine("mi300x-cpx")["devices"], &["pci_address", "partitions"]);
    assert!(partitions.iter().all(|row| row.ends_with(if row.starts_with("0000:e5:00") {
        " 7"
    } else {
        " 8"
    })));

    let devices = machine("mi308x-cpx")["devices"].take();
    assert!(
        devices
            .as_array()
            .unwrap()
            .iter()
            .all(|device| gib(device) == 48.0 && device["computed_gbps"] == 5325)
    );
    let addresses = rows(&devices, &["pci_address"]);
    assert!(
        ["0000:", "0001:"]
            .iter()
            .all(|domain| addresses.iter().any(|address| address.starts_with(domain)))
    );
}

#[test]
fn an_old_kernel_gives_its_processor_by_pci_id() {
    let machine = machine("vega10-old-kernel");
    let fields = ["node", "processor", "compute_units", "memory_bytes", "computed_gbps"];
    assert_eq!(
        rows(&machine["devices"], &fields),
        ["1 gfx900 64 17163091968 484", "2 gfx900 64 17163091968 484"]
    );
    assert!(
        machine["devices"][0]["product_candidates"]
            .as_array()
            .unwrap()
            .contains(&"Instinct MI25".into())
    );
}

#[test]
fn six_different_gpus_are_told_apart() {
    let devices = machine("mixed-six")["devices"].take();
    let expected = [
        "0 gfx906:sramecc+:xnack- 60 Radeon VII 1024",
        "1 gfx1102 28 Radeon PRO W7500 173",
        "2 gfx1032 32 Radeon RX 6650 XT 280",
        "3 gfx942:sramecc+:xnack- 304 Instinct MI300X 5325",
        "4 gfx950:sramecc+:xnack- 256 Instinct MI350X 7782",
        "5 gfx1201 64 Radeon RX 9070 XT 644",
    ];
    assert_eq!(
        rows(&devices, &["card", "target", "compute_units", "product", "computed_gbps"]),
        expected
    );
    assert_eq!(
        devices.as_array().unwrap().iter().map(gib).collect::<Vec<_>>(),
        [16.0, 8.0, 8.0, 192.0, 288.0, 16.0]
    );
}
