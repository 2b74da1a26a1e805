/* The error class and the message of each kind of bad argument. */
#include "abi/standard/fault.h"

#include <inttypes.h>
#include <stdio.h>

#include "base/error.h"
#include "object/comm.h"
#include "object/errhandler.h"
#include "runtime/runtime.h"

static const struct {
    int error_class;
    const char *noun, *null_name;
    const void *null;
} handles[] = {
    [BAD_COMM] = {MPI_ERR_COMM, "communicator", "MPI_COMM_NULL", MPI_COMM_NULL},
    [BAD_ERRHANDLER] = {MPI_ERR_ERRHANDLER, "error handler", "MPI_ERRHANDLER_NULL", MPI_ERRHANDLER_NULL},
    [BAD_FILE] = {MPI_ERR_FILE, "file", "MPI_FILE_NULL", MPI_FILE_NULL},
    [BAD_GROUP] = {MPI_ERR_GROUP, "group", "MPI_GROUP_NULL", MPI_GROUP_NULL},
    [BAD_INFO] = {MPI_ERR_INFO, "info object", "MPI_INFO_NULL", MPI_INFO_NULL},
    [BAD_MESSAGE] = {MPI_ERR_REQUEST, "message", "MPI_MESSAGE_NULL", MPI_MESSAGE_NULL},
    [BAD_OP] = {MPI_ERR_OP, "operation", "MPI_OP_NULL", MPI_OP_NULL},
    [BAD_REQUEST] = {MPI_ERR_REQUEST, "request", "MPI_REQUEST_NULL", MPI_REQUEST_NULL},
    [BAD_SESSION] = {MPI_ERR_SESSION, "session", "MPI_SESSION_NULL", MPI_SESSION_NULL},
    [BAD_TYPE] = {MPI_ERR_TYPE, "datatype", "MPI_DATATYPE_NULL", MPI_DATATYPE_NULL},
    [BAD_WINDOW] = {MPI_ERR_WIN, "window", "MPI_WIN_NULL", MPI_WIN_NULL},
};

static int describe_handle(const char *argument, intptr_t value, fault fault)
{
    int error_class = handles[fault].error_class;

    if (value == (intptr_t)handles[fault].null)
        return dn_error(error_class, "%s is %s", argument, handles[fault].null_name);
    if (fault == BAD_COMM && (value == (intptr_t)MPI_COMM_WORLD || value == (intptr_t)MPI_COMM_SELF))
        return dn_error(error_class, "%s is %s, which exists only between MPI_Init and MPI_Finalize",
                        argument, value == (intptr_t)MPI_COMM_WORLD ? "MPI_COMM_WORLD" : "MPI_COMM_SELF");
    return dn_error(error_class, "%s is 0x%" PRIxPTR ", which is no %s: it has been freed, or was never made",
                    argument, (uintptr_t)value, handles[fault].noun);
}

static int describe_rank(const dn_scope *scope, const char *argument, long long value, int error_class)
{
    if (!dn_handle_is_valid(scope->object.handle, DN_KIND_COMM))
        return dn_error(error_class, "%s is %lld, which is no rank of the window's group", argument, value);

    const dn_comm *comm = (const dn_comm *)scope;
    return dn_error(error_class, "%s is %lld, but the ranks of the %s are 0 to %d", argument, value,
                    dn_comm_is_inter(comm) ? "remote group" : "communicator", comm->peer_count - 1);
}

static int describe(const dn_scope *scope, const char *argument, intptr_t value, fault fault)
{
    long long number = value;

    switch (fault) {
    case NULL_POINTER:
        return dn_error(MPI_ERR_ARG, "%s is a null pointer", argument);
    case NULL_REQUEST:
        return dn_error(MPI_ERR_REQUEST, "%s is a null pointer", argument);
    case NEGATIVE:
        return dn_error(MPI_ERR_ARG, "%s is %lld, but must not be negative", argument, number);
    case NEGATIVE_COUNT:
        return dn_error(MPI_ERR_COUNT, "%s is %lld, but must not be negative", argument, number);
    case NEGATIVE_TAG:
        return dn_error(MPI_ERR_TAG, "%s is %lld, but tags are 0 to %d", argument, number, INT32_MAX);
    case TOO_MANY_BYTES:
        return dn_error(MPI_ERR_COUNT, "%s has %lld elements, which is 2^63 bytes or more", argument, number);
    case NO_ROOM:
        return dn_error(MPI_ERR_NO_MEM, "%s has %lld handles, and there is no memory for them", argument,
                        number);
    case NOT_A_PEER:
        return describe_rank(scope, argument, number, MPI_ERR_RANK);
    case NOT_A_ROOT:
        return describe_rank(scope, argument, number, MPI_ERR_ROOT);
    case NOT_INTRA:
        return dn_error(MPI_ERR_COMM, "%s is an intercommunicator, which this function does not take",
                        argument);
    case NOT_INTER:
        return dn_error(MPI_ERR_COMM, "%s is not an intercommunicator", argument);
    case NOT_COMMITTED:
        return dn_error(MPI_ERR_TYPE, "%s (0x%llx) has not been through MPI_Type_commit", argument, number);
    case BAD_ADDRESS:
        if (value == (intptr_t)MPI_IN_PLACE)
            return dn_error(MPI_ERR_BUFFER, "%s is MPI_IN_PLACE, which is not allowed here", argument);
        return dn_error(MPI_ERR_BUFFER, "%s is a null pointer, but is to hold data", argument);
    case BAD_BLOCK_TYPE:
        return dn_error(MPI_ERR_TYPE, "a block of %s has a null or uncommitted datatype", argument);
    default:
        return describe_handle(argument, value, fault);
    }
}

int reject(dn_scope *scope, const char *function, const char *argument, intptr_t value, fault fault)
{
    return dn_raise(scope, describe(scope, argument, value, fault), function);
}

int reject_element(dn_scope *scope, const char *function, const char *array, intptr_t value, fault fault,
                   long long index)
{
    char element[64];

    (void)snprintf(element, sizeof element, "%s[%lld]", array, index);
    return reject(scope, function, element, value, fault);
}

int reject_inactive(const char *function)
{
    const char *when = dn_is_finalized() ? "after MPI_Finalize" : "before MPI_Init";

    return dn_raise(NULL, dn_error(MPI_ERR_OTHER, "called %s, and no session is open", when), function);
}
