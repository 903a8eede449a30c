from collections.abc import Iterable, Sequence
from os import PathLike
from typing import Any, TypeAlias, TypedDict, final, type_check_only

from _typeshed import ReadableBuffer, SupportsRead
from typing_extensions import Unpack

from .records import (
    AnalyzedKernel,
    BaselineUpdate,
    Budget,
    Calculation,
    Capability,
    CompatReport,
    DecodedInstruction,
    Device,
    DiffReport,
    FunctionHead,
    InstructionList,
    KernelRecord,
    LintReport,
    Machine,
    Processor,
    ProductRecord,
    SupportMatrix,
)

__all__ = [
    "Analysis",
    "Function",
    "Kernel",
    "Occupancy",
    "__version__",
    "analyze",
    "baseline",
    "capabilities",
    "compat",
    "demangle",
    "devices",
    "diff",
    "disasm",
    "instruction",
    "kernels",
    "lint",
    "machine",
    "occupancy",
    "processor",
    "processors",
    "products",
    "run_command",
    "schemas",
    "support_matrix",
]
__version__: str

_Path: TypeAlias = str | PathLike[str]
_Part: TypeAlias = _Path | ReadableBuffer | SupportsRead[bytes]
_Source: TypeAlias = _Part | Iterable[_Part]
_Name: TypeAlias = str | Processor
_Names: TypeAlias = _Name | Iterable[_Name]
_Texts: TypeAlias = str | Iterable[str]
_Bytes: TypeAlias = int | str
_Extent: TypeAlias = int | str | tuple[int, ...] | list[int]

@type_check_only
class _Options(TypedDict, total=False):
    target: _Names | None
    kernel: _Texts | None
    exclude: _Texts | None
    workgroup_size: _Extent | None
    dynamic_lds: _Bytes | None
    config: _Path | None
    no_config: bool
    compile: bool
    clang: _Path | None
    jobs: int | None

@final
class Occupancy(Calculation):
    __hash__: None  # type: ignore[assignment]
    def explain(self) -> str: ...

@final
class Kernel(KernelRecord):
    @property
    def demangled_name(self) -> str: ...
    @property
    def next_step(self) -> Budget | None: ...
    @property
    def headroom(self) -> Budget | None: ...
    @property
    def advice(self) -> str | None: ...
    def explain(self) -> str: ...

@final
class Function(FunctionHead):
    @property
    def instructions(self) -> list[DecodedInstruction]: ...

@final
class Analysis(AnalyzedKernel):
    __hash__: None  # type: ignore[assignment]
    @property
    def demangled_name(self) -> str: ...
    def explain(self, *, all: bool = False, quotes: bool = True) -> str: ...

def processor(name: _Name) -> Processor: ...
def processors(
    *, family: _Texts | None = None, feature: _Texts | None = None
) -> list[Processor]: ...
def products(
    *, family: _Texts | None = None, feature: _Texts | None = None
) -> list[ProductRecord]: ...
def capabilities() -> list[Capability]: ...
def instruction(pattern: _Texts, *, target: _Names | None = None) -> InstructionList: ...
def occupancy(
    name: _Name,
    *,
    vgprs: int | None = None,
    agprs: int | None = None,
    sgprs: int | None = None,
    lds: _Bytes | None = None,
    dynamic_lds: _Bytes | None = None,
    workgroup_size: _Extent | None = None,
    max_workgroup_size: _Extent | None = None,
    wave_size: int | None = None,
    cu_mode: bool = False,
    waves: int | None = None,
    sweep: bool = False,
    grid: _Extent | None = None,
    compute_units: int | None = None,
) -> Occupancy: ...
def kernels(
    source: _Source,
    *,
    device: _Name | None = None,
    override: str | None = None,
    uses: _Texts | None = None,
    **options: Unpack[_Options],
) -> list[Kernel]: ...
def disasm(
    source: _Source,
    *,
    uses: _Texts | None = None,
    no_source: bool = False,
    mark: _Texts | None = None,
    **options: Unpack[_Options],
) -> list[Function]: ...
def analyze(
    source: _Source,
    *,
    limit: int | None = None,
    uses: _Texts | None = None,
    **options: Unpack[_Options],
) -> list[Analysis]: ...
def demangle(name: str) -> str: ...
def lint(
    source: _Source,
    *,
    code: bool = False,
    require_target: _Names | None = None,
    rocm: str | None = None,
    min_waves: int | None = None,
    baseline: _Path | None = None,
    deny: _Texts | None = None,
    warn: _Texts | None = None,
    allow: _Texts | None = None,
    allow_empty: bool = False,
    accept: bool | None = None,
    **options: Unpack[_Options],
) -> LintReport: ...
def baseline(
    source: _Source,
    output: _Path | None = None,
    *,
    replace: bool = False,
    code: bool = False,
    **options: Unpack[_Options],
) -> BaselineUpdate: ...
def diff(
    old: _Source, new: _Source, *more: _Source, code: bool = False, **options: Unpack[_Options]
) -> DiffReport: ...
def compat(
    source: _Source,
    *,
    device: _Names | None = None,
    override: str | None = None,
    rocm: str | None = None,
    topology: _Path | None = None,
    **options: Unpack[_Options],
) -> CompatReport: ...
def support_matrix(
    source: _Source, *, rocm: str | None = None, **options: Unpack[_Options]
) -> SupportMatrix: ...
def devices(*, topology: _Path | None = None) -> list[Device]: ...
def machine(*, topology: _Path | None = None) -> Machine: ...
def run_command(arguments: Sequence[str]) -> int: ...
def schemas() -> dict[str, dict[str, Any]]: ...
