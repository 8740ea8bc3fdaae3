"""One recipe for a repository, which may hold several languages."""

import os
import re

from adapters.project.toolchains import node, python
from adapters.project.toolchains.tree import Recipe, Tree


def recognise(tree: Tree) -> Recipe:
    kinds = (_submodules, python.recognise, node.recognise, _rust, _go)
    found = [recipe for kind in kinds if (recipe := kind(tree))]
    verify = tuple(command for each in found for command in each.verify)
    if make := _make(tree):
        verify = ("".join(each.activate for each in found) + make,)
    return Recipe(
        tuple(command for each in found for command in each.setup),
        verify,
        tuple(name for each in found for name in each.lock_files),
        tuple(name for each in found for name in each.env if name in os.environ),
    )


def _submodules(tree: Tree) -> Recipe | None:
    """A new worktree has only their empty folders."""
    if not tree.tracked(".gitmodules"):
        return None
    return Recipe(("git submodule update --init --recursive",), lock_files=(".gitmodules",))


def _rust(tree: Tree) -> Recipe | None:
    if not tree.has("Cargo.toml"):
        return None
    locks = tree.tracked("Cargo.lock")
    return Recipe(
        ("cargo fetch --locked" if locks else "cargo fetch",),
        ("cargo test --workspace" if "workspace" in tree.toml("Cargo.toml") else "cargo test",),
        locks or tree.tracked("Cargo.toml"),
        ("CARGO_HOME", "RUSTUP_HOME", "RUSTUP_TOOLCHAIN"),  # a shared target would mix builds
    )


def _go(tree: Tree) -> Recipe | None:
    if not tree.has("go.mod"):
        return None
    return Recipe(
        () if tree.tracked("vendor/modules.txt") else ("go mod download",),
        ("go test ./...",),
        tree.tracked("go.mod", "go.sum"),
        ("GOROOT", "GOPATH", "GOMODCACHE", "GOCACHE", "GOFLAGS", "GOTOOLCHAIN"),
    )


def _make(tree: Tree) -> str:
    makefile = tree.text("GNUmakefile") or tree.text("Makefile") or tree.text("makefile")
    for target in ("test", "check"):
        if re.search(rf"^{target}\s*:(?!:?=)", makefile, re.MULTILINE):
            return f"make {target}"
    return ""
