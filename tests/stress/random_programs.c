/* Random right programs give the right bytes. This file has the arguments and the loop of rounds; the rest
 * starts at random/stress.h. Tests.cmake adds runs with other arguments. */
/* ranks: 2 */
/* machines: a2+b2+a1 */
#include "random/stress.h"

#include <limits.h>
#include <time.h>

enum { STEPS_IN_A_ROUND = 40, SHORTEST_WATCHED_RUN = 60 };

int world_rank, largest_size, device_percent, absence_chances;
char file_prefix[32];

static long seed = 1, first, rounds = 6, seconds, threads, largest_kib = 4096, device, absences = 1;

static const struct {
    const char *name;
    long *value, most;
    const char *meaning;
} options[] = {
    {"--seed", &seed, LONG_MAX, "chooses the programs"},
    {"--first", &first, INT_MAX, "the round to start with"},
    {"--rounds", &rounds, INT_MAX, "how many rounds to run"},
    {"--seconds", &seconds, INT_MAX, "run so long instead; from 60 on, memory is printed and must not grow"},
    {"--threads", &threads, MOST_THREADS, "threads in each rank; 0 is MPI_THREAD_SINGLE"},
    {"--largest", &largest_kib, 32768, "about the largest message, in KiB"},
    {"--absences", &absences, 100, "the percentage of pending operations after which a rank leaves MPI"},
    {"--device", &device, 100, "the percentage of buffers that come from libcuda.so.1"},
};

static bool read_option(const char *name, const char *text)
{
    for (int i = 0; text && i < COUNT(options); i++) {
        char *end;
        long value = strtol(text, &end, 10);
        if (strcmp(name, options[i].name) == 0 && end > text && !*end && value >= 0 &&
            value <= options[i].most) {
            *options[i].value = value;
            return true;
        }
    }
    return false;
}

static void read_arguments(int count, char **words)
{
    for (int i = 1; i < count; i += 2) {
        if (read_option(words[i], words[i + 1]))
            continue;
        fprintf(stderr, "Cannot use %s. Each option takes a number:\n", words[i]);
        for (int j = 0; j < COUNT(options); j++)
            fprintf(stderr, "  %-10s %s (0 to %ld)\n", options[j].name, options[j].meaning, options[j].most);
        exit(2);
    }
    largest_size = (int)largest_kib << 10;
    device_percent = (int)device;
    absence_chances = absences ? 100 / (int)absences : INT_MAX;
}

int main(int count, char **words)
{
    read_arguments(count, words);
    memory_prepare();
    if (device_percent > 0)
        gpu_start();
    int provided, size;
    MPI_Init_thread(NULL, NULL, threads > 0 ? MPI_THREAD_MULTIPLE : MPI_THREAD_SINGLE, &provided);
    MPI_Comm_rank(MPI_COMM_WORLD, &world_rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    failures_watch(seed);
    if (size > MOST_RANKS)
        fail("%d ranks are more than this test's %d", size, MOST_RANKS);
    MPI_Buffer_attach(MPI_BUFFER_AUTOMATIC, 0);
    snprintf(file_prefix, sizeof file_prefix, "stress-%x-%lx", (unsigned)getpid(), (unsigned long)time(NULL));
    MPI_Bcast(file_prefix, sizeof file_prefix, MPI_CHAR, 0, MPI_COMM_WORLD);

    double start = MPI_Wtime(), elapsed = 0;
    long done = 0;
    for (int sample = 0; seconds > 0 ? elapsed < seconds : done < rounds;) {
        note_round(first + done);
        restart_memory_kinds(mix(seed, first + done));
        run_round(mix(seed, first + done++), STEPS_IN_A_ROUND, (int)threads);
        elapsed = MPI_Wtime() - start;
        MPI_Bcast(&elapsed, 1, MPI_DOUBLE, 0, MPI_COMM_WORLD);
        while (seconds >= SHORTEST_WATCHED_RUN && sample < MEMORY_SAMPLES &&
               elapsed * MEMORY_SAMPLES >= seconds * (sample + 1))
            memory_sample(sample++, elapsed, done);
    }
    memory_require_no_growth();

    note_round(first + done);
    restart_memory_kinds(mix(~seed, first + done));
    run_ending(mix(~seed, first + done));
    if (world_rank == 0)
        printf("Seed %ld: %ld rounds passed on %d ranks\n", seed, done, size);
    return 0;
}
