"""Compiles the training loop for a CPU. Only a process that finds no cached code imports this, and Numba."""

from typing import Any

import numba
from llvmlite import ir
from numba import carray, types
from numba.core import cgutils
from numba.extending import intrinsic

from curvezoo.compiler.fused import loop, vectors
from curvezoo.compiler.fused.layout import JOB, LAYER
from curvezoo.compiler.fused.tiles import tiled_product

FLUSH_DENORMALS = 0x8040


@intrinsic
def _swap_mode(context: Any, mode: Any) -> Any:
    """Set x86's floating-point control word, and return the one before."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> ir.Value:
        old, new = (
            cgutils.alloca_once(builder, cgutils.int32_t),
            cgutils.alloca_once_value(builder, values[0]),
        )
        for name, word in (("stmxcsr", old), ("ldmxcsr", new)):
            kind = ir.FunctionType(ir.VoidType(), [word.type])
            builder.call(cgutils.get_or_insert_function(builder.module, kind, f"llvm.x86.sse.{name}"), [word])
        return builder.load(old)

    return types.int32(types.int32), emit


def kernel_ir(lanes: int, tile: tuple[int, int], x86: bool) -> tuple[str, str]:
    """The optimised LLVM module of `loop.train` as a C function, and that function's name."""
    # No reference counts and no exceptions: the code must run without Numba's runtime.
    options = {"error_model": "numpy"}
    jit = numba.njit(inline="always", **options)
    train = loop.compiled(jit, product=tiled_product(*tile), if_less=vectors.if_less, sqrt=vectors.sqrt)
    swap_mode = _swap_mode if x86 else jit(lambda mode: mode)

    def kernel(
        memory: Any, header: Any, layers: Any, numbers: Any, order: Any, scored: Any, first: int, last: int
    ) -> None:
        job = carray(header, 1, JOB)[0]
        table = carray(layers, job["depth"], LAYER)
        rows, held = carray(order, last * job["batch_size"]), carray(scored, job["scored_rows"])
        # A dead ReLU's squares decay into denormals, which cost x86 up to a hundred times a normal number.
        mode = swap_mode(0x1F80 | FLUSH_DENORMALS)
        train(memory, job, table, numbers, rows, held, first, last)
        swap_mode(mode)

    memory, numbers, rows = map(types.CPointer, (vectors.Vector(lanes), types.float32, types.int32))
    signature = types.void(
        memory, types.voidptr, types.voidptr, numbers, rows, rows, types.int64, types.int64
    )
    function = numba.cfunc(signature, **options)(kernel)
    return function.inspect_llvm(), function.native_name
