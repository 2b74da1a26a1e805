#include "p2p/copy_choice.h"

#include <math.h>

#include "base/hash.h"

/* Each side pins the other's pages, so it matters who has which end if only part of a buffer is on huge
 * pages. The ends go by rank, whichever sends, so that a buffer which goes to and fro stays in the same
 * caches.
 *
 * Every trial takes the ways in this order. So pairs that a program uses in turn try the same way together.
 */
enum { BY_QUEUE, LOWER_RANK_IN_FRONT, HIGHER_RANK_IN_FRONT, WAYS };

enum {
    /* A way's first two messages still find their lines where another way has left them. */
    MESSAGES_TO_SETTLE = 2,
    MESSAGES_PER_WAY = 4,
    /* Trials start at this message of a pair and at each doubling, until they are this far apart. Where the
     * kernel takes twice as long, they cost a pair 5% at most, and in the end 0.4%. */
    FIRST_TRIAL = 64,
    MOST_BETWEEN_TRIALS = 1024,

    SETS = 256,
    RECORDS_PER_SET = 4,
};

/* What a way takes, in nanoseconds for a byte. A trial keeps the least of each. */
typedef struct {
    float copying; /* processor time, of both sides */
    /* From the pair's previous arrival, so with all that the programs do. After the kernel's copy they find
     * their lines in the other's cache: between chiplets, a MiB that is written, sent and read takes 140
     * microseconds and not 77, though the copy itself is the faster one. */
    float interval;
} way_cost;

typedef struct {
    uint64_t key;
    uint32_t latest_use; /* on the table's clock */
    uint32_t messages;
    uint8_t best, senders_parts[WAYS];

    /* The current trial. */
    uint8_t ways_to_try, arrived[WAYS];
    int64_t latest_arrival;
    way_cost costs[WAYS];
} pair_record;

static struct {
    pair_record sets[SETS][RECORDS_PER_SET];
    uint32_t clock;
} tables[DN_VCIS];

/* ---- Records ---- */

/* Sizes within a factor of two count as one. */
static uint64_t key_of(const dn_buffer_pair *pair)
{
    return dn_hash_pair(dn_hash_pair(pair->sender, pair->from) + (uint64_t)__builtin_clzll(pair->size),
                        pair->to);
}

/* The record with that key, or else the one of its set that has lain unused for longest. */
static pair_record *place_of(unsigned vci, uint64_t key)
{
    pair_record *set = tables[vci].sets[key % SETS], *oldest = set;
    uint32_t now = tables[vci].clock;
    for (pair_record *record = set; record < set + RECORDS_PER_SET; record++) {
        if (record->key == key)
            return record;
        if (now - record->latest_use > now - oldest->latest_use)
            oldest = record;
    }
    return oldest;
}

/* ---- Choosing ---- */

static uint32_t messages_since_trial_began(uint32_t message)
{
    if (message < FIRST_TRIAL)
        return UINT32_MAX;
    uint32_t power_of_two = UINT32_C(1) << (31 - __builtin_clz(message));
    return message % dn_min(power_of_two, MOST_BETWEEN_TRIALS);
}

static void begin_trial(pair_record *record)
{
    record->ways_to_try = WAYS;
    for (int way = 0; way < WAYS; way++) {
        record->arrived[way] = 0;
        record->costs[way] = (way_cost){INFINITY, INFINITY};
    }
}

dn_copy_choice dn_copy_choose(unsigned vci, const dn_buffer_pair *pair)
{
    uint64_t key = key_of(pair);
    pair_record *record = place_of(vci, key);
    if (record->key != key)
        *record = (pair_record){key, .senders_parts = {0, DN_COPY_PARTS / 2, DN_COPY_PARTS / 2}};
    record->latest_use = ++tables[vci].clock;

    uint32_t since = messages_since_trial_began(record->messages++);
    if (since == 0)
        begin_trial(record);
    bool is_on_trial = since / MESSAGES_PER_WAY < record->ways_to_try;
    uint8_t way = is_on_trial ? (uint8_t)(since / MESSAGES_PER_WAY) : record->best;
    bool sender_has_front = (pair->sender < dn_this_peer->name) == (way != HIGHER_RANK_IN_FRONT);
    return (dn_copy_choice){{record->senders_parts[way], sender_has_front}, is_on_trial, way, key};
}

/* ---- Learning ---- */

static float per_byte(int64_t nanoseconds, size_t bytes)
{
    return bytes ? (float)nanoseconds / (float)bytes : INFINITY;
}

/* Goes half way to the parts with which both sides would have ended together. So a small difference moves no
 * bytes from one cache to the other. */
static void balance(uint8_t *senders_parts, const dn_copy_times *times)
{
    if (times->read.nanoseconds <= 0 || times->written.nanoseconds <= 0)
        return;
    float read = per_byte(times->read.nanoseconds, times->read.bytes);
    float written = per_byte(times->written.nanoseconds, times->written.bytes);
    int even = (int)lroundf(DN_COPY_PARTS * read / (read + written));
    *senders_parts = (uint8_t)(*senders_parts + (even - *senders_parts) / 2);
}

/* The copy into the queue is taken to cost as much as the copy out. A way that was not followed cannot win:
 * the queue if the sender stayed away, and the kernel if it refused. */
static float copying_cost(int way, const dn_copy_times *times)
{
    if (way == BY_QUEUE)
        return 2 * per_byte(times->out_of_queue.nanoseconds, times->out_of_queue.bytes);
    if (times->out_of_queue.bytes)
        return INFINITY;
    return per_byte(times->read.nanoseconds + times->written.nanoseconds,
                    times->read.bytes + times->written.bytes);
}

/* Where the programs compute for long, intervals differ by chance, so the kernel must also be about as cheap
 * in copying. At equal cost there, it has a MiB through a tenth sooner, as it has no pipeline to fill. The
 * other ends must be clearly cheaper, so that chance does not give the two directions different ones. */
static uint8_t cheapest(const way_cost costs[WAYS])
{
    bool swaps_ends = costs[HIGHER_RANK_IN_FRONT].copying < 0.9F * costs[LOWER_RANK_IN_FRONT].copying;
    uint8_t kernel = swaps_ends ? HIGHER_RANK_IN_FRONT : LOWER_RANK_IN_FRONT;
    bool beats_queue = costs[kernel].interval < costs[BY_QUEUE].interval &&
                       costs[kernel].copying < 1.1F * costs[BY_QUEUE].copying;
    return beats_queue ? kernel : BY_QUEUE;
}

/* Other ends have not been seen to save more than a quarter of an interval. */
static bool is_kernel_hopeless(const way_cost costs[WAYS])
{
    return costs[LOWER_RANK_IN_FRONT].interval > 1.3F * costs[BY_QUEUE].interval;
}

static void note_trial(pair_record *record, int way, const dn_copy_times *times)
{
    int64_t now = dn_now(), interval = now - record->latest_arrival;
    size_t bytes = times->out_of_queue.bytes + times->read.bytes + times->written.bytes;
    record->latest_arrival = now;
    if (++record->arrived[way] <= MESSAGES_TO_SETTLE)
        return;
    way_cost *cost = &record->costs[way];
    cost->copying = fminf(cost->copying, copying_cost(way, times));
    cost->interval = fminf(cost->interval, per_byte(interval, bytes));
    if (record->arrived[way] < MESSAGES_PER_WAY)
        return;
    record->best = cheapest(record->costs);
    if (way == LOWER_RANK_IN_FRONT && is_kernel_hopeless(record->costs))
        record->ways_to_try = HIGHER_RANK_IN_FRONT;
}

void dn_copy_choice_learn(unsigned vci, const dn_copy_choice *choice, const dn_copy_times *times)
{
    pair_record *record = place_of(vci, choice->key);
    if (record->key != choice->key)
        return;
    if (choice->way != BY_QUEUE)
        balance(&record->senders_parts[choice->way], times);
    if (choice->is_on_trial)
        note_trial(record, choice->way, times);
}
