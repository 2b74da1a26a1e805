/* memory/copy.c: the ways to copy, of which the best for the processor is chosen when the library loads. */
#include "memory/copy.h"

/* The processor prefetches within a page, so two pages at once arrive sooner: by 10% between chiplets. */
#define TWO_STREAMS_FROM (16 * DN_KiB)

typedef char block __attribute__((vector_size(32), aligned(1), may_alias));

DN_INLINE void copy_block(char *to, const char *from)
{
    *(block *)to = *(const block *)from;
}

DN_INLINE void copy_line(char *to, const char *from)
{
    copy_block(to, from);
    copy_block(to + sizeof(block), from + sizeof(block));
    __asm__ volatile("" ::: "memory"); /* or the compiler turns a loop of these back into memcpy */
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
    if (bytes >= TWO_STREAMS_FROM) {
        size_t half = (bytes - done) / 2 / DN_CACHE_LINE * DN_CACHE_LINE;
        for (size_t end = done + half; done < end; done += DN_CACHE_LINE) {
            copy_line(to + done, from + done);
            copy_line(to + done + half, from + done + half);
        }
        done += half;
    }
    for (; done + DN_CACHE_LINE <= bytes; done += DN_CACHE_LINE)
        copy_line(to + done, from + done);
    if (done + sizeof(block) < bytes)
        copy_block(to + done, from + done);
    copy_block(to + bytes - sizeof(block), from + bytes - sizeof(block));
}

static void copy_portable(void *restrict to, const void *restrict from, size_t bytes)
{
    copy_blocks(to, from, bytes);
}

dn_copier *dn_copy = copy_portable, *dn_copy_by_loop = copy_portable;
bool dn_strings_are_fast;

#if defined(__x86_64__)
#include <cpuid.h>

#define STRINGS_FROM (16 * DN_KiB)

static __attribute__((target("avx2"))) void copy_avx2(void *restrict to, const void *restrict from,
                                                      size_t bytes)
{
    copy_blocks(to, from, bytes);
}

/* The string instruction is up to half as fast again when its target is aligned. */
static __attribute__((target("avx2"))) void copy_by_size(void *restrict to, const void *restrict from,
                                                         size_t bytes)
{
    if (bytes < STRINGS_FROM) {
        copy_blocks(to, from, bytes);
        return;
    }
    size_t head = -(uintptr_t)to % DN_CACHE_LINE;
    copy_line(to, from);
    dn_copy_by_string((char *)to + head, (const char *)from + head, bytes - head);
}

/* No processor feature says whether strings are fast on lines that another core has. Zen 3 claims fast
 * strings, and is several times slower there than the loop. Zen 5 is faster, and these two features single
 * out it and the servers of its age. */
static bool has_fast_strings(void)
{
    unsigned features, unused;
    return __builtin_cpu_supports("avx512f") &&
           __get_cpuid_count(7, 1, &features, &unused, &unused, &unused) && features & bit_AVXVNNI;
}

static DN_CONSTRUCTOR void choose_copy(void)
{
    __builtin_cpu_init();
    if (__builtin_cpu_supports("avx2"))
        dn_copy = dn_copy_by_loop = copy_avx2;
    dn_strings_are_fast = has_fast_strings();
    if (dn_strings_are_fast)
        dn_copy = copy_by_size;
}
#endif
