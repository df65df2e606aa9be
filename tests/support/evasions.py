"""Ways to disguise a text that leave it readable, for the spam tests and benchmark."""

import random
import unicodedata


def as_jamo(text):
    """대출 as ㄷㅐㅊㅜㄹ."""
    letters = []
    for character in unicodedata.normalize("NFD", text):
        if "\u1100" <= character <= "\u11c2":
            character = unicodedata.lookup(
                "HANGUL LETTER " + unicodedata.name(character).split()[-1]
            )
        letters.append(character)
    return "".join(letters)


def with_symbols(text):
    chance = random.Random(text)
    return "".join(each + chance.choice(".-_*~^/·★") * (chance.random() < 0.5) for each in text)


_WIDE = {point: point + 0xFEE0 for point in range(0x21, 0x7F)}
_CIRCLED = {
    ord(unicodedata.normalize("NFKC", chr(point))): point
    for point in [*range(0x2460, 0x2469), *range(0x24B6, 0x24EB), *range(0x326E, 0x327C)]
}

EVASIONS = {
    "spaces removed": lambda text: "".join(text.split()),
    "spaces between syllables": " ".join,
    "symbols inserted": with_symbols,
    "zero-width characters": "\u200b".join,
    "split into jamo": as_jamo,
    "decomposed (NFD)": lambda text: unicodedata.normalize("NFD", text),
    "full-width letters": lambda text: text.translate(_WIDE),
    "circled letters": lambda text: text.translate(_CIRCLED),
}
