"""AMD GPU limits, kernel resources, occupancy and load checks, without ROCm or a GPU.

>>> import isa_info
>>> isa_info.processor("MI300X").lds.bytes_per_cu
65536
>>> isa_info.occupancy("gfx906", vgprs=156).advice
'28 fewer VGPRs give 2 waves'

Keywords are named after the command's options, and attributes after the fields of its JSON.
The classes of the results are in `isa_info.records`.
"""

from . import records
from ._native import (
    Analysis,
    Function,
    Kernel,
    Occupancy,
    __version__,
    analyze,
    baseline,
    capabilities,
    compat,
    demangle,
    devices,
    diff,
    disasm,
    instruction,
    kernels,
    lint,
    machine,
    occupancy,
    processor,
    processors,
    products,
    support_matrix,
)
from .errors import (
    AccessError,
    BadNameError,
    BadValueError,
    BaselineError,
    ConfigError,
    Error,
    MissingFileError,
    NothingToExamineError,
    ReadError,
    UnexaminedWarning,
)

__all__ = [
    "AccessError",
    "Analysis",
    "BadNameError",
    "BadValueError",
    "BaselineError",
    "ConfigError",
    "Error",
    "Function",
    "Kernel",
    "MissingFileError",
    "NothingToExamineError",
    "Occupancy",
    "ReadError",
    "UnexaminedWarning",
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
    "records",
    "support_matrix",
]
