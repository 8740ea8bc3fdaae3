"""Checks recorded traffic of the GitHub stand-in against GitHub's published descriptions.

\b
    pip install graphql-core openapi-schema-validator
    HUNTAWAY_GITHUB_TRAFFIC=/tmp/traffic pytest tests/ports/github tests/ports/trackers
    python -m tests.standins.github_conformance /tmp/traffic api.github.com.json schema.graphql

The npm packages @octokit/openapi and @octokit/graphql-schema carry the two files.
The stand-in leaves out most fields that huntaway does not read, so that is counted apart.
"""

import json
import re
from collections import Counter
from functools import cache

import click
import graphql
from openapi_schema_validator import OAS30Validator

# Any operation may give these, and most do not say so.
_GENERAL_STATUSES = (304, 401, 403, 404)
_REPOSITORY_ID = "/repositories/1"  # as in GitHub's links to further pages


class Rest:
    def __init__(self, description):
        self._root = description
        self._validator = OAS30Validator(description)
        # The most literal first, since a branch's name may hold slashes.
        paths = sorted(description["paths"], key=lambda path: -len(re.sub(r"{.*?}", "", path)))
        self._paths = [(re.compile(_pattern(path)), path) for path in paths]
        self.omitted = set()

    def check(self, exchange):
        """Gives the operation's name, and what differs."""
        method = exchange["method"].lower()
        path = exchange["path"].replace(_REPOSITORY_ID, "/repos/owner/name")
        for pattern, template in self._paths:
            if pattern.fullmatch(path) and (operation := self._root["paths"][template].get(method)):
                found = [*self._request(operation, exchange), *self._reply(operation, exchange)]
                return operation["operationId"], found
        return f"{method} {path}", ["no such operation"]

    def _request(self, operation, exchange):
        if operation.get("deprecated"):
            yield "the operation is deprecated"
        parameters = map(self._resolved, operation.get("parameters", ()))
        known = {each["name"]: each for each in parameters if each["in"] == "query"}
        query, body = exchange["query"], exchange["body"]
        for name in query.keys() - known.keys():
            yield f"query: unknown {name}"
        for name, parameter in known.items():
            if name in query:
                schema = self._resolved(parameter["schema"])
                yield from self._errors(f"query.{name}", _typed(query[name], schema), schema)
            elif parameter.get("required"):
                yield f"query: lacks {name}"
        wanted = operation.get("requestBody", {})
        if body is None:
            yield from ["request: lacks its body"] if wanted.get("required") else []
        elif schema := _json_schema(wanted):
            yield from self._errors("request", body, schema)
            yield from self._unknown_fields("request", body, schema)
        else:
            yield "request: takes no body"

    def _reply(self, operation, exchange):
        status, reply = exchange["status"], exchange["reply"]
        if (response := operation["responses"].get(str(status))) is None:
            yield from [] if status in _GENERAL_STATUSES else [f"reply: undescribed {status}"]
        elif schema := _json_schema(self._resolved(response)):
            yield from self._errors(f"reply {status}", reply, schema, may_omit=True)
            yield from self._unknown_fields(f"reply {status}", reply, schema)
        elif reply and status < 300:
            yield f"reply {status}: should have no body"

    def _errors(self, what, value, schema, *, may_omit=False):
        for error in self._validator.evolve(schema=schema).iter_errors(value):
            place = what + re.sub(r"\[\d+\]", "[]", error.json_path[1:])
            if may_omit and _only_omits(error):
                self.omitted.add((place, error.message if error.validator == "required" else ""))
            elif not _is_allowed_null(error):
                yield f"{place}: {error.message[-120:]}"

    def _unknown_fields(self, place, value, schema):
        """The description allows any, but a field that it does not name is our own invention."""
        forms = list(self._forms(schema))
        if isinstance(value, list):
            items = {"anyOf": [form["items"] for form in forms if "items" in form]}
            for item in value:
                yield from self._unknown_fields(f"{place}[]", item, items)
        elif isinstance(value, dict) and (fields := [f for f in forms if f.get("properties")]):
            for name, inner in value.items():
                if known := [f["properties"][name] for f in fields if name in f["properties"]]:
                    yield from self._unknown_fields(f"{place}.{name}", inner, {"anyOf": known})
                else:
                    yield f"{place}: unknown {name}"

    def _forms(self, schema):
        yield (schema := self._resolved(schema))
        for key in "allOf", "anyOf", "oneOf":
            for part in schema.get(key, ()):
                yield from self._forms(part)

    def _resolved(self, node):
        while "$ref" in node:
            keys, node = node["$ref"].split("/")[1:], self._root
            for key in keys:
                node = node[key]
        return node


def _pattern(template):
    with_slashes = re.sub(r"{(branch|ref|path|basehead)}|(?<=labels/){name}", ".+", template)
    return re.sub(r"{.*?}", "[^/]+", with_slashes)


def _json_schema(holder):
    return holder.get("content", {}).get("application/json", {}).get("schema")


def _typed(text, schema):
    return json.loads(text) if schema.get("type") in ("integer", "boolean") else text


def _is_allowed_null(error):
    """GitHub's `nullable` holds beside an `enum` or `oneOf` too, which OpenAPI 3.0 does not say."""
    return error.instance is None and error.schema.get("nullable", False)


def _only_omits(error):
    """Of several forms, one must fit but for omitted fields."""
    forms = {}
    for cause in error.context:
        forms.setdefault(cause.relative_schema_path[0], []).append(cause)
    is_harmless = error.validator == "required" or _is_allowed_null(error)
    return is_harmless or any(all(map(_only_omits, causes)) for causes in forms.values())


class GraphQl:
    def __init__(self, text):
        self._schema = graphql.build_schema(text, assume_valid=True)
        rules = (*graphql.specified_rules, graphql.NoDeprecatedCustomRule)
        self._validate = cache(
            lambda query: graphql.validate(self._schema, graphql.parse(query), rules)
        )

    def check(self, exchange):
        return exchange["path"], list(self._differences(exchange["body"], exchange["reply"]))

    def _differences(self, request, reply):
        """Run on the reply as its data, the query must give just that reply."""
        yield from (f"query: {error.message}" for error in self._validate(request["query"]))
        data = reply.get("data")
        result = graphql.execute_sync(
            self._schema,
            graphql.parse(request["query"]),
            data or {},
            variable_values=request["variables"],
            field_resolver=lambda parent, info, **_: parent.get(info.path.key),
            type_resolver=_type_of,
        )
        for error in result.errors or ():
            if data or not error.path:
                yield f"{'reply' if error.path else 'variables'}: {error.message}"
        if data and not result.errors:
            yield from _mismatches("reply", data, result.data)


def _type_of(value, info, abstract):
    """Unless the reply names it, the type that has the most of its fields."""
    kinds = info.schema.get_possible_types(abstract)
    likeliest = max(kinds, key=lambda kind: len(kind.fields.keys() & value.keys()))
    return value.get("__typename", likeliest.name)


def _mismatches(place, given, due):
    if isinstance(given, dict) and isinstance(due, dict):
        for name in given.keys() ^ due.keys():
            yield f"{place}: {'lacks' if name in due else 'was not asked for'} {name}"
        for name in given.keys() & due.keys():
            yield from _mismatches(f"{place}.{name}", given[name], due[name])
    elif isinstance(given, list) and isinstance(due, list):
        for pair in zip(given, due, strict=True):
            yield from _mismatches(f"{place}[]", *pair)
    elif given != due:
        yield f"{place}: {given!r} should be {due!r}"


@click.command(help=__doc__)
@click.argument("traffic", type=click.File())
@click.argument("openapi", type=click.File())
@click.argument("schema", type=click.File())
def main(traffic, openapi, schema):
    rest, graph = Rest(json.load(openapi)), GraphQl(schema.read())
    operations, differences = Counter(), Counter()
    for line, times in Counter(traffic).items():
        exchange = json.loads(line)
        name, found = (graph if exchange["path"].startswith("/graphql/") else rest).check(exchange)
        operations[name] += times
        differences.update({f"{name}: {each}": times for each in found})
    for difference, times in sorted(differences.items()):
        click.echo(f"{times:>5}  {difference}")
    queries = sum(name.startswith("/graphql/") for name in operations)
    click.echo(
        f"{operations.total()} requests with their replies, of {len(operations) - queries} REST "
        f"and {queries} GraphQL operations: {len(differences)} differences, "
        f"and {len(rest.omitted)} required fields left out of replies"
    )
    raise SystemExit(bool(differences))


if __name__ == "__main__":
    main()
