import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sokuri.errors import SokuriError
from sokuri.files import source
from sokuri_schemas import Chat, Label
from tests.support.files import read, rows, texts


def test_a_line_with_standard_names_is_untouched():
    line = b'{ "text" : "\\uac00", "price": 1.50 }'
    assert bytes(read(line, "a.jsonl")[0].message) == line


def test_blank_lines_change_no_id_and_bad_lines_keep_theirs(capsys):
    content = '\n{"text":"가"}\n  \n{"text":\n{"text":"나"}\n'
    assert [sms.id for sms in read(content, "a", keep_going=True)] == ["1", "3"]
    assert "a line 4: not JSON" in capsys.readouterr().err


def test_other_names_are_found_and_the_message_stays_as_written():
    line = '{"Body": "가", "room": 7, "user": "하늘"}'
    (chat,) = read(line, "a.jsonl", Chat)
    assert (chat.text, chat.conversation, chat.speaker) == ("가", "7", "하늘")
    assert bytes(chat.message) == line.encode()


def test_a_dotted_path_comes_from_an_option_or_the_settings(monkeypatch):
    line = '{"payload": {"sms": "가"}, "parts": [{"text": "나"}]}'
    assert texts(line, "a.jsonl", columns={"text": "payload.sms"}) == ["가"]
    monkeypatch.setenv("SOKURI_FIELDS__TEXT", "payload.sms")
    assert texts(line, "a.jsonl") == ["가"]
    assert texts("내용\n다\n") == ["다"]


def test_a_missing_field_is_named_once():
    with pytest.raises(SokuriError, match='line 1: no "text" field; found words'):
        read('{"words": "가"}\n' * 3, "a.jsonl", keep_going=True)


def test_null_takes_a_label_back_but_cannot_train():
    line = '{"text": "가", "category": null}'
    assert read(line, "a.jsonl", Label) == [Label("가", None)]
    with pytest.raises(SokuriError, match='"label" is missing or null'):
        rows(line, "a.jsonl", ["text", "label"])


def test_rows_hold_required_fields_as_whole_strings():
    line = '{"text": "가\\ud83d", "label": 0, "campaign": 5}'
    assert rows(line, "a", ["text", "label"]) == [{"text": "가\ufffd", "label": "0", "campaign": 5}]


@pytest.mark.parametrize(
    "content",
    [
        '["가", "나"]',
        '[\n  {"text": "가"},\n  {"text": "나"},\n]\n',
        '{\n  "text": "가"\n}\n{\n  "text": "나"\n}\n',
        '{"count": 2, "messages": [{"body": "가"}, {"body": "나"}]}',
    ],
)
def test_json_in_other_shapes(content):
    assert texts(content, "a") == ["가", "나"]


def test_a_message_in_brackets_is_not_an_array():
    assert texts("[Web발신] 안녕\n[1] 둘\n", "a") == ["[Web발신] 안녕", "[1] 둘"]


@pytest.mark.parametrize("end", ["", ',\n{"te'])
def test_a_cut_array_is_an_error(end):
    with pytest.raises(SokuriError, match="not JSON"):
        read('[{"text": "가"}' + end, "a.json")


@settings(derandomize=True, deadline=None, max_examples=100)
@given(st.lists(st.text(), max_size=8), st.sampled_from([None, 2]), st.integers(30, 90))
def test_an_array_is_read_wherever_its_chunks_end(messages, indent, chunk):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(source, "_CHUNK_BYTES", chunk)
        assert texts(json.dumps([{"text": m} for m in messages], indent=indent), "a") == messages
