/* tools/callers.c: a table of return addresses. */
#include "tools/callers.h"

#include <execinfo.h>
#include <stdio.h>
#include <string.h>

#include "base/hash.h"
#include "base/lock.h"
#include "base/memory.h"

typedef struct {
    const char *function;
    const void *address;
    const dn_caller *caller; /* NULL for an address in a library of ours */
} entry;

enum { ROOM = 4 * DN_MOST_CALLERS };

static dn_lock lock;
static entry entries[ROOM];
static int entry_count, caller_count;

static inline entry *place_of(const char *function, const void *address)
{
    size_t index = dn_hash_fast((uintptr_t)function ^ (uintptr_t)address, 32) % ROOM;
    while (entries[index].function &&
           (entries[index].function != function || entries[index].address != address))
        index = (index + 1) % ROOM;
    return &entries[index];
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
    entry *place = place_of(function, address);
    if (!place->function && entry_count >= DN_MOST_CALLERS)
        place = place_of(function, address = NULL);
    if (!place->function) {
        *place =
            (entry){function, address, dn_address_is_ours(address) ? NULL : new_caller(function, address)};
        entry_count++;
    }
    return place->caller;
}

/* A call from Fortran, Java or another ABI comes through a library of ours, and only the stack tells whence.
 */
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
    const dn_caller *known = NULL;
    if (dn_solo_begin()) {
        known = place_of(function, return_address)->caller;
        dn_solo_end();
    }
    return known ? known : find_slowly(function, return_address);
}
