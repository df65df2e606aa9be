"""The parts of a message that are never edited."""

import re
import unicodedata
from collections.abc import Iterable

from sokuri_pipelines.korean import hangul
from sokuri_pipelines.korean.particles import ALTERNATING

_MACHINE_TEXT = re.compile(
    r"""
      ```.*?(?:```|\Z) | `[^`\n]*`                                        # code
    | (?<!\S) (?=\S*?(?: [@\#＠＃\\_=] | :// | \w\.[A-Za-z] | [A-Za-z0-9]\.[가-힣]+(?:/|$|\s)
                        | [A-Za-z0-9.~]/ | /[A-Za-z] | [A-Za-z]\(["'] )
               | /) \S+                              # links, e-mail, mentions, tags, paths, names
    | (?<![가-힣]) (?:[가-힣]{1,8}[시도군구읍면]\ ){0,3}
      (?: [가-힣]{1,8}[시군구읍면]\ [가-힣0-9]{1,12}[로길동리가] | [가-힣]{2,12}(?:대로|번길|길) )
      \ ?\d{1,5} (?![\d,.]*[가-힣])                                        # street addresses
    | \d[\d,.]*+ [십백천만억조]*                                           # numbers
    """,
    re.VERBOSE | re.DOTALL,
)
_EMOTIVE = "ㅋㅎㅠㅜㅡㅇㄱㄷ"
_PARTICLES = {
    "",
    "도",
    "만",
    "에",
    "의",
    "요",
    "임",
    *(form for pair in ALTERNATING for form in pair),
}


class Protection:
    """`dictionary` is the user's words; `chat_words` is as lists/chat_words.txt describes.

    >>> list(Protection(["소쿠리"], []).mask("@됬 소쿠리를"))
    [1, 1, 0, 1, 1, 1, 0]
    """

    def __init__(self, dictionary: Iterable[str], chat_words: Iterable[str]) -> None:
        self._dictionary = {unicodedata.normalize("NFC", word.strip()) for word in dictionary}
        self._lengths: dict[str, set[int]] = {}
        for word in self._dictionary - {""}:
            self._lengths.setdefault(word[0], set()).add(len(word))
        self._chat_words = set(chat_words)
        self._longest = max(map(len, self._chat_words), default=0)

    def mask(self, text: str) -> bytearray:
        """1 for each character that must stay, else 0."""
        spans = [found.span() for found in _MACHINE_TEXT.finditer(text)]
        if self._lengths:
            spans += [
                (start, start + length)
                for start, character in enumerate(text)
                for length in self._lengths.get(character, ())
                if text[start : start + length] in self._dictionary
            ]
        mask = bytearray(len(text))
        for start, end in spans:
            mask[start:end] = b"\1" * len(mask[start:end])
        return mask

    def is_slang(self, word: str, place: int, *, whole: bool) -> bool:
        """Whether a letter is in a chat word, or with `whole`, in a word that starts as one."""
        bare = word.strip(_EMOTIVE)
        place -= word.find(bare)
        for length in range(min(len(bare), self._longest), 0, -1):
            head, rest = bare[:length], bare[length:]
            if head in self._chat_words or (f"{head}$" in self._chat_words and rest in _PARTICLES):
                return whole or place < length
        return False


def undoes_terse_ending(written: str, replacement: str) -> bool:
    """Chat and notices end sentences in -(으)ㅁ, which prose would take for a slip of -(으)ㄴ.

    >>> undoes_terse_ending("좋음", "좋은"), undoes_terse_ending("사람", "사람들")
    (True, False)
    """
    if not (hangul.is_syllable(written[-1:]) and hangul.is_syllable(replacement[-1])):
        return False
    initial, vowel, final = hangul.split(written[-1])
    return final == "ㅁ" and replacement[-1] == hangul.join(initial, vowel, "ㄴ")
