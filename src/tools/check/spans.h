/* tools/check/spans.h: a set of address ranges that do not overlap. The caller owns them, and locks. */
#pragma once

#include <stdint.h>

typedef struct dn_byte_span {
    uintptr_t low, high; /* never equal */
    struct dn_claim *claim;
    struct dn_byte_span *before, *after;
} dn_byte_span;

typedef struct {
    dn_byte_span *root;
} dn_spans;

/* Adds the span and gives NULL, or else gives a member that it overlaps. */
dn_byte_span *dn_spans_add(dn_spans *set, dn_byte_span *span);

/* Does nothing if the span is no member. */
void dn_spans_remove(dn_spans *set, const dn_byte_span *span);
