/* p2p/match.c: the tables of posted receives and unexpected messages. */
#include "p2p/match.h"

enum {
    LOOKS_BEFORE_HASHING = 8, /* which cost about as much as hashing and finding one receive */
    MOST_UNHASHED_ARRIVALS = 64,
};

void dn_matcher_trim(dn_matcher *matcher)
{
    if (matcher->posted.count == 0)
        dn_map_clear(&matcher->posted);
    if (matcher->unexpected.count == 0)
        dn_map_clear(&matcher->unexpected);
}

static inline uint64_t key_of(dn_envelope envelope)
{
    return envelope.context ^ ((uint64_t)envelope.source << 32 | (uint32_t)envelope.tag);
}

static inline void insert(dn_map *table, dn_entry *entry)
{
    dn_map_add(table, &entry->hashed, key_of(entry->envelope));
}

static inline dn_entry *find(const dn_map *table, dn_envelope envelope)
{
    for (dn_map_entry *hashed = dn_map_find(table, key_of(envelope)); hashed;
         hashed = dn_map_find_next(hashed)) {
        dn_entry *entry = dn_container_of(hashed, dn_entry, hashed);
        if (entry->envelope.context == envelope.context) /* then the key says that the rest is equal too */
            return entry;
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
    dn_map_remove(&matcher->posted, &receive->hashed);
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

static void file_all_under(dn_matcher *matcher, unsigned shape)
{
    matcher->filed_shapes |= 1U << shape;
    dn_list_each (link, &matcher->arrivals)
        file_under(matcher, dn_container_of(link, dn_filing, arrival), shape);
}

void dn_unexpected_add(dn_matcher *matcher, dn_filing *message, dn_envelope envelope)
{
    message->entries[0].envelope = envelope;
    for (unsigned shapes = matcher->filed_shapes; shapes; shapes &= shapes - 1)
        file_under(matcher, message, (unsigned)__builtin_ctz(shapes));
    dn_list_append(&matcher->arrivals, &message->arrival);
    matcher->waiting++;
    /* So that many are hashed while the process waits for more, and not when a receive needs one. */
    if (++matcher->arrival_count > MOST_UNHASHED_ARRIVALS && !matcher->filed_shapes)
        file_all_under(matcher, 0);
}

void dn_unexpected_remove(dn_matcher *matcher, dn_filing *message)
{
    for (unsigned shapes = matcher->filed_shapes; shapes; shapes &= shapes - 1)
        dn_map_remove(&matcher->unexpected, &message->entries[__builtin_ctz(shapes)].hashed);
    dn_list_remove(&matcher->arrivals, &message->arrival);
    matcher->waiting--;
    if (--matcher->arrival_count == 0)
        matcher->filed_shapes = 0;
}

dn_filing *dn_unexpected_find(dn_matcher *matcher, dn_envelope wanted)
{
    unsigned shape = shape_of(wanted);
    if (!(matcher->filed_shapes & 1U << shape)) {
        dn_list_link *next = matcher->arrivals.first;
        for (int looks = 0; next && looks < LOOKS_BEFORE_HASHING; looks++, next = next->next) {
            dn_filing *message = dn_container_of(next, dn_filing, arrival);
            if (dn_envelope_accepts(wanted, message->entries[0].envelope))
                return message;
        }
        if (!next)
            return NULL;
        file_all_under(matcher, shape);
    }
    dn_entry *entry = find(&matcher->unexpected, wanted);
    return entry ? dn_container_of(entry - shape, dn_filing, entries) : NULL;
}
