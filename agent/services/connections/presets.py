"""Where well-known servers usually are. A preset only fills in the form, and contacts nothing."""

from typing import NamedTuple

from agent.models import Connection

HOSTED_WINDOW = 32_768
HOSTED = "Your messages, and the memories recalled for them, are sent to this service."


class Preset(NamedTuple):
    name: str
    url: str
    window: int
    advice: str
    limit_parameter: str = Connection.LimitParameter.MAX_TOKENS


PRESETS = (
    Preset(
        "Ollama",
        "http://localhost:11434/v1",
        4096,
        "Ollama silently drops what is past its own window. Raise that with OLLAMA_CONTEXT_LENGTH.",
    ),
    Preset(
        "llama.cpp",
        "http://localhost:8080/v1",
        4096,
        "Start it with --jinja for tools, and -c for the window.",
    ),
    Preset(
        "LM Studio", "http://localhost:1234/v1", 4096, "Start its local server, and load the model there."
    ),
    Preset(
        "vLLM", "http://localhost:8000/v1", 8192, "Tools need --enable-auto-tool-choice and a tool parser."
    ),
    Preset(
        "OpenAI",
        "https://api.openai.com/v1",
        HOSTED_WINDOW,
        HOSTED,
        Connection.LimitParameter.MAX_COMPLETION_TOKENS,
    ),
    Preset("Anthropic", "https://api.anthropic.com/v1", HOSTED_WINDOW, HOSTED),
    Preset("Gemini", "https://generativelanguage.googleapis.com/v1beta/openai", HOSTED_WINDOW, HOSTED),
    Preset("Mistral", "https://api.mistral.ai/v1", HOSTED_WINDOW, HOSTED),
    Preset("OpenRouter", "https://openrouter.ai/api/v1", HOSTED_WINDOW, HOSTED),
)
