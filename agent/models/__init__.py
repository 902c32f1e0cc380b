from agent.accounts.models import Account, Token
from agent.imports.models import Import, Offer
from agent.models.calls import Call, CallResult, HistoryBlock
from agent.models.conversations import Message, Session, Turn, Workspace
from agent.models.outbox import Delivery
from agent.models.personas import Connection, PersonaSettings
from agent.models.standing import StandingMemory

__all__ = [
    "Account",
    "Call",
    "CallResult",
    "Connection",
    "Delivery",
    "HistoryBlock",
    "Import",
    "Message",
    "Offer",
    "PersonaSettings",
    "Session",
    "StandingMemory",
    "Token",
    "Turn",
    "Workspace",
]
