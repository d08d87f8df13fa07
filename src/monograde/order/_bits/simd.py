"""A bit set of 1,024 members that Numba kernels hold in vector registers.

Written as loops over an array of words, the same work compiles to scalar code several times slower.
"""

from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import intrinsic as numba_intrinsic
from numba.extending import models, register_model

intrinsic: Any = numba_intrinsic  # its own types leave no room for the typing context

WORDS = 16  # the tables of eight columns then fit a second-level cache
WORD = ir.IntType(64)
VECTOR = ir.VectorType(WORD, WORDS)


class BitSetType(types.Type):
    def __init__(self) -> None:
        super().__init__(name="BitSet")


@register_model(BitSetType)
class BitSetModel(models.PrimitiveModel):
    def __init__(self, manager: Any, numba_type: Any) -> None:
        super().__init__(manager, numba_type, VECTOR)


BIT_SET = BitSetType()


def _call(builder: Any, name: str, result: Any, *arguments: Any) -> Any:
    kind = ir.FunctionType(result, [argument.type for argument in arguments])
    return builder.call(builder.module.declare_intrinsic(name, fnty=kind), arguments)


@intrinsic
def read_set(typing: Any, sets: Any, table: Any, line: Any) -> Any:
    """The set in `sets[table, line]`, for a C-ordered uint64 array (tables, lines, WORDS)."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        array = context.make_array(sets)(context, builder, arguments[0])
        lines = builder.extract_value(array.shape, 1)
        place = builder.add(builder.mul(arguments[1], lines), arguments[2])
        start = builder.gep(builder.bitcast(array.data, VECTOR.as_pointer()), [place])
        return builder.load(start, align=8)

    return BIT_SET(sets, types.intp, types.intp), generate


@intrinsic
def both(typing: Any, one: Any, other: Any) -> Any:
    """The intersection."""
    return BIT_SET(one, other), lambda context, builder, signature, sets: builder.and_(*sets)


@intrinsic
def count_bits(typing: Any, members: Any) -> Any:
    """The number of members."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        counts = _call(builder, f"llvm.ctpop.v{WORDS}i64", VECTOR, arguments[0])
        return _call(builder, f"llvm.vector.reduce.add.v{WORDS}i64", WORD, counts)

    return types.int64(members), generate


@intrinsic
def lowest_bit(typing: Any, members: Any) -> Any:
    """The least member of a set that is not empty."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        number = builder.bitcast(arguments[0], ir.IntType(64 * WORDS))
        return builder.trunc(builder.cttz(number, ir.Constant(ir.IntType(1), 0)), WORD)

    return types.int64(members), generate


@intrinsic
def trailing_zeros(typing: Any, word: Any) -> Any:
    """The place of the lowest 1 in a 64-bit word."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.cttz(arguments[0], ir.Constant(ir.IntType(1), 0))

    return types.int64(types.int64), generate
