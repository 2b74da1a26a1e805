/* Error handlers, and raising an error on one. Any thread may call any of this. */
#pragma once

#include "base/callback.h"
#include "object/scope.h"

struct dn_errhandler {
    dn_object object;
    dn_kind kind;         /* of the scopes that it may be set on, or 0 for all */
    dn_callback callback; /* without a function in the predefined handlers */
};

extern dn_errhandler dn_errors_are_fatal, dn_errors_abort, dn_errors_return;

/* The handler of errors outside MPI_Init and MPI_Finalize, which the launcher may choose. */
dn_errhandler *dn_initial_errhandler(void);

/* Stands for MPI_FILE_NULL: it holds the handler that new files inherit, and on which errors with no
 * file are raised. */
extern dn_scope dn_file_defaults;

dn_errhandler *dn_errhandler_new(dn_kind kind, dn_callback callback);
dn_errhandler *dn_errhandler_retain(dn_errhandler *errhandler);
void dn_errhandler_release(dn_errhandler *errhandler);
void dn_errhandler_free(dn_errhandler *errhandler);

/* Fails if `errhandler` was made for another kind of scope. */
int dn_errhandler_check(const dn_errhandler *errhandler, dn_kind kind);

int dn_scope_set_errhandler(dn_scope *scope, dn_errhandler *errhandler);

/* Gives the caller a reference. */
dn_errhandler *dn_scope_get_errhandler(dn_scope *scope);

/* MPI_Comm_call_errhandler and its relatives. */
void dn_scope_call_errhandler(dn_scope *scope, int code, const char *function);

/* Runs the handler for the error that `function` is about to return, and gives the code to return.
 * The handler is that of the blamed scope, else of `scope`, else of MPI_COMM_SELF if the program has set one
 * there, else of MPI_COMM_WORLD, else the initial one. */
int dn_raise(dn_scope *scope, int code, const char *function);

/* Says that the error which this thread is returning belongs to `scope`, as that of a failed request
 * does. The scope is kept alive until dn_raise. */
void dn_error_blame(dn_scope *scope);

/* As dn_error_blame, for a call that was handed the handler for the object that it failed to make. */
void dn_error_blame_handler(dn_errhandler *errhandler, dn_kind kind);
