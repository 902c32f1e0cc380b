from agent.accounts.models import Account, Token
from agent.imports.models import Import, Suggestion
from agent.models.calls import Call, CallResult, HistoryBlock
from agent.models.conversations import Message, Session, Turn, Workspace
from agent.models.outbox import Delivery
from agent.models.personas import Connection, PersonaSettings

__all__ = [
    "Account",
    "Call",
    "CallResult",
    "Connection",
    "Delivery",
    "HistoryBlock",
    "Import",
    "Message",
    "PersonaSettings",
    "Session",
    "Suggestion",
    "Token",
    "Turn",
    "Workspace",
]
