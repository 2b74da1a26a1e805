/* ranks: 1 */
/* Every constructor, in both its forms, decodes to the arguments that it was given. */
#include "check.h"

typedef struct {
    int count;
    long long values[16];
} list;

#define LIST(...) ((list){sizeof((long long[]){__VA_ARGS__}) / sizeof(long long), {__VA_ARGS__}})
#define NONE ((list){0, {0}})

static MPI_Datatype type;

/* Checks `type`, whose parts are all MPI_INT, and frees it. */
static void expect(int combiner, list integers, list addresses, list large_counts, int parts)
{
    MPI_Count integer_count, address_count, large_count, type_count, got_large[16];
    int got_combiner, got_integers[16];
    MPI_Aint got_addresses[16];
    MPI_Datatype got_types[2];
    MPI_Type_get_envelope_c(type, &integer_count, &address_count, &large_count, &type_count, &got_combiner);
    CHECK_EQUAL(got_combiner, combiner);
    CHECK_EQUAL(integer_count, integers.count);
    CHECK_EQUAL(address_count, addresses.count);
    CHECK_EQUAL(large_count, large_counts.count);
    CHECK_EQUAL(type_count, parts);

    int small[4];
    if (large_count > 0) {
        CHECK_ERROR(MPI_Type_get_envelope(type, small, small + 1, small + 2, small + 3), MPI_ERR_TYPE);
        CHECK_ERROR(MPI_Type_get_contents(type, 16, 16, 2, got_integers, got_addresses, got_types),
                    MPI_ERR_TYPE);
        MPI_Type_get_contents_c(type, 16, 16, 16, 2, got_integers, got_addresses, got_large, got_types);
    } else {
        MPI_Type_get_contents(type, integers.count, addresses.count, parts, got_integers, got_addresses,
                              got_types);
    }
    for (int i = 0; i < integers.count; i++)
        CHECK_EQUAL(got_integers[i], integers.values[i]);
    for (int i = 0; i < addresses.count; i++)
        CHECK_EQUAL(got_addresses[i], addresses.values[i]);
    for (int i = 0; i < large_counts.count; i++)
        CHECK_EQUAL(got_large[i], large_counts.values[i]);
    for (int i = 0; i < parts; i++)
        CHECK_EQUAL(got_types[i], MPI_INT);
    MPI_Type_free(&type);
}

static const MPI_Datatype two_ints[] = {MPI_INT, MPI_INT};
static const int distributions[] = {MPI_DISTRIBUTE_BLOCK, MPI_DISTRIBUTE_CYCLIC};
static const int arguments[] = {MPI_DISTRIBUTE_DFLT_DARG, 2}, grid[] = {2, 3};

static void int_forms(void)
{
    int lengths[] = {2, 3}, places[] = {7, 1}, sizes[] = {10, 20};
    MPI_Aint addresses[] = {64, -16};
    MPI_Type_dup(MPI_INT, &type);
    expect(MPI_COMBINER_DUP, NONE, NONE, NONE, 1);
    MPI_Type_contiguous(5, MPI_INT, &type);
    expect(MPI_COMBINER_CONTIGUOUS, LIST(5), NONE, NONE, 1);
    MPI_Type_vector(2, 3, -4, MPI_INT, &type);
    expect(MPI_COMBINER_VECTOR, LIST(2, 3, -4), NONE, NONE, 1);
    MPI_Type_create_hvector(2, 3, 40, MPI_INT, &type);
    expect(MPI_COMBINER_HVECTOR, LIST(2, 3), LIST(40), NONE, 1);
    MPI_Type_indexed(2, lengths, places, MPI_INT, &type);
    expect(MPI_COMBINER_INDEXED, LIST(2, 2, 3, 7, 1), NONE, NONE, 1);
    MPI_Type_create_hindexed(2, lengths, addresses, MPI_INT, &type);
    expect(MPI_COMBINER_HINDEXED, LIST(2, 2, 3), LIST(64, -16), NONE, 1);
    MPI_Type_create_indexed_block(2, 4, places, MPI_INT, &type);
    expect(MPI_COMBINER_INDEXED_BLOCK, LIST(2, 4, 7, 1), NONE, NONE, 1);
    MPI_Type_create_hindexed_block(2, 4, addresses, MPI_INT, &type);
    expect(MPI_COMBINER_HINDEXED_BLOCK, LIST(2, 4), LIST(64, -16), NONE, 1);
    MPI_Type_create_struct(2, lengths, addresses, two_ints, &type);
    expect(MPI_COMBINER_STRUCT, LIST(2, 2, 3), LIST(64, -16), NONE, 2);
    MPI_Type_create_resized(MPI_INT, -4, 12, &type);
    expect(MPI_COMBINER_RESIZED, NONE, LIST(-4, 12), NONE, 1);
    MPI_Type_create_subarray(2, sizes, lengths, places, MPI_ORDER_C, MPI_INT, &type);
    expect(MPI_COMBINER_SUBARRAY, LIST(2, 10, 20, 2, 3, 7, 1, MPI_ORDER_C), NONE, NONE, 1);
    MPI_Type_create_darray(6, 4, 2, sizes, distributions, arguments, grid, MPI_ORDER_C, MPI_INT, &type);
    expect(MPI_COMBINER_DARRAY,
           LIST(6, 4, 2, 10, 20, distributions[0], distributions[1], arguments[0], 2, 2, 3, MPI_ORDER_C),
           NONE, NONE, 1);
}

static void large_forms(void)
{
    MPI_Count big = 1LL << 33, lengths[] = {2, 3}, places[] = {7, 1}, sizes[] = {big, 20};
    MPI_Type_contiguous_c(big, MPI_INT, &type);
    expect(MPI_COMBINER_CONTIGUOUS, NONE, NONE, LIST(big), 1);
    MPI_Type_vector_c(big, 3, -4, MPI_INT, &type);
    expect(MPI_COMBINER_VECTOR, NONE, NONE, LIST(big, 3, -4), 1);
    MPI_Type_create_hvector_c(2, 3, big, MPI_INT, &type);
    expect(MPI_COMBINER_HVECTOR, NONE, NONE, LIST(2, 3, big), 1);
    MPI_Type_indexed_c(2, lengths, sizes, MPI_INT, &type);
    expect(MPI_COMBINER_INDEXED, NONE, NONE, LIST(2, 2, 3, big, 20), 1);
    MPI_Type_create_hindexed_c(2, lengths, sizes, MPI_INT, &type);
    expect(MPI_COMBINER_HINDEXED, NONE, NONE, LIST(2, 2, 3, big, 20), 1);
    MPI_Type_create_indexed_block_c(2, 4, sizes, MPI_INT, &type);
    expect(MPI_COMBINER_INDEXED_BLOCK, NONE, NONE, LIST(2, 4, big, 20), 1);
    MPI_Type_create_hindexed_block_c(2, 4, sizes, MPI_INT, &type);
    expect(MPI_COMBINER_HINDEXED_BLOCK, NONE, NONE, LIST(2, 4, big, 20), 1);
    MPI_Type_create_struct_c(2, lengths, sizes, two_ints, &type);
    expect(MPI_COMBINER_STRUCT, NONE, NONE, LIST(2, 2, 3, big, 20), 2);
    MPI_Type_create_resized_c(MPI_INT, -4, big, &type);
    expect(MPI_COMBINER_RESIZED, NONE, NONE, LIST(-4, big), 1);
    MPI_Type_create_subarray_c(2, sizes, lengths, places, MPI_ORDER_FORTRAN, MPI_INT, &type);
    expect(MPI_COMBINER_SUBARRAY, LIST(2, MPI_ORDER_FORTRAN), NONE, LIST(big, 20, 2, 3, 7, 1), 1);
    MPI_Type_create_darray_c(6, 4, 2, sizes, distributions, arguments, grid, MPI_ORDER_C, MPI_INT, &type);
    expect(MPI_COMBINER_DARRAY,
           LIST(6, 4, 2, distributions[0], distributions[1], arguments[0], 2, 2, 3, MPI_ORDER_C), NONE,
           LIST(big, 20), 1);
}

/* A decoded part is the user's to free, whether or not the original handle is still there. */
static void parts_are_new_references(void)
{
    MPI_Datatype inner, part;
    int count, size;
    MPI_Type_contiguous(3, MPI_INT, &inner);
    MPI_Type_contiguous(2, inner, &type);
    for (int round = 0; round < 2; round++) {
        MPI_Type_get_contents(type, 1, 0, 1, &count, NULL, &part);
        CHECK_EQUAL(MPI_Type_size(part, &size), MPI_SUCCESS);
        CHECK_EQUAL(size, 12);
        CHECK_EQUAL(MPI_Type_free(&part), MPI_SUCCESS);
        if (round == 0)
            CHECK_EQUAL(MPI_Type_free(&inner), MPI_SUCCESS);
    }
    CHECK_ERROR(MPI_Type_get_contents(type, 0, 0, 1, &count, NULL, &part), MPI_ERR_ARG);
    CHECK_ERROR(MPI_Type_get_contents(MPI_INT, 1, 0, 1, &count, NULL, &part), MPI_ERR_TYPE);
    MPI_Type_free(&type);
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_RETURN);
    int_forms();
    large_forms();
    parts_are_new_references();
    MPI_Finalize();
}
