"""The Python ranks of languages.py, which describes the service."""

import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from dunlin import call
from dunlin.call import Axis, Distributed, Gather, Int32, Matrix, Part, Reduce, Scan, each, one, receives
from mpi4py import MPI
from numpy.testing import assert_equal

LANGUAGE = 4
own = MPI.Intracomm(MPI.COMM_WORLD.Split(LANGUAGE))
rank, size = own.Get_rank(), own.Get_size()

Six = tuple[Gather[Int32], Reduce[Int32], Scan[Int32], Gather[Int32], Reduce[Int32], Scan[Int32]]
Array = Distributed[np.float64]
WHOLE: Matrix[np.float64] = 100.0 * np.arange(7)[:, None] + np.arange(5)


@dataclass
class Point:
    id: Int32
    x: float


class Sample(NamedTuple):
    name: str
    valid: bool
    origin: Point
    tags: list[str]
    stress: Matrix[np.float64]


def name(r: int) -> str:
    return "größe " + "*" * r


def words(r: int) -> list[str]:
    return [name(k) for k in range(r + 1)]


def matrix(r: int) -> Matrix[np.float64]:
    return 100.0 * r + np.arange(0.0, 10 * r + 1, 10)[:, None] + np.arange(3.0)


def points(r: int) -> list[Point]:
    return [Point(10 * r + k, k + 0.5) for k in range(r)]


def sample(r: int) -> Sample:
    return Sample(name(r), r % 2 == 1, Point(r, 0.25), words(r), matrix(r))


def number(index: int, sender: int, receiver: int) -> int:
    return 100 * index + 10 * sender + (0 if index < 3 else receiver)


def servers_columns(*_: object) -> Part:
    return Part(Axis.whole(7), Axis.cyclic(5, 1, rank, size), order="F")


def servers_list(*_: object) -> Part:
    return Part.listed((7, 5), [n for n in range(35) if n // 2 % size == rank])


def doubled(array: Array, expected: Part) -> Array:
    assert_equal(array.data, WHOLE[expected.index])
    return Distributed(2 * array.data, array.part)


class Peer:
    def __init__(self, others: int) -> None:
        self.others = others

    def _make_six(self) -> Any:
        numbers = [[number(index, rank, to) for to in range(self.others)] for index in range(6)]
        return (*(one(row[0]) for row in numbers[:3]), *map(each, numbers[3:]))

    def _check_six(self, six: Six) -> None:
        for index, got in enumerate(six):
            senders = min(rank, self.others) if index % 3 == 2 else self.others
            assert_equal(got, [number(index, sender, rank) for sender in range(senders)])

    def _exchange(self, got: Gather[Any], value_of: Callable[[int], Any]) -> Gather[Any]:
        assert_equal(got, [value_of(sender) for sender in range(self.others)])
        return one(value_of(rank))

    def six(
        self,
        a: Gather[Int32],
        b: Reduce[Int32],
        c: Scan[Int32],
        d: Gather[Int32],
        e: Reduce[Int32],
        f: Scan[Int32],
    ) -> Six:
        self._check_six((a, b, c, d, e, f))
        six: Six = self._make_six()
        return six

    def greet(self, got: Gather[str]) -> Gather[str]:
        return self._exchange(got, name)

    def words(self, got: Gather[list[str]]) -> Gather[list[str]]:
        return self._exchange(got, words)

    def matrix(self, got: Gather[Matrix[np.float64]]) -> Gather[Matrix[np.float64]]:
        return self._exchange(got, matrix)

    def points(self, got: Gather[list[Point]]) -> Gather[list[Point]]:
        return self._exchange(got, points)

    def sample(self, got: Gather[Sample]) -> Gather[Sample]:
        return self._exchange(got, sample)

    def twice(self, array: Array) -> Array:
        return Distributed(2 * array.data, array.part)

    def box(self, array: Array) -> Array:
        return doubled(array, Part(Axis.even(7, rank, size), Axis.whole(5)))

    @receives(array=servers_columns)
    def cyclic(self, array: Array) -> Array:
        return doubled(array, servers_columns())

    @receives(array=servers_list)
    def listed(self, array: Array) -> Array:
        return doubled(array, servers_list())

    def linger(self) -> Gather[Int32]:
        while not call.invocation().cancelled():
            time.sleep(0.001)
        return one(rank)

    def refuse(self) -> Gather[Int32]:
        self.complain()
        return one(rank)

    def complain(self) -> None:
        if rank == 1:
            raise ArithmeticError("no luck ☘")


def failure_of(action: Callable[[], object]) -> "call.Failure | None":
    try:
        action()
    except call.CallError as error:
        return error.failures[0]
    return None


def check_no_luck(action: Callable[[], object], earlier: bool) -> None:
    failure = failure_of(action)
    assert failure and "no luck ☘" in failure.message and (failure.rank, failure.earlier) == (1, earlier), (
        failure
    )


def call_all(client: call.Client, checker: Peer) -> None:
    peer = client.proxy(Peer)
    check_no_luck(peer.refuse, earlier=False)
    checker._check_six(peer.six(*checker._make_six()))
    for method, value_of in (
        (peer.greet, name),
        (peer.words, words),
        (peer.matrix, matrix),
        (peer.points, points),
        (peer.sample, sample),
    ):
        mine: Any = one(value_of(rank))
        checker._exchange(method(mine), value_of)

    block = Part(Axis.even(1001, rank, size))
    numbers = block.axes[0].indices.astype(np.float64)
    assert_equal(client.start(peer.twice, Distributed(numbers, block)).result().data, 2 * numbers)
    for double, part in (
        (peer.box, Part(Axis.whole(7), Axis.even(5, rank, size))),
        (peer.cyclic, Part(Axis.cyclic(7, 2, rank, size), Axis.whole(5))),
        (peer.listed, Part.listed((7, 5), np.arange(rank, 35, size)[::-1])),
    ):
        assert_equal(double(Distributed(WHOLE[part.index], part)).data, 2 * WHOLE[part.index])

    client.time_limit = 0.02 if rank == 0 else None
    failure = failure_of(peer.linger)
    assert failure.cause == call.Cause.TIMED_OUT if failure else rank > 0, failure
    client.time_limit = None

    peer.complain()
    check_no_luck(client.stop, earlier=True)


for meeting in sys.argv[1:]:
    bridge = own.Create_intercomm(0, MPI.COMM_WORLD, int(meeting[1:]))
    if meeting[0] == "c":
        call_all(call.Client(bridge), Peer(bridge.Get_remote_size()))
    else:
        call.serve(bridge, Peer(bridge.Get_remote_size()))
    bridge.Free()
    if rank == 0:
        print("Python", meeting)
