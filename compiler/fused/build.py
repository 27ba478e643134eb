"""Compiles the training loop for a CPU. Only a process that finds no cached code imports this, and Numba."""

from typing import Any

import numba
from llvmlite import ir
from numba import carray, types
from numba.core import cgutils
from numba.extending import intrinsic

from curvezoo.compiler.fused import exponents, lanes, loop, vectors
from curvezoo.compiler.fused.blocks import block_primitives
from curvezoo.compiler.fused.layout import JOB, LAYER
from curvezoo.compiler.fused.primitives import Matrix
from curvezoo.compiler.fused.target import Target
from curvezoo.compiler.fused.tiles import block_transpose, tiled_product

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


def _copying_transpose(lanes: int) -> Any:
    """Return `primitives.transposed`. It reads and writes up to `lanes` rows and columns too many."""
    block = block_transpose(lanes)

    def transposed(memory: Any, first: int, pitch: int, rows: int, columns: int, scratch: int) -> Matrix:
        across = (rows + lanes - 1) // lanes * lanes
        for i in range(0, rows, lanes):
            for j in range(0, columns, lanes):
                block(memory, (scratch + j * across + i, across), (first + i * pitch + j, pitch))
        return scratch, across, 1

    return transposed


def kernel_ir(target: Target, solo: bool) -> tuple[str, str]:
    """Return the optimised LLVM module of `loop.train` as a C function, and that function's name."""
    options = {"error_model": "numpy"}  # The code must run without Numba's runtime, so nothing may raise.
    jit = numba.njit(forceinline=True, no_cpython_wrapper=True, no_cfunc_wrapper=True, **options)
    block = target.block(solo)
    shared = {"BLOCK": block, "fma": vectors.fma, "if_less": vectors.if_less}
    shared |= block_primitives(vectors.Vectors(target.lanes, 1 if solo else block), block)
    if solo:
        product, transposed = tiled_product(target.lanes, *target.tile), jit(_copying_transpose(block))
        train = loop.compiled(jit, [exponents], product=product, transposed=transposed, **shared)
    else:
        train = loop.compiled(jit, [exponents, lanes], **shared)
    swap_mode = _swap_mode if target.x86 else jit(lambda mode: mode)

    def kernel(
        memory: Any,
        archive: Any,
        header: Any,
        layers: Any,
        numbers: Any,
        order: Any,
        scored: Any,
        first: int,
        last: int,
    ) -> None:
        job = carray(header, 1, JOB)[0]
        table = carray(layers, job["depth"], LAYER)
        rows, held = carray(order, last * job["batch_size"]), carray(scored, job["scored_rows"])
        # A dead ReLU's squares decay into denormals, which cost x86 up to a hundred times a normal number.
        mode = swap_mode(0x1F80 | FLUSH_DENORMALS)
        train(memory, archive, job, table, numbers, rows, held, first, last)
        swap_mode(mode)

    number = types.float32 if solo else vectors.Vectors(target.lanes)
    memory, numbers, rows = map(types.CPointer, (number, types.float32, types.int32))
    signature = types.void(
        memory, memory, types.voidptr, types.voidptr, numbers, rows, rows, types.int64, types.int64
    )
    function = numba.cfunc(signature, **options)(kernel)
    return function.inspect_llvm(), function.native_name
