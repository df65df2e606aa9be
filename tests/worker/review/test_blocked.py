import json
from pathlib import Path

import jsonschema
import pytest

from sokuri.review import blocked
from tests.support.cluster import as_bytes, eventually
from tests.support.review import Refused, verdict

SCHEMAS = Path(__file__).parents[3] / "schemas/json"
CODE = verdict(1, "인증번호 274906", "block", sender="1588-0000", route={"via": 3})


def test_a_search_sees_through_disguises_and_finds_senders_and_ids(cluster, serve):
    cluster.send("sms.spam", [CODE, verdict(2, "당일 ㄷㅐ.출 상담", "block"), CODE], partition=0)
    reviewer = serve()

    def found(words):
        return [row["id"] for row in reviewer.ask("search", words=words)]

    assert found("") == ["m2", "m1"]
    assert found("상담 대출") == found("m2") == ["m2"]
    assert found("15880000") == ["m1"]
    assert found("대출 인증") == found("' OR 1 --") == []


def test_a_message_is_released_once_with_its_key_and_headers(cluster, serve):
    sent = {"key": b"010", "headers": [("trace", b"7")], "partition": 1}
    cluster.send("sms.spam", [CODE, CODE | {"id": "twin"}], **sent)
    one, other = serve(), serve()
    (row,) = one.ask("search", words="m1")
    one.ask("release", identity=row["identity"])
    one.stop()
    cluster.send("sms.spam", [CODE], **sent)  # as a worker does after a crash
    for reviewer in (other, restarted := serve()):
        with pytest.raises(Refused, match="409 released"):
            reviewer.ask("release", identity=row["identity"])

    (record,) = cluster.expect(1, "sms.clean")
    assert {name: getattr(record, name) for name in sent} == sent
    release = json.loads(record.value)
    wanted = {"id": "m1", "action": "pass", "category": "ham", "released": True}
    assert release == release | wanted | {"message": CODE["message"]}
    for name in ("verdict", "release"):
        jsonschema.validate(release, json.loads((SCHEMAS / f"{name}.schema.json").read_text()))
    assert cluster.values(1, "sms.labels") == [{"text": "인증번호 274906", "label": "ham"}]
    assert {r["id"]: r["released"] for r in restarted.ask("search")} == {"m1": 1, "twin": 0}


def test_a_release_overrules_only_a_label_that_the_reviewer_saw(cluster, serve):
    cluster.send("sms.spam", [CODE])
    reviewer = serve()
    (row,) = reviewer.ask("search")
    cluster.send("sms.labels", [{"text": row["text"], "label": "smishing"}])
    with pytest.raises(Refused, match="409 stale"):
        reviewer.ask("release", identity=row["identity"], seen_label=row["label"])
    assert cluster.read("sms.clean") == []

    (row,) = reviewer.ask("search")
    done = reviewer.ask("release", identity=row["identity"], seen_label=row["label"])
    reviewer.ask("undo_label", receipt=done["receipt"])
    labels = [label["label"] for label in cluster.values(3, "sms.labels")]
    assert labels == ["smishing", "ham", "smishing"]


def test_only_the_newest_blocked_messages_are_kept(cluster, serve, monkeypatch):
    monkeypatch.setattr(blocked, "KEPT", 6)  # three for each partition
    monkeypatch.setattr("sokuri.review.follower._SURVEY_SECONDS", 0.2)
    cluster.send("sms.spam", [verdict(n, "광고", "block") for n in range(5)], partition=0)
    reviewer = serve()

    def kept():
        return sorted(row["id"] for row in reviewer.ask("search"))

    assert kept() == ["m2", "m3", "m4"]
    cluster.send("sms.spam", [verdict(5, "광고", "block")], partition=0)
    eventually(lambda: kept() == ["m3", "m4", "m5"])


def test_a_message_that_was_cut_inside_an_emoji_is_released_untouched(cluster, serve):
    written = rb"\ud83d\ude00 \\ud83d \ud83d"
    cluster.send("sms.spam", [as_bytes(verdict(1, "@", "block")).replace(b"@", written)])
    reviewer = serve()
    (row,) = reviewer.ask("search")
    assert row["text"] == "😀 \\ud83d \ufffd"
    reviewer.ask("release", identity=row["identity"])
    assert written in cluster.expect(1, "sms.clean")[0].value
