/* memory/device/presence.h: knowing that an address is the host's, without asking a GPU's driver.
 *
 * Looking for the driver takes 0.1 ms, loading it 1 ms, and a question to it as long as a small send. A
 * program that keeps to the host is spared all three, since it can have device memory only once it has loaded
 * the driver itself. */
#pragma once

#include "base/compiler.h"

/* Call these before and after all else that start-up loads. */
void dn_devices_look(void);
void dn_devices_watch(void);

/* For a machine that has turned out to have no driver. */
void dn_devices_rule_out(void);

/* Points at NULL for as long as no library has been loaded that could be the driver. */
extern void *_Atomic const *_Atomic dn_later_library;

/* The main thread's stack and the heap, which lie apart from all that a driver maps. */
typedef struct {
    _Atomic uintptr_t start, size;
} dn_host_range;

extern dn_host_range dn_host_stack, dn_host_heap;

/* For when an address has turned out to be the host's after all. */
void dn_host_heap_follow(void);

DN_INLINE bool dn_host_range_holds(const dn_host_range *range, const void *address)
{
    return (uintptr_t)address - atomic_load_explicit(&range->start, memory_order_relaxed) <
           atomic_load_explicit(&range->size, memory_order_relaxed);
}

/* Relaxed: whoever gives this thread a device's address has loaded the driver before. */
DN_INLINE bool dn_may_have_device_memory(void)
{
    void *_Atomic const *later = atomic_load_explicit(&dn_later_library, memory_order_relaxed);
    return dn_unlikely(atomic_load_explicit(later, memory_order_relaxed));
}

DN_INLINE bool dn_is_surely_host(const void *address)
{
    return !dn_may_have_device_memory() || dn_host_range_holds(&dn_host_stack, address) ||
           dn_host_range_holds(&dn_host_heap, address);
}
