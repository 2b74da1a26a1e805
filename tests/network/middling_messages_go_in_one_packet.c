/* machines: 1+1 */
#include "../p2p/pattern.h"
#include "counter.h"

/* So many are more than the window, and than the kernel's buffers. */
enum { LARGEST = 320 << 10, MESSAGES = 36 };

static MPI_Datatype scattered;

static int size_of(int message)
{
    return message % 2 ? LARGEST : (64 << 10) + 1 + message * 7001;
}

/* The buffer is overwritten as soon as a send returns, and the receiver is late. */
static void send_from_one_buffer(void)
{
    unsigned char *data = malloc(2 * (size_t)LARGEST);
    for (int message = 0; message < MESSAGES; message++) {
        size_t step = message % 3 ? 1 : 2;
        for (size_t i = 0; i < (size_t)size_of(message); i++)
            data[i * step] = pattern_byte(i, message);
        MPI_Send(data, size_of(message), step == 1 ? MPI_BYTE : scattered, 1, message, WORLD);
    }
    free(data);
}

static void receive_last_first(void)
{
    unsigned char *data = malloc(LARGEST);
    usleep(100 * 1000);
    for (int message = MESSAGES; message-- > 0;) {
        MPI_Status status;
        MPI_Recv(data, LARGEST, MPI_BYTE, 0, message, WORLD, &status);
        check_status(&status, 0, message, size_of(message));
        check_pattern(data, 0, (size_t)size_of(message), message);
    }
    free(data);
}

/* A message that has begun to leave is past cancelling. */
static void cancel_in_vain(int bytes, int room)
{
    unsigned char *data = new_pattern((size_t)bytes, rank);
    MPI_Status status;
    MPI_Barrier(WORLD);
    if (rank == 0) {
        MPI_Request request;
        int is_cancelled;
        MPI_Isend(data, bytes, MPI_BYTE, 1, 0, WORLD, &request);
        MPI_Cancel(&request);
        MPI_Wait(&request, &status);
        MPI_Test_cancelled(&status, &is_cancelled);
        CHECK(!is_cancelled);
    } else {
        CHECK_ERROR(MPI_Recv(data, room, MPI_BYTE, 0, 0, WORLD, &status),
                    room < bytes ? MPI_ERR_TRUNCATE : MPI_SUCCESS);
        check_pattern(data, 0, (size_t)room, 0);
        check_pattern(data, (size_t)room, (size_t)bytes + 1, 1);
    }
    free(data);
}

int main(void)
{
    start();
    MPI_Comm_set_errhandler(WORLD, MPI_ERRORS_RETURN);
    MPI_Type_create_resized(MPI_BYTE, 0, 2, &scattered);
    MPI_Type_commit(&scattered);
    counter rendezvous = start_counter("rendezvous_sends", MPI_T_PVAR_CLASS_COUNTER);

    rank == 0 ? send_from_one_buffer() : receive_last_first();
    cancel_in_vain(LARGEST, LARGEST);
    cancel_in_vain(LARGEST, LARGEST / 2);
    CHECK_EQUAL(read_counter(rendezvous), 0);

    unsigned char *data = new_pattern(LARGEST + 1, rank);
    MPI_Sendrecv_replace(data, LARGEST, MPI_BYTE, next, 0, next, 0, WORLD, MPI_STATUS_IGNORE);
    check_pattern(data, 0, LARGEST, next);
    CHECK_EQUAL(read_counter(rendezvous), 0);
    MPI_Sendrecv_replace(data, LARGEST + 1, MPI_BYTE, next, 0, next, 0, WORLD, MPI_STATUS_IGNORE);
    check_pattern(data, 0, LARGEST, rank);
    CHECK_EQUAL(read_counter(rendezvous), 1);
    if (rank == 0)
        MPI_Send(data, LARGEST + 1, MPI_BYTE, 1, 0, WORLD);
    else
        MPI_Recv(data, LARGEST + 1, MPI_BYTE, 0, 0, WORLD, MPI_STATUS_IGNORE);
    CHECK_EQUAL(read_counter(rendezvous), rank == 0 ? 2 : 1);

    free(data);
    MPI_Type_free(&scattered);
    MPI_T_finalize();
    return MPI_Finalize();
}
