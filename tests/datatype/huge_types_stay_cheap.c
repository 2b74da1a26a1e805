/* ranks: 1 */
/* A type costs what its constructor calls cost: these would never finish if anything went element by element.
 */
#include "check.h"

enum { MAX_DEPTH = 10000 };

static void quadrillions_of_elements(void)
{
    MPI_Datatype mixed, row, type;
    MPI_Type_create_struct(2, (int[]){1, 2}, (MPI_Aint[]){0, 8}, (MPI_Datatype[]){MPI_CHAR, MPI_INT}, &mixed);
    MPI_Type_vector(1 << 25, 1, 2, mixed, &row);
    MPI_Type_vector(1 << 25, 1, 3, row, &type);
    MPI_Type_commit(&type);

    MPI_Count items = 1LL << 50, size, lower, extent, count;
    MPI_Type_size_x(type, &size);
    CHECK_EQUAL(size, 9 * items);
    MPI_Pack_size_c(2, type, MPI_COMM_SELF, &size);
    CHECK_EQUAL(size, 18 * items);
    MPI_Type_get_extent_x(row, &lower, &extent);
    CHECK_EQUAL(extent, 16 * ((2LL << 25) - 1));
    MPI_Type_get_true_extent_x(row, &lower, &size);
    CHECK_EQUAL(size, extent);

    MPI_Status status;
    MPI_Status_set_elements_x(&status, type, 3 * items - 1);
    MPI_Get_count_c(&status, MPI_BYTE, &count);
    CHECK_EQUAL(count, 9 * items - 4);
    MPI_Get_elements_x(&status, type, &count);
    CHECK_EQUAL(count, 3 * items - 1);
    MPI_Status_set_elements_c(&status, type, 6 * items);
    MPI_Get_elements_c(&status, mixed, &count);
    CHECK_EQUAL(count, 6 * items);

    int small;
    MPI_Get_count(&status, type, &small);
    CHECK_EQUAL(small, 2);
    MPI_Get_elements(&status, type, &small);
    CHECK_EQUAL(small, MPI_UNDEFINED);
    MPI_Type_size(type, &small);
    CHECK_EQUAL(small, MPI_UNDEFINED);
    MPI_Pack_size(1, type, MPI_COMM_SELF, &small);
    CHECK_EQUAL(small, MPI_UNDEFINED);
    MPI_Type_free(&mixed);
    MPI_Type_free(&row);
    MPI_Type_free(&type);
}

static void doubling_fifty_times(void)
{
    MPI_Datatype type, next;
    MPI_Aint lower, extent;
    MPI_Type_dup(MPI_CHAR, &type);
    for (int i = 0; i < 50; i++) {
        MPI_Type_get_true_extent(type, &lower, &extent);
        MPI_Type_create_struct(3, (int[]){1, 1, 1}, (MPI_Aint[]){0, extent + 1, 2 * extent + 3},
                               (MPI_Datatype[]){type, type, MPI_CHAR}, &next);
        MPI_Type_free(&type);
        type = next;
    }
    MPI_Type_commit(&type);
    MPI_Count size;
    MPI_Type_size_c(type, &size);
    CHECK_EQUAL(size, (2LL << 50) - 1);
    MPI_Type_free(&type);
}

/* Each level is the one below it and then a byte, after a gap. */
static void nesting_to_the_limit(void)
{
    static char memory[2 * MAX_DEPTH + 1], packed[MAX_DEPTH + 1];
    MPI_Datatype type = MPI_CHAR, next;
    for (int depth = 1; depth <= MAX_DEPTH; depth++) {
        MPI_Type_create_struct(2, (int[]){1, 1}, (MPI_Aint[]){0, 2 * depth}, (MPI_Datatype[]){type, MPI_BYTE},
                               &next);
        if (depth > 1)
            MPI_Type_free(&type);
        type = next;
        memory[2 * depth] = (char)depth;
    }
    MPI_Type_commit(&type);
    MPI_Count position = 0;
    MPI_Pack_c(memory, 1, type, packed, sizeof packed, &position, MPI_COMM_SELF);
    for (int i = 0; i <= MAX_DEPTH; i++)
        CHECK_EQUAL(packed[i], (char)i);

    MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_RETURN);
    CHECK_ERROR(MPI_Type_dup(type, &next), MPI_ERR_TYPE);
    MPI_Type_free(&type);
}

/* The message goes in pieces, and each must find its place in the list by a search. */
static void a_long_uneven_list(void)
{
    enum { BLOCKS = 1000000 };
    int *places = malloc(BLOCKS * sizeof(int)), *memory = malloc(3 * BLOCKS * sizeof(int));
    for (int i = 0; i < BLOCKS; i++) {
        places[i] = 3 * i + i % 2;
        memory[places[i]] = i;
    }
    MPI_Datatype type;
    MPI_Type_create_indexed_block(BLOCKS, 1, places, MPI_INT, &type);
    MPI_Type_commit(&type);
    MPI_Sendrecv(memory, 1, type, 0, 0, places, BLOCKS, MPI_INT, 0, 0, MPI_COMM_SELF, MPI_STATUS_IGNORE);
    for (int i = 0; i < BLOCKS; i++)
        CHECK_EQUAL(places[i], i);
    MPI_Type_free(&type);
    free(places);
    free(memory);
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    quadrillions_of_elements();
    doubling_fifty_times();
    a_long_uneven_list();
    nesting_to_the_limit();
    MPI_Finalize();
}
