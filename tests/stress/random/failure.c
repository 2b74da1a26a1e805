/* Says where the program was when it failed: by a check, an error of MPI, a signal, or standing still. */
#include "stress.h"

#include <inttypes.h>
#include <signal.h>
#include <stdatomic.h>

enum { SECONDS_FOR_A_ROUND = 100 };

static uint64_t run_seed;
static atomic_long current_round;
static _Thread_local int this_thread;
static struct {
    atomic_int step;
    _Atomic(const char *) name;
} places[MOST_THREADS + 1];
static struct sigaction former_actions[NSIG];

void note_round(long round)
{
    current_round = round;
    alarm(SECONDS_FOR_A_ROUND);
}

/* Relaxed, or these would order the threads and hide races from ThreadSanitizer. */
void note_step(int thread, int step, const char *name)
{
    this_thread = thread;
    atomic_store_explicit(&places[thread].step, step, memory_order_relaxed);
    atomic_store_explicit(&places[thread].name, name, memory_order_relaxed);
}

static void say(int thread, const char *what)
{
    char line[1024];
    int length =
        snprintf(line, sizeof line, "seed %" PRIu64 ", round %ld, step %d (%s), rank %d, thread %d: %.800s\n",
                 run_seed, current_round, places[thread].step, places[thread].name, world_rank, thread, what);
    if (write(STDERR_FILENO, line, length) < 0)
        _exit(1);
}

void fail(const char *format, ...)
{
    char text[800];
    va_list values;
    va_start(values, format);
    vsnprintf(text, sizeof text, format, values);
    va_end(values);
    say(this_thread, text);
    _exit(1);
}

void require_equal(const char *file, int line, const char *what, long long actual, long long expected)
{
    if (actual != expected)
        fail("%s:%d: %s is %lld, expected %lld", file, line, what, actual, expected);
}

void *allocate(size_t size)
{
    void *memory = malloc(size + (size == 0));
    if (!memory)
        fail("the test cannot allocate %zu bytes", size);
    return memory;
}

static void on_error(MPI_Comm *comm, int *code, ...)
{
    (void)comm;
    char text[MPI_MAX_ERROR_STRING];
    int length;
    MPI_Error_string(*code, text, &length);
    fail("%s", text);
}

static void on_signal(int number)
{
    for (int thread = 0; thread <= MOST_THREADS; thread++)
        if (places[thread].name)
            say(thread, number == SIGALRM ? "the round does not end" : "was here when a signal came");
    sigaction(number, &former_actions[number], NULL);
    if (number != SIGSEGV) /* which comes again by itself, with the address that a sanitizer reports */
        raise(number);
}

void failures_watch(uint64_t seed)
{
    run_seed = seed;
    note_step(0, 0, "start");

    MPI_Errhandler handler;
    MPI_Comm_create_errhandler(on_error, &handler);
    MPI_Comm_set_errhandler(MPI_COMM_WORLD, handler);
    MPI_Comm_set_errhandler(MPI_COMM_SELF, handler);
    MPI_Errhandler_free(&handler);
    MPI_File_set_errhandler(MPI_FILE_NULL, MPI_ERRORS_ARE_FATAL);

    const int numbers[] = {SIGALRM, SIGTERM, SIGABRT, SIGSEGV, SIGBUS};
    for (int i = 0; i < COUNT(numbers); i++)
        sigaction(numbers[i], &(struct sigaction){.sa_handler = on_signal}, &former_actions[numbers[i]]);
}
