/* gfortran's array descriptor. */
#pragma once

#include <stddef.h>

enum { FORTRAN_MAX_RANK = 15 };

/* The values of a descriptor's `type`. */
enum {
    FORTRAN_INTEGER = 1,
    FORTRAN_LOGICAL,
    FORTRAN_REAL,
    FORTRAN_COMPLEX,
    FORTRAN_DERIVED,
    FORTRAN_CHARACTER
};

/* What gfortran, from version 8 on, passes for `type(*), dimension(..)`. The standard forbids bind(C) for
 * MPI's procedures, so that profilers can replace them, and so this is not ISO_Fortran_binding.h's layout. */
typedef struct {
    char *base;
    ptrdiff_t offset;
    size_t element_size;
    int version;
    signed char rank, type;
    short attribute;
    ptrdiff_t span;
    struct {
        ptrdiff_t stride, lower_bound, upper_bound;
    } dimensions[];
} fortran_array;
