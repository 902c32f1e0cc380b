"""Who may write what. Authority is precedence; it is not confidence."""

from frames.rules.vocabulary import Dimension, Kind, Source

AUTHORITY = {
    Source.GENERATED_SELF_REPORT: 10,
    Source.RETRIEVED_HISTORY: 20,
    Source.MODEL_REASONING: 25,
    Source.APPRAISAL_REDUCER: 45,
    Source.PRESENT_USER_EVENT: 60,
    Source.DURABLE_STATE: 75,
    Source.VALIDATED_SELF_AUTHORSHIP: 78,
    Source.TOOL_OBSERVATION: 80,
    Source.INTERNAL_OBSERVATION: 85,
    Source.SYSTEM: 100,
}

DIMENSION_OF = {
    Kind.BELIEF: Dimension.BELIEFS,
    Kind.CONCLUSION: Dimension.BELIEFS,
    Kind.STANCE: Dimension.BELIEFS,
    Kind.PREFERENCE: Dimension.PREFERENCES,
    Kind.INTENTION: Dimension.INTENTIONS,
    Kind.GOAL: Dimension.GOALS,
    Kind.RELATIONAL_COMMITMENT: Dimension.RELATIONSHIPS,
    Kind.IDENTITY_SELF_MODEL: Dimension.IDENTITY,
    Kind.METACOGNITIVE: Dimension.METACOGNITION,
    Kind.PHENOMENAL_SELF_REPORT: Dimension.METACOGNITION,
    Kind.UNCERTAINTY: Dimension.UNCERTAINTIES,
}

WRITABLE: dict[Source, set[Dimension]] = {
    Source.GENERATED_SELF_REPORT: set(),
    Source.RETRIEVED_HISTORY: {Dimension.ACTIVE_MEMORIES, Dimension.ATTENTION, Dimension.UNCERTAINTIES},
    Source.MODEL_REASONING: {
        Dimension.ATTENTION,
        Dimension.EXPECTATIONS,
        Dimension.UNCERTAINTIES,
        Dimension.INTENTIONS,
        Dimension.METACOGNITION,
    },
    Source.APPRAISAL_REDUCER: {
        Dimension.AFFECT,
        Dimension.ATTENTION,
        Dimension.EXPECTATIONS,
        Dimension.METACOGNITION,
    },
    Source.PRESENT_USER_EVENT: {
        Dimension.ATTENTION,
        Dimension.GOALS,
        Dimension.INTENTIONS,
        Dimension.PREFERENCES,
        Dimension.RELATIONSHIPS,
    },
    Source.DURABLE_STATE: set(),
    Source.VALIDATED_SELF_AUTHORSHIP: {*DIMENSION_OF.values(), Dimension.WILL},
    Source.TOOL_OBSERVATION: {
        Dimension.ACTIONS,
        Dimension.EXPECTATIONS,
        Dimension.UNCERTAINTIES,
        Dimension.ATTENTION,
    },
    Source.INTERNAL_OBSERVATION: {Dimension.ACTIONS, Dimension.METACOGNITION, Dimension.WILL},
    Source.SYSTEM: set(Dimension),
}
