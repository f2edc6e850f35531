"""Translation, and the words for each state."""

import gettext
import time
import unicodedata

from PySide6.QtCore import QDateTime, QLocale

from ava_engine.assets import asset
from avagui.translation import Translator

tr = Translator(gettext.translation("ava", asset("locale"), [QLocale.system().name()], fallback=True))


def isolated(name: str) -> str:
    """A right-to-left name at the start of a sentence would otherwise turn the whole sentence round."""
    is_right_to_left = any(unicodedata.bidirectional(letter) in ("R", "AL") for letter in name)
    return f"\N{FIRST STRONG ISOLATE}{name}\N{POP DIRECTIONAL ISOLATE}" if is_right_to_left else name


def state_name(state: str) -> str:
    return {
        "off": tr("Not protecting"),
        "paused": tr("Paused"),
        "starting": tr("Starting"),
        "listening": tr("Listening"),
        "owner": tr("Voice recognised"),
        "suspect": tr("Someone else?"),
        "covered": tr("Covered"),
        "locked": tr("Locked"),
        "sealed": tr("Not protecting"),
        "fault": tr("Not protecting"),
        "asleep": tr("Resting"),
        "deaf": tr("Not protecting"),
    }[state]


def moment(at: float) -> str:
    return time.strftime("%Y-%m-%d %H:%M", time.localtime(at))


def time_of_day(at: float) -> str:
    has_am_and_pm = "a" in QLocale.system().timeFormat(QLocale.FormatType.ShortFormat).lower()
    return QLocale.system().toString(QDateTime.fromSecsSinceEpoch(int(at)), "h:mm AP" if has_am_and_pm else "H:mm")


def duration(seconds: float) -> str:
    if seconds < 60:
        return tr("{seconds} s").format(seconds=round(seconds))
    hours, minutes = divmod(round(seconds / 60), 60)
    text = tr("{hours} h {minutes} min") if hours else tr("{minutes} min")
    return text.format(hours=hours, minutes=minutes)


def clock(seconds: float) -> str:
    minutes, rest = divmod(int(seconds), 60)
    return f"{minutes // 60}:{minutes % 60:02}:{rest:02}" if minutes >= 60 else f"{minutes}:{rest:02}"


def spaced_digits(digits: list[str]) -> str:
    return "   ".join(" ".join(digits[at : at + 2]) for at in range(0, len(digits), 2))


def state_tone(state: str) -> str:
    return {
        "listening": "accent",
        "owner": "good",
        "suspect": "warning",
        "covered": "warning",
        "deaf": "bad",
        "fault": "bad",
        "locked": "bad",
    }.get(state, "muted")


def preset_names() -> dict[str, str]:
    return {"strict": tr("Strict"), "balanced": tr("Balanced"), "relaxed": tr("Relaxed")}
