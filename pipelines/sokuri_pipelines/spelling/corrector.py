"""Corrects messages: runs a method, keeps it off what is protected, and reports the edits."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Literal, Protocol, get_args

from sokuri_pipelines.korean import hangul
from sokuri_pipelines.spelling import evidence, word_lists
from sokuri_pipelines.spelling.draft import DECOMPOSED, Change, Draft, Finding, with_edits
from sokuri_pipelines.spelling.judge import Judge, Screen
from sokuri_pipelines.spelling.misspellings import Misspellings
from sokuri_pipelines.spelling.model import SpellingModel
from sokuri_pipelines.spelling.paper import Paper
from sokuri_pipelines.spelling.phrases import Phrases
from sokuri_pipelines.spelling.protection import Protection, undoes_terse_ending
from sokuri_pipelines.spelling.spacing import Spacer
from sokuri_schemas import Chat, Correction, limits

MethodName = Literal["default", "paper", "paper-no-graph"]

THRESHOLD = 0.5


class Method(Protocol):
    def weigh(self, texts: Sequence[str]) -> list[Finding]:
        """The changes that it considered, rivals included, each with its confidence."""


def method_of(model: SpellingModel, name: MethodName) -> Method:
    if name not in get_args(MethodName):
        raise ValueError(f"no method is called {name!r}; use {', '.join(get_args(MethodName))}")
    if name != "default":
        return Paper(model, graph=name == "paper")
    screen = Screen(model.rewrites, model.statistics, model.contexts, model.screen)
    return Judge(screen, model.for_pairs, model.for_others)


class Corrector:
    """Edits only where it is at least `threshold` sure, and never the words of `dictionary`.

    >>> correction = Corrector().correct("감기가 다 낳았어? 어의없네ㅋㅋ")
    >>> correction.text
    '감기가 다 나았어? 어이없네ㅋㅋ'
    >>> [(edit.original, edit.replacement, edit.kind) for edit in correction.edits]
    [('낳', '나', 'confusion'), ('의', '이', 'misspelling')]
    """

    def __init__(
        self,
        model: SpellingModel | None = None,
        *,
        method: MethodName = "default",
        threshold: float | None = None,
        spacing: bool = False,
        dictionary: Iterable[str] = (),
    ) -> None:
        if threshold is not None and not 0 <= threshold <= 1:
            raise ValueError(f"the threshold is a probability from 0 to 1, not {threshold}")
        if isinstance(dictionary, str):
            raise ValueError("the dictionary is a list of words, not one string")
        self.model = model = model or SpellingModel.starter()
        self._protection = Protection(dictionary, word_lists.chat_words())
        self._threshold = THRESHOLD if threshold is None else threshold
        self._rounds = [method_of(model, method)]
        if method == "default":
            self._rounds[:0] = [Phrases(), Misspellings(model.rewrites)]
        if spacing:
            self._rounds.append(Spacer(model.statistics, model.spacer))

    def correct(self, text: str) -> Correction:
        return self.correct_many([Chat(text)])[0]

    def correct_many(self, chats: Sequence[Chat]) -> list[Correction]:
        """One correction for each chat, whatever else is in the batch."""
        texts = [chat.text for chat in chats]
        if (longest := max(map(len, texts), default=0)) > limits.TEXT_CHARACTERS:
            raise ValueError(f"{longest:,} characters; the limit is {limits.TEXT_CHARACTERS:,}")
        drafts = {n: Draft(text) for n, text in enumerate(texts) if DECOMPOSED.search(text)}
        for method in self._rounds:
            for number, draft in drafts.items():
                texts[number] = draft.text
            sure = defaultdict(list)
            for finding in method.weigh(texts):
                if finding.confidence >= self._threshold:
                    sure[finding.text].append(finding)
            for number, findings in sure.items():
                if number not in drafts:
                    drafts[number] = Draft(texts[number])
                drafts[number].apply(self._allowed(texts[number], findings))
        version = self.model.version
        corrections = [
            Correction(c.text, c.id, c.timestamp, c.message, c.conversation, c.speaker, (), version)
            for c in chats
        ]
        for number, draft in drafts.items():
            corrections[number].edits = edits = draft.edits()
            corrections[number].text = with_edits(draft.original, edits)
        return corrections

    def _allowed(self, text: str, findings: list[Finding]) -> list[Finding]:
        """The surest finding in each word, unless it touches something protected."""
        taken, allowed = self._protection.mask(text), []
        for finding in sorted(findings, key=lambda finding: -finding.confidence):
            change = finding.change
            if finding.kind == "spacing":
                if not any(taken[change.start : change.end + 1]):
                    allowed.append(finding)
                continue
            first, last = evidence.word_at(text, change.start)
            change = evidence.with_particle(text, change)
            if any(taken[change.start : change.end]):
                continue
            if finding.kind != "misspelling":
                word = text[first:last]
                if self._is_deliberate(word, change.moved(-first), finding.kind):
                    continue
                # Nearby letters were this finding's evidence; far ones in a run-on word were not.
                first, last = max(first, change.start - 3), min(last, change.end + 3)
                taken[first:last] = b"\1" * (last - first)
            allowed.append(finding._replace(change=change))
        return allowed

    def _is_deliberate(self, word: str, change: Change, kind: str) -> bool:
        if self._protection.is_slang(word, change.start, whole=kind == "typo"):
            return True
        ends_word = not any(map(hangul.is_syllable, word[change.end :]))
        return ends_word and undoes_terse_ending(word[: change.end], change.replacement)
