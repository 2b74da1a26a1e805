#include "object/scope.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "base/handle.h"
#include "base/memory.h"
#include "object/attribute.h"
#include "object/errhandler.h"

/* Guards every name. */
static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;

void dn_scope_init(dn_scope *scope, dn_kind kind, dn_errhandler *errhandler, void (*destroy)(dn_scope *))
{
    *scope = (dn_scope){.kind = kind, .errhandler = dn_errhandler_retain(errhandler), .destroy = destroy};
    dn_object_init(&scope->object);
}

void dn_scope_inherit(dn_scope *scope, dn_kind kind, dn_scope *parent, void (*destroy)(dn_scope *))
{
    *scope = (dn_scope){.kind = kind, .errhandler = dn_scope_get_errhandler(parent), .destroy = destroy};
    dn_object_init(&scope->object);
}

int dn_scope_free(dn_scope *scope)
{
    if (scope->attributes)
        dn_try(dn_attributes_delete(dn_scope_attributes(scope)));
    dn_handle_retire(&scope->object);
    dn_scope_release(scope);
    return MPI_SUCCESS;
}

void dn_scope_destroy(dn_scope *scope)
{
    dn_errhandler_release(scope->errhandler);
    free(scope->name);
    scope->destroy(scope);
}

void dn_scope_set_name(dn_scope *scope, const char *name)
{
    size_t length = strnlen(name, MPI_MAX_OBJECT_NAME - 1);
    while (length > 0 && name[length - 1] == ' ')
        length--;
    pthread_mutex_lock(&mutex);
    free(scope->name);
    scope->name = dn_duplicate_text(name);
    scope->name[length] = '\0';
    pthread_mutex_unlock(&mutex);
}

void dn_scope_get_name(const dn_scope *scope, char *name, int *length)
{
    pthread_mutex_lock(&mutex);
    *length = snprintf(name, MPI_MAX_OBJECT_NAME, "%s", scope->name ? scope->name : "");
    pthread_mutex_unlock(&mutex);
}
