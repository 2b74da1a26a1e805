/* Keys, and the attributes cached under them on communicators, windows and datatypes.
 *
 * An owner keeps a `dn_attribute *`, which starts as NULL, and passes it with its own dn_object.
 * Callbacks run with no lock held, and may call MPI. */
#pragma once

#include <stdbool.h>

#include "base/callback.h"
#include "base/object.h"

typedef struct dn_attribute dn_attribute;

/* `kind` is that of the objects that the key is for. */
int dn_keyval_create(dn_kind kind, dn_callback copy, dn_callback erase, void *extra_state, int *keyval);

/* Sets `*keyval` to MPI_KEYVAL_INVALID. The key lives on while attributes use it. */
int dn_keyval_free(dn_kind kind, int *keyval);

/* These refuse the predefined keys: the owner answers those before it calls dn_attribute_get. */
int dn_attribute_set(dn_object *owner, dn_attribute **list, int keyval, void *value);
int dn_attribute_get(dn_object *owner, dn_attribute *const *list, int keyval, void **value, bool *found);
int dn_attribute_delete(dn_object *owner, dn_attribute **list, int keyval);

/* Runs the copy callbacks, oldest attribute first. After a failure `*copies` holds those made so far. */
int dn_attributes_copy(dn_object *owner, dn_attribute *const *list, dn_attribute **copies);

/* Runs the delete callbacks, newest attribute first. It stops at a failure, and keeps what is left. */
int dn_attributes_delete(dn_object *owner, dn_attribute **list);

/* Frees a list without running callbacks. */
void dn_attributes_discard(dn_attribute **list);
