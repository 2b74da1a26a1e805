/* insight/check/buffers.c: the buffers of pending operations: none is written twice, or changed while it is
 * read. */
#include <pthread.h>
#include <string.h>

#include "base/memory.h"
#include "datatype/runs.h"
#include "insight/check/parts.h"

struct dn_claim {
    dn_buffer data;
    const dn_caller *caller;
    bool writes;
    union {
        size_t place;      /* of a writer, among `spans` */
        uint64_t checksum; /* of a reader */
    };
};

typedef struct {
    uintptr_t low, high;
    dn_claim *claim;
} span;

/* A collector's thread may free a request at any thread level. */
static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static span *spans;
static size_t span_count, span_room;

static dn_claim *new_claim(const dn_buffer *data, const dn_caller *caller, bool writes)
{
    dn_type_retain(data->type);
    return dn_duplicate(&(dn_claim){.data = *data, .caller = caller, .writes = writes}, sizeof(dn_claim));
}

/* ---- Writers ---- */

static int by_start(const void *a, const void *b)
{
    uintptr_t first = ((const span *)a)->low, second = ((const span *)b)->low;
    return (first > second) - (first < second);
}

static void add_runs(dn_claim *claim, span **runs, size_t *count)
{
    dn_runs walk;
    dn_runs_start(&walk, claim->data.type, 0, (dn_count)dn_buffer_size(&claim->data));
    for (dn_run run; dn_runs_next(&walk, &run); ++*count) {
        if ((*count & (*count - 1)) == 0)
            *runs = dn_reallocate(*runs, dn_max(2 * *count, 1) * sizeof **runs);
        uintptr_t low = (uintptr_t)claim->data.base + (uintptr_t)run.displacement;
        (*runs)[*count] = (span){low, low + (uintptr_t)run.length, claim};
    }
}

/* Two columns of a matrix lie within each other's bounds, and share no byte. */
static bool share_a_byte(dn_claim *a, dn_claim *b)
{
    span *runs = NULL;
    size_t count = 0;
    add_runs(a, &runs, &count);
    add_runs(b, &runs, &count);
    if (runs)
        qsort(runs, count, sizeof *runs, by_start);
    uintptr_t ends[2] = {0, 0};
    bool shared = false;
    for (size_t i = 0; i < count && !shared; i++) {
        int side = runs[i].claim == a;
        shared = runs[i].low < ends[!side];
        ends[side] = dn_max(ends[side], runs[i].high);
    }
    free(runs);
    return shared;
}

static _Noreturn void report_overlap(const dn_claim *earlier, const dn_claim *later)
{
    dn_finding_start("error", "two pending receives write to the same memory");
    dn_finding_add_own(earlier->caller, &earlier->data, "first receives");
    dn_finding_add_own(later->caller, &later->data, "then receives");
    dn_finding_end_job();
}

dn_claim *dn_claim_to_write(const dn_buffer *data, const dn_caller *caller)
{
    dn_count low = 0, high = 0;
    if (dn_buffer_size(data) > 0)
        dn_type_span(data->type, data->count, &low, &high);
    dn_claim *claim = new_claim(data, caller, true);
    span added = {(uintptr_t)data->base + (uintptr_t)low, (uintptr_t)data->base + (uintptr_t)high, claim};

    pthread_mutex_lock(&mutex);
    for (size_t i = 0; i < span_count; i++)
        if (spans[i].low < added.high && added.low < spans[i].high && share_a_byte(spans[i].claim, claim))
            report_overlap(spans[i].claim, claim);
    if (span_count == span_room)
        spans = dn_reallocate(spans, (span_room = 2 * span_room + 16) * sizeof *spans);
    spans[claim->place = span_count++] = added;
    pthread_mutex_unlock(&mutex);
    return claim;
}

const dn_caller *dn_claimant_of(const dn_buffer *data)
{
    const dn_caller *caller = NULL;
    pthread_mutex_lock(&mutex);
    for (size_t i = 0; i < span_count; i++)
        if (memcmp(&spans[i].claim->data, data, sizeof *data) == 0)
            caller = spans[i].claim->caller;
    pthread_mutex_unlock(&mutex);
    return caller;
}

/* ---- Readers ---- */

/* Fletcher's sums, in lanes: a change to one word always shows, and so does a swap. */
typedef uint64_t lanes __attribute__((vector_size(32), aligned(1), may_alias));

DN_INLINE uint64_t sum_in_lanes(const char *bytes, size_t size, uint64_t before)
{
    lanes first = {before}, second = {0}, tail = {0};
    size_t whole = size - size % sizeof(lanes);
#pragma GCC unroll 8
    for (size_t i = 0; i < whole; i += sizeof(lanes))
        second += first += *(const lanes *)(bytes + i);
    if (size > whole)
        memcpy(&tail, bytes + whole, size - whole);
    second += first += tail;
    uint64_t sum = 0;
    for (size_t lane = 0; lane < sizeof(lanes) / sizeof sum; lane++)
        sum = (sum << 7 | sum >> 57) + first[lane] * UINT64_C(0x9e3779b97f4a7c15) + second[lane] * 2;
    return sum;
}

#if defined(__x86_64__)
static __attribute__((target("avx2"))) uint64_t sum_with_avx2(const char *bytes, size_t size, uint64_t before)
{
    return sum_in_lanes(bytes, size, before);
}
#endif

static uint64_t sum_of(const char *bytes, size_t size, uint64_t before)
{
#if defined(__x86_64__)
    if (__builtin_cpu_supports("avx2"))
        return sum_with_avx2(bytes, size, before);
#endif
    return sum_in_lanes(bytes, size, before);
}

static uint64_t checksum_of(const dn_buffer *data)
{
    size_t size = dn_buffer_size(data);
    if (dn_buffer_is_dense(data))
        return sum_of(dn_buffer_start(data), size, 0);
    char packed[4 * DN_KiB];
    uint64_t sum = 0;
    for (size_t done = 0, piece; done < size; done += piece) {
        dn_pack(data, done, packed, piece = dn_min(size - done, sizeof packed));
        sum = sum_of(packed, piece, sum);
    }
    return sum;
}

dn_claim *dn_claim_to_read(const dn_buffer *data, const dn_caller *caller)
{
    if (dn_buffer_size(data) == 0)
        return NULL;
    dn_claim *claim = new_claim(data, caller, false);
    claim->checksum = checksum_of(data);
    return claim;
}

void dn_claim_drop(dn_claim *claim, const dn_caller *seen_by)
{
    if (!claim)
        return;
    if (claim->writes) {
        pthread_mutex_lock(&mutex);
        spans[claim->place] = spans[--span_count];
        spans[claim->place].claim->place = claim->place;
        pthread_mutex_unlock(&mutex);
    } else if (seen_by && checksum_of(&claim->data) != claim->checksum) {
        dn_finding_start("error", "a send buffer was changed while its request was pending");
        dn_finding_add_own(claim->caller, &claim->data, "starts to send");
        dn_finding_add_own(seen_by, NULL, "completes the request");
        dn_finding_end_job();
    }
    dn_type_release(claim->data.type);
    free(claim);
}
