import pytest

from sokuri_pipelines.korean.particles import agreeing


@pytest.mark.parametrize(
    ("noun", "particle", "expected"),
    [
        ("학교", "이", "가"),
        ("학생", "가", "이"),
        ("서울", "으로서", "로서"),
        ("서울", "는", "은"),
        ("부산", "로", "으로"),
        ("의사", "이에요", "예요"),
        ("학생", "에서", "에서"),
        ("API", "을", "을"),
        ("", "을", "을"),
    ],
)
def test_a_particle_takes_the_form_that_its_noun_calls_for(noun, particle, expected):
    assert agreeing(noun, particle) == expected
