/* tools/check/spans.c: a treap, which is a search tree by address and a heap by a hash of the address. */
#include "tools/check/spans.h"

#include <stddef.h>

#include "base/hash.h"

static dn_byte_span **branch_towards(dn_byte_span *node, const dn_byte_span *span)
{
    return span->low < node->low ? &node->before : &node->after;
}

/* The place in the tree of a member that the span overlaps, or else the empty place where it belongs. */
static dn_byte_span **place_of(dn_spans *set, const dn_byte_span *span)
{
    dn_byte_span **place = &set->root;
    while (*place && (span->high <= (*place)->low || (*place)->high <= span->low))
        place = branch_towards(*place, span);
    return place;
}

static uint64_t priority_of(const dn_byte_span *span)
{
    return dn_hash(span->low);
}

dn_byte_span *dn_spans_add(dn_spans *set, dn_byte_span *span)
{
    dn_byte_span *other = *place_of(set, span);
    if (other)
        return other;
    dn_byte_span **place = &set->root;
    while (*place && priority_of(*place) > priority_of(span))
        place = branch_towards(*place, span);

    dn_byte_span **before = &span->before, **after = &span->after;
    for (dn_byte_span *node = *place; node; node = *branch_towards(node, span)) {
        if (node->low < span->low) {
            *before = node;
            before = &node->after;
        } else {
            *after = node;
            after = &node->before;
        }
    }
    *before = *after = NULL;
    *place = span;
    return NULL;
}

void dn_spans_remove(dn_spans *set, const dn_byte_span *span)
{
    dn_byte_span **place = place_of(set, span);
    if (*place != span)
        return;
    dn_byte_span *before = span->before, *after = span->after;
    while (before && after) {
        if (priority_of(before) > priority_of(after)) {
            *place = before;
            place = &before->after;
            before = *place;
        } else {
            *place = after;
            place = &after->before;
            after = *place;
        }
    }
    *place = before ? before : after;
}
