"""A SIMD vector type for numba: all of the package's low-level code.

A `Vector` holds one float32 from each of `LANES` rows. Compiled code can apply + - * / to vectors
and numbers, and call the functions below. Everything is written in LLVM's portable vector
instructions, which LLVM maps to whatever the processor has (AVX-512, AVX2, SSE, NEON).

A *tile* is a float32 array of shape (n, LANES), read and written one vector at a time.
"""

import math
import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import extending, types
from numba.core import cgutils
from numba.core.registry import cpu_target
from numba.extending import lower_builtin, models, register_model, type_callable

# The kernels keep five vectors in registers, and AVX-512 has four times the room of the others.
LANES = 64 if "+avx512f" in cpu_target.target_context.codegen().magic_tuple()[2] else 16
SQUARE = 16  # rows and columns in one call of `transpose`

intrinsic: Any = extending.intrinsic  # its own annotation counts the first argument as the caller's

_INT, _FLOAT = ir.IntType(32), ir.FloatType()
_FLOATS, _INTS = ir.VectorType(_FLOAT, LANES), ir.VectorType(_INT, LANES)
_FUSE = ("contract",)  # lets a * b + c become one instruction, and allows no other reordering


class Vector(types.Type):
    def __init__(self) -> None:
        super().__init__("Vector")


vector = Vector()
register_model(Vector)(lambda manager, kind: models.PrimitiveModel(manager, kind, _FLOATS))


def _shuffle(builder: Any, first: Any, second: Any, order: list[int]) -> Any:
    return builder.shuffle_vector(first, second, ir.VectorType(_INT, len(order))(order))


def _repeat(builder: Any, number: Any, lanes: int) -> Any:
    single = builder.insert_element(ir.VectorType(number.type, 1)(None), number, _INT(0))
    return _shuffle(builder, single, single, [0] * lanes)


def _call(builder: Any, name: str, returns: Any, *args: Any, **options: Any) -> Any:
    signature = ir.FunctionType(returns, [arg.type for arg in args])
    function = cgutils.get_or_insert_function(builder.module, signature, name)
    return builder.call(function, args, **options)


def _lowering(emit: Callable[..., Any]) -> Callable[..., Any]:
    """Wrap `emit(builder, *vectors)` for numba, spreading each plain number over the lanes."""

    def lower(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        vectors = [
            arg
            if kind == vector
            else _repeat(builder, context.cast(builder, arg, kind, types.float32), LANES)
            for arg, kind in zip(args, signature.args, strict=True)
        ]
        return emit(builder, *vectors)

    return lower


def _define_operator(function: Any, instruction: str) -> None:
    type_callable(function)(lambda _: lambda a, b: vector if vector in (a, b) else None)
    lower = _lowering(lambda builder, a, b: getattr(builder, instruction)(a, b, flags=_FUSE))
    for operands in [(Vector, Vector), (Vector, types.Number), (types.Number, Vector)]:
        lower_builtin(function, *operands)(lower)


for _name, _instruction in {"add": "fadd", "sub": "fsub", "mul": "fmul", "truediv": "fdiv"}.items():
    _define_operator(getattr(operator, _name), _instruction)
    _define_operator(getattr(operator, f"i{_name}"), _instruction)


def _if_less(builder: Any, a: Any, b: Any, then: Any, otherwise: Any) -> Any:
    return builder.select(builder.fcmp_ordered("<", a, b), then, otherwise)


@intrinsic
def spread(_: Any, number: Any) -> Any:
    """The same number in every lane."""
    return vector(number), _lowering(lambda builder, lanes: lanes)


@intrinsic
def if_less(_: Any, a: Any, b: Any, then: Any, otherwise: Any) -> Any:
    """`then if a < b else otherwise`, in each lane."""
    return vector(a, b, then, otherwise), _lowering(_if_less)


@intrinsic
def minimum(_: Any, a: Any, b: Any) -> Any:
    return vector(a, b), _lowering(lambda builder, a, b: _if_less(builder, a, b, a, b))


@intrinsic
def maximum(_: Any, a: Any, b: Any) -> Any:
    return vector(a, b), _lowering(lambda builder, a, b: _if_less(builder, b, a, a, b))


@intrinsic
def sqrt(_: Any, a: Any) -> Any:
    return vector(a), _lowering(lambda builder, a: _call(builder, "llvm.sqrt", _FLOATS, a))


@intrinsic
def total(_: Any, a: Any) -> Any:
    """The sum of the lanes."""

    def emit(builder: Any, a: Any) -> Any:
        name = "llvm.vector.reduce.fadd"
        return _call(builder, name, _FLOAT, _FLOAT(-0.0), a, fastmath=("reassoc",))

    return types.float32(a), _lowering(emit)


@intrinsic
def exp2(_: Any, a: Any) -> Any:
    """2 ** a for a <= 0, to six digits. It stops at 2 ** -60, well clear of slow denormals."""

    def emit(builder: Any, a: Any) -> Any:
        a = _if_less(builder, _FLOATS(-60.0), a, a, _FLOATS(-60.0))
        # Adding 1.5 * 2**23 rounds to a whole number, and leaves that number in the low bits.
        rounder = _FLOATS(1.5 * 2**23)
        whole = builder.fadd(a, rounder)
        fraction = builder.fsub(a, builder.fsub(whole, rounder))
        power = _FLOATS(0.0)
        for n in range(6, -1, -1):  # the Taylor series of 2 ** fraction
            term = _FLOATS(math.log(2) ** n / math.factorial(n))
            power = builder.fadd(builder.fmul(power, fraction, flags=_FUSE), term, flags=_FUSE)
        exponent = builder.shl(builder.bitcast(whole, _INTS), _INTS(23))
        return builder.bitcast(builder.add(builder.bitcast(power, _INTS), exponent), _FLOATS)

    return vector(a), _lowering(emit)


def _address(context: Any, builder: Any, kind: Any, array: Any, *index: Any) -> Any:
    """The address of `array[index]`, unchecked; missing trailing indices are 0."""
    indices = [*index, *[context.get_constant(types.intp, 0)] * (kind.ndim - len(index))]
    array = context.make_array(kind)(context, builder, array)
    return cgutils.get_item_pointer(context, builder, kind, array, indices)


@intrinsic
def load(_: Any, tile: Any, index: Any) -> Any:
    """`tile[index]` as a vector."""

    def lower(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        address = _address(context, builder, tile, *args)
        return builder.load(builder.bitcast(address, _FLOATS.as_pointer()), align=4)

    return vector(tile, types.intp), lower


@intrinsic
def store(_: Any, tile: Any, index: Any, lanes: Any) -> Any:
    """`tile[index] = lanes`."""

    def lower(context: Any, builder: Any, signature: Any, args: Any) -> None:
        address = _address(context, builder, tile, *args[:2])
        builder.store(args[2], builder.bitcast(address, _FLOATS.as_pointer()), align=4)

    return types.none(tile, types.intp, vector), lower


@intrinsic
def prefetch(_: Any, X: Any, row: Any, column: Any) -> Any:
    """Start to fetch `X[row, column]` from memory, without waiting for it."""

    def lower(context: Any, builder: Any, signature: Any, args: Any) -> None:
        address = builder.bitcast(_address(context, builder, X, *args), cgutils.voidptr_t)
        _call(builder, "llvm.prefetch", ir.VoidType(), address, _INT(0), _INT(2), _INT(1))

    return types.none(X, types.intp, types.intp), lower


@intrinsic
def transpose(
    _: Any, X: Any, rows: Any, at: Any, origin: Any, column: Any, tile: Any, lane: Any
) -> Any:
    """`tile[column + j, lane + i] = X[rows[at + i], column + j] - origin[column + j]`.

    i and j run to `SQUARE`; columns that `X` lacks are written as 0. The subtraction is done in
    the precision of `X`, so that float64 data far from zero keeps its digits.
    """

    def lower(context: Any, builder: Any, signature: Any, args: Any) -> None:
        data, indices, first, centre, left, target, offset = args
        step = [context.get_constant(types.intp, i) for i in range(SQUARE)]
        wide = ir.VectorType(context.get_value_type(X.dtype), SQUARE)
        narrow = ir.VectorType(_FLOAT, SQUARE)
        width = builder.extract_value(context.make_array(X)(context, builder, data).shape, 1)
        remaining = _repeat(builder, builder.trunc(builder.sub(width, left), _INT), SQUARE)
        exists = builder.icmp_signed("<", remaining.type(list(range(SQUARE))), remaining)

        def read(kind: Any, array: Any, *index: Any) -> Any:
            address = _address(context, builder, kind, array, *index, left)
            return _call(builder, "llvm.masked.load", wide, address, _INT(1), exists, wide(None))

        shift = read(origin, centre)
        square = []
        for i in step:
            row = builder.load(_address(context, builder, rows, indices, builder.add(first, i)))
            square.append(builder.fptrunc(builder.fsub(read(X, data, row), shift), narrow))
        # Interleaving the top half of the rows with the bottom half, four times, transposes.
        half = SQUARE // 2
        low = [i // 2 + i % 2 * SQUARE for i in range(SQUARE)]
        for _ in range(4):
            square = [
                _shuffle(builder, square[i], square[i + half], order)
                for i in range(half)
                for order in (low, [position + half for position in low])
            ]
        for j, values in zip(step, square, strict=True):
            address = _address(context, builder, tile, target, builder.add(left, j), offset)
            builder.store(values, builder.bitcast(address, narrow.as_pointer()), align=4)

    return types.none(X, rows, types.intp, origin, types.intp, tile, types.intp), lower
