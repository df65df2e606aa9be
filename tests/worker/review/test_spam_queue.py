from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from types import SimpleNamespace

import pytest

from sokuri.review.scratch import Scratch
from sokuri.review.spam_queue import MOST_TEXTS, SpamQueue
from sokuri.review.verdicts import Verdicts
from sokuri_schemas import Fields
from tests.support.cluster import as_bytes, eventually
from tests.support.review import Refused, verdict


def points(numbers, site="point.velmora.top"):
    return [verdict(f"{site}{n}", f"포인트 {n}점이 소멸됩니다 {site}") for n in numbers]


def labels_on(cluster, count):
    return [(label["text"], label["label"]) for label in cluster.values(count, "sms.labels")]


def test_a_campaign_is_shown_once_and_the_most_useful_comes_first(cluster, serve):
    rare = [verdict(1, "거의 확실", probability=0.95), verdict(2, "반신반의", probability=0.55)]
    cluster.send("sms.review", [*rare, *points(range(20)), *points(range(5))])  # five are replays
    reviewer = serve()
    queue = reviewer.ask("campaigns")
    assert [(c["copies"], len(c["texts"])) for c in queue] == [(20, MOST_TEXTS), (1, 1), (1, 1)]
    assert [c["texts"][0]["text"] for c in queue[1:]] == ["반신반의", "거의 확실"]
    assert reviewer.ask("campaigns", start=2) == queue[2:]


def test_a_label_goes_only_to_the_texts_that_were_shown(cluster, serve):
    cluster.send("sms.review", points(range(20), "hangyeol.co.kr") + points([1], "hangyeo1.co.kr"))
    reviewer = serve()
    real, fake = reviewer.ask("campaigns")
    reviewer.label(real, " 정상 ")
    assert sorted(labels_on(cluster, 1)) == sorted((t["text"], "ham") for t in real["texts"])
    assert reviewer.ask("campaigns") == [fake]


def test_a_campaign_that_is_still_doubted_after_its_label_comes_back(cluster, serve):
    cluster.send("sms.review", points([1]))
    reviewer = serve()
    reviewer.label(reviewer.ask("campaigns")[0], "points")
    cluster.send("sms.review", [points([1])[0] | {"id": "again"}, *points([2])])
    (campaign,) = reviewer.sees(campaigns=1).ask("campaigns")
    assert (campaign["copies"], len(campaign["texts"])) == (1, 1)
    assert "2점" in campaign["texts"][0]["text"]


def test_labels_and_their_undoing_survive_a_restart(cluster, serve):
    cluster.send("sms.review", points(range(20)))
    first = serve()
    (campaign,) = first.ask("campaigns")
    receipt = first.label(campaign, "points")
    first.stop()

    second = serve()
    assert second.ask("campaigns") == []
    second.ask("undo_label", receipt=receipt)
    assert second.ask("campaigns") == [campaign]
    assert [label for _, label in labels_on(cluster, 16)] == ["points"] * 8 + [None] * 8
    second.stop()
    assert serve().ask("campaigns") == [campaign]


def test_of_reviewers_racing_on_two_servers_exactly_one_decides(cluster, serve):
    cluster.send("sms.review", [verdict(n, f"광고 {word}") for n, word in enumerate("가나다라")])
    reviewers = [serve(), serve()] * 2

    def attempt(reviewer, campaign, label):
        try:
            reviewer.label(campaign, label)
        except Refused as refusal:
            assert "409 stale: someone else" in str(refusal)
            return []
        return [(campaign["texts"][0]["text"], label)]

    winners = []
    with ThreadPoolExecutor(4) as pool:
        for campaign in reviewers[0].ask("campaigns"):
            (winner,) = filter(None, pool.map(attempt, reviewers, [campaign] * 4, "abcd"))
            winners += winner
    assert labels_on(cluster, 4) == winners


def test_an_undo_is_refused_once_someone_has_labelled_the_text_again(cluster, serve):
    cluster.send("sms.review", [verdict(1, "광고")])
    reviewer = serve()
    receipt = reviewer.label(reviewer.ask("campaigns")[0], "loan")
    cluster.send("sms.labels", [{"text": "광고", "label": "stock"}])
    with pytest.raises(Refused, match="409 stale"):
        reviewer.ask("undo_label", receipt=receipt)
    assert labels_on(cluster, 2) == [("광고", "loan"), ("광고", "stock")]
    assert reviewer.ask("status", receipts=[receipt])["progress"] == ["replaced"]


@pytest.mark.parametrize(
    ("fields", "message"),
    [({"text": "sms.body"}, {"sms": {"body": "광고"}}), ({"plain": True}, {"text": "광고"})],
)
def test_the_text_is_found_where_the_settings_say(cluster, serve, fields, message):
    cluster.send("sms.review", [verdict(1, "") | {"message": message}])
    assert serve(fields=fields).ask("campaigns")[0]["texts"][0]["text"] == "광고"


def test_unreadable_records_hold_nothing_up(cluster, serve):
    junk = [b"\xff", b"[1]", b"{}", b"[" * 5000, verdict(0, "") | {"message": {}}]
    half_an_emoji = as_bytes(verdict(1, "광고 @")).replace(b"@", rb"\ud83d")
    for topic in ("sms.review", "sms.spam", "sms.labels", "chat.pairs", "chat.decisions"):
        cluster.send(topic, junk, partition=0)
    cluster.send("sms.review", [half_an_emoji], partition=0)
    (campaign,) = serve().ask("campaigns")
    assert campaign["texts"][0]["text"] == "광고 \ufffd"


def test_what_the_topic_has_dropped_is_forgotten():
    records = [
        SimpleNamespace(partition=0, offset=n, timestamp=n, key=None, value=as_bytes(value))
        for n, value in enumerate([verdict(9, "오래된 광고"), *points(range(3))])
    ]
    with closing(Scratch()) as scratch:
        queue = SpamQueue(scratch, Verdicts(Fields()))
        queue.add(records)
        queue.forget(0, before=2)
        assert [(c["copies"], len(c["texts"])) for c in queue.first(9, 0)] == [(2, 2)]
        assert len(scratch.rows("SELECT * FROM texts")) == 2


def test_the_page_follows_the_models_but_never_writes_one(cluster, serve):
    cluster.send("sms.review", points(range(6)))
    reviewer = serve()
    with pytest.raises(Refused, match="503 no_model"):
        reviewer.ask("explain", text="광고")
    receipt = reviewer.label(reviewer.ask("campaigns")[0], "points")

    def progress():
        return reviewer.ask("status", receipts=[receipt])["progress"]

    assert (progress(), cluster.history()) == (["learning"], [])
    worker = cluster.worker("ella").ready()
    eventually(lambda: progress() == ["learned"])
    assert "points" in reviewer.ask("status")["categories"]
    cluster.run("model", "rollback", "spam")
    eventually(lambda: progress() == ["dropped"])

    worker.stop()
    cluster.redis.flushdb()
    with suppress(AssertionError):
        eventually(cluster.history, timeout=1.5)
    assert cluster.history() == []
