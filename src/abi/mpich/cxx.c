/* What the libmpicxx of MPICH and of Intel MPI imports, so that it works on Dunlin.
 *
 * The bindings must come between the library and a user's C++ function. Since MPICH 5 they pass a function
 * with a state to an MPIX_..._x constructor. Before, they made the object as in C, and then named a
 * go-between for it. */
#include "abi/foreign/entry.h"
#include "object/attribute.h"
#include "object/errhandler.h"
#include "private_constants.h"

/* The engine holds a closure where it would hold the user's function. */
typedef struct {
    dn_function function;
    dn_function go_between; /* NULL for a function with a state */
    void *state;
    void (*destroy)(void *state);
} closure;

static dn_function enclose(closure contents)
{
    return (dn_function)dn_duplicate(&contents, sizeof contents);
}

static void forget(dn_function function)
{
    closure *self = (closure *)function;

    if (self->destroy)
        self->destroy(self->state);
    free(self);
}

static void reduce(dn_function function, bool large, const void *in, void *inout, dn_count count,
                   dn_handle handle)
{
    typedef void with_state(const void *, void *, MPI_Count, abi_Datatype, void *);
    typedef void go_between(const void *, void *, int, abi_Datatype, dn_function);
    const closure *self = (closure *)function;
    abi_Datatype type = to_abi_type(handle_of(handle));

    (void)large;
    if (self->go_between)
        ((go_between *)self->go_between)(in, inout, (int)count, type, self->function);
    else
        ((with_state *)self->function)(in, inout, count, type, self->state);
}

static void call_handler(dn_function function, dn_kind kind, dn_handle owner, int *code)
{
    enum { OF_COMM, OF_FILE, OF_WINDOW };
    const closure *self = (closure *)function;
    abi_File file = to_abi_file(owner ? handle_of(owner) : MPI_FILE_NULL);
    abi_Comm other = owner_of(kind, owner);

    if (self->go_between)
        ((void (*)(int, void *, int *, dn_function))self->go_between)(
            kind == DN_KIND_FILE     ? OF_FILE
            : kind == DN_KIND_WINDOW ? OF_WINDOW
                                     : OF_COMM,
            kind == DN_KIND_FILE ? (void *)&file : &other, &(int){to_abi_error(*code)}, self->function);
    else if (kind == DN_KIND_FILE)
        ((void (*)(abi_File, int, void *))self->function)(file, to_abi_error(*code), self->state);
    else
        ((void (*)(abi_Comm, int, void *))self->function)(other, to_abi_error(*code), self->state);
}

static const dn_abi closure_abi = {.reduce = reduce, .handle_error = call_handler, .forget = forget};

static int create_operation(dn_function function, void destroy(void *), int commutes, void *state,
                            abi_Op *result)
{
    dn_callback callback = {enclose((closure){function, NULL, state, destroy}), &closure_abi, true};

    *result = (abi_Op)dn_handle_publish(&dn_op_create(callback, commutes)->object, DN_KIND_OP);
    return MPI_SUCCESS;
}

EXPORT_EXTENSION(create_operation, MPIX_Op_create_x);

static int create_handler(dn_kind kind, closure contents, abi_Errhandler *result)
{
    dn_errhandler *handler = dn_errhandler_new(kind, (dn_callback){enclose(contents), &closure_abi, false});

    *result = (abi_Errhandler)dn_handle_publish(&handler->object, DN_KIND_ERRHANDLER);
    return MPI_SUCCESS;
}

#define DEFINE_CREATE_HANDLER(name, kind)                                                       \
    static int create_##name##_handler(dn_function function, void destroy(void *), void *state, \
                                       abi_Errhandler *result)                                  \
    {                                                                                           \
        return create_handler(kind, (closure){function, NULL, state, destroy}, result);         \
    }                                                                                           \
    EXPORT_EXTENSION(create_##name##_handler, MPIX_##name##_create_errhandler_x)

DEFINE_CREATE_HANDLER(Comm, DN_KIND_COMM);
DEFINE_CREATE_HANDLER(File, DN_KIND_FILE);
DEFINE_CREATE_HANDLER(Session, DN_KIND_SESSION);
DEFINE_CREATE_HANDLER(Win, DN_KIND_WINDOW);

static void interpose(dn_callback *callback, dn_function go_between)
{
    callback->function = enclose((closure){.function = callback->function, .go_between = go_between});
    callback->abi = &closure_abi;
}

void MPII_Op_set_cxx(abi_Op handle, dn_function go_between)
{
    dn_op *op = dn_handle_find((dn_handle)handle, DN_KIND_OP);

    interpose(&op->function, go_between);
}

void MPII_Errhandler_set_cxx(abi_Errhandler handle, dn_function go_between)
{
    dn_errhandler *handler = dn_handle_find((dn_handle)handle, DN_KIND_ERRHANDLER);

    interpose(&handler->callback, go_between);
}

/* Keys. The bindings have one pair of go-betweens for each kind of owner. */

enum { POINTER_ATTRIBUTE = 0 };
typedef int copy_proxy(dn_function, int owner, int keyval, void *state, int sort, void *value, void **copy,
                       int *keep);
typedef int delete_proxy(dn_function, int owner, int keyval, int sort, void *value, void *state);

static copy_proxy *_Atomic copy_proxies[DN_KIND_KEYVAL];
static delete_proxy *_Atomic delete_proxies[DN_KIND_KEYVAL];

static int copy_attribute(dn_function function, dn_kind kind, dn_handle owner, int keyval, void *state,
                          void *value, void **copy, int *keep)
{
    return from_abi_error(copy_proxies[kind](function, owner_of(kind, owner), keyval, state,
                                             POINTER_ATTRIBUTE, value, copy, keep));
}

static int delete_attribute(dn_function function, dn_kind kind, dn_handle owner, int keyval, void *value,
                            void *state)
{
    return from_abi_error(
        delete_proxies[kind](function, owner_of(kind, owner), keyval, POINTER_ATTRIBUTE, value, state));
}

void MPII_Keyval_set_proxy(int keyval, copy_proxy *copy, delete_proxy *erase)
{
    static const dn_abi proxy_abi = {.copy_attribute = copy_attribute, .delete_attribute = delete_attribute};
    dn_kind kind = dn_keyval_set_abi(keyval, &proxy_abi);

    copy_proxies[kind] = copy;
    delete_proxies[kind] = erase;
}

/* The bindings throw by themselves, when a call fails on an object that has this handler. */
static void let_return(void *owner, int *code, ...)
{
    (void)owner, (void)code;
}

DN_CONSTRUCTOR static void define_handler(void)
{
    define_throwing_handler(MPI_ERRORS_THROW_EXCEPTIONS, let_return);
}
