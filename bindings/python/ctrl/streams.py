"""Stream pipelines: operators in C, through which NumPy arrays of tuples flow on any device.

A tuple is a number or a `ctrl.struct`. An option that is None takes libctrl's default.
"""

import math
import os
import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from ctrl import _core
from ctrl._arrays import converted
from ctrl._structs import c_name, typedef

# A wait is cut into these, so that it answers Ctrl-C.
_SLICE = 0.05
_POPPED_BYTES = 1 << 20


@dataclass(frozen=True)
class State:
    """An array of `count` elements, at first zeros, that an operator's phases see by its name."""

    kind: Literal["private", "local", "global", "shared", "constant", "keyed"]
    dtype: DTypeLike
    count: int = 1


@dataclass(frozen=True)
class Operator:
    """The options of every operator. `key` is a C expression of `in`, below `keys`."""

    name: str
    _: KW_ONLY
    begin: str | None = None
    end: str | None = None
    replicas: int = 1
    dispatch: Literal[
        "auto", "forward", "round_robin", "round_robin_non_blocking", "key_by", "broadcast"
    ] = "auto"
    gather: Literal["blocking", "non_blocking"] = "blocking"
    depth: int | None = None
    key: str | None = None
    keys: int | None = None
    states: Mapping[str, State] = field(default_factory=dict)


@dataclass(frozen=True)
class Source(Operator):
    """Takes the tuples that the host pushes. It may map them too."""

    takes: DTypeLike
    compute: str | None = None
    out: DTypeLike | None = None


@dataclass(frozen=True)
class Generator(Operator):
    """Sets `out` from `index`, ctrl_random() and ctrl_uniform()."""

    out: DTypeLike
    compute: str


@dataclass(frozen=True)
class Map(Operator):
    """Sets `out`, which by default has the type of `in`, and starts as a copy of it."""

    compute: str
    out: DTypeLike | None = None


@dataclass(frozen=True)
class Filter(Operator):
    """Returns whether `in` goes on."""

    compute: str


@dataclass(frozen=True)
class FlatMap(Operator):
    """Calls ctrl_emit(tuple) up to `fanout` times."""

    compute: str
    fanout: int
    out: DTypeLike | None = None


@dataclass(frozen=True)
class Window(Operator):
    """A FlatMap of each key's latest `size` values, after every `slide` of its tuples."""

    compute: str
    size: int
    slide: int | None = None
    value: str | None = None
    value_type: DTypeLike | None = None
    fanout: int | None = None
    out: DTypeLike | None = None


@dataclass(frozen=True)
class Sink(Operator):
    """Gives the host its tuples. It may map them too."""

    compute: str | None = None
    out: DTypeLike | None = None


@dataclass(frozen=True)
class Collector(Operator):
    """Ends the tuples on the device, usually in its state."""

    compute: str | None = None


_TYPES = ("takes", "out", "value_type")
_ABSENT = dict.fromkeys((*_TYPES, "compute", "fanout", "size", "slide", "value"))


@dataclass(frozen=True)
class Pipeline:
    """A chain of operators. `declarations` is C that they share; `tuples` ends a Generator."""

    name: str
    operators: Sequence[Operator]
    _: KW_ONLY
    declarations: str = ""
    batch: int | None = None
    buffers: int | None = None
    flush_seconds: float | None = None
    transfer: Literal["copy", "ring"] = "copy"
    tuples: int | None = None
    seed: int = 0

    def open(self, controller: _core.Controller) -> "Stream":
        """Checks the pipeline, and compiles it for the controller's device."""
        return Stream(self, controller)

    def run(self, controller: _core.Controller, tuples: ArrayLike | None = None) -> NDArray[Any]:
        """All that the Sink gives for these tuples, or for a Generator's."""
        with self.open(controller) as stream:
            parts = list(stream if tuples is None and self.tuples else stream.process([tuples]))
            result = np.empty(sum(map(len, parts)), stream.dtype)
            return np.concatenate(parts, out=result) if parts else result

    def write_fpga_source(self, path: str | os.PathLike[str]) -> None:
        """Writes the kernel file of which `ctrl fpga build` makes one binary."""
        _core.write_fpga_source(self._definition(), path)

    def _definition(self) -> dict[str, Any]:
        used = []

        def named(kind: DTypeLike | None) -> tuple[str, np.dtype[Any]] | None:
            if kind is None:
                return None
            used.append(np.dtype(kind))
            return c_name(used[-1]), used[-1]

        def define(operator: Operator) -> dict[str, Any]:
            kinds = type(operator).__mro__
            if Operator not in kinds[1:]:
                raise TypeError(f"the pipeline '{self.name}' has {operator!r} for an operator")
            given = _ABSENT | vars(operator) | {"kind": kinds[kinds.index(Operator) - 1].__name__}
            states = [
                vars(state) | {"name": name, "type": named(state.dtype)}
                for name, state in operator.states.items()
            ]
            return given | {name: named(given[name]) for name in _TYPES} | {"states": states}

        operators = [define(operator) for operator in self.operators]
        return vars(self) | {
            "operators": operators,
            "declarations": typedef(*used) + self.declarations,
        }


def _slices(timeout: float | None) -> Iterator[float]:
    deadline = math.inf if timeout is None else time.monotonic() + timeout
    while (left := deadline - time.monotonic()) > _SLICE:
        yield _SLICE
    yield max(left, 0)


class Stream:
    """A running pipeline. Any threads may use it at once; iterating pops until it ends."""

    def __init__(self, pipeline: Pipeline, controller: _core.Controller) -> None:
        definition = pipeline._definition()
        self._open: _core.RawStream | None = _core.open_stream(controller, definition)
        self._operators = {operator.name: operator for operator in pipeline.operators}
        self._first, self._last = pipeline.operators[0], pipeline.operators[-1]
        types = [one[name] for one in definition["operators"] for name in ("takes", "out")]
        dtypes = [named[1] for named in types if named]
        self._takes = dtypes[0]
        self.dtype: np.dtype[Any] = dtypes[-1]
        """Of the tuples that come out."""

    @property
    def _raw(self) -> _core.RawStream:
        if (raw := self._open) is None:
            raise ValueError("the stream is closed")
        return raw

    def _tuples(self, tuples: object) -> NDArray[Any]:
        array = converted(tuples, self._takes, f"the input of '{self._first.name}'")
        return np.require(array, requirements=["C", "A"]).reshape(-1)

    def push(self, tuples: ArrayLike, *, replica: int = 0, timeout: float | None = None) -> int:
        """Returns how many it took: all, unless the time passes or the stream is cancelled."""
        array, taken = self._tuples(tuples), 0
        for seconds in _slices(timeout):
            count = self._raw.push(array[taken:], replica, seconds)
            taken += max(count, 0)
            if count < 0 or taken == len(array):
                break
        return taken

    def pop(self, limit: int | None = None, *, timeout: float | None = None) -> NDArray[Any] | None:
        """Some tuples; an empty array if the time passes first; or None if no more will come."""
        room = np.empty(
            _POPPED_BYTES // self.dtype.itemsize if limit is None else limit, self.dtype
        )
        raw = self._raw
        for seconds in _slices(timeout):
            if count := raw.pop(room, seconds):
                break
        if count < 0:
            return None
        return room if count == len(room) else room[:count].copy()

    def __iter__(self) -> Iterator[NDArray[Any]]:
        while (tuples := self.pop()) is not None:
            yield tuples

    def process(self, batches: Iterable[ArrayLike | None]) -> Iterator[NDArray[Any]]:
        """Pushes each batch and ends the stream, and meanwhile yields what comes out."""
        for batch in batches:
            array = self._tuples(batch)
            while len(array):
                count = self._raw.push(array, 0, _SLICE / 10)
                if count < 0:
                    return
                array = array[count:]
                while (tuples := self.pop(timeout=0)) is not None and len(tuples):
                    yield tuples
        self.end()
        yield from self

    def flush(self) -> None:
        """Sends the batches that are not full yet."""
        self._raw.flush()

    def end(self) -> None:
        """No more tuples come. Those in the pipeline go on, and then the end phases run."""
        self._raw.end()

    def wait(self, timeout: float | None = None) -> bool:
        """Whether the last end phase has run within that time."""
        raw = self._raw
        return any(raw.wait(seconds) for seconds in _slices(timeout))

    def cancel(self) -> None:
        """Drops what is in the pipeline, and makes every call that waits return."""
        self._raw.cancel()

    def _state(self, operator: str, name: str) -> tuple[Operator, State]:
        if operator not in self._operators or name not in self._operators[operator].states:
            raise ValueError(f"there is no operator '{operator}' with the state '{name}'")
        return self._operators[operator], self._operators[operator].states[name]

    def set_state(self, operator: str, name: str, values: ArrayLike) -> None:
        """For the tuples pushed from now on. The values of one replica or key go to all."""
        dtype = np.dtype(self._state(operator, name)[1].dtype)
        array = converted(values, dtype, f"the state '{name}'")
        self._raw.set(operator, name, np.require(array, requirements=["C", "A"]).reshape(-1))

    def get_state(self, operator: str, name: str) -> NDArray[Any]:
        """After the tuples pushed so far. Unless it is shared, it has a row a replica or key."""
        owner, state = self._state(operator, name)
        rows = (owner.keys or 1) if state.kind == "keyed" else owner.replicas
        shape = (state.count,) if state.kind in ("shared", "constant") else (rows, state.count)
        array = np.empty(shape, state.dtype)
        self._raw.get(operator, name, array.reshape(-1))
        return array

    @property
    def stats(self) -> _core.StreamStats:
        return self._raw.stats()

    def close(self) -> None:
        """Ends the stream, waits for it, and frees it with the tuples that nobody has popped."""
        if self._open is None:
            return
        try:
            self.end()
            while isinstance(self._last, Sink) and self.pop() is not None:
                pass
            self.wait()
        finally:
            self._abandon()

    def _abandon(self) -> None:
        raw, self._open = self._open, None
        if raw is not None:
            raw.cancel()

    def __enter__(self) -> "Stream":
        return self

    def __exit__(self, error: object, *_: object) -> None:
        if error:
            self._abandon()
        else:
            self.close()
