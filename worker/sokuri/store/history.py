"""The last ten versions of a model, and which labels each has learned. No I/O here."""

import time
from typing import Literal

from msgspec import Struct, field
from msgspec.structs import replace

from sokuri.errors import SokuriError
from sokuri.store.bookmark import Bookmark, Positioned

KEPT = 10


class Undone(Struct, frozen=True):
    """Labels that a rollback took back: from offset `start` to `end`."""

    start: int
    end: Bookmark


class Checkpoint(Struct, frozen=True):
    version: str
    origin: Literal["starter", "pushed", "learned"]
    size: int
    labels: Bookmark = Bookmark()
    undone: tuple[Undone, ...] = ()
    saved_at: float = field(default_factory=time.time)

    def has_undone(self, label: Positioned) -> bool:
        return any(label.offset >= span.start and span.end.covers(label) for span in self.undone)


class History(Struct, frozen=True):
    """Newest first. `revision` follows the clock, so it grows even across a loss of Redis."""

    checkpoints: tuple[Checkpoint, ...] = ()
    revision: int = 0

    def then(self, checkpoint: Checkpoint) -> "History":
        others = [old for old in self.checkpoints if old.version != checkpoint.version]
        return self.revised((checkpoint, *others[: KEPT - 1]))

    def pushed(self, version: str, size: int) -> "History":
        """A model from outside has yet to learn the retained labels, unless we know it."""
        known = next((old for old in self.checkpoints if old.version == version), None)
        labels = known.labels if known else Bookmark()
        undone = self.checkpoints[0].undone if self.checkpoints else ()
        return self.then(Checkpoint(version, "pushed", size, labels, undone))

    def rolled_back(self, version: str | None) -> "History":
        """Drops everything newer than `version` (by default, the newest), and undoes its labels."""
        versions = [checkpoint.version for checkpoint in self.checkpoints]
        if len(versions) < 2:
            raise SokuriError("there is no earlier version to roll back to")
        if version is not None and version not in versions[1:]:
            raise SokuriError(f"{version} is not an earlier version; see `sokuri model list`")
        index = versions.index(version) if version else 1
        dropped, target = self.checkpoints[:index], self.checkpoints[index]
        reached = [one.labels for one in dropped] + [s.end for one in dropped for s in one.undone]
        since = Undone(target.labels.offset, max(reached, key=lambda mark: mark.offset))
        restored = replace(target, undone=(*target.undone, since))
        return self.revised((restored, *self.checkpoints[index + 1 :]))

    def revised(self, checkpoints: tuple[Checkpoint, ...]) -> "History":
        return History(checkpoints, max(self.revision + 1, time.time_ns() // 1000))
