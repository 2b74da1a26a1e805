#include "rma/shelf.h"

#include "base/handle.h"
#include "base/memory.h"

typedef struct dn_shelf_contents {
    dn_type *types[DN_SHELF_SLOTS];
    unsigned turn;
} contents;

static contents *contents_of(dn_shelf *shelf)
{
    if (!shelf->contents)
        shelf->contents = dn_new(contents, 1);
    return shelf->contents;
}

dn_type *dn_shelf_at(const dn_shelf *shelf, int slot)
{
    return shelf->contents ? shelf->contents->types[slot] : NULL;
}

int dn_shelf_find(const dn_shelf *shelf, const dn_type *type)
{
    for (int slot = 0; slot < DN_SHELF_SLOTS; slot++)
        if (dn_shelf_at(shelf, slot) == type)
            return slot;
    return -1;
}

int dn_shelf_choose(dn_shelf *shelf)
{
    for (int slot = 0; slot < DN_SHELF_SLOTS; slot++) {
        const dn_type *type = dn_shelf_at(shelf, slot);
        if (type && !dn_handle_is_held(&type->object))
            return slot;
    }
    return (int)(contents_of(shelf)->turn++ % DN_SHELF_SLOTS);
}

void dn_shelf_store(dn_shelf *shelf, int slot, dn_type *type)
{
    dn_type **place = &contents_of(shelf)->types[slot];
    if (*place)
        dn_type_release(*place);
    *place = type;
}

void dn_shelf_discard(dn_shelf *shelf)
{
    for (int slot = 0; shelf->contents && slot < DN_SHELF_SLOTS; slot++)
        dn_shelf_store(shelf, slot, NULL);
    free(shelf->contents);
}
