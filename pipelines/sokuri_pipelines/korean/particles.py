"""Particles that take one form after a consonant and another after a vowel."""

from sokuri_pipelines.korean import hangul

ALTERNATING = (
    ("이", "가"),
    ("은", "는"),
    ("을", "를"),
    ("과", "와"),
    ("과는", "와는"),
    ("과의", "와의"),
    ("과도", "와도"),
    ("으로", "로"),
    ("으로는", "로는"),
    ("으로도", "로도"),
    ("으로서", "로서"),
    ("으로써", "로써"),
    ("으로부터", "로부터"),
    ("이나", "나"),
    ("이랑", "랑"),
    ("이란", "란"),
    ("이라고", "라고"),
    ("이라는", "라는"),
    ("이라도", "라도"),
    ("이라서", "라서"),
    ("이야", "야"),
    ("이에요", "예요"),
    ("이었다", "였다"),
    ("이었어", "였어"),
    ("이었어요", "였어요"),
)
_FORMS = {form: pair for pair in ALTERNATING for form in pair}


def agreeing(noun: str, particle: str) -> str:
    """The form of `particle` that follows `noun`. Anything else comes back as it is.

    >>> agreeing("사과", "을"), agreeing("길", "으로"), agreeing("집", "로"), agreeing("집", "도")
    ('를', '로', '으로', '도')
    """
    if particle not in _FORMS or not hangul.is_syllable(noun[-1:]):
        return particle
    after_consonant, after_vowel = _FORMS[particle]
    final = hangul.split(noun[-1])[2]
    is_open = not final or (final == "ㄹ" and after_vowel.startswith("로"))
    return after_vowel if is_open else after_consonant
