/* The few functions of CPython that this folder uses. They are in its stable ABI, and the interpreter that
 * loads the library has them, so one build serves every version and needs none of Python's headers. */
#pragma once

#include <stddef.h>

typedef struct PyObject PyObject;

int PyGILState_Ensure(void);
void PyGILState_Release(int state);
void Py_DecRef(PyObject *object);
PyObject *PyObject_CallFunction(PyObject *function, const char *format, ...);

void PyErr_Clear(void);
void PyErr_Fetch(PyObject **type, PyObject **error, PyObject **traceback);
void PyErr_NormalizeException(PyObject **type, PyObject **error, PyObject **traceback);
int PyException_SetTraceback(PyObject *error, PyObject *traceback);

void *PyLong_AsVoidPtr(PyObject *number);
char *PyBytes_AsString(PyObject *bytes);
PyObject *PyBytes_FromStringAndSize(const char *data, ptrdiff_t size);
const char *PyUnicode_AsUTF8AndSize(PyObject *string, ptrdiff_t *size);
PyObject *PyUnicode_DecodeUTF8(const char *data, ptrdiff_t size, const char *errors);
ptrdiff_t PyTuple_Size(PyObject *tuple);
PyObject *PyTuple_GetItem(PyObject *tuple, ptrdiff_t index);
int PyList_SetItem(PyObject *list, ptrdiff_t index, PyObject *item);
