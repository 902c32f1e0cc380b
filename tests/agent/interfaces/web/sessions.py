from agent.models.conversations import Role
from agent.services.deliveries import worker
from agent.sessions.actions import add_message, open_session
from kairo_core.ledger.book import ledger


def long_session(persona, count):
    """A session of the messages "said 0", "said 1" and so on, and those messages."""
    session, messages = open_session(persona, title=f"{count} messages"), []
    with ledger(persona) as book:
        for number in range(count):
            role = Role.ASSISTANT if number % 2 else Role.USER
            session.leaf = add_message(book, session, session.leaf, role, f"said {number}")
            messages.append(session.leaf)
    session.save()
    return session, messages


def deliver_all():
    """Does the worker's part, for a test that runs none."""
    while worker.drain():
        pass
