"""Talks to an MCP server through the official SDK, which is slow to import: import this where it is needed."""

import json
import re
import shlex
import tempfile
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from pathlib import Path
from typing import Any, TextIO

import anyio
import httpx2
import mcp_types as types
from mcp import Client, StdioServerParameters, stdio_client
from mcp.client.streamable_http import streamable_http_client

from agent.models.toolservers import ToolServer
from agent.services.toolservers.errors import Unreachable
from kairo_core.errors import Refused
from kairo_core.limits import clean
from kairo_core.text.json_input import read_json

MOST_TOOLS = 500
MOST_PAGES = 50
DESCRIPTION_CHARS = 1000
RESULT_CHARS = 100_000
REASON_CHARS = 500
# Shorter values, such as "1", are settings, and hiding them would garble the text.
SHORTEST_SECRET = 8

_URL = re.compile(r"https?://\S+")


@asynccontextmanager
async def connected(server: ToolServer, complaints: TextIO) -> AsyncIterator[Client]:
    """`complaints` takes what a command writes to its standard error."""
    async with AsyncExitStack() as stack:
        if server.url:
            http = httpx2.AsyncClient(
                headers=server.secrets, timeout=httpx2.Timeout(server.timeout, read=None)
            )
            transport = streamable_http_client(server.url, http_client=await stack.enter_async_context(http))
        else:
            transport = stdio_client(_launch(server), complaints)
        yield await stack.enter_async_context(Client(transport, validate_tool_results=False))


def _launch(server: ToolServer) -> StdioServerParameters:
    program, *arguments = (
        str(Path(word).expanduser()) if word.startswith("~/") else word
        for word in shlex.split(server.command)
    )
    return StdioServerParameters(command=program, args=arguments, env=server.secrets)


def list_tools(server: ToolServer) -> list[dict[str, Any]]:
    """On a connection of its own, so that it tests all that a turn will need."""
    if server.locked:
        raise Unreachable(server.locked)
    with tempfile.TemporaryFile("w+", errors="replace") as complaints:
        try:
            return anyio.run(_listed, server, complaints)
        except Exception as error:
            # The SDK passes on whatever its transports raise.
            complaints.seek(0)
            last_words = without_secrets(server, complaints.read()).strip()[-REASON_CHARS:]
            reason = reason_for(server, error) + (f" It wrote: {last_words}" if last_words else "")
            raise Unreachable(clean(reason)) from None


async def _listed(server: ToolServer, complaints: TextIO) -> list[dict[str, Any]]:
    tools: dict[str, types.Tool] = {}
    with anyio.fail_after(server.timeout):
        async with connected(server, complaints) as client:
            cursor = None
            for _ in range(MOST_PAGES):
                page = await client.list_tools(cursor=cursor)
                tools.update((tool.name, tool) for tool in page.tools)
                if not (cursor := page.next_cursor):
                    break
    return [described for tool in list(tools.values())[:MOST_TOOLS] if (described := _described(tool))]


def _described(tool: types.Tool) -> dict[str, Any] | None:
    """`None` for one whose schema cannot be stored, which then costs no other tool."""
    description = (tool.description or "").strip()[:DESCRIPTION_CHARS]
    try:
        return dict(
            read_json(
                json.dumps({"name": tool.name, "description": description, "parameters": tool.input_schema})
            )
        )
    except Refused:
        return None


def text_of(result: types.CallToolResult) -> str:
    text = "\n".join(map(_block_text, result.content))
    if not text and result.structured_content is not None:
        text = json.dumps(result.structured_content, ensure_ascii=False)
    if len(text) > RESULT_CHARS:
        text = f"{text[:RESULT_CHARS]}\n[… {len(text) - RESULT_CHARS:,} more characters left out]"
    return clean(text) or "The tool gave no output."


def _block_text(block: types.ContentBlock) -> str:
    match block:
        case (
            types.TextContent(text=text)
            | types.EmbeddedResource(resource=types.TextResourceContents(text=text))
        ):
            return text
        case types.ResourceLink():
            return f"{block.name}: {block.uri}"
    return f"[{block.type} left out: Kairo reads only text]"


def reason_for(server: ToolServer, error: BaseException) -> str:
    while isinstance(error, BaseExceptionGroup):
        error = error.exceptions[0]
    if isinstance(error, TimeoutError):
        return f"It did not answer within {server.timeout} s."
    said = without_secrets(server, f"{type(error).__name__}: {error}")
    # A key may be anywhere in a URL, and a failed call's reason is kept in the turn's trace.
    return clean(_URL.sub("[address]", said)[:REASON_CHARS].rstrip(".: ") + ".")


def without_secrets(server: ToolServer, text: str) -> str:
    """A server may echo its key in an error. The last word of `Bearer KEY` is a secret by itself."""
    for value in server.secrets.values():
        for secret in (value, value.rpartition(" ")[2]):
            if len(secret) >= SHORTEST_SECRET:
                text = text.replace(secret, "[secret]")
    return text
