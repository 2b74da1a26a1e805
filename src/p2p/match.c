/* p2p/match.c: the tables of posted receives and unexpected messages. */
#include "p2p/match.h"

#include "base/memory.h"

enum { FIRST_BUCKET_BITS = 6 };

/* Entries with equal envelopes share a bucket, in the order in which they came. */
typedef struct {
    dn_list *buckets;
    unsigned bits;
    size_t count;
} table;

size_t dn_match_waiting;

static dn_list first_posted_buckets[1 << FIRST_BUCKET_BITS], first_unexpected_buckets[1 << FIRST_BUCKET_BITS];

static table posted = {first_posted_buckets, FIRST_BUCKET_BITS, 0};
static size_t posted_wildcards[DN_SHAPES]; /* the first counts those of all shapes */
static uint64_t posted_so_far;

static table unexpected = {first_unexpected_buckets, FIRST_BUCKET_BITS, 0};
static dn_list arrivals;
static unsigned filed_shapes = 1; /* a bit for each shape under which the messages are filed */

static dn_entry *entry_of(dn_link *link)
{
    return dn_container_of(link, dn_entry, link);
}

/* Neighbouring tags get neighbouring buckets, which programs that count their tags find in the cache. */
static inline dn_list *bucket_of(const table *table, dn_envelope envelope)
{
    uint64_t rest = envelope.context ^ (uint32_t)envelope.source ^
                    (uint64_t)((uint32_t)envelope.tag >> FIRST_BUCKET_BITS) << 32;
    uint64_t hash = (rest * UINT64_C(0x9e3779b97f4a7c15) >> (64 - table->bits)) + (uint32_t)envelope.tag;
    return &table->buckets[hash & (((size_t)1 << table->bits) - 1)];
}

static DN_NOINLINE void grow(table *table)
{
    dn_list *old = table->buckets;
    size_t old_size = (size_t)1 << table->bits;
    table->bits += 2;
    table->buckets = dn_new(dn_list, (size_t)1 << table->bits);
    for (size_t index = 0; index < old_size; index++)
        dn_list_each (link, &old[index])
            dn_list_append(bucket_of(table, entry_of(link)->envelope), link);
    if (old_size > 1 << FIRST_BUCKET_BITS)
        free(old);
}

static inline void insert(table *table, dn_entry *entry)
{
    dn_list_append(bucket_of(table, entry->envelope), &entry->link);
    if (dn_unlikely(++table->count >> table->bits))
        grow(table);
}

static inline void erase(table *table, dn_entry *entry)
{
    dn_list_remove(bucket_of(table, entry->envelope), &entry->link);
    table->count--;
}

static inline dn_entry *find(const table *table, dn_envelope envelope)
{
    for (dn_link *link = bucket_of(table, envelope)->first; link; link = link->next) {
        const dn_envelope *other = &entry_of(link)->envelope;
        if (other->tag == envelope.tag && other->source == envelope.source &&
            other->context == envelope.context)
            return entry_of(link);
    }
    return NULL;
}

static unsigned shape_of(dn_envelope envelope)
{
    return (envelope.source == MPI_ANY_SOURCE ? DN_ANY_SOURCE_SHAPE : 0) |
           (envelope.tag == MPI_ANY_TAG ? DN_ANY_TAG_SHAPE : 0);
}

static dn_envelope in_shape(dn_envelope envelope, unsigned shape)
{
    if (shape & DN_ANY_SOURCE_SHAPE)
        envelope.source = MPI_ANY_SOURCE;
    if (shape & DN_ANY_TAG_SHAPE)
        envelope.tag = MPI_ANY_TAG;
    return envelope;
}

static inline void count_posted(const dn_entry *receive, size_t change)
{
    dn_match_waiting += change;
    unsigned shape = shape_of(receive->envelope);
    if (shape) {
        posted_wildcards[0] += change;
        posted_wildcards[shape] += change;
    }
}

void dn_posted_add(dn_entry *receive)
{
    receive->order = posted_so_far++;
    count_posted(receive, 1);
    insert(&posted, receive);
}

void dn_posted_remove(dn_entry *receive)
{
    count_posted(receive, (size_t)-1);
    erase(&posted, receive);
}

dn_entry *dn_posted_take(dn_envelope message)
{
    dn_entry *first = find(&posted, message);
    for (unsigned shape = 1; posted_wildcards[0] && shape < DN_SHAPES; shape++) {
        dn_entry *other = posted_wildcards[shape] ? find(&posted, in_shape(message, shape)) : NULL;
        if (other && (!first || other->order < first->order))
            first = other;
    }
    if (first)
        dn_posted_remove(first);
    return first;
}

static void file_under(dn_filing *message, unsigned shape)
{
    message->entries[shape].envelope = in_shape(message->entries[0].envelope, shape);
    insert(&unexpected, &message->entries[shape]);
}

void dn_unexpected_add(dn_filing *message, dn_envelope envelope)
{
    message->entries[0].envelope = envelope;
    for (unsigned shapes = filed_shapes; shapes; shapes &= shapes - 1)
        file_under(message, (unsigned)__builtin_ctz(shapes));
    dn_list_append(&arrivals, &message->arrival);
    dn_match_waiting++;
}

void dn_unexpected_remove(dn_filing *message)
{
    for (unsigned shapes = filed_shapes; shapes; shapes &= shapes - 1)
        erase(&unexpected, &message->entries[__builtin_ctz(shapes)]);
    dn_list_remove(&arrivals, &message->arrival);
    dn_match_waiting--;
    if (dn_list_is_empty(&arrivals))
        filed_shapes = 1;
}

dn_filing *dn_unexpected_find(dn_envelope wanted)
{
    if (dn_list_is_empty(&arrivals))
        return NULL;
    unsigned shape = shape_of(wanted);
    if (!(filed_shapes & 1U << shape)) {
        filed_shapes |= 1U << shape;
        dn_list_each (link, &arrivals)
            file_under(dn_container_of(link, dn_filing, arrival), shape);
    }
    dn_entry *entry = find(&unexpected, wanted);
    return entry ? dn_container_of(entry - shape, dn_filing, entries) : NULL;
}

const dn_list *dn_unexpected_all(void)
{
    return &arrivals;
}
