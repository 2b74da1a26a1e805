#include "object/error_code.h"

#include <pthread.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "base/memory.h"
#include "private_constants.h"

#define CLASS(name, text) \
    case name:            \
        return #name " (" text ")"

/* NULL if the standard has no such class. */
static const char *standard_text(int code)
{
    switch (code) {
        CLASS(MPI_SUCCESS, "no error");
        CLASS(MPI_ERR_BUFFER, "invalid buffer");
        CLASS(MPI_ERR_COUNT, "invalid count");
        CLASS(MPI_ERR_TYPE, "invalid datatype");
        CLASS(MPI_ERR_TAG, "invalid tag");
        CLASS(MPI_ERR_COMM, "invalid communicator");
        CLASS(MPI_ERR_RANK, "invalid rank");
        CLASS(MPI_ERR_REQUEST, "invalid request");
        CLASS(MPI_ERR_ROOT, "invalid root");
        CLASS(MPI_ERR_GROUP, "invalid group");
        CLASS(MPI_ERR_OP, "invalid operation");
        CLASS(MPI_ERR_TOPOLOGY, "invalid topology");
        CLASS(MPI_ERR_DIMS, "invalid dimensions");
        CLASS(MPI_ERR_ARG, "invalid argument");
        CLASS(MPI_ERR_UNKNOWN, "unknown error");
        CLASS(MPI_ERR_TRUNCATE, "message truncated");
        CLASS(MPI_ERR_OTHER, "other error");
        CLASS(MPI_ERR_INTERN, "internal error");
        CLASS(MPI_ERR_PENDING, "request still pending");
        CLASS(MPI_ERR_IN_STATUS, "the error is in a status");
        CLASS(MPI_ERR_ACCESS, "permission denied");
        CLASS(MPI_ERR_AMODE, "invalid access mode");
        CLASS(MPI_ERR_ASSERT, "invalid assertion");
        CLASS(MPI_ERR_BAD_FILE, "invalid file name");
        CLASS(MPI_ERR_BASE, "invalid base address");
        CLASS(MPI_ERR_CONVERSION, "data conversion failed");
        CLASS(MPI_ERR_DISP, "invalid displacement");
        CLASS(MPI_ERR_DUP_DATAREP, "data representation already registered");
        CLASS(MPI_ERR_FILE_EXISTS, "file exists");
        CLASS(MPI_ERR_FILE_IN_USE, "file in use");
        CLASS(MPI_ERR_FILE, "invalid file handle");
        CLASS(MPI_ERR_INFO_KEY, "invalid info key");
        CLASS(MPI_ERR_INFO_NOKEY, "no such info key");
        CLASS(MPI_ERR_INFO_VALUE, "invalid info value");
        CLASS(MPI_ERR_INFO, "invalid info object");
        CLASS(MPI_ERR_IO, "input or output failed");
        CLASS(MPI_ERR_KEYVAL, "invalid attribute key");
        CLASS(MPI_ERR_LOCKTYPE, "invalid lock type");
        CLASS(MPI_ERR_NAME, "service name not published");
        CLASS(MPI_ERR_NO_MEM, "out of memory");
        CLASS(MPI_ERR_NOT_SAME, "ranks disagree on a collective call");
        CLASS(MPI_ERR_NO_SPACE, "no space left");
        CLASS(MPI_ERR_NO_SUCH_FILE, "no such file");
        CLASS(MPI_ERR_PORT, "invalid port name");
        CLASS(MPI_ERR_QUOTA, "quota exceeded");
        CLASS(MPI_ERR_READ_ONLY, "read-only file or file system");
        CLASS(MPI_ERR_RMA_ATTACH, "memory cannot be attached");
        CLASS(MPI_ERR_RMA_CONFLICT, "conflicting accesses to a window");
        CLASS(MPI_ERR_RMA_RANGE, "access outside the window");
        CLASS(MPI_ERR_RMA_SHARED, "memory cannot be shared");
        CLASS(MPI_ERR_RMA_SYNC, "wrong synchronization of one-sided calls");
        CLASS(MPI_ERR_SERVICE, "invalid service name");
        CLASS(MPI_ERR_SIZE, "invalid size");
        CLASS(MPI_ERR_SPAWN, "processes could not be spawned");
        CLASS(MPI_ERR_UNSUPPORTED_DATAREP, "unsupported data representation");
        CLASS(MPI_ERR_UNSUPPORTED_OPERATION, "unsupported operation");
        CLASS(MPI_ERR_WIN, "invalid window");
        CLASS(MPI_ERR_RMA_FLAVOR, "wrong flavor of window");
        CLASS(MPI_ERR_PROC_ABORTED, "a peer has aborted");
        CLASS(MPI_ERR_VALUE_TOO_LARGE, "value too large to store");
        CLASS(MPI_ERR_SESSION, "invalid session");
        CLASS(MPI_ERR_ERRHANDLER, "invalid error handler");
        CLASS(MPI_ERR_ABI, "binary interface misused");
        CLASS(MPI_T_ERR_CANNOT_INIT, "tool interface cannot be initialized");
        CLASS(MPI_T_ERR_NOT_ACCESSIBLE, "not accessible now");
        CLASS(MPI_T_ERR_NOT_INITIALIZED, "tool interface not initialized");
        CLASS(MPI_T_ERR_NOT_SUPPORTED, "not supported by the tool interface");
        CLASS(MPI_T_ERR_MEMORY, "out of memory");
        CLASS(MPI_T_ERR_INVALID, "invalid use of the tool interface");
        CLASS(MPI_T_ERR_INVALID_INDEX, "invalid index");
        CLASS(MPI_T_ERR_INVALID_ITEM, "invalid item");
        CLASS(MPI_T_ERR_INVALID_SESSION, "invalid performance session");
        CLASS(MPI_T_ERR_INVALID_HANDLE, "invalid handle");
        CLASS(MPI_T_ERR_INVALID_NAME, "no such name");
        CLASS(MPI_T_ERR_OUT_OF_HANDLES, "no more handles");
        CLASS(MPI_T_ERR_OUT_OF_SESSIONS, "no more performance sessions");
        CLASS(MPI_T_ERR_CVAR_SET_NOT_NOW, "variable cannot be set now");
        CLASS(MPI_T_ERR_CVAR_SET_NEVER, "variable can never be set");
        CLASS(MPI_T_ERR_PVAR_NO_WRITE, "variable cannot be written or reset");
        CLASS(MPI_T_ERR_PVAR_NO_STARTSTOP, "variable cannot be started or stopped");
        CLASS(MPI_T_ERR_PVAR_NO_ATOMIC, "variable cannot be read and reset at once");
        CLASS(MPI_ERR_PROC_FAILED, "a process has failed");
        CLASS(MPI_ERR_PROC_FAILED_PENDING, "a process that might have sent has failed");
        CLASS(MPI_ERR_REVOKED, "communicator revoked");
        CLASS(MPI_ERR_LASTCODE, "last standard error code");
    default:
        return NULL;
    }
}

typedef struct {
    int error_class; /* its own code in a class; MPI_SUCCESS in a free entry */
    char *text;
} user_code;

enum { FIRST_USER_CODE = MPI_ERR_LASTCODE + 1 };

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static user_code *user_codes; /* from FIRST_USER_CODE to dn_last_used_code */
int dn_last_used_code = MPI_ERR_LASTCODE;

static user_code *find(int code)
{
    if (code < FIRST_USER_CODE || code > dn_last_used_code)
        return NULL;
    user_code *entry = &user_codes[code - FIRST_USER_CODE];
    return entry->error_class == MPI_SUCCESS ? NULL : entry;
}

static bool is_user_class(int code)
{
    return find(code) && find(code)->error_class == code;
}

static int unlock(int code)
{
    pthread_mutex_unlock(&mutex);
    return code;
}

static int unknown(int code, const char *what)
{
    return unlock(dn_error(MPI_ERR_ARG, "%d is not %s", code, what));
}

int dn_error_class_of(int code, int *error_class)
{
    pthread_mutex_lock(&mutex);
    if (!standard_text(code) && !find(code))
        return unknown(code, "an error code");
    *error_class = find(code) ? find(code)->error_class : code;
    return unlock(MPI_SUCCESS);
}

int dn_error_text(int code, char *text, int *length)
{
    const char *detail = code == dn_error_last_class() ? dn_error_detail() : "";
    pthread_mutex_lock(&mutex);
    if (find(code))
        snprintf(text, MPI_MAX_ERROR_STRING, "%s", find(code)->text ? find(code)->text : "");
    else if (standard_text(code))
        snprintf(text, MPI_MAX_ERROR_STRING, "%s%s%s", standard_text(code), *detail ? ": " : "", detail);
    else
        return unknown(code, "an error code");
    *length = (int)strlen(text);
    return unlock(MPI_SUCCESS);
}

static int append(int error_class)
{
    int index = ++dn_last_used_code - FIRST_USER_CODE;
    user_codes = dn_reallocate(user_codes, ((size_t)index + 1) * sizeof *user_codes);
    user_codes[index] = (user_code){.error_class = error_class};
    return dn_last_used_code;
}

int dn_error_add_class(int *error_class)
{
    pthread_mutex_lock(&mutex);
    *error_class = append(dn_last_used_code + 1);
    return unlock(MPI_SUCCESS);
}

int dn_error_add_code(int error_class, int *code)
{
    pthread_mutex_lock(&mutex);
    if (error_class == MPI_SUCCESS || !(standard_text(error_class) || is_user_class(error_class)))
        return unknown(error_class, "an error class");
    *code = append(error_class);
    return unlock(MPI_SUCCESS);
}

int dn_error_add_text(int code, const char *text)
{
    pthread_mutex_lock(&mutex);
    user_code *entry = find(code);
    if (!entry)
        return unknown(code, "an error class or code that the program added");
    free(entry->text);
    entry->text = dn_duplicate_text(text);
    return unlock(MPI_SUCCESS);
}

int dn_error_remove_text(int code)
{
    pthread_mutex_lock(&mutex);
    user_code *entry = find(code);
    if (!entry || !entry->text)
        return unknown(code, "an error class or code with a string that the program added");
    free(entry->text);
    entry->text = NULL;
    return unlock(MPI_SUCCESS);
}

static int remove_entry(int code)
{
    if (find(code)->text)
        return dn_error(MPI_ERR_ARG, "the string of error code %d must be removed first", code);
    find(code)->error_class = MPI_SUCCESS;
    while (dn_last_used_code >= FIRST_USER_CODE && !find(dn_last_used_code))
        dn_last_used_code--;
    return MPI_SUCCESS;
}

int dn_error_remove_code(int code)
{
    pthread_mutex_lock(&mutex);
    if (!find(code) || is_user_class(code))
        return unknown(code, "an error code that the program added");
    return unlock(remove_entry(code));
}

int dn_error_remove_class(int error_class)
{
    pthread_mutex_lock(&mutex);
    if (!is_user_class(error_class))
        return unknown(error_class, "an error class that the program added");
    for (int code = error_class + 1; code <= dn_last_used_code; code++)
        if (find(code) && find(code)->error_class == error_class)
            return unlock(
                dn_error(MPI_ERR_ARG, "code %d of error class %d must be removed first", code, error_class));
    return unlock(remove_entry(error_class));
}
