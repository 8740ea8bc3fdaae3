"""What import-linter cannot see: the impure things that need no import."""

import ast
from collections.abc import Iterator

import pytest

from tests.checkout import ROOT

ASYNC_SYNTAX = (ast.AsyncFunctionDef, ast.AsyncFor, ast.AsyncWith, ast.Await)
INSTEAD_OF_CALLING = {
    "open": "ask a port",
    "print": "put an item in the inbox",
    "input": "ask the user a question",
    "hash": "use the value itself, as its hash differs between processes",
    "id": "use ctx.next_id()",
}


def impurities(source: str) -> Iterator[str]:
    for node in ast.walk(ast.parse(source)):
        match node:
            case ast.Assert():
                yield f"{node.lineno}: assert: raise, since python -O strips it"
            case ast.Call(func=ast.Name(id=name)) if name in INSTEAD_OF_CALLING:
                yield f"{node.lineno}: {name}(): {INSTEAD_OF_CALLING[name]}"
            case ast.comprehension(is_async=1):
                yield f"{node.target.lineno}: async: use ctx.ask with a step"
            case _ if isinstance(node, ASYNC_SYNTAX):
                yield f"{node.lineno}: async: use ctx.ask with a step"


def test_the_actors_are_pure():
    paths = sorted((ROOT / "actors").rglob("*.py"))
    found = [
        f"{path.relative_to(ROOT)}:{impurity}"
        for path in paths
        for impurity in impurities(path.read_text(encoding="utf-8"))
    ]
    assert paths
    assert not found, "\n".join(found)


@pytest.mark.parametrize(
    "source",
    [
        "async def f(): pass",
        "await x",
        "async with x: pass",
        "async for x in y: pass",
        "[x async for x in y]",
        "assert x",
        *(f"{name}(x)" for name in INSTEAD_OF_CALLING),
    ],
)
def test_each_impurity_is_found(source):
    assert len(list(impurities(source))) == 1


def test_methods_and_fields_of_the_same_names_are_allowed():
    assert not list(impurities("item.open(task.id)"))
