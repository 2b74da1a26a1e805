"""Collective remote calls: M clients call a service that runs on N servers, in any of Dunlin's languages.

A service is a class whose public methods have annotations. docs/calls-python.md is the manual.

    class Doubler:
        def twice(self, numbers: Reduce[int]) -> int:
            return 2 * sum(numbers)

    serve(intercomm, Doubler())                         # servers

    with Client(intercomm) as client:                   # clients
        total = client.proxy(Doubler).twice(one(rank))
"""

from ._annotations import Dimensions, Encoding, Float32, Int32, Length, Matrix
from ._client import Client, Pending
from ._errors import CallCancelledError, CallError, CallTimeoutError, Cause, Failure, Side
from ._parts import Axis, Part
from ._server import Invocation, invocation, receives, serve
from ._values import Distributed, Gather, Reduce, Scan, Scatter, each, one

__all__ = [
    "Axis",
    "CallCancelledError",
    "CallError",
    "CallTimeoutError",
    "Cause",
    "Client",
    "Dimensions",
    "Distributed",
    "Encoding",
    "Failure",
    "Float32",
    "Gather",
    "Int32",
    "Invocation",
    "Length",
    "Matrix",
    "Part",
    "Pending",
    "Reduce",
    "Scan",
    "Scatter",
    "Side",
    "each",
    "invocation",
    "one",
    "receives",
    "serve",
]
