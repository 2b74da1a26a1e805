/* datatype/device/kernel.c: packing on the device, with a thread for each word of the packed form.
 *
 * The type's layout (layout.h) is copied to the device as a table. A thread finds its word in memory by going
 * down from the outermost loop: a division gives the unit, and a binary search the piece of that unit. */
#include <pthread.h>
#include <string.h>

#include "base/map.h"
#include "base/memory.h"
#include "datatype/device/device.h"
#include "memory/device/pool.h"

/* A dn_loop with its body. The first lies at the table's start, and the places are offsets from there. */
typedef struct {
    uint64_t size, stride;
    uint64_t piece_count; /* 0 without a body */
    uint64_t pieces, loops;
    uint64_t loop_step; /* from one piece's loop to the next one's: 0 if they are all the same */
} table_loop;

typedef struct {
    dn_count displacement;
    dn_count end; /* packed bytes in this piece and all before it */
} table_piece;

enum { WIDEST_WORD = 16 };

/* clang-format off */
#define MOVE_WORD(width, type, value)                       \
    "setp.eq.u64 p, width, " #width ";\n"                   \
    "@p ld.global." type " " value ", [from];\n"            \
    "@p st.global." type " [to], " value ";\n"              \
    "@p ret;\n"

static char *write_kernel(unsigned variant)
{
    (void)variant;
    return dn_format_text(
        DN_PTX_HEAD
        ".visible .entry run(.param .u64 threads, .param .u64 the_table, .param .u64 the_base,\n"
        "    .param .u64 the_packed, .param .u64 the_offset, .param .u64 the_width, .param .u64 packing)\n"
        "{\n"
        ".reg .pred p;\n"
        ".reg .u64 i, x, y, table, loop, pieces, low, high, middle, at, address, packed, width, from, to;\n"
        DN_PTX_FIND_THREAD
        "ld.param.u64 table, [the_table];\n"
        "ld.param.u64 address, [the_base];\n"
        "ld.param.u64 packed, [the_packed];\n"
        "ld.param.u64 at, [the_offset];\n"
        "ld.param.u64 width, [the_width];\n"
        "mad.lo.u64 packed, i, width, packed;\n"
        "mad.lo.u64 at, i, width, at;\n"
        "mov.u64 loop, table;\n"

        /* The word is `at` packed bytes into `loop`, which starts at `address`. */
        "FIND_UNIT:\n"
        "ld.global.u64 x, [loop];\n"
        "div.u64 y, at, x;\n"
        "mul.lo.u64 x, y, x;\n"
        "sub.u64 at, at, x;\n"
        "ld.global.u64 x, [loop+8];\n"
        "mad.lo.u64 address, y, x, address;\n"
        "ld.global.u64 high, [loop+16];\n"
        "setp.eq.u64 p, high, 0;\n"
        "@p bra MOVE;\n"
        "ld.global.u64 pieces, [loop+24];\n"
        "add.u64 pieces, pieces, table;\n"
        "mov.u64 low, 0;\n"
        "sub.u64 high, high, 1;\n"

        /* The first piece that ends after `at` is one of `low` to `high`. */
        "FIND_PIECE:\n"
        "setp.eq.u64 p, low, high;\n"
        "@p bra ENTER_PIECE;\n"
        "add.u64 middle, low, high;\n"
        "shr.u64 middle, middle, 1;\n"
        "mad.lo.u64 x, middle, 16, pieces;\n"
        "ld.global.u64 x, [x+8];\n"
        "setp.gt.u64 p, x, at;\n"
        "@p mov.u64 high, middle;\n"
        "@!p add.u64 low, middle, 1;\n"
        "bra FIND_PIECE;\n"

        "ENTER_PIECE:\n"
        "mad.lo.u64 pieces, low, 16, pieces;\n"
        "ld.global.u64 x, [pieces];\n"
        "add.u64 address, address, x;\n"
        "setp.gt.u64 p, low, 0;\n"
        "@p ld.global.u64 x, [pieces+-8];\n"
        "@p sub.u64 at, at, x;\n"
        "ld.global.u64 x, [loop+32];\n"
        "ld.global.u64 y, [loop+40];\n"
        "mad.lo.u64 x, low, y, x;\n"
        "add.u64 loop, table, x;\n"
        "bra FIND_UNIT;\n"

        "MOVE:\n"
        "add.u64 address, address, at;\n"
        "ld.param.u64 x, [packing];\n"
        "setp.ne.u64 p, x, 0;\n"
        "selp.u64 from, address, packed, p;\n"
        "selp.u64 to, packed, address, p;\n"
        MOVE_WORD(16, "v2.u64", "{x, y}")
        MOVE_WORD(8, "u64", "x")
        MOVE_WORD(4, "u32", "x")
        MOVE_WORD(2, "u16", "x")
        MOVE_WORD(1, "u8", "x")
        "ret;\n"
        "}\n");
}
/* clang-format on */

/* ---- The table ---- */

/* A layout has one place in the table, however many loops run it. */
typedef struct {
    dn_map_entry entry;
    dn_list_link link;
    const dn_layout *layout;
    size_t pieces, loops;
} placed_layout;

typedef struct {
    char *bytes;
    size_t size, capacity;
    dn_map places;
    dn_list layouts;
    uint64_t all_offsets; /* ORed together, so that the lowest bit is the widest word that fits them all */
} table;

static size_t extend(table *self, size_t bytes)
{
    self->size += bytes;
    if (self->size > self->capacity)
        self->bytes = dn_reallocate(self->bytes, self->capacity = 2 * self->size);
    return self->size - bytes;
}

static dn_count loop_count(const dn_layout *layout)
{
    return layout->loops ? layout->count : 1;
}

static const placed_layout *place_layout(table *self, const dn_layout *layout)
{
    dn_map_entry *entry = dn_map_find(&self->places, (uintptr_t)layout);
    if (entry)
        return dn_container_of(entry, placed_layout, entry);
    placed_layout *placed = dn_new(placed_layout, 1);
    placed->layout = layout;
    placed->pieces = extend(self, (size_t)layout->count * sizeof(table_piece));
    placed->loops = extend(self, (size_t)loop_count(layout) * sizeof(table_loop));
    dn_map_add(&self->places, &placed->entry, (uintptr_t)layout);
    dn_list_append(&self->layouts, &placed->link);
    return placed;
}

static void write_loop(table *self, size_t place, const dn_loop *loop)
{
    table_loop written = {(uint64_t)loop->size, (uint64_t)loop->stride};
    if (!dn_loop_is_solid(loop))
        self->all_offsets |= written.size | written.stride;
    if (loop->body) {
        const placed_layout *body = place_layout(self, loop->body);
        written.piece_count = (uint64_t)loop->body->count;
        written.pieces = body->pieces;
        written.loops = body->loops;
        written.loop_step = loop->body->loops ? sizeof written : 0;
    }
    memcpy(self->bytes + place, &written, sizeof written);
}

/* Its loops may add further layouts to the list. */
static void write_layout(table *self, const placed_layout *placed)
{
    const dn_layout *layout = placed->layout;
    for (dn_count i = 0; i < layout->count; i++) {
        table_piece piece = {dn_layout_displacement(layout, i), dn_layout_start(layout, i + 1)};
        memcpy(self->bytes + placed->pieces + (size_t)i * sizeof piece, &piece, sizeof piece);
        self->all_offsets |= (uint64_t)(piece.displacement | piece.end);
    }
    for (dn_count i = 0; i < loop_count(layout); i++)
        write_loop(self, placed->loops + (size_t)i * sizeof(table_loop), dn_layout_loop(layout, i));
}

static table table_of(const dn_type *type)
{
    table self = {0};
    write_loop(&self, extend(&self, sizeof(table_loop)), &type->compiled.sweep.loop);
    for (dn_list_link *link = self.layouts.first; link; link = link->next)
        write_layout(&self, dn_container_of(link, placed_layout, link));
    dn_map_clear(&self.places);
    dn_list_each (link, &self.layouts)
        free(dn_container_of(link, placed_layout, link));
    return self;
}

/* ---- A type's tables, one for each device that has used it ---- */

typedef struct dn_device_layout {
    struct dn_device_layout *older;
    dn_device_block *table;
    uint64_t all_offsets;
} device_layout;

static device_layout *upload(dn_type *type, dn_device *device)
{
    table made = table_of(type);
    dn_device_block *block = dn_device_block_insist(device, DN_DEVICE_MEMORY, made.size);
    if (block) {
        dn_device_copy(device, block->start, made.bytes, made.size);
        dn_device_finish(device);
        type->device_layouts = dn_duplicate(&(device_layout){type->device_layouts, block, made.all_offsets},
                                            sizeof(device_layout));
    }
    free(made.bytes);
    return block ? type->device_layouts : NULL;
}

static const device_layout *layout_on(dn_type *type, dn_device *device)
{
    static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
    pthread_mutex_lock(&mutex);
    const device_layout *layout = type->device_layouts;
    while (layout && layout->table->device != device)
        layout = layout->older;
    if (!layout)
        layout = upload(type, device);
    pthread_mutex_unlock(&mutex);
    return layout;
}

void dn_device_layouts_discard(dn_type *type)
{
    for (device_layout *layout = type->device_layouts, *older; layout; layout = older) {
        older = layout->older;
        dn_device_block_give(layout->table);
        free(layout);
    }
}

bool dn_layout_kernel_launch(const dn_buffer *buffer, size_t offset, void *packed, size_t bytes, bool packing)
{
    dn_device_kernel *kernel = dn_device_find_kernel(buffer->device, write_kernel, 0);
    const device_layout *layout = kernel ? layout_on(buffer->type, buffer->device) : NULL;
    if (!layout)
        return false;
    uint64_t base = (uintptr_t)dn_displace(buffer->base, buffer->type->compiled.sweep.displacement);
    uint64_t all_offsets = layout->all_offsets | base | (uintptr_t)packed | offset | bytes | WIDEST_WORD;
    uint64_t width = all_offsets & -all_offsets;
    uint64_t arguments[DN_MOST_KERNEL_ARGUMENTS] = {
        bytes / width, (uintptr_t)layout->table->start, base, (uintptr_t)packed, offset, width, packing};
    dn_device_launch(buffer->device, kernel, arguments);
    return true;
}
