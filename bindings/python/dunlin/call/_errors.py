"""Failures of calls as exceptions, and exceptions as failures."""

from __future__ import annotations

import enum
import traceback
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from . import _native

MOST_SHOWN = 8  # failures in an exception's text; a thousand ranks often fail alike


class Cause(enum.IntEnum):
    METHOD_FAILED = 1
    DISAGREEMENT = 2
    UNKNOWN_METHOD = 3
    WRONG_SIGNATURE = 4
    WRONG_LENGTH = 5
    MISUSE = 6
    BAD_PROTOCOL = 7
    TIMED_OUT = 8
    CANCELLED = 9
    STRANDED = 10


class Side(enum.IntEnum):
    CLIENT = 0
    SERVER = 1


@dataclass(frozen=True)
class Failure:
    """What went wrong at one rank. If `earlier`, that was in a call that nobody waited for."""

    cause: Cause
    side: Side
    rank: int
    earlier: bool
    method: str
    message: str
    text: str


class CallError(Exception):
    """A call has failed, at one rank or several."""

    def __init__(self, failures: Sequence[Failure]) -> None:
        super().__init__(failures)
        self.failures = tuple(failures)

    @property
    def cause(self) -> Cause:
        return self.failures[0].cause

    def __str__(self) -> str:
        first, *others = self.failures
        lines = [first.text, *(other.text.partition("\n")[0] for other in others[: MOST_SHOWN - 1])]
        if len(self.failures) > MOST_SHOWN:
            lines.append(f"and {len(self.failures) - MOST_SHOWN} more")
        return "\n".join(lines)


class CallTimeoutError(CallError, TimeoutError):
    """A client's time limit has passed."""


class CallCancelledError(CallError):
    """A client has cancelled the call."""


def error_of(first: int) -> CallError:
    """Takes over the library's list of failures."""
    failures = []
    address = first
    while address:
        at = _native.Failure.from_address(address)
        method, message, text = (words.decode(errors="replace") for words in (at.method, at.message, at.text))
        failures.append(Failure(Cause(at.cause), Side(at.side), at.rank, at.earlier, method, message, text))
        address = at.next
    _native.failure_free(first)
    special = {Cause.TIMED_OUT: CallTimeoutError, Cause.CANCELLED: CallCancelledError}
    return special.get(failures[0].cause, CallError)(failures)


def check(failure: int | None) -> None:
    if failure:
        raise error_of(failure)


def describe(error: BaseException) -> bytes:
    """The message for the other side: the exception, and then the program's own part of its traceback."""
    package = str(Path(__file__).parent)
    frames = [frame for frame in traceback.extract_tb(error.__traceback__) if package not in frame.filename]
    lines = traceback.format_exception_only(type(error), error) + traceback.format_list(frames)
    return "".join(lines).rstrip().replace("\0", " ").encode(errors="replace")
