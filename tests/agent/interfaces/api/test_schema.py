import re

import pytest
from drf_spectacular.drainage import GENERATOR_STATS
from drf_spectacular.generators import SchemaGenerator
from drf_spectacular.renderers import OpenApiYamlRenderer
from drf_spectacular.validation import validate_schema

from tests.agent.interfaces.api.routes import SCHEMA_FILE

REGENERATE = "The API has changed. If that was meant, run: bin/kairo spectacular --file docs/openapi.yaml"


@pytest.fixture(scope="module")
def schema():
    GENERATOR_STATS.reset()
    generated = SchemaGenerator().get_schema(public=True)
    assert not GENERATOR_STATS, "The schema has warnings, which are on standard error."
    return generated


def operations(schema):
    for path, methods in schema["paths"].items():
        for method, operation in methods.items():
            if path.startswith("/api/v1/"):
                yield f"{method} {path}", operation


def test_the_checked_schema_is_valid_and_current(schema):
    validate_schema(schema)
    is_current = OpenApiYamlRenderer().render(schema) == SCHEMA_FILE.read_bytes()
    assert is_current, REGENERATE


def test_every_route_keeps_the_conventions(schema):
    shapes, faults = schema["components"]["schemas"], []
    for route, operation in operations(schema):
        query = {each["name"] for each in operation.get("parameters", ()) if each["in"] == "query"}
        answer = operation["responses"].get("200", {}).get("content", {}).get("application/json", {})
        shape = shapes.get(answer.get("schema", {}).get("$ref", "").rpartition("/")[2], {})
        fields = shape.get("properties", {}).keys()
        rules = {
            "has a description": operation.get("description"),
            "has a path of lower-case words, and a last slash": re.fullmatch(r"\w+ [a-z1/{}-]+/", route),
            "is no bare array": answer.get("schema", {}).get("type") != "array",
            "has `next` with `results`": ("results" in fields) == ("next" in fields),
            "is called a list if it is one": ("next" in fields) == operation["operationId"].endswith("_list"),
            "takes `limit` with `cursor`": "cursor" not in query or "limit" in query,
        }
        faults += [f"{route} {rule}" for rule, holds in rules.items() if not holds]
    faults += [
        f"{name}.error is null when there is none"
        for name, shape in shapes.items()
        if not shape.get("properties", {}).get("error", {"nullable": True}).get("nullable")
    ]
    assert faults == []
