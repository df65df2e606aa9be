import pytest
from typer.testing import CliRunner

from sokuri.cli.app import app
from sokuri.cli.pairs_training import _read_pairs
from sokuri.cli.reading import Reader
from tests.support.review import Refused, pair


def waiting(reviewer):
    return [row["id"] for row in reviewer.ask("pairs")]


def test_decisions_survive_a_restart_and_the_last_ones_are_exported(cluster, serve):
    pairs = [pair(n, f"질문 {n}", score=n / 10) for n in range(5)]
    cluster.send("chat.pairs", pairs + pairs)
    reviewer = serve()
    assert waiting(reviewer) == ["p4", "p3", "p2", "p1", "p0"]
    reviewer.ask("decide", id="p4", decision="accept")
    reviewer.ask("decide", id="p3", decision="accept", response="=여덟 시")
    reviewer.ask("decide", id="p2", decision="reject")
    undone = reviewer.ask("decide", id="p1", decision="accept")
    reviewer.stop()

    reviewer = serve()
    assert waiting(reviewer) == ["p0"]
    reviewer.ask("undo_decision", **undone)
    assert waiting(reviewer) == ["p1", "p0"]
    for gold in (cluster.folder / "gold.jsonl", cluster.folder / "gold.csv"):
        cluster.run("pairs", "export", "--accepted", "--out", gold)
        assert _read_pairs(Reader(), gold) == [("질문 4", "일곱 시 어때?"), ("질문 3", "=여덟 시")]


@pytest.mark.parametrize("arguments", [[], ["pairs.jsonl", "--accepted"]])
def test_an_export_has_one_source(arguments):
    result = CliRunner().invoke(app, ["pairs", "export", *arguments])
    assert "or use --accepted" in str(result.exception)


def test_reviewers_on_two_servers_do_not_undo_each_other(cluster, serve):
    cluster.send("chat.pairs", [pair(1)])
    one, other = serve(), serve()
    first = one.ask("decide", id="p1", decision="accept")
    with pytest.raises(Refused, match="409 stale"):
        other.ask("decide", id="p1", decision="reject")
    one.ask("undo_decision", **first)
    other.ask("decide", id="p1", decision="reject")
    with pytest.raises(Refused, match="409 stale"):
        one.ask("undo_decision", **first)
    made = [record["decision"] for record in cluster.values(3, "chat.decisions")]
    assert made == ["accept", None, "reject"]
