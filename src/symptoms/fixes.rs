//! What to do about each symptom, on that processor and in that language.

use crate::analysis::{Idiom, IdiomKind};
use crate::isa::{Capability, Processor};
use crate::kernels::KernelRecord;

fn in_language(record: &KernelRecord, hip: &'static str, triton: &'static str) -> &'static str {
    if record.is_triton { triton } else { hip }
}

pub(super) fn unoptimized(record: &KernelRecord) -> &'static str {
    in_language(
        record,
        "compile device code with -O2 or -O3, and with -fgpu-rdc link with it too; CMake passes none without a build type",
        "unset DISABLE_LLVM_OPT, and clear Triton's cache",
    )
}

pub(super) fn atomic(record: &KernelRecord, chip: &Processor, idiom: &Idiom) -> String {
    use Capability::*;
    let in_lds = idiom.mnemonic.starts_with("ds_");
    let has = |capability| chip.supports(capability) == Some(true);
    let reduce = in_language(
        record,
        "reduce within the wave or work-group first, so that fewer lanes contend",
        "reduce the block first, as with tl.sum, so that fewer lanes contend",
    );
    let (capability, what) = match (idiom.kind, in_lds) {
        (IdiomKind::AtomicAddF32, false) => (AtomicAddF32, "f32"),
        (IdiomKind::AtomicAddF32, true) => (LdsAtomicAddF32, "f32"),
        (IdiomKind::AtomicAddF64, false) => (AtomicAddF64, "f64"),
        (IdiomKind::AtomicAddF64, true) => (LdsAtomicAddF64, "f64"),
        _ => return format!("{reduce}; a minimum or maximum can use integer atomics on the bits"),
    };
    if !has(capability) {
        format!("this processor has no atomic add of {what} there, so no option helps: {reduce}")
    } else if record.is_triton {
        format!(
            "this processor has an instruction for it: use tl.atomic_add with scope=\"gpu\", or {reduce}"
        )
    } else if in_lds {
        "this processor has an instruction for it, which atomicAdd gives; time both, as in LDS the loop can win".into()
    } else if capability == AtomicAddF32 && !has(FlatAtomicAddF32) {
        // These processors' instruction flushes denormals, so clang takes it only when told to.
        "build atomicAdd with -munsafe-fp-atomics or call unsafeAtomicAdd, if the memory comes from hipMalloc: this processor's instruction does not work on fine-grained memory".into()
    } else {
        "this processor has an instruction for it: call atomicAdd in place of a loop of atomicCAS, and drop -fatomic-fine-grained-memory and -fatomic-remote-memory; with an older compiler, call unsafeAtomicAdd on memory from hipMalloc".into()
    }
}

pub(super) fn flat(record: &KernelRecord) -> &'static str {
    in_language(
        record,
        "the compiler does not know where the pointer leads: pass it as a kernel argument, inline the function that takes it, or cast it to __attribute__((address_space(1))) if it is global memory",
        "add offsets to a pointer that is a kernel argument, in place of loading the pointer or casting it from an integer",
    )
}

pub(super) fn agpr_moves(record: &KernelRecord, has_matrix: bool) -> String {
    let smaller = record.smaller_tiles_text();
    match (has_matrix, record.is_triton) {
        (false, _) => format!("more values are live than a wave has VGPRs: {smaller}"),
        (true, false) => format!(
            "keep other arithmetic on the sums out of the loop, or have them in VGPRs: build with -mllvm -amdgpu-mfma-vgpr-form, or ask for 2 waves in amdgpu_waves_per_eu and {smaller}"
        ),
        (true, true) => format!(
            "keep other arithmetic on the accumulator out of the loop, or have it in VGPRs: set waves_per_eu=2 and {smaller}"
        ),
    }
}

pub(super) fn call(record: &KernelRecord) -> &'static str {
    in_language(
        record,
        "mark the callee __forceinline__ and define it in this file; make a function pointer or virtual call a template argument; check for -fno-inline",
        "remove noinline=True from the function's @triton.jit",
    )
}

pub(super) fn division(record: &KernelRecord, kind: IdiomKind) -> &'static str {
    let (hip, triton) = match kind {
        IdiomKind::DivisionI64 => (
            "use 32-bit integers where the values fit, or carry the quotient and remainder along from one iteration to the next",
            "use tl.int32 where the values fit, or make the divisor a tl.constexpr",
        ),
        IdiomKind::DivisionI32 => (
            "make the divisor a constant, or multiply by a precomputed magic number and shift",
            "make the divisor a tl.constexpr",
        ),
        IdiomKind::DivisionF64 => {
            let both =
                "if the divisor is fixed and the last bit may differ, multiply by its reciprocal";
            (both, both)
        }
        _ => (
            "if the last bits may differ, multiply by the reciprocal of a fixed divisor, or build with -fno-hip-fp32-correctly-rounded-divide-sqrt",
            "if the last bits may differ, multiply by the reciprocal of a fixed divisor, or call libdevice.fast_dividef",
        ),
    };
    in_language(record, hip, triton)
}

pub(super) fn double(record: &KernelRecord) -> &'static str {
    in_language(
        record,
        "write constants as 0.1f, and call sqrtf and its kin; -Wdouble-promotion shows each place",
        "cast the argument or constant that is tl.float64 with .to(tl.float32)",
    )
}

pub(super) fn bf16(record: &KernelRecord, chip: &Processor) -> String {
    if chip.supports(Capability::Bf16Convert) == Some(true) {
        let cast = in_language(record, "cast to __bf16", "cast with .to(tl.bfloat16)");
        return format!(
            "this processor rounds in one instruction: {cast} in place of rounding by hand"
        );
    }
    let cut =
        in_language(record, "keep the upper 16 bits", "pass fp_downcast_rounding=\"rtz\" to .to()");
    format!(
        "this processor has no instruction for it: keep values in float and round once at the end, or, if rounding towards zero will do, {cut}"
    )
}

pub(super) fn waterfall(record: &KernelRecord) -> &'static str {
    in_language(
        record,
        "if the buffer base, index or function pointer is the same in the whole wave, pass it through __builtin_amdgcn_readfirstlane; if not, move what differs into the offset",
        "keep the base pointer a scalar, and put what differs between lanes into the offsets",
    )
}

pub(super) fn large_loop(record: &KernelRecord) -> &'static str {
    in_language(
        record,
        "unroll less, as with #pragma unroll 1, or split the loop",
        "use smaller block sizes or more num_warps, and tl.range in place of tl.static_range",
    )
}
