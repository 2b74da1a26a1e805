/* base/copy.c: the copy loop, compiled for each instruction set and chosen when the library loads. */
#include "base/copy.h"

typedef char block __attribute__((vector_size(32), aligned(1), may_alias));

DN_INLINE void copy_block(char *to, const char *from)
{
    *(block *)to = *(const block *)from;
}

DN_INLINE void copy_blocks(char *to, const char *from, size_t bytes)
{
    if (bytes <= sizeof(block)) {
        dn_copy_short(to, from, bytes);
        return;
    }
    /* The first and the last block may overlap the others, which are stored at aligned addresses. */
    copy_block(to, from);
    size_t done = sizeof(block) - (uintptr_t)to % sizeof(block);
    for (; done + 2 * sizeof(block) <= bytes; done += 2 * sizeof(block)) {
        copy_block(to + done, from + done);
        copy_block(to + done + sizeof(block), from + done + sizeof(block));
        __asm__ volatile("" ::: "memory"); /* or the compiler turns the loop back into memcpy */
    }
    if (done + sizeof(block) < bytes)
        copy_block(to + done, from + done);
    copy_block(to + bytes - sizeof(block), from + bytes - sizeof(block));
}

static void copy_portable(void *restrict to, const void *restrict from, size_t bytes)
{
    copy_blocks(to, from, bytes);
}

void (*dn_copy)(void *restrict to, const void *restrict from, size_t bytes) = copy_portable;

#if defined(__x86_64__)
static __attribute__((target("avx2"))) void copy_avx2(void *restrict to, const void *restrict from,
                                                      size_t bytes)
{
    copy_blocks(to, from, bytes);
}

static DN_CONSTRUCTOR void choose_copy(void)
{
    __builtin_cpu_init();
    if (__builtin_cpu_supports("avx2"))
        dn_copy = copy_avx2;
}
#endif
