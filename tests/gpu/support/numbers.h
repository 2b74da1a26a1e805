/* The predefined types that can be reduced, and values of them that show a wrong kernel. */
#pragma once

#include "check.h"

/* A pair has a value of such a format, and then an index. */
typedef enum { INTEGER, TRUTH, HALF, BRAIN_HALF, SINGLE, DOUBLE, EXTENDED, QUADRUPLE } number_format;

typedef struct {
    const char *name;
    MPI_Datatype type;
    number_format format;
    int parts;     /* the floating-point numbers that an item starts with */
    bool is_alias; /* an earlier type has the same arithmetic */
} number_type;

extern const number_type number_types[];
extern const int number_type_count;

size_t number_extent(const number_type *);
/* With ties, zeros of both signs, subnormal numbers, infinities and NaNs among them. */
void numbers_draw(const number_type *, void *items, int count, random_state *);
/* Makes all NaNs alike, and clears the bytes that a long double does not use. */
void numbers_normalize(const number_type *, void *items, int count);
