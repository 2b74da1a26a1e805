#include "memory/device/presence.h"

#include <dlfcn.h>
#include <link.h>
#include <string.h>
#include <sys/auxv.h>
#include <unistd.h>

#include "memory/device/driver.h"

dn_host_range dn_host_stack, dn_host_heap;

static void *_Atomic no_library, *_Atomic some_library = &dn_host_heap;
void *_Atomic const *_Atomic dn_later_library = &some_library;

/* ---- The loader's list of libraries, to whose end it adds new ones ---- */

typedef struct {
    struct link_map *last;
    bool has_driver, has_this; /* after dlmopen, this library is in another list */
} library_list;

static struct link_map *last_at_load, *last_before_start;

static int read_list(struct dl_phdr_info *first, size_t size, void *argument)
{
    (void)first, (void)size;
    library_list *list = argument;
    for (struct link_map *library = _r_debug.r_map; library; library = library->l_next) {
        list->last = library;
        list->has_driver |= strstr(library->l_name, DN_CUDA_LIBRARY) != NULL;
        list->has_this |= library->l_ld == _DYNAMIC;
    }
    return 1;
}

/* dl_iterate_phdr holds the loader's lock meanwhile. */
static library_list libraries(void)
{
    library_list list = {0};
    dl_iterate_phdr(read_list, &list);
    return list;
}

DN_CONSTRUCTOR static void note_beginnings(void)
{
    last_at_load = libraries().last;
    dn_host_heap.start = (uintptr_t)sbrk(0);
}

void dn_devices_look(void)
{
    /* Linux keeps at least twice this much below the top of the stack free of other mappings. */
    enum { STACK_BYTES = 64 * DN_MiB };
    dn_host_stack.start = getauxval(AT_RANDOM) - STACK_BYTES;
    dn_host_stack.size = STACK_BYTES;
    last_before_start = libraries().last;
}

/* The watched library is kept from being unloaded, so it is never one that the program has opened and may
 * want to close. */
void dn_devices_watch(void)
{
    library_list list = libraries();
    bool is_programs = list.last == last_before_start && list.last != last_at_load;
    if (list.has_this && !list.has_driver && !is_programs &&
        dlopen(list.last->l_name, RTLD_LAZY | RTLD_NOLOAD))
        dn_later_library = (void *_Atomic const *)(void *)&list.last->l_next;
}

void dn_devices_rule_out(void)
{
    dn_later_library = &no_library;
}

/* ---- The heap ---- */

void dn_host_heap_follow(void)
{
    uintptr_t start = dn_host_heap.start, end = (uintptr_t)sbrk(0), size = end > start ? end - start : 0;
    if (size != atomic_load_explicit(&dn_host_heap.size, memory_order_relaxed))
        atomic_store_explicit(&dn_host_heap.size, size, memory_order_relaxed);
}
