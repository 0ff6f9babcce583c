"""Errors that a user can act on. The command prints them without a traceback."""

import importlib
from types import ModuleType


class RegildError(Exception):
    """The message names the cause and the remedy."""


class InputError(RegildError, ValueError):
    """A file, option or argument cannot be used as given."""


class ProjectError(RegildError):
    """A project cannot be created, opened or written."""


def import_extra(module: str, extra: str) -> ModuleType:
    """Import an optional dependency, or say which extra provides it."""
    try:
        return importlib.import_module(module)
    except ImportError as error:
        raise RegildError(
            f"This needs {module}, from regild's '{extra}' extra. In regild's folder, run: pip install '.[{extra}]'"
        ) from error
