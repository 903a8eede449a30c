//! What `report` writes and how it ends. tests/browser uses the page.

use std::fs;
use std::path::Path;

use serde_json::Value;
use tempfile::TempDir;

use crate::support::{fixtures, isa_info, isa_info_in};

fn folder_with(names: &[&str]) -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    for name in names {
        fs::copy(fixtures().join(name), folder.path().join(name)).unwrap();
    }
    folder
}

fn page(folder: impl AsRef<Path>, arguments: &[&str]) -> String {
    isa_info_in(folder, &[&["report", "-o", "-"], arguments].concat()).exits(0).stdout
}

fn data(page: &str) -> Value {
    let (_, rest) = page.split_once(r#"type="application/json">"#).unwrap();
    serde_json::from_str(rest.split_once("</script>").unwrap().0).unwrap()
}

/// Each row as its symbol, its target and its waves.
fn kernels(page: &str) -> Vec<String> {
    let table = &data(page)["table"];
    let at = |pool: &str, number: &Value| &table[pool][number.as_u64().unwrap() as usize];
    let row = |row: &Value| {
        let profile = at("profiles", &row[2]);
        let [name, target] = [&at("names", &row[0])[2], at("targets", &profile[0])];
        let waves = &at("cells", &profile[2][0])["value"];
        format!("{} {} {waves}", name.as_str().unwrap(), target.as_str().unwrap())
    };
    table["rows"].as_array().unwrap().iter().map(row).collect()
}

#[test]
fn the_table_has_the_kernels_that_the_same_options_list() {
    let inputs = ["library.so", "troubled.hipfb", "triton.hsaco", "agprs.co", "v2.co", "gnu.a"];
    let options: [&[&str]; 4] = [
        &[],
        &["--target", "gfx90a"],
        &["--kernel", "transpose*", "--dynamic-lds", "32k"],
        &["--workgroup-size", "512"],
    ];
    for options in options {
        let arguments = [&inputs, options].concat();
        let listed = isa_info(&[&["kernels", "--format", "json"], &arguments[..]].concat()).json();
        let listed =
            crate::support::rows(&listed["kernels"], &["name", "target", "waves_per_simd"]);
        assert_eq!(kernels(&page(fixtures(), &arguments)), listed, "{options:?}");
    }
}

#[test]
fn findings_are_reported_and_fail_nothing() {
    let folder = folder_with(&["troubled.hipfb"]);
    isa_info_in(&folder, &["report", "troubled.hipfb", "--deny", "warnings", "-o", "r.html"])
        .exits(0)
        .says("wrote: r.html, with 4 kernels");
    let html = fs::read_to_string(folder.path().join("r.html")).unwrap();
    assert!(html.contains(r#"<span class="badge error">error</span> <b>vgpr-spill</b>"#));
    let allowed = page(&folder, &["troubled.hipfb", "--allow", "vgpr-spill"]);
    assert!(!allowed.contains("<b>vgpr-spill</b>"));
}

#[test]
fn required_targets_are_judged_by_all_code_despite_a_filter() {
    let required = |list| {
        let html = page(fixtures(), &["library.so", "-t", "gfx90a", "--require-target", list]);
        html.contains("<b>missing-target</b>")
    };
    assert!(!required("gfx1100"));
    assert!(required("gfx942"));
}

#[test]
fn a_config_above_applies_and_shows_no_absolute_path() {
    let folder = folder_with(&["troubled.hipfb"]);
    isa_info_in(&folder, &["baseline", "troubled.hipfb", "-o", "old.baseline"]).exits(0);
    let config = "baseline = 'old.baseline'\n[[launch]]\nkernel = 'hostcall'\ndynamic-lds = 65536\n\
                  [[launch]]\nkernel = 'absent'\nworkgroup-size = 64\n";
    fs::write(folder.path().join("isa-info.toml"), config).unwrap();
    let below = folder.path().join("build");
    fs::create_dir(&below).unwrap();
    let html = page(&below, &["../troubled.hipfb"]);
    // One group of 256 work-items takes the whole LDS: one wave on each of four SIMDs.
    assert!(kernels(&html).iter().any(|row| row.contains("hostcall") && row.ends_with(" 1")));
    assert!(html.contains("matches no kernel") && html.contains("4 kernels unchanged"));
    assert!(!html.contains(folder.path().file_name().unwrap().to_str().unwrap()));
}

#[test]
fn a_baseline_adds_the_changes() {
    let folder = folder_with(&["stencil-before.hipfb", "stencil-after.hipfb"]);
    isa_info_in(&folder, &["baseline", "stencil-before.hipfb", "-o", "old"]).exits(0);
    let html = page(&folder, &["stencil-after.hipfb", "--baseline", "old"]);
    assert!(html.contains(">2 worse<") && html.contains("waves 5 -> 3"));
    let narrowed = page(&folder, &["stencil-after.hipfb", "--baseline", "old", "-t", "gfx90a"]);
    assert!(narrowed.contains(">1 worse<") && !narrowed.contains("gfx1100"));
    isa_info_in(&folder, &["report", "stencil-after.hipfb", "--baseline", "gone", "-o", "r.html"])
        .exits(2)
        .says("gone");
    assert!(!folder.path().join("r.html").exists());
}

#[test]
fn unreadable_input_is_named_and_the_rest_is_written() {
    let folder = folder_with(&["v5.co", "spirv.o"]);
    let whole = fs::read(folder.path().join("v5.co")).unwrap();
    fs::write(folder.path().join("cut.co"), &whole[..whole.len() / 2]).unwrap();
    isa_info_in(&folder, &["report", "cut.co", "v5.co", "spirv.o", "-o", "r.html"]).exits(2);
    let html = fs::read_to_string(folder.path().join("r.html")).unwrap();
    assert!(html.contains("This report is incomplete") && html.contains("<li>cut.co"));
    assert!(html.contains("<li>spirv.o"));
    assert_eq!(kernels(&html).len(), 1);
}

#[test]
fn nothing_to_examine_writes_no_file() {
    let folder = folder_with(&["host-only.o", "v5.co"]);
    let cases: [(&[&str], _, _); 4] = [
        (&["host-only.o"], 3, "no machine code"),
        (&["v5.co", "--target", "gfx942"], 3, "there is gfx90a"),
        (&["v5.co", "--kernel", "absent"], 3, "matches absent"),
        (&["absent.so"], 2, "absent.so"),
    ];
    for (arguments, code, message) in cases {
        let arguments = [&["report", "-o", "r.html"], arguments].concat();
        isa_info_in(&folder, &arguments).exits(code).says(message);
        assert!(!folder.path().join("r.html").exists());
    }
}

#[test]
fn no_input_is_overwritten() {
    let folder = folder_with(&["v5.co", "scale.ll", "triton.hsaco", "triton.json"]);
    isa_info_in(&folder, &["baseline", "v5.co", "-o", "old"]).exits(0);
    fs::write(folder.path().join("isa-info.toml"), "baseline = 'old'").unwrap();
    let cases = [
        ("v5.co", "./v5.co"),
        (".", "v5.co"),
        (".", "scale.ll"),
        ("triton.hsaco", "triton.json"),
        ("v5.co", "old"),
        ("v5.co", "isa-info.toml"),
        ("v5.co", "triton.hsaco"),
    ];
    for (input, output) in cases {
        let before = fs::read(folder.path().join(output)).unwrap();
        isa_info_in(&folder, &["report", input, "-o", output]).exits(2).says("name another file");
        assert_eq!(fs::read(folder.path().join(output)).unwrap(), before);
    }
}

#[test]
fn a_page_inside_the_input_folder_is_replaced_by_the_same_bytes() {
    let folder = folder_with(&["library.so", "troubled.hipfb"]);
    // Enough names for several threads.
    let object = crate::build::fixture("v6.co");
    for number in 0..1500 {
        let renamed =
            crate::build::replaced(object.clone(), b"scale", format!("k{number:04}").as_bytes());
        fs::write(folder.path().join(format!("{number}.co")), renamed).unwrap();
    }
    let write = |jobs| {
        isa_info_in(&folder, &["report", ".", "-o", "r.html", "--jobs", jobs]).exits(0);
        fs::read_to_string(folder.path().join("r.html")).unwrap()
    };
    assert!(write("1") == write("3"));
}

#[test]
fn an_unknown_processor_has_no_figure() {
    let folder = tempfile::tempdir().unwrap();
    let mut bytes = fs::read(fixtures().join("v5.co")).unwrap();
    bytes[48] = 0xfe;
    fs::write(folder.path().join("new.co"), bytes).unwrap();
    let html = page(&folder, &["new.co"]);
    assert!(kernels(&html)[0].ends_with("unknown-0xfe null"));
    assert!(html.contains("<dt>At full occupancy</dt><dd>unknown</dd>"));
}

#[test]
fn spills_that_the_metadata_leaves_out_are_unknown() {
    let folder = tempfile::tempdir().unwrap();
    let mut bytes = fs::read(fixtures().join("v5.co")).unwrap();
    let key = memchr::memmem::find(&bytes, b".vgpr_spill_count").unwrap();
    bytes[key + 1] = b'x';
    fs::write(folder.path().join("silent.co"), bytes).unwrap();
    let html = page(&folder, &["silent.co"]);
    assert!(html.contains(r#"<dt>Spill VGPRs</dt><dd><span class="faint">unknown</span>"#));
}

#[test]
fn markup_stays_text() {
    const MARKUP: &str = "</script><!--<img>";
    let folder = tempfile::tempdir().unwrap();
    let name =
        crate::support::rows(
            &isa_info(&["kernels", "plain.hipfb", "-k", "transpose<double*", "-f", "json"]).json()
                ["kernels"],
            &["name"],
        )
        .remove(0);
    let mut bytes = fs::read(fixtures().join("plain.hipfb")).unwrap();
    for start in memchr::memmem::find_iter(&bytes.clone(), &name) {
        bytes[start..][..MARKUP.len()].copy_from_slice(MARKUP.as_bytes());
    }
    fs::write(folder.path().join("odd"), bytes).unwrap();
    let html = page(&folder, &["odd", "--title", MARKUP, "--min-waves", "8"]);
    assert!(kernels(&html).iter().any(|row| row.starts_with(MARKUP)));
    assert_eq!(html.matches("</script").count(), 2);
    assert!(!html.contains("<img") && !html.contains("<!--"));
}

#[cfg(unix)]
#[test]
fn the_path_behind_a_link_stays_out() {
    let folder = folder_with(&["v5.co"]);
    let library = crate::build::split_library("libk.so", &["gone.kpack"]);
    fs::write(folder.path().join("libk.so.1"), library).unwrap();
    std::os::unix::fs::symlink("libk.so.1", folder.path().join("libk.so")).unwrap();
    let arguments = ["report", "libk.so", "v5.co", "--require-target", "gfx942", "-o", "-"];
    let html = isa_info_in(&folder, &arguments).exits(2).prints("…/gone.kpack").stdout;
    assert!(!html.contains(folder.path().file_name().unwrap().to_str().unwrap()));
}

#[test]
fn a_finding_stays_with_its_member() {
    use crate::build::{code_objects, folder, replaced, zip};
    let spilling = code_objects("troubled.hipfb", "gfx906").remove(0);
    let clean = replaced(spilling.clone(), b".vgpr_spill_count\x59", b".vgpr_spill_count\x00");
    let tree =
        folder(&[("k.zip", &zip(&[("a.co", &clean), ("b.co", &spilling), ("c.co", &spilling)]))]);
    let page = isa_info_in(&tree, &["report", "k.zip", "-k", "spills", "-o", "-"]).exits(0);
    page.prints(r#""pairs":[[1,0],[2,0]]"#);

    // The same for two bundles of one binary.
    let bundle = |code| crate::build::bundle(&[("hipv4-amdgcn-amd-amdhsa--gfx906", code)]);
    let tree = folder(&[("k.hipfb", &[bundle(&clean), bundle(&spilling)].concat())]);
    let page = isa_info_in(&tree, &["report", "k.hipfb", "-k", "spills", "-o", "-"]).exits(0);
    page.prints(r#""pairs":[[1,0]]"#);
}
