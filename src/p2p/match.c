/* p2p/match.c: the tables of posted receives and unexpected messages. */
#include "p2p/match.h"

#include "base/hash.h"
#include "base/memory.h"

enum {
    FIRST_BUCKET_BITS = 6,
    LOOKS_BEFORE_HASHING = 8, /* which cost about as much as hashing and finding one receive */
};

static dn_match_table new_table(unsigned bits)
{
    return (dn_match_table){dn_new(dn_list, (size_t)1 << bits), bits, 0};
}

void dn_matcher_init(dn_matcher *matcher)
{
    *matcher = (dn_matcher){.posted = new_table(FIRST_BUCKET_BITS),
                            .unexpected = new_table(FIRST_BUCKET_BITS),
                            .filed_shapes = 1};
}

static void trim(dn_match_table *table)
{
    if (table->count == 0 && table->bits > FIRST_BUCKET_BITS) {
        free(table->buckets);
        *table = new_table(FIRST_BUCKET_BITS);
    }
}

void dn_matcher_trim(dn_matcher *matcher)
{
    trim(&matcher->posted);
    trim(&matcher->unexpected);
}

/* Neighbouring tags get neighbouring buckets, which programs that count their tags find in the cache. */
static inline dn_list *bucket_of(const dn_match_table *table, dn_envelope envelope)
{
    uint64_t rest = envelope.context ^ (uint32_t)envelope.source ^
                    (uint64_t)((uint32_t)envelope.tag >> FIRST_BUCKET_BITS) << 32;
    uint64_t hash = dn_hash_fast(rest, table->bits) + (uint32_t)envelope.tag;
    return &table->buckets[hash & (((size_t)1 << table->bits) - 1)];
}

static DN_NOINLINE void grow(dn_match_table *table)
{
    dn_list *old = table->buckets;
    size_t old_size = (size_t)1 << table->bits;
    table->bits += 2;
    table->buckets = dn_new(dn_list, (size_t)1 << table->bits);
    for (size_t index = 0; index < old_size; index++)
        dn_list_each (link, &old[index])
            dn_list_append(bucket_of(table, dn_entry_of(link)->envelope), link);
    free(old);
}

static inline void insert(dn_match_table *table, dn_entry *entry)
{
    dn_list_append(bucket_of(table, entry->envelope), &entry->link);
    if (dn_unlikely(++table->count >> table->bits))
        grow(table);
}

static inline void erase(dn_match_table *table, dn_entry *entry)
{
    dn_list_remove(bucket_of(table, entry->envelope), &entry->link);
    table->count--;
}

static inline dn_entry *find(const dn_match_table *table, dn_envelope envelope)
{
    for (dn_list_link *link = bucket_of(table, envelope)->first; link; link = link->next) {
        const dn_envelope *other = &dn_entry_of(link)->envelope;
        if (other->tag == envelope.tag && other->source == envelope.source &&
            other->context == envelope.context)
            return dn_entry_of(link);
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

static inline void count_posted(dn_matcher *matcher, const dn_entry *receive, size_t change)
{
    unsigned shape = shape_of(receive->envelope);
    if (shape) {
        matcher->posted_wildcards[0] += change;
        matcher->posted_wildcards[shape] += change;
    }
}

static void hash_line(dn_matcher *matcher)
{
    dn_list_each (link, &matcher->line) {
        dn_entry *receive = dn_entry_of(link);
        receive->order = matcher->hashed_so_far++;
        count_posted(matcher, receive, 1);
        insert(&matcher->posted, receive);
    }
    matcher->line = (dn_list){0};
}

static inline void unhash(dn_matcher *matcher, dn_entry *receive)
{
    count_posted(matcher, receive, (size_t)-1);
    erase(&matcher->posted, receive);
    matcher->waiting--;
}

void dn_posted_remove(dn_matcher *matcher, dn_entry *receive)
{
    hash_line(matcher);
    unhash(matcher, receive);
}

static inline dn_entry *take_hashed(dn_matcher *matcher, dn_envelope message)
{
    dn_entry *first = find(&matcher->posted, message);
    for (unsigned shape = 1; matcher->posted_wildcards[0] && shape < DN_SHAPES; shape++) {
        dn_entry *other =
            matcher->posted_wildcards[shape] ? find(&matcher->posted, in_shape(message, shape)) : NULL;
        if (other && (!first || other->order < first->order))
            first = other;
    }
    if (first)
        unhash(matcher, first);
    return first;
}

dn_entry *dn_posted_search(dn_matcher *matcher, dn_envelope message)
{
    dn_entry *older = matcher->posted.count ? take_hashed(matcher, message) : NULL;
    if (older)
        return older;
    dn_list_link *link = matcher->line.first;
    for (int looks = 0; link && looks < LOOKS_BEFORE_HASHING; looks++, link = link->next)
        if (dn_envelope_accepts(dn_entry_of(link)->envelope, message)) {
            dn_list_remove(&matcher->line, link);
            matcher->waiting--;
            return dn_entry_of(link);
        }
    if (!link)
        return NULL;
    hash_line(matcher);
    return take_hashed(matcher, message);
}

static void file_under(dn_matcher *matcher, dn_filing *message, unsigned shape)
{
    message->entries[shape].envelope = in_shape(message->entries[0].envelope, shape);
    insert(&matcher->unexpected, &message->entries[shape]);
}

void dn_unexpected_add(dn_matcher *matcher, dn_filing *message, dn_envelope envelope)
{
    message->entries[0].envelope = envelope;
    for (unsigned shapes = matcher->filed_shapes; shapes; shapes &= shapes - 1)
        file_under(matcher, message, (unsigned)__builtin_ctz(shapes));
    dn_list_append(&matcher->arrivals, &message->arrival);
    matcher->waiting++;
}

void dn_unexpected_remove(dn_matcher *matcher, dn_filing *message)
{
    for (unsigned shapes = matcher->filed_shapes; shapes; shapes &= shapes - 1)
        erase(&matcher->unexpected, &message->entries[__builtin_ctz(shapes)]);
    dn_list_remove(&matcher->arrivals, &message->arrival);
    matcher->waiting--;
    if (dn_list_is_empty(&matcher->arrivals))
        matcher->filed_shapes = 1;
}

dn_filing *dn_unexpected_find(dn_matcher *matcher, dn_envelope wanted)
{
    if (dn_list_is_empty(&matcher->arrivals))
        return NULL;
    unsigned shape = shape_of(wanted);
    if (!(matcher->filed_shapes & 1U << shape)) {
        matcher->filed_shapes |= 1U << shape;
        dn_list_each (link, &matcher->arrivals)
            file_under(matcher, dn_container_of(link, dn_filing, arrival), shape);
    }
    dn_entry *entry = find(&matcher->unexpected, wanted);
    return entry ? dn_container_of(entry - shape, dn_filing, entries) : NULL;
}
