/* The standard ABI over the engine: all that the entry points generated from api/ are written with.
 *
 * An entry point checks its arguments (checks.h), finds their objects (handles.h), calls the engine and
 * hands the results back. Each failure leaves by a tail call into fault.h, so success pays nothing for it. */
#pragma once

#include <limits.h>
#include <mpi.h>
#include <string.h>

#include "abi/callbacks.h"
#include "abi/standard/checks.h"
#include "abi/standard/fault.h"
#include "abi/standard/handles.h"
#include "base/error.h"
#include "object/errhandler.h"
#include "runtime/runtime.h"
#include "tools/check/check.h"
#include "tools/profile/profile.h"

/* MPI_name is weak, so that a profiler can define its own and reach ours as PMPI_name. */
#define PROFILED(name) extern __typeof__(PMPI_##name) MPI_##name __attribute__((weak, alias("PMPI_" #name)))

/* The other ABIs call dn_standard_name, which is the same function whatever else defines PMPI_name. */
#define SHARED(name) extern __typeof__(PMPI_##name) dn_standard_##name __attribute__((alias("PMPI_" #name)))

/* Communicators, windows, files and sessions all start with their scope. */
#define scope_of(object) ((dn_scope *)(object))

/* Stands for the scope in a call that was to make one, and was handed its error handler. */
static inline dn_scope *blame(dn_errhandler *errhandler, dn_kind kind)
{
    dn_error_blame_handler(errhandler, kind);
    return NULL;
}

static inline int finish(dn_scope *scope, int error, const char *function)
{
    return dn_likely(error == MPI_SUCCESS) ? MPI_SUCCESS : dn_raise(scope, error, function);
}

static inline int int_or_undefined(dn_count value)
{
    return value >= INT_MIN && value <= INT_MAX ? (int)value : MPI_UNDEFINED;
}

static inline int narrow(const char *argument, dn_count value, int *result)
{
    *result = int_or_undefined(value);
    if (*result == value)
        return MPI_SUCCESS;
    return dn_error(MPI_ERR_VALUE_TOO_LARGE, "%s is %lld, which only the _c form can return", argument,
                    (long long)value);
}
