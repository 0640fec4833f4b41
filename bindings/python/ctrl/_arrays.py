"""Python's values as NumPy arrays. `what` names the value in errors, as in "input 'a'"."""

from numbers import Integral, Real
from typing import Any

import numpy as np
from numpy.typing import NDArray

import ctrl

# NumPy makes floats of a list that mixes them with integers, and a larger one may lose digits.
_EXACT_IN_A_DOUBLE = 2**53


def _refuse_masked(value: object, what: str) -> None:
    # Importing numpy.ma takes long, and only a subclass can be of it.
    if type(value) is not np.ndarray and isinstance(value, np.ndarray) and np.ma.is_masked(value):
        raise ValueError(f"{what} has masked elements: fill them first")


def _from_objects(objects: NDArray[Any], what: str, wanted: np.dtype[Any] | None) -> NDArray[Any]:
    """Numbers that no single dtype of NumPy's choosing holds, such as 2**63 beside 1.0."""
    dtype = np.dtype(np.float64) if wanted is None or wanted.kind == "f" else wanted
    array = np.empty(objects.shape, dtype)
    for index, item in np.ndenumerate(objects):
        place = f"{what}: element {list(index)}" if index else what
        if not isinstance(item, Real | np.bool_):
            raise TypeError(f"{place} is {type(item).__name__}, and must be a number")
        number = int(item) if isinstance(item, Integral) else float(item)
        try:
            array[index] = number if dtype.kind == "f" else np.array(int(number)).astype(dtype)
            survives = array[index].item() == number or (dtype.kind == "f" and number != number)
        except (OverflowError, ValueError):
            survives = False
        if not survives:
            raise ValueError(f"{place} is {item}, which {wanted or dtype} cannot hold")
    return array


def as_array(value: object, what: str, wanted: np.dtype[Any] | None = None) -> NDArray[Any]:
    """The same numbers in a form that libctrl reads. `wanted` is the dtype they are meant for."""
    _refuse_masked(value, what)
    if hasattr(value, "__dlpack__") and not hasattr(value, "__array__"):
        value = as_memory(value, what)
    try:
        array = np.asarray(memoryview(value) if isinstance(value, bytes) else value)
    except (TypeError, ValueError) as error:
        kind = TypeError if isinstance(error, TypeError) else ValueError
        raise kind(f"{what} cannot be made an array: {error}") from None
    mixed = isinstance(value, list | tuple) and array.dtype == np.float64
    if (
        mixed
        and wanted is not None
        and wanted.kind != "f"
        and (abs(array) >= _EXACT_IN_A_DOUBLE).any()
    ):
        array = np.asarray(value, dtype=object)
    if array.dtype == object:
        return _from_objects(array, what, wanted)
    if not array.dtype.isnative:
        array = array.astype(array.dtype.newbyteorder("="))
    return array.astype(np.float32) if array.dtype == np.float16 else array


def as_memory(value: Any, what: str) -> NDArray[Any]:
    """An array that shares the value's memory."""
    _refuse_masked(value, what)
    if isinstance(value, np.ndarray):
        return np.asarray(value)
    try:
        if hasattr(value, "__dlpack__"):
            return np.from_dlpack(value)
        return np.asarray(memoryview(value))
    except (BufferError, RuntimeError, TypeError, ValueError) as error:
        raise TypeError(
            f"{what} is {type(value).__name__}, whose memory cannot be shared: give a NumPy array, "
            "a buffer, or a DLPack tensor in the host's memory"
        ) from error


def _records(value: Any, dtype: np.dtype[Any], what: str) -> NDArray[Any]:
    """Structs, from others with the same field names, a tuple of the fields, or a list of those."""
    names = dtype.names or ()
    if isinstance(value, tuple | list):
        given = [value] if isinstance(value, tuple) else value
        rows = [row.item() if isinstance(row, np.void) else row for row in given]
        for number, row in enumerate(rows):
            if not isinstance(row, tuple | list) or len(row) != len(names):
                raise ValueError(f"{what}: element [{number}] must have the fields {names}")
        shape = (len(rows),)
        fields: Any = {name: [row[i] for row in rows] for i, name in enumerate(names)}
    else:
        fields = as_array(value, what)
        if fields.dtype == dtype:
            return np.asarray(fields)
        if set(fields.dtype.names or ()) != set(names):
            raise TypeError(
                f"{what} has the dtype {fields.dtype}, and must have the fields {names}"
            )
        shape = fields.shape
    array = np.zeros(shape, dtype)
    for name in names if array.size else ():
        field = converted(fields[name], dtype[name].base, f"{what}, field '{name}'")
        if field.shape != array[name].shape:
            raise ValueError(
                f"{what}, field '{name}': each must have the shape {dtype[name].shape}"
            )
        array[name] = field
    return array.reshape(()) if isinstance(value, tuple) else array


def converted(value: object, dtype: np.dtype[Any], what: str) -> NDArray[Any]:
    """The value with this dtype, by libctrl's rules. It is copied only if it has another."""
    if dtype.names:
        return _records(value, dtype, what)
    array = as_array(value, what, None if dtype.kind == "c" else dtype)
    if array.dtype == dtype:
        return array
    result = np.empty(array.shape, dtype)
    if dtype.kind == "c":
        ctrl._core.copy(result.imag, array.imag, what)
        ctrl._core.copy(result.real, array.real, what)
    else:
        ctrl._core.copy(result, array, what)
    return result
