"""Writes isa_info/records.py from the Rust types, so that no field is listed twice.

After a change to a serialised type, install the package and run this.
"""

import json
import re
import textwrap
from pathlib import Path
from typing import Any

from isa_info._native import schemas

Schema = dict[str, Any]

WIDTH = 100
HEADER = '''"""The classes of the results. Generated from the Rust types by generate_records.py."""

# mypy: disable-error-code="no-any-return"
# ruff: noqa: RUF012

from __future__ import annotations

from ._record import Record
'''
SCALARS = {"boolean": "bool", "integer": "int", "null": "None", "number": "float", "string": "str"}
RENAMED = {
    "CapabilityRecord": "Capability",
    "InstructionRecord": "Instruction",
    "ProcessorRecord": "Processor",
}
KERNEL = ["name", "target", "vgpr_count", "waves_per_simd"]
# The repr of a class with many fields shows these.
SHOWN = {
    "AddedKernel": [*KERNEL, "renamed_from"],
    "AnalyzedKernel": [*KERNEL, "peak_vgprs", "findings"],
    "Calculation": ["processor", "waves_per_simd", "limiters"],
    "Capability": ["name", "meaning"],
    "DecodedInstruction": ["address", "text"],
    "Device": ["node", "target", "product", "compute_units"],
    "DiffReport": ["regression", "changed", "added", "removed", "unchanged"],
    "Finding": ["rule", "level", "target", "kernel", "message"],
    "Instruction": ["mnemonic", "processors"],
    "KernelRecord": KERNEL,
    "LintReport": ["passed", "summary", "how_to_accept"],
    "Machine": ["passed", "devices"],
    "MatrixRow": ["processor", "support"],
    "Processor": ["name", "family", "wave_sizes", "max_waves_per_simd"],
    "Product": ["name", "compute_units"],
    "ProductRecord": ["name", "processor", "compute_units"],
    "Verdict": ["file", "device", "loads", "reasons"],
}


def docstring(schema: Schema, depth: int) -> list[str]:
    """The first paragraph of a schema's description, if it has one."""
    text = schema.get("description", "").split("\n\n")[0]
    text = re.sub(r"\bnull\b", "None", re.sub(r"\[(`[^`]*`)\]", r"\1", text))
    indent = " " * depth
    lines = textwrap.wrap(f'"""{text}"""', WIDTH, initial_indent=indent, subsequent_indent=indent)
    return lines if text else []


class Classes:
    """The source of each class, after those that it refers to."""

    def __init__(self) -> None:
        self.sources: dict[str, str] = {}

    def add(self, name: str, schema: Schema, definitions: Schema) -> None:
        base = self.annotation(schema, definitions) if "$ref" in schema else "Record"
        fields: list[list[str]] = []
        nested: list[str] = []
        # `required` has the order of the Rust struct.
        for field in dict.fromkeys([*schema.get("required", []), *schema["properties"]]):
            about = schema["properties"][field]
            annotation = self.annotation(about, definitions)
            head = ["    @property", f"    def {field}(self) -> {annotation}:"]
            fields.append([*head, *docstring(about, 8), f'        return self._fields["{field}"]'])
            kinds = [word for word in re.findall(r"\w+", annotation) if word in self.sources]
            nested += [f'        "{field}": {kind},' for kind in kinds]
        private = ["    _nested = {", *nested, "    }"] if nested else []
        if name in SHOWN:
            private.append(f"    _shown = {json.dumps(SHOWN[name])}")
        blocks = ("\n".join(block) for block in (docstring(schema, 4), private, *fields) if block)
        source = f"class {name}({base}):\n" + "\n\n".join(blocks) + "\n"
        if self.sources.setdefault(name, source) != source:
            raise SystemExit(f"two Rust types are called {name}")

    def annotation(self, schema: Schema, definitions: Schema) -> str:
        if "$ref" in schema:
            name: str = schema["$ref"].rpartition("/")[2]
            if "properties" not in definitions[name]:
                return self.annotation(definitions[name], definitions)
            self.add(RENAMED.get(name, name), definitions[name], definitions)
            return RENAMED.get(name, name)
        kind = schema.get("type")
        choices = schema.get("anyOf") or schema.get("oneOf")
        if isinstance(kind, list):
            choices = [schema | {"type": one} for one in kind]
        if choices:
            return " | ".join(dict.fromkeys(self.annotation(one, definitions) for one in choices))
        if kind == "array":
            return f"list[{self.annotation(schema['items'], definitions)}]"
        return SCALARS[schema["type"]]


def source() -> str:
    """The text of records.py."""
    classes = Classes()
    for name, schema in schemas().items():
        classes.add(name, schema, schema.get("$defs", {}))
    return "\n\n".join([HEADER, *classes.sources.values()])


if __name__ == "__main__":
    (Path(__file__).parents[1] / "isa_info/records.py").write_text(source(), "utf-8", newline="\n")
