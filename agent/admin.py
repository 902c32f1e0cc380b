"""Django looks here. Importing each module of `agent.interfaces.admin` registers its lists."""

from importlib import import_module
from pkgutil import iter_modules

from agent.interfaces import admin

for module in iter_modules(admin.__path__):
    import_module(f"{admin.__name__}.{module.name}")
