"""The one error type that users see without a traceback."""

from collections.abc import Mapping


class PcbbenchError(Exception):
    """A failure whose one-line message names the cause and the fix."""


def choose[T](kind: str, name: str, options: Mapping[str, T]) -> T:
    """Look a name up, or list the valid ones."""
    if name not in options:
        raise PcbbenchError(f"unknown {kind} {name!r}; choose from {', '.join(options)}")
    return options[name]
