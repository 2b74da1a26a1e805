/* Wrong programs. A comment "at: NAME" marks a line that a report must point to. */
#include <signal.h>

#include "cases.h"

static void ring(void)
{
    receive((rank + 1) % size, 7, WORLD);
}

static void each_with_its_tag(void)
{
    receive(MPI_ANY_SOURCE, rank, WORLD);
}

static void head_to_head(void)
{
    MPI_Send(data, 1 << 18, MPI_INT, 1 - rank, 3, WORLD); /* at: send */
}

static void wrong_tag(void)
{
    if (rank == 0)
        MPI_Ssend(data, 1, MPI_INT, 1, 8, WORLD);
    else
        receive(0, 7, WORLD);
}

static void wrong_comm(void)
{
    MPI_Comm halo;
    MPI_Comm_dup(WORLD, &halo);
    MPI_Comm_set_name(halo, "halo");
    if (rank == 0)
        MPI_Send(data, 1, MPI_INT, 1, 7, halo);
    else
        MPI_Probe(0, 7, WORLD, MPI_STATUS_IGNORE);
}

static void wrong_source(void)
{
    if (rank == 2)
        MPI_Send(data, 1, MPI_INT, 0, 7, WORLD);
    if (rank == 0)
        receive(1, 7, WORLD);
}

static void reversed_ranks(void)
{
    MPI_Comm reversed;
    MPI_Comm_split(WORLD, 0, -rank, &reversed);
    receive(0, 7, reversed);
}

static void requests(void)
{
    MPI_Request all[3];
    for (int i = 0; i < 3; i++)
        MPI_Irecv(&data[i], 1, MPI_INT, 1 - rank, i, WORLD, &all[i]);
    MPI_Send(&rank, 1, MPI_INT, 1 - rank, 0, WORLD);
    MPI_Waitall(3, all, MPI_STATUSES_IGNORE); /* at: waitall */
}

static void one_misses_the_barrier(void)
{
    if (rank == 3)
        receive(0, 7, WORLD);
    MPI_Barrier(WORLD); /* at: barrier */
}

/* Rank 0 chooses another algorithm, and the first message that each rank waits for is never sent. */
static void sizes_differ_widely(void)
{
    MPI_Allreduce(MPI_IN_PLACE, data, rank == 0 ? 200000 : 1, MPI_INT, MPI_SUM, WORLD);
}

static void roots_differ(void)
{
    MPI_Bcast(data, 1, MPI_INT, 1 - rank, WORLD);
}

static void collectives_differ(void)
{
    MPI_Request request;
    if (rank == 0)
        MPI_Barrier(WORLD);
    MPI_Igather(data, 1, MPI_INT, data + 1, 1, MPI_INT, 1, WORLD, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
}

/* Ranks 0 and 1 lie at the top of the tree that waves run along. */
static void first_ranks_leave(void)
{
    if (rank > 1)
        receive(0, 7, WORLD);
}

static void one_skips_its_exit_handlers(void)
{
    if (rank == 0)
        receive(1, 7, WORLD);
    MPI_Finalize();
    _exit(0);
}

static void unreceived_at_finalize(void)
{
    MPI_Request request;
    if (rank == 1)
        receive(0, 7, WORLD);
    MPI_Issend(data, 1, MPI_INT, 1, 8, WORLD, &request);
    MPI_Request_free(&request);
}

static void endless_short_sends(void)
{
    while (rank == 0)
        MPI_Send(data, 1, MPI_INT, 1, 8, WORLD);
    MPI_Barrier(WORLD);
}

static void fails_before_the_barrier(void)
{
    if (rank == 0)
        MPI_Barrier(WORLD);
    MPI_Finalize();
    fputs("no such input\n", stderr);
    exit(5);
}

static void after_a_slow_rank(void)
{
    if (rank == 1)
        usleep(700000);
    MPI_Barrier(WORLD);
    ring();
}

static void locks(void)
{
    MPI_Win window;
    MPI_Win_allocate(4, 4, MPI_INFO_NULL, WORLD, &(void *){0}, &window);
    MPI_Win_lock(MPI_LOCK_EXCLUSIVE, rank, 0, window);
    MPI_Barrier(WORLD);
    MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 1 - rank, 0, window);
    MPI_Get(data, 1, MPI_INT, 1 - rank, 0, 1, MPI_INT, window);
    MPI_Win_unlock(1 - rank, window);
}

static void lock_all_meets_a_kept_lock(void)
{
    MPI_Win window;
    MPI_Win_create(data, 4, 4, MPI_INFO_NULL, WORLD, &window);
    if (rank == 0)
        MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 0, 0, window);
    MPI_Barrier(WORLD);
    if (rank == 1)
        MPI_Win_lock_all(0, window);
    MPI_Barrier(WORLD);
}

static void never_posted(void)
{
    MPI_Win window;
    MPI_Group everyone;
    MPI_Win_allocate(4, 4, MPI_INFO_NULL, WORLD, &(void *){0}, &window);
    MPI_Comm_group(WORLD, &everyone);
    if (rank == 0) {
        MPI_Win_start(everyone, 0, window);
        MPI_Put(data, 1, MPI_INT, 1, 0, 1, MPI_INT, window);
        MPI_Win_complete(window);
    }
    MPI_Win_free(&window);
}

/* Only rank 1 knows the children. */
static void parents_and_children(void)
{
    MPI_Comm others;
    MPI_Comm_get_parent(&others);
    if (others == MPI_COMM_NULL && rank == 0)
        receive(1, 7, WORLD);
    if (others == MPI_COMM_NULL)
        MPI_Comm_spawn(words[0], words + 1, 2, MPI_INFO_NULL, 0, MPI_COMM_SELF, &others, MPI_ERRCODES_IGNORE);
    receive(0, 9, others);
}

static void connected_jobs(void)
{
    receive(0, 9, meet_other_job());
}

static MPI_Comm lose_client(void)
{
    MPI_Comm others = meet_other_job();
    if (words[2]) {
        receive(0, 1, others);
        raise(SIGKILL);
    }
    MPI_Send(data, 1, MPI_INT, 0, 1, others);
    return others;
}

static void client_dies(void)
{
    receive(0, 9, lose_client());
}

static void server_outlives_client(void)
{
    MPI_Comm others = lose_client();
    MPI_Request requests[2];
    MPI_Status statuses[2];
    MPI_Comm_set_errhandler(others, MPI_ERRORS_RETURN);
    CHECK_ERROR(MPI_Recv(data, 1, MPI_INT, 0, 9, others, MPI_STATUS_IGNORE), MPI_ERR_PROC_ABORTED);
    CHECK_ERROR(MPI_Probe(0, 9, others, MPI_STATUS_IGNORE), MPI_ERR_PROC_ABORTED);
    CHECK_ERROR(MPI_Send(data, 1 << 18, MPI_INT, 0, 9, others), MPI_ERR_PROC_ABORTED);
    MPI_Irecv(data, 1, MPI_INT, 0, 9, others, &requests[0]);
    MPI_Issend(data + 1, 1, MPI_INT, 0, 9, others, &requests[1]);
    CHECK_ERROR(MPI_Waitall(2, requests, statuses), MPI_ERR_IN_STATUS);
    for (int i = 0; i < 2; i++)
        CHECK_ERROR(statuses[i].MPI_ERROR, MPI_ERR_PROC_ABORTED);
    int index;
    MPI_Irecv(data, 1, MPI_INT, 0, 9, WORLD, &requests[0]);
    MPI_Irecv(data + 1, 1, MPI_INT, 0, 9, others, &requests[1]);
    CHECK_ERROR(MPI_Waitany(2, requests, &index, MPI_STATUS_IGNORE), MPI_ERR_PROC_ABORTED);
    CHECK_EQUAL(index, 1);
    MPI_Send(data + 1, 1, MPI_INT, 0, 9, WORLD);
    MPI_Wait(&requests[0], MPI_STATUS_IGNORE);
    /* These fill its queue, and the next one never leaves. */
    int code = MPI_SUCCESS;
    while (code == MPI_SUCCESS)
        code = MPI_Send(data, 1, MPI_INT, 0, 9, others);
    CHECK_ERROR(code, MPI_ERR_PROC_ABORTED);
    MPI_Isend(data, 1, MPI_INT, 0, 9, others, &requests[0]);
    MPI_Request_free(&requests[0]);
    MPI_Comm_free(&others);
}

static void client_dies_while_server_polls(void)
{
    MPI_Comm others = lose_client();
    for (int found = false; !found; usleep(1000))
        MPI_Iprobe(0, 9, others, &found, MPI_STATUS_IGNORE);
}

static void *receive_from_self(void *unused)
{
    receive(rank, 5, WORLD);
    return unused;
}

static void all_threads_wait(void)
{
    start_thread(receive_from_self);
    ring();
}

/* The helper thread is none of the program's, and what it did earlier is no sign of life. */
static void threads_wait_beside_helper(void)
{
    MPI_Win window;
    MPI_Win_create(data, sizeof data, 1, MPI_INFO_NULL, WORLD, &window);
    usleep(rank == 0 ? 100 * 1000 : 0);
    MPI_Win_lock(MPI_LOCK_SHARED, !rank, 0, window);
    MPI_Win_unlock(!rank, window);
    all_threads_wait();
}

static void *idle(void *unused)
{
    pause();
    return unused;
}

static void idle_thread(void)
{
    start_thread(idle);
    ring();
}

static void thread_that_may_not_call(void)
{
    idle_thread();
}

static void failure_beside_idle_thread(void)
{
    if (rank == 0)
        idle_thread();
    MPI_Finalize();
    exit(5);
}

int main(int count, char **arguments)
{
    static const test_case cases[] = {
        CASE(ring, SINGLE),
        CASE(each_with_its_tag, SINGLE),
        CASE(head_to_head, SINGLE),
        CASE(wrong_tag, SINGLE),
        CASE(wrong_comm, SINGLE),
        CASE(wrong_source, SINGLE),
        CASE(reversed_ranks, SINGLE),
        CASE(requests, SINGLE),
        CASE(one_misses_the_barrier, SINGLE),
        CASE(sizes_differ_widely, SINGLE),
        CASE(roots_differ, SINGLE),
        CASE(collectives_differ, SINGLE),
        CASE(first_ranks_leave, SINGLE),
        CASE(one_skips_its_exit_handlers, SINGLE),
        CASE(unreceived_at_finalize, SINGLE),
        CASE(endless_short_sends, SINGLE),
        CASE(fails_before_the_barrier, SINGLE),
        CASE(after_a_slow_rank, SINGLE),
        CASE(locks, SINGLE),
        CASE(lock_all_meets_a_kept_lock, SINGLE),
        CASE(never_posted, SINGLE),
        CASE(parents_and_children, SINGLE),
        CASE(connected_jobs, SINGLE),
        CASE(client_dies, SINGLE),
        CASE(server_outlives_client, SINGLE),
        CASE(client_dies_while_server_polls, SINGLE),
        CASE(all_threads_wait, MULTIPLE),
        CASE(threads_wait_beside_helper, MULTIPLE),
        CASE(idle_thread, MULTIPLE),
        CASE(thread_that_may_not_call, FUNNELED),
        CASE(failure_beside_idle_thread, MULTIPLE),
        {0},
    };
    CHECK(count > 1);
    return run_case(cases, arguments);
}
