"""The serving side."""

from __future__ import annotations

import ctypes
from collections.abc import Callable
from contextvars import ContextVar
from typing import TYPE_CHECKING, Any, TypeVar

from . import _native
from ._errors import check, describe
from ._methods import Method, Parameters, declare_service, methods_of
from ._parameters import DistributedArray
from ._parts import Part

if TYPE_CHECKING:
    from mpi4py import MPI

Function = TypeVar("Function", bound=Callable[..., Any])
Chooser = Callable[[Any, tuple[int, ...], int, int], Part]


class Invocation:
    """The call that a server is running. Only the thread that runs the method may use it."""

    def __init__(self, intercomm: MPI.Intercomm) -> None:
        self.rank = intercomm.Get_rank()
        self.servers = intercomm.Get_size()
        self.clients = intercomm.Get_remote_size()
        self._call: int | None = None

    def cancelled(self) -> bool:
        """Whether a client has given up this call. The servers may learn that at different times."""
        return bool(_native.cancelled(self._running()))

    def choose_again(self) -> None:
        """Has the servers choose their parts anew, once the clients have waited for this call."""
        _native.choose_again(self._running())

    def _running(self) -> int:
        if self._call is None:
            raise RuntimeError("no method is running")
        return self._call


_invocation: ContextVar[Invocation] = ContextVar("invocation")


def invocation() -> Invocation:
    """For a service's method: the call that it is answering."""
    found = _invocation.get(None)
    if found is None:
        raise RuntimeError("no method is running")
    return found


def receives(**choosers: Chooser) -> Callable[[Function], Function]:
    """Decorates a method with the parts in which servers get its distributed arrays.

    Each keyword names an argument, and gives a function of (self, shape, rank, servers) that makes a Part.
    """

    def decorate(function: Function) -> Function:
        vars(function).setdefault("_dunlin_choosers", {}).update(choosers)
        return function

    return decorate


class Server:
    """The functions that the library calls. What they raise goes to `failed`."""

    def __init__(self, intercomm: MPI.Intercomm) -> None:
        self.invocation = Invocation(intercomm)
        self.states: list[_native.Callbacks] = []
        self.kept: Parameters | None = None  # results that the library may read until the next method starts
        self.interruption: BaseException | None = None

    def declare(self, name: str, service: object, method: Method) -> _native.Service:
        """Each method is a service of its own to the library, so that it has a state of its own."""
        arguments = dict(zip(method.arguments.names, method.arguments.items))
        for argument, choose in getattr(method.function, "_dunlin_choosers", {}).items():
            array = arguments.get(argument)
            if not isinstance(array, DistributedArray):
                raise TypeError(f"{method.function.__qualname__} has no distributed array {argument}")
            array.declaration.choose, array.callbacks.choose = _native.CHOOSE, self.chooser(service, choose)
        method.arguments.on_error(self.failed)
        declared = method.declare()
        declared.run = _native.RUN
        self.states.append(_native.Callbacks(run=self.runner(service, method), failed=self.failed))
        return declare_service(name, [declared], ctypes.addressof(self.states[-1]))

    def failed(self, error: BaseException) -> bytes:
        if not isinstance(error, Exception):
            self.interruption = error
        return describe(error)

    @staticmethod
    def chooser(service: object, choose: Chooser) -> Callable[[int, int, int, int], Any]:
        def run(dimensions: int, shape: int, rank: int, servers: int) -> Any:
            part = choose(service, tuple((ctypes.c_int64 * dimensions).from_address(shape)), rank, servers)
            return _native.part_share(part.handle)

        return run

    def runner(self, service: object, method: Method) -> Callable[[int, int], Any]:
        function, results, running = getattr(service, method.name), method.results, self.invocation
        received_type = _native.Received * len(method.arguments.items)
        takers: list[tuple[Any, _native.Received]] = []
        taken_from = 0
        for result in results.bulky:
            result.value.is_kept = True

        def run(call: int, arguments: int) -> Any:
            nonlocal takers, taken_from
            if self.kept:
                self.kept.drop()
            self.kept = results if results.bulky else None
            if arguments != taken_from:
                received = received_type.from_address(arguments)
                takers = [(item.take, at) for item, at in zip(method.arguments.items, received)]
                taken_from = arguments
            try:
                running._call = call
                returned = function(*[take(at) for take, at in takers])
            finally:
                running._call = None
            if not results.items:
                return 0
            if not method.returns_tuple:
                returned = (returned,)
            elif len(returned) != len(results.items):
                raise TypeError(f"it returned {len(returned)} results, but declares {len(results.items)}")
            results.put(returned)
            return _native.give_results(call, results.address)

        return run


def serve(intercomm: MPI.Intercomm, /, *services: object, **named: object) -> None:
    """Answers calls until the clients stop. A service has the name of its class, or of its keyword.

    An exception in a method fails that call. One that is no `Exception`, such as `SystemExit`, is also raised
    here after the stop.
    """
    handle = _native.communicator(intercomm)
    server = Server(intercomm)
    offered = [(type(service).__name__, service) for service in services] + list(named.items())
    try:
        declared = [
            server.declare(name, service, method)
            for name, service in offered
            for method in methods_of(type(service))
        ]
    except Exception:
        # The clients wait to connect, and must fail too. A service without a name does that.
        _native.failure_free(_native.serve(handle, 1, ctypes.byref(_native.Service())))
        raise
    table = (_native.Service * len(declared))(*declared)
    outer = _invocation.set(server.invocation)
    try:
        check(_native.serve(handle, len(table), ctypes.addressof(table)))
    finally:
        _invocation.reset(outer)
    if server.interruption is not None:
        raise server.interruption
