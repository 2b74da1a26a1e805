/* Rank 0 comes and goes at random, while the others keep its helper busy with the very state that it uses:
 * one window, one queue and one pool of requests. A thread opens a session half way, which makes locks real
 * for good. */
/* ranks: 2 3 */
/* machines: 1+1 */
/* labels: threads */
#include <pthread.h>

#include "absence.h"
#include "counter.h"
#include "late.h"

enum { TURNS = 1500, LARGE = 100 << 10 };

static MPI_Win window;

static void count_one(void)
{
    MPI_Fetch_and_op(&(int64_t){1}, &(int64_t){0}, MPI_INT64_T, 0, 0, MPI_SUM, window);
    MPI_Win_flush(0, window);
}

static void *open_session(void *session)
{
    MPI_Info info;
    MPI_Info_create(&info);
    MPI_Info_set(info, "thread_level", "MPI_THREAD_MULTIPLE");
    MPI_Session_init(info, MPI_ERRORS_ARE_FATAL, session);
    MPI_Info_free(&info);
    return NULL;
}

static void come_and_go(unsigned char *data)
{
    random_state random = {17};
    pthread_t thread;
    MPI_Session session;
    for (int turn = 0; turn < TURNS * (size - 1); turn++) {
        MPI_Request request;
        MPI_Status status;
        int echo, bytes;
        if (turn == TURNS / 2)
            CHECK_EQUAL(pthread_create(&thread, NULL, open_session, &session), 0);
        MPI_Irecv(data, LARGE, MPI_BYTE, MPI_ANY_SOURCE, 0, WORLD, &request);
        int64_t end = nanoseconds_now() + (INT64_C(1000) << random_between(&random, 0, 8));
        while (nanoseconds_now() < end && turn % 2)
            continue;
        do { /* these make a round only now and then */
            MPI_Send(&turn, 1, MPI_INT, 0, 1, WORLD);
            MPI_Recv(&echo, 1, MPI_INT, 0, 1, WORLD, MPI_STATUS_IGNORE);
            CHECK_EQUAL(echo, turn);
            for (int64_t pause = nanoseconds_now() + 5000; nanoseconds_now() < pause;)
                continue;
        } while (nanoseconds_now() < end);
        count_one();
        MPI_Wait(&request, &status);
        MPI_Get_count(&status, MPI_BYTE, &bytes);
        check_pattern(data, bytes - 8, bytes, status.MPI_SOURCE);
    }
    pthread_join(thread, NULL);
    MPI_Session_finalize(&session);
}

int main(void)
{
    int64_t total = 0;
    start_with_signals(MPI_THREAD_FUNNELED);
    counter rounds = start_counter("background_rounds", MPI_T_PVAR_CLASS_COUNTER);
    unsigned char *data = new_pattern(LARGE, rank);
    MPI_Win_create(&total, sizeof total, 1, MPI_INFO_NULL, WORLD, &window);
    MPI_Win_lock_all(0, window);
    if (rank == 0) {
        say_done(1);
        stay_away(size - 1, true, "an update");
        CHECK(read_counter(rounds) > 0);
        come_and_go(data);
    } else {
        stay_away(1, false, "MPI_Win_lock_all"); /* or rank 0 might serve the updates from there */
        count_one();
        count_one(); /* after which the first has been counted */
        say_done(size - 1);
    }
    for (int turn = 0; rank > 0 && turn < TURNS; turn++) {
        count_one();
        MPI_Ssend(data, turn % 3 ? 8 : LARGE, MPI_BYTE, 0, 0, WORLD);
    }
    MPI_Win_unlock_all(window);
    MPI_Win_free(&window);
    CHECK_EQUAL(total, rank == 0 ? (2 * TURNS + 2) * (size - 1) : 0);
    free(data);
    MPI_T_finalize();
    return MPI_Finalize();
}
