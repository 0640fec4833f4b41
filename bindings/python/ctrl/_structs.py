"""Structs that NumPy and C lay out alike."""

from typing import Any

import numpy as np
from numpy.typing import DTypeLike

_NAME = "ctrl.struct"


def struct(name: str, /, **fields: DTypeLike) -> np.dtype[np.void]:
    """The dtype of a C struct of this name, as in struct("Reading", key="int32", at=("f4", 3))."""
    for word in (name, *fields):
        if not (word.isascii() and word.isidentifier()):
            raise ValueError(f"{word!r} cannot be a name in C")
    if not fields:
        raise ValueError(f"the struct {name} needs a field")
    dtype: np.dtype[np.void] = np.dtype(list(fields.items()), align=True, metadata={_NAME: name})
    definitions(dtype)
    return dtype


def c_name(dtype: np.dtype[Any]) -> str:
    if dtype.names and dtype.metadata and _NAME in dtype.metadata:
        return str(dtype.metadata[_NAME])
    if dtype.isnative and dtype.kind in "iu":
        return f"{dtype.name}_t"
    if dtype.isnative and dtype.char in "?fd":
        return {"?": "bool", "f": "float", "d": "double"}[dtype.char]
    raise TypeError(f"{dtype} has no name in C: give bool, an integer, a float or a ctrl.struct")


def definitions(dtype: np.dtype[Any]) -> list[str]:
    """The typedefs that this type needs, each after those that it uses."""
    needed = []
    members = ""
    for name in dtype.names or ():
        field = dtype[name]
        needed += definitions(field.base)
        members += f"{c_name(field.base)} {name}{''.join(f'[{n}]' for n in field.shape)}; "
    return [*needed, f"typedef struct {{ {members}}} {c_name(dtype)};\n"] if members else []


def typedef(*structs: np.dtype[Any]) -> str:
    """The C text that declares these structs, for the `declarations` of a kernel."""
    return "".join(dict.fromkeys(text for dtype in structs for text in definitions(dtype)))
