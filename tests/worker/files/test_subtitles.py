from pathlib import Path

import pytest

from sokuri.errors import SokuriError
from sokuri_schemas import Chat
from tests.support.files import read, texts


@pytest.mark.parametrize("name", ["sample.srt", "sample.smi"])
def test_wrapped_lines_are_joined_and_speakers_split(name):
    chats = read((Path(__file__).with_name("exports") / name).read_bytes(), "a", Chat)
    assert [(chat.epoch_seconds(), chat.text) for chat in chats] == [
        (1, "내일 몇 시에 볼까?"),
        (3.5, "3시 어때?"),
        (3.5, "좋아"),
    ]


@pytest.mark.parametrize(
    "cue, spoken",
    [
        ("{\\an8}<font color=red>[문소리] 누구야?</font>", ["누구야?"]),
        ("♪ 노래 가사 ♪", []),
        ("자막 제작: 하늘", []),
        ("-몇 시야?\n-3시", ["몇 시야?", "3시"]),
        ("- 갈까? - 응", ["갈까?", "응"]),
        ("-3도래", ["-3도래"]),
    ],
)
def test_only_speech_is_kept(cue, spoken):
    assert texts(f"1\n00:00:01,000 --> 00:00:02,000\n{cue}\n", "a") == spoken


def test_an_endless_cue_is_refused():
    with pytest.raises(SokuriError, match="a cue is over"):
        read("1\n00:00:01,000 --> 00:00:02,000\n" + "{" * 100_000, "a")


def test_sami_gives_its_korean_class_whatever_it_is_called():
    sami = (
        "<sami><body><!-- <SYNC Start=1><P>주석 -->"
        '<sync start="1000"><p class=A>Are you there?<p class="B">거기 있어?&nbsp'
        "<sync start=2000><p class=A>Yes<p class=B>응 &lt;진짜&gt;</body></sami>"
    )
    assert texts(sami, "a") == ["거기 있어?", "응 <진짜>"]
