"""The server's log: lines for a person at a terminal, and otherwise JSON."""

import json
import logging
import sys
from datetime import UTC, datetime


class _Json(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        fields = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname.lower(),
            "logger": record.name,
            "message": record.getMessage(),
        }
        return json.dumps(
            fields | ({"error": self.formatException(record.exc_info)} if record.exc_info else {})
        )


def start_logging() -> None:
    handler = logging.StreamHandler()
    plain = logging.Formatter("%(asctime)s %(levelname)s %(message)s", "%H:%M:%S")
    handler.setFormatter(plain if sys.stderr.isatty() else _Json())
    logging.getLogger().addHandler(handler)
    logging.getLogger("sayagain").setLevel(logging.INFO)
    for noisy in ("aiosipua", "python_multipart"):  # they report any junk that they are sent
        logging.getLogger(noisy).setLevel(logging.CRITICAL)
