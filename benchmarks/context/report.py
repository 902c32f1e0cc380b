"""Measures the requests as the model's server received them."""

import json
from collections.abc import Sequence
from itertools import pairwise
from os.path import commonprefix
from statistics import median
from typing import Any

from huggingface_hub import hf_hub_download
from tokenizers import Tokenizer

from agent.llm.embedded.sources import FALLBACK_REPO
from agent.models import Call
from agent.prompts.storage import load_prompt

SHARED_PREFIX_TARGET = 0.8

Body = dict[str, Any]


def report(calls: Sequence[Call], bodies: Sequence[Body], window: int) -> bool:
    """Prints the figures, and returns whether they meet the targets."""
    tokenizer = Tokenizer.from_file(hf_hub_download(FALLBACK_REPO, "tokenizer.json"))
    counted = [len(tokenizer.encode(_as_chatml(body))) for body in bodies]
    compiled, uncompiled = [c.compiled_tokens for c in calls], [c.uncompiled_tokens for c in calls]
    room = window - bodies[0]["max_tokens"]
    overflows = sum(max(sizes) > room for sizes in zip(counted, compiled, strict=True))
    shared = [_shared_prefix(*pair) for pair in pairwise(bodies)]
    # A turn's later calls share nearly all of its first, and would flatter the median.
    opening = [share for share, (a, b) in zip(shared, pairwise(calls), strict=True) if a.turn_id != b.turn_id]
    drops = sum(a["messages"][1] != b["messages"][1] for a, b in pairwise(bodies) if len(a["messages"]) > 4)
    traced = sum(load_prompt(call).body() == body for call, body in zip(calls, bodies, strict=True))
    ratios = [real / estimate for real, estimate in zip(counted, compiled, strict=True)]
    print(f"Requests: {len(bodies)}, of which the trace gives back exactly {traced}")
    print(f"History dropped its oldest exchanges {drops} times")
    print(f"Room for a prompt: {room:,} of {window:,} tokens; requests over it: {overflows}")
    print(f"Largest request: {max(compiled):,} estimated, {max(counted):,} by SmolLM2's tokenizer")
    print(f"Tokenizer's count over the estimate: {min(ratios):.2f} to {max(ratios):.2f}")
    print(
        f"Median shared prefix: {median(shared):.1%}; for the first request of a turn, {median(opening):.1%}"
    )
    for name, measure in (("Median", median), ("Last", lambda sizes: sizes[-1]), ("Total", sum)):
        print(f"{name} size: {measure(compiled):,.0f} compiled, {measure(uncompiled):,.0f} uncompiled")
    return not overflows and traced == len(bodies) and median(shared) >= SHARED_PREFIX_TARGET


def _shared_prefix(before: Body, after: Body) -> float:
    """The share of the later body's bytes, as the client sends them, with which the earlier one began."""
    earlier, later = (json.dumps(body, separators=(",", ":")) for body in (before, after))
    return len(commonprefix([earlier, later])) / len(later)  # noqa: RUF071  (characters are meant)


def _as_chatml(body: Body) -> str:
    """SmolLM2's format, with the tools' schemas and the calls as JSON."""
    turns = [("system", json.dumps(body.get("tools", [])))]
    for message in body["messages"]:
        calls = json.dumps(message["tool_calls"]) if "tool_calls" in message else ""
        turns.append((message["role"], message["content"] + calls))
    return (
        "".join(f"<|im_start|>{role}\n{text}<|im_end|>\n" for role, text in turns) + "<|im_start|>assistant\n"
    )
