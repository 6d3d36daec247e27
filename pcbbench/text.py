"""Users' names stay text, wherever they are shown."""

import re

FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


def for_spreadsheet(text: str) -> str:
    return f"'{text}" if text.startswith(FORMULA_STARTS) else text


def for_markdown(text: str) -> str:
    return re.sub(r"[\\`*_\[\]<>|&$]", r"\\\g<0>", text)


def for_terminal(text: str) -> str:
    """Control characters are spelt out, so that none moves the cursor or starts an escape sequence."""
    return "".join(character if character.isprintable() else ascii(character)[1:-1] for character in text)
