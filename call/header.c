/* call/header.c: the parser of bundles, headers and values. */
#include "header.h"

#include <limits.h>

typedef struct {
    uint64_t slot, first, count;
} payload_range;

DN_INLINE bool take_range(dn_cursor *list, const dn_address *address, payload_range *range)
{
    return dn_take_number(list, INT_MAX, &range->slot) &&
           dn_take_number(list, (uint64_t)address->receivers, &range->first) &&
           dn_take_number(list, (uint64_t)address->receivers - range->first, &range->count);
}

void dn_header_pass_payload(dn_header *header, const dn_address *address)
{
    header->slot = DN_NO_SLOT;
    for (payload_range range; header->slot == DN_NO_SLOT && take_range(&header->payloads, address, &range);)
        if ((uint64_t)address->rank - range.first < range.count)
            header->slot = (int)range.slot;
}

static bool parse_long_body(dn_header *header, const dn_address *address)
{
    dn_cursor rest = header->body;
    if (rest.size < 2 * DN_SIZE_WIDTH)
        return false;
    rest.size -= 2 * DN_SIZE_WIDTH;
    const uint8_t *sizes = rest.data + rest.size;
    if (!dn_take(&rest, dn_word_load(sizes, DN_SIZE_WIDTH), &header->body) ||
        !dn_take(&rest, dn_word_load(sizes + DN_SIZE_WIDTH, DN_SIZE_WIDTH), &header->payloads))
        return false;
    header->parts = rest;
    for (dn_cursor list = header->payloads; list.size > 0;)
        if (!take_range(&list, address, &(payload_range){0}))
            return false;
    dn_header_pass_payload(header, address);
    return true;
}

DN_INLINE bool parse_header(dn_cursor bytes, const dn_address *address, dn_header *header)
{
    uint64_t head;
    dn_cursor body = bytes;
    if (!dn_take_word(&body, DN_HEAD_SIZE, &head))
        return false;
    header->flags = head & 0xff;
    header->method = (uint32_t)head >> 8;
    header->whole = bytes;
    header->body = body;
    header->parts.size = header->notices = 0;
    header->slot = DN_NO_SLOT;
    switch (head & (DN_STOP | DN_FAILED | DN_PAYLOADS | DN_MALFORMED)) {
    case 0:
    case DN_FAILED:
        return true;
    case DN_STOP:
    case DN_STOP | DN_FAILED:
        return dn_take_number(&header->body, DN_MOST_BYTES, &header->notices) &&
               (head & DN_FAILED || header->body.size == 0);
    case DN_PAYLOADS:
        return parse_long_body(header, address);
    default:
        return false;
    }
}

DN_INLINE dn_cursor take_header(dn_cursor *bundle)
{
    uint64_t size;
    dn_cursor header = {0};
    if (!dn_take_word(bundle, DN_SIZE_WIDTH, &size) || !dn_take(bundle, size, &header))
        bundle->size = 0;
    return header;
}

unsigned dn_bundle_parse(dn_cursor bundle, const dn_address *address, dn_header *headers)
{
    unsigned flags = 0;
    for (int sender = 0; sender < address->senders; sender++) {
        dn_header *header = &headers[sender];
        dn_cursor bytes = address->senders > 1 ? take_header(&bundle) : bundle;
        bool overruns = address->senders > 1 && sender == address->senders - 1 && bundle.size > 0;
        if (overruns || !parse_header(bytes, address, header))
            *header = (dn_header){DN_MALFORMED | DN_WAITS, DN_NO_METHOD, bytes, .slot = DN_NO_SLOT};
        flags |= header->flags;
    }
    return flags;
}

dunlin_failure *dn_bundle_failures(const dn_header *headers, int senders, dunlin_side side)
{
    dunlin_failure *list = NULL;
    for (int sender = senders - 1; sender >= 0; sender--) {
        const dn_header *header = &headers[sender];
        dunlin_failure *own = NULL;
        if (header->flags & DN_MALFORMED ||
            (header->flags & DN_FAILED && !dn_failure_read(header->body, &own)))
            own = dn_failure_at((dn_failure_origin){side, sender, ""},
                                dn_failure(DUNLIN_BAD_PROTOCOL, "its message cannot be read"));
        list = dn_failure_join(own, list);
    }
    return list;
}

dunlin_failure *dn_values_malformed(int sender)
{
    return dn_failure(DUNLIN_BAD_PROTOCOL, "the values of sender %d do not fit the method's signature",
                      sender);
}

DN_INLINE bool take_piece(dn_cursor *body, const dn_shape *shape, dn_header *into)
{
    uint64_t count = (uint64_t)shape->count;
    if (shape->value_size == 0 &&
        (!dn_take_number(body, DN_MOST_BYTES, &count) || !dn_size_fits(count, shape->element_size)))
        return false;
    into->count = (MPI_Count)count;
    return dn_take(body, count * shape->element_size, &into->piece);
}

bool dn_header_take_value(dn_header *header, const dn_address *address, const dn_shape *shape)
{
    uint64_t form = DN_FOR_ALL;
    if (header->flags & DN_PAYLOADS && !dn_take_number(&header->body, DN_IN_PAYLOADS, &form))
        return false;
    if (form == DN_FOR_ALL)
        return take_piece(&header->body, shape, header);
    header->piece = (dn_cursor){0};
    dn_header unused;
    for (int receiver = 0; form == DN_FOR_EACH && receiver < address->receivers; receiver++)
        if (!take_piece(&header->body, shape, receiver == address->rank ? header : &unused))
            return false;
    return true;
}

void dn_alarm_write(dn_bytes *bytes, const dn_alarm *alarm)
{
    enum { ROOM_FOR_NUMBERS = 192 };
    dn_word_store(dn_bytes_extend(bytes, DN_SIZE_WIDTH), 0, DN_SIZE_WIDTH);
    dn_bytes_add_number(bytes, alarm->call);
    dn_bytes_add_number(bytes, alarm->patience);
    dn_failure_write(bytes, dn_failure_copy(alarm->failure, (DN_MOST_SHORT - ROOM_FOR_NUMBERS) / 2));
}

bool dn_alarm_read(dn_cursor bytes, dn_alarm *alarm)
{
    uint64_t mark;
    return dn_take_word(&bytes, DN_SIZE_WIDTH, &mark) && mark == 0 &&
           dn_take_number(&bytes, INT64_MAX, &alarm->call) &&
           dn_take_number(&bytes, INT_MAX, &alarm->patience) && dn_failure_read(bytes, &alarm->failure) &&
           alarm->failure;
}
