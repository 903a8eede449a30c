"""The base of the classes in `records`."""

from __future__ import annotations

from abc import ABCMeta

# Importing typing would slow the command's start.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping, Sequence
    from typing import Any, ClassVar

_LISTED_ITEMS = 5


class Record(metaclass=ABCMeta):  # noqa: B024 (native classes register as subclasses)
    """A read-only result whose attributes are the fields of the JSON output."""

    _nested: ClassVar[Mapping[str, type[Record]]] = {}
    """The class of each field that holds records."""
    _shown: ClassVar[Sequence[str]] = ()
    """The fields in the repr, where all would be too many."""

    def __init__(self, fields: Mapping[str, Any]) -> None:
        self._fields = dict(fields)
        for name, nested in self._nested.items():
            self._fields[name] = nested._wrap(fields[name])

    @classmethod
    def _wrap(cls, value: object) -> object:
        if isinstance(value, list):
            return [cls._wrap(item) for item in value]
        return cls(value) if isinstance(value, dict) else value

    def to_dict(self) -> dict[str, Any]:
        """The fields as dicts, lists and scalars, as in the JSON output."""
        return {name: _plain(value) for name, value in self._fields.items()}

    def __eq__(self, other: object, /) -> bool:
        return self._fields == other._fields if type(other) is type(self) else NotImplemented

    def __hash__(self) -> int:
        return hash(tuple(v for v in self._fields.values() if not isinstance(v, list)))

    def __repr__(self) -> str:
        fields = [f"{name}={_brief(self._fields[name])}" for name in self._shown or self._fields]
        return f"{type(self).__name__}({', '.join(fields)}{', ...' if self._shown else ''})"


def _plain(value: object) -> object:
    if isinstance(value, list):
        return [_plain(item) for item in value]
    return value.to_dict() if isinstance(value, Record) else value


def _brief(value: object) -> str:
    if isinstance(value, list) and len(value) > _LISTED_ITEMS:
        return f"[{value[0]!r}, and {len(value) - 1} more]"
    return repr(value)
