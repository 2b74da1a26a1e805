/* rma/shelf.h: the derived datatypes that an origin has described to a target.
 *
 * Describing a finely divided type costs several times what moving its data does, so both sides keep the last
 * few in the same slots, and a command names its type by the slot. The origin chooses the slots. A shelf
 * starts zeroed, and takes memory only once it is used. */
#pragma once

#include "datatype/type.h"

enum { DN_SHELF_SLOTS = 8 };

typedef struct {
    struct dn_shelf_contents *contents;
} dn_shelf;

/* NULL when the slot is empty. */
dn_type *dn_shelf_at(const dn_shelf *shelf, int slot);

/* The type's slot, or -1. */
int dn_shelf_find(const dn_shelf *shelf, const dn_type *type);

/* The slot for a new type: that of one that the user has freed, or else each in turn. */
int dn_shelf_choose(dn_shelf *shelf);

/* Takes over a reference to `type`, which may be NULL, and releases what was there. */
void dn_shelf_store(dn_shelf *shelf, int slot, dn_type *type);

void dn_shelf_discard(dn_shelf *shelf);
