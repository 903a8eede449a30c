//! The names that people type or paste.

use isa_info::isa::{self, NameError, TargetId};

fn target(name: &str) -> String {
    isa_info::gpu(name).unwrap_or_else(|error| panic!("{error}")).target.to_string()
}

fn targets(list: &str) -> String {
    crate::support::words(isa_info::gpus(list).unwrap().iter().map(|gpu| gpu.target))
}

fn error(name: &str) -> String {
    isa_info::gpu(name).map(|gpu| gpu.target).unwrap_err().to_string()
}

#[test]
fn every_form_names_its_target() {
    for (expected, spellings) in [
        (
            "gfx90a",
            &["gfx90a", "GFX90A", " gfx90a\r\n", "\u{feff}gfx90a", "90a", "9.0.10", "90010"][..],
        ),
        (
            "gfx90a",
            &["0x740f", "1002:740f", "[1002:740F]", "amdgpu9.0a-amd-amdhsa", "gfx90a-dcgpu"],
        ),
        ("gfx90a", &["hipv4-amdgcn-amd-amdhsa--gfx90a", "hip-amdgcn-amd-amdhsa--gfx90a"]),
        ("gfx90a", &["hcc-amdgcn-amd-amdhsa-gfx90a", "amdgpu-amd-amdhsa--gfx90a"]),
        ("gfx90a", &["hipv4-amdgpu9.0a-amd-amdhsa--gfx90a", "amdgcn-amd-amdhsa-unknown-gfx90a"]),
        ("gfx90a:sramecc+:xnack-", &["gfx90a:sramecc+:xnack-", "GFX90A:XNACK-:SRAMECC+"]),
        ("gfx942:sramecc+:xnack-", &["amdgcn-amd-amdhsa--gfx942:sramecc+:xnack-"]),
        ("gfx9-4-generic:xnack-", &["amdgcn-amd-amdhsa--gfx9-4-generic:xnack-"]),
        ("gfx942", &["90402", "device-gfx942", "MI300X", "AMD Instinct MI300X VF", "mi-300x"]),
        ("gfx950", &["--offload-arch=amdgpu9.50", "--offload-arch=gfx950"]),
        ("gfx906:sramecc+:xnack+", &["amdgcn-amd-amdhsa--gfx906+xnack+sram-ecc"]),
        ("gfx906:sramecc-:xnack+", &["gfx906+xnack"]),
        ("gfx900", &["AMD:AMDGPU:9:0:0"]),
        ("gfx803", &["polaris10", "Fiji", "gfx804"]),
        ("gfx1036", &["gfx1037"]),
        ("gfx940", &["gfx940"]),
        ("gfx1100", &["7900xtx", "RX 7900 XTX", "Navi 31", "11.0.0", "110000"]),
        ("gfx1103", &["AMD Radeon(TM) 780M Graphics"]),
        ("gfx1151", &["Strix Halo"]),
        ("gfx11-generic", &["gfx11_generic"]),
    ] {
        for spelling in spellings {
            assert_eq!(target(spelling), expected, "{spelling}");
        }
    }
}

#[test]
fn every_target_id_reads_back() {
    let settings = [None, Some(true), Some(false)];
    for processor in isa::processors() {
        for (sramecc, xnack) in settings.iter().flat_map(|&a| settings.map(|b| (a, b))) {
            let id = TargetId::new(processor, sramecc, xnack);
            assert_eq!(id.to_string().parse(), Ok(id));
        }
        for alias in processor.aliases {
            assert_eq!(target(alias), processor.name);
        }
    }
}

#[test]
fn every_product_is_found_or_listed_as_a_candidate() {
    for processor in isa::processors() {
        for product in processor.products {
            match isa_info::gpu(&format!("AMD {}", product.name.to_uppercase())) {
                Ok(gpu) => assert_eq!(
                    (gpu.target.processor.name, gpu.product),
                    (processor.name, Some(product))
                ),
                Err(NameError::Ambiguous { candidates, .. }) => {
                    assert!(candidates.iter().any(|name| name.starts_with(processor.name)));
                }
                Err(error) => panic!("{error}"),
            }
        }
    }
}

#[test]
fn lists_take_every_separator() {
    for list in [
        "gfx90a;gfx1100",
        "gfx90a gfx1100",
        "--offload-arch=gfx90a,gfx1100",
        "gfx000\r\ngfx90a\r\ngfx90a\r\n\r\ngfx1100\r\n",
        "\"gfx90a;gfx1100;\"",
        "Instinct MI210, RX 7900 XTX",
    ] {
        assert_eq!(targets(list), "gfx90a gfx1100", "{list:?}");
    }
}

#[test]
fn target_families_expand() {
    for (family, members) in [
        ("gfx94X-dcgpu", "942"),
        ("gfx94x-all", "942"),
        ("gfx950-dcgpu", "950"),
        ("gfx90X-dcgpu", "906 908 90a"),
        ("gfx101X-dgpu", "1010 1011 1012"),
        ("gfx103X-all", "1030 1031 1032 1033 1034 1035 1036"),
        ("gfx103X-dgpu", "1030 1031 1032 1034"),
        ("gfx110X-all", "1100 1101 1102 1103"),
        ("gfx110X-dgpu", "1100 1101 1102"),
        ("gfx115X-all", "1150 1151 1152 1153"),
        ("gfx120X-all", "1200 1201"),
        ("gfx125X-dcgpu", "1250"),
    ] {
        assert_eq!(targets(family).replace("gfx", ""), members);
    }
    for (family, member) in
        [("dgpu-all", "gfx1100"), ("igpu-all", "gfx1151"), ("dcgpu-all", "gfx942")]
    {
        assert!(targets(family).contains(member));
    }
}

#[test]
fn architectures_and_wildcards_expand_to_chips_that_were_sold() {
    for (family, members) in [
        ("CDNA3", "942"),
        ("cdna 2", "90a"),
        ("RDNA3", "1100 1101 1102 1103"),
        ("rdna3.5", "1150 1151 1152 1153"),
        ("gfx120x", "1200 1201"),
        ("gfx11XX", "1100 1101 1102 1103 1150 1151 1152 1153"),
        ("gfx103X-igpu", "1033 1035 1036"),
        ("gfx908-dcgpu;gfx90c-igpu;gfx125X-all", "908 90c 1250"),
    ] {
        assert_eq!(targets(family).replace("gfx", ""), members, "{family}");
    }
}

#[test]
fn llvms_triples_name_chips_and_generic_targets() {
    for (triple, expected) in [
        ("amdgpu9.42-amd-amdhsa", "gfx942"),
        ("amdgpu11.00-amd-amdhsa", "gfx1100"),
        ("amdgpu9", "gfx9-generic"),
        ("amdgpu9.4", "gfx9-4-generic"),
        ("amdgpu10.3-amd-amdhsa", "gfx10-3-generic"),
        ("amdgpu12", "gfx12-generic"),
        ("amdgpu12.50s", "gfx1250-strict"),
    ] {
        assert_eq!(target(triple), expected);
    }
    let ir = b"target triple = \"amdgpu9.42-amd-amdhsa\"\n";
    let at = crate::build::folder(&[("k.ll", ir)]);
    crate::support::isa_info_in(&at, &["kernels", "k.ll"]).exits(3).says("gfx942");
}

const LSPCI: &str = "03:00.0 VGA compatible controller: Advanced Micro Devices, Inc. [AMD/ATI]";

#[test]
fn lines_of_tools_name_their_gpu() {
    let lspci = |device| format!("{LSPCI} {device}");
    for (line, processor, product) in [
        (lspci("Navi 31 [Radeon RX 7900 XT/7900 XTX] (rev c8)"), "gfx1100", None),
        (lspci("Navi 21 GL-XL [Radeon PRO W6800]"), "gfx1030", Some("Radeon PRO W6800")),
        (lspci("Vega 10 XL/XT [Radeon RX Vega 56/64] (rev c1)"), "gfx900", None),
        (lspci("Vega 20 [Radeon Pro Vega 20]"), "gfx906", None),
        (
            lspci("Aldebaran/MI200 [Instinct MI210] [1002:740f] (rev 02)"),
            "gfx90a",
            Some("Instinct MI210"),
        ),
        (lspci("Strix [Radeon 880M / 890M] (rev c1)"), "gfx1150", None),
        (lspci("Vega 10 XGA [Radeon Pro Vega 48]"), "gfx900", None),
        ("AMD ATI Radeon RX 6800/6800 XT / 6900 XT".into(), "gfx1030", None),
        ("Radeon RX 7900 XTX 24GB".into(), "gfx1100", Some("Radeon RX 7900 XTX")),
        ("RX 9060 XT 8 GB".into(), "gfx1200", None),
        (lspci("Phoenix1 (rev c4)"), "gfx1103", None),
        (lspci("Arcturus GL-XL"), "gfx908", None),
        (lspci("Device 7550 (rev c0)"), "gfx1201", None),
        ("  Marketing Name:          AMD Radeon RX 7600".into(), "gfx1102", Some("Radeon RX 7600")),
        ("  Name:                    gfx1030".into(), "gfx1030", None),
        ("  Chip ID:                 29772(0x744c)".into(), "gfx1100", None),
        ("AMD Instinct MI250X/MI250".into(), "gfx90a", None),
        (
            "AMD Radeon RX 6600 (radeonsi, navi23, LLVM 17.0.6)".into(),
            "gfx1032",
            Some("Radeon RX 6600"),
        ),
        (
            "AMD RYZEN AI MAX+ PRO 395 w/ Radeon 8060S".into(),
            "gfx1151",
            Some("Ryzen AI Max+ PRO 395"),
        ),
        ("AMD Ryzen 7 7840HS w/ Radeon 780M Graphics".into(), "gfx1103", Some("Radeon 780M")),
        ("AMD Ryzen AI 5 340 w/ Radeon 840M".into(), "gfx1152", Some("Ryzen AI 5 340")),
        ("model name\t: AMD Ryzen 7 5700G with Radeon Graphics".into(), "gfx90c", None),
        ("AMD Ryzen 7 4700U with Radeon Vega 8".into(), "gfx90c", None),
        ("AMD Ryzen 9 7950X 16-Core Processor".into(), "gfx1036", None),
    ] {
        let gpus = isa_info::gpus(&line).unwrap_or_else(|error| panic!("{error}"));
        let named = gpus.iter().map(|gpu| (gpu.target.processor.name, gpu.product.map(|p| p.name)));
        assert_eq!(Vec::from_iter(named), [(processor, product)], "{line}");
    }
    for no_gpu in [
        &lspci("Navi 10 XL Upstream Port of PCI Express Switch")[..],
        "AMD Ryzen 9 5950X 16-Core Processor",
        "AMD Ryzen 5 7500F 6-Core Processor",
        "AMD Ryzen 7 7435HS",
        "AMD Ryzen Threadripper 7960X 24-Cores",
        "build/gfx90a",
    ] {
        assert!(error(no_gpu).starts_with("unknown"), "{no_gpu}");
    }
    assert!(error("MI210/MI300X").contains("gfx90a, gfx942"));
}

#[test]
fn a_tools_whole_output_names_its_gpus() {
    let rocminfo = "Agent 1\n  Name: AMD Ryzen 9 7950X 16-Core Processor\n  Vendor Name: CPU\nAgent 2\n  Name: gfx1100\n  \
                    Marketing Name: Radeon RX 7900 XTX\n      Name: amdgcn-amd-amdhsa--gfx11-generic\n";
    assert_eq!(targets(rocminfo), "gfx1100");
    let sound =
        "03:00.1 Audio device: Advanced Micro Devices, Inc. [AMD/ATI] Navi 31 HDMI/DP Audio";
    let lspci =
        format!("{LSPCI} Navi 33 [Radeon RX 7700S/7600S]\n{sound}\n{LSPCI} Raphael (rev c1)\n");
    assert_eq!(targets(&lspci), "gfx1102 gfx1036");
}

#[test]
fn errors_say_what_to_write() {
    for (name, message) in [
        ("gfx9010", "did you mean gfx90a?"),
        ("gfx115X-igu", "gfx115X-igpu"),
        ("gfx1l00", "gfx1100"),
        ("MI300Y", "Instinct MI300X"),
        ("gfx90a:xnack", "needs a sign"),
        ("gfx90a:xnack+:xnack-", "twice"),
        ("gfx1030:xnack-", "gfx1030 has no xnack"),
        ("gfx90a:wgp+", "unknown feature"),
        ("AMD Radeon Graphics", "gfx1103"),
        ("Radeon 840M", "gfx1152 (Radeon 840M), gfx1153"),
        ("gfx120X-all", "gfx1200, gfx1201"),
    ] {
        assert!(error(name).contains(message), "{}", error(name));
    }
}

#[test]
fn what_names_no_processor_is_unknown() {
    let long = "x".repeat(10_000);
    for name in [
        "",
        ":",
        "gfx",
        "gfx943",
        "gfxé",
        "9.0",
        "0xffff",
        "amdgpu-amd-amdhsa",
        "host-x86_64-unknown-linux-gnu-",
        &long,
    ] {
        assert!(error(name).starts_with("unknown"), "{name}");
    }
}
