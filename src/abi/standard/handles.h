/* Between the handles of the standard ABI and the engine's objects. A handle is the engine's own number,
 * cast to a pointer. */
#pragma once

#include <stdlib.h>

#include "abi/conversion.h"
#include "p2p/request.h"
#include "progress/background.h"

typedef struct dn_file dn_file;
typedef struct dn_message dn_message;
typedef struct dn_window dn_window;

/* NULL for a handle that is null, stale or of another kind. */
DN_INLINE void *find(const void *handle, dn_kind kind)
{
    if (dn_unlikely(!dn_handle_is_valid((uintptr_t)handle, kind)))
        return NULL;

    void *object = dn_handle_entry_of((uintptr_t)handle)->object;
    if (!object)
        __builtin_unreachable(); /* which spares the caller a second test */
    return object;
}

/* A request comes from a pool, with a handle that is valid already. The program may compute before it waits
 * for it. */
DN_INLINE void *publish(void *made, dn_kind kind)
{
    dn_object *object = made;

    if (kind != DN_KIND_REQUEST)
        return handle_of(dn_handle_publish(object, kind));
    if (dn_helper_is(DN_HELPER_UNSTARTED) && dn_unlikely(!dn_request_is_complete(made)))
        dn_background_start();
    return handle_of(object->handle);
}

/* Room for the objects of an array of handles, which lasts until the entry point returns. */
typedef struct {
    void *heap;
    void *stack[128];
} object_room;

#define OBJECT_ROOM(name)                                       \
    object_room name __attribute__((cleanup(release_objects))); \
    (name).heap = NULL

DN_INLINE void *reserve_objects(object_room *room, dn_count count)
{
    if (dn_likely(count <= (dn_count)(sizeof room->stack / sizeof *room->stack)))
        return room->stack;
    return room->heap = calloc((size_t)count, sizeof(void *));
}

DN_INLINE void release_objects(object_room *room)
{
    if (dn_unlikely(room->heap))
        free(room->heap);
}
