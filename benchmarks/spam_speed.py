"""The spam filter as a library: scoring beside Vowpal Wabbit, then training and learning."""

import random
from collections.abc import Sequence
from functools import partial

from benchmarks.corpora import Row, rows, stream
from benchmarks.peers import Vowpal, linear_svm
from benchmarks.timing import cpu_seconds, rate, ratio
from sokuri.cli.printing import print_report
from sokuri_pipelines.spam import Example, SpamFilter, SpamModel, train
from sokuri_schemas import Label, Sms

_USUAL = 2_000


def scoring() -> None:
    messages = stream(20_000)
    texts = [message["text"] for message in messages]
    short = [text for text in texts if len(text.encode("cp949", "replace")) <= 90]
    long = [" ".join(texts[n * 9 : n * 9 + 40])[:1_200] for n in range(2_000)]
    distinct = list(dict.fromkeys(row["text"] for row in rows("sms/stream")))
    few, many = _models(7), _models(50)
    cases = [
        ("the stream, 2,000 a batch", texts, _USUAL, few),
        ("the stream, 20,000 a batch", texts, 10 * _USUAL, few),
        ("the stream, one at a time", texts[:2_000], 1, few),
        ("short SMS, up to 90 bytes", short, _USUAL, few),
        ("LMS, about 2,000 bytes", long, _USUAL, few),
        ("all texts distinct", distinct, _USUAL, few),
        ("50 categories", texts, _USUAL, many),
    ]
    report = []
    for name, some, batch, (spam_filter, vowpal) in cases:
        sms = [Sms(text, timestamp=messages[n]["timestamp"]) for n, text in enumerate(some)]
        ours, theirs = (
            rate(spam_filter.classify, sms, batch),
            rate(vowpal.predict_many, some, batch),
        )
        report.append((name, f"{ours:,.0f}", f"{theirs:,.0f}", ratio(ours, theirs)))
    header = ["", "Sokuri", "Vowpal Wabbit", "we do"]
    print_report(header, report, "The whole cascade as a library, texts per CPU-second")


def learning() -> None:
    report = []
    for categories in (7, 50):
        examples, (spam_filter, vowpal) = _labelled(categories), _models(categories)
        model = spam_filter.model
        svm = cpu_seconds(partial(linear_svm, examples), 1)
        steps = [
            (f"train on {len(examples):,}", partial(_train, examples), partial(Vowpal, examples))
        ]
        for count in (20, 2_000):
            fresh = [row | {"text": f"{row['text']} 새 글"} for row in examples[:count]]
            labels = [Label(row["text"], row["label"]) for row in fresh]
            learn = partial(model.learn_many, labels)
            steps.append((f"learn {count:,} labels", learn, partial(vowpal.learn, fresh)))
        for name, ours, theirs in steps:
            report.append((categories, name, cpu_seconds(ours, 1), cpu_seconds(theirs, 1), svm))
        size = f"{len(model.to_bytes()) / 1e6:.1f} MB"
        write, swap = partial(_write, model), partial(_swap, model.to_bytes())
        report.append((categories, f"write a checkpoint, {size}", cpu_seconds(write), None, None))
        report.append((categories, "swap to it", cpu_seconds(swap), None, None))
    header = ["categories", "", "Sokuri", "Vowpal Wabbit", "retraining the SVM"]
    print_report(header, report, "CPU-seconds")


def _labelled(categories: int) -> list[Row]:
    """For 50, each kind of spam is split by campaign into made-up kinds."""
    labelled = random.Random(0).sample(rows("sms/labelled"), len(rows("sms/labelled")))
    if categories == 7:
        return labelled
    names = sorted(
        {(row["label"], row["campaign"] % 9) for row in labelled if row["label"] != "ham"}
    )
    numbers = {name: f"kind {number % (categories - 1)}" for number, name in enumerate(names)}
    return [
        row | {"label": numbers.get((row["label"], row["campaign"] % 9), "ham")} for row in labelled
    ]


def _models(categories: int) -> tuple[SpamFilter, Vowpal]:
    examples = _labelled(categories)
    return SpamFilter(None if categories == 7 else _train(examples)), Vowpal(examples)


def _train(examples: Sequence[Row]) -> SpamModel:
    return train([Example(row["text"], row["label"], row["campaign"]) for row in examples])


def _write(model: SpamModel) -> bytes:
    vars(model).pop("_file")  # it is kept once made
    return model.to_bytes()


def _swap(file: bytes) -> None:
    SpamFilter(SpamModel.from_bytes(file)).classify([Sms("준비")])
