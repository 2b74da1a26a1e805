/* ranks: 1 */
/* labels: threads */
/* The free callback comes once, and after the last event, even while other threads are raising events. */
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>

#include "tools.h"

enum { THREADS = 2, ROUNDS = 50 };

static struct round {
    atomic_int events, frees;
} rounds[ROUNDS];
static atomic_bool is_over;

static void on_event(MPI_T_event_instance event, MPI_T_event_registration registration,
                     MPI_T_cb_safety safety, void *state)
{
    struct round *round = state;

    (void)event, (void)registration;
    CHECK_EQUAL(safety, MPI_T_CB_REQUIRE_THREAD_SAFE);
    round->events++;
    sched_yield();
    CHECK_EQUAL(round->frees, 0);
}

static void on_free(MPI_T_event_registration registration, MPI_T_cb_safety safety, void *state)
{
    (void)registration, (void)safety;
    ((struct round *)state)->frees++;
}

static void *raise_errors(void *unused)
{
    while (!is_over)
        CHECK_ERROR(MPI_Comm_rank(MPI_COMM_SELF, NULL), MPI_ERR_ARG);
    return unused;
}

int main(void)
{
    pthread_t threads[THREADS];
    int provided, index;

    OK(MPI_T_init_thread(MPI_THREAD_MULTIPLE, &provided));
    MPI_Init_thread(NULL, NULL, MPI_THREAD_MULTIPLE, &provided);
    MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_RETURN);
    OK(MPI_T_event_get_index("error_raised", &index));
    for (int i = 0; i < THREADS; i++)
        pthread_create(&threads[i], NULL, raise_errors, NULL);

    for (struct round *round = rounds; round < rounds + ROUNDS; round++) {
        MPI_T_event_registration registration;

        OK(MPI_T_event_handle_alloc(index, NULL, MPI_INFO_NULL, &registration));
        OK(MPI_T_event_register_callback(registration, MPI_T_CB_REQUIRE_THREAD_SAFE, MPI_INFO_NULL, round,
                                         on_event));
        while (round->events == 0)
            sched_yield();
        OK(MPI_T_event_handle_free(registration, round, on_free));
    }

    is_over = true;
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
    for (int i = 0; i < ROUNDS; i++)
        CHECK_EQUAL(rounds[i].frees, 1);
    MPI_Finalize();
    OK(MPI_T_finalize());
}
