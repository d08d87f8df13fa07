"""Sixteen 32-bit numbers that Numba kernels hold in vector registers, and treat as one number.

The loops here run over a few dozen answers. Left to the compiler, such short loops run mostly as
scalar code, and take several times as long to compile. `+ - * /`, `min` and `max` work lane by
lane, also with a plain number. A comparison gives 1 or 0 in each lane.

No product is fused with a sum. Only some processors can do that, and it rounds differently: one
changed digit sends the sampler down another path.
"""

import operator
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.typing.templates import AbstractTemplate, infer_global
from numba.extending import intrinsic as numba_intrinsic
from numba.extending import lower_builtin, models, register_model

intrinsic: Any = numba_intrinsic  # its own types leave no room for the typing context

WIDTH = 16
VECTOR = ir.VectorType(ir.FloatType(), WIDTH)
SIGNS = {operator.lt: "<", operator.le: "<=", operator.gt: ">", operator.ge: ">="}
ARITHMETIC = {
    **dict.fromkeys([operator.add, operator.iadd], "fadd"),
    **dict.fromkeys([operator.mul, operator.imul], "fmul"),
    operator.sub: "fsub",
    operator.truediv: "fdiv",
}


def padded(count: int) -> int:
    """The least positive multiple of the width that holds `count`."""
    return max(-(-count // WIDTH), 1) * WIDTH


class LanesType(types.Type):
    def __init__(self) -> None:
        super().__init__(name="Lanes")


@register_model(LanesType)
class LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, numba_type: Any) -> None:
        super().__init__(manager, numba_type, VECTOR)


LANES = LanesType()


def _vector(context: Any, builder: Any, value: Any, kind: Any) -> Any:
    if kind == LANES:
        return value
    number = context.cast(builder, value, kind, types.float32)
    first = builder.insert_element(VECTOR(None), number, ir.IntType(32)(0))
    return builder.shuffle_vector(first, first, ir.VectorType(ir.IntType(32), WIDTH)(None))


def _define(operation: Any) -> None:
    @infer_global(operation)
    class Typing(AbstractTemplate):
        def generic(self, arguments: Any, keywords: Any) -> Any:
            return LANES(*arguments) if len(arguments) == 2 and LANES in arguments else None

    @lower_builtin(operation, LanesType, LanesType)
    @lower_builtin(operation, LanesType, types.Number)
    @lower_builtin(operation, types.Number, LanesType)
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        one, other = (
            _vector(context, builder, *pair) for pair in zip(arguments, signature.args, strict=True)
        )
        if operation in ARITHMETIC:
            return getattr(builder, ARITHMETIC[operation])(one, other)
        if operation in SIGNS:
            return builder.uitofp(builder.fcmp_ordered(SIGNS[operation], one, other), VECTOR)
        first = builder.fcmp_ordered("<" if operation is min else ">", one, other)
        return builder.select(first, one, other)


for _operation in (*ARITHMETIC, *SIGNS, min, max):
    _define(_operation)


def _address(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    array = context.make_array(signature.args[0])(context, builder, arguments[0])
    index = cgutils.unpack_tuple(builder, arguments[1])
    start = cgutils.get_item_pointer(context, builder, signature.args[0], array, index)
    return builder.bitcast(start, VECTOR.as_pointer())


@intrinsic
def load(typing: Any, array: Any, index: Any) -> Any:
    """`array[index]` and the fifteen that follow, in a C-ordered float32 array."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.load(_address(context, builder, signature, arguments), align=4)

    return LANES(array, types.UniTuple(types.intp, array.ndim)), generate


@intrinsic
def store(typing: Any, array: Any, index: Any, value: Any) -> Any:
    """The reverse of `load`."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        vector = _vector(context, builder, arguments[2], signature.args[2])
        builder.store(vector, _address(context, builder, signature, arguments), align=4)

    return types.none(array, types.UniTuple(types.intp, array.ndim), value), generate


@intrinsic
def in_all(typing: Any, number: Any) -> Any:
    """One number in every lane."""
    return LANES(number), lambda context, builder, _, given: _vector(
        context, builder, given[0], number
    )


def _reduction(join: Any) -> Any:
    """Joins the lanes in pairs until one is left, in 64 bits."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        vector, size = builder.fpext(arguments[0], ir.VectorType(ir.DoubleType(), WIDTH)), WIDTH
        while size := size // 2:
            kind = ir.VectorType(ir.IntType(32), size)
            halves = (kind(list(range(start, start + size))) for start in (0, size))
            vector = join(builder, *(builder.shuffle_vector(vector, vector, h) for h in halves))
        return builder.extract_element(vector, ir.IntType(32)(0))

    return intrinsic(lambda typing, lanes: (types.float64(lanes), generate))


sum_of = _reduction(lambda builder, a, b: builder.fadd(a, b))
product_of = _reduction(lambda builder, a, b: builder.fmul(a, b))
most_of = _reduction(lambda builder, a, b: builder.select(builder.fcmp_ordered(">", a, b), a, b))
