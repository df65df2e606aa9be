import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sokuri_pipelines.spam import Rules
from sokuri_schemas import Sms

DOMAINS = Rules(blocked_domains=("https://Evil.example/path", "*.나쁜곳.kr"))


@pytest.mark.parametrize(
    ("listed", "sender", "matches"),
    [
        ("010-1234-5678", "+82 10 1234 5678", True),
        ("+82 (0)10-1234-5678", "01012345678", True),
        ("010.1234.5678", "821012345678", True),
        ("010-1234-5678", "1012345678", True),
        ("1588-1234", "+8215881234", True),
        ("MyBank", "mybank", True),
        ("8212", "12", False),
        ("010-1234-5678", "010-1234-567", False),
    ],
)
def test_senders_match_however_they_are_punctuated(listed, sender, matches):
    assert bool(Rules(blocked_senders=(listed,)).match(Sms("", sender=sender))) == matches


@pytest.mark.parametrize(
    "text",
    [
        "확인evil.example입니다",
        "hxxps://a.b.EVIL.example:8080/x",
        "see evil.example.",
        "자세히...evil.example",
        "문의 -evil.example",
        "http://bank.example@evil.example",
        "ｅｖｉｌ．ｅｘａｍｐｌｅ",
        "ⓔⓥil。example",
        "ev\u200bil[.]example",
        *(f"ev{blank}il.{blank}example" for blank in "\u115f\u1160\u2800\u3164\uffa0"),
        *(f"click{blank}evil.example{blank}now" for blank in "\u115f\u1160\u2800\u3164\uffa0"),
        "ev\U000e0020il.example",
        "evil (dot) example",
        "evil . example",
        "evil%2Eexample",
        "여기나쁜곳.kr/1",
        "http://" + "나쁜곳.kr".encode("idna").decode(),
    ],
)
def test_a_blocked_domain_matches_however_the_link_is_dressed(text):
    assert DOMAINS.match(Sms(text))


@pytest.mark.parametrize(
    "text", ["notevil.example", "not-evil.example", "evil.example.org", "evil.examples", "evil"]
)
def test_other_domains_do_not_match(text):
    assert DOMAINS.match(Sms(text)) is None


@settings(derandomize=True, deadline=None, max_examples=100)
@given(st.text(max_size=20), st.text(max_size=20))
def test_a_link_is_found_amid_any_text(before, after):
    assert DOMAINS.match(Sms(f"{before} http://evil.example/ {after}", sender=before))


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        (b"blocked_sender = []", "unknown field `blocked_sender`.*blocked_senders"),
        (b"blocked_senders = [15881234]", "quoted"),
        (b"tag_only = ", "not valid TOML"),
        ('deliver_categories = ["선거"]'.encode("cp949"), "UTF-8"),
        (b'blocked_domains = [""]', "not a domain"),
        (b'allowed_senders = ["-"]', "no digits"),
    ],
)
def test_a_mistake_in_the_rules_is_named(source, cause):
    with pytest.raises(ValueError, match=cause):
        Rules.from_toml(source)


def test_a_file_saved_by_notepad_loads():
    assert Rules.from_toml(b"\xef\xbb\xbftag_only = true\r\n") == Rules(tag_only=True)
