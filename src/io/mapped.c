#include "io/mapped.h"

#include <libgen.h>
#include <linux/magic.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <sys/vfs.h>
#include <unistd.h>

#include "base/memory.h"
#include "io/system.h"

/* The first write to a mapped page takes a fault of over a microsecond, which is three times its copy, so
 * a mapping is worth keeping. But the pages that have been written count as the process's memory. */
#define MAPPING_BYTES ((dn_count)(32 * DN_MiB))

typedef struct dn_mapping {
    char *start;
    dn_count position;
} dn_mapping;

bool dn_path_may_be_mapped(const char *path)
{
    static const uint32_t kinds[] = {EXT4_SUPER_MAGIC, XFS_SUPER_MAGIC, BTRFS_SUPER_MAGIC,
                                     F2FS_SUPER_MAGIC, TMPFS_MAGIC,     OVERLAYFS_SUPER_MAGIC};
    struct statfs system;
    struct stat facts;
    char *copy = dn_duplicate_text(path);
    bool is_known = lstat(path, &facts) != 0
                        ? statfs(dirname(copy), &system) == 0
                        : stat(path, &facts) == 0 && S_ISREG(facts.st_mode) && statfs(path, &system) == 0;
    free(copy);
    for (size_t i = 0; is_known && i < dn_length_of(kinds); i++)
        if ((uint32_t)system.f_type == kinds[i])
            return true;
    return false;
}

/* The kernel copies, since it gives an error where a store of ours would raise SIGBUS: on a full disk, or in
 * a file that another program has cut short. */
static dn_count scatter(const dn_view *view, dn_stretch stretch, const char *packed, char *mapping,
                        dn_count position)
{
    struct iovec places[512];
    pid_t self = getpid();
    dn_count done = 0;
    dn_runs runs;
    dn_view_runs(view, stretch, &runs);
    for (bool is_whole = true; is_whole && done < stretch.end - stretch.start;) {
        struct iovec source = {(char *)packed + done, 0};
        size_t count = 0;
        for (dn_run run; count < dn_length_of(places) && dn_runs_next(&runs, &run); count++) {
            places[count] = (struct iovec){mapping + (view->displacement + run.displacement - position),
                                           (size_t)run.length};
            source.iov_len += (size_t)run.length;
        }
        ssize_t copied = process_vm_readv(self, places, count, &source, 1, 0);
        done += dn_max(copied, 0);
        is_whole = copied == (ssize_t)source.iov_len;
    }
    return done;
}

static void unmap(dn_mapping *mapping)
{
    if (mapping)
        munmap(mapping->start, MAPPING_BYTES);
    free(mapping);
}

void dn_mapped_end(dn_file *file)
{
    unmap(atomic_exchange(&file->idle_mapping, NULL));
}

/* The mapping is this thread's alone until it is put back. */
static dn_mapping *take_mapping(dn_file *file, dn_count position)
{
    dn_mapping *idle = atomic_exchange(&file->idle_mapping, NULL);
    if (idle && idle->position == position)
        return idle;
    unmap(idle);
    char *start = mmap(NULL, MAPPING_BYTES, PROT_READ | PROT_WRITE, MAP_SHARED, file->descriptor, position);
    return start == MAP_FAILED ? NULL : dn_duplicate(&(dn_mapping){start, position}, sizeof(dn_mapping));
}

static dn_count write_part(dn_file *file, dn_stretch part, const char *packed, dn_count position)
{
    dn_mapping *mapping = take_mapping(file, position);
    if (!mapping)
        return 0;
    dn_count done = scatter(&file->view, part, packed, mapping->start, position);
    unmap(atomic_exchange(&file->idle_mapping, mapping));
    return done;
}

dn_count dn_mapped_write(dn_file *file, dn_stretch stretch, const char *packed)
{
    /* The last byte goes first, by a call that lengthens the file and can never shorten it. */
    dn_count last = dn_view_position(&file->view, stretch.end - 1), done = 0;
    char *last_byte = (char *)packed + (stretch.end - 1 - stretch.start);
    if (dn_system_transfer(file->descriptor, DN_WRITE, last_byte, 1, last).reason)
        return 0;
    for (dn_stretch part = {0, stretch.start}; part.end == stretch.start + done && part.end < stretch.end;) {
        part = (dn_stretch){part.end, stretch.end};
        dn_count position = dn_view_position(&file->view, part.start);
        position -= position % MAPPING_BYTES;
        part.end = dn_view_search(&file->view, part, position + MAPPING_BYTES);
        done += write_part(file, part, packed + done, position);
    }
    return done;
}
