/* base/object.h: the start of every object that a user can hold a handle to.
 *
 * An object lives while it has references: one for each copy of its handle that the user must free, and
 * one for each object or pending operation that uses it. Any thread may retain and release. */
#pragma once

#include "base/compiler.h"

typedef uint32_t dn_handle;

typedef struct {
    atomic_int references;
    dn_handle handle; /* 0 while the user holds none */
    int holders;      /* how often the user must still free the handle; guarded by the handle table */
} dn_object;

static inline void dn_object_init(dn_object *object)
{
    atomic_init(&object->references, 1);
    object->handle = 0;
    object->holders = 0;
}

static inline void dn_object_retain(dn_object *object)
{
    /* Relaxed: the caller has a reference already, so nothing is decided here. */
    atomic_fetch_add_explicit(&object->references, 1, memory_order_relaxed);
}

/* For an object that was found in a list, which it leaves only while it is being destroyed. */
static inline bool dn_object_retain_if_alive(dn_object *object)
{
    int references = atomic_load(&object->references);
    while (references > 0 && !atomic_compare_exchange_weak(&object->references, &references, references + 1))
        continue;
    return references > 0;
}

/* True when that was the last reference, and the caller must destroy the object. */
static inline bool dn_object_release(dn_object *object)
{
    /* Acquire and release: whoever destroys the object sees what all its users wrote. */
    return atomic_fetch_sub_explicit(&object->references, 1, memory_order_acq_rel) == 1;
}
