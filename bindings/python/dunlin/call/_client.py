"""The calling side."""

from __future__ import annotations

import ctypes
import functools
import itertools
import math
import threading
import time
import types
from collections.abc import Callable, Generator, Sequence
from typing import TYPE_CHECKING, Any, Generic, TypeVar, cast

from numpy.typing import NDArray

from . import _native
from ._errors import CallError, check, describe, error_of
from ._methods import Method, declare_service, methods_of
from ._parameters import DistributedArray
from ._parts import Part

if TYPE_CHECKING:
    from mpi4py import MPI
    from typing_extensions import ParamSpec

    Arguments = ParamSpec("Arguments")

Service = TypeVar("Service")
Result = TypeVar("Result")
Targets = dict[DistributedArray, NDArray[Any]]

SLICE = 0.05  # seconds for which a wait keeps signals and other threads out; a person does not notice them

# An event loop cannot sleep for less than the nap, which after this long adds a sixteenth to the wait.
NAP, NAPS_AFTER = 0.001, 0.016

STOPPED = "the client has stopped"

_lent: dict[int, object] = {}
_loans = itertools.count(1)
_release = _native.Release(_lent.__delitem__)


class Stub:
    """One method of a proxy. Its client's lock guards all of it."""

    def __init__(self, client: Client, proxy: int, index: int, method: Method) -> None:
        self.client, self.proxy, self.index, self.method = client, proxy, index, method
        self.received = (_native.Received * len(method.results.items))()
        self.address = ctypes.addressof(self.received)
        self.takers = [(item.take, at) for item, at in zip(method.results.items, self.received)]
        self.arrays = [item for item in method.results.items if isinstance(item, DistributedArray)]
        self.targets: Targets = {}  # replaced, never changed, since pending calls keep theirs
        self.raised: BaseException | None = None  # while the results came, as by a signal's handler
        method.results.on_error(self.note)

    def function(self) -> Callable[..., Any]:
        lock, arguments = self.client._lock, self.method.arguments

        @functools.wraps(self.method.function)
        def call(*given: Any, **named: Any) -> Any:
            with lock:
                self.put(given, named)
                if self.arrays:
                    self.aim(self.targets)
                failure = _native.call(self.proxy, self.index, arguments.address, self.address)
                if arguments.bulky:
                    arguments.drop()
                return self.take(failure)

        vars(call).update(stub=self, __signature__=self.method.signature)
        return call

    def put(self, given: Sequence[Any], named: dict[str, Any]) -> None:
        """Arguments that are wrong at this client are sent as a failure, so that the call fails at all."""
        if self.client._handle is None:
            raise RuntimeError(STOPPED)
        arguments = self.method.arguments
        try:
            if named or len(given) != len(arguments.items):
                given = self.bind(given, named)
            arguments.put(given)
        except Exception as error:
            if not arguments.items:
                raise
            for item in arguments.items:
                item.value.form, item.value.data = _native.FAILED, describe(error)

    def bind(self, given: Sequence[Any], named: dict[str, Any]) -> Sequence[Any]:
        bound = self.method.signature.bind(*given, **named)
        bound.apply_defaults()
        return bound.args

    def aim(self, targets: Targets) -> None:
        for result in self.arrays:
            result.into = targets.get(result)

    def note(self, error: BaseException) -> bytes:
        self.raised = error
        return b""

    def take(self, failure: int | None) -> Any:
        if self.raised is not None:
            raised, self.raised = self.raised, None
            _native.failure_free(failure)
            raise raised
        if failure:
            raise error_of(failure)
        if self.method.returns_tuple:
            return tuple([take(at) for take, at in self.takers])
        for take, at in self.takers:
            return take(at)
        return None

    def start(self, given: Sequence[Any], named: dict[str, Any], lends: bool) -> int:
        self.put(given, named)
        arguments = self.method.arguments
        lent = arguments.bulky if lends else []
        try:
            for item in lent:
                item.value.release, item.value.owner = _release, next(_loans)
                _lent[item.value.owner] = item.held
            handle: int = _native.start(self.proxy, self.index, arguments.address)
        finally:
            for item in lent:
                item.value.release = _native.Release()
            arguments.drop()
        return handle

    def wait(self, handle: int, targets: Targets) -> Any:
        self.aim(targets)
        return self.take(_native.wait(handle, self.address))


class Pending(Generic[Result]):
    """A call that has been started. Any thread may use it, and a coroutine may await it."""

    _result: Result

    def __init__(self, stub: Stub, handle: int) -> None:
        self._stub, self._targets = stub, stub.targets
        self._handle: int | None = handle
        self._handle_lock = threading.Lock()  # lets `cancel` in while another thread holds the client
        self._error: BaseException | None = None

    def done(self) -> bool:
        """Whether `result` would return at once."""
        lock = self._stub.client._lock
        if not lock.acquire(blocking=False):
            return self not in self._stub.client._pending
        try:
            return self._test(0)
        finally:
            lock.release()

    def result(self) -> Result:
        """Waits for the call, and gives its results or raises its failure."""
        client = self._stub.client
        while self in client._pending:
            with client._lock:
                self._test(SLICE)
        if self._error is not None:
            raise self._error
        return self._result

    def cancel(self) -> None:
        """Gives up the call, unless its answer has come. The servers hear of it at `done` or `result`."""
        with self._handle_lock:
            if self._handle:
                _native.cancel(self._handle)

    def __await__(self) -> Generator[Any, None, Result]:
        import asyncio  # takes as long as importing NumPy

        began = time.monotonic()
        try:
            while not self.done():
                yield from asyncio.sleep(NAP if time.monotonic() - began > NAPS_AFTER else 0).__await__()
        except asyncio.CancelledError:
            self.cancel()
            self.done()
            raise
        return self.result()

    def _test(self, seconds: float) -> bool:
        if self._handle and _native.test_for(self._handle, seconds):
            self._finish()
        return not self._handle

    def _finish(self) -> None:
        try:
            with self._handle_lock:
                handle, self._handle = self._handle, None
            assert handle
            self._result = self._stub.wait(handle, self._targets)
        except Exception as error:
            self._error = error
        except BaseException as interruption:
            self._error = interruption
            raise
        finally:
            self._stub.client._pending.pop(self, None)


class Client:
    """The calling side of an intercommunicator. All clients make one while the servers enter `serve`.

    Leaving a `with` block stops it. Threads may share it, but all clients must make calls in the same order.
    """

    def __init__(self, intercomm: MPI.Intercomm, time_limit: float | None = None) -> None:
        self._lock = threading.Lock()
        self._stubs: list[Stub] = []
        self._pending: dict[Pending[Any], None] = {}  # an ordered set
        handle = ctypes.c_void_p()
        check(_native.connect(_native.communicator(intercomm), ctypes.byref(handle)))
        self._handle = handle.value
        self.time_limit = time_limit

    def __enter__(self) -> Client:
        return self

    def __exit__(self, kind: type[BaseException] | None, *_: object) -> None:
        try:
            self.stop()
        except CallError:
            if kind is None:  # otherwise it would hide its own reason
                raise

    @property
    def time_limit(self) -> float | None:
        """Seconds after which this client gives up a call. By default there is no limit."""
        return self._time_limit

    @time_limit.setter
    def time_limit(self, seconds: float | None) -> None:
        if seconds is not None and not 0 < seconds <= math.inf:
            raise ValueError(f"a time limit must be None or above 0, not {seconds}")
        with self._lock:
            self._check_running()
            check(_native.set_time_limit(self._handle, seconds or 0))
            self._time_limit = seconds

    def proxy(self, service: Callable[..., Service], name: str | None = None) -> Service:
        """Gives an object whose methods call the servers. `service` is a class, which may be a Protocol."""
        if not isinstance(service, type):
            raise TypeError(f"a proxy is made from a class, and {service!r} is none")
        methods = methods_of(service)
        declared = declare_service(name or service.__name__, [method.declare() for method in methods])
        proxy = ctypes.c_size_t()
        with self._lock:
            self._check_running()
            check(_native.bind(self._handle, ctypes.byref(declared), ctypes.byref(proxy)))
            stubs = [Stub(self, proxy.value, index, method) for index, method in enumerate(methods)]
            self._stubs += stubs
        return cast(Service, types.SimpleNamespace(**{stub.method.name: stub.function() for stub in stubs}))

    def want(
        self, method: Callable[..., Any], part: Part | None, result: int = 0, out: NDArray[Any] | None = None
    ) -> None:
        """From now on this client gets that result of a proxy's method in this part, and in `out`."""
        stub = self._stub_of(method)
        results = stub.method.results.items
        wanted = results[result] if 0 <= result < len(results) else None
        if not isinstance(wanted, DistributedArray):
            raise ValueError(f"result {result} of {stub.method.name} is no distributed array")
        targets = {other: array for other, array in stub.targets.items() if other is not wanted}
        if out is not None:
            if part is None or (out.shape, out.dtype) != (part.local_shape, wanted.dtype):
                raise ValueError(f"out is {out.shape} of {out.dtype}, but needs {part} of {wanted.dtype}")
            if not out.flags.writeable or not wanted.has_steps(out):
                raise ValueError("out must be writeable, and its strides must be whole elements")
            targets[wanted] = out
        with self._lock:
            self._check_running()
            check(_native.want(stub.proxy, stub.index, result, part.handle if part else None))
            stub.targets = targets

    def start(
        self, method: Callable[Arguments, Result], /, *given: Arguments.args, **named: Arguments.kwargs
    ) -> Pending[Result]:
        """Starts a call of a proxy's method. The arguments are copied."""
        return self._start(method, given, named, lends=False)

    def start_lending(
        self, method: Callable[Arguments, Result], /, *given: Arguments.args, **named: Arguments.kwargs
    ) -> Pending[Result]:
        """The same without copying arrays, which must stay unchanged until the results have come."""
        return self._start(method, given, named, lends=True)

    def stop(self) -> None:
        """Waits until the servers have run every call, and makes `serve` return. All clients call it."""
        with self._lock:
            if not self._handle:
                return
            handle, self._handle = self._handle, None
            failure = _native.stop(handle)
            for pending in list(self._pending):
                pending._finish()
            for stub in self._stubs:
                for received in stub.received:
                    _native.received_free(ctypes.byref(received))
            self._stubs.clear()
        check(failure)

    def _check_running(self) -> None:
        if not self._handle:
            raise RuntimeError(STOPPED)

    def _stub_of(self, method: Callable[..., Any]) -> Stub:
        stub = getattr(method, "stub", None)
        if not isinstance(stub, Stub) or stub.client is not self:
            raise TypeError(f"{method!r} is no method of this client's proxies")
        return stub

    def _start(
        self, method: Callable[..., Result], given: Sequence[Any], named: dict[str, Any], lends: bool
    ) -> Pending[Result]:
        stub = self._stub_of(method)
        with self._lock:
            pending: Pending[Result] = Pending(stub, stub.start(given, named, lends))
            self._pending[pending] = None
        return pending
