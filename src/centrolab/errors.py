"""Errors that the user can fix, which the command line shows without a traceback."""

from collections.abc import Iterable
from difflib import get_close_matches


class UserError(ValueError):
    """One or two lines that name the file, column or key, and the fix."""


def nearest(name: str, valid: Iterable[str]) -> str:
    """Quote the valid names that are most like a mistyped one."""
    by_folded = {str(each).casefold(): str(each) for each in valid}
    close = get_close_matches(name.casefold(), by_folded, n=3) or get_close_matches(
        name.casefold(), by_folded, n=5, cutoff=0
    )
    return ", ".join(repr(by_folded[each]) for each in close)


def missing_extra(extra: str, purpose: str) -> UserError:
    return UserError(
        f"{purpose} needs the '{extra}' extra. In the centrolab checkout run: "
        f'pip install ".[{extra}]"'
    )
