/* Times the cases that its arguments name.
 *
 *     mpiexec -n RANKS cases [--threads] [--long] CASE[:AMOUNT]...
 *
 * AMOUNT may end in K or M. For each case it prints a line with the batches, each as the placement of the
 * cores and the slowest rank's microseconds for one operation. With no case it only starts and stops. */
#include "harness.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "placement.h"

enum { MOST_CASES = 200, BATCHES = 5, MOST_GROWTH = 10 };

/* Seconds. Beside other programs a batch must span several of the scheduler's time slices. */
static const double SHORT_BATCH = 0.01, LONG_BATCH = 0.05;
static const double SLOW_BATCHES = 0.3; /* a case ends early once its batches have taken this long */
static const unsigned PATIENCE = 4;     /* a batch that takes longer has hung, and ends the job */

const char *program;
int rank, size, left, right, amount, words, operations;
double *out, *in;
long step, batch_end;
bool is_first_step;

static struct {
    const char *name;
    void (*run)(void);
} cases[MOST_CASES];
static int case_count;
static double batch_seconds;

/* The state of the case that is running. */
static struct measurement {
    long steps; /* in the batch under way, or 0 before the first */
    double began, spent;
    const char *placement;
    int count;
    struct {
        const char *placement;
        double figure;
    } batches[BATCHES];
} current;

void declare_case(const char *name, void run(void))
{
    cases[case_count].name = name;
    cases[case_count++].run = run;
}

void fail(const char *file, int line)
{
    fprintf(stderr, "rank %d: wrong result at %s:%d\n", rank, file, line);
    MPI_Abort(WORLD, 1);
}

void make_room(long count)
{
    free(out);
    free(in);
    out = malloc(count * sizeof *out);
    in = malloc(count * sizeof *in);
    REQUIRE(out && in);
    /* Or the first steps with each new root would time its page faults. */
    memset(out, 1, count * sizeof *out);
    memset(in, 1, count * sizeof *in);
}

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

void compute(double microseconds)
{
    for (double end = now() + 1e-6 * microseconds; now() < end;)
        continue;
}

static void record(const char *placement, double figure)
{
    current.batches[current.count].placement = placement;
    current.batches[current.count++].figure = figure;
}

void report_mean(double figure)
{
    MPI_Allreduce(MPI_IN_PLACE, &figure, 1, MPI_DOUBLE, MPI_SUM, WORLD);
    record("any", figure / size);
}

/* Batches grow until they are long enough to count. */
static void end_batch(void)
{
    double seconds = now() - current.began;
    MPI_Allreduce(MPI_IN_PLACE, &seconds, 1, MPI_DOUBLE, MPI_MAX, WORLD);
    if (current.count == 0 && seconds < batch_seconds / MOST_GROWTH) {
        current.steps *= MOST_GROWTH;
        return;
    }
    const char *before = current.placement;
    current.placement = find_placement();
    if (before) {
        record(before == current.placement ? before : "moving", 1e6 * seconds / current.steps / operations);
        current.spent += seconds;
    }
    current.steps = 1 + (long)(current.steps * batch_seconds / seconds);
}

bool start_batch(void)
{
    alarm(PATIENCE);
    if (current.steps > 0 && !is_first_step)
        end_batch();
    if (current.count == BATCHES || current.spent > SLOW_BATCHES)
        return false;
    is_first_step = current.steps == 0;
    current.steps += is_first_step;
    batch_end = step + current.steps;
    MPI_Barrier(WORLD);
    current.began = now();
    return true;
}

static void measure(const char *request)
{
    size_t length = strcspn(request, ":");
    int chosen = 0;
    while (chosen < case_count &&
           (strncmp(cases[chosen].name, request, length) != 0 || cases[chosen].name[length]))
        chosen++;
    char *unit = "";
    amount = request[length] ? (int)strtol(request + length + 1, &unit, 10) : 1;
    amount <<= *unit == 'K' ? 10 : *unit == 'M' ? 20 : 0;
    if (chosen == case_count || amount <= 0) {
        fprintf(stderr, "there is no case %s\n", request);
        MPI_Abort(WORLD, 2);
    }

    words = (amount + 7) / 8;
    operations = 1;
    current = (struct measurement){0};
    make_room((long)size * words);
    alarm(PATIENCE);
    cases[chosen].run();
    MPI_Barrier(WORLD);

    if (rank == 0) {
        printf("%s", request);
        for (int i = 0; i < current.count; i++)
            printf(" %s %.5g", current.batches[i].placement, current.batches[i].figure);
        printf("\n");
        fflush(stdout);
    }
}

static bool take_option(char ***arguments, const char *option)
{
    bool is_given = **arguments && strcmp(**arguments, option) == 0;
    *arguments += is_given;
    return is_given;
}

int main(int count, char **arguments)
{
    char **end = arguments + count;
    program = *arguments++;
    int level = take_option(&arguments, "--threads") ? MPI_THREAD_MULTIPLE : MPI_THREAD_SINGLE, provided;
    batch_seconds = take_option(&arguments, "--long") ? LONG_BATCH : SHORT_BATCH;

    MPI_Init_thread(NULL, NULL, level, &provided);
    MPI_Comm_rank(WORLD, &rank);
    MPI_Comm_size(WORLD, &size);
    REQUIRE(provided >= level);
    left = (rank + size - 1) % size;
    right = (rank + 1) % size;
    while (arguments < end)
        measure(*arguments++);
    return MPI_Finalize();
}
