/* call/letter.c: the parser of bundles, letters and values. */
#include "letter.h"

static bool parse_parcels(dn_letter *letter, const dn_address *address)
{
    dn_cursor list = letter->body;
    if (list.size < DN_SIZE_WIDTH)
        return false;
    list.size -= DN_SIZE_WIDTH;
    if (!dn_take(&list, dn_word_load(list.data + list.size, DN_SIZE_WIDTH), &letter->body))
        return false;

    for (uint64_t least = 0, receiver, size; list.size > 0; least = receiver + 1) {
        if (!dn_take_number(&list, (uint64_t)address->receivers - 1, &receiver) || receiver < least ||
            !dn_take_number(&list, DN_MOST_BYTES, &size) || size == 0)
            return false;
        dn_cursor parcel = {NULL, size};
        if (letter->flags & DN_ENCLOSED && !dn_take(&list, size, &parcel))
            return false;
        if (receiver == (uint64_t)address->rank)
            letter->parcel = parcel;
    }
    return true;
}

DN_INLINE bool parse_letter(dn_cursor bytes, const dn_address *address, dn_letter *letter)
{
    dn_cursor head;
    if (!dn_take(&bytes, DN_HEAD_SIZE, &head))
        return false;
    uint32_t word = (uint32_t)dn_word_load(head.data, DN_HEAD_SIZE);
    *letter =
        (dn_letter){.flags = word & 0xff, .method = word >> 8, .body = bytes, .parcel = {bytes.data, 0}};
    switch (word & (DN_STOP | DN_FAILED | DN_PARCELS | DN_ENCLOSED | DN_MALFORMED)) {
    case 0:
    case DN_FAILED:
        return true;
    case DN_STOP:
        return bytes.size == 0;
    case DN_PARCELS:
    case DN_PARCELS | DN_ENCLOSED:
        return parse_parcels(letter, address);
    default:
        return false;
    }
}

DN_INLINE dn_cursor take_letter(dn_cursor *bundle)
{
    dn_cursor size, letter = {0};
    if (!dn_take(bundle, DN_SIZE_WIDTH, &size) ||
        !dn_take(bundle, dn_word_load(size.data, DN_SIZE_WIDTH), &letter))
        bundle->size = 0;
    return letter;
}

unsigned dn_bundle_parse(dn_cursor bundle, const dn_address *address, dn_letter *letters)
{
    unsigned flags = 0;
    for (int sender = 0; sender < address->senders; sender++) {
        dn_letter *letter = &letters[sender];
        dn_cursor bytes = address->senders > 1 ? take_letter(&bundle) : bundle;
        bool overruns = address->senders > 1 && sender == address->senders - 1 && bundle.size > 0;
        if (overruns || !parse_letter(bytes, address, letter))
            *letter = (dn_letter){.flags = DN_MALFORMED | DN_WAITS, .method = DN_NO_METHOD};
        flags |= letter->flags;
    }
    return flags;
}

dunlin_failure *dn_bundle_failures(const dn_letter *letters, int senders, dunlin_side side)
{
    dunlin_failure *list = NULL;
    for (int sender = senders - 1; sender >= 0; sender--) {
        const dn_letter *letter = &letters[sender];
        dunlin_failure *own = NULL;
        if (letter->flags & DN_MALFORMED ||
            (letter->flags & DN_FAILED && !dn_failure_read(letter->body, &own)))
            own = dn_failure_at((dn_origin){side, sender, ""},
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

static bool take_form(dn_letter *letter, uint64_t *scattered)
{
    *scattered = 0;
    return !(letter->flags & DN_PARCELS) || dn_take_number(&letter->body, 1, scattered);
}

static bool take_piece(dn_letter *letter, const dn_shape *shape)
{
    uint64_t scattered, count;
    if (!take_form(letter, &scattered))
        return false;
    dn_cursor *source = scattered ? &letter->parcel : &letter->body;
    if (shape->value_size > 0)
        return dn_take(source, shape->value_size, &letter->piece);
    return dn_take_number(source, DN_MOST_BYTES / shape->element_size, &count) &&
           dn_take(source, count * shape->element_size, &letter->piece);
}

dn_block dn_block_share(dn_block block, int receiver, int receivers)
{
    MPI_Count first = dunlin_block_start(block.total, receiver, receivers);
    MPI_Count end = dunlin_block_start(block.total, receiver + 1, receivers);
    if (first < block.first)
        first = block.first;
    if (end > block.first + block.count)
        end = block.first + block.count;
    return (dn_block){first, end > first ? end - first : 0, block.total};
}

static bool take_block(dn_letter *letter, const dn_shape *shape, dn_block *block)
{
    uint64_t most = DN_MOST_BYTES / shape->element_size, scattered, first, count, total;
    if (!take_form(letter, &scattered) || !scattered || !dn_take_number(&letter->body, most, &first) ||
        !dn_take_number(&letter->body, most, &count) || !dn_take_number(&letter->body, most, &total))
        return false;
    *block = (dn_block){(MPI_Count)first, (MPI_Count)count, (MPI_Count)total};
    return first + count <= total;
}

/* Every receiver sees every sender's bounds, so all of them find the same gap. */
static dunlin_failure *take_array(dn_letter *letters, const dn_address *address, const dn_shape *shape,
                                  dn_block *own)
{
    dn_block whole = {0};
    for (int sender = 0; sender < address->senders; sender++) {
        dn_block block;
        if (!take_block(&letters[sender], shape, &block))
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
        if (!dn_take(&letters[sender].parcel, (size_t)share * shape->element_size, &letters[sender].piece))
            return malformed_values(sender);
    }
    if (whole.count != whole.total)
        return dn_failure(DUNLIN_WRONG_LENGTH, "the senders' blocks hold %lld elements of an array of %lld",
                          (long long)whole.count, (long long)whole.total);
    *own = dn_block_share(whole, address->rank, address->receivers);
    return NULL;
}

dunlin_failure *dn_bundle_take_value(dn_letter *letters, const dn_address *address, const dn_shape *shape,
                                     dn_block *block)
{
    if (shape->is_array)
        return take_array(letters, address, shape, block);
    for (int sender = 0; sender < address->senders; sender++)
        if (!take_piece(&letters[sender], shape))
            return malformed_values(sender);
    return NULL;
}

dunlin_failure *dn_bundle_check_end(const dn_letter *letters, int senders)
{
    for (int sender = 0; sender < senders; sender++)
        if (letters[sender].body.size > 0 || letters[sender].parcel.size > 0)
            return malformed_values(sender);
    return NULL;
}
