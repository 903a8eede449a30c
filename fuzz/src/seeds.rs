//! Fills `corpus/` from the project's fixtures.

#[allow(dead_code, reason = "the seeds need only some of the builders")]
#[path = "../../tests/it/build.rs"]
mod build;

mod support {
    pub fn fixtures() -> std::path::PathBuf {
        concat!(env!("CARGO_MANIFEST_DIR"), "/../tests/fixtures").into()
    }
}

use build::*;

fn main() -> std::io::Result<()> {
    let fixtures = |names: &str| names.split(' ').map(fixture).collect::<Vec<_>>();
    let texts =
        |texts: &[&str]| texts.iter().map(|text| text.as_bytes().to_vec()).collect::<Vec<_>>();
    let object = fixture("relocatable.o");
    let (small_bundle, entries) =
        (bundle(&[("gfx942", &object)]), [("lib#0", "gfx942", &object[..])]);
    let members = [("k.hsaco", &object[..]), ("k.json", &fixture("triton.json"))];
    let linked = [("a.hsaco", &object[..]), ("b.hsaco", &object), members[1]];
    let pack = aks2(&[("a", 1024, 256, &object), ("failed", 0, 0, b""), ("b", 0, 0, &object)]);
    let seeds = [
        (
            "embedded",
            fixtures(
                "v2.co no-sections.co relocatable.o unaligned.hipfb compressed-v3.hipfb offload.bin",
            ),
        ),
        ("aks2", vec![[&pack[4..16], &liblzma::decode_all(&pack[16..])?].concat()]),
        (
            "rpm",
            vec![rpm(&cpio(&linked)), rpm_6(&linked), rpm(&bzip2(&cpio(&linked))), cpio(&linked)],
        ),
        ("tar", ["0.0", "0.1", "1.0"].map(|version| sparse_tar("k.o", &object, version)).into()),
        (
            "tar",
            vec![tar_of_kinds(&[
                (b'0', "a.hsaco", &object),
                (b'0', "a.json", members[1].1),
                (b'1', "b.hsaco", b"a.hsaco"),
                (b'2', "b.json", b"a.json"),
            ])],
        ),
        ("host_file", vec![host(&[(".rodata", Some(&object))])]),
        (
            "code_object",
            fixtures(
                "v2.co v3.co v6.co agprs.co no-sections.co relocatable.o two-notes.co wide.co \
                 handwritten.co",
            ),
        ),
        (
            "program",
            fixtures(
                "v2.co no-sections.co calls.co calls-stripped.co calls-unlinked.o handwritten.co blocks.co",
            ),
        ),
        (
            "bundle",
            [fixtures("unaligned.hipfb plain.hipfb"), vec![small_bundle.repeat(2)]].concat(),
        ),
        (
            "compressed_bundle",
            [1, 2, 3]
                .into_iter()
                .flat_map(|v| [0, 1].map(|method| compressed_bundle(&small_bundle, v, method)))
                .collect(),
        ),
        ("offload_binary", fixtures("offload.bin")),
        (
            "kpack",
            vec![
                kpack(&entries, false),
                kpack(&entries, true),
                split_library("lib", &["@GFXARCH@.kpack"]),
            ],
        ),
        (
            "host_file",
            fixtures(
                "stencil.o rdc.o windows.obj windows.dll bsd.a gnu.a thin.a scale.bc scale.ll bundled.s",
            ),
        ),
        ("host_file", vec![ar(&members), tar(&members), zip(&members)]),
        (
            "target_names",
            texts(&[
                "gfx90a:sramecc+:xnack-;MI300X, gfx110X-all",
                "hipv4-amdgcn-amd-amdhsa--gfx906+xnack",
                "9.0.10 1002:740f",
            ]),
        ),
        ("target_names", texts(&["32KiB", "16x16", "AMD:AMDGPU:9:0:0"])),
        (
            "kfd_properties",
            vec![
                fixtures("desktop/nodes/2/properties desktop/nodes/2/mem_banks/0/properties")
                    .concat(),
            ],
        ),
        (
            "kernel_names",
            texts(&[
                "_ZN2ns4gemmINS_3vecIfEELj256EEEvPT_",
                "_Z1fIZ4mainEUliE_EvT_",
                "_Z1fIiEDTplfp_fp_ET_",
                "_RINvXCs1_1kINtB3_4TilefENtB3_6Kernel3runjEB3_",
                "^blas::gemm<128u, (int)64>(float*)$",
            ]),
        ),
        ("loading", fixtures("needs-hip.so needs-hip.dll undefined.co no-metadata.co hidden.co")),
        (
            "loading",
            vec![tar(&[("l/Kernels.so-000-gfx942.hsaco", &object), ("l/TensileLibrary.dat", b"")])],
        ),
        (
            "target_names",
            texts(&[
                "03:00.0 VGA: [AMD/ATI] Navi 21 XT [Radeon RX 6800/6800 XT] [1002:73bf] (rev c1)\nName: gfx90a",
                "AMD Ryzen 7 7840HS w/ Radeon 780M Graphics;CDNA 3;gfx11xx;amdgpu12.50s",
            ]),
        ),
        (
            "analysis",
            ["findings", "spills"]
                .map(|name| fixture(&format!("analysis/{name}-gfx90a.co"))[0x4300..0x5300].to_vec())
                .into(),
        ),
        ("bitcode", fixtures("scale.bc lto.o")),
        ("config", fixtures("../data/config-v1.toml")),
        ("baseline", fixtures("../data/baseline-v1.txt ../data/baseline-v2.txt")),
    ];
    for (row, (target, inputs)) in seeds.iter().enumerate() {
        let folder = format!("{}/corpus/{target}", env!("CARGO_MANIFEST_DIR"));
        std::fs::create_dir_all(&folder)?;
        inputs.iter().enumerate().try_for_each(|(index, input)| {
            std::fs::write(format!("{folder}/seed-{row}-{index}"), input)
        })?;
    }
    Ok(())
}
