#include "object/errhandler.h"

#include <stdio.h>
#include <stdlib.h>
#include <strings.h>

#include "base/error.h"
#include "base/handle.h"
#include "base/lock.h"
#include "base/memory.h"
#include "boot/boot.h"
#include "boot/ticket.h"
#include "object/comm.h"
#include "object/error_code.h"
#include "progress/observer.h"

dn_errhandler dn_errors_are_fatal, dn_errors_abort, dn_errors_return;
dn_scope dn_file_defaults = {.kind = DN_KIND_FILE, .errhandler = &dn_errors_return};

/* Makes reading a scope's handler and retaining it one step. */
static dn_lock lock;

/* Before MPI 4.0, errors with no object were raised on MPI_COMM_WORLD. They still are, for the programs that
 * rely on it, until MPI_COMM_SELF is given a handler. */
static dn_comm *_Atomic fallback = dn_world;

static _Thread_local dn_scope *blamed;

DN_CONSTRUCTOR static void register_errhandlers(void)
{
    dn_handle_predefine(&dn_errors_are_fatal.object, DN_KIND_ERRHANDLER, (uintptr_t)MPI_ERRORS_ARE_FATAL);
    dn_handle_predefine(&dn_errors_abort.object, DN_KIND_ERRHANDLER, (uintptr_t)MPI_ERRORS_ABORT);
    dn_handle_predefine(&dn_errors_return.object, DN_KIND_ERRHANDLER, (uintptr_t)MPI_ERRORS_RETURN);
}

dn_errhandler *dn_initial_errhandler(void)
{
    const char *name = getenv(DN_ERRHANDLER_VARIABLE);
    if (name && strcasecmp(name, "mpi_errors_return") == 0)
        return &dn_errors_return;
    if (name && strcasecmp(name, "mpi_errors_abort") == 0)
        return &dn_errors_abort;
    return &dn_errors_are_fatal;
}

static bool is_predefined(const dn_errhandler *errhandler)
{
    return !errhandler->callback.function;
}

dn_errhandler *dn_errhandler_new(dn_kind kind, dn_callback callback)
{
    dn_errhandler *errhandler = dn_allocate(sizeof *errhandler);
    *errhandler = (dn_errhandler){.kind = kind, .callback = callback};
    dn_object_init(&errhandler->object);
    return errhandler;
}

dn_errhandler *dn_errhandler_retain(dn_errhandler *errhandler)
{
    if (!is_predefined(errhandler))
        dn_object_retain(&errhandler->object);
    return errhandler;
}

void dn_errhandler_release(dn_errhandler *errhandler)
{
    if (!is_predefined(errhandler) && dn_object_release(&errhandler->object)) {
        dn_callback_forget(&errhandler->callback);
        free(errhandler);
    }
}

void dn_errhandler_free(dn_errhandler *errhandler)
{
    dn_handle_retire(&errhandler->object);
    dn_errhandler_release(errhandler);
}

int dn_errhandler_check(const dn_errhandler *errhandler, dn_kind kind)
{
    if (errhandler->kind && errhandler->kind != kind)
        return dn_error(MPI_ERR_ARG, "the error handler was made for another kind of object");
    return MPI_SUCCESS;
}

dn_errhandler *dn_scope_get_errhandler(dn_scope *scope)
{
    dn_lock_acquire(&lock);
    dn_errhandler *errhandler = dn_errhandler_retain(scope->errhandler);
    dn_lock_release(&lock);
    return errhandler;
}

int dn_scope_set_errhandler(dn_scope *scope, dn_errhandler *errhandler)
{
    dn_try(dn_errhandler_check(errhandler, scope->kind));
    dn_lock_acquire(&lock);
    dn_errhandler *previous = scope->errhandler;
    scope->errhandler = dn_errhandler_retain(errhandler);
    dn_lock_release(&lock);
    dn_errhandler_release(previous);
    if (scope == &dn_self->scope)
        fallback = dn_self;
    return MPI_SUCCESS;
}

static _Noreturn void end_job(int code, const char *function)
{
    char text[MPI_MAX_ERROR_STRING];
    int length = 0, error_class = MPI_ERR_UNKNOWN;
    if (dn_error_text(code, text, &length) != MPI_SUCCESS || length == 0)
        snprintf(text, sizeof text, "error code %d", code);
    dn_error_class_of(code, &error_class);
    dn_warn("%s: %s", function, text);
    dn_boot_abort(error_class > 0 && error_class <= MPI_ERR_ABI ? error_class : MPI_ERR_OTHER);
}

/* Ends the job if that is what the scope's handler does. Otherwise gives the handler, for run_handler. */
static dn_errhandler *survive(dn_scope *scope, int code, const char *function)
{
    dn_errhandler *errhandler = scope ? dn_scope_get_errhandler(scope) : dn_initial_errhandler();
    if (is_predefined(errhandler) && errhandler != &dn_errors_return)
        end_job(code, function);
    return errhandler;
}

/* Gives the code as the handler left it. */
static int run_handler(dn_errhandler *errhandler, const dn_scope *scope, int code)
{
    const dn_callback *callback = &errhandler->callback;
    if (callback->function)
        callback->abi->handle_error(callback->function, scope->kind, scope->object.handle, &code);
    dn_errhandler_release(errhandler);
    return code;
}

void dn_scope_call_errhandler(dn_scope *scope, int code, const char *function)
{
    run_handler(survive(scope, code, function), scope, code);
}

/* Adds the function and the rank to the error's words, for MPI_Error_string. */
static void say_where(int code, const char *function)
{
    if (code != dn_error_last_class())
        return;
    if (dn_error_rank >= 0)
        dn_error_record(code, "%s on rank %d: %s", function, dn_error_rank, dn_error_detail());
    else
        dn_error_record(code, "%s: %s", function, dn_error_detail());
}

int dn_raise(dn_scope *scope, int code, const char *function)
{
    dn_scope *culprit = blamed;
    blamed = NULL;
    if (culprit)
        scope = culprit;
    else if (!scope && dn_comms_are_in_use())
        scope = &fallback->scope;

    dn_event_raise(DN_EVENT_ERROR_RAISED, code);
    dn_errhandler *errhandler = survive(scope, code, function);
    say_where(code, function);
    code = run_handler(errhandler, scope, code);
    if (culprit)
        dn_scope_release(culprit);
    return code;
}

void dn_error_blame(dn_scope *scope)
{
    dn_scope *previous = blamed;
    dn_scope_retain(scope);
    blamed = scope;
    if (previous)
        dn_scope_release(previous);
}

static void destroy_stand_in(dn_scope *scope)
{
    free(scope);
}

void dn_error_blame_handler(dn_errhandler *errhandler, dn_kind kind)
{
    if (errhandler->kind && errhandler->kind != kind)
        return;
    dn_scope *stand_in = dn_new(dn_scope, 1);
    dn_scope_init(stand_in, kind, errhandler, destroy_stand_in);
    dn_error_blame(stand_in);
    dn_scope_release(stand_in);
}
