"""Seeded requests from the checked schema, on real objects. For a longer run, set FUZZ_EXAMPLES=100."""

import os
from collections import defaultdict
from contextlib import closing
from functools import cache

import pytest
import schemathesis
import yaml
from django.core.handlers.wsgi import WSGIHandler
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st
from schemathesis import GenerationMode
from schemathesis.specs.openapi.checks import content_type_conformance, response_schema_conformance

from agent.services.accounts.tokens import issue_token
from agent.services.accounts.users import add_user
from agent.services.toolservers.actions import close_connections
from tests.agent.interfaces.api.routes import SCHEMA_FILE
from tests.agent.interfaces.api.world import SLUG, World
from tests.agent.interfaces.console.history import settle, staff

EXAMPLES = int(os.environ.get("FUZZ_EXAMPLES", "2"))
# Requests that break the schema take long to generate.
MODES = list(GenerationMode) if "FUZZ_EXAMPLES" in os.environ else [GenerationMode.POSITIVE]
CHECKS = [schemathesis.checks.not_a_server_error, content_type_conformance, response_schema_conformance]
# These rename or take away what others need.
LAST = (
    "tool_servers_update",
    "tool_servers_delete",
    "erase",
    "imports_undo",
    "sessions_delete",
    "personas_delete",
)

seeded = settings(
    derandomize=True,
    max_examples=EXAMPLES,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
    phases=[Phase.generate],
)
pytestmark = pytest.mark.filterwarnings("ignore:StreamingHttpResponse must consume")


_handler = cache(WSGIHandler)


def application(environ, start_response):
    """Closes each response as a server would, which also closes its request's uploads."""
    with closing(_handler()(environ, start_response)) as response:
        return [b"".join(response)]


def in_order(schema):
    def place(operation):
        name = operation.definition.raw["operationId"]
        return LAST.index(name) + 1 if name in LAST else 0, operation.method == "delete"

    return sorted((each.ok() for each in schema.get_all_operations()), key=place)


def pinned(case, world):
    """No generated address is ever contacted, and no generated command is run."""
    if isinstance(case.body, dict):
        case.body.pop("command", None)
        if "url" in case.body or case.path.endswith("/tool-servers/"):
            case.body["url"] = world.chat.model.url
    return case


def with_real_names(case, world):
    real = {"persona": SLUG, "model": SLUG, "to": "kairo", "memories": [world.ids["memory"]]}
    real |= {name: str(world.ids[name]) for name in ("message", "session", "turn")}
    for part in (case.query, case.body):
        if isinstance(part, dict):
            part.update({name: real[name] for name in part.keys() & real})


def test_no_generated_request_breaks_the_server_or_its_schema(idle_chat, settings):
    world = World(idle_chat)
    settings.KAIRO_REFLECTION = True
    schema = schemathesis.openapi.from_dict(yaml.load(SCHEMA_FILE.read_text(), yaml.CSafeLoader))
    schema.app = application
    headers = {"Authorization": f"Bearer {issue_token(staff(world.user, superuser=True))}"}
    spare, statuses, faults = add_user("spare"), defaultdict(list), {}

    def attempt(case):
        seen = statuses[case.operation.label]
        case.path_parameters = world.values_for(case.path, **{"users/id": spare.pk})
        case.cookies = {}
        if len(seen) % 2 == 0:
            with_real_names(case, world)
        response = pinned(case, world).call(base_url="http://localhost", headers=headers)
        seen.append(response.status_code)
        case.validate_response(response, checks=CHECKS)

    for operation in in_order(schema):
        cases = st.one_of([operation.as_strategy(generation_mode=mode) for mode in MODES])
        try:
            seeded(given(cases)(attempt))()
        except (Exception, BaseExceptionGroup) as error:
            faults[operation.label] = f"{error!r} {getattr(error, 'exceptions', '')}"[:900]
        if operation.definition.raw["operationId"] == LAST[-2]:
            settle()
            assert world.chat.faults() == []
    close_connections()

    assert not faults, "\n\n".join(f"{label}: {fault}" for label, fault in faults.items())
    assert [label for label, seen in statuses.items() if set(seen) <= {401, 403, 404}] == []
    print(sum(map(len, statuses.values())), "requests to", len(statuses), "operations")  # noqa: T201
