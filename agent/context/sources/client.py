"""The instructions and documents that a client sends. None of it is the user's words, or can be quoted as theirs."""

from agent.context.sources.base import Found, Inquiry
from agent.prompts.markers import defused, excerpt
from agent.prompts.parts import Contribution
from agent.prompts.profile import Profile
from agent.turn_state.client import Client
from frames.rules.vocabulary import Source
from kairo_core.text.words import estimate_tokens

INSTRUCTIONS_SHARE = 0.35
DOCUMENTS_SHARE = 0.25
TOO_LONG = "The system message is too long for the model's window, and the model saw an excerpt."


def instructions(inquiry: Inquiry) -> Found:
    client, profile = inquiry.running.client, inquiry.profile
    is_cut = estimate_tokens(client.instructions) > INSTRUCTIONS_SHARE * profile.room
    return Found(
        instructions_of(client, profile),
        notices=(TOO_LONG,) if is_cut else (),
        outside=bool(client.instructions or client.history),
    )


def documents(inquiry: Inquiry) -> Found:
    if not (sent := inquiry.running.client.documents):
        return Found()
    text = excerpt(defused(sent), int(DOCUMENTS_SHARE * inquiry.profile.room))
    pieces = ("\n\n<kairo:data>\nFrom the user's application:\n", f"{text}\n", "</kairo:data>")
    return Found((Contribution("client documents", Source.RETRIEVED_HISTORY, pieces),), outside=True)


def instructions_of(client: Client, profile: Profile) -> tuple[Contribution, ...]:
    if not client.instructions:
        return ()
    lead = "\n\nThe application that the user is writing in adds this, for the present answer only:\n"
    text = excerpt(defused(client.instructions), int(INSTRUCTIONS_SHARE * profile.room))
    return (Contribution("client", Source.RETRIEVED_HISTORY, (lead, text)),)
