"""Trains a spam model from labelled texts."""

from collections.abc import Sequence
from importlib import resources

import msgspec
import numpy as np

from sokuri_pipelines.spam import guard
from sokuri_pipelines.spam.bags import Bags, Floats, Ints
from sokuri_pipelines.spam.calibration import Calibration
from sokuri_pipelines.spam.campaigns import near_duplicates, split
from sokuri_pipelines.spam.excerpts import excerpts
from sokuri_pipelines.spam.folding import fold
from sokuri_pipelines.spam.memory import Memory
from sokuri_pipelines.spam.method import MethodName
from sokuri_pipelines.spam.model import MAX_CATEGORIES, METHODS, SpamModel
from sokuri_pipelines.spam.reservoir import Reservoir, learnable
from sokuri_pipelines.spam.stages import STAGES, StageName, Stages
from sokuri_schemas import HAM
from sokuri_schemas.sms import category_name

_FOLDS = 5
_PLENTY_OF_HAM = 250
"""Campaigns. With fewer, none can be spared, and later versions are guarded by trained-on ham."""
_MOST_GUARDS = 2000


class Example(msgspec.Struct, gc=False):
    """A labelled text. Texts of one `campaign` are near-duplicates; leave it out to have it found."""

    text: str
    label: str
    campaign: str | int | None = None

    def __post_init__(self) -> None:
        self.label = category_name(self.label)


def bundled(name: str = "legitimate") -> list[Example]:
    """Model-written messages that ship with Sokuri: `legitimate` or `modern_spam`."""
    lines = (resources.files("sokuri_pipelines.spam") / f"{name}.jsonl").read_bytes()
    examples = msgspec.json.Decoder(Example).decode_lines(lines)
    return [Example(each.text, each.label, f"{name}:{each.campaign}") for each in examples]


def campaigns_of(examples: Sequence[Example]) -> Ints:
    """Each example's campaign as a number: the one given, or else its group of near-duplicates."""
    loose = [example.text for example in examples if example.campaign is None]
    found = iter(near_duplicates(loose) if loose else ())
    names = [next(found) if each.campaign is None else str(each.campaign) for each in examples]
    numbers: dict[object, int] = {}
    return np.array([numbers.setdefault(name, len(numbers)) for name in names], np.int64)


def train(examples: Sequence[Example], method: MethodName = "ngrams") -> SpamModel:
    """Raises ValueError unless the examples hold ham and 1 to 63 other categories.

    1. Cross-validate by campaign, to see how each stage scores texts that it has not met.
    2. Fit the calibrations and the lowest block thresholds on those scores.
    3. Set some ham aside to guard later versions, and fit both stages on the rest.

    >>> train([Example("내일 보자", "ham"), Example("당일 대출", "loan")]).categories
    ('ham', 'loan')
    """
    examples = list({example.text: example for example in examples}.values())
    names = _category_names(examples)
    texts, campaigns = [example.text for example in examples], campaigns_of(examples)
    categories = np.array([names.index(example.label) for example in examples])
    folded = fold(texts)
    sequences = METHODS[method].sequences(texts, folded)
    if not len(sequences.items):
        raise ValueError("the texts are all empty")
    # A campaign of a thousand copies says little more than one of them.
    share = (1 / np.bincount(campaigns)[campaigns]).astype(np.float32)
    features = METHODS[method].fit(sequences, share)
    everything = Reservoir(
        learnable(sequences),
        categories,
        share**0.7,
        folded.fingerprints,
        np.zeros(len(texts), np.bool_),
        np.zeros((len(texts), len(names)), np.float32),
    )

    folds = split(campaigns, categories.tolist(), _FOLDS)
    whole = {stage: np.zeros((len(texts), len(names)), np.float32) for stage in STAGES}
    parts: dict[StageName, list[Floats]] = {stage: [whole[stage][:0]] for stage in STAGES}
    for number in np.unique(folds) if folds.any() else ():
        held = np.flatnonzero(folds == number)
        trial = Stages.fit(features, everything.take(np.flatnonzero(folds != number)))
        _, suspicious = excerpts(sequences, held[categories[held] == 0], trial.leaning)
        for stage in STAGES:
            whole[stage][held] = trial.scores(stage, sequences.take(held))
            parts[stage].append(trial.scores(stage, suspicious))

    calibrations = {stage: Calibration.fit(whole[stage], categories, share) for stage in STAGES}
    ham = np.flatnonzero(categories == 0)
    floors = np.array(
        [
            [
                guard.floor(calibrations[stage].beliefs(scores).log_odds, len(ham))
                for scores in (whole[stage][ham], np.vstack(parts[stage]))
            ]
            for stage in STAGES
        ],
        np.float32,
    )

    guards = _guards(ham, campaigns)
    is_spared = np.isin(campaigns, campaigns[guards]) & (categories == 0) & (len(guards) < len(ham))
    stages = Stages.fit(features, everything.take(np.flatnonzero(~is_spared)))
    bags = _unblocked(everything.bags.take(guards[:_MOST_GUARDS]), stages, calibrations, floors)
    counts = np.bincount(categories)
    return SpamModel.guarded(
        names, counts, stages, calibrations, guard.Guard(bags, floors), Memory.empty()
    )


def _category_names(examples: Sequence[Example]) -> tuple[str, ...]:
    names = {example.label for example in examples}
    if HAM not in names:
        raise ValueError('no example is labelled "ham"; a filter must see legitimate messages too')
    if len(names) == 1:
        raise ValueError('every example is labelled "ham"; a filter must see spam too')
    if len(names) > MAX_CATEGORIES:
        raise ValueError(f"{len(names):,} categories; the limit is {MAX_CATEGORIES}")
    return (HAM, *sorted(names - {HAM}))


def _guards(ham: Ints, campaigns: Ints) -> Ints:
    """The rows of every fifth ham campaign, or all the ham if there is little."""
    distinct = np.unique(campaigns[ham])
    if len(distinct) < _PLENTY_OF_HAM:
        return ham
    step = max(5, len(ham) // _MOST_GUARDS + 1)
    return ham[np.isin(campaigns[ham], distinct[step // 2 :: step])]


def _unblocked(
    bags: Bags, stages: Stages, calibrations: dict[StageName, Calibration], floors: Floats
) -> Bags:
    """Leaves out the few guards that the floors already give up on, such as mislabelled spam."""
    clear = [
        guard.is_clear(calibrations[stage].beliefs(stages.scores(stage, bags)).log_odds, lowest)
        for stage, lowest in zip(STAGES, floors[:, guard.WHOLE], strict=True)
    ]
    return bags.take(np.flatnonzero(np.all(clear, axis=0)))
