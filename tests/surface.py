"""All that the command, the server and the Python package promise, as one line a fact.

    python tests/surface.py > tests/data/release-N/surface.txt

It describes the binary that STARMESH_BIN names, and the package that Python finds.
"""

import importlib
import inspect
import pkgutil
import re
import tempfile
from pathlib import Path

from serving import Server, starmesh

NEEDS = " needs "
METHODS = {"get", "put", "post", "delete"}
DUNDERS = {"__init__", "__len__", "__iter__", "__getitem__", "__contains__", "__eq__"}


def flags():
    listed = starmesh("--help").stdout.split("Commands:")[1].split("\n\n")[0]
    for command in set(re.findall(r"^  (\w+)", listed, re.MULTILINE)) - {"help"}:
        text = starmesh(command, "--help").stdout
        for short, long, value in re.findall(r"^  (?:(-\w), |    )(--[\w-]+)(\[?[ =]\[?<)?", text, re.MULTILINE):
            yield from (f"starmesh {command} {name}{' VALUE' * bool(value)}" for name in (short, long) if name)


def arguments(name, function):
    try:
        parameters = inspect.signature(function).parameters.values()
    except ValueError:
        return
    for place, each in enumerate(parameters):
        if each.kind in (each.VAR_POSITIONAL, each.VAR_KEYWORD):
            yield f"{name} takes {each.kind.description} arguments"
            continue
        if each.kind != each.KEYWORD_ONLY:
            yield f"{name} takes {each.name} at {place}"
        if each.kind != each.POSITIONAL_ONLY:
            yield f"{name} takes {each.name} by name"
        if each.default is each.empty:
            yield f"{name}{NEEDS}{each.name}"


def members(name, kind):
    own = [base for base in kind.__mro__ if base.__module__.startswith("starmesh")]
    for member in {member for base in own for member in [*vars(base), *inspect.get_annotations(base)]}:
        if not member.startswith("_") or member in DUNDERS:
            yield f"{name}.{member}"
            if callable(value := getattr(kind, member, None)):
                yield from arguments(f"{name}.{member}", value)
    yield from (f"{name} is {base.__name__}" for base in kind.__mro__ if not base.__name__.startswith("_"))


def python():
    package = importlib.import_module("starmesh")
    public = [each.name for each in pkgutil.iter_modules(package.__path__) if not each.name.startswith("_")]
    for module in [package, *(importlib.import_module(f"starmesh.{name}") for name in public)]:
        for short in module.__all__:
            name, value = f"{module.__name__}.{short}", getattr(module, short)
            yield name
            if inspect.isclass(value):
                yield from members(name, value)
            elif inspect.isroutine(value):
                yield from arguments(name, value)


def fields(document, name, schema, is_request):
    """References are followed, since the names of schemas are no promise."""
    if "$ref" in schema:
        _, _, section, key = schema["$ref"].split("/")
        schema = document["components"][section][key]
    yield name
    yield from (f"{name} may be {word}" for word in schema.get("enum", []))
    if is_request and "properties" in schema:
        yield from (f"{name}{NEEDS}{field}" for field in schema.get("required", []))
    inner = {f"{name}.{field}": each for field, each in schema.get("properties", {}).items()}
    inner |= {f"{name} {kind}": each.get("schema", {}) for kind, each in schema.get("content", {}).items()}
    inner |= {f"{name}[]": schema["items"]} if "items" in schema else {}
    for inner_name, each in inner.items():
        yield from fields(document, inner_name, each, is_request)
    for choice in [*schema.get("anyOf", []), *schema.get("oneOf", [])]:
        yield from fields(document, name, choice, is_request=False)


def routes(server):
    document = server.call("GET", "/openapi.json")
    for path, entry in document["paths"].items():
        for method in METHODS & entry.keys():
            name, operation = f"{method.upper()} {path}", entry[method]
            yield name
            for each in operation.get("parameters", []):
                each = document["components"]["parameters"][each["$ref"].split("/")[-1]] if "$ref" in each else each
                yield f"{name} takes {each['name']}"
                yield from [f"{name}{NEEDS}{each['name']}"] * each.get("required", False)
            if "requestBody" in operation:
                yield from fields(document, f"{name} body", operation["requestBody"], is_request=True)
            for status, response in operation["responses"].items():
                if status != "default":
                    yield from fields(document, f"{name} {status}", response, is_request=False)


def facts(server):
    return {*flags(), *python(), *routes(server)}


def broken(released, now):
    """What is gone, and what is newly demanded of a caller."""
    gone = {fact for fact in released - now if NEEDS not in fact}
    return gone | {fact for fact in now - released if NEEDS in fact and fact.split(NEEDS)[0] in released}


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        server = Server(Path(folder)).start()
        try:
            print(*sorted(facts(server)), sep="\n")
        finally:
            server.kill()
