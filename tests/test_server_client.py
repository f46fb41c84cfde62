"""The OpenAPI document, through a client that is generated from it."""

import importlib
import json
import subprocess
import sys

from serving import path_of


def defaults(schema):
    return {name: field["default"] for name, field in schema["properties"].items() if "default" in field}


def test_the_documents_defaults_are_accepted_with_every_method(server):
    config = server.call("GET", "/openapi.json")["components"]["schemas"]["Config"]
    assert "method" in defaults(config)
    for method in config["properties"]["method"]["enum"]:
        body = {"config": defaults(config) | {"method": method}}
        assert (
            server.call("PUT", path_of(method), json=body)["config"]
            == server.create(f"bare {method}", method=method)["config"]
        )


def test_a_generated_client_creates_a_stream_and_labels_it(server, tmp_path, monkeypatch):
    (tmp_path / "openapi.json").write_text(json.dumps(server.call("GET", "/openapi.json")))
    (tmp_path / "settings.json").write_text('{"post_hooks": []}')
    flags = ["--path", "openapi.json", "--config", "settings.json", "--meta", "none", "--output-path", "generated"]
    command = [sys.executable, "-m", "openapi_python_client", "generate", *flags]
    warnings = subprocess.run(command, cwd=tmp_path, check=True, capture_output=True, text=True).stderr
    assert "will not be generated" not in warnings and "Unable to" not in warnings, warnings
    monkeypatch.syspath_prepend(tmp_path)
    generated, models = importlib.import_module("generated"), importlib.import_module("generated.models")
    client = generated.Client(server.url, raise_on_unexpected_status=True, httpx_args={"trust_env": False})

    def call(operation, **arguments):
        return importlib.import_module(f"generated.api.default.{operation}").sync("pump", client=client, **arguments)

    created = call("create_stream", body=models.CreateStreamBody(config=models.Config(), input_=models.Input()))
    assert isinstance(created, models.Stream), created
    call("observe", body=models.Batch(rows=[models.NamedRow.from_dict({"x": x}) for x in (0, 9)]), sequence=1)
    call("teach", body=models.TeachRowLabel(row=0, label="a"))
    call("teach", body=models.TeachRangeLabel(first=1, last=1, label="b"))
    assert call("inspect_stream").classes == ["a", "b"]
    assert [label.label for label in call("list_labels").labels] == ["a", "b"]
    assert call("predict", body=models.NamedRow.from_dict({"x": 8})).answers[0].prediction == "b"
