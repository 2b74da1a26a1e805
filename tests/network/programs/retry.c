/* Without an argument it prints a port and accepts once. With the port it connects, and then tries again in
 * vain. All must still agree on who shares a machine, or a collective hangs. */
#include "../../comm/members.h"

static MPI_Comm accept_once(void)
{
    char port[MPI_MAX_PORT_NAME];
    MPI_Comm caller;
    if (rank_in(MPI_COMM_WORLD) == 0) {
        MPI_Open_port(MPI_INFO_NULL, port);
        puts(port);
        fflush(stdout);
    }
    MPI_Comm_accept(port, MPI_INFO_NULL, 0, MPI_COMM_WORLD, &caller);
    return caller;
}

static MPI_Comm connect_twice(const char *port)
{
    MPI_Comm server, second;
    MPI_Info hurried;
    MPI_Comm_connect(port, MPI_INFO_NULL, 0, MPI_COMM_SELF, &server);
    MPI_Info_create(&hurried);
    MPI_Info_set(hurried, "timeout", "0.02");
    MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_RETURN);
    CHECK_ERROR(MPI_Comm_connect(port, hurried, 0, MPI_COMM_SELF, &second), MPI_ERR_PORT);
    MPI_Info_free(&hurried);
    return server;
}

int main(int argc, char **argv)
{
    MPI_Comm both;
    int count = 1;
    MPI_Init(&argc, &argv);
    MPI_Comm inter = argc > 1 ? connect_twice(argv[1]) : accept_once();
    MPI_Intercomm_merge(inter, argc > 1, &both);
    MPI_Allreduce(MPI_IN_PLACE, &count, 1, MPI_INT, MPI_SUM, both);
    CHECK_EQUAL(count, size_of(both));
    MPI_Comm_free(&both);
    MPI_Comm_disconnect(&inter);
    return MPI_Finalize();
}
