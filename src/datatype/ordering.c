/* datatype/ordering.c: whether a type's bytes lie in the order in which they are packed. */
#include "datatype/build.h"

/* Of something that starts `step` after another, which is `length` long. */
static dn_ordering ordering_of_step(dn_count step, dn_count length)
{
    if (step < 0)
        return DN_DESCENDING;
    return step < length ? DN_OVERLAPPING : DN_ASCENDING;
}

dn_ordering dn_ordering_of_blocks(const dn_blocks *blocks)
{
    dn_count telling = blocks->displacements ? blocks->count : dn_min(blocks->count, 2);
    dn_count last_start = 0, last_length = 0;
    dn_ordering worst = DN_ASCENDING;
    for (dn_count i = 0; i < telling && worst != DN_DESCENDING; i++) {
        dn_block block = dn_block_at(blocks, i);
        const dn_type *part = block.type;
        if (block.length == 0 || part->size == 0)
            continue;
        dn_count start = block.displacement + part->true_lower_bound;
        dn_ordering among =
            block.length > 1 ? ordering_of_step(part->extent, part->true_extent) : DN_ASCENDING;
        dn_ordering after =
            last_length > 0 ? ordering_of_step(start - last_start, last_length) : DN_ASCENDING;
        worst = dn_max(dn_max(worst, part->ordering), dn_max(among, after));
        last_start = start;
        last_length = (block.length - 1) * part->extent + part->true_extent;
    }
    return worst;
}
