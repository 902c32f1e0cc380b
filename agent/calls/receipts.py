"""The receipts which show that a self-model artifact was in a prompt, and where."""

import hashlib
from collections.abc import Sequence

from agent.models import Artifact, Call, Exposure
from agent.prompts.parts import Contribution, Prompt, Stored
from agent.prompts.storage import load_prompt
from kairo_core.ledger.book import Book
from kairo_core.models import Text

# The contribution that gets one.
SELF_MODEL = "self_model"


def write_receipt(book: Book, call: Call, prompt: Prompt) -> None:
    offset = 0
    for part in prompt.latest:
        content = part.text.encode()
        if part.name == SELF_MODEL:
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
    content = prompt.request().messages[receipt.message - 1].text.encode()  # The system message is 0.
    if hashlib.sha256(content[receipt.start : receipt.end]).hexdigest() == receipt.digest:
        return True
    for place, part in enumerate(prompt.latest):
        if part.name == SELF_MODEL and _was_erased(receipt, [part]):
            return None
        if part.name == SELF_MODEL and _was_erased(receipt, prompt.latest[:place]):
            return hashlib.sha256(part.text.encode()).hexdigest() == receipt.digest
    return False


def _was_erased(receipt: Exposure, parts: Sequence[Contribution]) -> bool:
    numbers = [piece.number for part in parts for piece in part.pieces if isinstance(piece, Stored)]
    return Text.objects.filter(persona=receipt.persona_id, number__in=numbers, erased=True).exists()
