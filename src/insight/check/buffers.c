/* insight/check/buffers.c: the buffers of pending operations: none is written twice, or changed while it is
 * read. */
#include <string.h>

#include "base/list.h"
#include "base/lock.h"
#include "base/memory.h"
#include "datatype/runs.h"
#include "insight/check/parts.h"
#include "insight/check/spans.h"

struct dn_claim {
    dn_buffer data;
    const dn_caller *caller;
    bool writes;
    uint64_t checksum; /* of a reader */

    /* A writer holds its bounds, until another wants some of them. From then on it holds only its runs, since
     * two columns of a matrix lie within each other's bounds, and share no byte. */
    dn_link link;
    dn_span bounds, *runs;
    size_t run_count;
};

/* A collector's thread may free a request at any thread level. */
static dn_lock lock;
static dn_list writers;
static dn_spans held;

static dn_claim *new_claim(const dn_buffer *data, const dn_caller *caller, bool writes)
{
    dn_type_retain(data->type);
    dn_claim *claim = dn_allocate(sizeof *claim);
    *claim = (dn_claim){.data = *data, .caller = caller, .writes = writes};
    return claim;
}

/* ---- Writers ---- */

static dn_span span_of(dn_claim *claim, dn_count low, dn_count high)
{
    uintptr_t base = (uintptr_t)claim->data.base;
    return (dn_span){.low = base + (uintptr_t)low, .high = base + (uintptr_t)high, .claim = claim};
}

static void list_runs(dn_claim *claim)
{
    dn_runs walk;
    dn_runs_start(&walk, claim->data.type, 0, (dn_count)dn_buffer_size(&claim->data));
    size_t room = 0;
    for (dn_run run; dn_runs_next(&walk, &run);) {
        if (claim->run_count == room)
            claim->runs = dn_reallocate(claim->runs, (room = 2 * room + 1) * sizeof *claim->runs);
        claim->runs[claim->run_count++] = span_of(claim, run.displacement, run.displacement + run.length);
    }
}

static _Noreturn void report_overlap(const dn_claim *earlier, const dn_claim *later)
{
    dn_finding_start("error", "two pending receives write to the same memory");
    dn_finding_add_own(earlier->caller, &earlier->data, "first receives");
    dn_finding_add_own(later->caller, &later->data, "then receives");
    dn_finding_end_job();
}

static void hold_runs(dn_claim *claim)
{
    dn_spans_remove(&held, &claim->bounds);
    list_runs(claim);
    for (dn_span *run = claim->runs; run < claim->runs + claim->run_count; run++) {
        for (dn_span *other; (other = dn_spans_add(&held, run)) && other->claim != claim;) {
            if (other->claim->runs)
                report_overlap(other->claim, claim);
            hold_runs(other->claim); /* they lie within its bounds, so they meet nobody's */
        }
    }
}

dn_claim *dn_claim_to_write(const dn_buffer *data, const dn_caller *caller)
{
    dn_claim *claim = new_claim(data, caller, true);
    dn_count low, high;
    dn_lock_insist(&lock);
    dn_list_append(&writers, &claim->link);
    if (dn_buffer_size(data) > 0 && dn_type_span(data->type, data->count, &low, &high)) {
        claim->bounds = span_of(claim, low, high);
        if (dn_spans_add(&held, &claim->bounds))
            hold_runs(claim);
    }
    dn_lock_release(&lock);
    return claim;
}

static void let_go(dn_claim *claim)
{
    dn_lock_insist(&lock);
    dn_list_remove(&writers, &claim->link);
    dn_spans_remove(&held, &claim->bounds);
    for (size_t i = 0; i < claim->run_count; i++)
        dn_spans_remove(&held, &claim->runs[i]);
    dn_lock_release(&lock);
    free(claim->runs);
}

const dn_caller *dn_claimant_of(const dn_buffer *data)
{
    const dn_caller *caller = NULL;
    dn_lock_insist(&lock);
    dn_list_each (link, &writers) {
        const dn_claim *claim = dn_container_of(link, dn_claim, link);
        if (memcmp(&claim->data, data, sizeof *data) == 0)
            caller = claim->caller;
    }
    dn_lock_release(&lock);
    return caller;
}

/* ---- Readers ---- */

/* Fletcher's sums, in lanes: a change to one word always shows, and so does a swap. */
typedef uint64_t lanes __attribute__((vector_size(32), aligned(1), may_alias));

DN_INLINE uint64_t sum_in_lanes(const char *bytes, size_t size, uint64_t before)
{
    lanes first = {before}, second = {0};
    const lanes *next = (const lanes *)bytes, *end = next + size / sizeof(lanes);
    for (; end - next >= 4; next += 4) { /* unrolled by hand, since GCC forgets a pragma at link time */
        second += first += next[0];
        second += first += next[1];
        second += first += next[2];
        second += first += next[3];
    }
    for (; next < end; next++)
        second += first += *next;
    if (size % sizeof(lanes)) {
        char tail[sizeof(lanes)] = {0};
        memcpy(tail, end, size % sizeof(lanes));
        second += first += *(const lanes *)tail;
    }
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
        let_go(claim);
    } else if (seen_by && checksum_of(&claim->data) != claim->checksum) {
        dn_finding_start("error", "a send buffer was changed while its request was pending");
        dn_finding_add_own(claim->caller, &claim->data, "starts to send");
        dn_finding_add_own(seen_by, NULL, "completes the request");
        dn_finding_end_job();
    }
    dn_type_release(claim->data.type);
    free(claim);
}
