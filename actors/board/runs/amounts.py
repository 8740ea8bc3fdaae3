"""Tokens and dollars as people write them."""

import re

from actors.board.runs.rows import MICRODOLLARS, Measure

MAX_AMOUNT = 10**15  # tokens, or microdollars

_CHOICE = re.compile(r"(?:option |choice )?\(?(?:extend|a|1)(?:$|\)|[.:] | [-–—] )")
_AMOUNT = re.compile(
    r"(?:by )?(?P<sign>\$)?(?P<number>(?:\d{1,3}(?:,\d{3}){1,4}|\d{1,15})(?:\.\d{1,6})?)"
    r" ?(?P<scale>[km])?(?: (?P<unit>tokens|dollars?))?(?: more)?"
)
_SCALES = {None: 1, "k": 1_000, "m": 1_000_000}


def show(amount: int, measure: Measure) -> str:
    return f"{amount:,} tokens" if measure == "tokens" else f"${amount / MICRODOLLARS:,.2f}"


def example(measure: Measure) -> str:
    return "500k" if measure == "tokens" else "$20"


def in_units(number: float, measure: Measure) -> int:
    """From tokens or dollars."""
    return round(number * (1 if measure == "tokens" else MICRODOLLARS))


def read(words: str, measure: Measure, otherwise: int) -> int:
    """The amount in words that chose an extension, or 0 if they give one that is not clear."""
    plain = " ".join(words.casefold().split()).rstrip(".! ")
    choice = _CHOICE.match(plain)
    rest = plain[choice.end() :].strip() if choice else plain
    found = _AMOUNT.fullmatch(rest)
    if found is None:
        # More words after the choice may be a smaller amount, and no guess may spend money.
        return 0 if rest and (choice or any(map(str.isdigit, rest))) else otherwise
    in_dollars = found["sign"] or found["unit"] in ("dollar", "dollars")
    in_tokens = found["unit"] == "tokens"
    in_the_other_measure = in_dollars if measure == "tokens" else in_tokens
    if in_the_other_measure:
        return 0
    number = float(found["number"].replace(",", "")) * _SCALES[found["scale"]]
    amount = in_units(number, measure)
    return amount if amount <= MAX_AMOUNT else 0
