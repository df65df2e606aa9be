"""`sokuri model`."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from sokuri.cli.printing import print_report
from sokuri.errors import SokuriError

if TYPE_CHECKING:
    from sokuri.store.checkpoints import Checkpoints

app = typer.Typer(
    help="List, replace, back up and roll back the models in Redis.", no_args_is_help=True
)

_KINDS = "spam, spell or pairs."
Kind = Annotated[str, typer.Argument(help=_KINDS)]


@contextmanager
def _checkpoints(kind: str) -> Iterator["Checkpoints"]:
    from sokuri.settings import load_settings
    from sokuri.store.checkpoints import Checkpoints
    from sokuri.store.connection import connected
    from sokuri.store.kinds import require_kind

    settings = load_settings()
    with connected(settings.redis) as client:
        yield Checkpoints(client, settings, require_kind(kind))


@app.command("list")
def list_versions(kind: Annotated[str | None, typer.Argument(help=_KINDS)] = None) -> None:
    """Show the kept versions, newest first. Workers use the one marked *."""
    from sokuri.store.kinds import KINDS

    rows = []
    for name in [kind] if kind else KINDS:
        with _checkpoints(name) as store:
            for index, one in enumerate(store.history().checkpoints):
                saved = datetime.fromtimestamp(one.saved_at).astimezone().isoformat(" ", "seconds")
                mark, megabytes = "" if index else "*", f"{one.size / 1e6:.1f}"
                rows.append((mark, one.version, saved, one.origin, megabytes, one.labels.offset))
    if rows:
        print_report(["", "version", "saved", "origin", "MB", "label offset"], rows)
    else:
        print("Redis holds no model. A worker's first start, or `sokuri model push`, stores one.")


@app.command()
def push(
    file: Annotated[Path | None, typer.Argument(help="A model of any kind.")] = None,
    starter: Annotated[
        str | None, typer.Option(metavar="KIND", help="Push the starter of this kind instead.")
    ] = None,
) -> None:
    """Make running workers swap to a model. A spam model then learns the retained labels."""
    from sokuri.store.kinds import load_any, model_type

    if file and not starter:
        model = load_any(file)
    elif starter and not file:
        model = model_type(starter).starter()
    else:
        raise SokuriError("name a model file, or --starter spam, spell or pairs")
    with _checkpoints(model.kind) as store:
        store.update(lambda history: history.pushed(model.version, len(model.to_bytes())), model)
    print(f"Pushed {model.version}.")


@app.command()
def pull(
    kind: Kind,
    out: Annotated[Path, typer.Option(help="The file to write.")],
    version: Annotated[str | None, typer.Option(help="Default: the one in use.")] = None,
) -> None:
    """Copy a model from Redis to a file, as a backup or for the file commands."""
    from sokuri.store.kinds import model_type

    with _checkpoints(kind) as store:
        kept = [checkpoint.version for checkpoint in store.history().checkpoints]
        if not kept or (version and version not in kept):
            raise SokuriError(
                f"Redis holds no {version or f'{kind} model'}; see `sokuri model list`"
            )
        model = model_type(kind).from_bytes(store.file(version or kept[0]))
    model.save(out)
    print(f"Wrote {model.version} to {out}.")


@app.command()
def rollback(
    kind: Kind,
    to: Annotated[
        str | None, typer.Option(metavar="VERSION", help="Default: the one before.")
    ] = None,
) -> None:
    """Go back to an earlier version. Later ones are dropped, and their labels stay unlearned."""
    from sokuri.store.history import History
    from sokuri.store.kinds import model_type

    with _checkpoints(kind) as store:

        def roll_back(history: History) -> History:
            earlier = history.rolled_back(to)
            model_type(kind).from_bytes(store.file(earlier.checkpoints[0].version))  # is it whole?
            return earlier

        print(f"Rolled back to {store.update(roll_back).checkpoints[0].version}.")
