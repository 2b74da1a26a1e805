#include "abi/foreign/entry.h"

#include <stdio.h>

#include "base/error.h"
#include "object/errhandler.h"

int to_abi_failure(int error)
{
    return to_abi_error(error);
}

void hand_back_text(const char *text, char *given, int room, int *length)
{
    snprintf(given, (size_t)room, "%s", text);
    if (length)
        *length = (int)strlen(given);
}

int copy_status(const void *from, void *to, const char *function)
{
    if (is_ignored(from) || is_ignored(to))
        return to_abi_error(dn_raise(NULL, dn_error(MPI_ERR_ARG, "a status is null or ignored"), function));
    memcpy(to, from, sizeof(abi_Status));
    return MPI_SUCCESS;
}

int refuse_extension(const char *function)
{
    int error = dn_error(MPI_ERR_UNSUPPORTED_OPERATION,
                         "this is an extension of " ABI_VENDOR
                         ", which Dunlin lacks; mpiexec --no-redirect leaves a program with its own library");

    return to_abi_error(dn_raise(NULL, error, function));
}

void define_throwing_handler(MPI_Errhandler handle, void function(void *owner, int *code, ...))
{
    static dn_errhandler throwing;

    throwing.callback = (dn_callback){(dn_function)function, &this_abi, false};
    dn_object_init(&throwing.object);
    dn_handle_predefine(&throwing.object, DN_KIND_ERRHANDLER, (uintptr_t)handle);
}
