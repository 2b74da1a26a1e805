/* A rank that takes the steps that its arguments name, in order. Some steps are work that all ranks share,
 * and the rest make life hard for this one. A step that ends in "=forever" is repeated. */
#include "forbid.h"

#include <fcntl.h>
#include <signal.h>
#include <sys/resource.h>
#include <time.h>

enum { LARGE = 1 << 20, DESCRIPTORS = 256 };

static int rank, size, next, previous;
static char *program;
static int out[LARGE], in[LARGE];

static void init(void)
{
    MPI_Init(NULL, NULL);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    next = (rank + 1) % size;
    previous = (rank + size - 1) % size;

    MPI_Comm parent;
    MPI_Comm_get_parent(&parent);
    if (parent != MPI_COMM_NULL)
        MPI_Comm_disconnect(&parent);
}

static void finalize(void)
{
    MPI_Finalize();
}

static void pass_on(int count)
{
    out[count - 1] = rank;
    MPI_Sendrecv(out, count, MPI_INT, next, 0, in, count, MPI_INT, previous, 0, MPI_COMM_WORLD,
                 MPI_STATUS_IGNORE);
    CHECK_EQUAL(in[count - 1], previous);
}

static void small(void)
{
    for (int i = 0; i < 100; i++)
        pass_on(1 + i * i);
}

/* Often enough for the kernel's copy to be tried. Most bytes of each message were never set. */
static void reuse(void)
{
    enum { COUNT = 40000, TIMES = 80 };
    int *sent = malloc(COUNT * sizeof *sent), *received = malloc(COUNT * sizeof *received);
    for (int time = 0; time < TIMES; time++) {
        sent[0] = sent[COUNT - 1] = time + rank;
        if (rank == 0)
            MPI_Send(sent, COUNT, MPI_INT, next, 0, MPI_COMM_WORLD);
        MPI_Recv(received, COUNT, MPI_INT, previous, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        if (rank != 0)
            MPI_Send(sent, COUNT, MPI_INT, next, 0, MPI_COMM_WORLD);
        CHECK_EQUAL(received[0], time + previous);
        CHECK_EQUAL(received[COUNT - 1], time + previous);
    }
    free(sent);
    free(received);
}

static void large(void)
{
    pass_on(LARGE);
}

static void unexpected(void)
{
    enum { MESSAGES = 100, EACH = LARGE / MESSAGES };
    MPI_Request requests[MESSAGES];
    for (int i = 0; i < MESSAGES; i++)
        MPI_Isend(out, EACH, MPI_INT, next, i, MPI_COMM_WORLD, &requests[i]);
    for (int i = MESSAGES; i-- > 0;)
        MPI_Recv(in, EACH, MPI_INT, previous, i, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    MPI_Waitall(MESSAGES, requests, MPI_STATUSES_IGNORE);
}

static void collectives(void)
{
    MPI_Comm reversed;
    MPI_Request request;
    MPI_Comm_split(MPI_COMM_WORLD, 0, -rank, &reversed);
    MPI_Iallreduce(out, in, LARGE / 4, MPI_INT, MPI_MAX, reversed, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    MPI_Alltoall(out, LARGE / 4 / size, MPI_INT, in, LARGE / 4 / size, MPI_INT, reversed);
    MPI_Allreduce(&rank, in, 1, MPI_INT, MPI_MAX, reversed);
    CHECK_EQUAL(in[0], size - 1);
    MPI_Comm_free(&reversed);
}

static void window(void)
{
    MPI_Win window;
    int *memory;
    MPI_Win_allocate(sizeof out, sizeof(int), MPI_INFO_NULL, MPI_COMM_WORLD, &memory, &window);
    out[LARGE - 1] = 7;
    MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 0, 0, window);
    MPI_Put(out, LARGE, MPI_INT, 0, 0, LARGE, MPI_INT, window);
    MPI_Win_unlock(0, window);
    MPI_Win_fence(0, window);
    CHECK(rank != 0 || memory[LARGE - 1] == 7);
    MPI_Win_free(&window);
}

static void file(void)
{
    MPI_File file;
    MPI_File_set_errhandler(MPI_FILE_NULL, MPI_ERRORS_ARE_FATAL);
    MPI_File_open(MPI_COMM_WORLD, "data", MPI_MODE_CREATE | MPI_MODE_RDWR | MPI_MODE_DELETE_ON_CLOSE,
                  MPI_INFO_NULL, &file);
    MPI_File_write_ordered(file, &rank, 1, MPI_INT, MPI_STATUS_IGNORE);
    MPI_File_read_at_all(file, rank * sizeof rank, in, 1, MPI_INT, MPI_STATUS_IGNORE);
    CHECK_EQUAL(in[0], rank);
    MPI_File_close(&file);
}

static void spawn(void)
{
    MPI_Comm children;
    MPI_Comm_spawn(program, (char *[]){"init", "finalize", NULL}, 1, MPI_INFO_NULL, 0, MPI_COMM_WORLD,
                   &children, MPI_ERRCODES_IGNORE);
    MPI_Comm_disconnect(&children);
}

/* Rank 0 only accepts connections here, and the others only make them. */
static void report(void)
{
    if (rank != 0)
        MPI_Ssend(NULL, 0, MPI_INT, 0, 0, MPI_COMM_WORLD);
    for (int i = 1; rank == 0 && i < size; i++)
        MPI_Recv(NULL, 0, MPI_INT, MPI_ANY_SOURCE, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

static void forbid_direct_copies(void)
{
    forbid(SYS_process_vm_readv);
    forbid(SYS_process_vm_writev);
}

/* As if the other ranks were hidden from it, so that their memory must come over a socket. */
static void forbid_opening(void)
{
    forbid(SYS_openat);
}

/* As a program does that closes what it has not opened, and then opens files of its own. */
static void replace_shared_memory(void)
{
    char path[32], target[64];
    for (int descriptor = 0; descriptor < DESCRIPTORS; descriptor++) {
        snprintf(path, sizeof path, "/proc/self/fd/%d", descriptor);
        if (readlink(path, target, sizeof target) > 14 && memcmp(target, "/memfd:dunlin ", 14) == 0)
            dup2(fileno(tmpfile()), descriptor);
    }
}

static void wait_for_a_signal(void)
{
    pause();
}

/* The kernel's timer strikes at whatever instruction the rank has reached. */
static void be_killed_in(long microseconds)
{
    timer_t timer;
    struct sigevent event = {.sigev_notify = SIGEV_SIGNAL, .sigev_signo = SIGKILL};
    struct itimerspec when = {.it_value = {microseconds / 1000000, microseconds % 1000000 * 1000 + 1}};
    CHECK_EQUAL(timer_create(CLOCK_MONOTONIC, &event, &timer), 0);
    CHECK_EQUAL(timer_settime(timer, 0, &when, NULL), 0);
}

static void leave_descriptors(long spare)
{
    int taken[DESCRIPTORS], count = 0;
    CHECK_EQUAL(setrlimit(RLIMIT_NOFILE, &(struct rlimit){DESCRIPTORS, DESCRIPTORS}), 0);
    while ((taken[count] = open("/dev/null", O_RDONLY | O_CLOEXEC)) >= 0)
        count++;
    while (spare-- > 0 && count > 0)
        close(taken[--count]);
}

static void leave_memory(long kibibytes)
{
    long pages;
    FILE *sizes = fopen("/proc/self/statm", "r");
    CHECK(sizes && fscanf(sizes, "%ld", &pages) == 1);
    fclose(sizes);
    rlim_t limit = pages * getpagesize() + (kibibytes << 10);
    CHECK_EQUAL(setrlimit(RLIMIT_AS, &(struct rlimit){limit, limit}), 0);
}

static const struct {
    const char *name;
    void (*work)(void);
    void (*hardship)(long);
} steps[] = {
    {"init", .work = init},
    {"finalize", .work = finalize},
    {"small", .work = small},
    {"large", .work = large},
    {"reuse", .work = reuse},
    {"unexpected", .work = unexpected},
    {"collectives", .work = collectives},
    {"report", .work = report},
    {"window", .work = window},
    {"file", .work = file},
    {"spawn", .work = spawn},
    {"seccomp", .work = forbid_direct_copies},
    {"blind", .work = forbid_opening},
    {"close", .work = replace_shared_memory},
    {"pause", .work = wait_for_a_signal},
    {"kill", .hardship = be_killed_in},
    {"descriptors", .hardship = leave_descriptors},
    {"memory", .hardship = leave_memory},
};

static void take_step(const char *name, const char *value)
{
    size_t step = 0;
    while (strcmp(steps[step].name, name) != 0)
        if (++step == sizeof steps / sizeof *steps)
            FAIL("there is no step %s", name);
    if (steps[step].hardship) {
        steps[step].hardship(atol(value));
        return;
    }
    do
        steps[step].work();
    while (strcmp(value, "forever") == 0);
}

int main(int count, char **words)
{
    program = words[0];
    for (int i = 1; i < count; i++) {
        char *value = words[i];
        const char *name = strsep(&value, "=");
        take_step(name, value ? value : "");
    }
    return 0;
}
