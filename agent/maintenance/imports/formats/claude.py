"""Claude: a flat list of `chat_messages`, which all branches share."""

from itertools import pairwise

from agent.maintenance.imports.formats.fields import (
    BLANK,
    NOT_DIALOGUE,
    Json,
    blocks_text,
    keyword_of,
    list_of,
    name_of,
    words_of,
)
from agent.maintenance.imports.formats.times import time_of
from agent.maintenance.imports.formats.trees import tree_of
from agent.maintenance.imports.found import Conversation, Node, Unreadable
from agent.models.conversations import Role

ROLES = {"human": Role.USER, "user": Role.USER, "assistant": Role.ASSISTANT}
ROOT = "00000000-0000-4000-8000-000000000000"


def read(item: Json) -> Conversation:
    messages = item["chat_messages"]
    if not isinstance(messages, list) or not all(isinstance(message, dict) for message in messages):
        raise Unreadable("A Claude conversation has no list of `chat_messages`.")
    nodes = [_node(message, f"#{place}", item) for place, message in enumerate(messages)]
    known = {ROOT, *(node.id for node in nodes)}
    for before, node in pairwise(nodes):
        if node.parent not in known:
            node.parent = before.id
    return tree_of(
        "claude",
        nodes,
        named=item.get("uuid"),
        current=item.get("current_leaf_message_uuid"),
        title=item.get("name"),
        created=item.get("created_at"),
        updated=item.get("updated_at"),
    )


def _node(message: Json, place: str, conversation: Json) -> Node:
    uuid = name_of(message.get("uuid"))
    node = Node(uuid or place, name_of(message.get("parent_message_uuid")) or None, external_id=uuid)
    node.at, node.skipped = time_of(message.get("created_at")), NOT_DIALOGUE
    node.attachments = len(list_of(message.get("attachments"))) + len(list_of(message.get("files")))
    if role := ROLES.get(keyword_of(message.get("sender"))):
        blocks = list_of(message.get("content"))
        node.role, node.skipped = role, BLANK
        node.text = blocks_text(blocks, "text") if blocks else words_of(message.get("text"))
        if role == Role.ASSISTANT:
            node.model = name_of(message.get("model") or conversation.get("model"))
    return node
