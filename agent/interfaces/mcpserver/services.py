"""What a service is, and who may use it."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from agent.context.tools.base import validated
from agent.services.memories.operations import Arguments, Given
from kairo_core.access import Grant
from kairo_core.errors import Refused
from kairo_core.models import Persona

Answer = str | dict[str, Any]


@dataclass(frozen=True, slots=True)
class Borrower:
    persona: Persona
    grant: Grant

    @property
    def entity(self) -> str:
        return self.grant.entity


@dataclass(frozen=True, slots=True)
class Service:
    """An MCP tool that Kairo offers. A `Tool` is one that its own model calls."""

    name: str
    description: str
    arguments: type[Arguments]
    run: Callable[[Borrower, Any], Answer]
    writes: bool = False
    open_to_entities: bool = False

    def objection(self, grant: Grant) -> str:
        if grant.entity and not self.open_to_entities:
            return "An outside entity cannot use this tool."
        return "This connection may only read." if self.writes and not grant.write else ""

    def serve(self, borrower: Borrower, given: dict[str, Any]) -> Answer:
        if objection := self.objection(borrower.grant):
            raise Refused(objection)
        return self.run(borrower, validated(self.arguments, given))


def service(
    arguments: type[Given], **traits: bool
) -> Callable[[Callable[[Borrower, Given], Answer]], Service]:
    """Makes a function into the service of that name. Its docstring is what the other agent is told."""
    return lambda run: Service(run.__name__, run.__doc__ or "", arguments, run, **traits)
