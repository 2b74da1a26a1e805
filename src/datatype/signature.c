/* datatype/signature.c: hashing a type's elements, in time that follows its blocks and not their lengths. */
#include "datatype/signature.h"

#include "base/handle.h"
#include "base/hash.h"
#include "datatype/build.h"

#define BASE DN_GOLDEN

dn_signature dn_signatures_join(dn_signature a, dn_signature b)
{
    uint32_t basic = !a.bytes ? b.basic : !b.bytes || a.basic == b.basic ? a.basic : 0;
    return (dn_signature){a.hash * b.power + b.hash, a.power * b.power, a.bytes + b.bytes, basic,
                          a.is_raw | b.is_raw};
}

DN_INLINE dn_signature repeat(dn_signature each, dn_count times)
{
    if (times == 0)
        return DN_EMPTY_SIGNATURE;
    dn_signature all = {0, 1, each.bytes * times, each.basic, each.is_raw};
    for (; times > 0; times >>= 1) {
        if (times & 1) {
            all.hash = all.hash * each.power + each.hash;
            all.power *= each.power;
        }
        each.hash *= each.power + 1;
        each.power *= each.power;
    }
    return all;
}

dn_signature dn_signature_of_scalar(const dn_type *type)
{
    bool is_raw = type->object.handle == (uintptr_t)MPI_BYTE || type->object.handle == (uintptr_t)MPI_PACKED;
    return (dn_signature){dn_hash((uint64_t)type->size * DN_FORMATS + type->format) | 1, BASE, type->size,
                          dn_object_is_predefined(&type->object) ? type->object.handle : 0, is_raw};
}

/* A program sends the same few rows again and again: one of several elements, and one of a single one. */
static dn_signature of_row(const dn_type *element, dn_count bytes)
{
    typedef struct {
        const dn_type *element;
        dn_signature signature;
    } row;
    static _Thread_local row known[2];
    row *place = &known[bytes > element->size];
    if (place->element != element || place->signature.bytes != bytes)
        *place = (row){element, repeat(element->signature, bytes / element->size)};
    return place->signature;
}

DN_INLINE dn_signature of_items(const dn_type *type, dn_count count)
{
    if (type->size == 0)
        return DN_EMPTY_SIGNATURE;
    return repeat(type->signature, count);
}

/* Joins to `*all` the blocks that lie wholly in the first `*bytes`, and takes their size from those. Gives
 * the type of the next block, or NULL if no bytes are left. */
static const dn_type *join_blocks(const dn_blocks *blocks, dn_count *bytes, dn_signature *all)
{
    for (dn_count i = 0; *bytes > 0; i++) {
        dn_block block = dn_block_at(blocks, i);
        if (!blocks->types || block.length * block.type->size > *bytes)
            return block.type;
        *all = dn_signatures_join(*all, of_items(block.type, block.length));
        *bytes -= block.length * block.type->size;
    }
    return NULL;
}

dn_signature dn_signature_of_blocks(const dn_type *type)
{
    dn_signature all = DN_EMPTY_SIGNATURE;
    dn_count bytes = type->size;
    const dn_type *rest = join_blocks(&type->blocks, &bytes, &all);
    return rest ? of_items(rest, bytes / rest->size) : all;
}

dn_signature dn_signature_of(const dn_type *type, dn_count bytes)
{
    dn_signature all = DN_EMPTY_SIGNATURE;
    if (bytes == 0 || type->size == 0)
        return all;
    if (type->blocks.count == 0)
        return of_row(type, bytes);
    while (type) {
        all = dn_signatures_join(all, of_items(type, bytes / type->size));
        bytes %= type->size;
        type = type->blocks.count > 0 ? join_blocks(&type->blocks, &bytes, &all) : NULL;
    }
    return all;
}
