"""Signals, mistakes and exits that must neither crash nor hang dunlin.call. Rank 0 calls rank 1."""

from __future__ import annotations

import atexit
import os
import signal
import time
import unittest

import numpy as np
from dunlin.call import Axis, CallError, Client, Distributed, Part, serve
from mpi4py import MPI
from numpy.testing import assert_equal

Array = Distributed[np.float64]

is_client = MPI.COMM_WORLD.Get_rank() == 0
bridge = MPI.COMM_SELF.Create_intercomm(0, MPI.COMM_WORLD, int(is_client))
other_process = bridge.sendrecv(os.getpid(), 0)
check = unittest.TestCase()
signal.signal(signal.SIGINT, signal.default_int_handler)


class Service:
    def nothing(self) -> bool:
        return True

    def echo(self, array: Array, interrupts: bool) -> Array:
        if interrupts:
            os.kill(other_process, signal.SIGINT)
        return array


class Unsayable:
    def count(self, words: dict[str, int]) -> None: ...


def a_server_declares_wrongly() -> None:
    if is_client:
        check.assertRaises(CallError, Client, bridge)
    else:
        check.assertRaisesRegex(TypeError, "no schema can say", serve, bridge, Unsayable())


def a_waiting_client_is_interrupted() -> None:
    if not is_client:
        serve(bridge, Service())
        return
    with Client(bridge) as client:
        echo = client.proxy(Service).echo
        with check.assertRaises(KeyboardInterrupt):
            echo(ramp, True)
            while True:  # the signal may come late
                time.sleep(0.01)
        assert_equal(echo(ramp, False).data, ramp.data)


def a_waiting_server_is_interrupted() -> None:
    if not is_client:
        check.assertRaises(KeyboardInterrupt, serve, bridge, Service())
        return
    with Client(bridge) as client:
        nothing = client.proxy(Service).nothing
        assert nothing()
        os.kill(other_process, signal.SIGINT)
        with check.assertRaisesRegex(CallError, "KeyboardInterrupt"):
            while nothing():
                pass
        assert nothing()


def an_exit_handler_makes_a_call() -> None:
    if is_client:
        reusers = [Part(Axis.whole(1)) for _ in range(100)]  # of the memory of a part that was freed
        with Client(bridge) as client:
            assert_equal(client.proxy(Service).echo(ramp, False).data, ramp.data)
        del reusers
    else:
        serve(bridge, Service())
    print("passed")


atexit.register(an_exit_handler_makes_a_call)  # before the first part, so that it runs after the others
ramp = Distributed(np.arange(5000.0), Part(Axis.whole(5000)))
a_server_declares_wrongly()
a_waiting_client_is_interrupted()
a_waiting_server_is_interrupted()
