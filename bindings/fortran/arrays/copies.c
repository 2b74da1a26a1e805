#include "arrays/copies.h"

#include <pthread.h>
#include <string.h>

#include "base/list.h"
#include "base/memory.h"

struct fortran_copy {
    fortran_copy *next;
    fortran_section section;
    dn_buffer on_device; /* the section, if it is there */
    char *data;
    char *known;             /* the data as the section last had it, or NULL if MPI only reads */
    dn_count partition_size; /* 0 unless each partition keeps to a part of its own */
    dn_list_link link;       /* this and `request` serve in the first copy of a chain */
    int request;
};

atomic_int fortran_requests_with_copies;
static dn_list kept;
static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;

/* Bytes of the packed form: [start, end). */
typedef struct {
    dn_count start, end;
} stretch;

static stretch whole_of(const fortran_copy *copy)
{
    return (stretch){0, copy->section.size};
}

/* Numbers that are no partition's are left for MPI to refuse. */
static stretch partitions_of(const fortran_copy *copy, int first, int last)
{
    dn_count each = copy->partition_size, size = copy->section.size;

    if (each == 0 || first < 0 || last < first || last >= size / each)
        return whole_of(copy);
    return (stretch){first * each, ((dn_count)last + 1) * each};
}

/* Gives the adjacent elements with which `rest` starts, and sets `length` to their size. */
static char *first_run(const fortran_section *section, stretch rest, dn_count *length)
{
    *length = dn_min(section->run_length - rest.start % section->run_length, rest.end - rest.start);
    return section->base + fortran_section_place(section, rest.start);
}

static void take_runs(const fortran_copy *copy, stretch rest)
{
    for (dn_count length; rest.start < rest.end; rest.start += length) {
        const char *run = first_run(&copy->section, rest, &length);
        memcpy(copy->data + rest.start, run, (size_t)length);
    }
}

static void take(const fortran_copy *copy, stretch part)
{
    size_t bytes = (size_t)(part.end - part.start);

    dn_buffer_await_program(&copy->on_device);
    if (copy->on_device.device)
        dn_pack(&copy->on_device, (size_t)part.start, copy->data + part.start, bytes);
    else
        take_runs(copy, part);
    if (copy->known)
        memcpy(copy->known + part.start, copy->data + part.start, bytes);
}

/* `run` stands for the `length` packed bytes from `start` on. */
static void write_changes(const fortran_copy *copy, char *run, dn_count start, dn_count length)
{
    for (dn_count i = 0; i < length; i++) {
        char byte = copy->data[start + i];
        if (byte != copy->known[start + i])
            run[i] = copy->known[start + i] = byte;
    }
}

/* A copy for each changed run would take microseconds, so all from the first to the last change is written.
 */
static void deliver_to_device(const fortran_copy *copy, stretch part)
{
    while (part.start < part.end && copy->data[part.start] == copy->known[part.start])
        part.start++;
    while (part.start < part.end && copy->data[part.end - 1] == copy->known[part.end - 1])
        part.end--;

    size_t bytes = (size_t)(part.end - part.start);
    char *present = dn_allocate(bytes);

    dn_pack(&copy->on_device, (size_t)part.start, present, bytes);
    write_changes(copy, present, part.start, (dn_count)bytes);
    dn_unpack(&copy->on_device, (size_t)part.start, present, bytes);
    free(present);
}

static void deliver(const fortran_copy *copy, stretch rest)
{
    if (!copy->known)
        return;
    if (copy->on_device.device) {
        deliver_to_device(copy, rest);
        return;
    }
    for (dn_count length; rest.start < rest.end; rest.start += length) {
        char *run = first_run(&copy->section, rest, &length);
        write_changes(copy, run, rest.start, length);
    }
}

void *fortran_copy_new(fortran_copy **chain, const fortran_section *section, bool is_written)
{
    fortran_copy *copy = dn_allocate(sizeof *copy);

    *copy = (fortran_copy){.next = *chain,
                           .section = *section,
                           .on_device = fortran_section_on_device(section),
                           .data = dn_allocate((size_t)section->size),
                           .known = is_written ? dn_allocate((size_t)section->size) : NULL};
    take(copy, whole_of(copy));
    *chain = copy;
    return copy->data;
}

void fortran_copies_finish(fortran_copy *chain)
{
    while (chain) {
        fortran_copy *copy = chain;
        chain = copy->next;
        deliver(copy, whole_of(copy));
        if (copy->on_device.device)
            dn_type_release(copy->on_device.type);
        free(copy->data);
        free(copy->known);
        free(copy);
    }
}

void fortran_copy_partition(fortran_copy *copy, dn_count partition_size)
{
    copy->partition_size = partition_size;
}

void fortran_copies_keep(fortran_copy *chain, int request)
{
    chain->request = request;
    pthread_mutex_lock(&mutex);
    dn_list_append(&kept, &chain->link);
    fortran_requests_with_copies++;
    pthread_mutex_unlock(&mutex);
}

/* The mutex is held. */
static fortran_copy *chain_of(int request)
{
    dn_list_each (link, &kept) {
        fortran_copy *chain = dn_container_of(link, fortran_copy, link);
        if (chain->request == request)
            return chain;
    }
    return NULL;
}

bool fortran_has_copies(int request)
{
    pthread_mutex_lock(&mutex);
    bool found = chain_of(request);
    pthread_mutex_unlock(&mutex);
    return found;
}

void fortran_take_copies(int request)
{
    pthread_mutex_lock(&mutex);
    for (const fortran_copy *copy = chain_of(request); copy; copy = copy->next)
        take(copy, whole_of(copy));
    pthread_mutex_unlock(&mutex);
}

void fortran_deliver_copies(int request, bool is_last)
{
    pthread_mutex_lock(&mutex);
    fortran_copy *chain = chain_of(request);
    if (chain && is_last) {
        dn_list_remove(&kept, &chain->link);
        fortran_requests_with_copies--;
    }
    for (const fortran_copy *copy = chain; copy && !is_last; copy = copy->next)
        deliver(copy, whole_of(copy));
    pthread_mutex_unlock(&mutex);
    if (is_last)
        fortran_copies_finish(chain);
}

static void visit_partitions(int request, int first, int last, void (*visit)(const fortran_copy *, stretch))
{
    if (fortran_requests_with_copies == 0)
        return;
    pthread_mutex_lock(&mutex);
    const fortran_copy *copy = chain_of(request);
    if (copy)
        visit(copy, partitions_of(copy, first, last));
    pthread_mutex_unlock(&mutex);
}

void fortran_take_partitions(int request, int first, int last)
{
    visit_partitions(request, first, last, take);
}

void fortran_deliver_partition(int request, int partition)
{
    visit_partitions(request, partition, partition, deliver);
}
