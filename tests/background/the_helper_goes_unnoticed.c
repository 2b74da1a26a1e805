/* ranks: 2 */
/* machines: 1+1 */
#include <fenv.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <sys/wait.h>

#include "absence.h"

enum { LARGE = 1 << 20, IDLE_MICROSECONDS = 400 * 1000 };

static _Thread_local bool is_program;
static _Thread_local char large_private_array[4 << 20]; /* more than the helper's own stack */
static unsigned char *data;
static MPI_Win window;
static int exposed;

static void blocking_calls_need_none(void)
{
    MPI_Request request;
    MPI_Win allocated;
    MPI_Comm node;
    for (int bytes = 8; bytes <= (getenv("TEST_MACHINES") ? 400 : LARGE); bytes *= 50) {
        MPI_Sendrecv_replace(data, bytes, MPI_BYTE, !rank, 0, !rank, 0, WORLD, MPI_STATUS_IGNORE);
        MPI_Allreduce(MPI_IN_PLACE, data, bytes, MPI_BYTE, MPI_BOR, WORLD);
    }
    MPI_Isend(data, 8, MPI_BYTE, !rank, 0, WORLD, &request);
    MPI_Recv(data + 8, 8, MPI_BYTE, !rank, 0, WORLD, MPI_STATUS_IGNORE);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    MPI_Comm_split_type(WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node);
    MPI_Win_allocate(8, 1, MPI_INFO_NULL, node, &(void *){NULL}, &allocated);
    MPI_Win_free(&allocated);
    MPI_Comm_free(&node);
    CHECK_EQUAL(helper_thread(), 0);
}

/* Rank 0's helper serves rank 1, perhaps on that one's core. */
static void use_helper(void)
{
    if (rank == 0) {
        stay_away(1, true, "a lock");
        return;
    }
    MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 0, 0, window);
    MPI_Accumulate(&(int){1}, 1, MPI_INT, 0, 0, 1, MPI_INT, MPI_SUM, window);
    MPI_Win_unlock(0, window);
    say_done(1);
}

static void the_programs_thread_stays_as_it_was(void)
{
    cpu_set_t cores_before, cores;
    sigset_t blocked;
    sched_getaffinity(0, sizeof cores_before, &cores_before);
    MPI_Win_create(&exposed, sizeof exposed, 1, MPI_INFO_NULL, WORLD, &window);
    use_helper();
    CHECK(rank > 0 || helper_thread() != 0);
    sched_getaffinity(0, sizeof cores, &cores);
    CHECK(CPU_EQUAL(&cores, &cores_before));
    pthread_sigmask(SIG_BLOCK, NULL, &blocked);
    CHECK(!sigismember(&blocked, SIGUSR1));
}

/* The helper would die of this signal, if it took it. */
static void signals_wait_for_the_program(void)
{
    sigset_t set;
    sigemptyset(&set);
    sigaddset(&set, SIGUSR1);
    pthread_sigmask(SIG_BLOCK, &set, NULL);
    kill(getpid(), SIGUSR1);
    use_helper();
    CHECK_EQUAL(sigwaitinfo(&set, NULL), SIGUSR1);
}

static void a_child_exits_and_leaves_the_parents_helper(void)
{
    int status;
    pid_t child = fork();
    if (child == 0)
        exit(7);
    CHECK_EQUAL(waitpid(child, &status, 0), child);
    CHECK(WIFEXITED(status) && WEXITSTATUS(status) == 7);
    use_helper();
}

/* Rank 0 idles outside MPI, and rank 1 inside. Both have work pending. */
static void idle_ranks_use_no_processor(void)
{
    MPI_Request request;
    MPI_Issend(data, LARGE, MPI_BYTE, !rank, 1, WORLD, &request);
    MPI_Barrier(WORLD);
    clock_t before = clock();
    if (rank == 0)
        usleep(IDLE_MICROSECONDS);
    MPI_Barrier(WORLD);
    long used = (long)(clock() - before);
    if (used > IDLE_MICROSECONDS / 10)
        FAIL("idling took %ld microseconds of processor time", used);
    MPI_Recv(large_private_array, LARGE, MPI_BYTE, !rank, 1, WORLD, MPI_STATUS_IGNORE);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
}

static void add(void *in, void *inout, int *count, MPI_Datatype *type)
{
    (void)type;
    CHECK(is_program);
    for (int i = 0; i < *count; i++)
        ((char *)inout)[i] = (char)(((char *)inout)[i] + ((char *)in)[i]);
}

static int convert(void *memory, MPI_Datatype type, int count, void *file, MPI_Offset position, void *state)
{
    (void)type, (void)state;
    CHECK(is_program);
    memcpy(file, (char *)memory + position, count);
    return MPI_SUCCESS;
}

static int extent(MPI_Datatype type, MPI_Aint *bytes, void *state)
{
    (void)type, (void)state;
    *bytes = 1;
    return MPI_SUCCESS;
}

static void the_programs_code_runs_in_its_own_thread(void)
{
    MPI_Op op;
    MPI_File file;
    MPI_Request requests[2];
    MPI_Op_create(add, true, &op);
    MPI_Register_datarep("copied", MPI_CONVERSION_FN_NULL, convert, extent, NULL);
    MPI_File_open(WORLD, scratch_path, MPI_MODE_CREATE | MPI_MODE_WRONLY | MPI_MODE_DELETE_ON_CLOSE,
                  MPI_INFO_NULL, &file);
    MPI_File_set_view(file, rank * LARGE, MPI_CHAR, MPI_CHAR, "copied", MPI_INFO_NULL);
    memset(large_private_array, 1, LARGE);
    MPI_Iallreduce(MPI_IN_PLACE, large_private_array, LARGE, MPI_CHAR, op, WORLD, &requests[0]);
    MPI_File_iwrite_all(file, data, LARGE, MPI_CHAR, &requests[1]);
    use_helper();
    usleep(rank == 0 ? 50 * 1000 : 0);
    CHECK_EQUAL(MPI_Waitall(2, requests, MPI_STATUSES_IGNORE), MPI_SUCCESS);
    CHECK(large_private_array[0] == 2 && large_private_array[LARGE - 1] == 2);
    MPI_File_close(&file);
    MPI_Op_free(&op);
}

static void reductions_round_as_the_program_does(void)
{
    double term = rank == 0 ? 1 : 0x1p-60, sum;
    MPI_Request request;
    fesetround(FE_UPWARD);
    usleep(rank == 1 ? 10 * 1000 : 0);
    MPI_Iallreduce(&term, &sum, 1, MPI_DOUBLE, MPI_SUM, WORLD, &request);
    usleep(rank == 0 ? 80 * 1000 : 0);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    fesetround(FE_TONEAREST);
    CHECK(sum == 1 + 0x1p-52);
}

int main(void)
{
    is_program = true;
    start_with_signals(MPI_THREAD_SINGLE);
    data = new_pattern(LARGE, rank);
    blocking_calls_need_none();
    the_programs_thread_stays_as_it_was();
    signals_wait_for_the_program();
    a_child_exits_and_leaves_the_parents_helper();
    idle_ranks_use_no_processor();
    the_programs_code_runs_in_its_own_thread();
    reductions_round_as_the_program_does();
    MPI_Win_free(&window);
    CHECK_EQUAL(exposed, rank == 0 ? 4 : 0);
    free(data);
    MPI_Finalize();
    for (time_t start = time(NULL); helper_thread();) /* a joined thread stays listed for a moment */
        CHECK(time(NULL) - start < HOPELESS_SECONDS);
    return 0;
}
