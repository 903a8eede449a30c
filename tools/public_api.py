"""Prints the crate's public types, functions, constants and inherent methods, one to a line.

    cargo doc --no-deps && python3 tools/public_api.py target/doc/isa_info > tests/public-api.txt

It reads rustdoc's HTML, since its JSON needs a nightly compiler.
"""

import re
import sys
from collections import Counter
from pathlib import Path

ITEM_LINK = re.compile(r'<li><a href="([^"]*?(\w+)\.\w+\.html)">([\w:]+)</a>')
MEMBER = re.compile(r'<section id="(?:method|associatedconstant)\.(\w+)[-\d]*" class="(?:\w+)">')
TYPE_KINDS = {"struct", "enum", "trait", "type"}


def inherent_members(page: str) -> list[str]:
    """The names in a type's own `impl` blocks, which come before those of its traits."""
    _, _, blocks = page.partition('id="implementations-list"')
    own, _, _ = blocks.partition('id="trait-implementations"')
    return MEMBER.findall(own)


def main(folder: Path) -> None:
    items: list[str] = []
    type_names: Counter[str] = Counter()
    for link, kind, path in ITEM_LINK.findall((folder / "all.html").read_text()):
        items.append(path)
        if kind in TYPE_KINDS:
            type_names[path.rpartition("::")[2]] += 1
            items += [f"{path}::{name}" for name in inherent_members((folder / link).read_text())]
    shared = [name for name, count in type_names.items() if count > 1]
    if shared:
        sys.exit(f"public types share a name: {', '.join(shared)}")
    print("\n".join(sorted(items)))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
