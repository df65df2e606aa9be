"""`sokuri spell`."""

import typer

app = typer.Typer(
    help="Correct chat files; train and evaluate spelling models.", no_args_is_help=True
)
