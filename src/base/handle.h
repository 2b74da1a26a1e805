/* base/handle.h: the one table that turns handles into objects.
 *
 * A predefined handle is its value in the standard ABI, which is below 4096, or just above for one of
 * Dunlin's extensions. A handle made at run time is
 *
 *     11 | generation (8 bits) | index (22 bits)
 *
 * so it fits an int and equals no predefined handle of any ABI. The table's entry records the kind. An
 * entry's generation moves on when its handle is retired, which makes old copies stale.
 *
 * Every function here may be called from any thread, at any thread level, before start-up too. */
#pragma once

#include "base/object.h"

typedef enum {
    DN_KIND_COMM = 1,
    DN_KIND_TYPE,
    DN_KIND_OP,
    DN_KIND_GROUP,
    DN_KIND_INFO,
    DN_KIND_ERRHANDLER,
    DN_KIND_REQUEST,
    DN_KIND_MESSAGE,
    DN_KIND_WINDOW,
    DN_KIND_FILE,
    DN_KIND_SESSION,
    DN_KIND_KEYVAL,
} dn_kind;

enum {
    DN_HANDLE_PREDEFINED_LIMIT = 4096 + 16,
    DN_HANDLE_LIMIT = 1 << 22, /* handles alive at one time */
};

typedef struct {
    _Atomic uint64_t key; /* kind << 32 | handle; the kind is 0 while the handle is not valid */
    union {
        void *object;
        uint32_t next_free;
    };
} dn_handle_entry;

extern dn_handle_entry dn_handles[DN_HANDLE_LIMIT];

DN_INLINE dn_handle_entry *dn_handle_entry_of(uintptr_t handle)
{
    return &dn_handles[handle % DN_HANDLE_LIMIT];
}

DN_INLINE uint64_t dn_handle_key(uintptr_t handle, dn_kind kind)
{
    return handle + ((uint64_t)kind << 32);
}

/* False for a null, stale or made-up handle, and for one of another kind. */
DN_INLINE bool dn_handle_is_valid(uintptr_t handle, dn_kind kind)
{
    /* Relaxed: the user has already ordered this use after the call that made the handle. */
    return atomic_load_explicit(&dn_handle_entry_of(handle)->key, memory_order_relaxed) ==
           dn_handle_key(handle, kind);
}

/* The object, or NULL when the handle is not valid. */
DN_INLINE void *dn_handle_find(uintptr_t handle, dn_kind kind)
{
    return dn_likely(dn_handle_is_valid(handle, kind)) ? dn_handle_entry_of(handle)->object : NULL;
}

/* Gives an object its value in the standard ABI. Publishing and retiring it then change nothing. */
void dn_handle_predefine(dn_object *object, dn_kind kind, uintptr_t value);

static inline bool dn_object_is_predefined(const dn_object *object)
{
    return object->handle != 0 && object->handle < DN_HANDLE_PREDEFINED_LIMIT;
}

/* Hands the user one more copy of the object's handle, making the handle if there is none. Takes no
 * reference. Ends the job when the table is full. */
dn_handle dn_handle_publish(dn_object *object, dn_kind kind);

/* Takes one copy back. After the last, the handle is stale. Drops no reference. */
void dn_handle_retire(dn_object *object);

/* The same, but leaves the last copy, for an owner that has work to do first. False when it left it. */
bool dn_handle_retire_spare(dn_object *object);

/* Whether the user has a copy still to free. */
bool dn_handle_is_held(const dn_object *object);

/* For pooled objects, which keep one entry while they live and so need no lock: reserve it once, then open it
 * each time the object is handed out, and close it each time it comes back. */
void dn_handle_reserve(dn_object *object);
void dn_handle_unreserve(dn_object *object);

DN_INLINE void dn_handle_open(dn_object *object, dn_kind kind)
{
    atomic_store_explicit(&dn_handle_entry_of(object->handle)->key, dn_handle_key(object->handle, kind),
                          memory_order_relaxed);
}

DN_INLINE void dn_handle_close(dn_object *object)
{
    object->handle = (object->handle + DN_HANDLE_LIMIT) | UINT32_C(3) << 30;
    atomic_store_explicit(&dn_handle_entry_of(object->handle)->key, object->handle, memory_order_relaxed);
}
