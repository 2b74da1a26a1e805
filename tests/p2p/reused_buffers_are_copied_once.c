/* ranks: 2 3 */
/* fabric: none */
/* labels: threads */
/* Large messages between buffers that come again and again, of which the kernel copies some. */
#include "pattern.h"
#include "single_copy.h"

#include <pthread.h>

static void pass_round_the_ring(MPI_Comm comm, int bytes, int room, int times)
{
    char *out = new_guarded(bytes), *in = new_guarded(room);
    for (int time = 0; time < times; time++) {
        MPI_Status status;
        fill(out, bytes, time + rank);
        CHECK_ERROR(
            MPI_Sendrecv(out, bytes, MPI_BYTE, next, 0, in, room, MPI_BYTE, previous, 0, comm, &status),
            bytes > room ? MPI_ERR_TRUNCATE : MPI_SUCCESS);
        memset(out, 0, bytes); /* which nobody may read any more */
        check_status(&status, previous, 0, bytes > room ? room : bytes);
        check_filled(in, bytes > room ? room : bytes, time + previous);
    }
    free_guarded(out, bytes);
    free_guarded(in, room);
}

static void to_and_fro(int bytes)
{
    char *data = new_guarded(bytes);
    for (int time = 0; time < 2 * ENOUGH_FOR_A_TRIAL && rank < 2; time++) {
        if (rank == time % 2) {
            fill(data, bytes, time);
            MPI_Send(data, bytes, MPI_BYTE, !rank, 0, WORLD);
            memset(data, 0, bytes);
        } else {
            MPI_Recv(data, bytes, MPI_BYTE, !rank, 0, WORLD, MPI_STATUS_IGNORE);
            check_filled(data, bytes, time);
        }
    }
    free_guarded(data, bytes);
    CHECK(direct_bytes() >= 8LL * bytes);
}

static void more_are_pending_than_can_be_shared(void)
{
    enum { COUNT = 600, BYTES = 128 << 10 };
    static MPI_Request requests[2 * COUNT];
    char *in = new_guarded((size_t)COUNT * BYTES);
    for (int i = 0; i < COUNT; i++)
        MPI_Isend(noise_for(i + rank), BYTES, MPI_BYTE, next, i, WORLD, &requests[i]);
    MPI_Probe(previous, COUNT - 1, WORLD, MPI_STATUS_IGNORE);
    for (int i = 0; i < COUNT; i++)
        MPI_Irecv(in + (size_t)i * BYTES, BYTES, MPI_BYTE, previous, i, WORLD, &requests[COUNT + i]);
    MPI_Waitall(2 * COUNT, requests, MPI_STATUSES_IGNORE);
    for (int i = 0; i < COUNT; i++)
        check_filled(in + (size_t)i * BYTES, BYTES, i + previous);
    free_guarded(in, (size_t)COUNT * BYTES);
}

static void a_cancelled_send_arrives_whole_or_not_at_all(void)
{
    enum { BYTES = 200000 };
    char *data = new_guarded(BYTES);
    for (int time = 0; time < 4 * ENOUGH_FOR_A_TRIAL && rank < 2; time++) {
        MPI_Request request;
        MPI_Status status;
        int is_cancelled;
        if (rank == 0) {
            fill(data, BYTES, time);
            MPI_Isend(data, BYTES, MPI_BYTE, 1, time, WORLD, &request);
            MPI_Cancel(&request);
            MPI_Wait(&request, &status);
            memset(data, 0, BYTES);
            MPI_Test_cancelled(&status, &is_cancelled);
            MPI_Send(&is_cancelled, 1, MPI_INT, 1, time + 1000, WORLD);
            continue;
        }
        MPI_Irecv(data, BYTES, MPI_BYTE, 0, time % 4 ? time : 999, WORLD, &request);
        MPI_Recv(&is_cancelled, 1, MPI_INT, 0, time + 1000, WORLD, MPI_STATUS_IGNORE);
        if (is_cancelled)
            MPI_Cancel(&request);
        MPI_Wait(&request, &status);
        int is_unmatched;
        MPI_Test_cancelled(&status, &is_unmatched);
        CHECK_EQUAL(is_unmatched, is_cancelled);
        if (!is_cancelled)
            check_filled(data, BYTES, time);
    }
    free_guarded(data, BYTES);
}

static void puts_and_gets_on_a_created_window(void)
{
    enum { BYTES = 200001 };
    char *exposed = new_guarded(BYTES), *out = new_guarded(BYTES), *in = new_guarded(BYTES);
    MPI_Win window;
    MPI_Win_create(exposed, BYTES, 1, MPI_INFO_NULL, WORLD, &window);
    MPI_Win_lock_all(0, window);
    direct_bytes();
    for (int time = 0; time < ENOUGH_FOR_A_TRIAL; time++) {
        fill(out, BYTES, time + rank);
        MPI_Put(out, BYTES, MPI_BYTE, next, 0, BYTES, MPI_BYTE, window);
        MPI_Win_flush(next, window);
        MPI_Get(in, BYTES, MPI_BYTE, next, 0, BYTES, MPI_BYTE, window);
        MPI_Win_flush(next, window);
        check_filled(in, BYTES, time + rank);
    }
    CHECK(direct_bytes() >= 8LL * size * BYTES);
    MPI_Win_unlock_all(window);
    MPI_Win_free(&window);
    free_guarded(exposed, BYTES);
    free_guarded(out, BYTES);
    free_guarded(in, BYTES);
}

static void *exchange_on(void *comm)
{
    pass_round_the_ring(*(MPI_Comm *)comm, 150001, 150001, ENOUGH_FOR_A_TRIAL);
    return NULL;
}

/* Of 9 communicators in a row, the first and the last share a lock. */
static void threads_exchange_at_once(void)
{
    enum { COMMS = 9 };
    MPI_Comm comms[COMMS];
    for (int i = 0; i < COMMS; i++)
        MPI_Comm_dup(WORLD, &comms[i]);
    pthread_t threads[2];
    for (int i = 0; i < 2; i++)
        CHECK_EQUAL(pthread_create(&threads[i], NULL, exchange_on, &comms[i]), 0);
    exchange_on(&comms[COMMS - 1]);
    for (int i = 0; i < 2; i++)
        pthread_join(threads[i], NULL);
    for (int i = 0; i < COMMS; i++)
        MPI_Comm_free(&comms[i]);
}

int main(void)
{
    start_at_level(MPI_THREAD_MULTIPLE);
    skip_unless_ranks_reach_each_other();
    MPI_Comm_set_errhandler(WORLD, MPI_ERRORS_RETURN);
    direct_bytes();

    to_and_fro((128 << 10) + 1);
    to_and_fro(256 << 10);
    to_and_fro((4 << 20) + 4097);
    pass_round_the_ring(WORLD, 333333, 333333, ENOUGH_FOR_A_TRIAL);
    pass_round_the_ring(WORLD, 140001, 400000, ENOUGH_FOR_A_TRIAL);
    pass_round_the_ring(WORLD, 400000, 140001, ENOUGH_FOR_A_TRIAL);
    more_are_pending_than_can_be_shared();
    a_cancelled_send_arrives_whole_or_not_at_all();
    puts_and_gets_on_a_created_window();
    threads_exchange_at_once();
    return MPI_Finalize();
}
