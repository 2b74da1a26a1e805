/* What Open MPI's own libmpi_cxx imports, so that it works on Dunlin. */
#include <dlfcn.h>

#include "abi/foreign/entry.h"
#include "base/error.h"
#include "private_constants.h"

typedef void interceptor(const void *in, void *inout, int *count, abi_Datatype *type, dn_function function);

/* The bindings make every operation with this one function, and then say which of the user's it stands for.
 */
static interceptor *_Atomic intercept;

static void reduce(dn_function function, bool large, const void *in, void *inout, dn_count count,
                   dn_handle type)
{
    (void)large;
    intercept(in, inout, &(int){(int)count}, &(abi_Datatype){to_abi_type(handle_of(type))}, function);
}

void ompi_op_set_cxx_callback(abi_Op handle, dn_function function)
{
    static const dn_abi cxx_abi = {.reduce = reduce};
    dn_op *op = dn_handle_find((uintptr_t)handle, DN_KIND_OP);

    intercept = (interceptor *)op->function.function;
    op->function = (dn_callback){function, &cxx_abi, false};
}

static void throw_exception(void *owner, int *code, ...)
{
    void (*thrower)(void *, int *, ...) = dlsym(RTLD_DEFAULT, "ompi_mpi_cxx_comm_throw_excptn_fctn");

    if (thrower)
        thrower(owner, code);
}

DN_CONSTRUCTOR static void define_handler(void)
{
    define_throwing_handler(MPI_CXX_ERRORS_THROW_EXCEPTIONS, throw_exception);
}

/* The bindings make keys, error handlers and representations out of Open MPI's private objects. */
#define REFUSED(name, feature)                                                      \
    void name(void)                                                                 \
    {                                                                               \
        dn_fatal("%s: Dunlin lacks %s in Open MPI's C++ bindings", #name, feature); \
    }

REFUSED(ompi_attr_create_keyval, "Create_keyval")
REFUSED(ompi_errhandler_create, "Create_errhandler")
REFUSED(ompi_errhandler_invoke, "the reporting of this error")

int ompi_errcode_intern_lastused;
void *ompi_errcodes_intern[15], *ompi_registered_datareps[8];
