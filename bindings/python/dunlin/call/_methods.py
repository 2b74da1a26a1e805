"""From a class with annotations to the declaration of a service."""

from __future__ import annotations

import ctypes
import inspect
from collections.abc import Callable, Sequence
from typing import Any, get_args, get_origin, get_type_hints

from . import _native
from ._annotations import unwrap
from ._parameters import Allocating, FixedValues, Parameter, parameter_of


class Parameters:
    """A method's arguments or its results."""

    def __init__(self, method: str, annotations: dict[str, Any]) -> None:
        self.names = list(annotations)
        self.items: list[Parameter] = []
        for name, annotation in annotations.items():
            try:
                self.items.append(parameter_of(annotation))
            except TypeError as error:
                raise TypeError(f"{name} of {method}: {error}") from None
        self.bulky = [item for item in self.items if not isinstance(item, FixedValues)]
        self.values = (_native.Value * len(self.items))()
        self.address = ctypes.addressof(self.values)
        self.putters = list(enumerate(item.put for item in self.items))
        for item, value in zip(self.items, self.values):
            item.value = value

    def put(self, given: Sequence[Any]) -> None:
        try:
            for index, put in self.putters:
                put(given[index])
        except Exception as error:
            raise ValueError(f"{self.names[index]}: {error}") from error

    def on_error(self, failed: Callable[[BaseException], bytes]) -> None:
        """Names the function that takes what is raised while these are received."""
        for item in self.items:
            if isinstance(item, Allocating):
                item.callbacks.failed = failed

    def drop(self) -> None:
        for item in self.bulky:
            item.drop()

    def declare(self) -> ctypes.Array[_native.Parameter]:
        return (_native.Parameter * len(self.items))(*(item.declaration for item in self.items))


class Method:
    def __init__(self, name: str, function: Callable[..., Any]) -> None:
        self.name = name
        self.function = function
        title = function.__qualname__
        if inspect.iscoroutinefunction(function):
            raise TypeError(f"{title} is async, but a service's methods run one at a time")
        parameters = list(inspect.signature(function).parameters.values())[1:]
        self.signature = inspect.Signature(parameters)
        hints = get_type_hints(function, include_extras=True)
        for parameter in parameters:
            if parameter.kind not in (parameter.POSITIONAL_ONLY, parameter.POSITIONAL_OR_KEYWORD):
                raise TypeError(f"{parameter.name} of {title} is not a plain parameter")
        for needed in (*self.signature.parameters, "return"):
            if needed not in hints:
                raise TypeError(f"{title} lacks an annotation for '{needed}'")
        self.arguments = Parameters(title, {name: hints[name] for name in self.signature.parameters})

        returned = unwrap(hints["return"])[0]
        self.returns_tuple = get_origin(returned) is tuple
        single = () if returned is type(None) else (hints["return"],)
        results = get_args(returned) if self.returns_tuple else single
        self.results = Parameters(title, {f"result {i}": result for i, result in enumerate(results)})

    def declare(self) -> _native.Method:
        arguments, results = self.arguments.declare(), self.results.declare()
        return _native.Method(self.name.encode(), len(arguments), arguments, len(results), results)


def methods_of(service: type) -> list[Method]:
    """Its public functions, the inherited ones included."""
    members = {name: inspect.getattr_static(service, name) for name in dir(service) if name[0] != "_"}
    return [Method(name, member) for name, member in members.items() if inspect.isfunction(member)]


def declare_service(name: str, methods: Sequence[_native.Method], state: int = 0) -> _native.Service:
    return _native.Service(name.encode(), len(methods), (_native.Method * len(methods))(*methods), state)
