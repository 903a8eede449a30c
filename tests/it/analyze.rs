//! The `analyze` command, and the marks of `disasm`. Counts of spills are those of the comments in
//! the compiler's assembly, and lines are those of the sources in `tests/fixtures/src/analysis`.

use std::ops::ControlFlow;

use isa_info::Request;
use serde_json::Value;

use crate::build::{bundle, fixture, folder, gzip, replaced, tar};
use crate::support::{Run, fixtures, isa_info, isa_info_in, isa_info_with_input, rows};

fn run(line: &str) -> Run {
    isa_info_in(fixtures().join("analysis"), &Vec::from_iter(line.split(' ')))
}

/// The one kernel with this name.
fn kernel(file: &str, name: &str) -> Value {
    let json = run(&format!("analyze {file}.co -k {name} -f json")).exits(0).json();
    assert_eq!(json["schema_version"], 1);
    let [only] = list(&json["kernels"]) else { panic!("{name} is not one kernel") };
    only.clone()
}

fn list(value: &Value) -> &[Value] {
    value.as_array().expect("a list")
}

fn rules(kernel: &Value) -> Vec<String> {
    rows(&kernel["findings"], &["rule"])
}

/// The number of the first line of a source that has `text`.
fn line_with(source: &str, text: &str) -> u64 {
    let source = std::fs::read_to_string(fixtures().join("src/analysis").join(source)).unwrap();
    source.lines().position(|line| line.contains(text)).unwrap() as u64 + 1
}

#[test]
fn spills_are_counted_by_loop() {
    for (file, name, all, in_loops) in [
        ("spills-gfx90a", "spill_in_loop", 608, 164),
        ("spills-gfx942", "spill_in_loop", 339, 99),
        ("spills-gfx1100", "spill_in_loop", 153, 26),
        ("spills-gfx942", "spill_around_loop", 156, 0),
        ("spills-gfx942", "spill_and_array", 322, 88),
        ("spills-gfx942", "private_array", 0, 0),
    ] {
        let kernel = kernel(file, name);
        let spills = list(&kernel["spills"]);
        let looping = spills.iter().filter(|spill| spill["loop_depth"] != 0).count();
        assert_eq!((spills.len(), looping), (all, in_loops), "{file} {name}");
        assert_eq!(kernel["loops"][0]["spill_instructions"], in_loops, "{file} {name}");
        assert_eq!(rules(&kernel).contains(&"spill-in-loop".into()), in_loops > 0, "{file} {name}");
    }
    // The first few of them belong to the line before.
    let line = line_with("spills.hip", "sum[j] * v + sum[(j + 1) % N]");
    assert_eq!(kernel("spills-gfx942", "spill_in_loop")["findings"][0]["source"][0]["line"], line);
    run("analyze spills-gfx942.co -k spill_in_loop").prints("339 instructions, 99 in loops");
    run("analyze spills-gfx942.co -k spill_around").prints("156 instructions, none in a loop");
    run("analyze spills-gfx942.co -k private_array").prints("none, but 21 scratch instructions");
}

#[test]
fn a_kernel_has_its_record_and_the_fields_that_scripts_rely_on() {
    let analysed = kernel("spills-gfx942", "spill_in_loop");
    let record = run("kernels spills-gfx942.co -k spill_in_loop -f jsonl").json();
    for (field, value) in record.as_object().unwrap() {
        assert_eq!(&analysed[field], value, "{field}");
    }
    let listing = run("disasm spills-gfx942.co -k spill_in_loop -f jsonl").stdout;
    assert_eq!(analysed["instructions"], listing.lines().count());
    for (name, fields) in [
        ("loops", "address depth instructions spill_instructions source"),
        ("spills", "address registers reload loop_depth source"),
        ("findings", "rule level file target kernel message help source"),
    ] {
        fields.split(' ').for_each(|it| assert!(!analysed[name][0][it].is_null(), "{name} {it}"));
    }
    let line = run("analyze spills-gfx942.co -k spill_in_loop -f jsonl").json();
    assert_eq!(line, analysed);
}

#[test]
fn the_rules_on_figures_join_those_on_code() {
    assert_eq!(rules(&kernel("spills-gfx942", "spill_in_loop")), ["spill-in-loop"]);
    assert_eq!(rules(&kernel("spills-gfx942", "spill_around_loop")), ["vgpr-spill"]);
    let array = kernel("spills-gfx942", "private_array");
    assert_eq!(rules(&array), ["scratch"]);
    assert_eq!(array["findings"][0]["source"][0]["line"], line_with("spills.hip", "sum += table["));
    assert!(rules(&kernel("spills-gfx942", "lane_reads")).is_empty());
}

#[test]
fn targets_are_compared() {
    let json = run("analyze targets-gfx942.co targets-gfx1100.co -f json").exits(0).json();
    let mut found = Vec::new();
    for kernel in list(&json["kernels"]) {
        found.extend(rows(&kernel["findings"], &["kernel", "target", "rule"]));
        assert!(list(&kernel["findings"]).iter().all(|it| it["source"][0]["line"].is_u64()));
    }
    let expected = [
        "empty_bad gfx1100 empty-on-target",
        "trap_bad gfx1100 empty-on-target",
        "matrix_bad gfx1100 no-matrix-on-target",
    ];
    assert_eq!(found, expected);
    // The page is of the target that has something wrong.
    run("analyze targets-gfx942.co targets-gfx1100.co -k trap_bad")
        .prints("trap_bad on gfx1100")
        .prints("\n  gfx942 ");
}

#[test]
fn the_peak_is_held_against_the_next_waves_registers() {
    // gfx942 has 512 registers for a SIMD's waves, and this kernel runs 2.
    let kernel = kernel("spills-gfx942", "spill_none");
    let (count, peak) = (kernel["vgpr_count"].as_u64().unwrap(), kernel["peak_vgprs"].as_u64());
    let (room, next) = (512 / 3 / 8 * 8, &kernel["next_wave"]);
    assert!(peak.is_some_and(|peak| (200..=count).contains(&peak)), "200 sums stay live");
    assert_eq!((&next["waves_per_simd"], &next["vector_registers"]), (&3.into(), &room.into()));
    assert_eq!(next["peak_excess"], peak.unwrap() - room);
    assert_eq!(next["count_excess"], count - room);
    let live: u64 =
        list(&kernel["pressure"]["values"]).iter().flat_map(|it| it["count"].as_u64()).sum();
    assert_eq!(Some(live), peak);
    assert!(self::kernel("spills-gfx942", "lane_reads")["next_wave"].is_null());
}

#[test]
fn every_page_fits_a_screen() {
    let files = ["spills-gfx90a.co", "findings-gfx1100.co", "loops-gfx90a-O0.co", "size-gfx942.co"];
    for file in files {
        for name in rows(&run(&format!("kernels {file} -f json")).json()["kernels"], &["name"]) {
            let page =
                run(&format!("analyze {file} -k ^{name}$")).exits(0).prints("Occupancy").stdout;
            assert!(page.lines().count() <= 50, "{page}");
        }
    }
}

#[cfg(unix)]
#[test]
fn a_terminals_width_is_kept() {
    for line in ["analyze analysis/spills-gfx942.co -k spill_and_array", "analyze analysis"] {
        let text =
            crate::support::on_terminal(crate::support::command().args(line.split(' ')), 100);
        assert!(text.lines().all(|line| line.chars().count() <= 100), "{text}");
    }
}

#[test]
fn many_kernels_are_ranked() {
    let all = run("analyze spills-gfx942.co -f json").json();
    let mut costs = Vec::from_iter(list(&all["kernels"]).iter().flat_map(|it| it["cost"].as_u64()));
    costs.sort_by(|a, b| b.cmp(a));
    let first = run("analyze spills-gfx942.co -f json --limit 3").json();
    assert_eq!(
        rows(&first["kernels"], &["cost"]),
        Vec::from_iter(costs[..3].iter().map(u64::to_string))
    );
    assert!(list(&first["kernels"]).iter().all(|kernel| list(&all["kernels"]).contains(kernel)));

    let text = run("analyze spills-gfx942.co").exits(0).prints("Most worth a look").stdout;
    let place = |name| text.find(name).unwrap();
    assert!(place("spill_in_loop") < place("spill_around_loop"), "{text}");
    assert!(place("spill_around_loop") < place("lane_reads"), "{text}");
    let pages = run("analyze spills-gfx942.co --limit 2 --all").stdout;
    assert_eq!(pages.matches("  Occupancy ").count(), 2);
}

#[test]
fn each_named_kernel_has_a_page_however_many_builds_another_has() {
    let (code, names) =
        (fixture("analysis/findings-gfx942.co"), (0..20).map(|it| format!("{it}.co")));
    let names = Vec::from_iter(names);
    let tree = folder(&Vec::from_iter(names.iter().map(|name| (name.as_str(), &code[..]))));
    isa_info_in(&tree, &["analyze", ".", "-k", "flat_bad", "-k", "flat_good"])
        .exits(0)
        .prints("flat_bad on gfx942")
        .prints("flat_good on gfx942")
        .prints("more kernels left out");
}

/// More code objects than are held, so that the input is read twice.
#[test]
fn a_large_input_gives_what_its_parts_do() {
    let [few, many] = [1, 20].map(|copies| {
        let objects =
            ["gfx942", "gfx1100"].map(|it| (it, fixture(&format!("analysis/targets-{it}.co"))));
        let both = bundle(&objects.each_ref().map(|(target, code)| (*target, &code[..])));
        let names = Vec::from_iter((0..copies).map(|number| format!("{number}.hipfb")));
        gzip(&tar(&Vec::from_iter(names.iter().map(|name| (name.as_str(), &both[..])))))
    });
    let lines = |input: &[u8], more: &[&str]| {
        let run = isa_info_with_input(input, &[&["analyze", "-", "-f", "jsonl"], more].concat());
        Vec::from_iter(run.exits(0).stdout.lines().map(String::from))
    };
    let (once, all) = (lines(&few, &[]), lines(&many, &["--jobs", "3"]));
    assert_eq!(all.len(), 20 * once.len());
    assert_eq!(all[..once.len()], once);
    assert_eq!(all, lines(&many, &["--jobs", "1"]));
    let ranked = lines(&many, &["--limit", "3"]);
    assert_eq!(ranked, lines(&few, &["--limit", "3"]));
    assert!(ranked.len() == 3 && ranked.iter().all(|line| line.contains("-on-target")));
    isa_info_with_input(&many, &["analyze", "-"]).prints("empty-on-target (40)");
}

#[test]
fn the_library_stops_when_it_is_told_to() {
    let mut names = Vec::new();
    isa_info::analyze::stream(
        &Request::new(),
        [fixtures().join("analysis/loops-gfx942.co")],
        |kernel| {
            names.push(kernel.record.name);
            ControlFlow::Break(())
        },
    );
    assert_eq!(names, ["nested".into()]);
}

#[test]
fn exit_codes_tell_bad_input_from_nothing() {
    run("analyze loops-gfx942.co -k nestd").exits(3).says("did you mean 'nested'");
    run("analyze ../host-only.o").exits(3);
    run("analyze loops-gfx942.co -t gfx90a -f json").exits(3).prints("\"kernels\":[\n]");
    let json = run("analyze absent.co loops-gfx942.co -k nested -f json").exits(2).json();
    assert_eq!((list(&json["kernels"]).len(), list(&json["errors"]).len()), (1, 1));
    run("analyze absent.co loops-gfx942.co -k nested").exits(2).prints("2 loops");
}

#[test]
fn without_lines_there_are_addresses_and_a_hint() {
    let run = isa_info(&["analyze", "stencil.o", "-t", "gfx90a"]).exits(0);
    run.prints("-gline-tables-only").prints("at the peak, at 0x");
    let json = isa_info(&["analyze", "stencil.o", "-t", "gfx90a", "-f", "jsonl"]).json();
    assert!(json["entry"]["source"].is_null() && json["unknowns"][0] == "no-source-lines");
}

/// What `analyze` prints of a kernel whose source, as its binary names it, is `source`.
fn page_with_source(prepare: impl FnOnce(&std::path::Path), options: &[&str]) -> String {
    let tree = folder(&[("k.co", &fixture("analysis/findings-gfx942.co"))]);
    let source = tree.path().join("tests/fixtures/src/analysis/findings.hip");
    std::fs::create_dir_all(source.parent().unwrap()).unwrap();
    prepare(&source);
    let arguments = [&["analyze", "k.co", "-k", "flat_bad"], options].concat();
    isa_info_in(&tree, &arguments).exits(0).prints("flat-access").stdout
}

#[test]
fn a_quote_is_for_people_and_stays_text() {
    let with_lines = |line: String, options: &[&str]| {
        page_with_source(|path| std::fs::write(path, line.repeat(99)).unwrap(), options)
    };
    let number = line_with("findings.hip", "sum += rows[i & 63][X]");
    let crlf = with_lines("\t marker();\r\n".into(), &[]);
    assert!(crlf.contains(&format!("{number} | marker();\n")), "{crlf}");
    for options in [&["--no-quotes"][..], &["-f", "json"], &["-f", "jsonl"]] {
        assert!(!with_lines("marker\n".into(), options).contains("marker"), "{options:?}");
    }
    let escapes = with_lines("::error::\x1b[2J\u{202e}marker\n".into(), &[]);
    assert!(escapes.contains("marker") && !escapes.contains(['\x1b', '\u{202e}']));
    assert!(!escapes.contains("::error"));
    assert!(with_lines("x".repeat(100_000) + "\n", &[]).len() < 5000);
    assert!(!with_lines("marker\0\n".into(), &[]).contains("marker"));
    // The file has fewer lines than it had.
    assert!(!page_with_source(|path| std::fs::write(path, "x").unwrap(), &[]).contains(" | "));
}

#[cfg(unix)]
#[test]
fn only_regular_source_files_are_quoted() {
    use std::os::unix::fs::symlink;

    let link_to = |name: &'static str| {
        move |path: &std::path::Path| {
            std::fs::write(path.with_file_name(name), "marker\n".repeat(99)).unwrap();
            symlink(name, path).unwrap();
        }
    };
    assert!(page_with_source(link_to("real.hip"), &[]).contains("| marker"));
    assert!(!page_with_source(link_to("notes"), &[]).contains("marker"));
    let pipe = |path: &std::path::Path| {
        assert!(std::process::Command::new("mkfifo").arg(path).status().unwrap().success())
    };
    assert!(!page_with_source(pipe, &[]).contains(" | "));
}

#[test]
fn a_kernels_name_stays_text() {
    let code =
        replaced(fixture("analysis/spills-gfx942.co"), b"spill_in_loop", b"\x1b[2J\n::error:");
    for options in [&[][..], &["--all"], &["-k", "error"]] {
        let run = isa_info_with_input(&code, &[&["analyze", "-"], options].concat()).exits(0);
        assert!(!run.stdout.contains('\x1b') && !run.stdout.contains("\n::"), "{}", run.stdout);
    }
}

#[test]
fn disasm_marks_what_analyze_finds() {
    let listing = run("disasm spills-gfx942.co -k spill_in_loop --mark all").exits(0).stdout;
    let marked = |has: &dyn Fn(&str) -> bool| listing.lines().filter(|line| has(line)).count();
    let spills = |line: &str| line.contains(" spill ") || line.contains(" reload ");
    let is_in_loop = |line: &str| line.contains(['│', '►']);
    assert_eq!((marked(&spills), marked(&|line| spills(line) && is_in_loop(line))), (339, 99));
    let kernel = kernel("spills-gfx942", "spill_in_loop");
    assert_eq!(kernel["loops"][0]["instructions"], marked(&is_in_loop));
    let peak = kernel["pressure"]["address"].as_u64().unwrap();
    assert!(listing.contains(&format!("{peak:x}  {}*", kernel["peak_vgprs"])), "{listing}");

    // Without a filter, the kernels' metadata is read all the same.
    assert!(run("disasm spills-gfx942.co -m spills").stdout.matches(" reload ").count() > 339);
    let nested = run("disasm loops-gfx942.co -k nested -m loops").prints("  │► ").stdout;
    assert_eq!(nested.matches('►').count(), 2);
    run("disasm loops-gfx942.co -m loops -f json").exits(2).says("only for the human format");
    run("disasm loops-gfx942.co -m loop").exits(2).says("loops");
}
