"""Logs: one JSON object a line on standard error, with no message text and no secrets."""

import json
import logging
import sys
import traceback
from datetime import UTC, datetime

_REPEAT_SECONDS = 10


class _JsonFormatter(logging.Formatter):
    def __init__(self, process: str) -> None:
        super().__init__()
        self._process = process

    def format(self, record: logging.LogRecord) -> str:
        moment = datetime.fromtimestamp(record.created, UTC)
        line = {
            "time": moment.isoformat(timespec="milliseconds"),
            "level": record.levelname.lower(),
            "process": self._process,
            "logger": record.name,
            "message": record.getMessage(),
        }
        if record.exc_info and record.exc_info[0]:
            # An exception's own text may quote the input, so only its type and frames are kept.
            line["error"] = record.exc_info[0].__name__
            line["traceback"] = "".join(traceback.format_tb(record.exc_info[2]))
        return json.dumps(line, ensure_ascii=False)


class _Unrepeated(logging.Filter):
    """Clients retry many times a second, and a wrong setting fails every record alike."""

    def __init__(self) -> None:
        super().__init__()
        self._seen: set[object] = set()
        self._since = 0.0

    def filter(self, record: logging.LogRecord) -> bool:
        if record.created - self._since > _REPEAT_SECONDS:
            self._seen, self._since = set(), record.created
        ours = record.name.startswith("sokuri")
        key = record.getMessage() if ours else (record.pathname, record.lineno)
        is_new = key not in self._seen
        self._seen.add(key)
        return is_new


def log_as_json(process: str, level: int = logging.INFO) -> None:
    handler = logging.StreamHandler(sys.stderr)
    handler.setFormatter(_JsonFormatter(process))
    handler.addFilter(_Unrepeated())
    # Below WARNING, the Kafka clients log their credentials and whole records.
    logging.basicConfig(level=logging.WARNING, handlers=[handler], force=True)
    logging.getLogger("sokuri").setLevel(level)
    logging.getLogger("mode.timers").setLevel(logging.ERROR)  # it warns of every slow Redis call
    logging.captureWarnings(True)
