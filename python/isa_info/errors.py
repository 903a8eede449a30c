"""What the package raises. All of it is also in `isa_info`."""

from __future__ import annotations

import errno

# Importing typing would slow the command's start.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Any


class Error(Exception):
    """The base of every exception here."""

    partial: Any = None
    """What the call would have returned for the part that could be read, if anything."""


class BadValueError(Error, ValueError):
    """An argument is malformed, out of range or at odds with another."""


class BadNameError(BadValueError):
    """The name of a processor, product or rule is unknown or ambiguous."""


class ConfigError(BadValueError):
    """An isa-info.toml is not valid."""


class BaselineError(BadValueError):
    """A baseline is damaged, too new, or no baseline."""


class NothingToExamineError(Error):
    """There is no machine code, selected kernel or GPU to give an answer about."""


class ReadError(Error):
    """Some input is unreadable, damaged or of no known format; `partial` has the rest."""

    errors: list[str]
    """One message for each part that could not be read."""

    def __init__(self, message: str, partial: object = None, errors: Sequence[str] = ()) -> None:
        super().__init__(message)
        self.partial = partial
        self.errors = list(errors)


class _RefusedError(ReadError, OSError):
    _errno: int

    def __init__(
        self,
        message: str,
        partial: object = None,
        errors: Sequence[str] = (),
        filename: str | None = None,
    ) -> None:
        super().__init__(message, partial, errors)
        self.errno, self.strerror, self.filename = self._errno, message, filename

    def __str__(self) -> str:
        return str(self.strerror)

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.strerror, self.partial, self.errors, self.filename)


class MissingFileError(_RefusedError, FileNotFoundError):
    """A file or folder does not exist."""

    _errno = errno.ENOENT


class AccessError(_RefusedError, PermissionError):
    """A file or folder may not be read."""

    _errno = errno.EACCES


class UnexaminedWarning(UserWarning):
    """Some code has no figures, such as bitcode or SPIR-V, and is missing from the result."""
