/* Lists of strings, each as its length and its UTF-8. A loop in Python takes ten times as long.
 * The caller holds the GIL, and looks for an exception. */
#include "python.h"

#include <stdint.h>
#include <string.h>

PyObject *python_pack_strings(PyObject *tuple)
{
    ptrdiff_t count = PyTuple_Size(tuple), total = 0, size;
    for (ptrdiff_t i = 0; i < count; i++) {
        if (!PyUnicode_AsUTF8AndSize(PyTuple_GetItem(tuple, i), &size))
            return NULL;
        total += (ptrdiff_t)sizeof(int64_t) + size;
    }
    PyObject *packed = PyBytes_FromStringAndSize(NULL, total);
    if (!packed)
        return NULL;
    char *to = PyBytes_AsString(packed);
    for (ptrdiff_t i = 0; i < count; i++) {
        const char *text = PyUnicode_AsUTF8AndSize(PyTuple_GetItem(tuple, i), &size);
        int64_t length = size;
        memcpy(to, &length, sizeof length);
        memcpy(to + sizeof length, text, (size_t)size);
        to += sizeof length + (size_t)size;
    }
    return packed;
}

/* Fills the list, up to the first string that is null or runs past the end. Gives the bytes that it used. */
ptrdiff_t python_unpack_strings(const char *data, ptrdiff_t size, PyObject *list, ptrdiff_t count)
{
    ptrdiff_t used = 0;
    int64_t length;
    for (ptrdiff_t i = 0; i < count && size - used >= (ptrdiff_t)sizeof length; i++) {
        memcpy(&length, data + used, sizeof length);
        ptrdiff_t start = used + (ptrdiff_t)sizeof length;
        if (length < 0 || length > size - start)
            break;
        PyObject *string = PyUnicode_DecodeUTF8(data + start, length, NULL);
        if (!string || PyList_SetItem(list, i, string) != 0)
            break;
        used = start + length;
    }
    return used;
}
