"""Who does each kind of job. A handler takes a `Work` and returns a `Progress`, both in `work`.

A handler may be stopped at any model call and run again, so it writes only after the model has answered.
They are named by path, so that a module can both queue a job and handle it.
"""

PROCESS = "process"
PROCESS_IMPORTED = "process_imported"
SUMMARISE = "summarise"
NARRATE = "narrate"
REFLECT = "reflect"

HANDLERS: dict[str, str] = {
    PROCESS: "agent.background.consolidating.process",
    PROCESS_IMPORTED: "agent.background.consolidating.process",
    SUMMARISE: "agent.background.consolidating.summarise",
    NARRATE: "agent.background.consolidating.narrate",
    REFLECT: "agent.will.reflecting.reflect",
}
