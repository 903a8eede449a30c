"""The classes of the results. Generated from the Rust types by generate_records.py."""

# mypy: disable-error-code="no-any-return"
# ruff: noqa: RUF012

from __future__ import annotations

from ._record import Record


class IsaVersion(Record):
    """An ISA version: gfx90a is 9.0.10."""

    @property
    def major(self) -> int:
        """The generation."""
        return self._fields["major"]

    @property
    def minor(self) -> int:
        """The family within the generation."""
        return self._fields["minor"]

    @property
    def stepping(self) -> int:
        """The chip within the family."""
        return self._fields["stepping"]


class Lds(Record):
    """The local data share: memory that a work-group's waves share."""

    @property
    def bytes_per_cu(self) -> int:
        """Bytes in one CU. A WGP pools twice as much."""
        return self._fields["bytes_per_cu"]

    @property
    def max_per_workgroup(self) -> int:
        """The most bytes that one work-group may ask for."""
        return self._fields["max_per_workgroup"]

    @property
    def granule(self) -> int:
        """The allocation step in bytes."""
        return self._fields["granule"]

    @property
    def banks(self) -> int:
        """The number of banks."""
        return self._fields["banks"]


class Sgprs(Record):
    """Scalar registers. From gfx10 every wave has its own, so there is no pool to describe."""

    @property
    def total(self) -> int | None:
        """Registers in one SIMD's pool."""
        return self._fields["total"]

    @property
    def addressable(self) -> int:
        """Numbered registers that one wave can use."""
        return self._fields["addressable"]

    @property
    def granule(self) -> int | None:
        """The allocation step."""
        return self._fields["granule"]

    @property
    def trap_reserve(self) -> int | None:
        """Registers added to each wave for the trap handler."""
        return self._fields["trap_reserve"]

    @property
    def max_per_wave(self) -> int:
        """The highest count that a compiler reports: `addressable` with VCC and the other
        extras."""
        return self._fields["max_per_wave"]


class VgprFile(Record):
    """The vector register file for one wave size. Where AGPRs are unified, the figures cover
    them."""

    @property
    def total(self) -> int:
        """Registers per lane in one SIMD."""
        return self._fields["total"]

    @property
    def addressable(self) -> int:
        """The most for one wave."""
        return self._fields["addressable"]

    @property
    def granule(self) -> int:
        """The allocation step."""
        return self._fields["granule"]

    @property
    def encoding_unit(self) -> int:
        """The unit of the kernel descriptor's VGPR field."""
        return self._fields["encoding_unit"]


class Vgprs(Record):
    """The vector register file, for each wave size that the processor has."""

    _nested = {
        "wave64": VgprFile,
        "wave32": VgprFile,
    }

    @property
    def wave64(self) -> VgprFile | None:
        """As waves of 64 lanes see it."""
        return self._fields["wave64"]

    @property
    def wave32(self) -> VgprFile | None:
        """As waves of 32 lanes see it."""
        return self._fields["wave32"]


class Caches(Record):
    """Sizes and lines of a processor's caches. Null is unknown, and a size of 0 is no such
    cache."""

    @property
    def vector_kib(self) -> int | None:
        """Each CU's cache for vector memory: L1 on GCN and CDNA, L0 on RDNA."""
        return self._fields["vector_kib"]

    @property
    def vector_line_bytes(self) -> int | None:
        """The bytes in one of its lines."""
        return self._fields["vector_line_bytes"]

    @property
    def graphics_l1_kib(self) -> int | None:
        """RDNA's cache for each shader array."""
        return self._fields["graphics_l1_kib"]

    @property
    def graphics_l1_line_bytes(self) -> int | None:
        """The bytes in one of its lines."""
        return self._fields["graphics_l1_line_bytes"]

    @property
    def scalar_kib(self) -> int | None:
        """The cache for scalar loads."""
        return self._fields["scalar_kib"]

    @property
    def scalar_line_bytes(self) -> int | None:
        """The bytes in one of its lines."""
        return self._fields["scalar_line_bytes"]

    @property
    def instruction_kib(self) -> int | None:
        """The instruction cache."""
        return self._fields["instruction_kib"]

    @property
    def instruction_line_bytes(self) -> int | None:
        """The bytes in one of its lines."""
        return self._fields["instruction_line_bytes"]

    @property
    def shared_by_cus(self) -> int | None:
        """The CUs on one scalar and one instruction cache."""
        return self._fields["shared_by_cus"]

    @property
    def l2_line_bytes(self) -> int | None:
        """The bytes in a line of L2."""
        return self._fields["l2_line_bytes"]

    @property
    def llc_line_bytes(self) -> int | None:
        """The bytes in a line of the last-level cache (Infinity Cache)."""
        return self._fields["llc_line_bytes"]


class Rate(Record):
    """The most operations of one kind that a CU does in a clock, on dense data."""

    @property
    def kind(self) -> str:
        """The unit that does the work."""
        return self._fields["kind"]

    @property
    def type(self) -> str:
        """The type of the inputs."""
        return self._fields["type"]

    @property
    def operations_per_cu_clock(self) -> int:
        """A multiply-add counts as two."""
        return self._fields["operations_per_cu_clock"]


class Peak(Record):
    """The most operations of one kind that a whole card does in a second, on dense data."""

    @property
    def kind(self) -> str:
        """The unit that does the work."""
        return self._fields["kind"]

    @property
    def type(self) -> str:
        """The type of the inputs."""
        return self._fields["type"]

    @property
    def tflops(self) -> float:
        """TFLOPS at the peak clock, or TOPS for integers."""
        return self._fields["tflops"]


class Product(Record):
    """Something one can buy. Figures are for the whole card, as published."""

    _nested = {
        "peaks": Peak,
    }
    _shown = ["name", "compute_units"]

    @property
    def name(self) -> str:
        """The name, without "AMD"."""
        return self._fields["name"]

    @property
    def kind(self) -> str:
        """A card, or graphics inside a CPU."""
        return self._fields["kind"]

    @property
    def codename(self) -> str | None:
        """The chip's codename."""
        return self._fields["codename"]

    @property
    def gpus_per_card(self) -> int:
        """Separate GPUs on the card, which share its figures equally."""
        return self._fields["gpus_per_card"]

    @property
    def compute_units(self) -> int | None:
        """Enabled compute units."""
        return self._fields["compute_units"]

    @property
    def wgps(self) -> int | None:
        """Work-group processors of two CUs each, which is what HIP counts; None where there are
        none."""
        return self._fields["wgps"]

    @property
    def pci_ids(self) -> list[int]:
        """PCI device ids. One id often covers several products."""
        return self._fields["pci_ids"]

    @property
    def memory_gib(self) -> int | None:
        """Memory in GiB."""
        return self._fields["memory_gib"]

    @property
    def peak_gbps(self) -> int | None:
        """Peak memory bandwidth in GB/s."""
        return self._fields["peak_gbps"]

    @property
    def clock_mhz(self) -> int | None:
        """The peak (boost) clock."""
        return self._fields["clock_mhz"]

    @property
    def l2_kib(self) -> int | None:
        """The size of L2."""
        return self._fields["l2_kib"]

    @property
    def llc_mib(self) -> int | None:
        """The size of the last-level cache (Infinity Cache); 0 if it has none."""
        return self._fields["llc_mib"]

    @property
    def peaks(self) -> list[Peak] | None:
        """Its peak for each type whose rate is known; None if its clock or its CUs are not."""
        return self._fields["peaks"]

    @property
    def sources(self) -> list[str]:
        """Where the figures come from."""
        return self._fields["sources"]


class Step(Record):
    """One level of a curve. It starts just above the previous step's `up_to`."""

    @property
    def up_to(self) -> int:
        """The largest input at this level."""
        return self._fields["up_to"]

    @property
    def waves_per_simd(self) -> int:
        """Waves per SIMD at this level."""
        return self._fields["waves_per_simd"]


class VgprSteps(Record):
    """The steps for one wave size."""

    _nested = {
        "steps": Step,
    }

    @property
    def wave_size(self) -> int:
        """Lanes per wave."""
        return self._fields["wave_size"]

    @property
    def steps(self) -> list[Step]:
        """From the most waves to the fewest."""
        return self._fields["steps"]


class Processor(Record):
    """A processor's limits, and what its name said beyond them."""

    _nested = {
        "version": IsaVersion,
        "lds": Lds,
        "sgprs": Sgprs,
        "vgprs": Vgprs,
        "caches": Caches,
        "rates": Rate,
        "products": Product,
        "product": Product,
        "vgpr_steps": VgprSteps,
    }
    _shown = ["name", "family", "wave_sizes", "max_waves_per_simd"]

    @property
    def name(self) -> str:
        """LLVM's name."""
        return self._fields["name"]

    @property
    def elf_machine(self) -> int:
        """`EF_AMDGPU_MACH`: the low byte of a code object's `e_flags`."""
        return self._fields["elf_machine"]

    @property
    def family(self) -> str:
        """The architecture, such as `CDNA3`."""
        return self._fields["family"]

    @property
    def version(self) -> IsaVersion:
        """The ISA version. A generic target borrows that of a member."""
        return self._fields["version"]

    @property
    def is_generic(self) -> bool:
        """Whether this is a generic target and not a chip."""
        return self._fields["is_generic"]

    @property
    def generic_target(self) -> str | None:
        """The generic target whose code this processor runs."""
        return self._fields["generic_target"]

    @property
    def xnack(self) -> bool:
        """Whether memory accesses can be replayed after a page fault."""
        return self._fields["xnack"]

    @property
    def xnack_always_on(self) -> bool:
        """Whether xnack cannot be turned off, so that target IDs do not mention it."""
        return self._fields["xnack_always_on"]

    @property
    def sramecc(self) -> bool:
        """Whether on-chip memory can run with ECC."""
        return self._fields["sramecc"]

    @property
    def trap_handler(self) -> bool:
        """Whether the runtime installs a trap handler."""
        return self._fields["trap_handler"]

    @property
    def wave_sizes(self) -> list[int]:
        """The wave sizes, the compilers' default first."""
        return self._fields["wave_sizes"]

    @property
    def has_wgp_mode(self) -> bool:
        """Whether a work-group can spread over a WGP, as it then does by default."""
        return self._fields["has_wgp_mode"]

    @property
    def simds_per_cu(self) -> int:
        """SIMDs in one CU."""
        return self._fields["simds_per_cu"]

    @property
    def max_waves_per_simd(self) -> int:
        """Wave slots in one SIMD. A wave of either size takes one."""
        return self._fields["max_waves_per_simd"]

    @property
    def max_workgroup_size(self) -> int:
        """The most work-items in a work-group."""
        return self._fields["max_workgroup_size"]

    @property
    def barriers_per_cu(self) -> int:
        """The most resident work-groups per CU, when each has more than one wave."""
        return self._fields["barriers_per_cu"]

    @property
    def lds(self) -> Lds:
        """The local data share."""
        return self._fields["lds"]

    @property
    def sgprs(self) -> Sgprs:
        """Scalar registers."""
        return self._fields["sgprs"]

    @property
    def vgprs(self) -> Vgprs:
        """Vector registers, for each wave size."""
        return self._fields["vgprs"]

    @property
    def agprs(self) -> str:
        """Where accumulation registers live."""
        return self._fields["agprs"]

    @property
    def matrix(self) -> str:
        """The kind of matrix instructions."""
        return self._fields["matrix"]

    @property
    def capabilities(self) -> list[str] | None:
        """What its instructions can do; None for a processor whose instructions are unknown."""
        return self._fields["capabilities"]

    @property
    def unknown_capabilities(self) -> list[str]:
        """Those that `capabilities` leaves out only because no source says."""
        return self._fields["unknown_capabilities"]

    @property
    def caches(self) -> Caches:
        """Its caches."""
        return self._fields["caches"]

    @property
    def rates(self) -> list[Rate] | None:
        """The operations per CU and clock, for each type whose rate is known; None if none is."""
        return self._fields["rates"]

    @property
    def first_llvm(self) -> str:
        """The first LLVM release with this name; `<=8` and `>22` are the open ends."""
        return self._fields["first_llvm"]

    @property
    def aliases(self) -> list[str]:
        """Other names of the same processor."""
        return self._fields["aliases"]

    @property
    def checked(self) -> str:
        """What these figures were checked against."""
        return self._fields["checked"]

    @property
    def products(self) -> list[Product]:
        """Products built on this processor."""
        return self._fields["products"]

    @property
    def target(self) -> str:
        """The target ID, with the settings that the name stated."""
        return self._fields["target"]

    @property
    def product(self) -> Product | None:
        """The product, if the name singles one out."""
        return self._fields["product"]

    @property
    def vgpr_steps(self) -> list[VgprSteps]:
        """The VGPR counts at which occupancy steps down, for each wave size."""
        return self._fields["vgpr_steps"]


class ProcessorList(Record):
    """The JSON of `show` and `list`."""

    _nested = {
        "processors": Processor,
    }

    @property
    def processors(self) -> list[Processor]:
        """The processors, in the order that they were named."""
        return self._fields["processors"]


class ProductRecord(Record):
    """A product and its processor."""

    _nested = {
        "peaks": Peak,
    }
    _shown = ["name", "processor", "compute_units"]

    @property
    def name(self) -> str:
        """The name, without "AMD"."""
        return self._fields["name"]

    @property
    def kind(self) -> str:
        """A card, or graphics inside a CPU."""
        return self._fields["kind"]

    @property
    def codename(self) -> str | None:
        """The chip's codename."""
        return self._fields["codename"]

    @property
    def gpus_per_card(self) -> int:
        """Separate GPUs on the card, which share its figures equally."""
        return self._fields["gpus_per_card"]

    @property
    def compute_units(self) -> int | None:
        """Enabled compute units."""
        return self._fields["compute_units"]

    @property
    def wgps(self) -> int | None:
        """Work-group processors of two CUs each, which is what HIP counts; None where there are
        none."""
        return self._fields["wgps"]

    @property
    def pci_ids(self) -> list[int]:
        """PCI device ids. One id often covers several products."""
        return self._fields["pci_ids"]

    @property
    def memory_gib(self) -> int | None:
        """Memory in GiB."""
        return self._fields["memory_gib"]

    @property
    def peak_gbps(self) -> int | None:
        """Peak memory bandwidth in GB/s."""
        return self._fields["peak_gbps"]

    @property
    def clock_mhz(self) -> int | None:
        """The peak (boost) clock."""
        return self._fields["clock_mhz"]

    @property
    def l2_kib(self) -> int | None:
        """The size of L2."""
        return self._fields["l2_kib"]

    @property
    def llc_mib(self) -> int | None:
        """The size of the last-level cache (Infinity Cache); 0 if it has none."""
        return self._fields["llc_mib"]

    @property
    def peaks(self) -> list[Peak] | None:
        """Its peak for each type whose rate is known; None if its clock or its CUs are not."""
        return self._fields["peaks"]

    @property
    def sources(self) -> list[str]:
        """Where the figures come from."""
        return self._fields["sources"]

    @property
    def processor(self) -> str:
        """The name of its processor."""
        return self._fields["processor"]


class ProductList(Record):
    """The JSON of `list --products`."""

    _nested = {
        "products": ProductRecord,
    }

    @property
    def products(self) -> list[ProductRecord]:
        """The products, in the order of their processors."""
        return self._fields["products"]


class Capability(Record):
    """Something that a processor's instructions can do."""

    _shown = ["name", "meaning"]

    @property
    def name(self) -> str:
        """Its name, as in a processor's `capabilities`."""
        return self._fields["name"]

    @property
    def group(self) -> str:
        """The heading that it is shown under."""
        return self._fields["group"]

    @property
    def meaning(self) -> str:
        """What it means."""
        return self._fields["meaning"]

    @property
    def processors(self) -> list[str]:
        """The processors that have it."""
        return self._fields["processors"]

    @property
    def unknown_on(self) -> list[str]:
        """The processors of which that is unknown."""
        return self._fields["unknown_on"]


class CapabilityList(Record):
    """The JSON of `list --capabilities`."""

    _nested = {
        "capabilities": Capability,
    }

    @property
    def capabilities(self) -> list[Capability]:
        """Every capability, with related ones together."""
        return self._fields["capabilities"]


class OtherName(Record):
    """An instruction's name on other processors."""

    @property
    def mnemonic(self) -> str:
        """The name."""
        return self._fields["mnemonic"]

    @property
    def processors(self) -> list[str]:
        """The processors that use it."""
        return self._fields["processors"]


class MatrixForm(Record):
    """What a matrix instruction computes, and how fast."""

    @property
    def m(self) -> int:
        """The rows of A, C and D."""
        return self._fields["m"]

    @property
    def n(self) -> int:
        """The columns of B, C and D."""
        return self._fields["n"]

    @property
    def k(self) -> int:
        """The columns of A and the rows of B, with the zeros that a sparse A leaves out."""
        return self._fields["k"]

    @property
    def blocks(self) -> int:
        """How many such products one instruction computes."""
        return self._fields["blocks"]

    @property
    def a(self) -> str:
        """The type of A."""
        return self._fields["a"]

    @property
    def b(self) -> str:
        """The type of B."""
        return self._fields["b"]

    @property
    def c(self) -> str:
        """The type of C."""
        return self._fields["c"]

    @property
    def d(self) -> str:
        """The type of D."""
        return self._fields["d"]

    @property
    def is_sparse(self) -> bool:
        """Two of each four elements of A are zero."""
        return self._fields["is_sparse"]

    @property
    def cycles(self) -> int | None:
        """How long it keeps one SIMD's matrix unit busy; `None` where no source says."""
        return self._fields["cycles"]

    @property
    def operations_per_cu_clock(self) -> int | None:
        """The multiplications and additions in each clock of a CU that runs nothing else."""
        return self._fields["operations_per_cu_clock"]

    @property
    def narrow_cycles(self) -> int | None:
        """The cycles when modifiers make both inputs FP6 or FP4."""
        return self._fields["narrow_cycles"]

    @property
    def narrow_operations_per_cu_clock(self) -> int | None:
        """The operations per CU and clock in that case."""
        return self._fields["narrow_operations_per_cu_clock"]


class InstructionForm(Record):
    """An instruction in one encoding, on the processors where all of this is the same."""

    _nested = {
        "matrix": MatrixForm,
    }

    @property
    def processors(self) -> list[str]:
        """The processors."""
        return self._fields["processors"]

    @property
    def encoding(self) -> str:
        """The layout of its bits, such as `VOP3`."""
        return self._fields["encoding"]

    @property
    def kind(self) -> str:
        """The kind of work, such as `matrix` or `vector-memory`."""
        return self._fields["kind"]

    @property
    def operands(self) -> str:
        """Each operand's field and what it can be, in the default wave size."""
        return self._fields["operands"]

    @property
    def modifiers(self) -> list[str]:
        """The modifiers that it takes."""
        return self._fields["modifiers"]

    @property
    def fp8_format(self) -> str | None:
        """`fp8-fnuz` or `fp8-ocp`, if it takes or gives FP8 or BF8."""
        return self._fields["fp8_format"]

    @property
    def matrix(self) -> MatrixForm | None:
        """What it computes, if it is a matrix instruction."""
        return self._fields["matrix"]


class Instruction(Record):
    """One instruction, in all its encodings."""

    _nested = {
        "other_names": OtherName,
        "forms": InstructionForm,
    }
    _shown = ["mnemonic", "processors"]

    @property
    def mnemonic(self) -> str:
        """Its name, without `_e32` or `_e64`."""
        return self._fields["mnemonic"]

    @property
    def processors(self) -> list[str]:
        """The processors that have it under this name."""
        return self._fields["processors"]

    @property
    def other_names(self) -> list[OtherName]:
        """What the other processors that have it call it."""
        return self._fields["other_names"]

    @property
    def missing_on(self) -> list[str]:
        """The processors that have it under no name."""
        return self._fields["missing_on"]

    @property
    def forms(self) -> list[InstructionForm]:
        """One for each encoding, and more where processors differ."""
        return self._fields["forms"]


class InstructionList(Record):
    """The instructions that some patterns name, on some processors."""

    _nested = {
        "instructions": Instruction,
    }

    @property
    def instructions(self) -> list[Instruction]:
        """In the order of their mnemonics."""
        return self._fields["instructions"]

    @property
    def processors(self) -> list[str]:
        """The processors that were searched: the targets, or else all that have a table."""
        return self._fields["processors"]

    @property
    def unknown_on(self) -> list[str]:
        """Those that could not be searched, since their instructions are unknown."""
        return self._fields["unknown_on"]

    @property
    def unmatched(self) -> list[str]:
        """The patterns that name no instruction of the searched processors."""
        return self._fields["unmatched"]


class Allowance(Record):
    """What one resource alone allows."""

    @property
    def resource(self) -> str:
        """The resource."""
        return self._fields["resource"]

    @property
    def workgroups(self) -> int | None:
        """Work-groups per CU or WGP; None if the resource sets no limit."""
        return self._fields["workgroups"]

    @property
    def waves_per_simd(self) -> int | None:
        """Waves per SIMD, which can exceed the slots; None if the resource sets no limit."""
        return self._fields["waves_per_simd"]


class Budget(Record):
    """The most of each resource that a kernel can use and still reach `waves_per_simd`."""

    @property
    def waves_per_simd(self) -> int:
        """The waves per SIMD that these figures give at least."""
        return self._fields["waves_per_simd"]

    @property
    def vgprs(self) -> int:
        """VGPRs, beside `agprs`."""
        return self._fields["vgprs"]

    @property
    def agprs(self) -> int:
        """The AGPRs that `vgprs` leaves room for."""
        return self._fields["agprs"]

    @property
    def sgprs(self) -> int | None:
        """SGPRs. In a next step, None if the launch gave none."""
        return self._fields["sgprs"]

    @property
    def lds_bytes(self) -> int:
        """Static and dynamic LDS per work-group."""
        return self._fields["lds_bytes"]


class SizePoint(Record):
    """The occupancy at one work-group size."""

    @property
    def workgroup_size(self) -> int:
        """Work-items per work-group."""
        return self._fields["workgroup_size"]

    @property
    def waves_per_simd(self) -> int:
        """Resident waves on the busiest SIMD."""
        return self._fields["waves_per_simd"]

    @property
    def workgroups(self) -> int:
        """Resident work-groups per CU or WGP."""
        return self._fields["workgroups"]

    @property
    def fraction(self) -> float:
        """The share of wave slots that are filled."""
        return self._fields["fraction"]

    @property
    def limiters(self) -> list[str]:
        """What allows no further work-group."""
        return self._fields["limiters"]


class GridFill(Record):
    """How a grid fills a whole GPU, if all work-groups take equally long."""

    @property
    def workgroups_per_round(self) -> int:
        """Work-groups resident at once on the whole GPU."""
        return self._fields["workgroups_per_round"]

    @property
    def rounds(self) -> int:
        """Rounds that the grid needs."""
        return self._fields["rounds"]

    @property
    def last_round_workgroups(self) -> int:
        """Work-groups in the last round."""
        return self._fields["last_round_workgroups"]


class Calculation(Record):
    """A launch on one GPU: its inputs, its occupancy and the advice."""

    _nested = {
        "allowances": Allowance,
        "next_step": Budget,
        "next_step_with_fewer_agprs": Budget,
        "headroom": Budget,
        "best_size": SizePoint,
        "budget": Budget,
        "sweep": SizePoint,
        "grid": GridFill,
    }
    _shown = ["processor", "waves_per_simd", "limiters"]

    @property
    def processor(self) -> str:
        """The processor's name."""
        return self._fields["processor"]

    @property
    def product(self) -> str | None:
        """The product, if one was named."""
        return self._fields["product"]

    @property
    def compute_units(self) -> int | None:
        """The compute units of one GPU, if they are known."""
        return self._fields["compute_units"]

    @property
    def wave_size(self) -> int:
        """Lanes per wave."""
        return self._fields["wave_size"]

    @property
    def wgp_mode(self) -> bool:
        """Whether work-groups spread over a WGP."""
        return self._fields["wgp_mode"]

    @property
    def vgprs(self) -> int | None:
        """VGPRs, without the AGPRs, if they were given."""
        return self._fields["vgprs"]

    @property
    def agprs(self) -> int:
        """AGPRs."""
        return self._fields["agprs"]

    @property
    def sgprs(self) -> int | None:
        """SGPRs, if they were given."""
        return self._fields["sgprs"]

    @property
    def lds_bytes(self) -> int:
        """Static and dynamic LDS per work-group."""
        return self._fields["lds_bytes"]

    @property
    def workgroup_size(self) -> int:
        """Work-items per work-group."""
        return self._fields["workgroup_size"]

    @property
    def assumed(self) -> list[str]:
        """The inputs that were left out and given a default."""
        return self._fields["assumed"]

    @property
    def waves_per_simd(self) -> int:
        """Resident waves on the busiest SIMD."""
        return self._fields["waves_per_simd"]

    @property
    def max_waves_per_simd(self) -> int:
        """Wave slots per SIMD."""
        return self._fields["max_waves_per_simd"]

    @property
    def workgroups(self) -> int:
        """Resident work-groups per CU or WGP."""
        return self._fields["workgroups"]

    @property
    def fraction(self) -> float:
        """The share of wave slots that are filled, from 0 to 1."""
        return self._fields["fraction"]

    @property
    def limiters(self) -> list[str]:
        """The resources that allow no further work-group."""
        return self._fields["limiters"]

    @property
    def allowances(self) -> list[Allowance]:
        """What each resource alone allows."""
        return self._fields["allowances"]

    @property
    def llvm_waves_per_simd(self) -> int | None:
        """The figure that LLVM 22 would print."""
        return self._fields["llvm_waves_per_simd"]

    @property
    def launch_error(self) -> str | None:
        """Why no work-group fits."""
        return self._fields["launch_error"]

    @property
    def what_fits(self) -> str | None:
        """What to change if no work-group fits."""
        return self._fields["what_fits"]

    @property
    def next_step(self) -> Budget | None:
        """The largest figures, none above today's, that together give more waves."""
        return self._fields["next_step"]

    @property
    def next_step_with_fewer_agprs(self) -> Budget | None:
        """The same for a kernel that can give up AGPRs."""
        return self._fields["next_step_with_fewer_agprs"]

    @property
    def advice(self) -> str | None:
        """The next step as a sentence."""
        return self._fields["advice"]

    @property
    def headroom(self) -> Budget | None:
        """The largest figure of each resource that loses no wave."""
        return self._fields["headroom"]

    @property
    def free_dynamic_lds_bytes(self) -> int | None:
        """The most dynamic LDS, beside the static LDS, that loses no wave."""
        return self._fields["free_dynamic_lds_bytes"]

    @property
    def best_size(self) -> SizePoint | None:
        """The work-group size that fills the most wave slots."""
        return self._fields["best_size"]

    @property
    def largest_workgroup_size(self) -> int | None:
        """The largest work-group that can run."""
        return self._fields["largest_workgroup_size"]

    @property
    def wanted_waves(self) -> int | None:
        """The waves per SIMD that a budget was asked for."""
        return self._fields["wanted_waves"]

    @property
    def budget(self) -> Budget | None:
        """The budget for `wanted_waves`; None if they are out of reach."""
        return self._fields["budget"]

    @property
    def launch_bounds(self) -> str | None:
        """What to write in HIP so that the compiler keeps to the budget's registers."""
        return self._fields["launch_bounds"]

    @property
    def sweep(self) -> list[SizePoint] | None:
        """Every work-group size, if a sweep was asked for."""
        return self._fields["sweep"]

    @property
    def grid(self) -> GridFill | None:
        """How a grid fills the GPU, if one was given."""
        return self._fields["grid"]


class KernelRecord(Record):
    """One kernel's resources and occupancy. `None` is unknown, or does not apply."""

    _shown = ["name", "target", "vgpr_count", "waves_per_simd"]

    @property
    def file(self) -> str:
        """The input file."""
        return self._fields["file"]

    @property
    def member(self) -> str | None:
        """The binary's path inside that file, if it is an archive or package."""
        return self._fields["member"]

    @property
    def name(self) -> str:
        """The mangled name."""
        return self._fields["name"]

    @property
    def processor(self) -> str | None:
        """The processor that it was compiled for."""
        return self._fields["processor"]

    @property
    def target(self) -> str | None:
        """The processor with its xnack and sramecc settings."""
        return self._fields["target"]

    @property
    def elf_machine(self) -> int:
        """The `EF_AMDGPU_MACH` number, known even where the processor is not."""
        return self._fields["elf_machine"]

    @property
    def code_object_version(self) -> int:
        """The code object version."""
        return self._fields["code_object_version"]

    @property
    def wave_size(self) -> int | None:
        """Lanes per wave."""
        return self._fields["wave_size"]

    @property
    def vgpr_count(self) -> int | None:
        """The metadata's count, which covers the AGPRs."""
        return self._fields["vgpr_count"]

    @property
    def agpr_count(self) -> int | None:
        """The metadata's count."""
        return self._fields["agpr_count"]

    @property
    def sgpr_count(self) -> int | None:
        """The metadata's count, with VCC and the other extras."""
        return self._fields["sgpr_count"]

    @property
    def vgpr_spills(self) -> int | None:
        """VGPRs spilled to scratch memory."""
        return self._fields["vgpr_spills"]

    @property
    def sgpr_spills(self) -> int | None:
        """SGPRs spilled."""
        return self._fields["sgpr_spills"]

    @property
    def allocated_vgprs(self) -> int | None:
        """Vector registers that the descriptor asks for; occupancy starts from these."""
        return self._fields["allocated_vgprs"]

    @property
    def allocated_sgprs(self) -> int | None:
        """SGPRs that the descriptor asks for, before gfx10."""
        return self._fields["allocated_sgprs"]

    @property
    def lds_bytes(self) -> int | None:
        """Static LDS per work-group."""
        return self._fields["lds_bytes"]

    @property
    def dynamic_lds_bytes(self) -> int | None:
        """LDS added at launch. Where it is unknown, occupancy takes it as 0."""
        return self._fields["dynamic_lds_bytes"]

    @property
    def scratch_bytes(self) -> int | None:
        """Scratch memory per work-item."""
        return self._fields["scratch_bytes"]

    @property
    def code_bytes(self) -> int | None:
        """Machine code, without the functions that the kernel calls."""
        return self._fields["code_bytes"]

    @property
    def max_workgroup_size(self) -> int | None:
        """The kernel's bound."""
        return self._fields["max_workgroup_size"]

    @property
    def workgroup_size(self) -> int:
        """The size that the occupancy is for."""
        return self._fields["workgroup_size"]

    @property
    def workgroup_size_source(self) -> str:
        """Where that size comes from."""
        return self._fields["workgroup_size_source"]

    @property
    def waves_per_simd(self) -> int | None:
        """Resident waves on the busiest SIMD."""
        return self._fields["waves_per_simd"]

    @property
    def max_waves_per_simd(self) -> int | None:
        """The processor's wave slots."""
        return self._fields["max_waves_per_simd"]

    @property
    def workgroups(self) -> int | None:
        """Resident work-groups per CU, or per WGP in WGP mode."""
        return self._fields["workgroups"]

    @property
    def workgroups_per_gpu(self) -> int | None:
        """Work-groups resident at once on the whole GPU, where a product was named."""
        return self._fields["workgroups_per_gpu"]

    @property
    def best_waves_per_simd(self) -> int | None:
        """For an assumed size, the most waves at any size; otherwise `waves_per_simd`."""
        return self._fields["best_waves_per_simd"]

    @property
    def launch_error(self) -> str | None:
        """Why no work-group fits."""
        return self._fields["launch_error"]

    @property
    def limiters(self) -> list[str] | None:
        """The resources that allow no further work-group."""
        return self._fields["limiters"]

    @property
    def causes(self) -> list[str] | None:
        """The same without registers that bind only through padding; empty if padding is the
        cause."""
        return self._fields["causes"]

    @property
    def registers_padded(self) -> bool | None:
        """Whether the descriptor asks for more registers than the kernel uses."""
        return self._fields["registers_padded"]

    @property
    def llvm_waves_per_simd(self) -> int | None:
        """The figure that LLVM 22 would print."""
        return self._fields["llvm_waves_per_simd"]

    @property
    def required_workgroup_size(self) -> int | None:
        """The one work-group size that the kernel demands."""
        return self._fields["required_workgroup_size"]

    @property
    def wgp_mode(self) -> bool | None:
        """Whether work-groups spread over a WGP, on processors that have them."""
        return self._fields["wgp_mode"]

    @property
    def uses_hostcall(self) -> bool:
        """Whether it takes a hostcall buffer, as device `printf` and `assert` do."""
        return self._fields["uses_hostcall"]

    @property
    def uses_dynamic_stack(self) -> bool | None:
        """Whether recursion or indirect calls make the stack's size unknown."""
        return self._fields["uses_dynamic_stack"]


class FunctionHead(Record):
    """A kernel, or a function that kernels call, apart from its code."""

    @property
    def file(self) -> str:
        """The input file."""
        return self._fields["file"]

    @property
    def member(self) -> str | None:
        """The binary's path inside that file, if it is an archive or package."""
        return self._fields["member"]

    @property
    def name(self) -> str:
        """The mangled name. Where that was stripped, `sub_` and the address in hexadecimal."""
        return self._fields["name"]

    @property
    def demangled_name(self) -> str:
        """The name for people, without the return type and parameters."""
        return self._fields["demangled_name"]

    @property
    def target(self) -> str:
        """What its code object is for."""
        return self._fields["target"]

    @property
    def is_kernel(self) -> bool:
        """Whether it can be launched."""
        return self._fields["is_kernel"]

    @property
    def address(self) -> int:
        """That of its first instruction; in an unlinked object, the offset in its section."""
        return self._fields["address"]

    @property
    def bytes(self) -> int:
        """The length of its code."""
        return self._fields["bytes"]

    @property
    def wave_size(self) -> int | None:
        """Null if no kernel tells; the code is then read for the processor's default."""
        return self._fields["wave_size"]


class SourceLine(Record):
    """One line of a source file. It displays as `file:line`."""

    @property
    def file(self) -> str:
        """The path as the compiler saw it, joined to the folder that it ran in."""
        return self._fields["file"]

    @property
    def line(self) -> int:
        """The line's number, from 1."""
        return self._fields["line"]


class DecodedInstruction(Record):
    """One instruction, or a word of data where the code is not valid."""

    _nested = {
        "source": SourceLine,
    }
    _shown = ["address", "text"]

    @property
    def address(self) -> int:
        """Where it starts, as llvm-objdump gives it."""
        return self._fields["address"]

    @property
    def bytes(self) -> int:
        """Its length."""
        return self._fields["bytes"]

    @property
    def text(self) -> str:
        """As LLVM 22 prints it."""
        return self._fields["text"]

    @property
    def branch_target(self) -> int | None:
        """The address that it jumps to or calls, if it does and that is known."""
        return self._fields["branch_target"]

    @property
    def callee(self) -> str | None:
        """The mangled name of the function that it calls or jumps to, if it does and that is
        known."""
        return self._fields["callee"]

    @property
    def source(self) -> list[SourceLine] | None:
        """Its line, and then those of the calls that it is inlined with; None if it has none."""
        return self._fields["source"]


class FunctionRecord(Record):
    """A kernel, or a function that kernels call, with its code."""

    _nested = {
        "instructions": DecodedInstruction,
    }

    @property
    def file(self) -> str:
        """The input file."""
        return self._fields["file"]

    @property
    def member(self) -> str | None:
        """The binary's path inside that file, if it is an archive or package."""
        return self._fields["member"]

    @property
    def name(self) -> str:
        """The mangled name. Where that was stripped, `sub_` and the address in hexadecimal."""
        return self._fields["name"]

    @property
    def demangled_name(self) -> str:
        """The name for people, without the return type and parameters."""
        return self._fields["demangled_name"]

    @property
    def target(self) -> str:
        """What its code object is for."""
        return self._fields["target"]

    @property
    def is_kernel(self) -> bool:
        """Whether it can be launched."""
        return self._fields["is_kernel"]

    @property
    def address(self) -> int:
        """That of its first instruction; in an unlinked object, the offset in its section."""
        return self._fields["address"]

    @property
    def bytes(self) -> int:
        """The length of its code."""
        return self._fields["bytes"]

    @property
    def wave_size(self) -> int | None:
        """Null if no kernel tells; the code is then read for the processor's default."""
        return self._fields["wave_size"]

    @property
    def instructions(self) -> list[DecodedInstruction]:
        return self._fields["instructions"]


class Widths(Record):
    """The number of accesses of each width."""

    @property
    def b1(self) -> int:
        """Of 1 byte."""
        return self._fields["b1"]

    @property
    def b2(self) -> int:
        """Of 2 bytes."""
        return self._fields["b2"]

    @property
    def b4(self) -> int:
        """Of 4 bytes."""
        return self._fields["b4"]

    @property
    def b8(self) -> int:
        """Of 8 bytes."""
        return self._fields["b8"]

    @property
    def b12(self) -> int:
        """Of 12 bytes."""
        return self._fields["b12"]

    @property
    def b16(self) -> int:
        """Of 16 bytes."""
        return self._fields["b16"]

    @property
    def other(self) -> int:
        """Of a width that a format or a descriptor decides."""
        return self._fields["other"]


class Mix(Record):
    """The number of instructions of each kind. They add up to all instructions."""

    _nested = {
        "loads": Widths,
        "stores": Widths,
    }

    @property
    def matrix(self) -> int:
        """MFMA, WMMA and their sparse kinds."""
        return self._fields["matrix"]

    @property
    def vector(self) -> int:
        """Other arithmetic and moves in each lane."""
        return self._fields["vector"]

    @property
    def scalar(self) -> int:
        """Arithmetic and loads, once for the wave."""
        return self._fields["scalar"]

    @property
    def lds(self) -> int:
        """Those that go through LDS."""
        return self._fields["lds"]

    @property
    def loads(self) -> Widths:
        """Loads from global memory, by the bytes of a lane."""
        return self._fields["loads"]

    @property
    def stores(self) -> Widths:
        """Stores to it."""
        return self._fields["stores"]

    @property
    def atomics(self) -> int:
        """Atomics on it."""
        return self._fields["atomics"]

    @property
    def scratch(self) -> int:
        """Loads and stores of scratch memory."""
        return self._fields["scratch"]

    @property
    def other(self) -> int:
        """Branches, waits, barriers and the rest."""
        return self._fields["other"]


class Site(Record):
    """One instruction's place in the code and in the source."""

    _nested = {
        "source": SourceLine,
    }

    @property
    def function(self) -> str:
        """The mangled name of its function."""
        return self._fields["function"]

    @property
    def address(self) -> int:
        """Its address, as `disasm` gives it."""
        return self._fields["address"]

    @property
    def source(self) -> list[SourceLine] | None:
        """Its line and those of the calls that it is inlined with, the innermost first; None if the
        file does not say."""
        return self._fields["source"]


class Callee(Record):
    """A function that a kernel calls."""

    _nested = {
        "source": SourceLine,
    }

    @property
    def function(self) -> str:
        """The mangled name of its function."""
        return self._fields["function"]

    @property
    def address(self) -> int:
        """Its address, as `disasm` gives it."""
        return self._fields["address"]

    @property
    def source(self) -> list[SourceLine] | None:
        """Its line and those of the calls that it is inlined with, the innermost first; None if the
        file does not say."""
        return self._fields["source"]

    @property
    def instructions(self) -> int:
        """The number of its instructions."""
        return self._fields["instructions"]

    @property
    def loop_depth(self) -> int:
        """The number of loops around its deepest call. It is added to the depth of all that it
        holds."""
        return self._fields["loop_depth"]


class Loop(Record):
    """A cycle in the control flow. Its counts include the loops inside it, and no callee."""

    _nested = {
        "source": SourceLine,
        "mix": Mix,
    }

    @property
    def function(self) -> str:
        """The mangled name of its function."""
        return self._fields["function"]

    @property
    def address(self) -> int:
        """Its address, as `disasm` gives it."""
        return self._fields["address"]

    @property
    def source(self) -> list[SourceLine] | None:
        """Its line and those of the calls that it is inlined with, the innermost first; None if the
        file does not say."""
        return self._fields["source"]

    @property
    def depth(self) -> int:
        """1 for an outermost loop."""
        return self._fields["depth"]

    @property
    def parent(self) -> int | None:
        """The index in `loops` of the one around it."""
        return self._fields["parent"]

    @property
    def irreducible(self) -> bool:
        """Whether it can be entered at several places."""
        return self._fields["irreducible"]

    @property
    def instructions(self) -> int:
        """The number of its instructions."""
        return self._fields["instructions"]

    @property
    def code_bytes(self) -> int:
        """Their size."""
        return self._fields["code_bytes"]

    @property
    def spill_instructions(self) -> int:
        """Those of them that spill or reload VGPRs or SGPRs."""
        return self._fields["spill_instructions"]

    @property
    def mix(self) -> Mix:
        """Their kinds."""
        return self._fields["mix"]


class Spill(Record):
    """An instruction that puts registers aside for want of room, or fetches them back."""

    _nested = {
        "source": SourceLine,
    }

    @property
    def function(self) -> str:
        """The mangled name of its function."""
        return self._fields["function"]

    @property
    def address(self) -> int:
        """Its address, as `disasm` gives it."""
        return self._fields["address"]

    @property
    def source(self) -> list[SourceLine] | None:
        """Its line and those of the calls that it is inlined with, the innermost first; None if the
        file does not say."""
        return self._fields["source"]

    @property
    def registers(self) -> str:
        """VGPRs go to scratch memory, and SGPRs to the lanes of a VGPR."""
        return self._fields["registers"]

    @property
    def count(self) -> int:
        """The number of registers that it moves."""
        return self._fields["count"]

    @property
    def reload(self) -> bool:
        """Whether it fetches them back."""
        return self._fields["reload"]

    @property
    def confirmed(self) -> bool:
        """False where the code does not settle it: this is then a scratch access that may be a
        spill."""
        return self._fields["confirmed"]

    @property
    def loop_depth(self) -> int:
        """The number of loops around it."""
        return self._fields["loop_depth"]

    @property
    def loop_index(self) -> int | None:
        """The index in `loops` of the innermost of them."""
        return self._fields["loop_index"]


class Idiom(Record):
    """An instruction, or the last of a few, that shows what the compiler made of the source."""

    _nested = {
        "source": SourceLine,
    }

    @property
    def kind(self) -> str:
        """What it is."""
        return self._fields["kind"]

    @property
    def function(self) -> str:
        """The mangled name of its function."""
        return self._fields["function"]

    @property
    def address(self) -> int:
        """Its address, as `disasm` gives it."""
        return self._fields["address"]

    @property
    def source(self) -> list[SourceLine] | None:
        """Its line and those of the calls that it is inlined with, the innermost first; None if the
        file does not say."""
        return self._fields["source"]

    @property
    def mnemonic(self) -> str:
        """The instruction's name."""
        return self._fields["mnemonic"]

    @property
    def loop_depth(self) -> int:
        """The number of loops around it. The loop that is itself the idiom counts."""
        return self._fields["loop_depth"]

    @property
    def loop_index(self) -> int | None:
        """The index in `loops` of the innermost of them."""
        return self._fields["loop_index"]


class LiveValue(Record):
    """Neighbouring registers that one instruction wrote and one reads next."""

    _nested = {
        "written": Site,
        "next_read": Site,
    }

    @property
    def registers(self) -> str:
        """As in a listing: `v[4:7]`."""
        return self._fields["registers"]

    @property
    def count(self) -> int:
        """How many they are."""
        return self._fields["count"]

    @property
    def written(self) -> Site | None:
        """The nearest write before the peak; None for what the function was entered with."""
        return self._fields["written"]

    @property
    def next_read(self) -> Site | None:
        """The nearest read after it."""
        return self._fields["next_read"]


class Pressure(Record):
    """The vector registers that hold a value which is still needed."""

    _nested = {
        "source": SourceLine,
        "values": LiveValue,
    }

    @property
    def function(self) -> str:
        """The mangled name of its function."""
        return self._fields["function"]

    @property
    def address(self) -> int:
        """Its address, as `disasm` gives it."""
        return self._fields["address"]

    @property
    def source(self) -> list[SourceLine] | None:
        """Its line and those of the calls that it is inlined with, the innermost first; None if the
        file does not say."""
        return self._fields["source"]

    @property
    def loop_depth(self) -> int:
        """The number of loops around it."""
        return self._fields["loop_depth"]

    @property
    def lower_bound(self) -> bool:
        """Whether calls or indexed registers may hide more."""
        return self._fields["lower_bound"]

    @property
    def values(self) -> list[LiveValue]:
        """The values that are live there."""
        return self._fields["values"]


class NextWave(Record):
    """What a kernel's vector registers must come down to for more waves."""

    @property
    def waves_per_simd(self) -> int:
        """The waves per SIMD that it would then have."""
        return self._fields["waves_per_simd"]

    @property
    def vector_registers(self) -> int:
        """The most vector registers that allow them."""
        return self._fields["vector_registers"]

    @property
    def count_excess(self) -> int:
        """How far the count is above that. The peak must fall as far if the gap between them
        stays."""
        return self._fields["count_excess"]

    @property
    def peak_excess(self) -> int | None:
        """The least by which the peak must fall: 0 if it fits already, and None if it is
        unknown."""
        return self._fields["peak_excess"]

    @property
    def advice(self) -> str:
        """The same as a sentence, with what else is in the way."""
        return self._fields["advice"]


class Place(Record):
    """A binary on disk or inside an archive. It displays as `torch.whl >
    torch/lib/libtorch_hip.so`."""

    @property
    def file(self) -> str:
        """The input file."""
        return self._fields["file"]

    @property
    def member(self) -> str | None:
        """The binary's path inside that file, if it is an archive or package."""
        return self._fields["member"]


class Finding(Record):
    """What one rule found in a kernel on one target, or in a file, and in all their copies."""

    _nested = {
        "places": Place,
        "source": SourceLine,
    }
    _shown = ["rule", "level", "target", "kernel", "message"]

    @property
    def rule(self) -> str:
        """The rule."""
        return self._fields["rule"]

    @property
    def level(self) -> str:
        """Whether it fails the check."""
        return self._fields["level"]

    @property
    def file(self) -> str | None:
        """The input file; None if it concerns several inputs together."""
        return self._fields["file"]

    @property
    def member(self) -> str | None:
        """The binary's path inside that file, if it is an archive or package."""
        return self._fields["member"]

    @property
    def places(self) -> list[Place]:
        """The first 20 binaries that have it, linked ones before objects."""
        return self._fields["places"]

    @property
    def place_count(self) -> int:
        """The number of binaries that have it."""
        return self._fields["place_count"]

    @property
    def target(self) -> str | None:
        """The target; None if it concerns none or several."""
        return self._fields["target"]

    @property
    def kernel(self) -> str | None:
        """The kernel's mangled name; None if it concerns no single kernel."""
        return self._fields["kernel"]

    @property
    def message(self) -> str:
        """What is wrong, with the figures."""
        return self._fields["message"]

    @property
    def help(self) -> str:
        """What to do about it."""
        return self._fields["help"]

    @property
    def address(self) -> int | None:
        """The address of an instruction that shows it, as `disasm` gives it; None if no code was
        read."""
        return self._fields["address"]

    @property
    def source(self) -> list[SourceLine] | None:
        """That instruction's line and those of the calls that it is inlined with, the innermost
        first."""
        return self._fields["source"]

    @property
    def misses_baseline(self) -> bool:
        """Whether it is new or worse since the baseline, so that it can be accepted."""
        return self._fields["misses_baseline"]

    @property
    def misses_budget(self) -> bool:
        """Whether it is a missed budget, which no baseline excuses."""
        return self._fields["misses_budget"]


class AnalyzedKernel(Record):
    """One kernel for one target: its record, what its code does, and what is likely to slow it."""

    _nested = {
        "mix": Mix,
        "entry": Site,
        "callees": Callee,
        "loops": Loop,
        "spills": Spill,
        "idioms": Idiom,
        "pressure": Pressure,
        "next_wave": NextWave,
        "findings": Finding,
    }
    _shown = ["name", "target", "vgpr_count", "waves_per_simd", "peak_vgprs", "findings"]

    @property
    def file(self) -> str:
        """The input file."""
        return self._fields["file"]

    @property
    def member(self) -> str | None:
        """The binary's path inside that file, if it is an archive or package."""
        return self._fields["member"]

    @property
    def name(self) -> str:
        """The mangled name."""
        return self._fields["name"]

    @property
    def processor(self) -> str | None:
        """The processor that it was compiled for."""
        return self._fields["processor"]

    @property
    def target(self) -> str | None:
        """The processor with its xnack and sramecc settings."""
        return self._fields["target"]

    @property
    def elf_machine(self) -> int:
        """The `EF_AMDGPU_MACH` number, known even where the processor is not."""
        return self._fields["elf_machine"]

    @property
    def code_object_version(self) -> int:
        """The code object version."""
        return self._fields["code_object_version"]

    @property
    def wave_size(self) -> int | None:
        """Lanes per wave."""
        return self._fields["wave_size"]

    @property
    def vgpr_count(self) -> int | None:
        """The metadata's count, which covers the AGPRs."""
        return self._fields["vgpr_count"]

    @property
    def agpr_count(self) -> int | None:
        """The metadata's count."""
        return self._fields["agpr_count"]

    @property
    def sgpr_count(self) -> int | None:
        """The metadata's count, with VCC and the other extras."""
        return self._fields["sgpr_count"]

    @property
    def vgpr_spills(self) -> int | None:
        """VGPRs spilled to scratch memory."""
        return self._fields["vgpr_spills"]

    @property
    def sgpr_spills(self) -> int | None:
        """SGPRs spilled."""
        return self._fields["sgpr_spills"]

    @property
    def allocated_vgprs(self) -> int | None:
        """Vector registers that the descriptor asks for; occupancy starts from these."""
        return self._fields["allocated_vgprs"]

    @property
    def allocated_sgprs(self) -> int | None:
        """SGPRs that the descriptor asks for, before gfx10."""
        return self._fields["allocated_sgprs"]

    @property
    def lds_bytes(self) -> int | None:
        """Static LDS per work-group."""
        return self._fields["lds_bytes"]

    @property
    def dynamic_lds_bytes(self) -> int | None:
        """LDS added at launch. Where it is unknown, occupancy takes it as 0."""
        return self._fields["dynamic_lds_bytes"]

    @property
    def scratch_bytes(self) -> int | None:
        """Scratch memory per work-item."""
        return self._fields["scratch_bytes"]

    @property
    def code_bytes(self) -> int | None:
        """Machine code, without the functions that the kernel calls."""
        return self._fields["code_bytes"]

    @property
    def max_workgroup_size(self) -> int | None:
        """The kernel's bound."""
        return self._fields["max_workgroup_size"]

    @property
    def workgroup_size(self) -> int:
        """The size that the occupancy is for."""
        return self._fields["workgroup_size"]

    @property
    def workgroup_size_source(self) -> str:
        """Where that size comes from."""
        return self._fields["workgroup_size_source"]

    @property
    def waves_per_simd(self) -> int | None:
        """Resident waves on the busiest SIMD."""
        return self._fields["waves_per_simd"]

    @property
    def max_waves_per_simd(self) -> int | None:
        """The processor's wave slots."""
        return self._fields["max_waves_per_simd"]

    @property
    def workgroups(self) -> int | None:
        """Resident work-groups per CU, or per WGP in WGP mode."""
        return self._fields["workgroups"]

    @property
    def workgroups_per_gpu(self) -> int | None:
        """Work-groups resident at once on the whole GPU, where a product was named."""
        return self._fields["workgroups_per_gpu"]

    @property
    def best_waves_per_simd(self) -> int | None:
        """For an assumed size, the most waves at any size; otherwise `waves_per_simd`."""
        return self._fields["best_waves_per_simd"]

    @property
    def launch_error(self) -> str | None:
        """Why no work-group fits."""
        return self._fields["launch_error"]

    @property
    def limiters(self) -> list[str] | None:
        """The resources that allow no further work-group."""
        return self._fields["limiters"]

    @property
    def causes(self) -> list[str] | None:
        """The same without registers that bind only through padding; empty if padding is the
        cause."""
        return self._fields["causes"]

    @property
    def registers_padded(self) -> bool | None:
        """Whether the descriptor asks for more registers than the kernel uses."""
        return self._fields["registers_padded"]

    @property
    def llvm_waves_per_simd(self) -> int | None:
        """The figure that LLVM 22 would print."""
        return self._fields["llvm_waves_per_simd"]

    @property
    def required_workgroup_size(self) -> int | None:
        """The one work-group size that the kernel demands."""
        return self._fields["required_workgroup_size"]

    @property
    def wgp_mode(self) -> bool | None:
        """Whether work-groups spread over a WGP, on processors that have them."""
        return self._fields["wgp_mode"]

    @property
    def uses_hostcall(self) -> bool:
        """Whether it takes a hostcall buffer, as device `printf` and `assert` do."""
        return self._fields["uses_hostcall"]

    @property
    def uses_dynamic_stack(self) -> bool | None:
        """Whether recursion or indirect calls make the stack's size unknown."""
        return self._fields["uses_dynamic_stack"]

    @property
    def instructions(self) -> int:
        """The number of instructions in the kernel's own function."""
        return self._fields["instructions"]

    @property
    def mix(self) -> Mix:
        """The kinds of its instructions and of its callees'."""
        return self._fields["mix"]

    @property
    def entry(self) -> Site:
        """Its first instruction."""
        return self._fields["entry"]

    @property
    def callees(self) -> list[Callee]:
        """The functions that it calls, directly or not."""
        return self._fields["callees"]

    @property
    def loops(self) -> list[Loop]:
        """Its own loops, each before those inside it, and then those of each callee."""
        return self._fields["loops"]

    @property
    def spills(self) -> list[Spill]:
        """Each instruction that spills or reloads registers."""
        return self._fields["spills"]

    @property
    def idioms(self) -> list[Idiom]:
        """Instructions that are worth knowing of."""
        return self._fields["idioms"]

    @property
    def effect(self) -> str | None:
        """What it leaves behind; None if it runs code that cannot be seen."""
        return self._fields["effect"]

    @property
    def unoptimized(self) -> bool:
        """Whether its code object was compiled without optimisation."""
        return self._fields["unoptimized"]

    @property
    def peak_vgprs(self) -> int | None:
        """The most vector registers that are live at once, AGPRs included where they share the
        file."""
        return self._fields["peak_vgprs"]

    @property
    def pressure(self) -> Pressure | None:
        """Where that is, and what is live there."""
        return self._fields["pressure"]

    @property
    def unknowns(self) -> list[str]:
        """Why a figure is None or only a bound."""
        return self._fields["unknowns"]

    @property
    def next_wave(self) -> NextWave | None:
        """How far its registers must fall for more waves; None if they are not in the way."""
        return self._fields["next_wave"]

    @property
    def findings(self) -> list[Finding]:
        """What the rules find in it, the likely costliest first."""
        return self._fields["findings"]

    @property
    def cost(self) -> int:
        """What kernels are ranked by: the greater, the more it is worth a look. It has no unit, and
        may change between releases."""
        return self._fields["cost"]


class UpdatedKernel(Record):
    """A kernel that was added to a baseline, changed in it or dropped from it."""

    @property
    def name(self) -> str:
        """The mangled name."""
        return self._fields["name"]

    @property
    def target(self) -> str:
        """Its target."""
        return self._fields["target"]

    @property
    def regression(self) -> bool:
        """Whether it has fewer waves, or more spills or scratch, than before."""
        return self._fields["regression"]

    @property
    def changes(self) -> list[str]:
        """Each figure that differs, such as `waves 5 -> 3`."""
        return self._fields["changes"]


class BaselineUpdate(Record):
    """What recording a build did to a baseline. Identical copies of a kernel count as one."""

    _nested = {
        "added": UpdatedKernel,
        "changed": UpdatedKernel,
        "dropped": UpdatedKernel,
    }

    @property
    def path(self) -> str:
        """The baseline."""
        return self._fields["path"]

    @property
    def written(self) -> bool:
        """Whether the file was written; it is left alone if it would stay the same."""
        return self._fields["written"]

    @property
    def added(self) -> list[UpdatedKernel]:
        """Kernels that it did not have."""
        return self._fields["added"]

    @property
    def changed(self) -> list[UpdatedKernel]:
        """Kernels whose figures or target differ."""
        return self._fields["changed"]

    @property
    def dropped(self) -> list[UpdatedKernel]:
        """Kernels that it no longer has."""
        return self._fields["dropped"]

    @property
    def unchanged(self) -> int:
        """The number of the build's kernels that it had as they are."""
        return self._fields["unchanged"]

    @property
    def kept(self) -> int:
        """The number of kernels that it keeps for other binaries, or because of a filter."""
        return self._fields["kept"]


class Gap(Record):
    @property
    def file(self) -> str:
        """The input file."""
        return self._fields["file"]

    @property
    def location(self) -> str:
        """The path through its containers."""
        return self._fields["location"]

    @property
    def message(self) -> str:
        return self._fields["message"]


class LintReport(Record):
    """What a check found."""

    _nested = {
        "findings": Finding,
        "recorded": BaselineUpdate,
        "errors": Gap,
        "unexamined": Gap,
    }
    _shown = ["passed", "summary", "how_to_accept"]

    @property
    def passed(self) -> bool:
        """Whether all of the input was read and no finding is an error."""
        return self._fields["passed"]

    @property
    def summary(self) -> str:
        """What was checked and how it went, in one line."""
        return self._fields["summary"]

    @property
    def outcome(self) -> str:
        """How the check ended."""
        return self._fields["outcome"]

    @property
    def kernels_checked(self) -> int:
        """Kernels, counted once for each target and bundle."""
        return self._fields["kernels_checked"]

    @property
    def nothing_checked(self) -> str | None:
        """Why no kernel was checked or compared, if that fails the check and no finding or error
        says so."""
        return self._fields["nothing_checked"]

    @property
    def findings(self) -> list[Finding]:
        """One for each rule, target and kernel, however many copies it has; errors first."""
        return self._fields["findings"]

    @property
    def known(self) -> int:
        """Findings that pass because the baseline has them."""
        return self._fields["known"]

    @property
    def exempt(self) -> int:
        """Findings that an exemption excuses."""
        return self._fields["exempt"]

    @property
    def not_in_baseline(self) -> int | None:
        """The kernels that the baseline does not have; None if there is no baseline."""
        return self._fields["not_in_baseline"]

    @property
    def how_to_accept(self) -> str | None:
        """How to accept what fails, if the baseline could take it in."""
        return self._fields["how_to_accept"]

    @property
    def recorded(self) -> BaselineUpdate | None:
        """What accepting the build did to the baseline."""
        return self._fields["recorded"]

    @property
    def unused_patterns(self) -> list[str]:
        """The config's patterns that match no kernel here, and may be meant for other binaries."""
        return self._fields["unused_patterns"]

    @property
    def warnings(self) -> list[str]:
        """Remarks about the settings, such as a pattern that matches nothing."""
        return self._fields["warnings"]

    @property
    def errors(self) -> list[Gap]:
        """Parts that could not be read. If there are any, the results are incomplete."""
        return self._fields["errors"]

    @property
    def unexamined(self) -> list[Gap]:
        """Code without figures: it is not compiled yet, not for an AMD compute runtime, or not
        opened."""
        return self._fields["unexamined"]


class Build(Record):
    """The totals of a scan, and what it could not examine."""

    _nested = {
        "errors": Gap,
        "unexamined": Gap,
    }

    @property
    def path(self) -> str:
        return self._fields["path"]

    @property
    def errors(self) -> list[Gap]:
        """Parts that could not be read. If there are any, the results are incomplete."""
        return self._fields["errors"]

    @property
    def unexamined(self) -> list[Gap]:
        """Code without figures: it is not compiled yet, not for an AMD compute runtime, or not
        opened."""
        return self._fields["unexamined"]


class CodeChange(Record):
    """One way in which a kernel's code differs between two builds."""

    @property
    def what(self) -> str:
        """`spills-in-loops`, `matrix-instructions`, `load-bytes`, `empty`, or a rule on code."""
        return self._fields["what"]

    @property
    def before(self) -> int:
        """The old count, or for loads the bytes of a lane."""
        return self._fields["before"]

    @property
    def after(self) -> int:
        """The new one."""
        return self._fields["after"]

    @property
    def message(self) -> str:
        """The same for people."""
        return self._fields["message"]


class ChangedKernel(Record):
    _nested = {
        "before": KernelRecord,
        "after": KernelRecord,
        "code": CodeChange,
    }

    @property
    def before(self) -> KernelRecord:
        """A kernel record."""
        return self._fields["before"]

    @property
    def after(self) -> KernelRecord:
        """A kernel record."""
        return self._fields["after"]

    @property
    def regressions(self) -> list[str]:
        """The fields that got worse."""
        return self._fields["regressions"]

    @property
    def code(self) -> list[CodeChange] | None:
        """How its machine code differs; None unless that was read in both builds."""
        return self._fields["code"]


class AddedKernel(KernelRecord):
    """A kernel record."""

    _shown = ["name", "target", "vgpr_count", "waves_per_simd", "renamed_from"]

    @property
    def renamed_from(self) -> str | None:
        """The mangled name of the removed kernel that this likely is."""
        return self._fields["renamed_from"]


class LostTarget(Record):
    """A target some of whose GPUs the new build no longer serves. It displays as a sentence."""

    _nested = {
        "binaries": Place,
    }

    @property
    def target(self) -> str:
        """The old target."""
        return self._fields["target"]

    @property
    def whole(self) -> bool:
        """Whether the build or a binary lost it, and not only some kernels that other targets still
        have."""
        return self._fields["whole"]

    @property
    def remaining(self) -> list[str]:
        """For a whole loss, the targets that there now are for that processor, with other
        settings."""
        return self._fields["remaining"]

    @property
    def kernels(self) -> list[str]:
        """The mangled names of the kernels that lost it."""
        return self._fields["kernels"]

    @property
    def binaries(self) -> list[Place]:
        """The binaries that lost it, where that is known."""
        return self._fields["binaries"]


class DiffReport(Record):
    """What changed between builds. Of more than two builds, it compares the first and the last."""

    _nested = {
        "builds": Build,
        "changed": ChangedKernel,
        "added": AddedKernel,
        "removed": KernelRecord,
        "lost_targets": LostTarget,
        "sweep": KernelRecord,
    }
    _shown = ["regression", "changed", "added", "removed", "unchanged"]

    @property
    def builds(self) -> list[Build]:
        """The builds, oldest first."""
        return self._fields["builds"]

    @property
    def regression(self) -> bool:
        """Whether any build has fewer waves, more spills or scratch, or a lost target."""
        return self._fields["regression"]

    @property
    def changed(self) -> list[ChangedKernel]:
        """Kernels that both builds have and that differ, the worst first."""
        return self._fields["changed"]

    @property
    def added(self) -> list[AddedKernel]:
        """Kernels that only the new build has."""
        return self._fields["added"]

    @property
    def removed(self) -> list[KernelRecord]:
        """Kernels that only the old build has."""
        return self._fields["removed"]

    @property
    def unchanged(self) -> int:
        """The number of kernels that do not differ."""
        return self._fields["unchanged"]

    @property
    def not_compared(self) -> int:
        """The number of a baseline's kernels that belong to other binaries, and were left out."""
        return self._fields["not_compared"]

    @property
    def lost_targets(self) -> list[LostTarget]:
        return self._fields["lost_targets"]

    @property
    def added_targets(self) -> list[str]:
        return self._fields["added_targets"]

    @property
    def sweep(self) -> list[list[KernelRecord | None]] | None:
        """For more than two builds, each kernel that differs: its record in each build, or None."""
        return self._fields["sweep"]


class Override(Record):
    """An override as it is set for one device."""

    @property
    def variable(self) -> str:
        """`HSA_OVERRIDE_GFX_VERSION`, or that with a node's number at the end."""
        return self._fields["variable"]

    @property
    def value(self) -> str:
        """Its value, which may be malformed."""
        return self._fields["value"]


class ReleaseRange(Record):
    """Consecutive ROCm releases."""

    @property
    def first(self) -> str | None:
        """The oldest; None if no release is too old."""
        return self._fields["first"]

    @property
    def before(self) -> str | None:
        """The oldest that is too new; None if none is."""
        return self._fields["before"]


class Releases(Record):
    """The ROCm releases that load something. It displays as `ROCm 7.2 or later (perhaps from 6.4:
    unverified)`."""

    _nested = {
        "possible": ReleaseRange,
        "verified": ReleaseRange,
    }

    @property
    def possible(self) -> ReleaseRange | None:
        """Those that nothing rules out; None if there are none."""
        return self._fields["possible"]

    @property
    def verified(self) -> ReleaseRange | None:
        """Those among them that a source vouches for; None if there are none."""
        return self._fields["verified"]


class Unfit(Record):
    """A kernel whose work-group does not fit the real chip."""

    @property
    def name(self) -> str:
        """The mangled name."""
        return self._fields["name"]

    @property
    def workgroup_size(self) -> int:
        """Its required or stated size, or else its bound."""
        return self._fields["workgroup_size"]

    @property
    def largest_workgroup_size(self) -> int | None:
        """The largest work-group that the real chip holds; None if it holds none, or if not the
        chip but the kernel's own bound refuses the size."""
        return self._fields["largest_workgroup_size"]

    @property
    def size_is_guessed(self) -> bool:
        """Whether that size is only the compiler's default bound. The real launch may well be
        smaller, so this is a limit and fails no check."""
        return self._fields["size_is_guessed"]

    @property
    def message(self) -> str:
        """What runs out, or for a guessed size, the limit."""
        return self._fields["message"]


class OverallVerdict(Record):
    """Whether all the binaries of the inputs, such as a wheel or a tree, load on one device."""

    _nested = {
        "override": Override,
        "releases": Releases,
        "unfit": Unfit,
    }

    @property
    def device(self) -> str | None:
        """The real target ID of the device; None if it could not be identified."""
        return self._fields["device"]

    @property
    def product(self) -> str | None:
        """The device's product, if it is known."""
        return self._fields["product"]

    @property
    def hip_index(self) -> int | None:
        """The device's number in a HIP program; None for a device that was named."""
        return self._fields["hip_index"]

    @property
    def override(self) -> Override | None:
        """The `HSA_OVERRIDE_GFX_VERSION` in force."""
        return self._fields["override"]

    @property
    def loads(self) -> bool:
        """Whether every binary loads."""
        return self._fields["loads"]

    @property
    def passed(self) -> bool:
        """Whether every binary's verdict passed."""
        return self._fields["passed"]

    @property
    def releases(self) -> Releases:
        """The ROCm releases that know the device and take all the code that it picks."""
        return self._fields["releases"]

    @property
    def suggested_override(self) -> str | None:
        """A value of `HSA_OVERRIDE_GFX_VERSION` under which every binary would load, with no
        instruction that the real chip lacks or reads otherwise."""
        return self._fields["suggested_override"]

    @property
    def kernels_checked(self) -> int | None:
        """Kernels checked against the real chip; None if none had to be."""
        return self._fields["kernels_checked"]

    @property
    def unfit(self) -> list[Unfit]:
        """Kernels that load, or would under `suggested_override`, and do not fit."""
        return self._fields["unfit"]

    @property
    def next_step(self) -> str | None:
        """What someone who cannot rebuild it can do, where no fix says so."""
        return self._fields["next_step"]


class Picked(Record):
    """The code objects of one target that a loader picks."""

    @property
    def target(self) -> str:
        """Their target ID, or `amdgcnspirv`."""
        return self._fields["target"]

    @property
    def match(self) -> str:
        """How that suits the device."""
        return self._fields["match"]

    @property
    def code_objects(self) -> int:
        """How many there are."""
        return self._fields["code_objects"]

    @property
    def first(self) -> str:
        """Where the first is."""
        return self._fields["first"]


class Reason(Record):
    """One cause, however many bundles share it."""

    @property
    def cause(self) -> str:
        """Its kind."""
        return self._fields["cause"]

    @property
    def message(self) -> str:
        """What is wrong."""
        return self._fields["message"]

    @property
    def fix(self) -> str:
        """What to do about it."""
        return self._fields["fix"]

    @property
    def bundles(self) -> int:
        """How many bundles it stops."""
        return self._fields["bundles"]


class WrongInstruction(Record):
    """An instruction that the real chip would not run as it was meant."""

    @property
    def mnemonic(self) -> str:
        """Its name in the code; for a dual instruction, both with ` :: ` between them."""
        return self._fields["mnemonic"]

    @property
    def problem(self) -> str:
        """What becomes of it."""
        return self._fields["problem"]

    @property
    def read_as(self) -> str | None:
        """For `other_instruction`, what the chip takes it for."""
        return self._fields["read_as"]

    @property
    def occurrences(self) -> int:
        """How often it is in the code."""
        return self._fields["occurrences"]

    @property
    def first_kernel(self) -> str:
        """The mangled name of the first kernel that runs it."""
        return self._fields["first_kernel"]


class Verdict(Record):
    """Whether one binary loads on one device."""

    _nested = {
        "override": Override,
        "picked": Picked,
        "reasons": Reason,
        "releases": Releases,
        "unfit": Unfit,
        "wrong_instructions": WrongInstruction,
    }
    _shown = ["file", "device", "loads", "reasons"]

    @property
    def file(self) -> str:
        """The input file."""
        return self._fields["file"]

    @property
    def member(self) -> str | None:
        """The binary's path inside that file, if it is an archive or package."""
        return self._fields["member"]

    @property
    def device(self) -> str | None:
        """The real target ID of the device; None if it could not be identified."""
        return self._fields["device"]

    @property
    def product(self) -> str | None:
        """The device's product, if it is known."""
        return self._fields["product"]

    @property
    def hip_index(self) -> int | None:
        """The device's number in a HIP program; None for a device that was named."""
        return self._fields["hip_index"]

    @property
    def override(self) -> Override | None:
        """The `HSA_OVERRIDE_GFX_VERSION` in force."""
        return self._fields["override"]

    @property
    def loads(self) -> bool:
        """Whether the loader finds code in every bundle, and takes it."""
        return self._fields["loads"]

    @property
    def complete(self) -> bool:
        """Whether all of the file could be read. If not, the verdict is on the rest."""
        return self._fields["complete"]

    @property
    def targets(self) -> list[str]:
        """Every target in the binary."""
        return self._fields["targets"]

    @property
    def picked(self) -> list[Picked]:
        """What the loader picks from the bundles that have a match."""
        return self._fields["picked"]

    @property
    def reasons(self) -> list[Reason]:
        """What is wrong. Only an override that cannot be relied on both loads and has a reason."""
        return self._fields["reasons"]

    @property
    def releases(self) -> Releases:
        """The ROCm releases that know the device and take the code that it picks."""
        return self._fields["releases"]

    @property
    def unverified(self) -> list[str]:
        """What is not established about the release that was asked about, so that it may not
        load."""
        return self._fields["unverified"]

    @property
    def libraries(self) -> list[str]:
        """The ROCm libraries that it links to, and that are not among the inputs."""
        return self._fields["libraries"]

    @property
    def suggested_override(self) -> str | None:
        """A value of `HSA_OVERRIDE_GFX_VERSION` under which it would load, with no instruction that
        the real chip lacks or reads otherwise. AMD supports none."""
        return self._fields["suggested_override"]

    @property
    def kernels_checked(self) -> int | None:
        """Kernels checked against the real chip; None if none is for another target or has a stated
        launch."""
        return self._fields["kernels_checked"]

    @property
    def unfit_kernels(self) -> list[str]:
        """The mangled names of kernels that load, or would under `suggested_override`, and do not
        fit."""
        return self._fields["unfit_kernels"]

    @property
    def unfit(self) -> list[Unfit]:
        """The same kernels, with the figures."""
        return self._fields["unfit"]

    @property
    def wrong_instructions(self) -> list[WrongInstruction]:
        """Under the override in force, the instructions that go wrong, the commonest first."""
        return self._fields["wrong_instructions"]

    @property
    def wrong_kernels(self) -> list[str]:
        """The mangled names of the kernels that run them."""
        return self._fields["wrong_kernels"]

    @property
    def warnings(self) -> list[str]:
        """Pools in which the device has only some of the code objects. They fail no check."""
        return self._fields["warnings"]

    @property
    def notes(self) -> list[str]:
        """Remarks that do not change the verdict."""
        return self._fields["notes"]


class CompatReport(Record):
    """The verdicts on some inputs."""

    _nested = {
        "overall": OverallVerdict,
        "results": Verdict,
        "errors": Gap,
        "unexamined": Gap,
    }

    @property
    def passed(self) -> bool:
        """Whether there is code, all of it was read, and it loads and fits on every device."""
        return self._fields["passed"]

    @property
    def overall(self) -> list[OverallVerdict]:
        """For each device, the verdict on all the inputs together; none if there is no binary."""
        return self._fields["overall"]

    @property
    def results(self) -> list[Verdict]:
        """One verdict for each binary and device."""
        return self._fields["results"]

    @property
    def libraries(self) -> list[str]:
        """The ROCm libraries that any file links to, and that are not among the inputs."""
        return self._fields["libraries"]

    @property
    def warnings(self) -> list[str]:
        """What concerns the devices together."""
        return self._fields["warnings"]

    @property
    def errors(self) -> list[Gap]:
        """Parts that could not be read. If there are any, the results are incomplete."""
        return self._fields["errors"]

    @property
    def unexamined(self) -> list[Gap]:
        """Code without figures: it is not compiled yet, not for an AMD compute runtime, or not
        opened."""
        return self._fields["unexamined"]


class MatrixRow(Record):
    """One processor's support."""

    _nested = {
        "releases": Releases,
    }
    _shown = ["processor", "support"]

    @property
    def processor(self) -> str:
        """LLVM's name."""
        return self._fields["processor"]

    @property
    def family(self) -> str:
        """The architecture, such as `CDNA3`."""
        return self._fields["family"]

    @property
    def products(self) -> list[str]:
        """The products built on it."""
        return self._fields["products"]

    @property
    def support(self) -> str:
        """How it is served."""
        return self._fields["support"]

    @property
    def targets(self) -> list[str]:
        """The targets of the code that it loads."""
        return self._fields["targets"]

    @property
    def override(self) -> str | None:
        """The value of `HSA_OVERRIDE_GFX_VERSION` that it needs."""
        return self._fields["override"]

    @property
    def unfit_kernels(self) -> list[str]:
        """The mangled names of kernels that load and do not fit."""
        return self._fields["unfit_kernels"]

    @property
    def limited_kernels(self) -> list[str]:
        """Those among them whose size is only guessed, and which fit up to a limit."""
        return self._fields["limited_kernels"]

    @property
    def releases(self) -> Releases | None:
        """The releases that know it and take the code that it loads; None if it is unsupported."""
        return self._fields["releases"]

    @property
    def note(self) -> str | None:
        """A setting that it needs, a doubt, or why it is unsupported although there is code for
        it."""
        return self._fields["note"]


class SupportMatrix(Record):
    """The support of every processor by all the binaries of some inputs together."""

    _nested = {
        "releases": Releases,
        "processors": MatrixRow,
        "errors": Gap,
        "unexamined": Gap,
    }

    @property
    def files(self) -> list[str]:
        """The binaries, each of which has to load."""
        return self._fields["files"]

    @property
    def rocm(self) -> str | None:
        """The release that it is for; None for a current one."""
        return self._fields["rocm"]

    @property
    def releases(self) -> Releases | None:
        """The releases that take all of the code, the GPUs aside; None if no one release does."""
        return self._fields["releases"]

    @property
    def libraries(self) -> list[str]:
        """The ROCm libraries that any file links to, and that are not among the inputs."""
        return self._fields["libraries"]

    @property
    def processors(self) -> list[MatrixRow]:
        """Every chip, oldest first; none if the inputs hold nothing that could load."""
        return self._fields["processors"]

    @property
    def errors(self) -> list[Gap]:
        """Parts that could not be read. If there are any, the results are incomplete."""
        return self._fields["errors"]

    @property
    def unexamined(self) -> list[Gap]:
        """Code without figures: it is not compiled yet, not for an AMD compute runtime, or not
        opened."""
        return self._fields["unexamined"]


class DriverFigures(Record):
    """The driver's own figures. Occupancy limits come from the database instead."""

    @property
    def gfx_target_version(self) -> int | None:
        """The ISA version as one number, such as 90010. Old kernels lack it."""
        return self._fields["gfx_target_version"]

    @property
    def simd_count(self) -> int:
        """SIMDs in the node."""
        return self._fields["simd_count"]

    @property
    def simd_per_cu(self) -> int | None:
        """SIMDs in one CU."""
        return self._fields["simd_per_cu"]

    @property
    def max_waves_per_simd(self) -> int | None:
        """Wave slots in one SIMD."""
        return self._fields["max_waves_per_simd"]

    @property
    def wave_front_size(self) -> int | None:
        """Lanes in a wave."""
        return self._fields["wave_front_size"]

    @property
    def lds_size_in_kb(self) -> int | None:
        """KiB of LDS in one CU."""
        return self._fields["lds_size_in_kb"]

    @property
    def num_xcc(self) -> int:
        """Compute dies in the node."""
        return self._fields["num_xcc"]

    @property
    def clock_mhz(self) -> int | None:
        """The highest engine clock."""
        return self._fields["clock_mhz"]

    @property
    def memory_bus_bits(self) -> int | None:
        """The width of the card's memory bus."""
        return self._fields["memory_bus_bits"]

    @property
    def memory_clock_mhz(self) -> int | None:
        """The highest memory clock."""
        return self._fields["memory_clock_mhz"]


class Device(Record):
    """One GPU node: a whole GPU, or one partition of a card. An unknown value is `None`."""

    _nested = {
        "override": Override,
        "driver": DriverFigures,
    }
    _shown = ["node", "target", "product", "compute_units"]

    @property
    def node(self) -> int:
        """The number of its folder under `nodes/`."""
        return self._fields["node"]

    @property
    def processor(self) -> str | None:
        """The real processor, whatever an override says."""
        return self._fields["processor"]

    @property
    def target(self) -> str | None:
        """The real target ID. The driver does not report xnack, so that follows from its rules."""
        return self._fields["target"]

    @property
    def claimed_target(self) -> str | None:
        """The target ID that the runtime loads code for: `target`, unless an override is set.
        Unknown if that override is malformed or names no known processor."""
        return self._fields["claimed_target"]

    @property
    def override(self) -> Override | None:
        """The `HSA_OVERRIDE_GFX_VERSION` that applies to this device."""
        return self._fields["override"]

    @property
    def product(self) -> str | None:
        """The product, if exactly one fits."""
        return self._fields["product"]

    @property
    def product_candidates(self) -> list[str]:
        """The names of the products that fit, if there are several."""
        return self._fields["product_candidates"]

    @property
    def integrated(self) -> bool | None:
        """Whether this is graphics inside a CPU."""
        return self._fields["integrated"]

    @property
    def compute_units(self) -> int | None:
        """Enabled compute units of this node."""
        return self._fields["compute_units"]

    @property
    def wgps(self) -> int | None:
        """Work-group processors of two CUs each, where the processor has them."""
        return self._fields["wgps"]

    @property
    def memory_bytes(self) -> int | None:
        """Device memory of this node."""
        return self._fields["memory_bytes"]

    @property
    def peak_gbps(self) -> int | None:
        """Peak memory bandwidth in GB/s, never measured. Partitions share it."""
        return self._fields["peak_gbps"]

    @property
    def peak_gbps_source(self) -> str | None:
        """Where `peak_gbps` comes from."""
        return self._fields["peak_gbps_source"]

    @property
    def computed_gbps(self) -> int | None:
        """Peak bandwidth from the driver's bus width and memory clock."""
        return self._fields["computed_gbps"]

    @property
    def pci_address(self) -> str | None:
        """The PCI address. Partitions count upward in the function."""
        return self._fields["pci_address"]

    @property
    def pci_device_id(self) -> int | None:
        """The PCI device id."""
        return self._fields["pci_device_id"]

    @property
    def uuid(self) -> str | None:
        """`GPU-` and 16 hex digits. Partitions may share one."""
        return self._fields["uuid"]

    @property
    def render_minor(self) -> int | None:
        """The N of `/dev/dri/renderDN`."""
        return self._fields["render_minor"]

    @property
    def card(self) -> int:
        """The card's number, from 0. Partitions of a card have the same."""
        return self._fields["card"]

    @property
    def partitions(self) -> int | None:
        """How many readable nodes the card has, if this node is a partition."""
        return self._fields["partitions"]

    @property
    def hip_index(self) -> int | None:
        """The device's number in a HIP program; none if it is not visible."""
        return self._fields["hip_index"]

    @property
    def hidden_by(self) -> str | None:
        """Why a HIP program does not see it: a variable's name, or `a missing render node`."""
        return self._fields["hidden_by"]

    @property
    def driver(self) -> DriverFigures:
        """What the driver reports."""
        return self._fields["driver"]


class Damage(Record):
    """A file or folder of a node that could not be read."""

    @property
    def node(self) -> int:
        """The node's number."""
        return self._fields["node"]

    @property
    def path(self) -> str:
        """The file or folder."""
        return self._fields["path"]

    @property
    def message(self) -> str:
        """What is wrong with it."""
        return self._fields["message"]


class Setting(Record):
    """A variable that is set, and what it changes on a machine."""

    @property
    def variable(self) -> str:
        """Its name."""
        return self._fields["variable"]

    @property
    def value(self) -> str:
        """Its value."""
        return self._fields["value"]

    @property
    def effect(self) -> str:
        """What it does, in words."""
        return self._fields["effect"]


class Check(Record):
    """One check of one device."""

    @property
    def node(self) -> int:
        """The device's node."""
        return self._fields["node"]

    @property
    def check(self) -> str:
        """What was checked."""
        return self._fields["check"]

    @property
    def outcome(self) -> str:
        """How it went."""
        return self._fields["outcome"]

    @property
    def message(self) -> str:
        """What was found and, after a failure, what to do."""
        return self._fields["message"]


class Machine(Record):
    """A machine with its checks: what `isa-info devices` prints."""

    _nested = {
        "devices": Device,
        "damaged": Damage,
        "environment": Setting,
        "checks": Check,
    }
    _shown = ["passed", "devices"]

    @property
    def devices(self) -> list[Device]:
        """Every readable GPU node in the driver's order, visible or not."""
        return self._fields["devices"]

    @property
    def cpu_nodes(self) -> int:
        """How many nodes are CPUs."""
        return self._fields["cpu_nodes"]

    @property
    def hidden_nodes(self) -> list[int]:
        """Nodes that this process may not read, as when a container or batch job is not given
        them."""
        return self._fields["hidden_nodes"]

    @property
    def damaged(self) -> list[Damage]:
        """Files that could not be read. HIP indexes after a lost node may be too low."""
        return self._fields["damaged"]

    @property
    def environment(self) -> list[Setting]:
        """The runtime's variables that are set."""
        return self._fields["environment"]

    @property
    def offload_arch(self) -> list[str]:
        """The processors to compile for; empty if no GPU is visible and identified."""
        return self._fields["offload_arch"]

    @property
    def checks(self) -> list[Check]:
        """Every check of every device."""
        return self._fields["checks"]

    @property
    def passed(self) -> bool:
        """Whether there is a GPU, no file is damaged and no check failed."""
        return self._fields["passed"]
