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
    dn_count low = 0, high = layout->count - 1;
    while (low < high) {
        dn_count middle = low + (high - low) / 2;
        if (layout->pieces[middle].end > offset)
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

static dn_layout single(dn_piece *piece, dn_sweep sweep, dn_count bytes)
{
    dn_loop loop = simplest(sweep.loop, bytes);
    *piece = (dn_piece){sweep.displacement, bytes};
    return (dn_layout){.count = 1,
                       .pieces = piece,
                       .loop = loop,
                       .runs = runs_in(&loop, bytes),
                       .depth = depth_around(&loop)};
}

/* Any number of copies of a layout, `stride` apart. It adds a level only when it cannot reuse one. */
static dn_sweep repeat(const dn_layout *layout, dn_count stride)
{
    dn_count bytes = layout->pieces[layout->count - 1].end;
    if (layout->count == 1) {
        dn_count displacement = layout->pieces[0].displacement, span;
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
static void compile_vector(dn_compiled *compiled, dn_sweep sweep, dn_count block_bytes, dn_count stride,
                           dn_count bytes)
{
    if (block_bytes < bytes) {
        compiled->block = single(&compiled->block_piece, sweep, block_bytes);
        sweep = repeat(&compiled->block, stride);
    }
    compiled->whole = single(&compiled->only_piece, sweep, bytes);
}

typedef struct {
    dn_layout layout;
    dn_count capacity;
    dn_count copies_left;
    bool out_of_memory;
} builder;

/* Most lists run one loop throughout, so they get an array of loops only when a second one turns up. */
static void set_loop(builder *builder, dn_loop loop)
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

static void append_piece(builder *builder, dn_count displacement, dn_loop loop, dn_count bytes)
{
    dn_layout *layout = &builder->layout;
    dn_count start = dn_layout_start(layout, layout->count);
    loop = simplest(loop, bytes);
    if (layout->count > 0 && dn_loop_is_solid(&loop)) {
        dn_count last = layout->count - 1;
        if (dn_loop_is_solid(dn_layout_loop(layout, last)) &&
            layout->pieces[last].displacement + (start - dn_layout_start(layout, last)) == displacement) {
            layout->pieces[last].end += bytes;
            return;
        }
    }
    set_loop(builder, loop);
    layout->pieces[layout->count++] = (dn_piece){displacement, start + bytes};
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
        append_piece(builder, displacement + body->pieces[i].displacement, *dn_layout_loop(body, i),
                     body->pieces[i].end - dn_layout_start(body, i));
}

static dn_count common_size(const dn_layout *layout)
{
    const dn_piece *pieces = layout->pieces;
    for (dn_count i = 1; i < layout->count; i++)
        if (pieces[i].end - pieces[i - 1].end != pieces[0].end)
            return 0;
    return pieces[0].end;
}

/* Whether the pieces are alike and evenly spaced, and so a vector after all. */
static bool is_regular(const dn_layout *layout, dn_count *stride)
{
    const dn_piece *pieces = layout->pieces;
    *stride = 0;
    for (dn_count i = 1; i < layout->count; i++) {
        dn_count step;
        if (__builtin_sub_overflow(pieces[i].displacement, pieces[i - 1].displacement, &step) ||
            (i > 1 && step != *stride))
            return false;
        *stride = step;
    }
    return layout->common_size > 0 && !layout->loops;
}

static int compile_list(dn_type *type)
{
    const dn_blocks *blocks = &type->blocks;
    /* Copying into some blocks of a long list would only make them differ from the rest. */
    dn_count copies = blocks->count < COPIED_PIECES ? COPIED_PIECES : 0;
    builder builder = {.capacity = blocks->count + copies, .copies_left = copies};
    dn_layout *layout = &builder.layout;
    layout->pieces = reallocarray(NULL, (size_t)builder.capacity, sizeof(dn_piece));
    builder.out_of_memory = !layout->pieces;
    for (dn_count i = 0; i < blocks->count && !builder.out_of_memory; i++)
        append_block(&builder, dn_block_at(blocks, i));

    type->compiled.whole = *layout;
    if (builder.out_of_memory)
        return dn_error(MPI_ERR_NO_MEM, "no memory for a datatype of %" PRId64 " blocks", blocks->count);

    dn_count stride;
    type->compiled.whole.common_size = common_size(layout);
    if (is_regular(&type->compiled.whole, &stride)) {
        dn_piece first = layout->pieces[0];
        dn_layout_discard(&type->compiled);
        compile_vector(&type->compiled, (dn_sweep){first.displacement, layout->loop}, first.end, stride,
                       type->size);
    }
    return MPI_SUCCESS;
}

int dn_layout_compile(dn_type *type)
{
    const dn_blocks *blocks = &type->blocks;
    dn_compiled *compiled = &type->compiled;
    compiled->sweep = (dn_sweep){0, solid};
    if (type->size > 0 && blocks->count > 0) {
        if (blocks->displacements)
            dn_try(compile_list(type));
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
    if (compiled->whole.pieces != &compiled->only_piece)
        free(compiled->whole.pieces);
    free(compiled->whole.loops);
}
