/* ranks: 4 */
/* machines: 3+1 */
/* Ranks pin themselves to one processor each, and must end up with those that chose the same. */
#include <sched.h>

#include "members.h"

int main(void)
{
    MPI_Init(NULL, NULL);
    cpu_set_t usable;
    CHECK_EQUAL(sched_getaffinity(0, sizeof usable, &usable), 0);
    int processor = -1, all[MOST_RANKS], sharing = 0, size = size_of(MPI_COMM_WORLD);
    for (int skip = rank_in(MPI_COMM_WORLD) % CPU_COUNT(&usable); skip >= 0;)
        skip -= CPU_ISSET(++processor, &usable);
    CPU_ZERO(&usable);
    CPU_SET(processor, &usable);
    CHECK_EQUAL(sched_setaffinity(0, sizeof usable, &usable), 0);
    MPI_Allgather(&processor, 1, MPI_INT, all, 1, MPI_INT, MPI_COMM_WORLD);
    for (int i = 0; i < size; i++)
        sharing += all[i] == processor && share_a_machine(i, rank_in(MPI_COMM_WORLD));

    MPI_Info info;
    char value[64] = "";
    int length = sizeof value, found;
    MPI_Get_hw_resource_info(&info);
    MPI_Info_get_string(info, "hwloc://PU", &length, value, &found);
    CHECK_STRING(value, "true");

    MPI_Comm comm;
    MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_HW_UNGUIDED, 0, info, &comm);
    CHECK_EQUAL(comm == MPI_COMM_NULL, sharing == size);
    if (comm != MPI_COMM_NULL) {
        MPI_Info_get_valuelen(info, "mpi_hw_resource_type", &length, &found);
        CHECK(found && size_of(comm) >= sharing && size_of(comm) < size);
        MPI_Comm_free(&comm);
    }

    MPI_Info_set(info, "mpi_hw_resource_type", "hwloc://PU");
    MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_HW_GUIDED, 0, info, &comm);
    CHECK_EQUAL(size_of(comm), sharing);
    MPI_Comm_free(&comm);
    MPI_Info_free(&info);
    MPI_Finalize();
}
