"""The one function that calls a model. It records the exact request first, and then how the call ended."""

import json
import time
from collections.abc import Callable
from dataclasses import asdict, dataclass, field
from datetime import datetime

from django.utils import timezone

from agent.calls.binding import Binding
from agent.calls.receipts import write_receipt
from agent.llm.cancellation import Cancellation
from agent.llm.client import complete
from agent.llm.errors import ModelError
from agent.llm.replies import Reply
from agent.models import Call, CallResult, Job, Turn
from agent.prompts.parts import Prompt
from agent.prompts.storage import outline, store_prompt
from kairo_core.db.connections import release_connection
from kairo_core.ledger import hashing
from kairo_core.ledger.book import Book, ledger
from kairo_core.models import Persona, Text


@dataclass(frozen=True, slots=True)
class Caller:
    """On whose behalf a call is made, and why."""

    persona: Persona
    purpose: str
    turn: Turn | None = None
    on_record: bool = True
    cancellation: Cancellation = field(default_factory=Cancellation)
    job: Job | None = None
    # When it began to read what it sends. A call that an erasure has overtaken since then stores nothing.
    since: datetime = field(default_factory=timezone.now)


@dataclass(frozen=True, slots=True)
class Answered:
    call: Call
    prompt: Prompt
    reply: Reply
    # The reply's stored text, which the answer's message can share.
    text: Text | None


def call_model(
    caller: Caller,
    binding: Binding,
    compose: Callable[[Book], Prompt],
    on_text: Callable[[str], None] = lambda _: None,
) -> Answered:
    """`compose` runs in the transaction that records the request, so it can write what the prompt rests on."""
    with ledger(caller.persona) as book:
        book.refuse_if_erased(caller.since)
        prompt = compose(book)
        call = _record_request(book, caller, binding, prompt)
    release_connection()
    began = time.monotonic()
    try:
        reply = complete(binding.server, prompt.body(), on_text=on_text, cancellation=caller.cancellation)
    except ModelError as error:
        with ledger(caller.persona) as book:
            book.append(
                CallResult(call=call, outcome=error.code, total_ms=int(1000 * (time.monotonic() - began)))
            )
        raise
    with ledger(caller.persona) as book:
        book.refuse_if_erased(caller.since)
        return Answered(call, prompt, reply, _record_reply(book, caller, call, reply).text)


def _record_request(book: Book, caller: Caller, binding: Binding, prompt: Prompt) -> Call:
    call = Call(
        turn=caller.turn,
        job=caller.job,
        purpose=caller.purpose,
        model=binding.profile.model[:200],
        revision=prompt.revision,
        uncompiled_tokens=prompt.uncompiled_tokens,
        compiled_tokens=prompt.tokens,
        detail=hashing.detail(**(store_prompt(book, prompt) if caller.on_record else outline(prompt))),
    )
    book.append(call)
    write_receipt(book, call, prompt)
    return call


def _record_reply(book: Book, caller: Caller, call: Call, reply: Reply) -> CallResult:
    calls = (
        json.dumps([asdict(made) for made in reply.tool_calls], ensure_ascii=False)
        if reply.tool_calls
        else ""
    )
    words = {"text": reply.text, "reasoning": reply.reasoning, "tool_calls": calls}
    kept = {column: body for column, body in words.items() if body and caller.on_record}
    result = CallResult(
        call=call,
        outcome=reply.finish_reason[:40],
        first_token_ms=reply.first_token_ms,
        total_ms=reply.total_ms,
        **asdict(reply.usage),
        **dict(zip(kept, book.store(list(kept.values())), strict=True)),
    )
    book.append(result)
    return result
