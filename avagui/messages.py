"""Prints every message of the app and the engine as a gettext template: python -m avagui.messages > ava.pot"""

import ast
import json
import re
import sys
from collections.abc import Iterator
from pathlib import Path

import ava_engine

_HEADER = 'msgid ""\nmsgstr "Content-Type: text/plain; charset=UTF-8\\n"\n'
_READS_AS_PROSE = re.compile(r"^(?:[A-Z“]|\{\d\}).*[a-z]{3}|[a-z]{2} [a-z].*[.?]$", re.DOTALL)


def _template(joined: ast.JoinedStr) -> str:
    pieces = []
    places = 0
    for part in joined.values:
        if isinstance(part, ast.Constant):
            pieces.append(str(part.value))
        else:
            pieces.append(f"{{{places}}}")
            places += 1
    return "".join(pieces)


def _texts(node: ast.AST) -> Iterator[str]:
    if isinstance(node, ast.JoinedStr):
        yield _template(node)
    elif isinstance(node, ast.Constant) and isinstance(node.value, str):
        yield node.value
    elif not (isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)):  # That is a docstring.
        for child in ast.iter_child_nodes(node):
            yield from _texts(child)


def _modules(folder: Path) -> Iterator[ast.Module]:
    return (ast.parse(path.read_bytes()) for path in sorted(folder.rglob("*.py")))


def all_messages() -> list[str]:
    """What the app passes to `tr`, and whatever in the engine reads as prose."""
    found: list[str] = []
    for module in _modules(Path(__file__).parent):
        for node in ast.walk(module):
            if isinstance(node, ast.Call) and isinstance(node.func, ast.Name) and node.func.id == "tr":
                found += [
                    one.value for one in node.args if isinstance(one, ast.Constant) and isinstance(one.value, str)
                ]
    for module in _modules(Path(ava_engine.__file__).parent):
        found += [text for text in _texts(module) if (" " in text or text.istitle()) and _READS_AS_PROSE.search(text)]
    return list(dict.fromkeys(found))


def main() -> None:
    entries = [f'msgid {json.dumps(message, ensure_ascii=False)}\nmsgstr ""\n' for message in all_messages()]
    sys.stdout.buffer.write("\n".join([_HEADER, *entries]).encode())


if __name__ == "__main__":
    main()
