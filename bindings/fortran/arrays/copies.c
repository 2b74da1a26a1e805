#include "arrays/copies.h"

#include <pthread.h>
#include <string.h>

#include "base/list.h"
#include "base/memory.h"

struct fortran_copy {
    fortran_copy *next;
    fortran_section section;
    char *data;
    char *known;  /* the data as the section last had it, or NULL if MPI only reads */
    dn_link link; /* this and `request` serve in the first copy of a chain */
    int request;
};

atomic_int fortran_requests_with_copies;
static dn_list kept;
static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;

static char *run_at(const fortran_section *section, dn_count offset)
{
    return section->base + fortran_section_place(section, offset);
}

static void take(const fortran_copy *copy)
{
    const fortran_section *section = &copy->section;

    for (dn_count offset = 0; offset < section->size; offset += section->run_length)
        memcpy(copy->data + offset, run_at(section, offset), (size_t)section->run_length);
    if (copy->known)
        memcpy(copy->known, copy->data, (size_t)section->size);
}

static void deliver(const fortran_copy *copy)
{
    const fortran_section *section = &copy->section;

    for (dn_count offset = 0; copy->known && offset < section->size; offset += section->run_length) {
        char *run = run_at(section, offset), *known = copy->known + offset;

        for (dn_count i = 0; i < section->run_length; i++) {
            char byte = copy->data[offset + i];
            if (byte != known[i])
                run[i] = known[i] = byte;
        }
    }
}

void *fortran_copy_new(fortran_copy **chain, const fortran_section *section, bool is_written)
{
    fortran_copy *copy = dn_allocate(sizeof *copy);

    *copy = (fortran_copy){.next = *chain,
                           .section = *section,
                           .data = dn_allocate((size_t)section->size),
                           .known = is_written ? dn_allocate((size_t)section->size) : NULL};
    take(copy);
    *chain = copy;
    return copy->data;
}

void fortran_copies_finish(fortran_copy *chain)
{
    while (chain) {
        fortran_copy *copy = chain;
        chain = copy->next;
        deliver(copy);
        free(copy->data);
        free(copy->known);
        free(copy);
    }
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
        take(copy);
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
        deliver(copy);
    pthread_mutex_unlock(&mutex);
    if (is_last)
        fortran_copies_finish(chain);
}
