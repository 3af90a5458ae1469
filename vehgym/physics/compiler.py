"""How laws and kernels are compiled and cached.

A law is an ordinary Python function that compiled code inlines. A kernel is an entry point from
Python. Neither allocates or raises.
"""

from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar, cast

import numba
import numpy as np
from llvmlite import ir
from numba.core import cgutils
from numba.extending import intrinsic, overload, register_jitable

from vehgym.physics.fingerprint import fingerprint

Function = TypeVar("Function", bound=Callable[..., Any])

# No fast-math flag, not even fused multiply-add: vector and scalar code must round alike.
OPTIONS = {"error_model": "numpy", "_nrt": False, "no_cfunc_wrapper": True}
BULK = "bulk"


def law(function: Function) -> Function:
    """Let compiled code call `function`. It is inlined, so a lane loop around it vectorizes."""
    return register_jitable(forceinline=True, **OPTIONS)(function)


def routine(function: Function) -> Function:
    """Like `law`, for a long function that no lane loop calls: compiled once, not inlined."""
    return register_jitable(**OPTIONS)(function)


def by_fields(usual: Function, **special: Function) -> Function:
    """A law with variants, chosen at compile time: by a field that its first argument has."""

    def chosen(record: Any, *arguments: Any) -> Any:
        raise TypeError("only compiled code can call this law")

    laws = {field: law(variant) for field, variant in special.items()}
    law(usual)

    @overload(chosen, jit_options={"forceinline": True, **OPTIONS}, strict=False)
    def choose(record: Any, *arguments: Any) -> Any:
        variant = next((laws[field] for field in laws if field in record.fields), usual)
        return lambda record, *arguments: variant(record, *arguments)

    return cast(Function, chosen)


@intrinsic
def hoisted(typing_context: Any, record: Any) -> Any:
    """A local copy of a record of shared numbers, to read inside a lane loop.

    The compiler cannot tell that stores to the lanes leave the original alone, and then gives up
    on vectorizing. The copy dissolves into registers. A last field named BULK is not copied: the
    copy has its address in that field.
    """
    fields: Any = {name: record.dtype.fields[name][:2] for name in record.fields if name != BULK}
    bulky = BULK in record.fields and record.typeof(BULK) != numba.uintp
    kept = record.offset(BULK) if bulky else record.size
    if kept < record.size:
        dtype = np.dtype(fields | {BULK: (np.uintp, kept)}, align=True)
    local_type = numba.from_dtype(dtype) if kept < record.size else record

    def copy(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        local = cgutils.alloca_once(builder, context.get_data_type(local_type))
        local.align = 8
        cgutils.raw_memcpy(builder, local, arguments[0], cgutils.intp_t(kept), 1)
        if kept < record.size:
            address = builder.add(
                builder.ptrtoint(arguments[0], cgutils.intp_t), cgutils.intp_t(kept)
            )
            builder.store(address, cgutils.get_record_member(builder, local, kept, cgutils.intp_t))
        return local

    return local_type(record), copy


@intrinsic
def prefetch_after(typing_context: Any, record: Any, offset: Any) -> Any:
    """Ask for the cache line `offset` bytes past a record's end. Any address is safe."""

    def fetch(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        start = builder.bitcast(arguments[0], cgutils.voidptr_t)
        address = builder.gep(start, [builder.add(arguments[1], cgutils.intp_t(record.size))])
        hints = [cgutils.int32_t(hint) for hint in (0, 2, 1)]  # read, second cache, data
        kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, *[cgutils.int32_t] * 3])
        name = "llvm.prefetch.p0"
        builder.call(cgutils.get_or_insert_function(builder.module, kind, name), [address, *hints])
        return context.get_dummy_value()

    return numba.types.none(record, numba.intp), fetch


@intrinsic
def size_of(typing_context: Any, record: Any) -> Any:
    return numba.intp(record), lambda *_: cgutils.intp_t(record.size)


def kernel(function: Callable[..., Any]) -> Any:
    """Compile `function` on first use and keep the result on disk."""
    function.__qualname__ = f"{function.__name__}_{fingerprint(function)}"
    compiled = numba.njit(nogil=True, **OPTIONS)(function)
    with suppress(RuntimeError):  # no writable cache folder: compile in each process
        compiled.enable_caching()
    return compiled
