"""Hashes of what code does, blind to comments, docstrings, layout and the Python version."""

import ast
from functools import cache
from pathlib import Path

from pcbbench.files import digest

PACKAGE = Path(__file__).parent


@cache
def fingerprint(module: str, within: tuple[str, ...] = ()) -> str:
    """Hash a module, and all that it imports, directly or not, from the packages `within`."""
    return digest([_module_digest(name) for name in sorted(_reachable(module, within))])


def _file(module: str) -> Path:
    return PACKAGE.parent / f"{module.replace('.', '/')}.py"


@cache
def _parse(module: str) -> ast.Module:
    return ast.parse(_file(module).read_bytes())


@cache
def _module_digest(module: str) -> str:
    return digest(_essence(_parse(module)))


def _reachable(module: str, within: tuple[str, ...]) -> set[str]:
    found = {module}
    for node in _parse(module).body:
        if isinstance(node, ast.ImportFrom) and node.module:
            for name in (node.module, *(f"{node.module}.{alias.name}" for alias in node.names)):
                if name.startswith(within) and _file(name).is_file():
                    found |= _reachable(name, within)
    return found


def _essence(node: object) -> object:
    if isinstance(node, list):
        return [_essence(item) for item in node if not _is_docstring(item)]
    if isinstance(node, ast.AST):
        # Newer Pythons add fields, which stay empty in code that older ones can parse.
        fields = {name: _essence(value) for name, value in ast.iter_fields(node) if value not in (None, [])}
        return [type(node).__name__, fields]
    return repr(node)


def _is_docstring(node: object) -> bool:
    return isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
