"""A spam filter whose model follows Redis, and whose rules follow a file."""

import logging

from sokuri import metrics
from sokuri.errors import SokuriError
from sokuri.live.model import LiveModel
from sokuri.settings import Settings
from sokuri_pipelines.spam import Rules, SpamFilter, SpamModel
from sokuri_schemas import Sms

log = logging.getLogger(__name__)


class LiveFilter:
    def __init__(self, settings: Settings, *, restores: bool = True) -> None:
        self._gate, self._file = settings.spam.gate, settings.spam.rules
        self._in_force = self._last_read = self._read()
        try:
            self._rules = Rules.from_toml(self._in_force)
        except ValueError as error:
            raise SokuriError(f"{self._file}: {error}") from None
        self._is_valid = metrics.RULES_VALID.labels(SpamModel.kind)
        self._is_valid.set(1)
        self.model = LiveModel(settings, SpamModel, self._build, restores=restores)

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
