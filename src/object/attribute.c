#include "object/attribute.h"

#include <stdlib.h>

#include "base/error.h"
#include "base/lock.h"
#include "base/memory.h"
#include "object/box.h"

/* The user holds one reference, and each attribute another. The handle, which is the keyval, stays valid
 * until the last has gone. */
typedef struct {
    dn_object object;
    dn_kind kind;
    atomic_bool freed;
    dn_callback copy, erase;
    void *extra_state;
} attribute_key;

/* A list holds the newest attribute first. */
struct dn_attribute {
    dn_attribute *next;
    attribute_key *key;
    void *value;
};

/* Guards every list. It is real at every thread level, since any thread may free an object that has
 * attributes. */
static dn_lock lock;

int dn_keyval_new(dn_kind kind, dn_callback copy, dn_callback erase, void *extra_state)
{
    attribute_key *created = dn_allocate(sizeof *created);
    *created = (attribute_key){.kind = kind, .copy = copy, .erase = erase, .extra_state = extra_state};
    dn_object_init(&created->object);
    dn_box_retain(extra_state);
    return (int)dn_handle_publish(&created->object, DN_KIND_KEYVAL);
}

dn_kind dn_keyval_set_abi(int keyval, const dn_abi *abi)
{
    attribute_key *found = dn_handle_find((dn_handle)keyval, DN_KIND_KEYVAL);
    found->copy.abi = found->erase.abi = abi;
    return found->kind;
}

static int find_key(dn_kind kind, int keyval, attribute_key **found)
{
    *found = dn_handle_find((dn_handle)keyval, DN_KIND_KEYVAL);
    if (!*found || (*found)->kind != kind)
        return dn_error(MPI_ERR_KEYVAL, "%d is not a key that the program made for this kind of object",
                        keyval);
    return MPI_SUCCESS;
}

static void release_key(attribute_key *held)
{
    if (!dn_object_release(&held->object))
        return;
    dn_handle_retire(&held->object);
    dn_box_release(held->extra_state);
    free(held);
}

int dn_keyval_free(dn_kind kind, int *keyval)
{
    attribute_key *key = NULL;
    dn_try(find_key(kind, *keyval, &key));
    if (!atomic_exchange(&key->freed, true))
        release_key(key);
    *keyval = MPI_KEYVAL_INVALID;
    return MPI_SUCCESS;
}

static int call_erase(dn_attributes set, const attribute_key *held, void *value)
{
    int code = held->erase.abi->delete_attribute(held->erase.function, set.kind, set.owner->handle,
                                                 (int)held->object.handle, value, held->extra_state);
    return code == MPI_SUCCESS ? code : dn_error(code, "an attribute's delete callback returned %d", code);
}

static int call_copy(dn_attributes set, const attribute_key *held, void **value, int *wanted)
{
    *wanted = held->copy.function == DN_DUPLICATE_FUNCTION;
    if (!held->copy.function || *wanted)
        return MPI_SUCCESS;
    int code =
        held->copy.abi->copy_attribute(held->copy.function, set.kind, set.owner->handle,
                                       (int)held->object.handle, held->extra_state, *value, value, wanted);
    return code == MPI_SUCCESS ? code : dn_error(code, "an attribute's copy callback returned %d", code);
}

/* The link to the attribute with this key, or the list's last link. The lock is held. */
static dn_attribute **link_to(dn_attribute **list, const attribute_key *wanted)
{
    while (*list && (*list)->key != wanted)
        list = &(*list)->next;
    return list;
}

/* The lock is held. */
static void push(dn_attribute **list, attribute_key *held, void *value)
{
    dn_attribute *attribute = dn_allocate(sizeof *attribute);
    *attribute = (dn_attribute){*list, held, value};
    dn_object_retain(&held->object);
    dn_box_retain(value);
    *list = attribute;
}

static void unlink_attribute(dn_attribute **link)
{
    dn_attribute *attribute = *link;
    *link = attribute->next;
    release_key(attribute->key);
    dn_box_release(attribute->value);
    free(attribute);
}

static bool look_up(dn_attribute **list, const attribute_key *held, void **value)
{
    dn_lock_insist(&lock);
    const dn_attribute *attribute = *link_to(list, held);
    if (attribute)
        *value = attribute->value;
    dn_lock_release(&lock);
    return attribute != NULL;
}

/* With no callback. The attribute becomes the newest, or goes if there is no `successor`. */
static void overwrite(dn_attribute **list, attribute_key *key, void *const *successor)
{
    dn_lock_insist(&lock);
    dn_attribute **link = link_to(list, key), *old = *link;
    if (old && successor) {
        dn_box_retain(*successor);
        dn_box_release(old->value);
        *link = old->next;
        *old = (dn_attribute){*list, key, *successor};
        *list = old;
    } else if (old) {
        unlink_attribute(link);
    } else if (successor) {
        push(list, key, *successor);
    }
    dn_lock_release(&lock);
}

/* The attribute stays in the list while its callback runs, and for good if that fails. */
static int replace(dn_attributes set, attribute_key *key, void *const *successor)
{
    void *value = NULL;
    if (!key->erase.function || !look_up(set.list, key, &value)) {
        overwrite(set.list, key, successor);
        return MPI_SUCCESS;
    }
    dn_object_retain(&key->object); /* the callback may free it */
    int code = call_erase(set, key, value);
    if (code == MPI_SUCCESS)
        overwrite(set.list, key, successor);
    release_key(key);
    return code;
}

int dn_attribute_set(dn_attributes set, int keyval, void *value)
{
    attribute_key *key = NULL;
    dn_try(find_key(set.kind, keyval, &key));
    return replace(set, key, &value);
}

int dn_attribute_get(dn_attributes set, int keyval, void **value, bool *found)
{
    attribute_key *key = NULL;
    dn_try(find_key(set.kind, keyval, &key));
    *found = look_up(set.list, key, value);
    return MPI_SUCCESS;
}

int dn_attribute_delete(dn_attributes set, int keyval)
{
    attribute_key *key = NULL;
    dn_try(find_key(set.kind, keyval, &key));
    return replace(set, key, NULL);
}

int dn_attributes_copy(dn_attributes set, dn_attribute **copies)
{
    /* Callbacks may change the list, so they run over a reversed snapshot of it. */
    dn_attribute *pending = NULL;
    dn_lock_insist(&lock);
    for (const dn_attribute *attribute = *set.list; attribute; attribute = attribute->next)
        push(&pending, attribute->key, attribute->value);
    dn_lock_release(&lock);

    int code = MPI_SUCCESS;
    for (; pending; unlink_attribute(&pending)) {
        int wanted = false;
        void *value = pending->value;
        if (code == MPI_SUCCESS)
            code = call_copy(set, pending->key, &value, &wanted);
        dn_lock_insist(&lock);
        if (code == MPI_SUCCESS && wanted)
            push(copies, pending->key, value);
        dn_lock_release(&lock);
    }
    return code;
}

static attribute_key *hold_newest(dn_attribute *const *list)
{
    dn_lock_insist(&lock);
    attribute_key *newest = *list ? (*list)->key : NULL;
    if (newest)
        dn_object_retain(&newest->object);
    dn_lock_release(&lock);
    return newest;
}

int dn_attributes_delete(dn_attributes set)
{
    int code = MPI_SUCCESS;
    for (attribute_key *held; code == MPI_SUCCESS && (held = hold_newest(set.list)); release_key(held))
        code = replace(set, held, NULL);
    return code;
}

void dn_attributes_discard(dn_attribute **list)
{
    while (*list)
        unlink_attribute(list);
}

static int copy_type_attributes(dn_type *from, dn_type *to)
{
    return dn_attributes_copy(dn_type_attributes(from), &to->attributes);
}

static int clear_type_attributes(dn_type *type)
{
    return dn_attributes_delete(dn_type_attributes(type));
}

DN_CONSTRUCTOR static void hook_into_types(void)
{
    dn_type_attribute_hooks = (dn_type_hooks){copy_type_attributes, clear_type_attributes};
}
