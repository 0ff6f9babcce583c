"""The `regild` command."""

import atexit
import gc
import importlib
import logging
import os
import pkgutil
import sys
from typing import Annotated

import typer

from regild import progress
from regild.cli import commands, output
from regild.errors import RegildError

# The help lists these first, in the order of a project's life.
_FIRST = ("demo", "check", "find", "review", "auto_correct", "init", "status", "export", "predict", "report")


def build_app() -> typer.Typer:
    # Plain help: rendering it with Rich would take longer than everything else together.
    app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)

    @app.callback(context_settings={"help_option_names": ["-h", "--help"]})
    def regild(
        _version: Annotated[
            bool, typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version.")
        ] = False,
    ) -> None:
        """Find the wrong labels in a text corpus, fix them in the fewest reviews, and know how many remain."""

    names = {module.name for module in pkgutil.iter_modules(commands.__path__)}
    for name in [*(name for name in _FIRST if name in names), *sorted(names.difference(_FIRST))]:
        importlib.import_module(f"{commands.__name__}.{name}").register(app)
    for command in app.registered_commands:  # the list of commands wraps these, and would cut a docstring short
        command.short_help = (command.callback.__doc__ or "").partition("\n")[0]
    return app


def main(arguments: list[str] | None = None) -> None:
    # Searching modules and items for cycles, above all at exit, would take a sixth of a short command's time.
    gc.set_threshold(20_000)
    atexit.register(gc.freeze)
    output.accept_any_text()
    notes = output.NoteHandler()
    logging.getLogger("regild").addHandler(notes)
    try:
        with progress.shown_by(output.show_step):
            build_app()(arguments, prog_name="regild")
    except BrokenPipeError:  # the reader, such as `head`, has had enough
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except RegildError as error:
        output.fail(str(error))
    except OSError as error:
        place = f"{error.filename}: " if error.filename else ""
        output.fail(f"{place}{error.strerror or error}. Check the path, its permissions and the free space.")
    except MemoryError:
        output.fail("Out of memory. Close other programs or use a smaller corpus, then run the same command again.")
    finally:
        logging.getLogger("regild").removeHandler(notes)


def _show_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        typer.echo(f"regild {version('regild')}")
        raise typer.Exit
