"""Describes every stored type of some packages as text, so that a change shows in a diff."""

import importlib
import pkgutil
import sys
from collections.abc import Iterable, Iterator, Sequence
from types import ModuleType

from msgspec import NODEFAULT, inspect

from runtime.behaviour import ACTOR_TYPES
from runtime.codec import encode, is_part
from runtime.data import DATA_TYPES, Data, tag_of
from runtime.table import Table


class SchemaError(Exception):
    """A type could be stored, and then load as something else."""


def describe(packages: Sequence[str]) -> str:
    """Names types by tag alone: a class may be renamed or moved without a migration."""
    modules = {module.__name__: module for package in packages for module in _modules(package)}
    values = (value for module in modules.values() for value in vars(module).values())
    tables = {value for value in values if isinstance(value, Table)}

    def belongs(kind: type) -> bool:
        return kind.__module__ in modules

    blocks = [
        *(
            _block(f"data {_own_tag(kind)}", kind)
            for kind in DATA_TYPES
            if belongs(kind) and not _is_only_a_base(kind)
        ),
        *(_block(f"actor {tag}", kind) for tag, kind in ACTOR_TYPES.items() if belongs(kind)),
        *(f"table {table.name} of {_own_tag(table.row)}\n" for table in tables),
    ]
    return "".join(sorted(blocks))


def _modules(package: str) -> Iterator[ModuleType]:
    yield (root := importlib.import_module(package))
    for found in pkgutil.walk_packages(root.__path__, f"{package}."):
        yield importlib.import_module(found.name)


def _is_only_a_base(kind: type[Data]) -> bool:
    return not _has_own_tag(kind) and bool(kind.__subclasses__())


def _has_own_tag(kind: type[Data]) -> bool:
    # Without a tag of its own, a struct takes its class name or the tag of its base.
    inherited = (tag_of(base) for base in kind.__bases__ if issubclass(base, Data))
    return tag_of(kind) not in (kind.__name__, *inherited)


def _own_tag(kind: type) -> str:
    if not (issubclass(kind, Data) and _has_own_tag(kind)):
        raise SchemaError(f"{_place(kind)} is stored, so it must be Data with a tag of its own")
    return tag_of(kind)


def _block(heading: str, kind: type) -> str:
    return "\n    ".join((heading, *_fields(kind))) + "\n"


def _default(kind: type, field: inspect.Field) -> str:
    """Where a value is stored by leaving it out, a new default would change what is stored."""
    if field.required:
        return ""
    if not (issubclass(kind, Data) and kind.__struct_config__.omit_defaults):
        return " = ..."
    value = field.default if field.default_factory is NODEFAULT else field.default_factory()
    return f" = {encode(value).decode()}"


def _fields(kind: type) -> Iterator[str]:
    info = inspect.type_info(kind)
    if not isinstance(info, inspect.StructType | inspect.DataclassType):
        return
    for field in sorted(info.fields, key=lambda field: field.encode_name):
        name, default = field.encode_name, _default(kind, field)
        if is_part(kind) and is_part(part := getattr(field.type, "cls", None)):
            yield f"{name}: part{default}"
            yield from (f"{name}.{line}" for line in _fields(part))
        else:
            yield f"{name}: {_spell(field.type, f'{_place(kind)}.{field.name}')}{default}"


def _spell(info: inspect.Type, field: str) -> str:
    match info:
        case inspect.SetType() | inspect.FrozenSetType():
            raise SchemaError(f"{field} holds a set, which has no fixed order: use a sorted tuple")
        case inspect.Metadata(type=inner):
            return _spell(inner, field)
        case inspect.UnionType(types=members):
            return " | ".join(sorted(_spell(member, field) for member in members))
        case inspect.ListType(item_type=item) | inspect.VarTupleType(item_type=item):
            return f"list[{_spell(item, field)}]"  # both are stored as an array
        case inspect.TupleType(item_types=items):
            return f"tuple[{', '.join(_spell(item, field) for item in items)}]"
        case inspect.DictType(key_type=key, value_type=value):
            return f"dict[{_spell(key, field)}, {_spell(value, field)}]"
        case inspect.LiteralType(values=values):
            return _one_of(values)
        case inspect.EnumType(cls=enum):
            return _one_of(member.value for member in enum)
        case inspect.CustomType(cls=kind) if hasattr(kind, "base"):
            return f"any {kind.base.__name__.lower()}"
        case (
            inspect.StructType()
            | inspect.DataclassType()
            | inspect.NamedTupleType()
            | inspect.TypedDictType()
            | inspect.CustomType()
        ):
            return f"<{_own_tag(info.cls)}>"
        case _:
            return type(info).__name__.removesuffix("Type").lower()


def _one_of(values: Iterable[object]) -> str:
    return f"one of ({', '.join(sorted(map(repr, values)))})"


def _place(kind: type) -> str:
    return f"{kind.__module__}.{kind.__qualname__}"


if __name__ == "__main__":
    sys.stdout.write(describe(sys.argv[1:]))
