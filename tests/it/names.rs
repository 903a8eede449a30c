//! Kernel names as people type them, and as Rust mangles them.

use isa_info::code_object::{Pattern, demangle};

use crate::build::*;
use crate::support::{isa_info, isa_info_in, isa_info_with_input, rows};

const RUST: &str = "_RINvCs8a7RfYSkeTh_7kernels5saxpyfEB2_";

/// The kernels of `names.co` that `query` finds.
fn found(query: &str) -> Vec<String> {
    let json = isa_info(&["kernels", "names.co", "-k", query, "-f", "json"]).json();
    let mut names: Vec<_> = rows(&json["kernels"], &["name"])
        .iter()
        .map(|name| demangle(name).name().to_owned())
        .collect();
    names.sort();
    names
}

#[test]
fn a_query_finds_what_it_plausibly_means() {
    let (small, large) = ("blas::gemm<128u, 64l>", "blas::gemm<128u, 640l>");
    let batched = "blas::batched_gemm<128u, 64l>";
    for (query, expected) in [
        ("flash", &["FlashAttention", "flash_attn_fwd"][..]),
        (" ATTN ", &["flash_attn_fwd"]),
        ("gemm", &[batched, large, small]),
        ("gemm<128,64>", &[small]),
        ("void blas::GEMM< 128u , 64 >", &[small]),
        ("gemm<128,64", &[small]),
        ("gemm<128,64>(float*)", &[small]),
        ("gemm<128,*>", &[large, small]),
        ("^gemm", &[large, small]),
        ("_fwd$", &["flash_attn_fwd"]),
        ("^flash$", &[]),
        ("^flash_attn_fwd$", &["flash_attn_fwd"]),
        ("flash*", &["flash_attn_fwd"]),
        ("copy<1>", &["copy<(Layout)1>"]),
        ("float", &[]),
        ("saxpy<f32>", &["kernels::saxpy::<f32>"]),
        ("kernels::saxpy", &["kernels::saxpy::<f32>"]),
        ("f32", &["kernels::saxpy::<f32>"]),
        (RUST, &["kernels::saxpy::<f32>"]),
        ("", &[]),
    ] {
        assert_eq!(found(query), expected, "{query}");
    }
}

#[test]
fn a_miss_suggests_the_nearest_names() {
    for (query, suggestion) in [
        ("flahs_attn", "did you mean 'flash_attn_fwd', "),
        ("gmem", "did you mean 'blas::gemm', 'blas::batched_gemm' or"),
        ("gemm<128,32>", "did you mean 'blas::gemm<128u, 64l>', 'blas::gemm<128u, 640l>' or"),
        ("sapxy*", "did you mean 'kernels::saxpy', "),
    ] {
        isa_info(&["kernels", "names.co", "-k", query]).exits(3).says(suggestion);
        isa_info_with_input(&fixture("names.co"), &["lint", "-", "-k", query])
            .exits(3)
            .says(suggestion);
    }
    let piped = isa_info_with_input(&fixture("names.co"), &["-", "-k", "attn", "-f", "json"]);
    assert_eq!(rows(&piped.exits(0).json()["kernels"], &["name"]), ["flash_attn_fwd"]);
}

#[test]
fn a_stored_config_keeps_its_strict_patterns() {
    let launched = |pattern: &str| {
        let config = format!("version = 1\n[[launch]]\nkernel = '{pattern}'\ndynamic-lds = 4");
        let tree = folder(&[("k.co", &fixture("names.co")), ("isa-info.toml", config.as_bytes())]);
        let lds = rows(
            &isa_info_in(&tree, &["k.co", "-f", "json"]).json()["kernels"],
            &["dynamic_lds_bytes"],
        );
        lds.iter().filter(|bytes| *bytes == "4").count()
    };
    for pattern in ["flash", "gemm<128,64>", "gemm*", "^flash_attn_fwd$"] {
        assert_eq!(launched(pattern), 0, "{pattern}");
    }
    for pattern in ["flash_attn_fwd", RUST, "_RINv*7kernels5saxpy*", "kernels::saxpy*"] {
        assert_eq!(launched(pattern), 1, "{pattern}");
    }
}

/// The expected texts are those of `llvm-cxxfilt`.
#[test]
fn rust_names_are_demangled() {
    let method = "_RINvXCs1_1kINtB3_4TilefENtB3_6Kernel3runjEB3_";
    for (mangled, name, template) in [
        (RUST, "kernels::saxpy::<f32>", "kernels::saxpy"),
        (method, "<k::Tile<f32> as k::Kernel>::run::<usize>", "<k::Tile as k::Kernel>::run"),
        ("_RNCINvCs1_1k1fjE0B4_", "k::f::<usize>::{closure#0}", "k::f::{closure#0}"),
        ("_Reduce", "_Reduce", "_Reduce"),
    ] {
        assert_eq!((demangle(mangled).name(), &*demangle(mangled).template()), (name, template));
        assert!(Pattern::new(name).matches(mangled), "{name}");
    }
    assert_eq!(demangle(RUST).shortened(12), "saxpy::<f32>");
}
