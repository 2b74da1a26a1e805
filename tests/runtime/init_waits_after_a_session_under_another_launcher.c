/* machines: 2+1 */
#include "late.h"

int main(void)
{
    /* Without its ticket, a rank takes mpiexec for any launcher that serves PMI. */
    unsetenv("DUNLIN_TICKET");
    bool is_late = strcmp(getenv("PMI_RANK"), "2") == 0;
    MPI_Session session = MPI_SESSION_NULL;
    /* The others' first call is MPI_Init, so they cannot tell that this rank has started in another way. */
    if (is_late)
        MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &session);

    int64_t entered = arrive(is_late);
    MPI_Init(NULL, NULL);
    check_all_had_entered("MPI_Init", entered);
    if (is_late)
        MPI_Session_finalize(&session);
    return MPI_Finalize();
}
