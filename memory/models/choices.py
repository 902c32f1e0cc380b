from django.db import models


class Kind(models.TextChoices):
    CHECKPOINT = "checkpoint"
    VALUE = "value"
    NARRATIVE = "narrative"
    SUMMARY = "summary"
    BELIEF = "belief"
    GOAL = "goal"
    DRIVE = "drive"
    EPISODE = "episode"
    NOTE = "note"
    RELATIONSHIP = "relationship"
    ENTITY_MODEL = "entity_model"
    PLAYBOOK = "playbook"
    RAW = "raw"
    JOURNAL = "journal"
    CHAT = "chat", "Chat summary"


# A page of a document is stored as a row of `Memory`, so that one index serves both. It is not one of the
# persona's memories, and so it is no `Kind`: nothing can record, list, load or share it as one.
PAGE = "page"
# The two speakers that are not a person's name.
USER, ASSISTANT = "user", "assistant"


class Lasting(models.TextChoices):
    """Why a note is in the profile."""

    NEED = "need"
    INSTRUCTION = "instruction"
    # It takes back a need or an instruction.
    CHANGE = "change"


class Source(models.TextChoices):
    """How a memory came to be."""

    EXPERIENCE = "experience"
    TOLD = "told"
    INFERENCE = "inference"
    CONSOLIDATION = "consolidation"
    FRAME = "frame"
    SEED = "seed"
    IMPORT = "import"
    TRANSFER = "transfer"


class Actor(models.TextChoices):
    """Who made a decision about a memory."""

    PERSONA = "persona"
    OWNER = "owner"
    SYSTEM = "system"
    OUTSIDE = "outside"
