import os

import pytest

from sokuri.errors import SokuriError
from sokuri.settings import load_settings


@pytest.fixture(autouse=True)
def alone(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    for variable in [name for name in os.environ if name.startswith("SOKURI_")]:
        monkeypatch.delenv(variable)


def test_flags_beat_variables_which_beat_the_file(monkeypatch, tmp_path):
    (tmp_path / "sokuri.toml").write_text(
        '[kafka]\nbrokers = ["a:1", "b:2"]\npartitions = 2\ninstance_id = "file"'
    )
    monkeypatch.setenv("SOKURI_KAFKA__PARTITIONS", "3")
    monkeypatch.setenv("SOKURI_KAFKA__INSTANCE_ID", "variable")

    kafka = load_settings(kafka={"instance_id": "flag"}).kafka

    assert (kafka.brokers, kafka.partitions, kafka.instance_id) == ("a:1,b:2", 3, "flag")


def test_the_namespace_prefixes_all_but_the_topics_that_are_named(monkeypatch):
    monkeypatch.setenv("SOKURI_NAMESPACE", "acme")
    monkeypatch.setenv("SOKURI_TOPICS__SMS_IN", "gateway")
    settings = load_settings()
    assert (settings.topics.sms_in, settings.topics.sms_spam) == ("gateway", "acme.sms.spam")
    assert (settings.group("spam"), settings.redis_key("x")) == (
        "acme.sokuri-spam",
        "acme.sokuri:x",
    )


@pytest.mark.parametrize(
    ("variable", "value", "words"),
    [
        ("SOKURI_KAFKA__BROKER", "a:1", "Did you mean SOKURI_KAFKA__BROKERS"),
        ("SOKURI_KAFKA_BROKERS", "a:1", "Did you mean SOKURI_KAFKA__BROKERS"),
        ("SOKURI_REDIS", "redis://:hunter2@a", "Did you mean SOKURI_REDIS__URL"),
        ("SOKURI_KAFKA__BROKERS", "kafka://me:hunter2@a:1", "kafka.brokers: write host:port"),
        ("SOKURI_KAFKA__PASSWORD", "hunter2", "SASL needs"),
        ("SOKURI_SPAM__GATE", "65", "spam.gate"),
        ("SOKURI_SPAM__RULES", "missing.toml", "spam.rules: no such file: missing.toml"),
        ("SOKURI_TOPICS__SMS_CLEAN", "sms.in", "sms_in and sms_clean each need"),
        ("SOKURI_CONFIG", "missing.toml", "no such settings file"),
    ],
)
def test_a_mistake_is_named_and_no_value_is_quoted(monkeypatch, variable, value, words):
    monkeypatch.setenv(variable, value)
    with pytest.raises(SokuriError, match=words) as raised:
        load_settings()
    assert "hunter2" not in str(raised.value)


def test_a_misspelt_key_in_the_file_gets_a_suggestion(tmp_path):
    (tmp_path / "sokuri.toml").write_text("[spam]\ngait = 0.5")
    with pytest.raises(SokuriError, match=r'"spam.gait". Did you mean "spam.gate"'):
        load_settings()


def test_what_kubernetes_adds_for_a_service_is_left_alone(monkeypatch):
    for name in ("PORT", "SERVICE_HOST", "SPAM_PORT", "REDIS_PORT", "REVIEW_PORT", "TEST_BROKERS"):
        monkeypatch.setenv(f"SOKURI_{name}", "tcp://10.0.0.1:9464")
    assert load_settings().http.port == 9464
