"""`sokuri pairs`."""

import typer

app = typer.Typer(
    help="Mine query/response pairs; train and evaluate pair models.", no_args_is_help=True
)
