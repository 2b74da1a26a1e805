#include "memory/huge_pages.h"

#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "base/lock.h"
#include "base/memory.h"
#include "topology/node.h"

/* ---- What is allowed ---- */

#define SETTINGS "/sys/kernel/mm/transparent_hugepage/"

static size_t system_frame_size;

/* The setting for one size of page, which Linux has since 6.8, comes before the general one. */
static void read_system_settings(void)
{
    char text[128], path[128];
    if (!dn_node_read(SETTINGS "hpage_pmd_size", text, sizeof text))
        return;
    size_t size = strtoul(text, NULL, 10);
    snprintf(path, sizeof path, SETTINGS "hugepages-%zukB/enabled", size / DN_KiB);
    bool is_known = (dn_node_read(path, text, sizeof text) && !strstr(text, "[inherit]")) ||
                    dn_node_read(SETTINGS "enabled", text, sizeof text);
    if (is_known && !strstr(text, "[never]"))
        system_frame_size = size;
}

/* 0 if the system has no huge pages, or has turned them off. MADV_COLLAPSE would take no notice of that. */
static size_t frame_size(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, read_system_settings);
    return system_frame_size;
}

/* A process may also allow them only where they are advised, by which it means its own advice. */
static bool process_allows(void)
{
    return prctl(PR_GET_THP_DISABLE, 0, 0, 0, 0) == 0;
}

/* ---- New memory ---- */

size_t dn_huge_pages_alignment(size_t bytes)
{
    enum { SMALLEST_FRAME = 1 << 20 }; /* of any processor, so that small allocations read no settings */
    return bytes >= SMALLEST_FRAME && frame_size() && bytes >= frame_size() ? frame_size() : 1;
}

void dn_huge_pages_advise(void *start, size_t bytes)
{
    size_t frame = dn_huge_pages_alignment(bytes), head = -(uintptr_t)start % frame;
    if (frame > 1 && bytes - head >= frame && process_allows())
        madvise((char *)start + head, (bytes - head) / frame * frame, MADV_HUGEPAGE);
}

/* ---- Memory that is used again and again ---- */

enum {
    /* On Zen 5 a collapse takes 0.25 ms a MiB, or ten times that if a virtual machine's host must first find
     * the memory, and then saves 0.02 ms for each MiB of messages. So it comes when its lack has cost about
     * as much. */
    PASSES_BEFORE_COLLAPSE = 64,
    /* The memory may have been replaced since, or become resident. The intervals grow up to this, which
     * bounds the waste for a program that maps a buffer anew for each message. */
    MOST_PASSES_BETWEEN_TRIES = 8192,
    COUNTED_FRAMES = 2048, /* 4 GiB of buffers */
};

typedef struct {
    uintptr_t number;
    uint64_t carried, due; /* bytes of messages: so far, and at the next try */
    bool is_huge;
} frame_use;

/* A page that is absent, or shared with a forked process, or the page of zeroes, would take new memory. */
static bool is_resident_and_private(uintptr_t start, size_t bytes)
{
    /* The bits of an entry: see the kernel's Documentation/admin-guide/mm/pagemap.rst. */
    const uint64_t present = UINT64_C(1) << 63, of_file = UINT64_C(1) << 61, exclusive = UINT64_C(1) << 56;
    int file = open("/proc/self/pagemap", O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return false;
    size_t page = (size_t)getpagesize(), count = bytes / page, size = count * sizeof(uint64_t);
    uint64_t *entries = dn_allocate(size);
    bool is_all = pread(file, entries, size, (off_t)(start / page * sizeof *entries)) == (ssize_t)size;
    for (size_t i = 0; i < count && is_all; i++)
        is_all = (entries[i] & (present | of_file | exclusive)) == (present | exclusive);
    free(entries);
    close(file);
    return is_all;
}

/* The kernel refuses for MADV_NOHUGEPAGE, and succeeds at once if the frame is huge already. */
static bool collapse(uintptr_t start, size_t frame)
{
    enum { COLLAPSE = 25 }; /* which Linux before 6.1 refuses, and older headers lack */
    return process_allows() && is_resident_and_private(start, frame) &&
           madvise((void *)start, frame, COLLAPSE) == 0;
}

static frame_use uses[COUNTED_FRAMES];
static dn_lock lock; /* nobody waits for it: a thread that finds it taken does without */

static size_t bytes_in_frame(uintptr_t low, uintptr_t high, uintptr_t number, size_t frame)
{
    return dn_min(high, (number + 1) * frame) - dn_max(low, number * frame);
}

void dn_huge_pages_note_use(const void *start, size_t bytes)
{
    size_t frame = frame_size();
    if (!frame || !dn_lock_try(&lock))
        return;
    bool has_tried = false;
    uintptr_t low = (uintptr_t)start, high = low + bytes;
    for (uintptr_t number = low / frame; number * frame < high; number++) {
        frame_use *use = &uses[number % COUNTED_FRAMES];
        if (use->number != number)
            *use = (frame_use){number, .due = PASSES_BEFORE_COLLAPSE * frame};
        use->carried += bytes_in_frame(low, high, number, frame);
        if (use->carried >= use->due && !has_tried) {
            use->due = use->carried + dn_min(3 * use->carried, MOST_PASSES_BETWEEN_TRIES * frame);
            use->is_huge = collapse(number * frame, frame);
            has_tried = true;
        }
    }
    dn_lock_release(&lock);
}

bool dn_huge_pages_hold(const void *start, size_t bytes)
{
    size_t frame = frame_size(), held = 0;
    if (!frame || !dn_lock_try(&lock))
        return false;
    uintptr_t low = (uintptr_t)start, high = low + bytes;
    for (uintptr_t number = low / frame; number * frame < high; number++) {
        const frame_use *use = &uses[number % COUNTED_FRAMES];
        held += use->number == number && use->is_huge ? bytes_in_frame(low, high, number, frame) : 0;
    }
    dn_lock_release(&lock);
    return held > bytes / 2;
}
