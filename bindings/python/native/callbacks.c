/* The functions that libdunlin_call calls, which call Python.
 *
 * A callback of ctypes cannot do this. Python runs a signal's handler as it enters a function, before any
 * `try`, and if that raises, as Ctrl-C does, ctypes drops the exception and returns an undefined address. */
#include "python.h"

#include <dunlin/call.h>

/* A parameter's context, or a service's state. _native.py has its twin. The first three give an address.
 * `failed` takes what one of them has raised, and gives a message as bytes. */
typedef struct {
    PyObject *allocate, *choose, *run, *failed;
} callbacks;

static dunlin_failure *take_exception(const callbacks *self)
{
    PyObject *type, *error, *traceback;
    PyErr_Fetch(&type, &error, &traceback);
    PyErr_NormalizeException(&type, &error, &traceback);
    if (traceback)
        PyException_SetTraceback(error, traceback);
    PyObject *message = PyObject_CallFunction(self->failed, "(O)", error);
    PyErr_Clear();
    dunlin_failure *failure =
        dunlin_fail_with(message ? PyBytes_AsString(message) : "an exception came while another was handled");
    Py_DecRef(message);
    Py_DecRef(traceback);
    Py_DecRef(error);
    Py_DecRef(type);
    return failure;
}

/* Takes over what a callback has returned, which is NULL if it raised. */
static dunlin_failure *take_address(const callbacks *self, PyObject *returned, void **address)
{
    *address = returned ? PyLong_AsVoidPtr(returned) : NULL;
    Py_DecRef(returned);
    return returned ? NULL : take_exception(self);
}

void *python_allocate(void *context, dunlin_received *received, int index, MPI_Count count)
{
    const callbacks *self = context;
    void *memory;
    int lock = PyGILState_Ensure();
    PyObject *returned =
        PyObject_CallFunction(self->allocate, "niL", (ptrdiff_t)received, index, (long long)count);
    dunlin_failure_free(take_address(self, returned, &memory));
    PyGILState_Release(lock);
    return memory;
}

dunlin_failure *python_choose(void *context, int dimensions, const MPI_Count *shape, int rank, int servers,
                              const dunlin_part **part)
{
    const callbacks *self = context;
    void *chosen;
    int lock = PyGILState_Ensure();
    PyObject *returned =
        PyObject_CallFunction(self->choose, "inii", dimensions, (ptrdiff_t)shape, rank, servers);
    dunlin_failure *failure = take_address(self, returned, &chosen);
    PyGILState_Release(lock);
    *part = chosen;
    return failure;
}

dunlin_failure *python_run(dunlin_invocation *call)
{
    const callbacks *self = call->state;
    void *outcome;
    int lock = PyGILState_Ensure();
    PyObject *returned = PyObject_CallFunction(self->run, "nn", (ptrdiff_t)call, (ptrdiff_t)call->arguments);
    dunlin_failure *failure = take_address(self, returned, &outcome);
    PyGILState_Release(lock);
    return failure ? failure : outcome;
}
