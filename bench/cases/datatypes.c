/* Derived datatypes. AMOUNT is about the bytes that a type selects. */
#include <stddef.h>
#include <stdlib.h>
#include <string.h>

#include "harness.h"

/* A type, and beside it which bytes it selects. Its first and last word must be among those. */
typedef struct {
    MPI_Datatype type;
    long span; /* in words */
    bool *is_selected;
} layout;

static layout new_layout(long span)
{
    return (layout){.span = span, .is_selected = calloc(span, sizeof(double))};
}

static void select_bytes(layout *selection, long first, long count)
{
    memset(selection->is_selected + first, true, count);
}

static void select_words(layout *selection, long first, long count)
{
    select_bytes(selection, first * sizeof(double), count * sizeof(double));
}

/* Times what moves the selected bytes from `out` to `in`, and frees the layout. */
static void time_moving(layout selection, void move(MPI_Datatype))
{
    long bytes = selection.span * sizeof(double), last = selection.span - 1;
    MPI_Type_commit(&selection.type);
    make_room(selection.span);
    unsigned char *sent = (unsigned char *)out, *received = (unsigned char *)in;
    for (long i = 0; i < bytes; i++) {
        sent[i] = 1 + i % 251;
        received[i] = 0;
    }
    while (timing()) {
        out[0] = out[last] = step;
        move(selection.type);
        REQUIRE(in[0] == step && in[last] == step);
        for (long i = 0; is_first_step && i < bytes; i++)
            REQUIRE(received[i] == (selection.is_selected[i] ? sent[i] : 0));
    }
    MPI_Type_free(&selection.type);
    free(selection.is_selected);
}

static void exchange(MPI_Datatype type)
{
    MPI_Sendrecv(out, 1, type, right, 0, in, 1, type, left, 0, WORLD, MPI_STATUS_IGNORE);
}

static layout every_second_word(void)
{
    layout selection = new_layout(2L * words - 1);
    MPI_Type_vector(words, 1, 2, MPI_DOUBLE, &selection.type);
    for (long i = 0; i < words; i++)
        select_words(&selection, 2 * i, 1);
    return selection;
}

static int square_root(int number)
{
    int root = 1;
    while ((root + 1) * (root + 1) <= number)
        root++;
    return root;
}

/* Single words, 1 to 8 apart, as in the halo of an unstructured mesh. */
static int *uneven_places(void)
{
    int *places = calloc(words, sizeof *places);
    unsigned seed = 1;
    for (int i = 1; i < words; i++)
        places[i] = places[i - 1] + 1 + rand_r(&seed) % 8;
    return places;
}

static layout uneven_words(void)
{
    int *places = uneven_places();
    layout selection = new_layout(places[words - 1] + 1);
    MPI_Type_create_indexed_block(words, 1, places, MPI_DOUBLE, &selection.type);
    for (int i = 0; i < words; i++)
        select_words(&selection, places[i], 1);
    free(places);
    return selection;
}

/* ---- Exchanges ---- */

CASE(type_strided)
{
    time_moving(every_second_word(), exchange);
}

CASE(type_indexed)
{
    time_moving(uneven_words(), exchange);
}

/* Two layers of a cube with a halo, on the side on which they are least contiguous. */
CASE(type_face)
{
    int side = square_root(words / 2), padded = side + 4;
    layout selection = new_layout(((side - 1L) * padded + side - 1) * padded + 2);
    MPI_Type_create_subarray(3, (int[]){padded, padded, padded}, (int[]){side, side, 2}, (int[]){0, 0, 0},
                             MPI_ORDER_C, MPI_DOUBLE, &selection.type);
    for (long x = 0; x < side; x++)
        for (long y = 0; y < side; y++)
            select_words(&selection, (x * padded + y) * padded, 2);
    time_moving(selection, exchange);
}

/* Three fields of each struct in an array of AMOUNT bytes. */
CASE(type_particles)
{
    typedef struct {
        double position[3], charge;
        int kind;
        double energy[2], mass;
    } particle;
    int count = (amount + sizeof(particle) - 1) / sizeof(particle), lengths[] = {3, 1, 1};
    int sizes[] = {3 * sizeof(double), sizeof(int), sizeof(double)};
    MPI_Aint fields[] = {offsetof(particle, position), offsetof(particle, kind), offsetof(particle, mass)};
    MPI_Datatype one;
    layout selection = new_layout(count * sizeof(particle) / sizeof(double));
    MPI_Type_create_struct(3, lengths, fields, (MPI_Datatype[]){MPI_DOUBLE, MPI_INT, MPI_DOUBLE}, &one);
    MPI_Type_contiguous(count, one, &selection.type);
    MPI_Type_free(&one);
    for (long i = 0; i < count; i++)
        for (int field = 0; field < 3; field++)
            select_bytes(&selection, i * sizeof(particle) + fields[field], sizes[field]);
    time_moving(selection, exchange);
}

/* A square matrix is sent by rows, and received by columns. */
CASE(type_transpose)
{
    int side = square_root(words);
    MPI_Datatype spread, column;
    MPI_Type_vector(side, 1, side, MPI_DOUBLE, &spread);
    MPI_Type_create_resized(spread, 0, sizeof(double), &column);
    MPI_Type_commit(&column);
    while (timing()) {
        fill(out, step);
        MPI_Sendrecv(out, side * side, MPI_DOUBLE, right, 0, in, side, column, left, 0, WORLD,
                     MPI_STATUS_IGNORE);
        for (long i = 0; i < (is_first_step ? side * side : 1); i++)
            REQUIRE(in[i % side * side + i / side] == pattern(step, i));
    }
    MPI_Type_free(&column);
    MPI_Type_free(&spread);
}

/* ---- Packing ---- */

static void *packed;

static void pack_and_unpack(MPI_Datatype type)
{
    MPI_Pack(out, 1, type, packed, words * sizeof(double), &(int){0}, WORLD);
    MPI_Unpack(packed, words * sizeof(double), &(int){0}, in, 1, type, WORLD);
}

/* Every second word is packed and unpacked. */
CASE(pack_strided)
{
    packed = calloc(words, sizeof(double));
    time_moving(every_second_word(), pack_and_unpack);
    free(packed);
}

/* One word is packed and unpacked, with calls of its own. */
CASE(pack_words)
{
    int room = words * sizeof(double);
    packed = malloc(room);
    operations = words;
    while (timing()) {
        fill(out, step);
        for (int i = 0, position = 0; i < words; i++)
            MPI_Pack(&out[i], 1, MPI_DOUBLE, packed, room, &position, WORLD);
        for (int i = 0, position = 0; i < words; i++)
            MPI_Unpack(packed, room, &position, &in[i], 1, MPI_DOUBLE, WORLD);
        REQUIRE(holds(in, step));
    }
    free(packed);
}

/* ---- Making, committing and freeing ---- */

static void commit_and_free(MPI_Datatype type)
{
    int bytes;
    MPI_Type_commit(&type);
    MPI_Type_size(type, &bytes);
    REQUIRE(bytes == words * (int)sizeof(double));
    MPI_Type_free(&type);
}

CASE(commit_indexed)
{
    int *places = uneven_places();
    while (timing()) {
        MPI_Datatype type;
        MPI_Type_create_indexed_block(words, 1, places, MPI_DOUBLE, &type);
        commit_and_free(type);
    }
    free(places);
}

CASE(commit_subarray)
{
    while (timing()) {
        MPI_Datatype type;
        MPI_Type_create_subarray(2, (int[]){words + 2, 10}, (int[]){words, 1}, (int[]){1, 1}, MPI_ORDER_C,
                                 MPI_DOUBLE, &type);
        commit_and_free(type);
    }
}
