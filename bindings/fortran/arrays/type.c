/* Lays a datatype over an array section, so that MPI moves the data from where it lies. */

#include "arrays/section.h"

#include "base/error.h"
#include "base/handle.h"
#include "base/memory.h"
#include "datatype/buffer.h"
#include "datatype/construct.h"

/* The arguments of a struct constructor, and the types that were made for it. */
static const dn_dialect large = {.large = true};

typedef struct {
    dn_count count, room;
    dn_count *lengths, *displacements;
    dn_type **types;
    dn_type *made[FORTRAN_MAX_RANK + 1];
    int made_count;
} block_list;

static void append(block_list *list, dn_count length, dn_count displacement, dn_type *type)
{
    if (list->count == list->room) {
        list->room = 2 * list->room + FORTRAN_MAX_RANK;
        list->lengths = dn_reallocate(list->lengths, (size_t)list->room * sizeof *list->lengths);
        list->displacements = dn_reallocate(list->displacements, (size_t)list->room * sizeof(dn_count));
        list->types = dn_reallocate(list->types, (size_t)list->room * sizeof *list->types);
    }
    list->lengths[list->count] = length;
    list->displacements[list->count] = displacement;
    list->types[list->count++] = type;
}

/* Whether every run holds a whole number of the type's items. */
static bool tiles_runs(const fortran_section *section, const dn_type *type)
{
    return type->extent > 0 && section->run_length % type->extent == 0 && type->true_lower_bound >= 0 &&
           type->true_lower_bound + type->true_extent <= type->extent;
}

/* For items that tile the runs: some whole planes, then some whole rows of the next plane, and so on. The
 * list's length follows the section's rank, not its size. */
static int append_slabs(block_list *list, const fortran_section *section, dn_count count, dn_type *type)
{
    dn_count items[FORTRAN_MAX_RANK + 1] = {section->run_length / type->extent}, done = 0;
    dn_type *slabs[FORTRAN_MAX_RANK];

    /* Slab i is one turn of loop i, with the loop's stride as its extent. */
    for (int i = 0; i < section->depth; i++) {
        dn_type *turn = NULL;
        dn_try(i == 0 ? dn_type_contiguous(large, items[0], type, &turn)
                      : dn_type_contiguous(large, section->loops[i - 1].count, slabs[i - 1], &turn));
        int code = dn_type_resized(true, 0, section->loops[i].stride, turn, &slabs[i]);
        dn_type_release(turn);
        dn_try(code);
        list->made[list->made_count++] = slabs[i];
        items[i + 1] = items[i] * section->loops[i].count;
    }
    for (int i = section->depth - 1; i >= 0; i--) {
        dn_count whole = (count - done) / items[i];
        if (whole > 0)
            append(list, whole, fortran_section_place(section, done * type->extent), slabs[i]);
        done += whole * items[i];
    }
    if (done < count)
        append(list, count - done, fortran_section_place(section, done * type->extent), type);
    return MPI_SUCCESS;
}

/* A block whose first item is being taken apart. */
typedef struct {
    dn_block block;
    dn_count parts_taken;
} level;

static void drop_items(level *from, dn_count count)
{
    from->block.length -= count;
    from->block.displacement += count * from->block.type->extent;
    from->parts_taken = 0;
}

/* The parts of a predefined type are its bytes. */
static dn_block take_part(level *from)
{
    const dn_type *type = from->block.type;
    dn_block part = type->blocks.count == 0 ? (dn_block){type->size, 0, dn_byte_type()}
                                            : dn_block_at(&type->blocks, from->parts_taken);

    part.displacement += from->block.displacement;
    if (++from->parts_taken >= type->blocks.count)
        drop_items(from, 1);
    return part;
}

/* For any block: an item that lies in one run is kept whole, and any other is taken apart. */
static void append_pieces(block_list *list, const fortran_section *section, dn_block whole)
{
    /* Besides one for each constructor: a pair, its part, and that part's bytes. */
    level *levels = dn_new(level, whole.type->depth + 3);

    levels[0].block = whole;
    for (int open = 1; open > 0;) {
        level *top = &levels[open - 1];
        dn_type *type = top->block.type;
        if (top->block.length == 0 || type->size == 0) {
            open--;
            continue;
        }
        dn_count first_byte = top->block.displacement + type->true_lower_bound;
        dn_count spare = section->run_length - first_byte % section->run_length - type->true_extent;
        if (spare < 0) {
            levels[open++] = (level){take_part(top), 0};
            continue;
        }
        dn_count taken = type->extent > 0 ? dn_min(top->block.length, 1 + spare / type->extent) : 1;
        append(list, taken, fortran_section_place(section, first_byte) - type->true_lower_bound, type);
        drop_items(top, taken);
    }
    free(levels);
}

static int make_type(const fortran_section *section, const dn_type *packed, dn_type **result)
{
    dn_count count = packed->recipe.numbers[0], low = packed->true_lower_bound;
    dn_type *item = packed->recipe.types[0];

    if (packed->size > 0 && (low < 0 || low + packed->true_extent > section->size))
        return dn_error(MPI_ERR_BUFFER, "the data covers bytes %lld to %lld, but the array section has %lld",
                        (long long)low, (long long)(low + packed->true_extent), (long long)section->size);

    block_list list = {0};
    int code = MPI_SUCCESS;
    if (tiles_runs(section, item))
        code = append_slabs(&list, section, count, item);
    else
        append_pieces(&list, section, (dn_block){count, 0, item});
    if (code == MPI_SUCCESS)
        code = dn_type_struct(large, list.count, dn_integers_of(list.lengths),
                              dn_integers_of(list.displacements), list.types, result);

    for (int i = 0; i < list.made_count; i++)
        dn_type_release(list.made[i]);
    free(list.lengths);
    free(list.displacements);
    free(list.types);
    return code;
}

bool fortran_section_type(const fortran_section *section, int packed_type, int *result)
{
    dn_type *made = NULL;

    if (make_type(section, dn_handle_find((dn_handle)packed_type, DN_KIND_TYPE), &made) != MPI_SUCCESS)
        return false;
    dn_type_commit(made);
    *result = (int)dn_handle_publish(&made->object, DN_KIND_TYPE);
    return true;
}

dn_buffer fortran_section_on_device(const fortran_section *section)
{
    dn_buffer whole = {section->base, 1, .device = dn_buffer_at(section->base, 1, dn_byte_type()).device};
    dn_type *packed = NULL;

    if (!whole.device)
        return (dn_buffer){0};
    if (dn_type_contiguous(large, section->size, dn_byte_type(), &packed) != MPI_SUCCESS ||
        make_type(section, packed, &whole.type) != MPI_SUCCESS)
        dn_fatal("%s", dn_error_detail());
    dn_type_release(packed);
    return whole;
}
