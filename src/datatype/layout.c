/* datatype/layout.c: compiles a type's blocks to strided loops. docs/datatypes.md has the rules. */
#include "datatype/layout.h"

#include "base/error.h"
#include "datatype/type.h"

#include <inttypes.h>
#include <stdlib.h>

/* How many pieces a layout may copy from the layouts below it. Copying flattens structs of structs;
 * the limit keeps a layout's size in step with its own constructor call. */
enum { COPIED_PIECES = 64 };

static const dn_loop solid = {NULL, 1, 1};

dn_count dn_layout_seek(const dn_layout *layout, dn_count offset)
{
    if (!layout->starts)
        return offset / layout->common_size;
    dn_count low = 0, high = layout->count - 1;
    while (low < high) {
        dn_count middle = low + (high - low) / 2;
        if (layout->starts[middle + 1] > offset)
            high = middle;
        else
            low = middle + 1;
    }
    return low;
}

/* The plainest way to write a loop that yields only `bytes`. */
static dn_loop simplest(dn_loop loop, dn_count bytes)
{
    return !loop.body && (loop.size == bytes || loop.size == loop.stride) ? solid : loop;
}

static bool same_loop(const dn_loop *a, const dn_loop *b)
{
    return a->body == b->body && a->size == b->size && a->stride == b->stride;
}

static dn_count runs_in(const dn_loop *loop, dn_count bytes)
{
    return dn_loop_is_solid(loop) ? 1 : bytes / loop->size * (loop->body ? loop->body->runs : 1);
}

static int depth_around(const dn_loop *loop)
{
    return 1 + (loop->body ? loop->body->depth : 0);
}

DN_INLINE void make_single(dn_layout *layout, dn_sweep sweep, dn_count bytes)
{
    static const dn_count zero = 0;
    dn_loop loop = simplest(sweep.loop, bytes);
    *layout = (dn_layout){.count = 1,
                          .places = &zero,
                          .origin = sweep.displacement,
                          .common_size = bytes,
                          .loop = loop,
                          .runs = runs_in(&loop, bytes),
                          .depth = depth_around(&loop)};
}

/* Any number of copies of a layout, `stride` apart. It adds a level only when it cannot reuse one. */
DN_INLINE dn_sweep repeat(const dn_layout *layout, dn_count stride)
{
    dn_count bytes = dn_layout_start(layout, layout->count);
    if (layout->count == 1) {
        dn_count displacement = dn_layout_displacement(layout, 0), span;
        dn_loop loop = layout->loop;
        if (dn_loop_is_solid(&loop))
            return (dn_sweep){displacement, bytes == stride ? solid : (dn_loop){NULL, bytes, stride}};
        if (loop.size == bytes)
            return (dn_sweep){displacement, {loop.body, bytes, stride}};
        if (!__builtin_mul_overflow(bytes / loop.size, loop.stride, &span) && span == stride)
            return (dn_sweep){displacement, loop};
    }
    return (dn_sweep){0, {layout, bytes, stride}};
}

/* A layout of `bytes` in all: blocks of `block_bytes` from one sweep, `stride` apart. */
DN_INLINE void compile_vector(dn_compiled *compiled, dn_sweep sweep, dn_count block_bytes, dn_count stride,
                              dn_count bytes)
{
    if (block_bytes < bytes) {
        make_single(&compiled->block, sweep, block_bytes);
        sweep = repeat(&compiled->block, stride);
    }
    make_single(&compiled->whole, sweep, bytes);
}

/* ---- Lists whose blocks are their pieces ---- */

/* Copying into some blocks of a long list would only make them differ from the rest. */
static bool is_short(const dn_blocks *blocks)
{
    return blocks->count < COPIED_PIECES;
}

/* Joining fewer would leave runs of many sizes, and those take half as long again to move as equal ones. */
static bool mostly_touch(const dn_blocks *blocks)
{
    dn_blocks list = *blocks;
    dn_count gaps_allowed = (list.count - 1) / 4, item = list.type->size;
    uint64_t end = (uint64_t)(list.displacements[0] * list.unit);
    for (dn_count i = 0; i < list.count && gaps_allowed >= 0; i++) {
        dn_block block = dn_block_at(&list, i);
        gaps_allowed -= (uint64_t)block.displacement != end;
        end = (uint64_t)block.displacement + (uint64_t)(block.length * item);
    }
    return gaps_allowed >= 0;
}

static bool blocks_are_pieces(const dn_blocks *blocks, dn_length_range lengths)
{
    if (!blocks->type || lengths.shortest == 0)
        return false;
    if (blocks->count == 1)
        return true;
    return blocks->type->compiled.sweep.loop.body ? !is_short(blocks) : !mostly_touch(blocks);
}

static bool adopt_blocks(dn_type *type, dn_length_range lengths)
{
    const dn_blocks *blocks = &type->blocks;
    const dn_sweep *sweep = &blocks->type->compiled.sweep;
    dn_count count = blocks->count, item = blocks->type->size;
    dn_loop loop = simplest(sweep->loop, lengths.longest * item);
    dn_layout *layout = &type->compiled.whole;
    *layout = (dn_layout){.count = count,
                          .places = blocks->displacements,
                          .origin = sweep->displacement,
                          .unit = blocks->unit,
                          .loop = loop,
                          .runs = dn_loop_is_solid(&loop) ? count : runs_in(&loop, type->size),
                          .depth = depth_around(&loop)};
    if (lengths.shortest == lengths.longest) {
        layout->common_size = lengths.longest * item;
        return true;
    }
    dn_count *starts = reallocarray(NULL, (size_t)count + 1, sizeof *starts);
    if (!starts)
        return false;
    layout->starts = type->compiled.arrays = starts;
    starts[0] = 0;
    for (dn_count i = 0, bytes = 0; i < count; i++)
        starts[i + 1] = bytes += blocks->lengths[i] * item;
    return true;
}

/* ---- Lists that are written anew ---- */

typedef struct {
    dn_layout layout;
    dn_count *places, *starts;
    dn_count capacity;
    dn_count copies_left;
    bool out_of_memory;
} builder;

/* Most lists run one loop throughout, so they get an array of loops only when a second one turns up. */
DN_INLINE void set_loop(builder *builder, dn_loop loop)
{
    dn_layout *layout = &builder->layout;
    if (layout->count == 0)
        layout->loop = loop;
    if (!layout->loops && !same_loop(&loop, &layout->loop) && !builder->out_of_memory) {
        layout->loops = reallocarray(NULL, (size_t)builder->capacity, sizeof(dn_loop));
        builder->out_of_memory = !layout->loops;
        for (dn_count i = 0; layout->loops && i < layout->count; i++)
            layout->loops[i] = layout->loop;
    }
    if (layout->loops)
        layout->loops[layout->count] = loop;
}

DN_INLINE void append_piece(builder *builder, dn_count displacement, dn_loop loop, dn_count bytes)
{
    dn_layout *layout = &builder->layout;
    dn_count *end = &builder->starts[layout->count], last = layout->count - 1;
    loop = simplest(loop, bytes);
    if (last >= 0 && dn_loop_is_solid(&loop) && dn_loop_is_solid(dn_layout_loop(layout, last)) &&
        builder->places[last] + (end[0] - end[-1]) == displacement) {
        end[0] += bytes;
        return;
    }
    set_loop(builder, loop);
    builder->places[layout->count++] = displacement;
    end[1] = end[0] + bytes;
    layout->runs += runs_in(&loop, bytes);
    layout->depth = dn_max(layout->depth, depth_around(&loop));
}

static void append_block(builder *builder, dn_block block)
{
    const dn_sweep *sweep = &block.type->compiled.sweep;
    const dn_layout *body = sweep->loop.body;
    dn_count displacement = block.displacement + sweep->displacement;
    dn_count bytes = block.length * block.type->size;
    if (bytes == 0)
        return;
    if (!body || bytes > sweep->loop.size || body->count > builder->copies_left) {
        append_piece(builder, displacement, sweep->loop, bytes);
        return;
    }
    builder->copies_left -= body->count;
    for (dn_count i = 0; i < body->count; i++)
        append_piece(builder, displacement + dn_layout_displacement(body, i), *dn_layout_loop(body, i),
                     dn_layout_start(body, i + 1) - dn_layout_start(body, i));
}

static void note_common_size(dn_layout *layout)
{
    const dn_count *starts = layout->starts;
    for (dn_count i = 1; i < layout->count; i++)
        if (starts[i + 1] - starts[i] != starts[1])
            return;
    layout->common_size = starts[1];
    layout->starts = NULL;
}

static bool rewrite_blocks(dn_type *type)
{
    const dn_blocks *blocks = &type->blocks;
    dn_count copies = is_short(blocks) && type->depth > 1 ? COPIED_PIECES : 0;
    dn_count capacity = blocks->count + copies;
    dn_count *arrays = type->compiled.arrays = reallocarray(NULL, 2 * (size_t)capacity + 1, sizeof *arrays);
    if (!arrays)
        return false;
    builder builder = {.layout = {.places = arrays, .unit = 1, .starts = arrays + capacity},
                       .places = arrays,
                       .starts = arrays + capacity,
                       .capacity = capacity,
                       .copies_left = copies};
    builder.starts[0] = 0;
    for (dn_count i = 0; i < blocks->count && !builder.out_of_memory; i++)
        append_block(&builder, dn_block_at(blocks, i));
    type->compiled.whole = builder.layout;
    note_common_size(&type->compiled.whole);
    return !builder.out_of_memory;
}

/* ---- Any type ---- */

/* Whether the pieces are alike and evenly spaced, and so a vector after all. */
static bool is_regular(const dn_layout *layout, dn_count *stride)
{
    if (layout->starts || layout->loops)
        return false;
    dn_count common = 0;
    for (dn_count i = 1; i < layout->count; i++) {
        dn_count step;
        if (__builtin_sub_overflow(layout->places[i], layout->places[i - 1], &step) ||
            (i > 1 && step != common))
            return false;
        common = step;
    }
    return !__builtin_mul_overflow(common, layout->unit, stride);
}

static int compile_list(dn_type *type, dn_length_range lengths)
{
    if (!(blocks_are_pieces(&type->blocks, lengths) ? adopt_blocks(type, lengths) : rewrite_blocks(type)))
        return dn_error(MPI_ERR_NO_MEM, "no memory for a datatype of %" PRId64 " blocks", type->blocks.count);

    dn_compiled *compiled = &type->compiled;
    const dn_layout *list = &compiled->whole;
    dn_count stride;
    if (is_regular(list, &stride)) {
        compile_vector(compiled, (dn_sweep){dn_layout_displacement(list, 0), list->loop}, list->common_size,
                       stride, type->size);
        free(compiled->arrays);
        compiled->arrays = NULL;
    }
    return MPI_SUCCESS;
}

int dn_layout_compile(dn_type *type, dn_length_range lengths)
{
    const dn_blocks *blocks = &type->blocks;
    dn_compiled *compiled = &type->compiled;
    compiled->sweep = (dn_sweep){0, solid};
    if (type->size > 0 && blocks->count > 0) {
        if (blocks->displacements)
            dn_try(compile_list(type, lengths));
        else
            compile_vector(compiled, blocks->type->compiled.sweep, blocks->length * blocks->type->size,
                           blocks->unit, type->size);
        compiled->sweep = repeat(&compiled->whole, type->extent);
    }
    type->contiguous = dn_loop_is_solid(&compiled->sweep.loop);
    return MPI_SUCCESS;
}

void dn_layout_discard(dn_compiled *compiled)
{
    free(compiled->arrays);
    free(compiled->whole.loops);
}
