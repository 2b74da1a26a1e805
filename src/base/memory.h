/* base/memory.h: memory for the library's own records, given back with free().
 *
 * These never return NULL: a rank that left a protocol half way would hang its peers, so a shortage ends
 * the job with a message that names the amount. Memory that a user asks for comes from malloc instead, and
 * its shortage is MPI_ERR_NO_MEM. */
#pragma once

#include <stdatomic.h>
#include <stdlib.h>

#include "base/compiler.h"

#define DN_NEVER_NULL __attribute__((returns_nonnull, warn_unused_result))

DN_NEVER_NULL void *dn_allocate(size_t bytes);
DN_NEVER_NULL void *dn_allocate_zeroed(size_t count, size_t size);
DN_NEVER_NULL void *dn_allocate_apart(size_t bytes); /* zeroed, and aligned to DN_APART */
DN_NEVER_NULL void *dn_reallocate(void *memory, size_t bytes);
DN_NEVER_NULL void *dn_duplicate(const void *memory, size_t bytes);
DN_NEVER_NULL char *dn_duplicate_text(const char *text);
DN_NEVER_NULL char *dn_format_text(const char *format, ...) DN_PRINTF(1, 2);

/* `count` zeroed values of a type. */
#define dn_new(type, count) ((type *)dn_allocate_zeroed((size_t)(count), sizeof(type)))

/* Keeps one block for the next use, since malloc is slow above 1 KiB. All of its blocks have one size. Any
 * thread may use it. */
typedef void *_Atomic dn_spare;

static inline void *dn_spare_take(dn_spare *spare, size_t bytes)
{
    void *block = atomic_exchange(spare, NULL);
    return block ? block : dn_allocate(bytes);
}

static inline void dn_spare_give(dn_spare *spare, void *block)
{
    free(atomic_exchange(spare, block));
}
