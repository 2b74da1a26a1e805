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
    """The functions that the library calls. No exception may leave them, since ctypes would only print it."""

    def __init__(self, intercomm: MPI.Intercomm) -> None:
        self.invocation = Invocation(intercomm)
        self.kept: Parameters | None = None  # results that the library may read until the next method starts
        self.interruption: BaseException | None = None

    def declare(self, name: str, service: object) -> _native.Service:
        declared = []
        for method in methods_of(type(service)):
            arguments = dict(zip(method.arguments.names, method.arguments.items))
            for argument, choose in getattr(method.function, "_dunlin_choosers", {}).items():
                if not isinstance(arguments.get(argument), DistributedArray):
                    raise TypeError(f"{method.function.__qualname__} has no distributed array {argument}")
                arguments[argument].declaration.choose = _native.Chooser(self.chooser(service, choose))
            declared.append(method.declare())
            declared[-1].run = _native.Run(self.runner(service, method))
        return declare_service(name, declared)

    def failure_of(self, error: BaseException) -> Any:
        if not isinstance(error, Exception):
            self.interruption = error
        return _native.fail_with(describe(error))

    def chooser(self, service: object, choose: Chooser) -> Callable[..., Any]:
        def run(_: None, dimensions: int, shape: Any, rank: int, servers: int, chosen: Any) -> Any:
            try:
                part = choose(service, tuple(shape[:dimensions]), rank, servers)
                chosen[0] = _native.part_share(part.handle)
            except BaseException as error:
                return self.failure_of(error)
            return None

        return run

    def runner(self, service: object, method: Method) -> Callable[[int], Any]:
        function, results, running = getattr(service, method.name), method.results, self.invocation
        received_type = _native.Received * len(method.arguments.items)
        takers: list[tuple[Any, _native.Received]] = []
        taken_from = None
        for result in results.bulky:
            result.value.is_kept = True

        def run(call: int) -> Any:
            nonlocal takers, taken_from
            try:
                if self.kept:
                    self.kept.drop()
                self.kept = results if results.bulky else None
                address = _native.Invocation.from_address(call).arguments
                if address != taken_from and address:
                    taken_from, received = address, received_type.from_address(address)
                    takers = [(item.take, at) for item, at in zip(method.arguments.items, received)]
                running._call = call
                returned = function(*[take(at) for take, at in takers])
                if not results.items:
                    return None
                if not method.returns_tuple:
                    returned = (returned,)
                elif len(returned) != len(results.items):
                    raise TypeError(f"it returned {len(returned)} results, but declares {len(results.items)}")
                results.put(returned)
                return _native.give_results(call, results.address)
            except BaseException as error:
                return self.failure_of(error)
            finally:
                running._call = None

        return run


def serve(intercomm: MPI.Intercomm, /, *services: object, **named: object) -> None:
    """Answers calls until the clients stop. A service has the name of its class, or of its keyword.

    An exception in a method fails that call. One that is no `Exception`, such as `SystemExit`, is also raised
    here after the stop.
    """
    handle = _native.communicator(intercomm)
    server = Server(intercomm)
    offered = [(type(service).__name__, service) for service in services] + list(named.items())
    declared = [server.declare(name, service) for name, service in offered]
    table = (_native.Service * len(declared))(*declared)
    outer = _invocation.set(server.invocation)
    try:
        check(_native.serve(handle, len(table), ctypes.addressof(table)))
    finally:
        _invocation.reset(outer)
    if server.interruption:
        raise server.interruption
