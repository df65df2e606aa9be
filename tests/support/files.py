"""Reads made-up files the way commands do."""

import tempfile
from pathlib import Path

from sokuri.cli.reading import Reader
from sokuri_schemas import Sms


def saved(folder, content, name):
    path = Path(folder) / name
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


def read(content, name="a.csv", record=Sms, **options):
    with tempfile.TemporaryDirectory() as folder:
        return Reader(**options).records(saved(folder, content, name), record)


def texts(content, name="a.csv", **options):
    return [record.text for record in read(content, name, **options)]


def rows(content, name, required, optional=(), header_optional=False, **options):
    with tempfile.TemporaryDirectory() as folder:
        path = saved(folder, content, name)
        return list(
            Reader(**options).rows(path, required, optional, header_optional=header_optional)
        )
