"""Shows a prior artifact to a later call, and writes the receipt."""

import hashlib
import re
from collections.abc import Iterator, Sequence

from agent.models import Artifact, Call, Exposure, Session
from agent.prompts.markers import item, section
from agent.prompts.parts import Contribution, Prompt, Stored
from agent.prompts.profile import Profile
from agent.prompts.storage import load_prompt
from frames.rules.vocabulary import Source
from kairo_core.ledger import Book
from kairo_core.models import Text

NAME = "self_model"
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


def exposure_for(session: Session, words: str, profile: Profile) -> Contribution | None:
    """The session's newest artifact, if the user asks about the persona's processing or it is always shown."""
    if not (session.persona.settings.always_self_model or _OWN_PROCESSING.search(words[:2000])):
        return None
    artifact = session.artifacts.order_by("-turn").first()
    if artifact is None:
        return None
    budget, lines = profile.budget(NAME), list(_lines(artifact))
    while (
        shown := section(
            NAME, Source.RETRIEVED_HISTORY, LEAD, ((artifact.ref, line) for line in lines), budget
        )
    ) and len(shown.text) > MOST_CHARS:
        lines.pop()
    if shown is None:
        return None
    # As one piece: its lines name rows of one turn, so no other prompt would share them.
    opening, *items, closing = map(str, shown.pieces)
    return Contribution(NAME, shown.authority, (opening, "".join(items), closing), (artifact.ref,))


def write_receipt(book: Book, call: Call, prompt: Prompt) -> None:
    offset = 0
    for part in prompt.latest:
        content = part.text.encode()
        if part.name == NAME:
            artifact = Artifact.objects.only("uid").get(uid=part.provenance[0].removeprefix("artifact:"))
            place = {"message": 1 + len(prompt.history), "start": offset, "end": offset + len(content)}
            book.append(
                Exposure(artifact=artifact, call=call, digest=hashlib.sha256(content).hexdigest(), **place)
            )
        offset += len(content)


def receipt_holds(receipt: Exposure) -> bool | None:
    """Whether the recorded prompt has the receipt's bytes. `None` if they were not recorded, or were erased.

    They must be at the receipt's location, unless an erasure has changed what stands before them.
    """
    if (prompt := load_prompt(receipt.call)) is None:
        return None
    content = prompt.body()["messages"][receipt.message]["content"].encode()
    if hashlib.sha256(content[receipt.start : receipt.end]).hexdigest() == receipt.digest:
        return True
    for place, part in enumerate(prompt.latest):
        if part.name == NAME and _was_erased(receipt, [part]):
            return None
        if part.name == NAME and _was_erased(receipt, prompt.latest[:place]):
            return hashlib.sha256(part.text.encode()).hexdigest() == receipt.digest
    return False


def _was_erased(receipt: Exposure, parts: Sequence[Contribution]) -> bool:
    numbers = [piece.number for part in parts for piece in part.pieces if isinstance(piece, Stored)]
    return Text.objects.filter(persona=receipt.persona_id, number__in=numbers, erased=True).exists()


def _lines(artifact: Artifact) -> Iterator[str]:
    content = artifact.content
    yield item("turn", f"{content['outcome']}, at depth {artifact.depth}")
    yield item("candidates", ", ".join(fate for _, fate in content["branches"]))
    yield item("unavailable", "; ".join(content["unavailable"]))
    yield item("edges", f"{len(content['edges']) + content['left_out']['edges']} in all; the first follow")
    for source, relation, target in content["edges"]:
        yield item(content["nodes"][source], f"{relation.replace('_', ' ')} {content['nodes'][target]}")
