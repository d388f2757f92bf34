"""How a file's text becomes a label or a number, in every format."""

import math
import re
import unicodedata
from collections.abc import Hashable, Iterable, Sequence
from decimal import Decimal

from qiskit_qgnn.support.text import plural

PLAIN_NUMBER = re.compile(r"0|[1-9]\d{0,17}", re.ASCII)
_NUMBER = re.compile(r"[+-]?((\d+([.,]\d*)?|[.,]\d+)(e[+-]?\d+)?|inf(inity)?)", re.ASCII | re.IGNORECASE)
_INTEGER = re.compile(r"(0|-?[1-9]\d{0,17})([.,]0+)?|\d(\.\d{1,20})?[eE]\+(0\d|1[0-5])", re.ASCII)
_TRUTHS = {"true": 1.0, "false": 0.0}


def normalised(text: str) -> str:
    """Spellings that look the same are the same: composed accents, no-break spaces and wide digits."""
    if text.isascii():
        return text
    return unicodedata.normalize("NFKC" if text.isdecimal() else "NFC", text).replace("\xa0", " ")


def spelled_number(text: str) -> float:
    """The number, with a decimal point or comma, or NaN."""
    return float(text.replace(",", ".")) if _NUMBER.fullmatch(text) else _TRUTHS.get(text.lower(), math.nan)


def spelled_weight(text: str) -> int | float | str | None:
    """An integer with all its digits, another number, None for no text, or else the text itself."""
    text = unicodedata.normalize("NFKC", text).strip()
    if re.fullmatch(r"[+-]?[1-9]\d{0,2},\d{3}", text):  # the comma may be a decimal one, or group thousands
        return text
    if re.fullmatch(r"[+-]?\d{1,30}([.,]0*)?", text, re.ASCII):
        return int(re.split("[.,]", text)[0])
    return float(text.replace(",", ".")) if _NUMBER.fullmatch(text) else text or None


def whole_numbers(texts: list[str]) -> list[int]:
    """The integers if every text is plainly one ("7" or "7.0", not "007"), and otherwise nothing."""
    numbers = (
        [Decimal(text.replace(",", ".")) for text in texts] if all(map(_INTEGER.fullmatch, texts)) else []
    )
    return [] if any(number % 1 for number in numbers) else list(map(int, numbers))


def case_notes(labels: Sequence[Hashable]) -> list[str]:
    """Many identifiers really differ in case or a full stop alone, so these are noted and not merged."""
    texts = labels if labels and isinstance(labels[0], str) else ()
    alike = len(texts) - len(
        {unicodedata.normalize("NFKC", str(text)).casefold().rstrip(".") for text in texts}
    )
    how = "by letter case, width or a full stop alone"
    return [f"kept {plural(alike, 'label')} apart from others {how}"] if alike else []


def typed_labels(names: Iterable[str]) -> list[Hashable]:
    """Integers if that keeps the names apart, and otherwise the names themselves."""
    texts = list(map(normalised, names))
    numbers = whole_numbers(texts)
    return list(numbers if len(set(numbers)) == len(texts) else texts)
