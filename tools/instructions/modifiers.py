"""Finds which of its encoding's modifiers a specimen takes."""

import re

from study import Study, first_difference

# Modifiers that do not print under their own name.
_SPELLINGS = {
    "omod": r"mul:|div:",
    "dpp_ctrl": r"quad_perm:|row_(?!mask|en)",
    "swizzle": r"offset:swizzle",
    "offset": r"offset:(?!swizzle)",
}
# By index in a field, what each bit that matters makes of the modifier's token.
Effects = dict[int, str | None]


def find_modifiers(study: Study, operand_bits: int) -> dict[str, str]:
    """By name, each modifier's entry in shapes.tsv."""
    found = {}
    for name, style in study.layout.styles.items():
        bits, effects = study.layout.fields[name], _effects(study, name)
        # Such a bit is never flipped, since it tells the form.
        is_in_form = bits.mask & study.layout.when.mask
        if bits.mask & operand_bits or not (effects or is_in_form or _token(name, study.tokens)):
            continue
        if style == "list":
            found[name] = name + _list(study, name, effects)
        elif style == "hint":
            found[name] = f"{name}:{_hint_kind(effects)}"
        elif style == "decimal" and 1 < len(bits.positions) <= 4:
            found[name] = name + _significance(effects, len(bits.positions))
        else:
            found[name] = name
    return found


def changes_a_modifier(study: Study, bit: int) -> bool:
    before, after = study.tokens, study.changes[bit]
    return any(_token(name, before) != _token(name, after) for name in study.layout.styles)


def _token(name: str, tokens: list[str]) -> str | None:
    pattern = _SPELLINGS.get(name, rf"{name}(:|$)")
    return next((token for token in tokens[1:] if re.match(pattern, token)), None)


def _effects(study: Study, name: str) -> Effects:
    before, effects = _token(name, study.tokens), {}
    for index, bit in enumerate(study.layout.fields[name].positions):
        if bit in study.changes and (after := _token(name, study.changes[bit])) != before:
            effects[index] = after
    return effects


def _list(study: Study, name: str, effects: Effects) -> str:
    """The field's bit for each element, or `-` for an element that is always 0."""
    shown = _token(name, study.tokens)
    length = len(_elements(next(token for token in [shown, *effects.values()] if token)))
    # A list is left out when it has its default, which is all zeros or all ones.
    is_default_zero = not shown and study.layout.fields[name].get(study.base.word) == 0
    default = ["0" if is_default_zero else "1"] * length
    before = _elements(shown) if shown else default
    sources = ["-"] * length
    for index, token in effects.items():
        sources[first_difference(before, _elements(token) if token else default)] = str(index)
    return f"[{','.join(sources)}]" + ("" if is_default_zero else ":ones")


def _elements(token: str) -> list[str]:
    return token.partition("[")[2].rstrip("]").split(",")


def _hint_kind(effects: Effects) -> str:
    kinds: list[str] = re.findall(r"TH_([A-Z]+)", " ".join(filter(None, effects.values())))
    return kinds[0].lower()


def _significance(effects: Effects, width: int) -> str:
    """The bits that make up a number, lowest first, unless all the field's do, in their order."""
    by_value = sorted(effects, key=lambda index: int((effects[index] or ":0").partition(":")[2]))
    return "" if by_value == list(range(width)) else f"[{','.join(map(str, by_value))}]"
