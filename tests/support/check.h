/* What every test program uses: checks that say what was expected, and seeded random numbers.
 *
 * A failed check prints its place, the rank and the values, and ends the process with status 1, which ends
 * the job. Checks make no MPI call while they pass, so they work before MPI_Init and after MPI_Finalize. */
#pragma once

#include <mpi.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define CHECK(condition) ((condition) ? (void)0 : FAIL("%s is false", #condition))

/* For integers, pointers and handles. Compare floating-point numbers with CHECK_CLOSE. */
#define CHECK_EQUAL(actual, expected) \
    check_equal(__FILE__, __LINE__, #actual, (long long)(actual), (long long)(expected))

#define CHECK_CLOSE(actual, expected, tolerance) \
    check_close(__FILE__, __LINE__, #actual, (actual), (expected), (tolerance))

#define CHECK_STRING(actual, expected) check_string(__FILE__, __LINE__, #actual, (actual), (expected))

/* The call returns an error of this class. Its object needs MPI_ERRORS_RETURN. */
#define CHECK_ERROR(call, class) check_error(__FILE__, __LINE__, #call, (call), (class))

#define FAIL(...) check_fail(__FILE__, __LINE__, __VA_ARGS__)

/* The exit status of a test that this machine cannot run. */
enum { TEST_SKIPPED = 77 };

__attribute__((format(printf, 3, 4))) static inline _Noreturn void check_fail(const char *file, int line,
                                                                              const char *format, ...)
{
    char text[1024];
    va_list values;
    va_start(values, format);
    vsnprintf(text, sizeof text, format, values);
    va_end(values);

    int started = 0, finished = 0, rank = -1;
    PMPI_Initialized(&started);
    PMPI_Finalized(&finished);
    if (started && !finished)
        PMPI_Comm_rank(MPI_COMM_WORLD, &rank);

    fflush(stdout);
    fprintf(stderr, "%s:%d: rank %d: %s\n", file, line, rank, text);
    _exit(1);
}

static inline void check_equal(const char *file, int line, const char *what, long long actual,
                               long long expected)
{
    if (actual != expected)
        check_fail(file, line, "%s is %lld, expected %lld", what, actual, expected);
}

static inline void check_close(const char *file, int line, const char *what, double actual, double expected,
                               double tolerance)
{
    if (!(actual >= expected - tolerance && actual <= expected + tolerance))
        check_fail(file, line, "%s is %.17g, expected %.17g within %g", what, actual, expected, tolerance);
}

static inline void check_string(const char *file, int line, const char *what, const char *actual,
                                const char *expected)
{
    if (strcmp(actual, expected) != 0)
        check_fail(file, line, "%s is \"%s\", expected \"%s\"", what, actual, expected);
}

static inline void check_error(const char *file, int line, const char *what, int code, int expected)
{
    int class = MPI_SUCCESS;
    if (code != MPI_SUCCESS)
        PMPI_Error_class(code, &class);
    if (class == expected)
        return;

    char text[MPI_MAX_ERROR_STRING] = "";
    int length;
    PMPI_Error_string(code, text, &length);
    check_fail(file, line, "%s gave class %d (%s), expected class %d", what, class, text, expected);
}

/* SplitMix64: equal seeds give equal numbers on every rank and machine. Start with `random_state r = {seed}`.
 */
typedef struct {
    uint64_t seed;
} random_state;

static inline uint64_t random_next(random_state *random)
{
    uint64_t bits = random->seed += 0x9e3779b97f4a7c15U;
    bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9U;
    bits = (bits ^ (bits >> 27)) * 0x94d049bb133111ebU;
    return bits ^ (bits >> 31);
}

/* A number from low to high, both included. */
static inline int random_between(random_state *random, int low, int high)
{
    return (int)(low + (int64_t)(random_next(random) % (uint64_t)((int64_t)high - low + 1)));
}

static inline void random_fill(random_state *random, void *memory, size_t bytes)
{
    for (size_t i = 0; i < bytes; i++)
        ((unsigned char *)memory)[i] = (unsigned char)random_next(random);
}
