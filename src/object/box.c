#include "object/box.h"

#include <pthread.h>
#include <search.h>
#include <stdalign.h>
#include <string.h>

#include "base/error.h"
#include "base/memory.h"

typedef struct {
    long holders;
    alignas(max_align_t) char content[];
} box;

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static void *contents;           /* a search tree of the addresses of all boxes' contents */
static atomic_bool has_made_any; /* a program in C makes none, and then needs neither */

static int compare(const void *left, const void *right)
{
    return ((uintptr_t)left > (uintptr_t)right) - ((uintptr_t)left < (uintptr_t)right);
}

void *dn_box_new(const void *content, size_t size)
{
    box *created = dn_allocate_zeroed(1, sizeof *created + size);
    memcpy(created->content, content, size);
    atomic_store_explicit(&has_made_any, true, memory_order_relaxed);

    pthread_mutex_lock(&mutex);
    bool is_listed = tsearch(created->content, &contents, compare);
    pthread_mutex_unlock(&mutex);
    if (!is_listed)
        dn_fatal("there is no memory left for an attribute");
    return created->content;
}

/* Gives whether the pointer was a box. */
static bool add_holders(const void *pointer, int change)
{
    /* Relaxed: whoever has a box's address has seen it made. */
    if (!atomic_load_explicit(&has_made_any, memory_order_relaxed))
        return false;
    pthread_mutex_lock(&mutex);
    bool is_box = tfind(pointer, &contents, compare);
    if (is_box && change != 0) {
        box *found = dn_container_of(pointer, box, content);
        found->holders += change;
        if (found->holders <= 0) {
            tdelete(pointer, &contents, compare);
            free(found);
        }
    }
    pthread_mutex_unlock(&mutex);
    return is_box;
}

bool dn_is_box(const void *pointer)
{
    return add_holders(pointer, 0);
}

void dn_box_retain(const void *pointer)
{
    add_holders(pointer, 1);
}

void dn_box_release(const void *pointer)
{
    add_holders(pointer, -1);
}
