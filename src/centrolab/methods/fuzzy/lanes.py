"""The two inner loops of fuzzy c-means, in LLVM's portable vector instructions.

A tile holds `TILE` rows feature by feature. These loops keep one float64 per row in registers
while they run down the features, which numba's own vectoriser cannot do.
"""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from centrolab.methods.compiling import compiled

TILE = 64
LINE = 8  # floats in a cache line

_INT = ir.IntType(32)
_FUSE = ("contract",)  # lets a * b + c become one instruction


@compiled
def aligned(memory: np.ndarray) -> np.ndarray:
    """All but `LINE` of these floats, from a cache line on, so that no vector straddles two."""
    skip = -np.intp(memory.ctypes.data) % 64 // 8
    return memory[skip : skip + len(memory) - LINE]


def _arrays(context: Any, builder: Any, signature: Any, args: Any) -> list[Any]:
    return [
        context.make_array(kind)(context, builder, arg) if isinstance(kind, types.Array) else arg
        for kind, arg in zip(signature.args, args, strict=True)
    ]


def _address(builder: Any, array: Any, index: Any, lanes: int) -> Any:
    """Of the `index`-th run of `lanes` floats in a C-ordered array."""
    address = builder.gep(array.data, [builder.mul(index, index.type(lanes))])
    return builder.bitcast(address, ir.VectorType(ir.DoubleType(), lanes).as_pointer())


def _load(builder: Any, array: Any, index: Any, lanes: int) -> Any:
    return builder.load(_address(builder, array, index, lanes), align=8)


def _pick(builder: Any, vector: Any, lanes: Any) -> Any:
    return builder.shuffle_vector(vector, vector, ir.VectorType(_INT, len(lanes))(list(lanes)))


@intrinsic
def squared_distances(_: Any, tiles: Any, t: Any, centres: Any, k: Any, out: Any) -> Any:
    """`out[k] = ((tiles[t].T - centres[k]) ** 2).sum(axis=1)`."""

    def lower(context: Any, builder: Any, signature: Any, args: Any) -> None:
        tiles, t, centres, k, out = _arrays(context, builder, signature, args)
        width = builder.extract_value(centres.shape, 1)
        total = cgutils.alloca_once_value(builder, ir.VectorType(ir.DoubleType(), TILE)(None))
        with cgutils.for_range(builder, width) as loop:
            values = _load(builder, tiles, builder.add(builder.mul(t, width), loop.index), TILE)
            centre = _load(builder, centres, builder.add(builder.mul(k, width), loop.index), 1)
            gap = builder.fsub(_pick(builder, centre, [0] * TILE), values)
            square = builder.fmul(gap, gap, flags=_FUSE)
            builder.store(builder.fadd(builder.load(total), square, flags=_FUSE), total)
        builder.store(builder.load(total), _address(builder, out, k, TILE), align=8)

    return types.none(tiles, types.intp, centres, types.intp, out), lower


@intrinsic
def add_pulled_rows(_: Any, tiles: Any, t: Any, pulls: Any, k: Any, sums: Any) -> Any:
    """Add `tiles[t] @ pulls[k]` to `sums[k]`, which keeps `LINE` partial sums per feature.

    Meanwhile fetch a part of the next tile from memory; prefetching past the end is harmless.
    """

    def lower(context: Any, builder: Any, signature: Any, args: Any) -> None:
        tiles, t, pulls, k, sums = _arrays(context, builder, signature, args)
        width = builder.extract_value(tiles.shape, 1)
        prefetch = cgutils.get_or_insert_function(
            builder.module,
            ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, _INT, _INT, _INT]),
            "llvm.prefetch",
        )
        pull = _load(builder, pulls, k, TILE)
        next_tile = builder.mul(builder.add(t, t.type(1)), builder.mul(width, t.type(TILE // LINE)))
        with cgutils.for_range(builder, width) as loop:
            cell = builder.add(builder.mul(k, width), loop.index)
            values = _load(builder, tiles, builder.add(builder.mul(t, width), loop.index), TILE)
            total = _load(builder, sums, cell, LINE)
            for lanes in np.arange(TILE).reshape(-1, LINE).tolist():
                factors = _pick(builder, values, lanes), _pick(builder, pull, lanes)
                total = builder.fadd(total, builder.fmul(*factors, flags=_FUSE), flags=_FUSE)
            builder.store(total, _address(builder, sums, cell, LINE), align=8)
            with builder.if_then(builder.icmp_signed("<", k, k.type(3))):
                for step in range(3):
                    line = builder.add(builder.mul(cell, t.type(3)), t.type(step))
                    ahead = _address(builder, tiles, builder.add(next_tile, line), LINE)
                    ahead = builder.bitcast(ahead, cgutils.voidptr_t)
                    builder.call(prefetch, [ahead, _INT(0), _INT(2), _INT(1)])

    return types.none(tiles, types.intp, pulls, types.intp, sums), lower
