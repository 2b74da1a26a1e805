/* The functions and the bounds that MPI 3.0 removed. */
/* ranks: 1 */
#include "check.h"

static MPI_Datatype marked(MPI_Datatype first, MPI_Aint first_at, MPI_Datatype last, MPI_Aint last_at)
{
    MPI_Datatype type;
    MPI_Type_struct(3, (int[]){1, 1, 1}, (MPI_Aint[]){first_at, 0, last_at},
                    (MPI_Datatype[]){first, MPI_INT, last}, &type);
    return type;
}

static void check_bounds(MPI_Datatype type, MPI_Aint lower, MPI_Aint upper)
{
    MPI_Aint value;
    MPI_Type_lb(type, &value);
    CHECK_EQUAL(value, lower);
    MPI_Type_ub(type, &value);
    CHECK_EQUAL(value, upper);
    MPI_Type_extent(type, &value);
    CHECK_EQUAL(value, upper - lower);
}

static void bounds(void)
{
    MPI_Datatype both = marked(MPI_LB, -3, MPI_UB, 6), twice;
    check_bounds(both, -3, 6);
    MPI_Type_hvector(2, 1, 9, both, &twice);
    check_bounds(twice, -3, 15);
    check_bounds(marked(MPI_CHAR, -1, MPI_UB, 2), -1, 2);
    check_bounds(marked(MPI_LB, -4, MPI_CHAR, 4), -4, 8);
}

static void marked_types_move_their_data(void)
{
    MPI_Datatype every_third = marked(MPI_LB, 0, MPI_UB, 3 * sizeof(int));
    int from[] = {1, 2, 3, 4, 5, 6}, to[6] = {0}, elements;
    MPI_Status status;

    MPI_Type_commit(&every_third);
    MPI_Sendrecv(from, 2, every_third, 0, 0, to, 2, every_third, 0, 0, MPI_COMM_SELF, &status);
    CHECK(memcmp(to, (int[]){1, 0, 0, 4, 0, 0}, sizeof to) == 0);
    MPI_Status_set_elements(&status, every_third, 2);
    MPI_Get_elements(&status, every_third, &elements);
    CHECK_EQUAL(elements, 2);
}

static int last_error;

static void note_error(MPI_Comm *comm, int *code, ...)
{
    CHECK_EQUAL(*comm, MPI_COMM_WORLD);
    last_error = *code;
}

int main(void)
{
    MPI_Errhandler made, found;
    MPI_Aint address;

    MPI_Init(NULL, NULL);
    bounds();
    marked_types_move_their_data();
    MPI_Address(&address, &address);
    CHECK_EQUAL(address, &address);

    MPI_Errhandler_create(note_error, &made);
    MPI_Errhandler_set(MPI_COMM_WORLD, made);
    MPI_Errhandler_get(MPI_COMM_WORLD, &found);
    CHECK_EQUAL(found, made);
    MPI_Bcast(NULL, 0, MPI_INT, 9, MPI_COMM_WORLD);
    CHECK_EQUAL(last_error, MPI_ERR_ROOT);
    return MPI_Finalize();
}
