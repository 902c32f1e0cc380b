"""Who does each kind of job. A handler takes a `Work` and returns a `Progress`, both in `work`.

A handler may be stopped at any model call and run again, so it writes only after the model has answered.
They are named by path, so that a module can both queue a job and handle it.
"""

HANDLERS: dict[str, str] = {
    "reflection": "agent.will.reflecting.reflect",
}
