"""The spam filter of a running agent: its model follows Redis, and its rules follow a file."""

import logging

from sokuri_pipelines.spam import Rules, SpamFilter, SpamModel
from sokuri_schemas import Sms

from sokuri import metrics
from sokuri.errors import SokuriError
from sokuri.settings import Settings
from sokuri.store.checkpoints import Checkpoints
from sokuri.store.connection import connect
from sokuri.store.live_model import LiveModel

log = logging.getLogger(__name__)


class LiveFilter:
    def __init__(self, settings: Settings) -> None:
        self._gate, self._file = settings.spam.gate, settings.spam.rules
        self._in_force = self._last_read = self._read()
        try:
            self._rules = Rules.from_toml(self._in_force)
        except ValueError as error:
            raise SokuriError(f"{self._file}: {error}") from None
        self._is_valid = metrics.RULES_VALID.labels(SpamModel.kind)
        self._is_valid.set(1)
        store = Checkpoints(connect(settings.redis), settings, SpamModel.kind)
        self.model = LiveModel(store, SpamModel, self._build)

    def current(self) -> SpamFilter:
        return self.model.held.pipeline

    def reload_rules(self) -> None:
        """A broken file changes nothing, and neither does one that is still being written."""
        try:
            before, self._last_read = self._last_read, self._read()
            if before == self._last_read != self._in_force:
                self._rules, self._in_force = Rules.from_toml(before), before
                self.model.rebuild()
                log.info("reloaded the rules in %s", self._file)
            self._is_valid.set(self._last_read == self._in_force)
        except (OSError, ValueError) as error:
            self._is_valid.set(0)
            log.error("keeping the old rules: %s: %s", self._file, error)

    def _read(self) -> bytes:
        return self._file.read_bytes() if self._file else b""

    def _build(self, model: SpamModel) -> SpamFilter:
        spam_filter = SpamFilter(model, rules=self._rules, gate=self._gate)
        spam_filter.classify([Sms("준비")])  # loads the kernels before any message waits for them
        return spam_filter
