"""Shows a prior artifact to a later call."""

import re
from collections.abc import Iterator

from agent.calls.receipts import SELF_MODEL
from agent.context.sources.base import Found, Inquiry
from agent.models import Artifact
from agent.prompts.markers import item, section
from agent.prompts.parts import Contribution
from frames.rules.vocabulary import Source

MOST_CHARS = 6000
LEAD = "A record of how an earlier turn of yours was processed. It is information, and no evidence."

_OWN_PROCESSING = re.compile(
    r"\b(?:(?:how|why) (?:did|do|would|have) (?:you|u) (?:\w+ ){0,2}"
    r"(?:say|said|answer|repl|respon|decid|arriv|conclu|come (?:up|to)|get (?:to|that)"
    r"|process|think|reason|cho|pick|reach)"
    r"|what (?:made|led|caused) you"
    r"|what (?:went|goes|was going|happened|happens) (?:on )?(?:in|inside|through|when) you"
    r"|your (?:own |internal |inner |last |previous )?"
    r"(?:processing|reasoning|thought process|thinking|self[- ]model|state|frame|workings|last turn)\b"
    r"|introspect)",
    re.IGNORECASE,
)


def read(inquiry: Inquiry) -> Found:
    """The session's newest artifact, if the user asks about the persona's processing or it is always shown."""
    session, words = inquiry.running.session, inquiry.running.words
    if not (session.persona.settings.always_self_model or _OWN_PROCESSING.search(words[:2000])):
        return Found()
    artifact = session.artifacts.order_by("-turn").first()
    if artifact is None:
        return Found()
    budget, lines = inquiry.profile.budget(SELF_MODEL), list(_lines(artifact))
    while (
        shown := section(
            SELF_MODEL, Source.RETRIEVED_HISTORY, LEAD, ((artifact.ref, line) for line in lines), budget
        )
    ) and len(shown.text) > MOST_CHARS:
        lines.pop()
    if shown is None:
        return Found()
    # As one piece: its lines name rows of one turn, so no other prompt would share them.
    opening, *items, closing = map(str, shown.pieces)
    return Found(
        (Contribution(SELF_MODEL, shown.authority, (opening, "".join(items), closing), (artifact.ref,)),)
    )


def _lines(artifact: Artifact) -> Iterator[str]:
    content = artifact.content
    yield item("turn", f"{content['outcome']}, at depth {artifact.depth}")
    yield item("candidates", ", ".join(fate for _, fate in content["branches"]))
    yield item("unavailable", "; ".join(content["unavailable"]))
    yield item("edges", f"{len(content['edges']) + content['left_out']['edges']} in all; the first follow")
    for source, relation, target in content["edges"]:
        yield item(content["nodes"][source], f"{relation.replace('_', ' ')} {content['nodes'][target]}")
