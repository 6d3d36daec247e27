"""Hashes of what code does, blind to comments, docstrings, layout and the Python version."""

import ast
from functools import cache
from pathlib import Path

from pcbbench.files import digest, sha256

PACKAGE = Path(__file__).parent


@cache
def fingerprint(module: str, within: tuple[str, ...] = ()) -> str:
    """Hash a module, and all that it imports, directly or not, from the packages `within`."""
    return digest([_module_digest(name) for name in sorted(_reachable(module, within))])


def own_fingerprint(file: Path, within: tuple[str, ...]) -> str:
    """Hash a user's file, the files beside it that it imports, and what they import from the packages `within`."""
    files = own_files(file)
    ours = {
        name
        for path in files
        for name in _imported(path, file.parent)
        if name.startswith(within) and _file(name).is_file()
    }
    contents = [_essence(tree) if (tree := _parse_own(path)) else sha256(path.read_bytes()) for path in files]
    return digest(contents, [fingerprint(name, within) for name in sorted(ours)])


def own_files(file: Path) -> list[Path]:
    files = [file]
    for path in files:
        stems = (file.parent / name.replace(".", "/") for name in _imported(path, file.parent))
        candidates = (each for stem in stems for each in (Path(f"{stem}.py"), stem / "__init__.py"))
        files += sorted({each for each in candidates if each.is_file() and not each.is_relative_to(PACKAGE)} - {*files})
    return files


def _parse_own(path: Path) -> ast.Module | None:
    try:
        return ast.parse(path.read_bytes()) if path.suffix.lower() == ".py" else None
    except SyntaxError, ValueError:  # building the model reports it
        return None


def _imported(path: Path, top: Path) -> list[str]:
    """With the packages above each. Relative names start from the folder `top`."""
    names = []
    for node in ast.walk(_parse_own(path) or ast.Pass()):
        if isinstance(node, ast.Import):
            names += [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            package = [*path.relative_to(top).parts[: -node.level or 0], *filter(None, [node.module])]
            names += [
                ".".join(map(str, parts)) for parts in (package, *([*package, alias.name] for alias in node.names))
            ]
    return [
        ".".join(parts[:end])
        for parts in (name.split(".") for name in names if name)
        for end in range(1, len(parts) + 1)
    ]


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
        fields.pop("is_lazy", None)  # when a module loads changes no result
        return [type(node).__name__, fields]
    return repr(node)


def _is_docstring(node: object) -> bool:
    return isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
