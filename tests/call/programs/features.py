"""What dunlin.call does beyond the service of languages.py. Three ranks call, and two serve."""

from __future__ import annotations

import asyncio
import dataclasses
import operator
import threading
import time
import unittest
from typing import Annotated, Any, NamedTuple, Optional, Protocol

import numpy as np
from dunlin import call
from dunlin.call import Axis, Distributed, Gather, Matrix, Part, Reduce, Scan, each, one
from mpi4py import MPI
from numpy.testing import assert_equal
from numpy.typing import NDArray

CLIENTS, SERVERS = 3, 2
is_client = MPI.COMM_WORLD.Get_rank() < CLIENTS
own = MPI.Intracomm(MPI.COMM_WORLD.Split(is_client))
bridge = own.Create_intercomm(0, MPI.COMM_WORLD, CLIENTS if is_client else 0)
rank = own.Get_rank()

PARTICLE = np.dtype([("id", np.int16), ("at", np.float64, (3,))])
PARTICLE_IN_C = np.dtype(PARTICLE.descr, align=True)
Particle = Annotated[np.void, PARTICLE]
Cube = Annotated[NDArray[np.int16], call.Dimensions(3)]
Array = Distributed[np.float64]
Note = Optional[str]
Table = Optional[Matrix[np.float64]]
WHOLE = np.arange(120.0 * 7 * 30).reshape(120, 7, 30)  # a rank's part is too large for the library to copy


class Pair(NamedTuple):
    flag: bool
    weight: call.Float32


@dataclasses.dataclass
class Everything:
    numbers: list[complex]
    pair: Pair
    pairs: list[Pair]
    triple: Annotated[NDArray[np.float32], call.Length(3)]
    cube: Cube
    ragged: list[list[int]]
    raw: bytes
    notes: list[Note]
    absent: Table
    small: np.uint8
    particles: NDArray[Particle]


def everything(of: int) -> Everything:
    particles = np.array([(of, (1, 2, 3))] * of, PARTICLE)
    cube = np.arange(6 * (of + 1), dtype=np.int16).reshape(3, 2, -1).T
    pair, triple = Pair(True, of / 4), np.full(3, of, np.float32)
    notes = [None, "", "a\0b"]
    return Everything(
        [of + 2j],
        pair,
        [pair] * of,
        triple,
        cube,
        [[], [of]],
        b"\0\xff",
        notes,
        None,
        np.uint8(200),
        particles,
    )


class Service:
    def __init__(self) -> None:
        self.axis = 0

    def add_up(
        self, values: Reduce[int], before: Scan[str], factor: int = 1
    ) -> tuple[Gather[int], Gather[str]]:
        return one(factor * values.reduce(operator.sub, 100)), one(before.scan(operator.add, ">"))

    def mirror(self, values: Gather[Everything]) -> Gather[Everything]:
        return each(values)

    def vectors(self, values: Gather[NDArray[np.float64]]) -> Gather[NDArray[np.float64]]:
        self.first = getattr(self, "first", values)
        return each(self.first)

    def table(self, rows: Matrix[np.int64]) -> int:
        return int(rows.sum())

    def narrow(self, weight: call.Float32, count: np.int16, flags: list[bool]) -> np.int16:
        return count

    def words(self, words: list[str]) -> list[str]:
        return words

    def tally(self, particles: NDArray[Particle], grid: Matrix[Particle], last: Particle) -> int:
        return len(particles)

    def _slab(self, shape: tuple[int, ...], server: int, servers: int) -> Part:
        axes = [Axis.whole(total) for total in shape]
        axes[self.axis] = Axis.even(shape[self.axis], server, servers)
        return Part(*axes, order="F")

    @call.receives(array=_slab)
    def negate(self, array: Array) -> Array:
        assert_equal(array.data, WHOLE[self._slab(WHOLE.shape, rank, SERVERS).index])
        assert array.data.flags.f_contiguous
        array.data *= -1
        return array

    def turn(self, axis: int) -> bool:
        self.axis = axis
        call.invocation().choose_again()
        return True

    def move(self, particles: Distributed[Particle]) -> Distributed[Particle]:
        particles.data["at"] += 1
        return particles

    def refuse(self, how: str) -> tuple[int, int]:
        if how == "raise":
            raise KeyError(f"at {call.invocation().rank}")
        wrong: Any = {"short": (1,), "type": (1, 2.5)}
        return wrong[how]  # type: ignore[no-any-return]

    def linger(self) -> bool:
        while not call.invocation().cancelled():
            time.sleep(0.001)
        return True

    def await_word(self) -> bool:
        for client in range(CLIENTS):
            bridge.recv(source=client)
        return True


class Other:
    def count(self) -> tuple[int, int]:
        return call.invocation().clients, call.invocation().servers


class Skewed(Protocol):
    def table(self, rows: list[list[int]]) -> int: ...

    def turn(self, axis: float) -> bool: ...

    def words(self, words: list[Note]) -> list[str]: ...


class Calls(unittest.TestCase):
    client: call.Client
    service: Service

    @classmethod
    def setUpClass(cls) -> None:
        cls.client = call.Client(bridge)
        cls.service = cls.client.proxy(Service)

    @classmethod
    def tearDownClass(cls) -> None:
        cls.client.stop()

    def fails(self, pattern: str) -> Any:
        return self.assertRaisesRegex(call.CallError, pattern)

    def tile(self) -> Part:
        return Part(Axis.cyclic(120, 7, rank, CLIENTS), Axis.whole(7), Axis.whole(30))

    def test_folds_keywords_and_defaults(self) -> None:
        self.assertEqual(self.service.add_up(one(rank), one(f"{rank}")), ([97, 97], [">", ">0"]))
        self.assertEqual(self.service.add_up(before=one(""), values=each([1, 2]), factor=2)[0], [194, 188])

    def test_every_type_comes_back_as_it_went(self) -> None:
        for got in self.service.mirror(one(everything(rank))):
            assert_equal(vars(got), vars(everything(rank)))
            self.assertEqual((type(got.pair), type(got.small)), (Pair, np.uint8))

    def test_a_server_may_keep_its_arguments(self) -> None:
        first = np.arange(8000.0 * rank)[::2]
        assert_equal(self.service.vectors(each([first, -first])), [first, -first])
        assert_equal(self.service.vectors(one(np.ones(9000))), [first, -first])

    def test_a_plain_value_must_be_the_same_at_all_senders(self) -> None:
        self.assertEqual(self.service.table(np.ones((2, 3), np.int64)), 6)
        with self.fails("senders 0 and 1 passed different values"):
            self.service.table(np.full((2, 3), rank))

    def test_padding_does_not_make_values_differ(self) -> None:
        particles = np.full(2 * PARTICLE_IN_C.itemsize, rank, np.uint8).view(PARTICLE_IN_C)
        particles["id"], particles["at"] = 1, 2
        self.assertEqual(self.service.tally(particles, particles.reshape(1, 2), particles[0]), 2)

    def test_values_that_would_change_are_refused(self) -> None:
        loose: Any = self.service
        masked: Any = np.ma.masked_equal
        self.assertEqual(loose.narrow(1e38, -(2**15), [np.True_]), -(2**15))
        self.assertEqual(loose.table(masked([[1, 2]], 3)), 3)
        with self.fails("weight: float too large"):
            loose.narrow(1e39, 0, [])
        with self.fails("count: an integer does not fit"):
            loose.narrow(0, 2**15, [])
        with self.fails("flags: a str is not a bool"):
            loose.narrow(0, 0, ["False"])
        with self.fails("a mask cannot be sent"):
            loose.table(masked([[1, 2]], 2))

    def test_lists_of_strings(self) -> None:
        for words in [], [""], ["größe", "", "a\0b", "\U0001f426" * 3000]:
            self.assertEqual(self.service.words(words), words)
        loose: Any = self.service
        with self.fails("words: an item of the list is not a str"):
            loose.words(["a", b"b"])
        with self.fails("surrogates not allowed"):
            self.service.words(["\udcff"])
        with self.fails("a null has come"):
            self.client.proxy(Skewed, "service").words(["a", None, "b"])

    def test_a_matrix_is_a_list_of_rows(self) -> None:
        skewed = self.client.proxy(Skewed, "service")
        self.assertEqual((skewed.table([[1, 2], [3, 4]]), skewed.table([])), (10, 0))
        with self.fails("rows of a matrix differ"):
            skewed.table([[1], [2, 3]])
        with self.fails("float64.*but the servers declare.*int64"):
            skewed.turn(1.0)

    def test_a_keyword_names_a_service(self) -> None:
        self.assertEqual(self.client.proxy(Other, "census").count(), (CLIENTS, SERVERS))

    def test_views_go_and_come_in_place(self) -> None:
        part, service = self.tile(), self.client.proxy(Service)
        halo = np.full([length + 2 for length in part.local_shape], 0.5, order="F")
        inner = halo[-2:0:-1, 1:-1, 1:-1]
        inner[...] = WHOLE[part.index]
        self.client.want(service.negate, part, out=inner)
        self.assertIs(service.negate(Distributed(inner, part)).data, inner)
        assert_equal(inner, -WHOLE[part.index])
        self.assertEqual((halo == 0.5).sum(), halo.size - inner.size)

    def test_a_client_wants_another_part_and_the_servers_choose_again(self) -> None:
        part, service = self.tile(), self.client.proxy(Service)
        corners = Part.listed(WHOLE.shape, [WHOLE.size - 1, 1, 1][:rank], order="F")
        self.client.want(service.negate, corners)
        for axis in 2, 1, 0:
            service.turn(axis)
            got = service.negate(Distributed(WHOLE[part.index], part))
            assert_equal(got.data, -WHOLE[corners.index])
            assert_equal(got.part.index, corners.index)

    def test_a_chooser_that_raises_fails_the_call(self) -> None:
        part = Part(Axis.even(6, rank, CLIENTS))
        self.service.turn(2)
        with self.fails("IndexError"):
            self.service.negate(Distributed(np.zeros(2), part))

    def test_structured_arrays_are_distributed(self) -> None:
        particles = np.array([(rank, (rank, 0, 0))] * 2, PARTICLE)
        moved = self.service.move(Distributed(particles, Part(Axis.even(6, rank, CLIENTS)))).data
        assert_equal((moved["id"], moved["at"]), (particles["id"], particles["at"] + 1))

    def test_started_calls_end_in_any_order(self) -> None:
        part = self.tile()
        data = WHOLE[part.index]
        copied = self.client.start(self.service.negate, Distributed(data, part))
        data[...] = 0
        lent = self.client.start_lending(self.service.negate, Distributed(WHOLE[part.index], part))
        for pending in lent, copied:
            assert_equal(pending.result().data, -WHOLE[part.index])
            self.assertTrue(pending.done())

    def test_exceptions_cross(self) -> None:
        with self.fails(
            r"(?s)server (.) in Service.refuse: KeyError: 'at \1'.*features.py\", line"
        ) as raised:
            self.service.refuse("raise")
        self.assertEqual((raised.exception.cause, raised.exception.failures[0].side), (1, call.Side.SERVER))
        with self.fails("it returned 1 results, but declares 2"):
            self.service.refuse("short")
        with self.fails("result 1: .*integer"):
            self.service.refuse("type")

    def test_one_clients_wrong_argument_fails_the_call_for_all(self) -> None:
        wrong: Any
        for wrong, complaint in (
            (np.ones((1, 1)), "float64 cannot be converted safely"),
            ([1], "1 dimensions"),
        ):
            with self.fails(f"client 1 in Service.table: .*rows: .*{complaint}"):
                self.service.table(wrong if rank == 1 else np.ones((1, 1), np.int64))
        with self.fails("scatters 1 values over 2"):
            self.service.add_up(each([1]), one(""))
        with self.fails(r"has shape \(3,\), but its part has \(2,\)"):
            self.service.negate(Distributed(np.zeros(3), Part(Axis.even(6, rank, CLIENTS))))

    def test_other_threads_run_during_a_call(self) -> None:
        def tell() -> None:
            time.sleep(0.02)
            for server in range(SERVERS):
                bridge.send(None, server)

        thread = threading.Thread(target=tell)
        thread.start()
        self.assertTrue(self.service.await_word())
        thread.join()

    def test_a_coroutine_awaits_a_call_while_others_run(self) -> None:
        async def tell() -> None:
            await asyncio.sleep(0.02)
            for server in range(SERVERS):
                bridge.send(None, server)

        async def main() -> None:
            pending = self.client.start(self.service.await_word)
            self.assertFalse(pending.done())
            self.assertEqual(list(await asyncio.gather(pending, tell())), [True, None])

        asyncio.run(main())

    def test_a_thread_cancels_and_a_time_limit_passes(self) -> None:
        """Only client 0 gives up, so the others may get either outcome."""
        pending = self.client.start(self.service.linger)
        if rank == 0:
            threading.Timer(0.01, pending.cancel).start()
            self.assertRaises(call.CallCancelledError, pending.result)
            self.client.time_limit = 0.01
            self.assertRaises(TimeoutError, self.service.linger)
            self.client.time_limit = None
        else:
            self.client.start(self.service.linger)
        self.assertTrue(self.service.turn(0))

    def test_bad_declarations_name_their_cause(self) -> None:
        for annotation, complaint in (
            (dict[str, int], "no schema can say"),
            (Optional[str], "only what is inside"),
            (Distributed[np.float16], "no schema can say float16"),
            (Distributed[np.str_], "no schema can say"),
            (None, "lacks an annotation for 'x'"),
        ):

            def method(self: object, x: int) -> None: ...

            method.__annotations__ = {"return": None, **({"x": annotation} if annotation else {})}
            with self.assertRaisesRegex(TypeError, complaint):
                self.client.proxy(type("Bad", (), {"method": method}))
        with self.assertRaisesRegex(ValueError, "cannot have 4 indices from 2 on"):
            Part(Axis.range(5, 2, 6))
        with self.assertRaisesRegex(TypeError, "need an intercommunicator"):
            call.serve(own)  # type: ignore[arg-type]


def outlive_the_stop() -> None:
    with call.Client(bridge) as client:
        other = client.proxy(Other)
        pending = client.start(other.count)
    assert pending.result() == (CLIENTS, SERVERS)
    unittest.TestCase().assertRaisesRegex(RuntimeError, "has stopped", other.count)


if is_client:
    assert unittest.main(exit=False, failfast=True, verbosity=0).result.wasSuccessful()
    outlive_the_stop()
else:
    call.serve(bridge, Service(), census=Other())
    call.serve(bridge, Other())
print("passed")
