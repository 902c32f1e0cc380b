import openai
import pytest

from agent.services.accounts.tokens import issue_token
from tests.agent.interfaces.web.conftest import site  # noqa: F401
from tests.model_server import says


class Thread:
    """A chat in some client, which resends all of its history."""

    def __init__(self, sdk, model, *messages, slug="kairo"):
        self.sdk, self.model, self.messages, self.slug = sdk, model, list(messages), slug

    def say(self, text, answer="Noted.", **options):
        self.model.script(says(answer))
        self.messages.append({"role": "user", "content": text})
        return self.send(**options)

    def send(self, **options):
        self.reply = self.sdk.chat.completions.create(model=self.slug, messages=self.messages, **options)
        self.messages.append(self.reply.choices[0].message.model_dump())
        return self.reply.kairo["session"]

    @property
    def shown(self):
        """The messages that the model got after the system's, without the tail."""
        return [m["content"].split("\n\n<kairo:time>")[0] for m in self.model.requests[-1]["messages"][1:]]


@pytest.fixture
def sdk(site, user):  # noqa: F811
    with openai.OpenAI(base_url=f"{site}/v1", api_key=issue_token(user)) as client:
        yield client


@pytest.fixture
def thread(sdk, model):
    return lambda *messages, **options: Thread(sdk, model, *messages, **options)
