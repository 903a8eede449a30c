//! The built database against the tables that it was written from, and against comgr's of 2021.

use std::collections::{BTreeMap, BTreeSet};

use isa_info::isa::{self, Processor, WaveSize};

use crate::reference;
use crate::support::{isa_info, words};

type Row = BTreeMap<String, String>;

fn rows(file: &str) -> Vec<Row> {
    csv::Reader::from_path(reference(file)).unwrap().deserialize().map(Result::unwrap).collect()
}

fn optional(value: Option<impl ToString>) -> String {
    value.map(|value| value.to_string()).unwrap_or_default()
}

fn cell(p: &Processor, column: &str) -> String {
    let setting = |has, always| match (has, always) {
        (false, _) => "no",
        (true, false) => "selectable",
        (true, true) => "always",
    };
    if let Some((figure, lanes)) =
        column.strip_prefix("vgpr_").and_then(|rest| rest.split_once("_w"))
    {
        let size = WaveSize::try_from(lanes.parse::<u32>().unwrap()).unwrap();
        return optional(p.vgpr_file(size).map(|file| match figure {
            "total" => file.total,
            "addressable" => file.addressable,
            "granule" => file.granule,
            "encoding" => file.encoding_unit,
            _ => panic!("no column {column}"),
        }));
    }
    match column {
        "name" => p.name.into(),
        "elf_mach" => format!("{:#04x}", p.elf_machine),
        "family" => p.family.into(),
        "major" => p.version.major.to_string(),
        "minor" => p.version.minor.to_string(),
        "stepping" => p.version.stepping.to_string(),
        "is_generic" => u8::from(p.is_generic).to_string(),
        "generic_target" => optional(p.generic_target),
        "xnack" => setting(p.xnack, p.xnack_always_on).into(),
        "sramecc" => setting(p.sramecc, false).into(),
        "wave_sizes" => words(p.wave_sizes.iter().map(|size| size.lanes())),
        "default_wave_size" => p.default_wave_size().lanes().to_string(),
        "has_wgp_mode" => u8::from(p.has_wgp_mode).to_string(),
        "simds_per_cu" => p.simds_per_cu.to_string(),
        "wave_slots_per_simd" => p.max_waves_per_simd.to_string(),
        "lds_per_cu" => p.lds.bytes_per_cu.to_string(),
        "lds_max_per_workgroup" => p.lds.max_per_workgroup.to_string(),
        "lds_granule" => p.lds.granule.to_string(),
        "lds_banks" => p.lds.banks.to_string(),
        "max_workgroup_size" => p.max_workgroup_size.to_string(),
        "sgpr_total" => optional(p.sgprs.total),
        "sgpr_addressable" => p.sgprs.addressable.to_string(),
        "sgpr_granule" => optional(p.sgprs.granule),
        "sgpr_trap_reserve" => optional(p.sgprs.trap_reserve),
        "agpr_kind" => p.agprs.to_string(),
        "barriers_per_cu" => p.barriers_per_cu.to_string(),
        "matrix" => p.matrix.to_string(),
        "first_llvm" => p.first_llvm.into(),
        // These two come from AMD's tools and are no names of LLVM's.
        "aliases" => words(p.aliases.iter().filter(|alias| !["gfx804", "gfx1037"].contains(alias))),
        "checked" => p.checked.to_string(),
        _ => panic!("no column {column}"),
    }
}

#[test]
fn every_processor_cell_matches() {
    let rows = rows("facts/processors.csv");
    assert_eq!((rows.len(), isa::processors().len()), (64, 64));
    for mut row in rows {
        // Newer source (ROCm/rocm-systems#10680) corrects this cell.
        if row["name"] == "gfx1250-strict" {
            row.insert("generic_target".into(), "gfx12-5-generic".into());
        }
        let processor = isa::by_name(&row["name"]).unwrap();
        for (column, expected) in &row {
            assert_eq!(&cell(processor, column), expected, "{processor} {column}");
        }
    }
}

#[test]
fn every_product_cell_matches() {
    let rows = rows("facts/products.csv");
    // One row's note names a second processor, which has a row of its own in our table.
    let second = isa::by_name("gfx1153").unwrap().products.iter().find(|p| p.name == "Radeon 840M");
    assert_eq!(second.unwrap().pci_ids, [0x1902]);
    let added = ["Radeon 660M", "Instinct MI450", "Instinct MI450X", "Instinct MI455X"];
    let ours = isa::processors().iter().flat_map(|processor| processor.products);
    assert_eq!(rows.len() + 1, ours.filter(|product| !added.contains(&product.name)).count());
    for mut row in rows {
        // The sources give this id to two processors; we follow the runtime's.
        if row["note"] == "thunk maps device 73ff to gfx1032" {
            assert_eq!(isa::by_pci_id(0x73ff).unwrap().name, "gfx1032");
            row.insert("pci_device_id".into(), String::new());
        }
        let processor = isa::by_name(&row["processor"]).unwrap();
        let product = processor.products.iter().find(|p| p.name == row["product"]).unwrap();
        for (column, ours) in [
            ("codename", optional(product.codename)),
            ("compute_units", optional(product.compute_units)),
            ("pci_device_id", words(product.pci_ids.iter().map(|id| format!("{id:04x}")))),
            ("memory_gib", optional(product.memory_gib)),
            ("peak_gbps", optional(product.peak_gbps)),
        ] {
            assert_eq!(ours, row[column], "{} {column}", product.name);
        }
        assert!(product.sources.join(" ").starts_with(&row["source"]), "{}", product.name);
        // The architecture is kept once, as the processor's family; the note as two columns.
        let family = match row["architecture"].as_str() {
            first @ ("CDNA" | "RDNA") => format!("{first}1"),
            // gfx803 spans both.
            "GCN 3.0" | "GCN 4.0" => "GCN3".into(),
            "GCN 5.0" | "GCN 5.1" => "GCN5".into(),
            other => other.replace(' ', ""),
        };
        assert_eq!(processor.family, family, "{}", product.name);
        let note = &row["note"];
        let is_double = note.contains("two dies") || note.contains("two GPUs");
        assert_eq!(product.gpus_per_card, 1 + u32::from(is_double), "{}", product.name);
        let is_integrated = note.starts_with("APU") || note.starts_with("integrated");
        assert_eq!(product.kind != isa::ProductKind::Discrete, is_integrated, "{}", product.name);
    }
}

/// The arguments of each `HANDLE_ISA` call, by processor.
fn calls(text: &str) -> BTreeMap<&str, Vec<&str>> {
    let calls = text.split("HANDLE_ISA(\"").skip(1).map(|call| {
        let arguments = call.split_once(')').unwrap().0.split(',');
        arguments.map(|argument| argument.trim().trim_matches('"')).collect::<Vec<_>>()
    });
    calls.map(|arguments| (arguments[1], arguments)).collect()
}

#[test]
fn exactly_the_documented_cells_differ_from_comgr_2021() {
    let [banks, eus, waves, sgpr_granule, sgpr_total] = [7, 8, 9, 11, 12];
    let [vgpr_granule, vgpr_total, vgpr_addressable] = [14, 15, 16];
    let rdna1 = ["gfx1010", "gfx1011", "gfx1012", "gfx1013"];
    let rdna2 = ["gfx1030", "gfx1031", "gfx1032", "gfx1033", "gfx1034", "gfx1035"];
    let rdna = [&rdna1[..], &rdna2].concat();
    let mut documented = BTreeSet::new();
    for (names, column, old, new) in [
        (&["gfx704"][..], banks, "16", "32"),
        (&["gfx90a"], waves, "40", "32"),
        (&["gfx90a"], vgpr_granule, "4", "8"),
        (&["gfx90a"], vgpr_total, "256", "512"),
        (&["gfx90a"], vgpr_addressable, "256", "512"),
        (&rdna, eus, "4", "2"),
        (&rdna, vgpr_total, "256", "1024"),
        (&rdna, sgpr_granule, "106", "0"),
        (&rdna, sgpr_total, "800", "0"),
        (&rdna2, waves, "40", "32"),
        (&rdna2, vgpr_granule, "8", "16"),
    ] {
        documented.extend(names.iter().map(|&name| (name, column, old, new)));
    }

    let their_text = std::fs::read_to_string(reference("samples/comgr-isa-2021.def")).unwrap();
    let our_text = isa_info(&["list", "--format", "def"]).exits(0).stdout;
    let (theirs, ours) = (calls(&their_text), calls(&our_text));
    let cells = theirs.iter().flat_map(|(&name, old)| {
        let new = &ours[name];
        (0..17).map(move |column| (name, column, old[column], new[column]))
    });
    let found: BTreeSet<_> = cells.filter(|(.., old, new)| old != new).collect();
    assert_eq!((theirs.len(), documented.len()), (32, 57));
    assert_eq!(found, documented);
}
