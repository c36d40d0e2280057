"""When a schedule runs: once, at an interval, or by cron."""

import math
import re
from dataclasses import dataclass
from datetime import datetime, time, timedelta
from zoneinfo import ZoneInfo

from cronsim import CronSim, CronSimError

from ..contracts.config import known_timezone

FORMS = '"2027-03-01 09:00", "in 20m", "every 2h" or cron such as "0 9 * * 1"'
FURTHEST = 100 * 365 * 86_400  # seconds
_UNITS = {"seconds": 1, "secs": 1, "minutes": 60, "mins": 60, "hours": 3_600, "hrs": 3_600}
_UNITS |= {"days": 86_400, "weeks": 604_800}


@dataclass(frozen=True)
class Timing:
    zone: ZoneInfo
    at: float | None = None
    every: float | None = None
    cron: str | None = None

    @classmethod
    def parse(cls, text: str, zone: ZoneInfo, now: float) -> "Timing":
        """A zone at the end of the text takes the place of the given one. Raises `ValueError`."""
        words = text.split()
        if words and re.fullmatch(r"utc|[a-z]{2,}/[a-z][\w/+-]+", words[-1], re.IGNORECASE):
            zone = ZoneInfo(known_timezone(words.pop()))
        first, rest = "".join(words[:1]).lower(), " ".join(words[1:])
        try:
            if first == "in":
                return cls(zone, at=now + _seconds(rest))
            if first == "every":
                return cls(zone, every=_seconds(rest))
            if len(words) == 5:
                next(CronSim(" ".join(words), datetime.fromtimestamp(now, zone)))
                return cls(zone, cron=" ".join(words))
            return cls(zone, at=_moment(" ".join(words), zone, now))
        except (ValueError, OverflowError, CronSimError, StopIteration):
            raise ValueError(f"{text!r} is not a time such as {FORMS}") from None

    def first(self, now: float) -> float | None:
        if self.at is not None:
            return self.at if self.at > now else None
        return self.following(now, now)

    def following(self, due: float, now: float) -> float | None:
        """The first run after now, given the one that was due. Those in between are dropped."""
        if self.every:
            return due + (math.floor((now - due) / self.every) + 1) * self.every
        if self.cron:
            # In the hour that a clock change repeats, cronsim may offer a time from the first pass.
            runs = (run.timestamp() for run in CronSim(self.cron, datetime.fromtimestamp(now, self.zone)))
            return next((run for run in runs if run > now), None)
        return None


def shown(at: float, zone: ZoneInfo) -> str:
    return f"{datetime.fromtimestamp(at, zone):%a %Y-%m-%d %H:%M} {zone.key}"


def _seconds(text: str) -> float:
    """Of "90m", "1h 30m", "2 days" or "hour"."""
    text = text.lower().replace(" ", "")
    if not re.fullmatch(r"[a-z]+|(\d+(\.\d+)?[a-z]+)+", text):
        raise ValueError
    total = 0.0
    for number, unit in re.findall(r"([\d.]*)([a-z]+)", text):
        size = next((size for name, size in _UNITS.items() if name.startswith(unit)), None)
        if not size:
            raise ValueError
        total += float(number or 1) * size
    if not 1 <= total <= FURTHEST:
        raise ValueError
    return total


def _moment(text: str, zone: ZoneInfo, now: float) -> float:
    """Of a date with a time, or of the next time that a clock shows "17:30"."""
    if re.fullmatch(r"\d\d?:\d\d", text):
        today = datetime.fromtimestamp(now, zone).date()
        moment = datetime.combine(today, time.fromisoformat(text.zfill(5)), zone)
        return (moment if moment.timestamp() > now else moment + timedelta(days=1)).timestamp()
    moment = datetime.fromisoformat(text)
    at = moment.replace(tzinfo=moment.tzinfo or zone).timestamp()
    if ":" not in text or at > now + FURTHEST:
        raise ValueError
    return at
