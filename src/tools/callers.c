/* tools/callers.c: a table of return addresses. */
#include "tools/callers.h"

#include <execinfo.h>
#include <stdio.h>
#include <string.h>

#include "base/lock.h"
#include "base/map.h"
#include "base/memory.h"
#include "tools/observing.h"

typedef struct {
    dn_map_entry entry;
    const char *function;
    const dn_caller *caller; /* NULL for an address in a library of ours */
} known_call;

static dn_lock lock;
static dn_map known_calls;
static int caller_count;
static _Thread_local const void *noted_address;

bool dn_caller_note(const void *return_address)
{
    if (noted_address)
        return false;
    noted_address = return_address;
    return true;
}

void dn_caller_forget(void)
{
    noted_address = NULL;
}

static uint64_t key_of(const char *function, const void *address)
{
    return (uintptr_t)function ^ (uintptr_t)address;
}

static inline const known_call *find(const char *function, const void *address)
{
    for (dn_map_entry *entry = dn_map_find(&known_calls, key_of(function, address)); entry;
         entry = dn_map_find_next(entry))
        if (dn_container_of(entry, known_call, entry)->function == function)
            return dn_container_of(entry, known_call, entry);
    return NULL;
}

static const dn_caller *new_caller(const char *function, const void *address)
{
    dn_caller *made = dn_new(dn_caller, 1);
    made->number = caller_count++;
    made->origin.site = dn_site_of(address);
    made->used = offsetof(dn_origin, site.file) + strlen(made->origin.site.file);
    snprintf(made->origin.function, sizeof made->origin.function, "MPI_%s", function);
    return made;
}

static const dn_caller *look_up(const char *function, const void *address)
{
    const known_call *known = find(function, address);
    if (!known && known_calls.count >= DN_MOST_CALLERS)
        known = find(function, address = NULL);
    if (known)
        return known->caller;
    known_call *added = dn_new(known_call, 1);
    added->function = function;
    added->caller = dn_address_is_ours(address) ? NULL : new_caller(function, address);
    dn_map_add(&known_calls, &added->entry, key_of(function, address));
    return added->caller;
}

/* A call that comes through a library of ours, as Java's do, has a return address that is ours. The user's
 * lies further up the stack. */
static DN_NOINLINE const dn_caller *look_up_stack(const char *function, const void *return_address)
{
    enum { DEEPEST = 12 };
    void *frames[DEEPEST];
    int count = backtrace(frames, DEEPEST), frame = 0;
    while (frame < count && frames[frame] != return_address)
        frame++;
    const dn_caller *caller = NULL;
    for (; !caller; frame++)
        caller = look_up(function, frame < count ? frames[frame] : NULL);
    return caller;
}

static DN_NOINLINE const dn_caller *find_slowly(const char *function, const void *return_address)
{
    dn_lock_acquire(&lock);
    const dn_caller *caller = look_up(function, return_address);
    if (!caller)
        caller = look_up_stack(function, return_address);
    dn_lock_release(&lock);
    return caller;
}

const dn_caller *dn_caller_at(const char *function, const void *return_address)
{
    if (noted_address) { /* it serves once, since the call may run a callback that calls MPI from elsewhere */
        return_address = noted_address;
        noted_address = NULL;
    }
    const known_call *known = NULL;
    if (dn_solo_begin()) {
        known = find(function, return_address);
        dn_solo_end();
    }
    return known && known->caller ? known->caller : find_slowly(function, return_address);
}
