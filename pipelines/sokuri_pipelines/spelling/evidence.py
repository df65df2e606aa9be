"""The costly evidence, gathered only for the few words that the screen cannot clear.

Kiwi reads a few words around each, as written and as each candidate would have them. That gives
its language model's opinion, the morphemes, and the lemmas that the paper's score needs.
"""

import re
from typing import Any, NamedTuple

from sokuri_pipelines.korean import hangul, particles
from sokuri_pipelines.korean.morphemes import far_sighted_kiwi
from sokuri_pipelines.spelling.contexts import Contexts
from sokuri_pipelines.spelling.draft import Change
from sokuri_pipelines.spelling.similarity import Similarity, lemma_of

FEATURES = 3 + 2 * 16 + 7
PAIR_SCORES, IS_PAIR = (-5, -4, -3, -2), -1
"""The columns of the scores that compare two real words, and of whether they are a known pair."""

_UNREADABLE = re.compile("[^ -\ud7a3]")
_LETTERS = re.compile("[ㄱ-ㅣ가-힣]{0,12}")
_LOOSE_LETTER = re.compile("[ㅋㅎㅠㅜ~]")
_TAGS = {"NNP": 0, "NNG": 1, "VV": 2, "VA": 2, "VX": 2, "MAG": 3, "IC": 4}
_TAG_FAMILIES = {"J": 5, "E": 6}


class Analysis(NamedTuple):
    passage: str
    tokens: list[Any]
    log_probability: float


class Reading(NamedTuple):
    """An analysis, seen from one place in its passage."""

    log_probability: float
    lemma: str | None
    lemmas: list[str]
    place: int
    """Where `lemma` is among the passage's `lemmas`."""
    forms: list[str]
    score: float
    score_without_graph: float
    features: list[float]


def word_at(text: str, position: int) -> tuple[int, int]:
    before = _LETTERS.match(text[max(position - 12, 0) : position][::-1])
    after = _LETTERS.match(text, position)
    assert before and after
    return position - before.end(), after.end()


def passage_around(text: str, position: int, words: int) -> tuple[str, int]:
    """The word at `position` with some words on each side, and where in `text` they start."""
    first, last = word_at(text, position)
    before, after = text[max(first - 7 * words, 0) : first], text[last : last + 7 * words]
    start = first - len(" ".join(before.split(" ")[-words - 1 :]))
    end = last + len(" ".join(after.split(" ")[: words + 1]))
    return _UNREADABLE.sub(" ", text[start:end]), start


def analyse(passage: str) -> Analysis:
    return Analysis(passage, *far_sighted_kiwi().analyze(passage)[0])


def read(similarity: Similarity, analysis: Analysis, position: int) -> Reading:
    passage, tokens, log_probability = analysis
    first, last = word_at(passage, position)
    lemmas: list[str] = []
    word: list[Any] = []
    focus, place = None, -1
    for token in tokens:
        lemma, start = lemma_of(token.form, token.tag), token.start
        if first <= start < last:
            word.append(token)
            if focus is None and position < token.end:
                focus, place = token, len(lemmas) if lemma else -1
        if lemma:
            lemmas.append(lemma)
    lemma = None if place < 0 else lemmas[place]
    scores = (0.0, 0.0) if place < 0 else similarity.score(lemmas, place)
    own = [token.score for token in word] or [0.0]
    features = [0.0] * 7
    if focus is not None:
        tag = focus.tag.partition("-")[0]
        if (column := _TAGS.get(tag, _TAG_FAMILIES.get(tag[0]))) is not None:
            features[column] = 1
    rarity = similarity.rows.get(lemma or "", -1)
    features += (
        max(sum(own), -60),
        max(min(own), -30),
        min(len(word), 6),
        any(token.oov for token in word),
        any(token.typo_cost for token in word),
        min(focus.len, 4) if focus else 0,
        (rarity + 1).bit_length(),
        bool(lemma) and rarity < 0,
        scores[0] / max(len(lemmas) - 1, 1),
    )
    forms = [token.form for token in word]
    return Reading(log_probability, lemma, lemmas, place, forms, *scores, features)


def compare(
    contexts: Contexts, written: Reading, rewritten: Reading, is_kiwis: bool
) -> list[float]:
    """With those of `register`, these make FEATURES numbers."""
    odds = None
    if written.lemma and rewritten.lemma:
        odds = contexts.log_odds(written.lemmas, written.place, rewritten.lemma)
    return [
        *written.features,
        *rewritten.features,
        written.forms == rewritten.forms,
        is_kiwis,
        min(max(rewritten.log_probability - written.log_probability, -25), 25),
        rewritten.score - written.score,
        rewritten.score_without_graph - written.score_without_graph,
        odds or 0,
        odds is not None,
    ]


def register(text: str, position: int) -> list[float]:
    """Signs of edited prose or of chat, where people spell by ear far more often."""
    nearby = text[max(position - 100, 0) : position + 100]
    return ["다." in nearby, nearby.endswith((".", "?")), _LOOSE_LETTER.search(nearby) is not None]


def kiwis_correction(text: str, position: int) -> Change | None:
    """What Kiwi's typo mode makes of the word at `position`, if it sees a typo there."""
    first, last = word_at(text, position)
    word = text[first:last]
    tokens = far_sighted_kiwi().tokenize(word, typos="basic_with_continual")
    if not any(token.typo_cost and token.tag != "Z_CODA" for token in tokens):
        return None
    rebuilt = far_sighted_kiwi().join(tokens).replace(" ", "")
    if rebuilt == word or not rebuilt or not all(map(hangul.is_syllable, rebuilt)):
        return None
    return Change(first, last, rebuilt).trimmed(text)


def with_particle(text: str, change: Change) -> Change:
    """Takes in the particle after a changed noun, if it agreed before and would no longer.

    >>> with_particle("학굑을 갔다", Change(1, 2, "교"))
    Change(start=1, end=3, replacement='교를')
    """
    first, last = word_at(text, change.end)
    particle = text[change.end : last]
    agreeing = particles.agreeing(change.replacement, particle)
    if agreeing == particle or particles.agreeing(text[first : change.end], particle) != particle:
        return change
    longer = Change(change.start, last, change.replacement + agreeing)
    word = text[first:last]
    # 은, 는 and 이 also end verbs and adverbs, where they follow other rules.
    (tokens, fit), (_, fit_without) = (
        far_sighted_kiwi().analyze(option.moved(-first).applied(word))[0]
        for option in (longer, change)
    )
    return longer if fit > fit_without and tokens[-1].tag[0] in "JE" else change
