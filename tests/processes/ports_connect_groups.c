/* ranks: 2 5 */
#include "family.h"

#include <arpa/inet.h>
#include <sys/socket.h>

static int rank, size;

static void test_halves_connect_twice_at_one_port(void)
{
    char port[MPI_MAX_PORT_NAME];
    MPI_Comm half, inter;

    MPI_Comm_split(MPI_COMM_WORLD, rank % 2, 0, &half);
    if (rank == 0)
        MPI_Open_port(MPI_INFO_NULL, port);
    MPI_Bcast(port, sizeof port, MPI_CHAR, 0, MPI_COMM_WORLD);
    for (int round = 0; round < 2; round++) {
        if (rank % 2 == 0)
            MPI_Comm_accept(rank == 0 ? port : NULL, MPI_INFO_NULL, 0, half, &inter);
        else
            MPI_Comm_connect(port, MPI_INFO_NULL, size_of(half) - 1, half, &inter);
        check_traffic(inter, size - size_of(half), 100);
        MPI_Comm_disconnect(&inter);
    }
    if (rank == 0)
        MPI_Close_port(port);
    MPI_Comm_free(&half);
}

/* The server does not accept until the client's large message, which needs the client's help, has arrived. */
static void test_waiting_at_a_port_makes_progress(void)
{
    enum { LENGTH = 1 << 20 };
    static int data[LENGTH];
    char port[MPI_MAX_PORT_NAME];
    MPI_Datatype strided;
    MPI_Request send;
    MPI_Comm inter;

    MPI_Type_vector(LENGTH / 2, 1, 2, MPI_INT, &strided);
    MPI_Type_commit(&strided);
    if (rank == 0) {
        MPI_Open_port(MPI_INFO_NULL, port);
        MPI_Send(port, sizeof port, MPI_CHAR, 1, 0, MPI_COMM_WORLD);
        MPI_Recv(data, 1, strided, 1, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        CHECK_EQUAL(data[LENGTH - 2], 9);
        MPI_Comm_accept(port, MPI_INFO_NULL, 0, MPI_COMM_SELF, &inter);
        MPI_Close_port(port);
    } else {
        MPI_Recv(port, sizeof port, MPI_CHAR, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        data[LENGTH - 2] = 9;
        MPI_Isend(data, 1, strided, 0, 0, MPI_COMM_WORLD, &send);
        MPI_Comm_connect(port, MPI_INFO_NULL, 0, MPI_COMM_SELF, &inter);
        MPI_Wait(&send, MPI_STATUS_IGNORE);
    }
    MPI_Comm_disconnect(&inter);
    MPI_Type_free(&strided);
}

static int socket_between_ranks_0_and_1(void)
{
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    struct sockaddr *name = (struct sockaddr *)&address;
    int own = socket(AF_INET, SOCK_STREAM, 0);

    if (rank == 1) {
        MPI_Recv(&address, sizeof address, MPI_BYTE, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        CHECK_EQUAL(connect(own, name, sizeof address), 0);
        return own;
    }
    CHECK(bind(own, name, sizeof address) == 0 && listen(own, 1) == 0);
    getsockname(own, name, &(socklen_t){sizeof address});
    MPI_Send(&address, sizeof address, MPI_BYTE, 1, 0, MPI_COMM_WORLD);
    int accepted = accept(own, NULL, NULL);
    close(own);
    return accepted;
}

static void test_joining_leaves_the_socket_as_it_was(void)
{
    int connection = socket_between_ranks_0_and_1(), other;
    MPI_Comm inter;

    MPI_Comm_join(connection, &inter);
    CHECK_EQUAL(write(connection, &rank, sizeof rank), sizeof rank);
    CHECK_EQUAL(read(connection, &other, sizeof other), sizeof other);
    CHECK_EQUAL(other, 1 - rank);
    check_traffic(inter, 1, 10);
    MPI_Comm_disconnect(&inter);
    close(connection);
}

int main(void)
{
    MPI_Init(NULL, NULL);
    rank = rank_in(MPI_COMM_WORLD);
    size = size_of(MPI_COMM_WORLD);
    test_halves_connect_twice_at_one_port();
    if (rank < 2) {
        test_waiting_at_a_port_makes_progress();
        test_joining_leaves_the_socket_as_it_was();
    }
    MPI_Finalize();
    return 0;
}
