import gzip
import json
from contextlib import suppress
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sokuri.errors import SokuriError
from sokuri_schemas import Chat, Label
from tests.support.files import read, rows

SAMPLES = [path.read_bytes() for path in sorted(Path(__file__).with_name("exports").iterdir())] + [
    sample.encode()
    for sample in (
        'sep=;\n날짜;시간;내용;분류\n3/14/24;오후 3:07;"가;\n나";ham\n45365.5;;다;loan\n',
        '[{"body": "가", "label": 1, "x": [1, {"y": null}]},\n "나"]',
        '{"내용": "가\\ud83d", "label": "ham"}\n{"내용": "나", "id": 1e400}\n',
        "몇일\t며칠\n왠일\t웬일\n",
    )
]
SAMPLES += [gzip.compress(SAMPLES[0], mtime=0), SAMPLES[-4].decode().encode("utf-16")]
SCRAPS = [*(bytes([byte]) for byte in b'\n\r\t",;[]{}<>:\\\0\xff9 '), b"", b"9" * 30]


@st.composite
def damaged(draw):
    content = draw(st.sampled_from(SAMPLES))
    for _ in range(draw(st.integers(1, 4))):
        start = draw(st.integers(0, len(content)))
        end = start + draw(st.sampled_from([0, 1, 3, 20, 1000]))
        content = content[:start] + draw(st.sampled_from(SCRAPS)) + content[end:]
    return content


@settings(derandomize=True, deadline=None, max_examples=300)
@given(damaged() | st.binary(), st.sampled_from(["a", "a.csv", "a.json"]))
def test_a_damaged_file_gives_sound_records_or_a_named_error(content, name):
    with suppress(SokuriError):
        for chat in read(content, name, Chat, keep_going=True):
            assert chat.text.encode().decode() == chat.text and chat.id is not None
            assert b"\n" not in bytes(chat.message)
            assert isinstance(json.loads(bytes(chat.message)), dict)
    with suppress(SokuriError):
        assert all(label.label != "" for label in read(content, name, Label, keep_going=True))
    with suppress(SokuriError):
        found = rows(content, name, ["wrong", "right"], header_optional=True, keep_going=True)
        assert all(row["wrong"].encode() and row["right"].encode() for row in found)


@pytest.mark.parametrize("name", ["a", "a.csv", "a.jsonl", "a.json"])
@pytest.mark.parametrize("content", ["", "\n \n", "\ufeff"])
def test_an_empty_file_has_no_rows(content, name):
    assert read(content, name) == []
