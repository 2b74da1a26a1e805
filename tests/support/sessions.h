/* A session with a communicator of all ranks. */
#pragma once

#include <mpi.h>

/* Collective. */
static inline MPI_Comm open_session_world(const char *tag, MPI_Errhandler errhandler, MPI_Session *session)
{
    MPI_Group group;
    MPI_Comm comm;
    MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, session);
    MPI_Group_from_session_pset(*session, "mpi://WORLD", &group);
    MPI_Comm_create_from_group(group, tag, MPI_INFO_NULL, errhandler, &comm);
    MPI_Group_free(&group);
    return comm;
}
