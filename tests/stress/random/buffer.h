/* Memory with a random datatype, and a second copy that says what each of its bytes should be.
 *
 * Where a type puts its data is worked out here, without MPI. The gaps and the margins are checked with the
 * data, and so is a buffer that was only sent. */
#pragma once

#include "check.h"

typedef struct {
    MPI_Aint offset;
    size_t size;
} run;

/* A datatype of unsigned integers. The data of one item lies in [low, low + extent). */
typedef struct {
    MPI_Datatype type;
    int width, size; /* of an integer and of an item, in bytes */
    MPI_Aint low, extent;
    run *runs;
    int run_count;
    bool is_derived;
} shape;

/* A predefined type. */
shape shape_of_integer(int width);
/* A committed type whose number of integers divides `integers`, which may be 0. */
shape shape_dividing(random_state *random, int width, int integers);
/* Gives up the handle, which MPI must not mind while an operation uses it. The rest stays. */
void shape_free_type(shape *);
void shape_free(shape *);

typedef struct {
    shape shape;
    int count;
    size_t size;
    char *actual, *expected;
    char *memory; /* `actual`, or memory of the driver's, of which `actual` is then a copy */
    char *origin; /* what MPI is given, in `memory` */
} buffer;

/* Both take over the shape. The first draws its kind of memory. */
buffer buffer_new(shape, int count);
buffer buffer_on_host(shape, int count);
/* With a random type, and room for just `size` bytes. */
buffer buffer_holding(random_state *, int width, int size);
void buffer_free(buffer *);

/* As three arguments of a call. */
#define DATA(buffer) (buffer).origin, (buffer).count, (buffer).shape.type

/* These two lay `size` packed bytes out from an item on: as MPI will find them, and as it must leave them. */
void buffer_load(buffer *, int item, const void *packed, size_t size);
void buffer_expect(buffer *, int item, const void *packed, size_t size);
/* For items that MPI may leave in any state. */
void buffer_excuse(buffer *, int item, int count);

/* Overwrites it, for good. */
void buffer_wipe(buffer *);

void buffer_check(const buffer *, const char *operation, int step);

/* The bytes that a key stands for. Free them. */
void *contents(uint64_t key, size_t size);
void buffer_load_contents(buffer *, int item, uint64_t key, size_t size);
void buffer_expect_contents(buffer *, int item, uint64_t key, size_t size);
