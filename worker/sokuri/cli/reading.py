"""How commands read files: shared options, a progress bar, and what happens to a bad row.

@app.command()
@reads_files(keep_going=True)
def classify(file: InputFile, reader: Reader) -> None:
    for batch in reader.batches(file, Sms):
        ...
"""

from __future__ import annotations

import functools
import inspect
import sys
import time
from collections.abc import Callable, Generator, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, closing
from dataclasses import asdict, dataclass, field
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, TypeVar

import typer

from sokuri.cli.printing import printable
from sokuri.errors import SokuriError

if TYPE_CHECKING:
    from sokuri.files.columns import Columns
    from sokuri.files.rows import Row
    from sokuri.files.source import Source
    from sokuri_schemas import Label, Message

R = TypeVar("R", bound="Message | Label")
T = TypeVar("T")
Paths = Path | str | Sequence[Path | str]

_HELP = "JSON Lines, CSV, .xlsx, text, a chat export or subtitles; gzipped or not; - for stdin."
InputFile = Annotated[Path, typer.Argument(metavar="FILE", help=_HELP)]
InputFiles = Annotated[list[Path], typer.Argument(metavar="FILE...", help=_HELP)]

_BAR_AFTER_SECONDS = 1.0


class Format(StrEnum):
    JSONL = "jsonl"
    JSON = "json"
    CSV = "csv"
    TSV = "tsv"
    TEXT = "text"


class Encoding(StrEnum):
    UTF_8 = "utf-8"
    CP949 = "cp949"
    UTF_16_LE = "utf-16-le"
    UTF_16_BE = "utf-16-be"


@dataclass
class Reader:
    """Reads one file or several in turn. Every method streams, and `-` is standard input.

    A bad row raises SokuriError. With `keep_going` it is named on stderr and left out instead,
    and `finish` raises. `columns` maps a field to a column's name, number or dotted JSON path.
    """

    keep_going: bool = False
    columns: Mapping[str, str] = field(default_factory=dict)
    format: str | None = None
    encoding: str | None = None
    bad_rows: int = field(default=0, init=False)
    _bars: ExitStack = field(default_factory=ExitStack, init=False, repr=False)

    def batches(self, paths: Paths, record: type[R]) -> Iterator[list[R]]:
        """`Sms`, `Label`, `Chat` or `Correction` records, a few thousand at a time.

        A missing id is the row's ordinal, and a missing conversation is named after the file.
        """
        return (records for records, _ in self._decoded(paths, record))

    def records(self, paths: Paths, record: type[R]) -> list[R]:
        """All of `batches` in one list."""
        return [one for batch in self.batches(paths, record) for one in batch]

    def kafka_records(
        self, paths: Paths, record: type[Message | Label]
    ) -> Iterator[list[tuple[bytes | None, bytes]]]:
        """Batches of (key, value) to produce. Only a chat has a key: its conversation."""
        from sokuri.files.records import as_kafka_record

        for records, values in self._decoded(paths, record):
            yield list(map(as_kafka_record, records, values))

    def rows(
        self,
        paths: Paths,
        required: Sequence[str],
        optional: Sequence[str] = (),
        *,
        header_optional: bool = False,
    ) -> Iterator[Row]:
        """Dicts with the fields under these names, and the file's other columns under theirs.

        Required fields are strings. An optional one is a string from a table (left out if the
        cell is empty) and any value from JSON. With `header_optional`, a table with no header has
        the fields in the order given. `raise row.error("cause")` names a row's file and line.
        """
        from sokuri.files.records import read_rows

        wanted = self._wanted(required, optional, header_optional)
        return self._each(paths, lambda source: read_rows(source, wanted, self.format, self._bad))

    def lines(self, paths: Paths) -> Iterator[str]:
        """The lines of plain text, stripped, without the blank ones."""
        from sokuri.files.records import read_lines

        return self._each(paths, lambda source: read_lines(source, self._bad))

    def finish(self) -> None:
        """Raises if rows were left out. `reads_files` calls it after the command."""
        if self.bad_rows:
            rows = "1 row was" if self.bad_rows == 1 else f"{self.bad_rows:,} rows were"
            raise SokuriError(f"{rows} left out; each is named above")

    def _decoded(self, paths: Paths, record: type[R]) -> Iterator[tuple[list[R], list[bytes]]]:
        from sokuri.files.records import fields_of, read_records

        wanted = self._wanted(*fields_of(record))
        return self._each(
            paths, lambda source: read_records(source, record, wanted, self.format, self._bad)
        )

    def _wanted(
        self, required: Sequence[str], optional: Sequence[str], header_optional: bool = False
    ) -> Columns:
        from sokuri.files.columns import Columns

        return Columns(required, optional, self.columns, _names_in_settings(), header_optional)

    def _each(self, paths: Paths, read: Callable[[Source], Iterator[T]]) -> Iterator[T]:
        from sokuri.files.source import open_source

        # A streaming command's table is its own sign of progress, and a bar would tear it.
        has_bar = sys.stderr.isatty() and not (self.keep_going and sys.stdout.isatty())
        for path in [paths] if isinstance(paths, Path | str) else paths:
            with open_source(path, self.encoding) as source:
                items = read(source)
                if has_bar:
                    items = self._bars.enter_context(closing(_with_bar(source, items)))
                yield from items

    def _bad(self, error: SokuriError) -> None:
        if not self.keep_going:
            raise error
        self.bad_rows += 1
        print(f"sokuri: {printable(str(error))}", file=sys.stderr)


def _names_in_settings() -> dict[str, str]:
    from sokuri.settings import load_settings

    fields = asdict(load_settings().fields)
    return {name: path for name, path in fields.items() if isinstance(path, str)}


def _with_bar(source: Source, items: Iterable[T]) -> Generator[T, None, None]:
    from rich import progress
    from rich.console import Console

    bar = progress.Progress(
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.DownloadColumn(),
        progress.TimeRemainingColumn(),
        console=Console(stderr=True),
        transient=True,
        redirect_stdout=False,
    )
    due = time.monotonic() + _BAR_AFTER_SECONDS
    with ExitStack() as shown:
        for item in items:
            yield item
            if time.monotonic() >= due:
                due = time.monotonic() + 0.1
                if not bar.task_ids:
                    bar.add_task(printable(Path(source.name).name), total=source.size)
                    shown.enter_context(bar)
                bar.update(bar.task_ids[0], completed=source.position)


def _reader_from_options(
    text_column: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="The text's column: a name, number or JSON path (a.b)."),
    ] = None,
    label_column: Annotated[
        str | None, typer.Option(metavar="NAME", help="The label's column.")
    ] = None,
    column: Annotated[
        list[str] | None,
        typer.Option(metavar="FIELD=NAME", help="Any other field's column; may be repeated."),
    ] = None,
    input_format: Annotated[
        Format | None, typer.Option(help="Found from the content unless given.")
    ] = None,
    encoding: Annotated[
        Encoding | None, typer.Option(help="Found from the content unless given.")
    ] = None,
) -> Reader:
    from sokuri.files.columns import FIELDS

    chosen = {"text": text_column, "label": label_column}
    for pair in column or []:
        wanted, _, name = pair.partition("=")
        if wanted not in FIELDS or not name:
            raise SokuriError(f"--column takes FIELD=NAME; the fields are {', '.join(FIELDS)}")
        chosen[wanted] = name
    columns = {wanted: name for wanted, name in chosen.items() if name}
    return Reader(columns=columns, format=input_format, encoding=encoding)


def reads_files(
    *, keep_going: bool = False, labels: bool = False
) -> Callable[[Callable[..., None]], Callable[..., None]]:
    """Replaces a command's `reader` parameter with the options that make one.

    Streaming commands `keep_going` past bad rows and fail at the end; training stops at the first.
    `labels` adds `--label-column`.
    """

    def decorate(command: Callable[..., None]) -> Callable[..., None]:
        options = dict(inspect.signature(_reader_from_options, eval_str=True).parameters)
        if not labels:
            del options["label_column"]
        own = dict(inspect.signature(command, eval_str=True).parameters)
        del own["reader"]

        @functools.wraps(command)
        def run(**arguments: Any) -> None:
            reader = _reader_from_options(**{name: arguments.pop(name) for name in options})
            reader.keep_going = keep_going
            with reader._bars:  # an error must not leave a bar on the screen
                command(reader=reader, **arguments)
            reader.finish()

        parameters = [p.replace(kind=p.KEYWORD_ONLY) for p in (own | options).values()]
        run.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
        run.__annotations__ = {p.name: p.annotation for p in parameters}
        return run

    return decorate
