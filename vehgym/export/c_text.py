"""Values as C source."""

import textwrap
from collections.abc import Iterable


def c_string(text: str) -> str:
    """A literal in plain ASCII. No text can end it, start a comment or form a trigraph."""
    characters = (
        chr(byte) if 32 <= byte < 127 and byte not in b'"\\?*' else f"\\{byte:03o}"
        for byte in text.encode(errors="replace")
    )
    return f'"{"".join(characters)}"'


def c_list(items: Iterable[str]) -> str:
    """The wrapped lines of an initializer. The items hold no spaces."""
    return textwrap.fill(
        ", ".join(items),
        100,
        initial_indent="    ",
        subsequent_indent="    ",
        break_on_hyphens=False,
        break_long_words=False,
    )
