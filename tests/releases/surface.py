"""Kairo's public names: for each command, setting, tool, metric and route, the facts that a program may rely on."""

import argparse
import json

import yaml
from django.core.management import get_commands, load_command_class
from django.core.management.base import BaseCommand

import agent.interfaces.mcpserver.server  # noqa: F401
from agent.context.tools.offered import BUILT_IN
from agent.services.tools import TOOLS, To
from kairo_site import environment
from kairo_site.cli import APPS
from kairo_site.operations.metrics import Installation
from tests.agent.interfaces.api.routes import SCHEMA_FILE

# Marks what a caller must give. Such a fact may go, but not come. Any other may come, but not go.
NEEDS = "needs "


def surface():
    parts = (_commands(), _settings(), _tools(), _metrics(), _routes())
    return {name: sorted(set(facts)) for part in parts for name, facts in part}


def as_text(names):
    """JSON with a line for each name."""
    lines = (f"{json.dumps(name)}: {json.dumps(facts)}" for name, facts in sorted(names.items()))
    return "{\n" + ",\n".join(lines) + "\n}\n"


def breaches(then, now):
    found = [f"{name} is gone" for name in then if name not in now]
    for name in sorted(then.keys() & now.keys()):
        old, new = set(then[name]), set(now[name])
        found += [f"{name} has lost {fact}" for fact in sorted(old - new) if not fact.startswith(NEEDS)]
        found += [f"{name} now {fact}" for fact in sorted(new - old) if _binds_old_callers(fact, old)]
    return found


def _binds_old_callers(fact, old):
    """A needed field of a new, optional object binds nobody."""
    holder = fact.removeprefix(NEEDS).rpartition(".")[0]
    return fact.startswith(NEEDS) and (not holder or f"{holder}:object" in old)


def _commands():
    for name, app in get_commands().items():
        if app in APPS:
            yield from _parser(f"command {name}", load_command_class(app, name).create_parser("kairo", name))


def _parser(name, parser):
    djangos = BaseCommand().create_parser("kairo", "")._option_string_actions
    facts, place = [], 0
    for action in parser._actions:
        place += not action.option_strings
        if isinstance(action, argparse._SubParsersAction):
            for word, inner in action.choices.items():
                yield from _parser(f"{name} {word}", inner)
            continue
        for option in set(action.option_strings or [f"argument {place}"]) - djangos.keys():
            facts += [option if action.nargs == 0 else f"{option}:value"]
            facts += [f"{option}={choice}" for choice in action.choices or ()]
            facts += [NEEDS + option] * action.required
    yield name, facts


def _settings():
    for setting in vars(environment).values():
        if isinstance(setting, environment.Setting):
            yield f"setting {setting.name}", ()


def _tools():
    for function in BUILT_IN:
        yield f"tool {function.__name__}", _fields("in", TOOLS[To.MODEL][function.__name__].parameters)
    ways = {To.REVIEW_MEMORY: "tool review_memory", To.TEND_MEMORY: "tool tend_memory", To.CLIENT: "mcp"}
    for to, way in ways.items():
        for tool in TOOLS[to].values():
            yield f"{way} {tool.name}", _fields("in", tool.parameters)


def _metrics():
    for metric in Installation().collect():
        labels = [f"{name}={value}" for sample in metric.samples for name, value in sample.labels.items()]
        yield f"metric {metric.name}", labels


def _routes():
    """From the checked copy of the schema, which another test keeps current."""
    schema = yaml.load(SCHEMA_FILE.read_bytes(), yaml.CSafeLoader)
    for path, operations in schema["paths"].items():
        for method, operation in operations.items():
            yield f"route {path} {method.upper()}", _operation(operation, schema["components"]["schemas"])


def _operation(operation, shapes):
    yield f"id={operation['operationId']}"
    for parameter in operation.get("parameters", ()):
        name = f"{parameter['in']} {parameter['name']}"
        yield from _fields(name, parameter["schema"], shapes)
        yield from [NEEDS + name] * parameter.get("required", False)
    for media, body in operation.get("requestBody", {}).get("content", {}).items():
        yield f"in {media}"
        yield from _fields("in", body["schema"], shapes, without="readOnly")
    for status, response in operation["responses"].items():
        if status.startswith("2"):
            yield status
            for media, body in response.get("content", {}).items():
                yield f"out {media}"
                facts = _fields("out", body["schema"], shapes, without="writeOnly")
                yield from (fact for fact in facts if not fact.startswith(NEEDS))


def _fields(path, schema, shapes=None, without=None):
    """A JSON schema, flat: `in.tags[]:string`, `in.kind=note`, `needs in.text`."""
    if name := schema.get("$ref", "").rpartition("/")[2]:
        # Without itself, so that a shape which holds its own kind ends.
        schema, shapes = shapes[name], shapes | {name: {}}
    if "type" in schema:
        yield f"{path}:{schema['type']}"
    yield from (f"{path}={choice}" for choice in schema.get("enum", ()))
    for part in (*schema.get("allOf", ()), *schema.get("oneOf", ()), *schema.get("anyOf", ())):
        yield from _fields(path, part, shapes, without)
    if "items" in schema:
        yield from _fields(f"{path}[]", schema["items"], shapes, without)
    for name, part in schema.get("properties", {}).items():
        if not part.get(without):
            yield from _fields(f"{path}.{name}", part, shapes, without)
            yield from [f"{NEEDS}{path}.{name}"] * (name in schema.get("required", ()))
