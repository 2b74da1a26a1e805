/* datatype/type.c: a datatype's handles, name and end. */
#include "datatype/type.h"

#include "base/error.h"
#include "base/handle.h"
#include "datatype/device/device.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

dn_type_hooks dn_type_attribute_hooks;

static pthread_mutex_t names_mutex = PTHREAD_MUTEX_INITIALIZER;

/* If that was the part's last reference, it is destroyed after its owner. */
static void release_part(dn_type *owner, dn_type *part)
{
    if (part->predefined || !dn_object_release(&part->object))
        return;
    part->next_to_destroy = owner->next_to_destroy;
    owner->next_to_destroy = part;
}

void dn_type_destroy(dn_type *type)
{
    for (dn_type *next; type; type = next) {
        dn_layout_discard(&type->compiled);
        dn_device_layouts_discard(type);
        if (type->blocks.type)
            release_part(type, type->blocks.type);
        for (dn_count i = 0; i < type->recipe.type_count; i++)
            release_part(type, type->recipe.types[i]);
        next = type->next_to_destroy;
        free(type);
    }
}

dn_handle dn_type_lend(dn_type *type)
{
    if (type->predefined)
        return type->object.handle;
    dn_type_retain(type);
    return dn_handle_publish(&type->object, DN_KIND_TYPE);
}

void dn_type_return(dn_type *type)
{
    if (!type->predefined)
        dn_type_free(type);
}

int dn_type_free(dn_type *type)
{
    if (type->predefined)
        return dn_error(MPI_ERR_TYPE, "%s is predefined, and cannot be freed",
                        type->name[0] ? type->name : "the datatype");
    if (!dn_handle_retire_spare(&type->object)) {
        if (type->attributes)
            dn_try(dn_type_attribute_hooks.clear(type));
        dn_handle_retire(&type->object);
    }
    dn_type_release(type);
    return MPI_SUCCESS;
}

void dn_type_commit(dn_type *type)
{
    atomic_store_explicit(&type->committed, true, memory_order_relaxed);
}

void dn_type_set_name(dn_type *type, const char *name)
{
    size_t length = strnlen(name, sizeof type->name - 1);
    while (length > 0 && name[length - 1] == ' ')
        length--;
    pthread_mutex_lock(&names_mutex);
    memcpy(type->name, name, length);
    type->name[length] = '\0';
    pthread_mutex_unlock(&names_mutex);
}

void dn_type_get_name(const dn_type *type, char *name, int *length)
{
    pthread_mutex_lock(&names_mutex);
    *length = (int)(stpcpy(name, type ? type->name : "MPI_DATATYPE_NULL") - name);
    pthread_mutex_unlock(&names_mutex);
}
