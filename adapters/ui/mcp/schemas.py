"""Describes the tools to a model."""

from collections.abc import Iterable
from typing import Any

import attrs
import msgspec
from mcp import types

from actors.board.limits import MAX_BATCH
from adapters.daemon.board_tools.arguments import Arguments, Operation, Select
from adapters.daemon.board_tools.envelope import Json
from adapters.daemon.board_tools.tools import OF_THE_OPERATOR, READS, WRITES, Tool

_KEY = "idempotencyKey"
_KEPT = ("type", "enum", "items", "properties", "required", "minimum", "maximum", "description")
_ARGS = {"type": "object", "description": "The same arguments, if you would rather nest them."}


def describe(name: str, principal: str) -> types.Tool:
    if name in READS:
        return _read(name, READS[name])
    tool = WRITES[name]
    return _write(name, attrs.evolve(tool, purpose=tool.purpose.format(principal=principal)))


def describe_to_the_operator(name: str) -> types.Tool:
    tool = READS[name]
    kinds = {select: tool.kinds[select] for select in OF_THE_OPERATOR[name]}
    return _read(name, attrs.evolve(tool, kinds=kinds))


def _read(name: str, tool: Tool[Select]) -> types.Tool:
    """Model APIs take no union at the top of a schema, so the text says what goes with what."""
    properties: Json = {"select": {"type": "string", "enum": list(tool.kinds)}}
    for kind in tool.kinds.values():
        properties = _schema(kind)["properties"] | properties
    return types.Tool(
        name=name,
        description=_text(tool.purpose, "Give select, with its arguments:", tool.kinds.items()),
        input_schema={
            "type": "object",
            "properties": properties | {"args": _ARGS},
            "required": ["select"],
        },
        annotations=types.ToolAnnotations(read_only_hint=True, open_world_hint=False),
    )


def _write(name: str, tool: Tool[Operation]) -> types.Tool:
    variants = [_variant(op, kind) for op, kind in tool.kinds.items()]
    properties = {
        "ops": {"type": "array", "maxItems": MAX_BATCH, "items": {"anyOf": variants}},
        "atomic": {"type": "boolean", "description": "If one op fails, undo them all."},
        "seatToken": {"type": "string", "description": "Your seat's or coordinator's token."},
        "op": {"type": "string", "enum": list(tool.kinds), "description": "One op, without ops."},
        "args": {"type": "object", "description": "The arguments of that one op."},
    }
    usage = "Give ops: objects with op and, beside it, its arguments. See data.results for each."
    return types.Tool(
        name=name,
        description=_text(tool.purpose, usage, tool.kinds.items()),
        input_schema={"type": "object", "properties": properties},
        annotations=types.ToolAnnotations(read_only_hint=False, open_world_hint=False),
    )


def _variant(op: str, kind: type[Operation]) -> Json:
    schema = _schema(kind)
    return {
        "type": "object",
        "properties": {"op": {"const": op}, **schema["properties"], _KEY: {"type": "string"}},
        "required": ["op", *schema.get("required", ())],
    }


def _text(purpose: str, usage: str, kinds: Iterable[tuple[str, type[Arguments]]]) -> str:
    lines = (f"- {name}({_signature(kind)}): {kind.__doc__}" for name, kind in kinds)
    return "\n".join((f"{purpose} {usage}", *lines))


def _signature(kind: type[Arguments]) -> str:
    fields = sorted(msgspec.structs.fields(kind), key=lambda field: not field.required)
    named = (field for field in fields if field.encode_name != _KEY)
    return ", ".join(field.encode_name + ("" if field.required else "?") for field in named)


def _schema(kind: type[Arguments]) -> Json:
    (schema,), definitions = msgspec.json.schema_components([kind], ref_template="{name}")
    return _plain(schema, definitions)


def _plain(schema: Json, definitions: dict[str, Json]) -> Json:
    """With no references and no nulls, which every client understands."""
    if "$ref" in schema:
        return _plain(definitions[schema["$ref"]], definitions)
    if "anyOf" in schema:
        options = [_plain(each, definitions) for each in schema["anyOf"]]
        options = [each for each in options if each.get("type") != "null"]
        return options[0] if len(options) == 1 else {"anyOf": options}
    plain: dict[str, Any] = {key: schema[key] for key in _KEPT if schema.get(key) not in (None, [])}
    if "enum" in plain:
        plain |= {"type": "string", "enum": [each for each in plain["enum"] if each is not None]}
    if "items" in plain:
        plain["items"] = _plain(plain["items"], definitions)
    if "properties" in plain:
        fields = plain["properties"].items()
        plain["properties"] = {
            key: _plain(each, definitions) for key, each in fields if key != _KEY
        }
    return plain
