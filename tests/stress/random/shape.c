/* Random nests of datatype constructors. */
#include "stress.h"

enum { DEEPEST = 3, MOST_BLOCKS = 6, MOST_INTEGERS = 1 << 14 };

shape shape_of_integer(int width)
{
    MPI_Datatype types[] = {[1] = MPI_UINT8_T, [2] = MPI_UINT16_T, [4] = MPI_UINT32_T, [8] = MPI_UINT64_T};
    shape result = {types[width], width, width, 0, width, allocate(sizeof(run)), 1, false};
    result.runs[0] = (run){0, width};
    return result;
}

void shape_free_type(shape *shape)
{
    if (shape->is_derived)
        MPI_Type_free(&shape->type);
    shape->is_derived = false;
}

void shape_free(shape *shape)
{
    shape_free_type(shape);
    free(shape->runs);
}

static int divisor_of(random_state *random, int number, int most)
{
    int divisor = random_between(random, 1, one_in(random, 2) && most > 8 ? 8 : most);
    while (number % divisor != 0)
        divisor--;
    return divisor;
}

static void add_run(shape *whole, run next)
{
    run *last = whole->run_count > 0 ? &whole->runs[whole->run_count - 1] : NULL;
    if (last && last->offset + (MPI_Aint)last->size == next.offset)
        last->size += next.size;
    else
        whole->runs[whole->run_count++] = next;
}

/* Adds consecutive copies of a part to the model. */
static void place(shape *whole, const shape *part, MPI_Aint displacement, int copies)
{
    if (copies == 0)
        return;
    MPI_Aint low = displacement + part->low, high = low + copies * part->extent;
    if (whole->size > 0) {
        high = high > whole->low + whole->extent ? high : whole->low + whole->extent;
        low = low < whole->low ? low : whole->low;
    }
    whole->low = low;
    whole->extent = high - low;
    whole->size += copies * part->size;
    for (int copy = 0; copy < copies; copy++, displacement += part->extent)
        for (int i = 0; i < part->run_count; i++)
            add_run(whole, (run){displacement + part->runs[i].offset, part->runs[i].size});
}

static void make_contiguous(random_state *random, shape *whole, const shape *part, int copies)
{
    (void)random;
    MPI_Type_contiguous(copies, part->type, &whole->type);
    place(whole, part, 0, copies);
}

static void make_vector(random_state *random, shape *whole, const shape *part, int copies)
{
    int length = divisor_of(random, copies, copies), blocks = copies / length;
    int stride = (length + random_between(random, 0, 2)) * (one_in(random, 5) ? -1 : 1);
    if (one_in(random, 2))
        MPI_Type_vector(blocks, length, stride, part->type, &whole->type);
    else
        MPI_Type_create_hvector(blocks, length, stride * part->extent, part->type, &whole->type);
    for (int block = 0; block < blocks; block++)
        place(whole, part, block * stride * part->extent, length);
}

static void make_indexed(random_state *random, shape *whole, const shape *part, int copies)
{
    int blocks = random_between(random, 1, MOST_BLOCKS), lengths[MOST_BLOCKS], displacements[MOST_BLOCKS];
    for (int block = 0; block < blocks; block++) {
        lengths[block] = block == blocks - 1 ? copies : random_between(random, 0, copies);
        copies -= lengths[block];
    }
    scatter_blocks(random, blocks, lengths, displacements);
    MPI_Type_indexed(blocks, lengths, displacements, part->type, &whole->type);
    for (int block = 0; block < blocks; block++)
        place(whole, part, displacements[block] * part->extent, lengths[block]);
}

static void make_subarray(random_state *random, shape *whole, const shape *part, int copies)
{
    int columns = divisor_of(random, copies, copies), inner[] = {copies / columns, columns};
    int starts[] = {0, random_between(random, 0, 1)};
    int outer[] = {inner[0], columns + starts[1] + random_between(random, 0, 1)};
    MPI_Type_create_subarray(2, outer, inner, starts, MPI_ORDER_C, part->type, &whole->type);
    for (int row = 0; row < inner[0]; row++)
        place(whole, part, (row * outer[1] + starts[1]) * part->extent, columns);
    whole->low = part->low;
    whole->extent = outer[0] * outer[1] * part->extent;
}

static shape nest(random_state *random, int width, int integers, int depth);

static void make_struct(random_state *random, shape *whole, int integers, int depth)
{
    int first = random_between(random, 1, integers - 1);
    MPI_Datatype types[2], unpadded;
    MPI_Aint displacements[2];
    shape parts[2];
    for (int i = 0; i < 2; i++) {
        parts[i] = nest(random, whole->width, i == 0 ? first : integers - first, depth - 1);
        types[i] = parts[i].type;
        displacements[i] = whole->low + whole->extent - parts[i].low + whole->width * one_in(random, 2);
        place(whole, &parts[i], displacements[i], 1);
    }
    MPI_Type_create_struct(2, (int[]){1, 1}, displacements, types, &unpadded);
    whole->extent += whole->width * random_between(random, 0, 2);
    MPI_Type_create_resized(unpadded, whole->low, whole->extent, &whole->type);
    MPI_Type_free(&unpadded);
    shape_free(&parts[0]);
    shape_free(&parts[1]);
}

static shape nest(random_state *random, int width, int integers, int depth)
{
    static void (*const repeaters[])(random_state *, shape *, const shape *, int) = {
        make_contiguous, make_vector, make_vector, make_indexed, make_subarray};

    if (integers == 1 && (depth == 0 || !one_in(random, 4)))
        return shape_of_integer(width);

    shape whole = {.is_derived = true, .width = width, .runs = allocate(integers * sizeof(run))};
    if (depth > 0 && integers > 1 && one_in(random, 4)) {
        make_struct(random, &whole, integers, depth);
    } else {
        int each = depth > 0 ? divisor_of(random, integers, integers) : 1;
        shape part = nest(random, width, each, depth > 0 ? depth - 1 : 0);
        PICK(random, repeaters)(random, &whole, &part, integers / each);
        shape_free(&part);
    }

    MPI_Aint low, extent;
    MPI_Type_get_extent(whole.type, &low, &extent);
    REQUIRE_EQUAL(extent, whole.extent);
    return whole;
}

shape shape_dividing(random_state *random, int width, int integers)
{
    if (one_in(random, 2))
        return shape_of_integer(width);
    int most = integers == 0 ? 8 : integers < MOST_INTEGERS ? integers : MOST_INTEGERS;
    int each = one_in(random, 4) && integers == most ? most : divisor_of(random, integers, most);
    shape result = nest(random, width, each, random_between(random, 0, DEEPEST - 1));
    if (result.is_derived)
        MPI_Type_commit(&result.type);
    return result;
}
