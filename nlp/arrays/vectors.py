"""Short vectors of integers that stay in the processor's registers, where a plain loop would go through memory.

These functions are Numba intrinsics, so only kernels can call them. They take C-contiguous arrays, and index them as if
they were flat. A kernel's file gets them as `compiled.vectors`, which imports this one only to compile.
"""

from collections.abc import Callable, Sequence
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, models, register_model

BLOCK = 16
_intrinsic: Callable[[Any], Callable[..., Any]] = intrinsic(prefer_literal=True)


class Vector(types.Type):
    """Numba's type for a fixed number of signed integers. It is held in blocks, as LLVM does badly at other sizes."""

    def __init__(self, bits: int, size: int) -> None:
        self.bits, self.size = bits, size
        self.block = ir.VectorType(ir.IntType(bits), min(size, BLOCK))
        self.llvm = ir.ArrayType(self.block, size // self.block.count)
        super().__init__(f"Vector({size} x int{bits})")


register_model(Vector)(lambda manager, vector: models.PrimitiveModel(manager, vector, vector.llvm))


@_intrinsic
def load(typing_context: Any, array: Any, start: Any, size: Any) -> Any:
    """Return `array[start : start + size]`. The size is a constant."""
    vector = Vector(array.dtype.bitwidth, size.literal_value)

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        addresses = _addresses(context, builder, array, values[0], values[1], vector)
        return cgutils.pack_array(builder, [builder.load(address, align=1) for address in addresses])

    return vector(array, types.int64, size), emit


@_intrinsic
def store(typing_context: Any, array: Any, start: Any, vector: Any) -> Any:
    """Write a vector to an array of its type, from `start` on."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
        for number, address in enumerate(_addresses(context, builder, array, values[0], values[1], vector)):
            builder.store(builder.extract_value(values[2], number), address, align=1)

    return types.void(array, types.int64, vector), emit


@_intrinsic
def add(typing_context: Any, first: Any, second: Any) -> Any:
    """Add two vectors of 8 or 16 bits, in 16 bits."""
    total = Vector(16, first.size)

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        widened = ([builder.sext(block, total.block) for block in _blocks(builder, each)] for each in values)
        return cgutils.pack_array(builder, list(map(builder.add, *widened)))

    return total(first, second), emit


@_intrinsic
def scaled(typing_context: Any, vector: Any, multipliers: Any) -> Any:
    """Return `vector * multipliers >> 16` in 16 bits, for two vectors of 32 bits."""
    product = Vector(16, vector.size)

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        wide = map(builder.mul, *(_blocks(builder, each) for each in values))
        shifted = (builder.ashr(block, block.type(16)) for block in wide)
        return cgutils.pack_array(builder, [builder.trunc(block, product.block) for block in shifted])

    return product(vector, multipliers), emit


@_intrinsic
def clip(typing_context: Any, vector: Any, lowest: Any) -> Any:
    """Return a vector in 8 bits, with each number kept between `lowest` and 127."""
    clipped = Vector(8, vector.size)

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        def bound(block: Any, comparison: str, limit: Any) -> Any:
            return builder.select(builder.icmp_signed(comparison, block, limit), block, limit)

        # Empty assembly hides the limit. If LLVM knew that no number is negative, it would not use `sdot` on them.
        hidden = builder.asm(ir.FunctionType(values[1].type, [values[1].type]), "", "=r,0", [values[1]], False)
        floor = builder.insert_element(clipped.block(0), builder.trunc(hidden, ir.IntType(8)), cgutils.int32_t(0))
        floor, blocks = _pick(builder, [0] * BLOCK, floor), []
        for block in _blocks(builder, values[0]):
            saturated = bound(bound(block, ">", block.type(-128)), "<", block.type(127))  # One instruction.
            blocks.append(bound(builder.trunc(saturated, clipped.block), ">", floor))
        return cgutils.pack_array(builder, blocks)

    return clipped(vector, types.int64), emit


@_intrinsic
def dot(typing_context: Any, matrix: Any, row: Any, vector: Any) -> Any:
    """Return the product of a matrix's row and a vector. Both have 8 bits, and a length that 16 divides."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        sums = _partial_sums(context, builder, signature.args, values, 0)
        return _call(builder, "llvm.vector.reduce.add.v4i32", cgutils.int32_t, sums)

    return types.int32(matrix, types.int64, vector), emit


@_intrinsic
def four_dots(typing_context: Any, matrix: Any, row: Any, vector: Any) -> Any:
    """Return `dot` for four rows from `row` on, as a vector. They share the work of adding up their partial sums."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        sums = [_partial_sums(context, builder, signature.args, values, step) for step in range(4)]
        return cgutils.pack_array(builder, [_add_fours(builder, sums)])

    return Vector(32, 4)(matrix, types.int64, vector), emit


@_intrinsic
def between(typing_context: Any, vector: Any, lowest: Any, highest: Any) -> Any:
    """Return a bit for each of 64 bytes, from the lowest bit on, that says whether it lies between two constants."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        block_type, low, high = vector.block, lowest.literal_value, highest.literal_value
        weights, bits = block_type([1 << place % 8 for place in range(BLOCK)]), []
        for block in _blocks(builder, values[0]):
            inside = builder.icmp_unsigned("<=", builder.sub(block, block_type(low)), block_type(high - low))
            bits.append(builder.select(inside, weights, block_type(0)))
        return builder.bitcast(_add_pairs(builder, _add_fours(builder, bits)), ir.IntType(64))

    return types.uint64(vector, lowest, highest), emit


@_intrinsic
def trailing_zeros(typing_context: Any, bits: Any) -> Any:
    """Return the place of the lowest bit that is set, or 64."""
    return types.int64(types.uint64), lambda context, builder, signature, values: builder.cttz(
        values[0], cgutils.false_bit
    )


@_intrinsic
def add_rows(typing_context: Any, matrix: Any, rows: Any, count: Any, totals: Any, width: Any) -> Any:
    """`totals += matrix[rows[:count]].sum(axis=0)`, for rows of unsigned bytes whose `width` is a constant."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        narrow, middle, wide = (ir.VectorType(ir.IntType(bits), width.literal_value) for bits in (8, 16, 32))
        table, chosen, target = (
            context.make_array(signature.args[place])(context, builder, arguments[place]).data for place in (0, 1, 3)
        )
        table, target = builder.bitcast(table, narrow.as_pointer()), builder.bitcast(target, wide.as_pointer())
        sums = cgutils.alloca_once_value(builder, middle(None))
        with cgutils.for_range(builder, arguments[2]) as loop:
            row = builder.zext(builder.load(builder.gep(chosen, [loop.index])), cgutils.intp_t)
            own = builder.zext(builder.load(builder.gep(table, [row]), align=1), middle)
            builder.store(builder.add(builder.load(sums), own), sums)
        builder.store(builder.add(builder.load(target, align=4), builder.zext(builder.load(sums), wide)), target, 4)

    return types.void(matrix, rows, count, totals, width), emit


@_intrinsic
def prefetch(typing_context: Any, array: Any, offset: Any) -> Any:
    """Have the processor fetch a byte of an array, and go on. Any offset is safe."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
        start = builder.bitcast(context.make_array(array)(context, builder, values[0]).data, cgutils.voidptr_t)
        # The second-level cache can wait for more lines at once than the first.
        for_reading, to_second_level, as_data = map(cgutils.int32_t, (0, 2, 1))
        address = builder.gep(start, values[1:])
        _call(builder, "llvm.prefetch.p0", ir.VoidType(), address, for_reading, to_second_level, as_data)

    return types.void(array, types.int64), emit


def _blocks(builder: Any, vector: Any) -> list[Any]:
    return [builder.extract_value(vector, number) for number in range(vector.type.count)]


def _addresses(context: Any, builder: Any, array_type: Any, array: Any, start: Any, vector: Vector) -> list[Any]:
    """Return a pointer to each block of a vector that lies in an array."""
    held = context.make_array(array_type)(context, builder, array)
    if context.enable_boundscheck:
        for place in start, builder.add(start, start.type(vector.size - 1)):
            cgutils.do_boundscheck(context, builder, place, held.nitems)
    first = builder.bitcast(builder.gep(held.data, [start]), vector.block.as_pointer())
    return [builder.gep(first, [start.type(number)]) for number in range(vector.llvm.count)]


def _partial_sums(context: Any, builder: Any, argument_types: Any, values: Any, step: int) -> Any:
    """Return four numbers that add up to the product of a vector and the matrix's row `row + step`."""
    (matrix_type, _, vector_type), (matrix, row, vector) = argument_types, values
    start = builder.mul(builder.add(row, row.type(step)), row.type(vector_type.size))
    addresses = _addresses(context, builder, matrix_type, matrix, start, vector_type)
    # LLVM makes ARM's `sdot` only of a partial reduction, and x86's `pmaddwd` only of a sum of neighbours.
    on_arm = builder.module.triple.startswith(("aarch64", "arm64"))
    sums, wide = Vector(32, 4 if on_arm else 8).block(0), Vector(32, BLOCK).block
    for address, block in zip(addresses, _blocks(builder, vector), strict=True):
        products = builder.mul(builder.sext(builder.load(address, align=1), wide), builder.sext(block, wide))
        if on_arm:
            sums = _call(builder, "llvm.vector.partial.reduce.add.v4i32.v16i32", sums.type, sums, products)
        else:
            sums = builder.add(sums, _add_pairs(builder, products))
    return sums if on_arm else builder.add(_pick(builder, range(4), sums), _pick(builder, range(4, 8), sums))


def _add_pairs(builder: Any, *vectors: Any) -> Any:
    """Add each even-numbered element to the next, in one vector or in two laid end to end."""
    size = len(vectors) * vectors[0].type.count
    return builder.add(*(_pick(builder, range(first, size, 2), *vectors) for first in (0, 1)))


def _add_fours(builder: Any, vectors: list[Any]) -> Any:
    """Add each run of four elements, in four vectors laid end to end."""
    return _add_pairs(builder, _add_pairs(builder, *vectors[:2]), _add_pairs(builder, *vectors[2:]))


def _pick(builder: Any, places: Sequence[int], *vectors: Any) -> Any:
    return builder.shuffle_vector(vectors[0], vectors[-1], Vector(32, len(places)).block(list(places)))


def _call(builder: Any, name: str, result: Any, *arguments: Any) -> Any:
    signature = ir.FunctionType(result, [argument.type for argument in arguments])
    return builder.call(cgutils.get_or_insert_function(builder.module, signature, name), arguments)
