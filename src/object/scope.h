/* What communicators, windows, files and sessions have in common: a lifetime, an error handler, a name
 * and attributes. Each of them starts with a `dn_scope scope`. */
#pragma once

#include "base/handle.h"

typedef struct dn_attribute dn_attribute;
typedef struct dn_errhandler dn_errhandler;
typedef struct dn_scope dn_scope;

struct dn_scope {
    dn_object object;
    dn_kind kind;
    dn_errhandler *errhandler;
    dn_attribute *attributes;
    char *name; /* NULL until it is named; read it with dn_scope_get_name, as it may change */
    /* Frees the rest of the object and its memory, on whichever thread drops the last reference. NULL for a
     * predefined one, which lasts as long as the process, and whose references are not counted. */
    void (*destroy)(dn_scope *scope);
};

/* Starts a scope with one reference. It takes its own reference to `errhandler`. */
void dn_scope_init(dn_scope *scope, dn_kind kind, dn_errhandler *errhandler, void (*destroy)(dn_scope *));

/* As dn_scope_init, with the error handler that `parent` has now. */
void dn_scope_inherit(dn_scope *scope, dn_kind kind, dn_scope *parent, void (*destroy)(dn_scope *));

/* The user's free: deletes the attributes, retires the handle and drops the user's reference.
 * If a delete callback fails, the scope stays usable. */
int dn_scope_free(dn_scope *scope);

void dn_scope_destroy(dn_scope *scope);

static inline bool dn_scope_is_permanent(const dn_scope *scope)
{
    return !scope->destroy;
}

static inline void dn_scope_retain(dn_scope *scope)
{
    if (!dn_scope_is_permanent(scope))
        dn_object_retain(&scope->object);
}

static inline void dn_scope_release(dn_scope *scope)
{
    if (!dn_scope_is_permanent(scope) && dn_object_release(&scope->object))
        dn_scope_destroy(scope);
}

/* A name is cut to MPI_MAX_OBJECT_NAME - 1 characters, and loses its trailing blanks. */
void dn_scope_set_name(dn_scope *scope, const char *name);
void dn_scope_get_name(const dn_scope *scope, char *name, int *length);
