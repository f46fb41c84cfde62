"""Writes a program that uses every public item of some crates, so that it stops compiling if one changes.

    python scripts/rust_client.py CRATE.json ... > client.rs

The files are rustdoc's JSON, of format 57. `scripts/record-release` makes them.
"""

import json
import re
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

Node = dict[str, Any]

# Stable Rust cannot name these.
UNSTABLE_TRAITS = {"Freeze", "StructuralPartialEq", "UnsafeUnpin"}
# Where other crates' items are defined is not always where they are exported.
EXPORTED = {
    r"^(core|alloc|std)::(iter|ops|ffi|io|net|num|panic|str)::.*::": r"std::\2::",
    r"^(core|alloc)::": "std::",
    r"^std::(option|result|vec|string|convert|clone|default|marker|cmp)::(?!Infallible)": "",
    r"^std::iter::(?=(Into|ExactSize|DoubleEnded)?Iterator$)|^std::ops::(?:function::)?(?=Fn)": "",
    r"^serde_core::\w+::": "serde::",
}


def only(node: Node) -> tuple[str, Any]:
    return next(iter(node.items()))


def angled(parts: list[str]) -> str:
    return f"<{', '.join(parts)}>" if parts else ""


class Crate:
    def __init__(self, path: Path, exported: dict[str, str]) -> None:
        self.doc, self.exported = json.loads(path.read_text()), exported
        root = self.item(self.doc["root"])
        self.items = list(self.walk(root, root["name"]))
        exported.update((self.definition(item["id"]), name) for name, item in self.items)
        # What `Self`, and a lifetime that is left out, stand for in the type being written.
        self.owner, self.elided = "", ""

    def item(self, number: int) -> Node:
        return self.doc["index"][str(number)]

    def definition(self, number: int) -> str:
        return "::".join(self.doc["paths"][str(number)]["path"])

    def walk(self, module: Node, path: str) -> Iterator[tuple[str, Node]]:
        for item in map(self.item, module["inner"]["module"]["items"]):
            name, used = item["name"], item["inner"].get("use")
            if used:
                name, item = used["name"], self.item(used["id"])
            if "module" in item["inner"]:
                yield from self.walk(item, f"{path}::{name}")
            else:
                yield f"{path}::{name}", item

    def path(self, node: Node) -> str:
        name = self.definition(node["id"])
        name = self.exported.get(name, name)
        for pattern, replacement in EXPORTED.items():
            name = re.sub(pattern, replacement, name)
        kind, args = only(node["args"] or {"none": None})
        if kind == "parenthesized":
            output = f" -> {self.type(args['output'])}" if args["output"] else ""
            return f"{name}({', '.join(map(self.type, args['inputs']))}){output}"
        if kind == "none":
            return name
        given = [self.type(arg.get("type", arg)) for arg in args["args"]]
        bound = [f"{each['name']} = {self.type(each['binding']['equality']['type'])}" for each in args["constraints"]]
        return name + angled(given + bound)

    def type(self, node: Node) -> str:
        match only(node):
            case "resolved_path", path:
                return self.path(path)
            case "generic", "Self":
                return self.owner
            case "lifetime", "'_":
                return self.elided or "'_"
            case "generic" | "primitive" | "lifetime" | "outlives", name:
                return name
            case "borrowed_ref", {"lifetime": lifetime, "is_mutable": is_mutable, "type": inner}:
                words = [lifetime or self.elided, "mut" * is_mutable, self.type(inner)]
                return "&" + " ".join(filter(None, words))
            case "slice", inner:
                return f"[{self.type(inner)}]"
            case "array", {"type": inner, "len": length}:
                return f"[{self.type(inner)}; {length}]"
            case "tuple", members:
                return f"({', '.join(map(self.type, members))})"
            case "trait_bound", bound:
                return self.path(bound["trait"])
            case "use", captured:
                return f"use<{', '.join(only(each)[1] for each in captured)}>"
            case "impl_trait", bounds:
                return "impl " + " + ".join(map(self.type, bounds))
        raise NotImplementedError(node)

    def parameters(self, *generics: Node) -> list[str]:
        assert not any(each["where_predicates"] for each in generics)
        lifetimes, types = [], []
        for parameter in (parameter for each in generics for parameter in each["params"]):
            kind, details = only(parameter["kind"])
            if kind == "lifetime":
                lifetimes.append(parameter["name"])
            elif not details["is_synthetic"]:
                types.append(f"{parameter['name']}: {' + '.join(map(self.type, details['bounds']))}")
        return lifetimes + types

    def call(self, callee: str, function: Node, *outer: Node) -> str:
        inputs, output = function["sig"]["inputs"], function["sig"]["output"]
        given = [f"a{place}: {self.type(kind)}" for place, (_, kind) in enumerate(inputs)]
        parameters = self.parameters(*outer, function["generics"])
        if inputs and inputs[0][0] == "self" and inputs[0][1].get("borrowed_ref", {"lifetime": 0})["lifetime"] is None:
            self.elided, parameters = "'this", ["'this", *parameters]
            given[0] = f"a0: {self.type(inputs[0][1])}"
        result, self.elided = f" -> {self.type(output)}" if output else "", ""
        arguments = ", ".join(f"a{place}" for place in range(len(inputs)))
        constant = "const " * function["header"]["is_const"]
        return f"{constant}fn f{angled(parameters)}({', '.join(given)}){result} {{ {callee}({arguments}) }}"

    def pattern(self, name: str, item: Node, kind: Node | str) -> tuple[str, str]:
        """A pattern that binds each public field, and statements that check their types."""
        shape, details = only(kind) if isinstance(kind, dict) else ("unit", {"fields": []})
        fields = [self.item(field) for field in (details if shape == "tuple" else details["fields"]) if field]
        is_open = "non_exhaustive" in item["attrs"] or (
            None in details if shape == "tuple" else details.get("has_stripped_fields")
        )
        bindings = [f"{field['name']}: f{place}" for place, field in enumerate(fields)] + [".."] * bool(is_open)
        checks = (
            f"let _: {self.type(field['inner']['struct_field'])} = f{place}; " for place, field in enumerate(fields)
        )
        return f"{name} {{ {', '.join(bindings)} }}", "".join(checks)

    def shape(self, name: str, item: Node) -> str:
        """A match that must cover all of a type that may not grow."""
        kind, details = only(item["inner"])
        if kind == "struct":
            arms = [self.pattern(name, item, details["kind"])]
        else:
            variants = map(self.item, details["variants"])
            arms = [
                self.pattern(f"{name}::{each['name']}", each, each["inner"]["variant"]["kind"]) for each in variants
            ]
            arms += [("_", "")] * ("non_exhaustive" in item["attrs"])
        owner = name + angled([parameter["name"] for parameter in details["generics"]["params"]])
        body = "".join(f"\n    {pattern} => {{ {checks}}}" for pattern, checks in arms)
        return f"fn f{angled(self.parameters(details['generics']))}(x: {owner}) {{ match x {{{body}\n}} }}"

    def members(self, impls: list[int]) -> Iterator[str]:
        traits: dict[tuple[str, str], list[str]] = {}
        for impl in (self.item(number)["inner"]["impl"] for number in impls):
            if impl["blanket_impl"] or impl["is_negative"]:
                continue
            self.owner = self.type(impl["for"])
            if not impl["trait"]:
                for member in map(self.item, impl["items"]):
                    (kind, details), name = only(member["inner"]), f"<{self.owner}>::{member['name']}"
                    if kind == "function":
                        yield self.call(name, details, impl["generics"])
                    else:
                        parameters = angled(self.parameters(impl["generics"]))
                        yield f"fn f{parameters}() {{ let _: {self.type(details['type'])} = {name}; }}"
            elif impl["trait"]["path"] not in UNSTABLE_TRAITS and not impl["generics"]["where_predicates"]:
                members = map(self.item, impl["items"])
                types = [
                    f"{m['name']} = {self.type(m['inner']['assoc_type']['type'])}"
                    for m in members
                    if "assoc_type" in m["inner"]
                ]
                trait = self.path(impl["trait"])
                trait = f"{trait[:-1]}, {types[0]}>" if types and trait.endswith(">") else trait + angled(types)
                traits.setdefault((angled(self.parameters(impl["generics"])), self.owner), []).append(trait)
        for (parameters, owner), names in traits.items():
            inner = ", ".join([*re.findall(r"'\w+(?=[,>])", parameters), f"X: {' + '.join(names)}"])
            yield f"fn g<{inner}>() {{}} fn f{parameters}() {{ g::<{owner}>() }}"

    def uses(self) -> Iterator[str]:
        for name, item in self.items:
            match only(item["inner"]):
                case "struct" | "enum", details:
                    yield self.shape(name, item)
                    yield from self.members(details["impls"])
                case "function", details:
                    yield self.call(name, details)
                case "constant", details:
                    yield f"const X: {self.type(details['type'])} = {name};"
                case _:
                    yield f"use {name};"


def main() -> None:
    exported: dict[str, str] = {}
    crates = [Crate(Path(path), exported) for path in sys.argv[1:]]
    print("// Made by scripts/rust_client.py from a release. Never edit it: it stands for that release's users.")
    for crate in crates:
        for use in crate.uses():
            print(f"const _: () = {{ {use} }};")


if __name__ == "__main__":
    main()
