#include "memory/device/presence.h"

#include <dlfcn.h>
#include <link.h>
#include <sys/auxv.h>
#include <unistd.h>

#include "memory/device/driver.h"

bool dn_has_device_driver;
dn_host_range dn_host_stack, dn_host_heap;

static void *_Atomic unknown_library = &dn_has_device_driver;
void *_Atomic const *dn_later_library = &unknown_library;

/* ---- The loader's list of libraries, to whose end it adds new ones ---- */

static struct link_map *this_library, *last_at_load, *last_before_start;

static int walk_to_end(struct dl_phdr_info *first, size_t size, void *place)
{
    (void)first, (void)size;
    for (struct link_map **library = place; (*library)->l_next;)
        *library = (*library)->l_next;
    return 1;
}

/* It starts from this library, and dl_iterate_phdr holds the loader's lock meanwhile. */
static struct link_map *last_library(void)
{
    struct link_map *library = this_library;
    dl_iterate_phdr(walk_to_end, &library);
    return library;
}

DN_CONSTRUCTOR static void note_beginnings(void)
{
    dladdr1(&this_library, &(Dl_info){0}, (void **)&this_library, RTLD_DL_LINKMAP);
    last_at_load = last_library();
    dn_host_heap.start = (uintptr_t)sbrk(0);
}

/* The loader finds a library without loading it, and complains only if there is none. */
static bool is_installed(const char *name, bool *is_loaded)
{
    void *library = dlopen(name, RTLD_LAZY | RTLD_NOLOAD);
    *is_loaded = library;
    return library || !dlerror();
}

void dn_devices_look(void)
{
    /* Linux keeps at least twice this much below the top of the stack free of other mappings. */
    enum { STACK_BYTES = 64 * DN_MiB };
    dn_host_stack.start = getauxval(AT_RANDOM) - STACK_BYTES;
    dn_host_stack.size = STACK_BYTES;
    last_before_start = last_library();
}

/* The watched library must stay loaded, so it is never one that the program has opened and may want to close.
 */
void dn_devices_watch(void)
{
    struct link_map *last = last_library();
    bool is_loaded, is_programs = last == last_before_start && last != last_at_load;
    dn_has_device_driver = is_installed(DN_CUDA_LIBRARY, &is_loaded);
    if (dn_has_device_driver && !is_loaded && !is_programs && dlopen(last->l_name, RTLD_LAZY | RTLD_NOLOAD))
        dn_later_library = (void *_Atomic const *)(void *)&last->l_next;
}

void dn_host_heap_follow(void)
{
    uintptr_t start = dn_host_heap.start, end = (uintptr_t)sbrk(0), size = end > start ? end - start : 0;
    if (size != atomic_load_explicit(&dn_host_heap.size, memory_order_relaxed))
        atomic_store_explicit(&dn_host_heap.size, size, memory_order_relaxed);
}
