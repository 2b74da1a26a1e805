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
    MESSAGES_PER_WAY = 5,
    /* Trials start at this message of a pair and at each doubling, until they are this far apart. Where the
     * kernel takes twice as long, they cost a pair 7% at most, and in the end 0.2%. A choice of the kernel is
     * checked sooner, since it costs more when it has become wrong. */
    FIRST_TRIAL = 64,
    MOST_BETWEEN_TRIALS = 4096,
    MOST_BY_KERNEL_BETWEEN_TRIALS = 1024,

    /* A sender that has been away so many times is expected to be away as often again. */
    FIRST_ABSENCES = 2,
    MOST_ABSENCES = 64,

    SETS = 256,
    RECORDS_PER_SET = 4,
};

/* What a way takes in a trial, in nanoseconds for a byte. */
typedef struct {
    float copying; /* the least processor time, of both sides together */
    /* From the pair's previous arrival, so with all that the programs do. After the kernel's copy they find
     * their lines in the other's cache: between chiplets, a MiB that is written, sent and read takes 140
     * microseconds and not 77, though the copy itself is the faster one. */
    float shortest_interval, longest_interval;
} way_cost;

typedef struct {
    uint64_t key;
    uint32_t latest_use; /* on the table's clock */
    uint32_t messages;
    uint32_t read_alone; /* how many in a row the receiver has moved all by itself */
    uint8_t best, senders_parts[WAYS];

    /* The current trial. */
    uint32_t trial_start; /* the number of its first message */
    uint8_t ways_to_try, ways_tried, arrived[WAYS];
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
    uint64_t size_class = (uint64_t)__builtin_clzll(pair->size);
    return dn_hash(pair->sender + size_class * DN_GOLDEN) ^ dn_hash_pair(pair->from, pair->to);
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

/* Marks lie at `first` and at each doubling, until they are `widest` apart. Both are powers of two. */
static bool is_mark(uint32_t count, uint32_t first, uint32_t widest)
{
    return count >= first && (count & (dn_min(count, widest) - 1)) == 0;
}

static bool expects_absence(const pair_record *record)
{
    return record->read_alone > FIRST_ABSENCES && !is_mark(record->read_alone, FIRST_ABSENCES, MOST_ABSENCES);
}

static void begin_trial(pair_record *record, uint32_t message)
{
    record->trial_start = message;
    record->ways_to_try = WAYS;
    record->ways_tried = 0;
    for (int way = 0; way < WAYS; way++) {
        record->arrived[way] = 0;
        record->costs[way] = (way_cost){INFINITY, INFINITY, 0};
    }
}

dn_copy_choice dn_copy_choose(unsigned vci, const dn_buffer_pair *pair)
{
    uint64_t key = key_of(pair);
    pair_record *record = place_of(vci, key);
    if (record->key != key)
        *record = (pair_record){key, .senders_parts = {0, DN_COPY_PARTS / 2, DN_COPY_PARTS / 2}};
    record->latest_use = ++tables[vci].clock;

    uint32_t message = record->messages++;
    uint32_t widest = record->best == BY_QUEUE ? MOST_BETWEEN_TRIALS : MOST_BY_KERNEL_BETWEEN_TRIALS;
    if (is_mark(message, FIRST_TRIAL, widest))
        begin_trial(record, message);
    uint32_t since = message - record->trial_start;
    bool is_on_trial = since / MESSAGES_PER_WAY < record->ways_to_try;
    uint8_t way = is_on_trial ? (uint8_t)(since / MESSAGES_PER_WAY) : record->best;
    bool sender_has_front = (pair->sender < dn_this_peer->name) == (way != HIGHER_RANK_IN_FRONT);
    return (dn_copy_choice){{record->senders_parts[way], sender_has_front},
                            !is_on_trial && expects_absence(record),
                            is_on_trial,
                            way,
                            key};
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
    int even = ((int)(2 * DN_COPY_PARTS * read / (read + written)) + 1) / 2; /* rounded, without libm */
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

/* The other ends must be clearly cheaper, so that chance does not give the two directions different ones. */
static uint8_t better_ends(const way_cost costs[WAYS])
{
    bool swaps = costs[HIGHER_RANK_IN_FRONT].copying < 0.9F * costs[LOWER_RANK_IN_FRONT].copying;
    return swaps ? HIGHER_RANK_IN_FRONT : LOWER_RANK_IN_FRONT;
}

/* Where programs compute for long or share cores, intervals differ by chance. So to take over, the kernel
 * must win with each of its messages, which chance does in one trial of 20. Its copying must be about as
 * cheap too: at equal cost it has a MiB through a tenth sooner, as it has no pipeline to fill. */
static uint8_t winner(const pair_record *record)
{
    uint8_t way = better_ends(record->costs);
    way_cost queue = record->costs[BY_QUEUE], kernel = record->costs[way];
    float interval = record->best == BY_QUEUE ? kernel.longest_interval : kernel.shortest_interval;
    return interval < queue.shortest_interval && kernel.copying < 1.1F * queue.copying ? way : BY_QUEUE;
}

/* Other ends have not been seen to save more than a quarter of an interval. */
static bool is_kernel_hopeless(const way_cost costs[WAYS])
{
    return costs[LOWER_RANK_IN_FRONT].shortest_interval > 1.3F * costs[BY_QUEUE].shortest_interval;
}

static void note_trial(pair_record *record, int way, const dn_copy_times *times)
{
    int64_t now = dn_now(), interval = now - record->latest_arrival;
    size_t bytes = times->out_of_queue.bytes + times->read.bytes + times->written.bytes;
    record->latest_arrival = now;
    if (++record->arrived[way] <= MESSAGES_TO_SETTLE)
        return;
    way_cost *cost = &record->costs[way];
    float copying = copying_cost(way, times), whole = per_byte(interval, bytes);
    cost->copying = dn_min(cost->copying, copying);
    cost->shortest_interval = dn_min(cost->shortest_interval, whole);
    cost->longest_interval = dn_max(cost->longest_interval, whole);
    if (record->arrived[way] < MESSAGES_PER_WAY)
        return;
    if (way == LOWER_RANK_IN_FRONT && is_kernel_hopeless(record->costs))
        record->ways_to_try = HIGHER_RANK_IN_FRONT;
    if (++record->ways_tried >= record->ways_to_try)
        record->best = winner(record);
}

void dn_copy_choice_learn(unsigned vci, const dn_copy_choice *choice, const dn_copy_times *times)
{
    pair_record *record = place_of(vci, choice->key);
    if (record->key != choice->key)
        return;
    bool had_help = times->out_of_queue.bytes || times->written.bytes;
    record->read_alone = had_help || choice->is_on_trial ? 0 : record->read_alone + 1;
    if (choice->way != BY_QUEUE)
        balance(&record->senders_parts[choice->way], times);
    if (choice->is_on_trial)
        note_trial(record, choice->way, times);
}
