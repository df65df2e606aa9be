"""A model-written corpus and graph, just large enough to train a spelling model on."""

import random
from itertools import product

_WHO = ("동생이", "친구가", "선생님이", "어머니가", "할아버지가", "학생이", "이웃이", "손님이")
_WHEN = ("어제", "아침에", "주말에", "지난달에", "밤늦게", "오랜만에")
_WHERE = ("시장에서", "학교에서", "집에서", "공원에서", "강가에서")
_WHAT = (
    "사과를 먹었다",
    "사공을 만났다",
    "책을 읽을 수 있었다",
    "의자에 앉았다",
    "의지를 다졌다",
    "노래를 불러 주었다",
    "기분이 좋았다",
    "기본을 배웠다",
)

CORPUS = [" ".join(words) + "." for words in product(_WHO, _WHEN, _WHERE, _WHAT)]
random.Random(0).shuffle(CORPUS)
GRAPH = [("사과#1/명사", "먹다#2/동사"), ("사과#2/명사", "잘못#0/명사"), ("사공", "강가")]
