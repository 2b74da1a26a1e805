/* base/handle.c: making and retiring handles. */
#include "base/handle.h"

#include "base/error.h"
#include "base/lock.h"

/* Only the pages in use take memory. */
dn_handle_entry dn_handles[DN_HANDLE_LIMIT];

static dn_lock lock;
static uint32_t first_free; /* 0 when no entry has been retired */
static uint32_t first_unused = DN_HANDLE_PREDEFINED_LIMIT;

static void take_entry(dn_object *object)
{
    if (first_free) {
        dn_handle_entry *entry = &dn_handles[first_free];
        first_free = entry->next_free;
        object->handle = (dn_handle)atomic_load_explicit(&entry->key, memory_order_relaxed);
    } else if (first_unused < DN_HANDLE_LIMIT) {
        object->handle = first_unused++ | UINT32_C(3) << 30;
    } else {
        dn_fatal(
            "the program holds %d handles, which is the limit: are requests or other objects never freed?",
            DN_HANDLE_LIMIT);
    }
    dn_handle_entry_of(object->handle)->object = object;
}

static void give_back_entry(dn_object *object)
{
    dn_handle_close(object);
    dn_handle_entry_of(object->handle)->next_free = first_free;
    first_free = object->handle % DN_HANDLE_LIMIT;
    object->handle = 0;
}

void dn_handle_predefine(dn_object *object, dn_kind kind, uintptr_t value)
{
    object->handle = (dn_handle)value;
    dn_handles[value].object = object;
    dn_handle_open(object, kind);
}

dn_handle dn_handle_publish(dn_object *object, dn_kind kind)
{
    dn_lock_insist(&lock);
    if (!dn_object_is_predefined(object) && object->holders++ == 0) {
        take_entry(object);
        dn_handle_open(object, kind);
    }
    dn_handle handle = object->handle;
    dn_lock_release(&lock);
    return handle;
}

void dn_handle_retire(dn_object *object)
{
    dn_lock_insist(&lock);
    if (object->holders > 0 && --object->holders == 0)
        give_back_entry(object);
    dn_lock_release(&lock);
}

bool dn_handle_retire_spare(dn_object *object)
{
    dn_lock_insist(&lock);
    bool spare = object->holders > 1;
    object->holders -= spare;
    dn_lock_release(&lock);
    return spare;
}

bool dn_handle_is_held(const dn_object *object)
{
    dn_lock_insist(&lock);
    bool held = object->holders > 0;
    dn_lock_release(&lock);
    return held;
}

void dn_handle_reserve(dn_object *object)
{
    dn_lock_insist(&lock);
    take_entry(object);
    dn_lock_release(&lock);
}

void dn_handle_unreserve(dn_object *object)
{
    dn_lock_insist(&lock);
    give_back_entry(object);
    dn_lock_release(&lock);
}
