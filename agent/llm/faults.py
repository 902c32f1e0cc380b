"""Turns what went wrong into an error that names the cause, the server and the remedy."""

import re
from enum import Enum

from agent.llm.errors import ModelError, Overflow
from agent.llm.server import Server
from agent.llm.wire import as_count, as_object, as_objects, as_text, parse
from kairo_core.limits import clean

QUOTE_CHARS = 300
SEARCHED_CHARS = 2_000


class Fault(Enum):
    """The name, in lower case, is the error's code. The value completes "The model server at ADDRESS"."""

    UNREACHABLE = "cannot be reached. Start it, or correct KAIRO_MODEL_URL."
    TLS = "gave no trusted, secure connection. Check its certificate, and whether its URL starts with http."
    AUTH = "refused the key. Check KAIRO_MODEL_KEY, and that it may use this model."
    UNKNOWN_MODEL = "does not have this model. Install it there, or correct KAIRO_MODEL."
    QUOTA = "says that the account's quota or credit is used up. Add credit, or use another server."
    RATE = "is limiting the rate of requests. Wait a little, then try again."
    UNAVAILABLE = "is unavailable; it may be overloaded or still loading its model. Try again shortly."
    SERVER_ERROR = "failed while answering. Try again, and read its log if this goes on."
    MAX_TOKENS = "refuses the limit on the reply's length. Use a model that takes it, or a larger window."
    BAD_REQUEST = "refused the request. Check that KAIRO_MODEL is a chat model, and read the server's log."
    REDIRECT = "redirects to another address. Set KAIRO_MODEL_URL to the final one."
    NOT_OPENAI = "does not answer like an OpenAI-compatible API. Check KAIRO_MODEL_URL; most end in /v1."
    MALFORMED = "sent a reply that cannot be read. Try again, and read its log if this goes on."
    CUT = "cut the connection before the answer was complete. Try again."
    NO_FINISH = "ended its stream without a finish reason, so the answer may be cut short. Try again."
    NO_CONTENT = "sent an answer with no content. Try again, or use another model."
    ONLY_REASONING = (
        "used its whole reply on reasoning and gave no answer. "
        "Turn the model's thinking off, or raise KAIRO_CONTEXT_TOKENS."
    )
    FILTERED = "withheld the answer by its content filter. Reword the message, or use another server."
    NO_FIRST_TOKEN = "did not start to answer in time. Check that it has loaded its model, then try again."
    STALLED = "stalled in the middle of the answer. Try again."
    TOO_LONG = "sent a longer reply than Kairo can keep. Ask for less at a time."
    TOO_MANY_CALLS = "asked for too many tool calls at once. Ask for less at a time, or use another model."

    @property
    def code(self) -> str:
        return self.name.lower()

    def at(self, server: Server, said: str = "", status: int | None = None) -> ModelError:
        summary = f"The model server at {server.address} {self.value}" + (
            f" (HTTP {status})" if status else ""
        )
        return ModelError(summary, code=self.code, retryable=self in PASSING, quote=_quote(server, said))


# Worth another attempt within the same call, as long as nothing has been output.
BRIEF = frozenset(
    {Fault.UNREACHABLE, Fault.RATE, Fault.UNAVAILABLE, Fault.SERVER_ERROR, Fault.CUT, Fault.NO_FINISH}
)
PASSING = BRIEF | {Fault.NO_FIRST_TOKEN, Fault.STALLED, Fault.NO_CONTENT, Fault.MALFORMED}

_OVERFLOW = re.compile(
    r"exceed_context_size|context_length_exceeded|maximum (context|model|prompt) length|prompt (is )?too long"
    r"|(exceed|overflow|greater than|longer than).{0,60}context|context (length|size|window).{0,40}exceed"
    r"|input token count.{0,30}exceeds|`inputs` tokens \+"
)
_WINDOW = re.compile(
    r"(?:n_ctx\W{1,3}|(?:context|model|prompt) (?:length|size|window)(?: is| of)?(?: only)?\W{1,3}"
    r"|tokens > |tokens allowed \(|must be <= )(\d{3,9})\b"
)
_NO_TOOLS = re.compile(
    r"enable-auto-tool-choice|tool-call-parser|--jinja|(not|n't|that) support (tool|function)"
    r"|\b(tools?|function calling)\b.{0,30}(not supported|unsupported|not enabled)"
    r"|(unsupported|unrecognized|unknown) [a-z ]{0,30}\W{1,3}(tools|tool_choice)\b"
)
_QUOTA = re.compile(r"insufficient.(quota|credit|balance)|credit balance|billing_hard_limit")
_KEY = re.compile(r"(invalid|incorrect).api.key|api key not valid|authentication_error")
_NO_MODEL = re.compile(
    r"model_not_found|(unknown|invalid|no such|not a valid) model|\bmodel\b.{0,200}(not found|not exist)"
)
_BY_STATUS = {
    401: Fault.AUTH,
    403: Fault.AUTH,
    404: Fault.NOT_OPENAI,
    405: Fault.NOT_OPENAI,
    408: Fault.UNAVAILABLE,
    429: Fault.RATE,
    501: Fault.NOT_OPENAI,
    502: Fault.UNAVAILABLE,
    503: Fault.UNAVAILABLE,
    504: Fault.UNAVAILABLE,
    529: Fault.UNAVAILABLE,
}
_BY_CLASS = {3: Fault.REDIRECT, 4: Fault.BAD_REQUEST}


def refusal(server: Server, status: int, body: bytes) -> ModelError:
    """The error for a response whose status is not a success."""
    document = parse(body)
    if document is None and not body.lstrip().startswith(b"<"):  # A proxy's HTML page says nothing useful.
        document = body.decode(errors="replace")
    return reported(server, document, status)


def reported(server: Server, document: object, status: int | None = None) -> ModelError:
    """The error that a server described, in a response or, without a status, inside its stream."""
    error = _unwrap(document)
    said = as_text(error.get("message")) or as_text(error.get("detail"))
    words = f"{as_text(error.get('type'))} {as_text(error.get('code'))} {said}"[:SEARCHED_CHARS].lower()
    kind = status or as_count(error.get("code")) or 500
    if kind == 402 or _QUOTA.search(words):
        return Fault.QUOTA.at(server, said, status)
    # Servers report these two under many statuses, but a rate limit speaks of too many tokens as well.
    if kind != 429 and (kind == 413 or _OVERFLOW.search(words)):
        return _overflow(server, said, as_count(error.get("n_ctx")))
    if kind != 429 and _NO_TOOLS.search(words):
        return _no_tools(server, said)
    return _fault(kind, words).at(server, said, status)


def _unwrap(document: object) -> dict[str, object]:
    outer = next(iter(as_objects(document)), document)
    error = as_object(outer).get("error") or outer
    return {"message": error, **as_object(outer)} if isinstance(error, str) else as_object(error)


def _fault(status: int, words: str) -> Fault:
    if _KEY.search(words):
        return Fault.AUTH
    if status in (400, 404, 422, 500) and _NO_MODEL.search(words):
        return Fault.UNKNOWN_MODEL
    if status in (400, 422) and re.search("max_(completion_)?tokens", words):
        return Fault.MAX_TOKENS
    return _BY_STATUS.get(status) or _BY_CLASS.get(status // 100, Fault.SERVER_ERROR)


def _overflow(server: Server, said: str, window: int | None) -> Overflow:
    if not window and (named := _WINDOW.search(said[:SEARCHED_CHARS].lower())):
        window = int(named[1])
    size = f" of {window:,} tokens" if window else ""
    return Overflow(
        f"The prompt does not fit the window{size} of the model server at {server.address}. "
        "Lower KAIRO_CONTEXT_TOKENS, or give the server a larger window.",
        window=window or None,
        quote=_quote(server, said),
    )


def _no_tools(server: Server, said: str) -> ModelError:
    return ModelError(
        f"The model server at {server.address} does not accept tools. Start it with tool calling on "
        "(llama.cpp: --jinja; vLLM: --enable-auto-tool-choice and --tool-call-parser), "
        "or set KAIRO_MODEL_TOOLS=off.",
        code="tools_unsupported",
        quote=_quote(server, said),
    )


def _quote(server: Server, said: str) -> str:
    """One printable line. It is redacted before it is cut, or half a key could be left."""
    line = " ".join(clean(server.redact(said))[:SEARCHED_CHARS].split())
    line = "".join(filter(str.isprintable, line))
    return line if len(line) <= QUOTE_CHARS else f"{line[:QUOTE_CHARS]}…"
