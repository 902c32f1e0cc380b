"""Django's PostgreSQL backend, with a pool that gets over a restart of the server at once."""

from typing import Any

from django.db.backends.postgresql import base
from psycopg import OperationalError
from psycopg_pool import ConnectionPool


class DatabaseWrapper(base.DatabaseWrapper):
    def get_new_connection(self, conn_params: dict[str, Any]) -> Any:
        """The pool's own check finds dead connections one by one, and sleeps twice as long after each."""
        taken = super().get_new_connection(conn_params)
        if pool := self.pool:
            try:
                ConnectionPool.check_connection(taken)
            except OperationalError:
                pool.drain()
                pool.putconn(taken)
                return super().get_new_connection(conn_params)
        return taken
