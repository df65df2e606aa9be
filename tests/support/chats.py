"""Invented chat with a pattern that a model can learn: a reply repeats its query's subject."""

from itertools import pairwise
from random import Random

from sokuri_schemas import Chat

SUBJECTS = [
    "김밥",
    "라면",
    "치킨",
    "피자",
    "커피",
    "녹차",
    "축구",
    "야구",
    "수영",
    "등산",
    "소설",
    "만화",
    "기타",
    "드럼",
    "강아지",
    "고양이",
    "자전거",
    "기차",
    "캠핑",
    "낚시",
    "수학",
    "영어",
    "뮤지컬",
    "드라마",
]
_ASKING = ["{} 좋아해?", "요즘 {} 어때?", "너도 {} 알아?", "{} 얘기 들었어?"]
_ANSWERING = ["응 {} 좋지.", "아니 {} 별로야.", "맞아 {} 최고야."]


def dialogues(count, turns=8, seed=0):
    """Two speakers in each conversation; each turn answers the last and asks something new."""
    random, chats = Random(seed), []
    for number in range(count):
        subjects = random.sample(SUBJECTS, turns)
        for turn, subject in enumerate(subjects):
            answer = random.choice(_ANSWERING).format(subjects[turn - 1]) if turn else "안녕!"
            text = f"{answer} {random.choice(_ASKING).format(subject)}"
            speaker = f"{number}{'AB'[turn % 2]}"
            chats.append(
                Chat(text, f"{number}-{turn}", None, conversation=f"c{number}", speaker=speaker)
            )
    return chats


def gold():
    return [(_ASKING[0].format(subject), _ANSWERING[0].format(subject)) for subject in SUBJECTS]


def room(seed, threads=3, turns=20):
    """Dialogues interleaved in one conversation, and the (query id, response id) that are true."""
    chats, random = dialogues(threads, turns, seed), Random(seed)
    waiting = [chats[at : at + turns] for at in range(0, len(chats), turns)]
    truth = {(a.id, b.id) for thread in waiting for a, b in pairwise(thread)}
    order = [thread for thread in range(threads) for _ in range(turns)]
    random.shuffle(order)
    mixed = [waiting[thread].pop(0) for thread in order]
    for chat in mixed:
        chat.conversation = f"room {seed}"
    return mixed, truth
