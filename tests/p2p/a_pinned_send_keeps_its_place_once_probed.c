/* ranks: 2 */
/* fabric: none */
/* profile: none */
/* A binding takes a pinned send back and makes it again, which a receiver that has probed must not notice. */
#include "check.h"

#include "tools/pinning.h"

enum { BYTES = 1 << 20, MESSAGE = 0, SIGNAL };

static char data[BYTES];

static void tell(int rank)
{
    MPI_Send(NULL, 0, MPI_BYTE, rank, SIGNAL, MPI_COMM_WORLD);
}

static void hear(int rank)
{
    MPI_Recv(NULL, 0, MPI_BYTE, rank, SIGNAL, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

static void send_and_cancel(bool is_probed)
{
    MPI_Request send;
    MPI_Status status;
    int is_cancelled;
    data[BYTES - 1] = 'x';
    MPI_Isend(data, BYTES, MPI_BYTE, 1, MESSAGE, MPI_COMM_WORLD, &send);
    hear(1);
    dn_pinning_cancel_send(send);
    tell(1);
    MPI_Wait(&send, &status);
    MPI_Test_cancelled(&status, &is_cancelled);
    CHECK_EQUAL(is_cancelled, !is_probed);
}

static void receive_if_probed(bool is_probed)
{
    int is_there;
    if (is_probed)
        MPI_Probe(0, MESSAGE, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    tell(0);
    hear(0);
    MPI_Iprobe(0, MESSAGE, MPI_COMM_WORLD, &is_there, MPI_STATUS_IGNORE);
    CHECK_EQUAL(is_there, is_probed);
    if (is_there) {
        MPI_Recv(data, BYTES, MPI_BYTE, 0, MESSAGE, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        CHECK_EQUAL(data[BYTES - 1], 'x');
    }
}

int main(void)
{
    int rank;
    MPI_Init(NULL, NULL);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    for (int is_probed = false; is_probed <= true; is_probed++) {
        (rank == 0 ? send_and_cancel : receive_if_probed)(is_probed);
        MPI_Barrier(MPI_COMM_WORLD);
    }
    return MPI_Finalize();
}
