"""Gathers the commands, and turns expected errors into one line and a non-zero exit."""

import os
import sys
from typing import Annotated

import typer

from sokuri.cli import check, dead, model, pairs, review, spam, spell, topics, worker
from sokuri.errors import SokuriError

app = typer.Typer(
    help="Filter spam, correct spelling and mine query/response pairs in Korean messages.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,  # its tracebacks show local variables, which hold messages
    rich_markup_mode=None,
)
for command in (worker.demo, worker.worker, topics.send, topics.tail, check.check, review.review):
    app.command()(command)
app.add_typer(spam.app, name="spam")
app.add_typer(spell.app, name="spell")
app.add_typer(pairs.app, name="pairs")
app.add_typer(model.app, name="model")
app.add_typer(dead.app, name="dead")


def _print_version(is_wanted: bool) -> None:
    if is_wanted:
        from importlib.metadata import version

        print(f"sokuri {version('sokuri')}")
        raise typer.Exit


@app.callback()
def options(
    config: Annotated[
        str | None, typer.Option(metavar="FILE", help="Settings file. Default: sokuri.toml.")
    ] = None,
    brokers: Annotated[str | None, typer.Option(metavar="HOST:PORT", help="Kafka.")] = None,
    redis_url: Annotated[str | None, typer.Option(metavar="URL", help="Redis.")] = None,
    namespace: Annotated[
        str | None, typer.Option(metavar="NAME", help="Prefixes topics, groups and Redis keys.")
    ] = None,
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Print the version.")
    ] = False,
) -> None:
    """A flag stands in for its variable, so every command sees it."""
    flags = {
        "SOKURI_CONFIG": config,
        "SOKURI_KAFKA__BROKERS": brokers,
        "SOKURI_REDIS__URL": redis_url,
        "SOKURI_NAMESPACE": namespace,
    }
    os.environ.update({variable: value for variable, value in flags.items() if value is not None})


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
