"""The option that sends a command's heavy work to a Dask cluster. Pass its value to `regild.parallel.on_cluster`."""

from typing import Annotated

import typer

SchedulerOption = Annotated[
    str | None,
    typer.Option(metavar="ADDRESS", help="Extract, encode and predict on this Dask cluster: tcp://HOST:PORT."),
]
