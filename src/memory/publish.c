/* memory/publish.c: stores that go past the cache, and the trial that says which stores to use. */
#include "memory/publish.h"

#include <unistd.h>

#include "base/wait.h"

#if defined(__x86_64__) && !defined(__SANITIZE_THREAD__)
#include <emmintrin.h>

static const bool can_stream = true;

/* Whole lines only: `to` and `bytes` are multiples of a line. */
static void stream_lines(char *to, const char *from, size_t bytes)
{
    enum { READ_AHEAD = 2048 }; /* which takes a sixth off the time for 64 MiB */
    for (size_t line = 0; line < bytes; line += DN_CACHE_LINE) {
        __m128i *target = (void *)(to + line);
        const __m128i_u *source = (const void *)(from + line);
        if (line + READ_AHEAD < bytes) /* another core may be writing what follows */
            __builtin_prefetch(from + line + READ_AHEAD);
        _mm_stream_si128(target, source[0]);
        _mm_stream_si128(target + 1, source[1]);
        _mm_stream_si128(target + 2, source[2]);
        _mm_stream_si128(target + 3, source[3]);
    }
    _mm_sfence();
}
#else
static const bool can_stream = false;

static void stream_lines(char *to, const char *from, size_t bytes)
{
    dn_copy(to, from, bytes);
}
#endif

enum {
    WRITES_BETWEEN_TRIALS = 64,
    WRITES_AFTER_AGREEMENT = 512, /* since a trial every 64 costs 2% */
    /* What a reader loses by going to memory: from 87 to 126 microseconds for a MiB, within one chiplet. */
    READER_NANOSECONDS_PER_KIB = 40,
};

void dn_stream_copy(void *restrict target, const void *restrict source, size_t bytes)
{
    char *to = target;
    const char *from = source;
    size_t head = dn_min(-(uintptr_t)to % DN_CACHE_LINE, bytes), tail = (bytes - head) % DN_CACHE_LINE;
    if (head | tail) {
        dn_copy(to, from, head);
        dn_copy(to + bytes - tail, from + bytes - tail, tail);
    }
    stream_lines(to + head, from + head, bytes - head - tail);
}

bool dn_outgrows_cache(size_t bytes)
{
    /* Some processors report the sum of their chiplets' caches, of which a core can use only one. */
    enum { SMALLEST_CACHE = 8 << 20, LARGEST_CACHE = 32 << 20 };
    if (bytes < SMALLEST_CACHE / 2)
        return false;
    static atomic_long known;
    if (!known) {
        long reported = sysconf(_SC_LEVEL3_CACHE_SIZE);
        known = reported > 0 ? dn_min(reported, LARGEST_CACHE) : LARGEST_CACHE;
    }
    return bytes >= (size_t)known / 2;
}

enum { BY_LOOP, BY_STRING, PAST_CACHE, WAYS };

/* A trial favours the loop, as its shares are short. In real use fast strings are up to a quarter ahead. */
static int usual_way(void)
{
    return dn_strings_are_fast ? BY_STRING : BY_LOOP;
}

static void copy_by(int way, char *to, const char *from, size_t bytes)
{
    if (way == BY_LOOP)
        dn_copy_by_loop(to, from, bytes);
    else if (way == BY_STRING)
        dn_copy_by_string(to, from, bytes);
    else
        dn_stream_copy(to, from, bytes);
}

static int64_t time_after_stores(void)
{
    atomic_thread_fence(memory_order_seq_cst);
    return dn_now();
}

static dn_gauge_verdict judge(int64_t times[WAYS], size_t share)
{
    times[PAST_CACHE] += (int64_t)(share * READER_NANOSECONDS_PER_KIB / DN_KiB);
    int best = usual_way();
    for (int way = best; way < WAYS; way++)
        best = times[way] < times[best] ? way : best;
    return (dn_gauge_verdict){(unsigned char)best, .stages = times[BY_LOOP] > times[best] + times[best] / 2};
}

/* Each way copies an equal share. An interrupt can spoil a trial, so only two that agree change anything. */
static void hold_trial(dn_gauge *gauge, char *to, const char *from, size_t bytes)
{
    size_t share = bytes / WAYS / DN_CACHE_LINE * DN_CACHE_LINE, done = bytes - WAYS * share;
    dn_copy(to, from, done);
    int64_t times[WAYS], start = time_after_stores();
    for (int way = 0; way < WAYS; way++, done += share) {
        copy_by(way, to + done, from + done, share);
        times[way] = time_after_stores() - start;
        start += times[way];
    }
    dn_gauge_verdict verdict = judge(times, share);
    gauge->trials_agree = verdict.way == gauge->latest.way && verdict.stages == gauge->latest.stages;
    if (gauge->trials_agree)
        gauge->in_force = verdict;
    gauge->latest = verdict;
}

/* Oversubscribed ranks share cores, and so their caches. */
static bool is_gauged(const dn_gauge *gauge, size_t bytes)
{
    return can_stream && bytes >= DN_GAUGED_FROM && !dn_oversubscribed && !gauge->is_off;
}

static bool trial_is_due(const dn_gauge *gauge)
{
    return gauge->writes == (gauge->trials_agree ? WRITES_AFTER_AGREEMENT : WRITES_BETWEEN_TRIALS);
}

bool dn_gauge_allows_in_place(dn_gauge *gauge, size_t bytes)
{
    if (!is_gauged(gauge, bytes))
        return true;
    if (trial_is_due(gauge) || gauge->in_force.stages)
        return false;
    gauge->writes++;
    return true;
}

DN_NOINLINE void dn_publish(dn_gauge *gauge, void *restrict to, const void *restrict from, size_t bytes)
{
    if (!is_gauged(gauge, bytes)) {
        dn_copy_for_other_core(to, from, bytes);
    } else if (trial_is_due(gauge)) {
        hold_trial(gauge, to, from, bytes);
        gauge->writes = 0;
    } else {
        copy_by(gauge->in_force.way == BY_LOOP ? usual_way() : gauge->in_force.way, to, from, bytes);
        gauge->writes++;
    }
}
