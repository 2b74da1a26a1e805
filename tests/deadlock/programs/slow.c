/* Right programs in which ranks wait for longer than it takes to prove a deadlock. */
#include <signal.h>
#include <time.h>

#include "cases.h"

static void linger(void)
{
    usleep(1600000);
}

static void send_to(int target, MPI_Comm comm)
{
    MPI_Send(&rank, 1, MPI_INT, target, 0, comm);
}

/* The last rank lies deepest in the tree. */
static void slow_rank(void)
{
    if (rank == size - 1)
        linger();
    MPI_Barrier(WORLD);
}

static void waiting_costs_little(void)
{
    MPI_Barrier(WORLD);
    clock_t before = clock();
    slow_rank();
    long used = (long)(clock() - before);
    if (used > CLOCKS_PER_SEC / 5)
        FAIL("waiting took %ld microseconds of processor time", used);
}

/* Each wave finds every rank waiting at some moment, though never all at once. */
static void slow_in_turns(void)
{
    for (int turn = 0; turn < 6; turn++) {
        if (rank == turn % size)
            usleep(350000);
        MPI_Barrier(WORLD);
    }
}

static void polling_rank(void)
{
    MPI_Request request;
    MPI_Irecv(data, 1, MPI_INT, 1 - rank, 0, WORLD, &request);
    for (double end = MPI_Wtime() + 1.6; rank == 1 && MPI_Wtime() < end; usleep(1000))
        MPI_Test(&request, &(int){0}, MPI_STATUS_IGNORE);
    if (rank == 1)
        send_to(0, WORLD);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    if (rank == 0)
        send_to(1, WORLD);
}

static void *send_later(void *unused)
{
    linger();
    send_to(1 - rank, WORLD);
    return unused;
}

static void *send_after_computing(void *unused)
{
    for (double end = MPI_Wtime() + 3; MPI_Wtime() < end;)
        continue;
    send_to(1 - rank, WORLD);
    return unused;
}

static void await_thread(void *(*sender)(void *))
{
    pthread_t thread = rank == 1 ? start_thread(sender) : 0;
    receive(1 - rank, 0, WORLD);
    if (rank == 1)
        pthread_join(thread, NULL);
    else
        send_to(1, WORLD);
}

static void thread_sends_later(void)
{
    await_thread(send_later);
}

static void thread_computes_first(void)
{
    await_thread(send_after_computing);
}

static MPI_Request generalized;

static int query(void *state, MPI_Status *status)
{
    (void)state, (void)status;
    return MPI_SUCCESS;
}

static int release(void *state)
{
    (void)state;
    return MPI_SUCCESS;
}

static int cancel(void *state, int complete)
{
    (void)state, (void)complete;
    return MPI_SUCCESS;
}

static void *complete_later(void *unused)
{
    linger();
    MPI_Grequest_complete(generalized);
    return unused;
}

/* Programs do this at every thread level. */
static void generalized_request(void)
{
    if (rank == 1) {
        MPI_Grequest_start(query, release, cancel, NULL, &generalized);
        MPI_Request request = generalized;
        pthread_t thread = start_thread(complete_later);
        MPI_Wait(&request, MPI_STATUS_IGNORE);
        pthread_join(thread, NULL);
    }
    MPI_Barrier(WORLD);
}

static void late_client(void)
{
    if (words[2])
        linger();
    MPI_Comm others = meet_other_job();
    MPI_Comm_disconnect(&others);
}

static void slow_client(void)
{
    MPI_Comm others = meet_other_job();
    if (words[2])
        linger();
    MPI_Barrier(others);
    MPI_Comm_disconnect(&others);
}

/* Rank 0 knows nothing of the children, and the first child is not the slow one. */
static void slow_child(void)
{
    MPI_Comm others;
    MPI_Comm_get_parent(&others);
    bool is_child = others != MPI_COMM_NULL;
    if (!is_child && rank == 1)
        MPI_Comm_spawn(words[0], words + 1, 2, MPI_INFO_NULL, 0, MPI_COMM_SELF, &others, MPI_ERRCODES_IGNORE);
    if (is_child)
        slow_rank();
    if (others != MPI_COMM_NULL)
        MPI_Comm_disconnect(&others);
    MPI_Barrier(WORLD);
}

/* Only a buffered message still joins the two jobs while the parent finalizes. */
static void message_outlives_communicator(void)
{
    enum { COUNT = sizeof data / sizeof *data };
    MPI_Comm others;
    MPI_Comm_get_parent(&others);
    if (others == MPI_COMM_NULL) {
        MPI_Comm_spawn(words[0], words + 1, 1, MPI_INFO_NULL, 0, WORLD, &others, MPI_ERRCODES_IGNORE);
        MPI_Buffer_attach(MPI_BUFFER_AUTOMATIC, 0);
        MPI_Bsend(data, COUNT, MPI_INT, 0, 0, others);
    } else {
        linger();
        MPI_Recv(data, COUNT, MPI_INT, 0, 0, others, MPI_STATUS_IGNORE);
    }
    MPI_Comm_free(&others);
}

static void session_after_finalize(void)
{
    MPI_Session session;
    MPI_Group group;
    MPI_Comm comm;
    MPI_Finalize();
    if (rank == 1)
        linger();
    MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &session);
    MPI_Group_from_session_pset(session, "mpi://WORLD", &group);
    MPI_Comm_create_from_group(group, "late", MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &comm);
    MPI_Barrier(comm);
    MPI_Comm_free(&comm);
    MPI_Group_free(&group);
    MPI_Session_finalize(&session);
    exit(0);
}

static void say_pid(void)
{
    printf("%d\n", getpid());
    fflush(stdout);
}

/* The test stops rank 1 in its wait, once that has taken part in a wave, and then lets rank 0 send. */
static void stopped_rank(void)
{
    if (rank == 0) {
        receive(2, 0, WORLD);
        send_to(1, WORLD);
    } else if (rank == 1) {
        say_pid();
        receive(0, 0, WORLD);
    } else {
        CHECK_EQUAL(getchar(), '\n');
        send_to(0, WORLD);
    }
    MPI_Barrier(WORLD);
}

/* It never ends: each of the first five ranks does something else. */
static void all_sorts(void)
{
    MPI_Barrier(WORLD);
    say_pid();
    if (rank == 0)
        for (volatile bool ever = true; ever;)
            continue;
    for (int found = 0; rank == 1 && !found; usleep(100))
        MPI_Iprobe(0, 0, WORLD, &found, MPI_STATUS_IGNORE); /* at: poll */
    if (rank == 2)
        pause();
    if (rank == 3)
        raise(SIGSTOP);
    receive(0, 7, WORLD);
}

/* Rank 0 shares its lock throughout, so rank 1 waits for it, and rank 2 is held back for ever longer. */
static void reader_held_back(MPI_Win window)
{
    if (rank == 0)
        MPI_Win_lock(MPI_LOCK_SHARED, 0, 0, window);
    MPI_Barrier(WORLD);
    if (rank == 0) {
        receive(2, 0, WORLD);
        MPI_Win_unlock(0, window);
    } else if (rank == 1) {
        MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 0, 0, window);
        MPI_Win_unlock(0, window);
    } else {
        for (double end = MPI_Wtime() + 3; MPI_Wtime() < end; usleep(1000)) {
            MPI_Win_lock(MPI_LOCK_SHARED, 0, 0, window);
            MPI_Win_unlock(0, window);
        }
        send_to(0, WORLD);
    }
    MPI_Win_free(&window);
}

static void reader_held_back_by_itself(void)
{
    MPI_Win window;
    MPI_Win_allocate(4, 4, MPI_INFO_NULL, WORLD, &(void *){0}, &window);
    reader_held_back(window);
}

static void reader_held_back_by_the_target(void)
{
    MPI_Win window;
    MPI_Win_create(data, 4, 4, MPI_INFO_NULL, WORLD, &window);
    reader_held_back(window);
}

int main(int count, char **arguments)
{
    static const test_case cases[] = {
        CASE(slow_rank, SINGLE),
        CASE(waiting_costs_little, SINGLE),
        CASE(slow_in_turns, SINGLE),
        CASE(polling_rank, SINGLE),
        CASE(thread_sends_later, MULTIPLE),
        CASE(thread_computes_first, MULTIPLE),
        CASE(generalized_request, FUNNELED),
        CASE(late_client, SINGLE),
        CASE(slow_client, SINGLE),
        CASE(slow_child, SINGLE),
        CASE(message_outlives_communicator, SINGLE),
        CASE(session_after_finalize, SINGLE),
        CASE(reader_held_back_by_itself, SINGLE),
        CASE(reader_held_back_by_the_target, SINGLE),
        CASE(stopped_rank, SINGLE),
        CASE(all_sorts, SINGLE),
        {0},
    };
    CHECK(count > 1);
    return run_case(cases, arguments);
}
