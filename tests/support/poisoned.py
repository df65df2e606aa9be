"""`sokuri` with faulty pipelines: they raise on a text with ☠ in it, and hang on one with ⏳.
A conversation that ends in 🧨 cannot be closed.

Agents' processes import their parent's main module, so they get the faults too.
"""

import sys
import time

from sokuri.cli import main
from sokuri_pipelines.pairs import Miner
from sokuri_pipelines.spam import SpamFilter, SpamModel
from sokuri_pipelines.spelling import Corrector

COMMAND = [sys.executable, __file__]


def poison(pipeline, method):
    sound = getattr(pipeline, method)

    def faulty(self, records, *rest):
        for record in records:
            if "☠" in record.text:
                raise ValueError(record.text)
            if "⏳" in record.text:
                time.sleep(3600)
        return sound(self, records, *rest)

    setattr(pipeline, method, faulty)


def poison_closing():
    sound = Miner.close

    def faulty(self, windows):
        if any(window.current and "🧨" in window.current.text for window in windows.values()):
            raise ValueError("🧨")
        return sound(self, windows)

    Miner.close = faulty


if __name__ in ("__main__", "__mp_main__"):
    poison(SpamFilter, "screen")
    poison(SpamFilter, "classify")
    poison(SpamModel, "learn_many")
    poison(Corrector, "correct_many")
    poison(Miner, "mine_many")
    poison_closing()
if __name__ == "__main__":
    main()
