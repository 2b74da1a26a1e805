/* "host SERVICE" prints a port, and at each visit waits for a message, disconnects, and says when it has
 * forgotten the visitor. "leave PORT" is a visitor that sends the message, and "die PORT" one that is killed.
 * "knock PORT" is killed while it waits to be accepted.
 */
#include <poll.h>
#include <signal.h>

#include "counter.h"

/* In MPI, but not accepting, until standard input has a line or ends. */
static void await_input(void)
{
    for (int found; poll(&(struct pollfd){.events = POLLIN}, 1, 1) == 0;)
        MPI_Iprobe(0, 0, MPI_COMM_SELF, &found, MPI_STATUS_IGNORE);
}

static _Noreturn void host(const char *service)
{
    char port[MPI_MAX_PORT_NAME];
    counter peers = start_counter("network_peers", MPI_T_PVAR_CLASS_LEVEL);
    MPI_Open_port(MPI_INFO_NULL, port);
    MPI_Publish_name(service, MPI_INFO_NULL, port);
    puts(port);
    for (MPI_Comm visitor;; puts("no peers")) {
        fflush(stdout);
        await_input();
        MPI_Comm_accept(port, MPI_INFO_NULL, 0, MPI_COMM_SELF, &visitor);
        MPI_Send(NULL, 0, MPI_INT, 0, 0, visitor);
        MPI_Recv(NULL, 0, MPI_INT, 0, 0, visitor, MPI_STATUS_IGNORE);
        MPI_Comm_disconnect(&visitor);
        for (int found; read_counter(peers) > 0; usleep(1000))
            MPI_Iprobe(0, 0, MPI_COMM_SELF, &found, MPI_STATUS_IGNORE);
    }
}

int main(int argc, char **argv)
{
    MPI_Comm server;
    MPI_Init(&argc, &argv);
    if (strcmp(argv[1], "host") == 0)
        host(argv[2]);
    if (strcmp(argv[1], "knock") == 0)
        alarm(1);
    MPI_Comm_connect(argv[2], MPI_INFO_NULL, 0, MPI_COMM_SELF, &server);
    MPI_Recv(NULL, 0, MPI_INT, 0, 0, server, MPI_STATUS_IGNORE);
    if (strcmp(argv[1], "die") == 0)
        raise(SIGKILL);
    MPI_Send(NULL, 0, MPI_INT, 0, 0, server);
    MPI_Comm_disconnect(&server);
    return MPI_Finalize();
}
