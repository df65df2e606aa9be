import unicodedata

from sokuri_pipelines.korean import hangul

SYLLABLES = [chr(point) for point in range(ord("가"), ord("힣") + 1)]


def test_every_syllable_splits_and_joins_back():
    assert [hangul.join(*hangul.split(syllable)) for syllable in SYLLABLES] == SYLLABLES


def test_letters_are_the_ones_that_unicode_names():
    for syllable in SYLLABLES[::7]:
        ours = [unicodedata.name(letter).split()[-1] for letter in "".join(hangul.split(syllable))]
        parts = unicodedata.normalize("NFD", syllable)
        assert ours == [unicodedata.name(part).split()[-1] for part in parts]


def test_only_whole_syllables_are_syllables():
    assert [hangul.is_syllable(c) for c in ("가", "힣", "ㄱ", "a", "", "힤")] == [1, 1, 0, 0, 0, 0]
