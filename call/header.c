/* call/header.c: the parser of bundles, headers and values. */
#include "header.h"

static bool parse_payloads(dn_header *header, const dn_address *address)
{
    dn_cursor list = header->body;
    if (list.size < DN_SIZE_WIDTH)
        return false;
    list.size -= DN_SIZE_WIDTH;
    if (!dn_take(&list, dn_word_load(list.data + list.size, DN_SIZE_WIDTH), &header->body))
        return false;

    for (uint64_t least = 0, receiver, size; list.size > 0; least = receiver + 1) {
        if (!dn_take_number(&list, (uint64_t)address->receivers - 1, &receiver) || receiver < least ||
            !dn_take_number(&list, DN_MOST_BYTES, &size) || size == 0)
            return false;
        dn_cursor payload = {NULL, size};
        if (header->flags & DN_ENCLOSED && !dn_take(&list, size, &payload))
            return false;
        if (receiver == (uint64_t)address->rank)
            header->payload = payload;
    }
    return true;
}

DN_INLINE bool parse_header(dn_cursor bytes, const dn_address *address, dn_header *header)
{
    dn_cursor head;
    if (!dn_take(&bytes, DN_HEAD_SIZE, &head))
        return false;
    uint32_t word = (uint32_t)dn_word_load(head.data, DN_HEAD_SIZE);
    *header =
        (dn_header){.flags = word & 0xff, .method = word >> 8, .body = bytes, .payload = {bytes.data, 0}};
    switch (word & (DN_STOP | DN_FAILED | DN_PAYLOADS | DN_ENCLOSED | DN_MALFORMED)) {
    case 0:
    case DN_FAILED:
        return true;
    case DN_STOP:
        return bytes.size == 0;
    case DN_PAYLOADS:
    case DN_PAYLOADS | DN_ENCLOSED:
        return parse_payloads(header, address);
    default:
        return false;
    }
}

DN_INLINE dn_cursor take_header(dn_cursor *bundle)
{
    dn_cursor size, header = {0};
    if (!dn_take(bundle, DN_SIZE_WIDTH, &size) ||
        !dn_take(bundle, dn_word_load(size.data, DN_SIZE_WIDTH), &header))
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
            *header = (dn_header){.flags = DN_MALFORMED | DN_WAITS, .method = DN_NO_METHOD};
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

static dunlin_failure *malformed_values(int sender)
{
    return dn_failure(DUNLIN_BAD_PROTOCOL, "the values of sender %d do not fit the method's signature",
                      sender);
}

static bool take_form(dn_header *header, uint64_t *scattered)
{
    *scattered = 0;
    return !(header->flags & DN_PAYLOADS) || dn_take_number(&header->body, 1, scattered);
}

static bool take_piece(dn_header *header, const dn_shape *shape)
{
    uint64_t scattered, count;
    if (!take_form(header, &scattered))
        return false;
    dn_cursor *source = scattered ? &header->payload : &header->body;
    if (shape->value_size > 0)
        return dn_take(source, shape->value_size, &header->piece);
    return dn_take_number(source, DN_MOST_BYTES / shape->element_size, &count) &&
           dn_take(source, count * shape->element_size, &header->piece);
}

dn_array_block dn_block_share(dn_array_block block, int receiver, int receivers)
{
    MPI_Count first = dunlin_block_start(block.total, receiver, receivers);
    MPI_Count end = dunlin_block_start(block.total, receiver + 1, receivers);
    if (first < block.first)
        first = block.first;
    if (end > block.first + block.count)
        end = block.first + block.count;
    return (dn_array_block){first, end > first ? end - first : 0, block.total};
}

static bool take_block(dn_header *header, const dn_shape *shape, dn_array_block *block)
{
    uint64_t most = DN_MOST_BYTES / shape->element_size, scattered, first, count, total;
    if (!take_form(header, &scattered) || !scattered || !dn_take_number(&header->body, most, &first) ||
        !dn_take_number(&header->body, most, &count) || !dn_take_number(&header->body, most, &total))
        return false;
    *block = (dn_array_block){(MPI_Count)first, (MPI_Count)count, (MPI_Count)total};
    return first + count <= total;
}

/* Every receiver sees every sender's bounds, so all of them find the same gap. */
static dunlin_failure *take_array(dn_header *headers, const dn_address *address, const dn_shape *shape,
                                  dn_array_block *own)
{
    dn_array_block whole = {0};
    for (int sender = 0; sender < address->senders; sender++) {
        dn_array_block block;
        if (!take_block(&headers[sender], shape, &block))
            return malformed_values(sender);
        if (sender > 0 && block.total != whole.total)
            return dn_failure(DUNLIN_WRONG_LENGTH,
                              "an array has %lld elements at sender 0, but %lld at sender %d",
                              (long long)whole.total, (long long)block.total, sender);
        if (block.count > 0 && block.first != whole.count)
            return dn_failure(DUNLIN_WRONG_LENGTH,
                              "the block of sender %d starts at %lld, but those before it end at %lld",
                              sender, (long long)block.first, (long long)whole.count);
        whole.total = block.total;
        whole.count += block.count;
        MPI_Count share = dn_block_share(block, address->rank, address->receivers).count;
        if (!dn_take(&headers[sender].payload, (size_t)share * shape->element_size, &headers[sender].piece))
            return malformed_values(sender);
    }
    if (whole.count != whole.total)
        return dn_failure(DUNLIN_WRONG_LENGTH, "the senders' blocks hold %lld elements of an array of %lld",
                          (long long)whole.count, (long long)whole.total);
    *own = dn_block_share(whole, address->rank, address->receivers);
    return NULL;
}

dunlin_failure *dn_bundle_take_value(dn_header *headers, const dn_address *address, const dn_shape *shape,
                                     dn_array_block *block)
{
    if (shape->is_array)
        return take_array(headers, address, shape, block);
    for (int sender = 0; sender < address->senders; sender++)
        if (!take_piece(&headers[sender], shape))
            return malformed_values(sender);
    return NULL;
}

dunlin_failure *dn_bundle_check_end(const dn_header *headers, int senders)
{
    for (int sender = 0; sender < senders; sender++)
        if (headers[sender].body.size > 0 || headers[sender].payload.size > 0)
            return malformed_values(sender);
    return NULL;
}
