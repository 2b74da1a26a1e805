/* ranks: 1 2 5 */
/* machines: 2+2 */
#include "leftovers.h"

typedef enum { NO_BUFFER, PROCESS_BUFFER, SESSION_BUFFER, COMM_BUFFER, BUFFER_KINDS } buffer_kind;

static MPI_Comm open_session(MPI_Session *session)
{
    MPI_Group group;
    MPI_Comm comm;
    MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, session);
    MPI_Group_from_session_pset(*session, "mpi://WORLD", &group);
    MPI_Comm_create_from_group(group, "ring", MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &comm);
    MPI_Group_free(&group);
    MPI_Comm_rank(comm, &rank);
    MPI_Comm_size(comm, &size);
    next = (rank + 1) % size;
    previous = (rank + size - 1) % size;
    return comm;
}

static void check_session(buffer_kind buffer, bool leaves_unmatched)
{
    MPI_Session session;
    MPI_Comm comm = open_session(&session);
    if (buffer == PROCESS_BUFFER)
        MPI_Buffer_attach(MPI_BUFFER_AUTOMATIC, 0);
    else if (buffer == SESSION_BUFFER)
        MPI_Session_attach_buffer(session, MPI_BUFFER_AUTOMATIC, 0);
    else if (buffer == COMM_BUFFER)
        MPI_Comm_attach_buffer(comm, MPI_BUFFER_AUTOMATIC, 0);
    if (leaves_unmatched)
        leave_unmatched(comm);
    leftovers *all = leave_all(comm, buffer != NO_BUFFER);
    if (buffer != COMM_BUFFER)
        MPI_Comm_free(&comm);
    MPI_Session_finalize(&session);
    check_and_free_leftovers(all);
}

int main(void)
{
    for (buffer_kind buffer = 0; buffer < BUFFER_KINDS; buffer++)
        check_session(buffer, false);
    start();
    for (buffer_kind buffer = 0; buffer < BUFFER_KINDS; buffer++)
        check_session(buffer, false);
    check_session(NO_BUFFER, true); /* though no partner closes its last session */
    MPI_Finalize();
    check_session(PROCESS_BUFFER, true);
    return 0;
}
