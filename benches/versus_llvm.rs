//! Times the command beside a peer on the corpus and prints the table of `docs/speed.md`.
//!
//! `cargo bench --bench versus_llvm -- --peer COMMAND --disasm-peer COMMAND --corpus FOLDER
//! [--only TEXT]`. Each peer gives its own rows.

use std::fs::{self, File};
use std::hint::black_box;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::num::NonZero;
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Instant;

use clap::Parser;
use isa_info::Request;
use isa_info::code::Program;
use isa_info::code_object::Depth;
use isa_info::scan::{Object, Scanner};

const ISA_INFO: &str = env!("CARGO_BIN_EXE_isa-info");
/// Of a compressed bundle of version 3.
const COMPRESSED_HEADER_BYTES: usize = 32;

/// One of rocsparse's, which it has for seven targets.
const ONE_KERNEL: &str = "csrmvn_adaptive_kernel<int, int, float, float>";

#[derive(Parser)]
struct Args {
    /// A command that prints the metadata of every kernel under a path with LLVM's tools
    #[arg(long)]
    peer: Option<String>,
    /// A command that disassembles the bare code objects in a folder with LLVM's tools, on all cores
    #[arg(long)]
    disasm_peer: Option<String>,
    /// The folder with rocsparse/, cupy7/, aiter/, jax/, rocrand/, llama/, mojo/ and archives/
    #[arg(long)]
    corpus: Option<PathBuf>,
    /// A Python that has the isa_info package
    #[arg(long)]
    python: Option<String>,
    /// A KFD topology to time `devices` on
    #[arg(long)]
    topology: Option<String>,
    /// Run only the rows whose name has this text
    #[arg(long, default_value = "")]
    only: String,
    /// One of this program's own jobs, and its input
    #[arg(long, hide = true, num_args = 2)]
    job: Vec<String>,
    /// Cargo passes this
    #[arg(long, hide = true)]
    bench: bool,
}

type Line = Vec<String>;
/// The work and its command, then what it is held against and the command of that.
type Row = (String, Line, &'static str, Line);

fn line(words: &[&str]) -> Line {
    words.iter().map(ToString::to_string).collect()
}

fn ours(arguments: &[&str]) -> Line {
    line(&[&[ISA_INFO], arguments].concat())
}

/// The median wall time in milliseconds, of enough runs to fill about two seconds and at least five.
/// What takes more than five seconds runs once.
fn milliseconds(line: &Line) -> f64 {
    let once = || {
        let start = Instant::now();
        let status = Command::new(&line[0])
            .args(&line[1..])
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .status();
        assert!(matches!(status.expect("it starts").code(), Some(0 | 1 | 3)), "{line:?} failed");
        start.elapsed().as_secs_f64() * 1000.0
    };
    let first = once();
    if first > 5000.0 {
        return first;
    }
    let runs = (2000.0 / first).clamp(5.0, 300.0) as usize;
    let mut times: Vec<_> = (0..runs).map(|_| once()).collect();
    times.sort_by(f64::total_cmp);
    times[runs / 2]
}

/// The peak resident memory in MiB, from GNU time.
fn peak_mib(line: &Line) -> u64 {
    let output = Command::new("time")
        .args(["-f", "%M"])
        .args(line)
        .stdout(Stdio::null())
        .output()
        .expect("GNU time");
    let kib = String::from_utf8_lossy(&output.stderr)
        .lines()
        .last()
        .and_then(|kib| kib.parse::<u64>().ok());
    kib.expect("a figure from GNU time").div_ceil(1024)
}

/// Work that has no command of its own.
fn job(name: &str, path: &str) -> io::Result<()> {
    match name {
        "inflate" => {
            let mut archive = zip::ZipArchive::new(io::BufReader::new(File::open(path)?))?;
            let mut buffer = vec![0; 256 << 10];
            for index in 0..archive.len() {
                let mut member = archive.by_index(index)?;
                while member.read(&mut buffer)? > 0 {}
            }
        }
        "library" => {
            println!("{}", Scanner::new().scan([path]).kernels().count())
        }
        "decode" => {
            let scanner = Scanner::for_request(&Request::new().jobs(NonZero::<usize>::MIN));
            let mut operands = 0;
            scanner.depth(Depth::Headers).stream([path], count_operands, |count| {
                operands += count;
                ControlFlow::Continue(())
            });
            assert!(operands > 0);
        }
        _ => isa_info::build_script::Lint::new().input(path).run(),
    }
    Ok(())
}

fn count_operands(object: Object) -> usize {
    let program = Program::of(&object).expect("its instructions are known");
    let mut count = 0;
    for function in program.functions() {
        for instruction in program.read(function).expect("it is readable").instructions() {
            count += instruction.operands().map(black_box).count();
        }
    }
    count
}

/// Copies the code objects under `path` into a folder for each processor, since llvm-objdump reads
/// all its files as the first one's.
fn sort_by_processor(path: &Path, to: &Path) -> io::Result<()> {
    let image = |object: Object| (object.code.target.id(), object.image());
    let mut count = 0;
    let scanner = Scanner::new().depth(Depth::Headers);
    let (_, written) = scanner.try_stream([path], image, |(target, image)| {
        let folder = to.join(target.expect("it is known").processor.name);
        count += 1;
        fs::create_dir_all(&folder)?;
        let image = image.map_err(io::Error::other)?;
        fs::write(folder.join(count.to_string()), image.bytes().map_err(io::Error::other)?)
    });
    written
}

/// The bytes of each bundle under `path`.
fn bundles(path: &Path) -> impl Iterator<Item = io::Result<Vec<u8>>> {
    let objects = Scanner::new().depth(Depth::Headers).scan([path]).objects;
    let mut bundles: Vec<_> =
        objects.iter().filter_map(|object| object.location.bundle()).collect();
    bundles.dedup();
    bundles.into_iter().map(|bundle| {
        let mut file = File::open(&**bundle.file())?;
        let layer = *bundle.layers().last().expect("it has a layer");
        file.seek(SeekFrom::Start(layer.offset))?;
        let mut bytes = vec![0; layer.size.expect("its size is stated") as usize];
        file.read_exact(&mut bytes).map(|()| bytes)
    })
}

/// Copies the zstd streams of the compressed bundles under `path` into one file.
fn gather_streams(path: &Path, to: &Path) -> io::Result<()> {
    let mut out = File::create(to)?;
    bundles(path).try_for_each(|bundle| out.write_all(&bundle?[COMPRESSED_HEADER_BYTES..]))
}

/// Compresses some plain bundles, since the corpus has only small compressed ones.
fn recompress(path: &Path, to: &Path) -> io::Result<()> {
    let mut out = File::create(to)?;
    for bundle in bundles(path).take(30) {
        let bundle = bundle?;
        let stream = zstd::bulk::compress(&bundle, 3)?;
        let sizes = [COMPRESSED_HEADER_BYTES + stream.len(), bundle.len(), 0]
            .map(|size| (size as u64).to_le_bytes());
        out.write_all(&[b"CCOB\x03\0\x01\0", sizes.as_flattened(), &stream].concat())?;
    }
    Ok(())
}

/// The rows about metadata and packages.
fn add_reading_rows(
    rows: &mut Vec<Row>,
    args: &Args,
    peer: &str,
    scratch: &Path,
) -> io::Result<()> {
    let small = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/v6.co");
    let [baseline, report, streams, recompressed, large_streams] =
        ["baseline", "report.html", "streams.zst", "bundles", "large.zst"]
            .map(|name| scratch.join(name).display().to_string());
    let this = std::env::current_exe()?.display().to_string();
    gather_streams("jax".as_ref(), streams.as_ref())?;
    recompress("rocsparse".as_ref(), recompressed.as_ref())?;
    gather_streams(recompressed.as_ref(), large_streams.as_ref())?;
    let archives: Vec<_> = fs::read_dir("archives")?
        .map(|entry| Ok(entry?.path().display().to_string()))
        .collect::<io::Result<_>>()?;
    let archive = |name: &str| {
        archives.iter().find(|path| path.contains(name)).expect("the archive is there").as_str()
    };
    Command::new(ISA_INFO).args(["baseline", "rocsparse", "-o", &baseline]).output()?;

    let mut add =
        |name: &str, ours, against, theirs| rows.push((name.into(), ours, against, theirs));
    let jsonl = |path: &str| ours(&["kernels", path, "--format", "jsonl"]);
    for set in ["rocsparse", "cupy7", "aiter", "rocrand", "jax"] {
        add(&format!("`kernels --format jsonl`, {set}"), jsonl(set), "peer", line(&[peer, set]));
    }
    for (name, set, arguments) in [
        ("`kernels`, the table", "rocsparse", &["kernels"][..]),
        ("`kernels`, the table", "cupy7", &["kernels"]),
        ("`kernels --format csv`", "rocsparse", &["kernels", "--format", "csv"]),
        (
            "`kernels --format jsonl --target gfx908`",
            "rocsparse",
            &["kernels", "--format", "jsonl", "--target", "gfx908"],
        ),
        (
            "`kernels --format jsonl --kernel 'csrmv*'`",
            "rocsparse",
            &["kernels", "--format", "jsonl", "--kernel", "csrmv*"],
        ),
        ("`inspect --format json`", "rocsparse", &["inspect", "--format", "json"]),
        ("`lint`", "rocsparse", &["lint"]),
        ("`lint`", "cupy7", &["lint"]),
        ("`lint --baseline`", "rocsparse", &["lint", "--baseline", &baseline]),
        ("`baseline`, unchanged", "rocsparse", &["baseline", "-o", &baseline]),
        ("`diff` with itself", "rocsparse", &["diff", "rocsparse"]),
        ("`diff` with its baseline", "rocsparse", &["diff", &baseline]),
        ("`compat --device MI210`", "rocsparse", &["compat", "--device", "MI210"]),
        ("`compat --all`", "rocsparse", &["compat", "--all"]),
        ("`compat --device gfx904`, which decodes", "rocsparse", &["compat", "--device", "gfx904"]),
        ("`report`", "rocsparse", &["report", "-o", &report]),
    ] {
        add(
            &format!("{name}, {set}"),
            ours(&[arguments, &[set]].concat()),
            "peer",
            line(&[peer, set]),
        );
    }
    let peer_on_rocsparse = line(&[peer, "rocsparse"]);
    add(
        "library, all records, rocsparse",
        line(&[&this, "--job", "library", "rocsparse"]),
        "peer",
        peer_on_rocsparse.clone(),
    );
    add(
        "build script (optimised), rocsparse",
        line(&[&this, "--job", "lint", "rocsparse"]),
        "peer",
        peer_on_rocsparse.clone(),
    );
    if let Some(python) = &args.python {
        let script = "import isa_info; isa_info.kernels('rocsparse')";
        add(
            "Python `kernels` with start-up, rocsparse",
            line(&[python, "-c", script]),
            "peer",
            peer_on_rocsparse,
        );
    }
    let one_kernel = |command| ours(&[command, "rocsparse", "--kernel", ONE_KERNEL]);
    add(
        "`analyze` of one kernel, rocsparse",
        one_kernel("analyze"),
        "`kernels -k`",
        one_kernel("kernels"),
    );
    add("compressed bundles, jax", jsonl("jax"), "`zstd -d`", line(&["zstd", "-dc", &streams]));
    add(
        "compressed bundles, 30 of rocsparse's",
        jsonl(&recompressed),
        "`zstd -d`",
        line(&["zstd", "-dc", &large_streams]),
    );
    let mojo = ["find", "mojo", "-type", "f", "-exec", "cat", "{}", "+"];
    add("code kept as data, mojo", jsonl("mojo"), "`cat`", line(&mojo));
    for name in ["cupy", "aiter", "mojo"] {
        add(
            &format!("wheel, {name}"),
            jsonl(archive(name)),
            "inflating it",
            line(&[&this, "--job", "inflate", archive(name)]),
        );
    }
    let deb = archive("rocsparse");
    add(
        "`.deb`, rocsparse",
        jsonl(deb),
        "`dpkg-deb --fsys-tarfile`",
        line(&["dpkg-deb", "--fsys-tarfile", deb]),
    );
    add(
        "one small code object",
        ours(&[small]),
        "`llvm-readelf --notes`",
        line(&["llvm-readelf-22", "--notes", small]),
    );
    add("`isa-info gfx908`", ours(&["gfx908"]), "`true`", line(&["true"]));
    if let Some(topology) = &args.topology {
        add("`devices`", ours(&["devices", "--topology", topology]), "`true`", line(&["true"]));
    }

    Ok(())
}

/// The rows about machine code. The peer is spared finding and unpacking the code objects.
fn add_code_rows(rows: &mut Vec<Row>, peer: &str, scratch: &Path) -> io::Result<()> {
    const EACH_FOLDER: &str = r#"for folder in "$1"/*; do "$0" "$folder" || exit 2; done"#;
    let this = std::env::current_exe()?.display().to_string();
    let mut add =
        |name: &str, ours, against, theirs| rows.push((name.into(), ours, against, theirs));
    for (set, processor) in [("rocsparse", "gfx1030"), ("aiter", "gfx942"), ("llama", "gfx1100")] {
        let sorted = scratch.join(set).display().to_string();
        sort_by_processor(set.as_ref(), sorted.as_ref())?;
        let listing = line(&["sh", "-c", EACH_FOLDER, peer, &sorted]);
        add(
            &format!("`disasm`, {set}"),
            ours(&["disasm", set]),
            "disassembling peer",
            listing.clone(),
        );
        if set == "rocsparse" {
            for option in ["--inlined", "--no-source"] {
                let command = ours(&["disasm", set, option]);
                add(
                    &format!("`disasm {option}`, {set}"),
                    command,
                    "disassembling peer",
                    listing.clone(),
                );
            }
        }
        let lint = ours(&["lint", "--code", set]);
        add(&format!("`lint --code`, {set}"), lint, "disassembling peer", listing.clone());
        for (name, format) in
            [("`analyze`, the ranking", "human"), ("`analyze --format jsonl`", "jsonl")]
        {
            let command = ours(&["analyze", set, "--format", format]);
            add(&format!("{name}, {set}"), command, "disassembling peer", listing.clone());
        }
        // Every processor has it and hardly a kernel, so all code is searched to its end.
        let search = ours(&["kernels", set, "--uses", "s_ttracedata"]);
        add(&format!("`kernels --uses`, {set}"), search, "disassembling peer", listing);
        let part = format!("{sorted}/{processor}");
        add(
            &format!("library, decoding with operands on one core, {set}'s {processor}"),
            line(&[&this, "--job", "decode", &part]),
            "disassembling peer, one core",
            line(&["env", "JOBS=1", peer, &part]),
        );
    }
    let kernel = "csrmvn_general_kernel<512, 2, int, int, float, float const*>";
    for (name, targets) in
        [("for each target", &[][..]), ("for one target", &["--target", "gfx908"])]
    {
        let command = |verb| ours(&[&[verb, "rocsparse", "--kernel", kernel], targets].concat());
        add(
            &format!("`disasm`, one kernel of rocsparse {name}"),
            command("disasm"),
            "`kernels -k`",
            command("kernels"),
        );
    }
    Ok(())
}

fn main() -> io::Result<()> {
    let args = Args::parse();
    if let [name, path] = &args.job[..] {
        return job(name, path);
    }
    let corpus = args.corpus.as_ref().filter(|_| args.peer.is_some() || args.disasm_peer.is_some());
    std::env::set_current_dir(
        corpus.ok_or_else(|| io::Error::other("--corpus and a peer are needed"))?,
    )?;
    let (mut rows, scratch) = (Vec::new(), tempfile::tempdir()?);
    if let Some(peer) = &args.peer {
        add_reading_rows(&mut rows, &args, peer, scratch.path())?;
    }
    if let Some(peer) = &args.disasm_peer {
        add_code_rows(&mut rows, peer, scratch.path())?;
    }

    println!(
        "| work | time | memory | against | its time | ratio |\n| --- | ---: | ---: | --- | ---: | ---: |"
    );
    let mut peer_times = std::collections::HashMap::new();
    let figure =
        |value: f64| if value < 10.0 { format!("{value:.1}") } else { format!("{value:.0}") };
    for (name, ours, against, theirs) in rows.iter().filter(|row| row.0.contains(&args.only)) {
        let (our_time, their_time) =
            (milliseconds(ours), *peer_times.entry(theirs).or_insert_with(|| milliseconds(theirs)));
        let [ratio, our_time, their_time] =
            [their_time / our_time, our_time, their_time].map(figure);
        println!(
            "| {name} | {our_time} ms | {} MiB | {against} | {their_time} ms | {ratio}x |",
            peak_mib(ours)
        );
    }
    Ok(())
}
