"""`sokuri spam`."""

import typer

app = typer.Typer(
    help="Filter SMS files; train, teach and evaluate spam models.", no_args_is_help=True
)
