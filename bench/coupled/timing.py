"""Times calls from Python to Python, by turns with twin.c, whose library is the argument."""

import ctypes
import sys
import time
from collections.abc import Callable

import numpy as np
from dunlin.call import Axis, Client, Distributed, Part, serve
from mpi4py import MPI

TRIALS = 9
WORDS = [f"name {i}" for i in range(1000)]

is_client = MPI.COMM_WORLD.Get_rank() == 0
bridge = MPI.COMM_SELF.Create_intercomm(0, MPI.COMM_WORLD, int(is_client))
time_in_c = ctypes.CDLL(sys.argv[1]).time_in_c
time_in_c.restype = ctypes.c_double


class Bench:
    def number(self, x: float) -> float:
        return x

    def array(self, x: Distributed[np.float64]) -> Distributed[np.float64]:
        return x

    def words(self, x: list[str]) -> list[str]:
        return x


def seconds_for(call: Callable[[], object], calls: int) -> float:
    for _ in range(calls // 2):
        call()
    start = time.perf_counter()
    for _ in range(calls):
        call()
    return (time.perf_counter() - start) / calls


def time_calls(length: int, calls: int, how: str) -> float:
    if not is_client:
        serve(bridge, Bench())
        return 0
    with Client(bridge) as client:
        bench = client.proxy(Bench)
        x = Distributed(np.ones(length), Part(Axis.whole(length)))
        if how == "out":
            client.want(bench.array, x.part, out=np.ones(length))
        if how == "words":
            return seconds_for(lambda: bench.words(WORDS), calls)
        if how == "started":
            return seconds_for(lambda: client.start(bench.number, 1.0).result(), calls)
        return seconds_for((lambda: bench.array(x)) if length else (lambda: bench.number(1.0)), calls)


def time_messages(length: int, calls: int, how: str) -> float:
    """What mpi4py takes for a message each way."""
    x = np.ones(1)
    if how == "objects":
        there_and_back = (lambda: bridge.send(1.0, 0)), (lambda: bridge.recv(None, 0))
    else:
        there_and_back = (lambda: bridge.Send(x, 0)), (lambda: bridge.Recv(x, 0))
    first, second = there_and_back if is_client else there_and_back[::-1]
    return seconds_for(lambda: (first(), second()), calls)


def measure(
    title: str, timer: Callable[[int, int, str], float], length: int, calls: int, how: str = ""
) -> None:
    """Prints the trial whose ratio is the median."""
    trials = [
        (timer(length, calls, how), time_in_c(bridge.py2f(), is_client, length, calls)) for _ in range(TRIALS)
    ]
    if is_client:
        python, c = sorted(trials, key=lambda trial: trial[0] / trial[1])[TRIALS // 2]
        print(f"| Python: {title} | {1e6 * python:7.2f} | {1e6 * c:7.2f} | {python / c:7.2f} |")


measure("one number", time_calls, 0, 3000)
measure("one number, started and waited for", time_calls, 0, 3000, "started")
measure("mpi4py's `Send` and `Recv` of it", time_messages, 0, 3000)
measure("mpi4py's `send` and `recv` of it", time_messages, 0, 3000, "objects")
measure("8 numbers as an array", time_calls, 8, 1000)
measure("1,000 strings, beside 16 KiB in C", time_calls, 2**11, 100, "words")
measure("1 MiB", time_calls, 2**17, 100)
measure("1 MiB, with `out`", time_calls, 2**17, 100, "out")
