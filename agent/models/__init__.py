from agent.accounts.models import Account, Token
from agent.background.models import Job
from agent.completions.models import Completion
from agent.doctor.models import Checkup
from agent.documents.models import Document
from agent.erasure.models import PendingErasure
from agent.imports.models import Import, Offer
from agent.journal.models import JournalEntry
from agent.microcycle.models import BackgroundFrame, Clock, Integrator
from agent.models.calls import Call, CallResult, HistoryBlock
from agent.models.conversations import Message, Session, Turn, Workspace
from agent.models.outbox import Delivery
from agent.models.personas import Connection, PersonaSettings
from agent.models.standing import StandingMemory
from agent.selfmodel.models import Artifact, Exposure
from agent.toolservers.models import Approval, ToolServer
from agent.will.models import DirectionVersion

__all__ = [
    "Account",
    "Approval",
    "Artifact",
    "BackgroundFrame",
    "Call",
    "CallResult",
    "Checkup",
    "Clock",
    "Completion",
    "Connection",
    "Delivery",
    "DirectionVersion",
    "Document",
    "Exposure",
    "HistoryBlock",
    "Import",
    "Integrator",
    "Job",
    "JournalEntry",
    "Message",
    "Offer",
    "PendingErasure",
    "PersonaSettings",
    "Session",
    "StandingMemory",
    "Token",
    "ToolServer",
    "Turn",
    "Workspace",
]
