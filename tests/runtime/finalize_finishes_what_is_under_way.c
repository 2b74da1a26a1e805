/* ranks: 1 2 5 */
/* machines: 2+2 */
#include "leftovers.h"

static void check_disconnect(bool is_buffered)
{
    MPI_Comm comm;
    MPI_Comm_dup(WORLD, &comm);
    MPI_Comm_attach_buffer(comm, MPI_BUFFER_AUTOMATIC, 0);
    leave_unmatched(comm);
    leftovers *all = leave_all(comm, is_buffered);
    MPI_Comm_disconnect(&comm);
    check_and_free_leftovers(all);
}

int main(void)
{
    start();
    check_disconnect(false);
    check_disconnect(true);

    MPI_Comm kept, freed;
    MPI_Comm_dup(WORLD, &kept);
    MPI_Comm_dup(WORLD, &freed);
    MPI_Comm_attach_buffer(kept, MPI_BUFFER_AUTOMATIC, 0);
    MPI_Buffer_attach(MPI_BUFFER_AUTOMATIC, 0);
    leave_unmatched(WORLD);
    leave_unmatched(freed);
    leftovers *all[] = {leave_all(WORLD, false), leave_all(kept, true), leave_all(freed, true)};
    MPI_Comm_free(&freed);
    MPI_Finalize();
    for (int i = 0; i < 3; i++)
        check_and_free_leftovers(all[i]);
    return 0;
}
