"""The `regild` command."""

import atexit
import gc
import importlib
import logging
import os
import pkgutil
import sys
from typing import Annotated, Any

import typer
from typer.core import TyperGroup

from regild import progress
from regild.cli import commands, output
from regild.errors import RegildError

# Every command, as the help and the reference list them.
JOBS = {
    "Fix wrong labels": ("review", "auto-correct", "export", "demo"),
    "Judge a corpus": ("check", "find", "audit", "status", "report"),
    "Manage a project": ("init", "add", "labels", "ask", "detach", "backup"),
    "Work as a team": ("invite", "invitations", "revoke", "label-studio"),
    "Grow a classifier": ("predict", "save-classifier", "curve", "drift", "loop"),
    "Clean a crawl": ("duplicates", "uninformative", "purge"),
    "Compare methods": ("methods", "experiment"),
}


class _CommandsByJob(TyperGroup):
    def format_commands(self, ctx: Any, formatter: Any) -> None:
        width = max(map(len, self.commands))
        for job, names in JOBS.items():
            with formatter.section(job):
                # The list wraps a long summary, which Typer would cut short.
                rows = [(name.ljust(width), (self.commands[name].help or "").partition("\n")[0]) for name in names]
                formatter.write_dl(rows)


def build_app() -> typer.Typer:
    app = typer.Typer(
        cls=_CommandsByJob,
        no_args_is_help=True,
        add_completion=False,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,  # rendering the help with Rich would take longer than everything else together
    )

    @app.callback(context_settings={"help_option_names": ["-h", "--help"]})
    def regild(
        _version: Annotated[
            bool, typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version.")
        ] = False,
    ) -> None:
        """Find the wrong labels in a text corpus, fix them in the fewest reviews, and know how many remain."""

    for module in pkgutil.iter_modules(commands.__path__):
        importlib.import_module(f"{commands.__name__}.{module.name}").register(app)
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
