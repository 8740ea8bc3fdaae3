"""Draws mutations of the protocol's functions, with mutmut's operators."""

import random
from collections.abc import Iterator
from pathlib import Path

import attrs
import libcst as cst
from libcst.metadata import MetadataWrapper, PositionProvider
from mutmut.mutation.mutators import mutation_operators

# Strings are mostly wording, of which no promise speaks.
_OPERATORS = [each for each in mutation_operators if not each[1].startswith("string.")]


@attrs.frozen
class Mutant:
    name: str  # its file, and its place among that file's mutants
    path: str
    lines: range  # a run that executes none of these is the same with it
    operator: str
    _module: cst.Module
    _old: cst.CSTNode
    _new: cst.CSTNode

    @property
    def source(self) -> str:
        return cst.ensure_type(self._module.deep_replace(self._old, self._new), cst.Module).code


def draw(root: Path, seed: int) -> list[Mutant]:
    """Every mutant, in an order in which each is as likely as any other to come early."""
    mutants = [
        each for path in sorted(root.glob("actors/**/*.py")) for each in _of_file(root, path)
    ]
    random.Random(seed).shuffle(mutants)
    return mutants


def _of_file(root: Path, file: Path) -> Iterator[Mutant]:
    module = cst.parse_module(file.read_text(encoding="utf-8"))
    places = MetadataWrapper(module, unsafe_skip_copy=True).resolve(PositionProvider)
    path = file.relative_to(root).as_posix()
    changes = (
        (statement, node, operator, new)
        for statement, node in _in_functions(module, None)
        for kind, operator, mutate in _OPERATORS
        if isinstance(node, kind)
        for new in mutate(node)
    )
    for number, (statement, node, operator, new) in enumerate(changes):
        lines = range(places[statement].start.line, places[node].end.line + 1)
        yield Mutant(f"{path}#{number}", path, lines, operator, module, node, new)


def _in_functions(
    node: cst.CSTNode, statement: cst.CSTNode | None
) -> Iterator[tuple[cst.CSTNode, cst.CSTNode]]:
    """Each node of a function's body, after the statement that holds it."""
    if isinstance(node, cst.FunctionDef):
        yield from _in_functions(node.body, node)
    elif not isinstance(node, cst.Annotation):
        if statement:
            statement = node if isinstance(node, cst.BaseStatement | cst.MatchCase) else statement
            yield statement, node
        for child in node.children:
            yield from _in_functions(child, statement)
