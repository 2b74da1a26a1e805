/* What the cases share. They are plain MPI, so that one source measures every implementation.
 *
 * A case prepares, takes one step in each turn of `while (timing())`, and cleans up. It fills what it sends
 * and checks what arrives: every word in the first step, which is not timed, and then both ends. */
#pragma once

#include <mpi.h>
#include <stdbool.h>

#define WORLD MPI_COMM_WORLD

#define CASE(name)                                                \
    static void case_##name(void);                                \
    __attribute__((constructor)) static void declare_##name(void) \
    {                                                             \
        declare_case(#name, case_##name);                         \
    }                                                             \
    static void case_##name(void)

#define REQUIRE(is_right) ((is_right) ? (void)0 : fail(__FILE__, __LINE__))

extern const char *program;
extern int rank, size;
extern int left, right; /* this rank's neighbours in a ring */

extern int amount;       /* what follows the case's name: bytes, unless the case says otherwise */
extern int words;        /* how many doubles make those bytes */
extern double *out, *in; /* from malloc, each with room for `words` of every rank */

extern long step;      /* grows with every step, alike on all ranks */
extern int operations; /* in a step, 1 unless the case sets it. Its figure is for one of them */

extern long batch_end;
extern bool is_first_step;

void declare_case(const char *name, void run(void));
void fail(const char *file, int line);
bool start_batch(void);

/* Replaces `out` and `in` by buffers of that many doubles. */
void make_room(long count);

/* Keeps the processor busy outside MPI. */
void compute(double microseconds);

/* For a case whose figure is no time of a step. Collective. */
void report_mean(double figure);

static inline bool timing(void)
{
    return ++step < batch_end || start_batch();
}

/* Words differ by their place, and a sum or maximum of patterns is the pattern of that of their values. */
static inline double pattern(double value, long place)
{
    return value * (double)(1 + place % 1021);
}

static inline void fill(double *block, double value)
{
    block[0] = value;
    block[words - 1] = pattern(value, words - 1);
    for (long i = 0; is_first_step && i < words; i++)
        block[i] = pattern(value, i);
}

static inline bool holds(const double *block, double value)
{
    for (long i = 0; is_first_step && i < words; i++)
        if (block[i] != pattern(value, i))
            return false;
    return block[0] == value && block[words - 1] == pattern(value, words - 1);
}

/* The same for `count` blocks in a row, whose values rise by one. */
static inline void fill_blocks(double *blocks, int count, double value)
{
    for (long i = 0; i < count; i++)
        fill(blocks + i * words, value + i);
}

static inline bool blocks_hold(const double *blocks, int count, double value)
{
    for (long i = 0; i < count; i++)
        if (!holds(blocks + i * words, value + i))
            return false;
    return true;
}
