"""The closed sets of a frame. Their values are stored, so they only ever grow."""

from enum import StrEnum, auto


class Dimension(StrEnum):
    IDENTITY = auto()
    BELIEFS = auto()
    PREFERENCES = auto()
    RELATIONSHIPS = auto()
    GOALS = auto()
    WILL = auto()
    AFFECT = auto()
    ATTENTION = auto()
    INTENTIONS = auto()
    EXPECTATIONS = auto()
    UNCERTAINTIES = auto()
    ACTIONS = auto()
    METACOGNITION = auto()
    ACTIVE_MEMORIES = auto()


DURABLE = frozenset(
    {
        Dimension.IDENTITY,
        Dimension.BELIEFS,
        Dimension.PREFERENCES,
        Dimension.RELATIONSHIPS,
        Dimension.GOALS,
        Dimension.WILL,
    }
)


class Source(StrEnum):
    """Who proposes. The caller's code path picks it; nothing that a model writes can."""

    GENERATED_SELF_REPORT = auto()
    RETRIEVED_HISTORY = auto()
    MODEL_REASONING = auto()
    APPRAISAL_REDUCER = auto()
    PRESENT_USER_EVENT = auto()
    DURABLE_STATE = auto()
    VALIDATED_SELF_AUTHORSHIP = auto()
    TOOL_OBSERVATION = auto()
    INTERNAL_OBSERVATION = auto()
    SYSTEM = auto()


class Persistence(StrEnum):
    TURN = auto()
    SESSION = auto()
    WORKSPACE = auto()
    GLOBAL = auto()


class Kind(StrEnum):
    """What the model may author."""

    BELIEF = auto()
    CONCLUSION = auto()
    STANCE = auto()
    PREFERENCE = auto()
    INTENTION = auto()
    GOAL = auto()
    RELATIONAL_COMMITMENT = auto()
    IDENTITY_SELF_MODEL = auto()
    METACOGNITIVE = auto()
    PHENOMENAL_SELF_REPORT = auto()
    UNCERTAINTY = auto()


class Support(StrEnum):
    """Where the resolver found a quote."""

    USER_STATED = auto()
    TOOL_OBSERVED = auto()
    RECALLED = auto()
    # In the result of an outside tool that the operator does not vouch for.
    UNTRUSTED = auto()
    SELF_ONLY = auto()
    UNRESOLVED = auto()


STRENGTH = {
    Support.USER_STATED: 5,
    Support.TOOL_OBSERVED: 4,
    Support.RECALLED: 3,
    Support.UNTRUSTED: 2,
    Support.SELF_ONLY: 1,
    Support.UNRESOLVED: 0,
}


class Keeping(StrEnum):
    """How much of a turn may be kept: an ordinary one, an off-record persona's, a temporary chat's."""

    ALL = auto()
    AUTHORED = auto()
    NOTHING = auto()


class Decision(StrEnum):
    APPLIED = auto()
    NO_CHANGE = auto()
    REJECTED = auto()
    DEMOTED = auto()
    CONFLICT = auto()
    EVICTED = auto()
    COMMITTED = auto()
    DISCARDED = auto()
    REMEDIATED = auto()


class Reason(StrEnum):
    ESTABLISHED = auto()
    REVISED = auto()
    RETRACTED = auto()
    DAMPED = auto()
    UNDONE = auto()
    REDONE = auto()

    SAME_VALUE = auto()
    IMMATERIAL = auto()
    NOTHING_TO_RETRACT = auto()

    PROTECTED_DIMENSION = auto()
    FOLLOW_UP_ONLY = auto()
    NO_CAUSE = auto()
    OUT_OF_SCOPE = auto()
    STALE_REVISION = auto()
    OUTRANKED = auto()
    OWNER_CORRECTED = auto()
    INVALID_KEY = auto()
    INVALID_VALUE = auto()
    VALUE_TOO_LONG = auto()
    UNRESOLVED_QUOTE = auto()
    STANCE_DISABLED = auto()
    UNSUPPORTED_RETRACTION = auto()

    NEEDS_EVIDENCE = auto()
    UNTRUSTED_TOOL = auto()
    OUTSIDE_CONTENT = auto()

    HIGHER_AUTHORITY = auto()
    LATER_CAUSE = auto()

    DECAYED = auto()
    SESSION_IDLE = auto()
    ACTIVE_MEMORY_CAP = auto()
    DURABLE_CAP = auto()
    FIELD_CAP = auto()

    TURN_ACCEPTED = auto()
    BRANCH_CHANGED = auto()
    TURN_FAILED = auto()
    TURN_CANCELLED = auto()
    LEASE_EXPIRED = auto()
    OWNER_CORRECTION = auto()


FOLLOWS_A_BRANCH = (Reason.UNDONE, Reason.REDONE)
