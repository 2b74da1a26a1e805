/* ranks: 1 2 */
#include "pattern.h"
#include "sessions.h"

enum { BYTES = 600000, ROOM = 2 * (BYTES + MPI_BSEND_OVERHEAD) };

static char memory[ROOM];

/* Two messages fit, and a third does not until they have been received. */
static void fill_and_empty(MPI_Comm comm)
{
    for (int i = 0; i < 3; i++) {
        unsigned char *out = new_pattern(BYTES, i);
        CHECK_ERROR(MPI_Bsend(out, BYTES, MPI_BYTE, next, 0, comm), i < 2 ? MPI_SUCCESS : MPI_ERR_BUFFER);
        free(out);
    }
    MPI_Barrier(comm);
    for (int i = 0; i < 2; i++) {
        static unsigned char in[BYTES];
        MPI_Recv(in, BYTES, MPI_BYTE, previous, 0, comm, MPI_STATUS_IGNORE);
        check_pattern(in, 0, BYTES, i);
    }
}

static void check_detached(void **address, int *bytes)
{
    CHECK_EQUAL(*address, memory);
    CHECK_EQUAL(*bytes, ROOM);
    *address = NULL;
}

int main(void)
{
    start();
    MPI_Comm_set_errhandler(WORLD, MPI_ERRORS_RETURN);
    MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_RETURN);
    MPI_Request request;
    void *address;
    int bytes;
    CHECK_ERROR(MPI_Bsend(memory, 1, MPI_BYTE, next, 0, WORLD), MPI_ERR_BUFFER);

    MPI_Buffer_attach(memory, ROOM);
    CHECK_ERROR(MPI_Buffer_attach(memory, ROOM), MPI_ERR_BUFFER);
    fill_and_empty(WORLD);
    MPI_Buffer_flush();
    fill_and_empty(WORLD);
    MPI_Buffer_iflush(&request);
    MPI_Buffer_detach(&address, &bytes);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    check_detached(&address, &bytes);

    MPI_Comm_attach_buffer(WORLD, memory, ROOM);
    fill_and_empty(WORLD);
    MPI_Comm_iflush_buffer(WORLD, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    fill_and_empty(WORLD);
    MPI_Comm_flush_buffer(WORLD);
    MPI_Comm_detach_buffer(WORLD, &address, &bytes);
    check_detached(&address, &bytes);

    MPI_Session session;
    MPI_Comm comm = open_session_world("buffered", MPI_ERRORS_RETURN, &session);
    MPI_Session_attach_buffer(session, memory, ROOM);
    fill_and_empty(comm);
    MPI_Session_flush_buffer(session);
    fill_and_empty(comm);
    MPI_Session_iflush_buffer(session, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    MPI_Session_detach_buffer(session, &address, &bytes);
    check_detached(&address, &bytes);
    MPI_Comm_free(&comm);
    MPI_Session_finalize(&session);
    return MPI_Finalize();
}
