/* ranks: 1 */
/* A type of absolute addresses moves data from and to MPI_BOTTOM. */
#include "check.h"

static double far[4] = {1, 2, 3, 4};

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    int near = 42;
    MPI_Aint addresses[2], first;
    MPI_Get_address(&near, &addresses[0]);
    MPI_Get_address(far, &first);
    MPI_Get_address(&far[1], &addresses[1]);
    CHECK_EQUAL(MPI_Aint_diff(addresses[1], first), sizeof(double));
    CHECK_EQUAL(MPI_Aint_add(first, sizeof(double)), addresses[1]);

    MPI_Datatype type;
    MPI_Type_create_struct(2, (int[]){1, 2}, addresses, (MPI_Datatype[]){MPI_INT, MPI_DOUBLE}, &type);
    MPI_Type_commit(&type);
    char packed[20];
    MPI_Count position = 0;
    MPI_Pack_c(MPI_BOTTOM, 1, type, packed, sizeof packed, &position, MPI_COMM_SELF);

    near = 0;
    memset(far, 0, sizeof far);
    position = 0;
    MPI_Unpack_c(packed, sizeof packed, &position, MPI_BOTTOM, 1, type, MPI_COMM_SELF);
    CHECK_EQUAL(near, 42);
    CHECK(far[0] == 0 && far[1] == 2 && far[2] == 3 && far[3] == 0);
    MPI_Type_free(&type);
    MPI_Finalize();
}
