/* call/directory.c: matching lists. A sweep goes through the listed indices in order, and a heap tells which
 * grid has an element next. So the cost follows the lists, however large the grids are. */
#include "directory.h"

#include <limits.h>
#include <stdlib.h>

/* An element at one rank. Members are the senders, and then the receivers. */
typedef struct {
    dn_element element;
    int member;
} holding;

typedef struct {
    const dn_directory_side *senders, *receivers;
    int parameter;
    holding *heap; /* each grid's next element, the lowest index first */
    size_t grids;
} sweep;

static void add_record(dn_bytes *bytes, int parameter, MPI_Count key, MPI_Count position)
{
    dn_bytes_add_number(bytes, (uint64_t)parameter);
    dn_bytes_add_number(bytes, (uint64_t)key);
    dn_bytes_add_number(bytes, (uint64_t)position);
}

bool dn_directory_take(dn_cursor *bytes, dn_directory_record *record)
{
    return dn_take_number(bytes, INT_MAX, &record->parameter) &&
           dn_take_number(bytes, DN_MOST_BYTES, &record->key) &&
           dn_take_number(bytes, DN_MOST_BYTES, &record->position);
}

void dn_entries_write(const dunlin_part *list, int parameter, dn_bytes *directories, int servers)
{
    MPI_Count range = (dn_part_total(list) + servers - 1) / servers;
    for (MPI_Count position = 0; position < list->count; position++) {
        MPI_Count index = dn_list_index(list, position);
        add_record(&directories[index / range], parameter, index, position);
    }
}

static const dunlin_part *part_of(const sweep *self, int member)
{
    int senders = self->senders->parts.count;
    return member < senders ? self->senders->parts.items[member]
                            : self->receivers->parts.items[member - senders];
}

static bool read_entries(const dn_directory_side *side, int first_member, dn_bytes *holdings)
{
    for (int rank = 0; rank < side->parts.count; rank++) {
        const dunlin_part *part = side->parts.items[rank];
        uint64_t total = (uint64_t)dn_part_total(part);
        for (dn_cursor bytes = side->entries[rank]; dn_part_is_list(part) && bytes.size > 0;) {
            dn_directory_record entry;
            if (!dn_directory_take(&bytes, &entry))
                return false;
            if (entry.parameter != (uint64_t)side->parameters[rank])
                continue;
            if (entry.key >= total || entry.position >= (uint64_t)part->count)
                return false;
            *(holding *)dn_bytes_extend(holdings, sizeof(holding)) =
                (holding){{(MPI_Count)entry.key, (MPI_Count)entry.position}, first_member + rank};
        }
    }
    return true;
}

/* By index, a digit at a time. Gives the one of the two arrays that holds the result. */
static holding *sort(holding *from, holding *to, size_t count, MPI_Count total)
{
    enum { BITS = 11, DIGITS = 1 << BITS };
    for (int shift = 0; total >> shift > 0; shift += BITS) {
        size_t starts[DIGITS + 1] = {0};
        for (size_t i = 0; i < count; i++)
            starts[(from[i].element.index >> shift) % DIGITS + 1]++;
        for (int digit = 1; digit < DIGITS; digit++)
            starts[digit] += starts[digit - 1];
        for (size_t i = 0; i < count; i++)
            to[starts[(from[i].element.index >> shift) % DIGITS]++] = from[i];
        holding *sorted = to;
        to = from;
        from = sorted;
    }
    return from;
}

/* Moves the first grid on to that index, and restores the heap. */
static void advance_first(sweep *self, MPI_Count index)
{
    holding *heap = self->heap, moved = heap[0];
    moved.element = dn_grid_next(part_of(self, moved.member), index);
    size_t at = 0;
    for (size_t child = 1; child < self->grids; at = child, child = 2 * at + 1) {
        child += child + 1 < self->grids && heap[child + 1].element.index < heap[child].element.index;
        if (heap[child].element.index >= moved.element.index)
            break;
        heap[at] = heap[child];
    }
    heap[at] = moved;
}

static void add_grids_with(sweep *self, MPI_Count index, dn_bytes *holders)
{
    while (self->grids > 0 && self->heap->element.index <= index) {
        bool holds = self->heap->element.index == index;
        if (holds)
            *(holding *)dn_bytes_extend(holders, sizeof(holding)) = *self->heap;
        advance_first(self, index + holds);
    }
}

static dunlin_failure *describe_gap(const dunlin_part *part, MPI_Count index)
{
    dn_bytes text = {0};
    dn_bytes_print(&text, "no sender holds element ");
    dn_index_print(&text, part, index);
    return dn_failure_from_text(DUNLIN_WRONG_LENGTH, &text);
}

/* For all who have one element. */
static dunlin_failure *match(const sweep *self, const holding *holders, size_t count)
{
    int senders = self->senders->parts.count;
    const holding *from = NULL;
    for (const holding *each = holders; each < holders + count; each++) {
        if (each->member < senders && from)
            return dn_overlap_describe(part_of(self, 0), from->element.index, from->member, each->member);
        if (each->member < senders)
            from = each;
    }
    if (!from)
        return describe_gap(part_of(self, 0), holders->element.index);
    bool from_list = dn_part_is_list(part_of(self, from->member));
    for (const holding *to = holders; to < holders + count; to++) {
        int receiver = to->member - senders;
        if (receiver < 0 || (!from_list && !dn_part_is_list(part_of(self, to->member))))
            continue;
        add_record(&self->senders->matches[from->member], self->parameter, receiver, from->element.position);
        add_record(&self->receivers->matches[receiver], self->parameter, from->member, to->element.position);
    }
    return NULL;
}

static dunlin_failure *match_sorted(sweep *self, const holding *entries, size_t count)
{
    int members = self->senders->parts.count + self->receivers->parts.count;
    self->heap = dn_allocate((size_t)members, sizeof *self->heap);
    for (int member = 0; member < members; member++)
        if (!dn_part_is_list(part_of(self, member)))
            self->heap[self->grids++] = (holding){{.index = -1}, member};

    dn_bytes holders = {0};
    dunlin_failure *failure = NULL;
    for (size_t next = 0; next < count && !failure; holders.size = 0) {
        MPI_Count index = entries[next].element.index;
        while (next < count && entries[next].element.index == index)
            *(holding *)dn_bytes_extend(&holders, sizeof(holding)) = entries[next++];
        add_grids_with(self, index, &holders);
        failure = match(self, (const holding *)holders.data, holders.size / sizeof(holding));
    }
    dn_bytes_free(&holders);
    free(self->heap);
    return failure;
}

dunlin_failure *dn_directory_match(const dn_directory_side *senders, const dn_directory_side *receivers,
                                   int parameter)
{
    sweep self = {.senders = senders, .receivers = receivers, .parameter = parameter};
    dn_bytes entries = {0};
    dunlin_failure *failure = NULL;
    if (!read_entries(senders, 0, &entries) || !read_entries(receivers, senders->parts.count, &entries)) {
        failure = dn_failure(DUNLIN_BAD_PROTOCOL, "a list of indices cannot be read");
    } else if (entries.size > 0) {
        size_t count = entries.size / sizeof(holding);
        holding *spare = dn_allocate(count, sizeof *spare);
        failure = match_sorted(
            &self, sort((holding *)entries.data, spare, count, dn_part_total(part_of(&self, 0))), count);
        free(spare);
    }
    dn_bytes_free(&entries);
    return failure;
}
