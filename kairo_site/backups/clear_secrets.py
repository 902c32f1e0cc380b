"""Kairo 0.1.0 stored its secrets in the clear. The backup before its upgrade must not keep them so."""

import json
import sqlite3

from kairo_core.db.sealed import PREFIX, seal

# As 0.1.0 names them. The migration that encrypts them keeps what is encrypted already.
COLUMNS = {"agent_connection": ("url", "key"), "agent_toolserver": ("url", "command", "secrets", "error")}


def seal_clear_secrets(copy: sqlite3.Connection) -> None:
    tables = {name for (name,) in copy.execute("SELECT name FROM sqlite_master")}
    for table in tables & COLUMNS.keys():
        for column in COLUMNS[table]:
            for key, stored in copy.execute(f'SELECT id, "{column}" FROM {table}').fetchall():
                if stored not in ("", "{}") and not stored.lstrip('"').startswith(PREFIX):
                    sealed = json.dumps(seal(stored)) if column == "secrets" else seal(stored)
                    copy.execute(f'UPDATE {table} SET "{column}" = ? WHERE id = ?', (sealed, key))
    if copy.in_transaction:
        copy.commit()
        copy.execute("VACUUM")
