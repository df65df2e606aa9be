"""Gathers the commands, and turns expected errors into one line and a non-zero exit."""

import os
import sys

import typer

from sokuri.cli import pairs, spam, spell
from sokuri.errors import SokuriError

app = typer.Typer(
    help="Filter spam, correct spelling and mine query/response pairs in Korean messages.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,  # its tracebacks show local variables, which hold messages
    rich_markup_mode=None,
)
app.add_typer(spam.app, name="spam")
app.add_typer(spell.app, name="spell")
app.add_typer(pairs.app, name="pairs")


def main() -> None:
    try:
        app()
    except BrokenPipeError:  # the reader has all it wants, as with `| head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except Exception as error:
        from sokuri_pipelines.model_file import BadModel

        if not isinstance(error, SokuriError | BadModel | OSError):
            raise
        sys.exit(f"sokuri: {error}")
