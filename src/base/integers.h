/* base/integers.h: a user's array of counts or displacements, 32 or 64 bits wide, read where it lies. */
#pragma once

#include "base/compiler.h"

typedef struct {
    const void *values;
    bool wide;
} dn_integers;

/* From a pointer to int, MPI_Aint, MPI_Count or dn_count. */
#define dn_integers_of(array) ((dn_integers){(array), sizeof *(array) == sizeof(int64_t)})

static inline dn_count dn_integer(dn_integers array, dn_count index)
{
    return array.wide ? ((const int64_t *)array.values)[index] : ((const int *)array.values)[index];
}
