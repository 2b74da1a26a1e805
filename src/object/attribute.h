/* Keys, and the attributes cached under them on communicators, windows and datatypes.
 *
 * Callbacks run with no lock held, and may call MPI. A value or an extra state that is a box (box.h) is held
 * for as long as its attribute or key lives. */
#pragma once

#include <stdbool.h>

#include "base/callback.h"
#include "datatype/type.h"
#include "object/scope.h"

/* The attributes of one object. Its list starts as NULL. */
typedef struct {
    dn_attribute **list;
    dn_kind kind;
    dn_object *owner;
} dn_attributes;

static inline dn_attributes dn_scope_attributes(dn_scope *scope)
{
    return (dn_attributes){&scope->attributes, scope->kind, &scope->object};
}

static inline dn_attributes dn_type_attributes(dn_type *type)
{
    return (dn_attributes){&type->attributes, DN_KIND_TYPE, &type->object};
}

/* `kind` is that of the objects that the key is for. */
int dn_keyval_new(dn_kind kind, dn_callback copy, dn_callback erase, void *extra_state);

/* Has a valid key's callbacks called through another ABI, and gives the key's kind. */
dn_kind dn_keyval_set_abi(int keyval, const dn_abi *abi);

/* Sets `*keyval` to MPI_KEYVAL_INVALID. The key lives on while attributes use it. */
int dn_keyval_free(dn_kind kind, int *keyval);

/* These refuse the predefined keys: the owner answers those before it calls dn_attribute_get. */
int dn_attribute_set(dn_attributes set, int keyval, void *value);
int dn_attribute_get(dn_attributes set, int keyval, void **value, bool *found);
int dn_attribute_delete(dn_attributes set, int keyval);

/* Runs the copy callbacks, oldest attribute first. After a failure `*copies` holds those made so far. */
int dn_attributes_copy(dn_attributes set, dn_attribute **copies);

/* Runs the delete callbacks, newest attribute first. It stops at a failure, and keeps what is left. */
int dn_attributes_delete(dn_attributes set);

/* Frees a list without running callbacks. */
void dn_attributes_discard(dn_attribute **list);
