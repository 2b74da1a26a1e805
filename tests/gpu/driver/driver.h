/* A stand-in for NVIDIA's driver, libcuda.so.1, with one device. It is as strict as the manual allows:
 *
 * - The host faults on device memory, whose bytes are kept at another address.
 * - Work on a stream is done only when somebody waits for it, or has asked about it several times.
 * - What a real driver would refuse gives its error. What would be undefined there aborts with a message.
 *
 * tests/README.md lists its switches. One lock covers all state, and every function below needs it. */
#pragma once

#include "api.h"

#include <stdbool.h>
#include <stdint.h>

typedef struct context context;
typedef struct stream stream;
typedef struct work work;

/* ---- driver.c ---- */

extern bool is_initialized;

int lock(void);
void unlock(const int *held);
/* Lets other threads in for a moment. */
void pause_unlocked(void);

__attribute__((format(printf, 1, 2))) _Noreturn void die(const char *format, ...);
/* Zeroed, and never NULL. */
void *allocate(size_t size);
/* The same, for what a handle names. It is never freed, so that a stale handle is recognised. */
void *allocate_for_good(size_t size);
/* Never 0, and never the same twice. */
uint64_t new_id(void);

#define TRY(call)                    \
    do {                             \
        CUresult result_ = (call);   \
        if (result_ != CUDA_SUCCESS) \
            return result_;          \
    } while (0)

#define REQUIRE(condition, error) TRY((condition) ? CUDA_SUCCESS : CUDA_ERROR_##error)

/* Every entry point starts with one of these, and holds the lock until it returns. */
#define ENTER()                                                        \
    __attribute__((cleanup(unlock), unused)) const int held_ = lock(); \
    REQUIRE(is_initialized, NOT_INITIALIZED)
#define ENTER_CONTEXT(current) \
    ENTER();                   \
    context *current;          \
    TRY(context_current(&current))

/* ---- context.c ---- */

/* What dies with a context knows it by this, since a primary context comes back at the same address. */
typedef struct {
    context *context;
    uint64_t id;
} owner;

struct stream {
    owner owner;
    enum { LEGACY, BLOCKING, NON_BLOCKING } kind;
    work *oldest, *newest; /* that is not done */
    stream *next;          /* in its context */
};

struct context {
    uint64_t id;   /* 0 while it is dead */
    stream legacy; /* the first of its streams */
    uint64_t queries;
};

CUresult context_current(context **current);
owner owner_of(context *);
/* Aborts if the context has died. */
context *owner_context(owner, const char *what);

/* ---- regions.c: the address space ---- */

typedef enum { PLAIN, POOLED, RESERVED, MANAGED, PINNED, IMPORTED } region_kind;

enum { GRANULE = 64 << 10, UNWRITTEN = 0xdb };

typedef struct {
    uint64_t id; /* of its mapping, or 0 */
    bool is_accessible;
} granule;

typedef struct {
    region_kind kind;
    uintptr_t start;
    size_t size;
    char *bytes; /* equal to `start` only where the host may touch them */
    uint64_t id;
    context *context;  /* NULL for pooled and reserved memory */
    granule *granules; /* if it is reserved */
    bool is_portable;  /* if it is pinned */
    bool is_rationed;  /* it counts against STAND_IN_FREE_MIB */
    uint64_t inode;    /* of the file that holds its bytes, once it is exported or imported */
    int descriptor;    /* of that file, if it is exported */
    int openings;      /* if it is imported */
} region;

/* NULL if there is no room. An imported region has no bytes yet. */
region *region_new(region_kind, size_t size, context *);
void region_free(region *);
void regions_free_all(const context *);
/* The region around an address, or NULL. */
region *region_at(uintptr_t address);
/* In the order of their addresses. NULL after the last. */
region *region_number(size_t index);
/* The one region that holds a whole range, or NULL for pageable host memory. Aborts for any other range. */
region *region_holding(uintptr_t address, size_t size, const char *access);
/* Where the bytes of such a range are. */
char *bytes_at(uintptr_t address, size_t size, const char *access);

/* ---- queue.c: work that is not done yet ---- */

/* The first member of a larger struct from `allocate`, which is freed once it has run. */
struct work {
    bool (*run)(work *); /* false if it cannot run yet */
    uint64_t id, due;    /* the latter counts the context's queries */
    work *next;
};

void queue_add(stream *, work *, bool (*run)(work *));

/* A stream's work up to an id. The legacy stream stands for the blocking ones too, and NULL for all. */
typedef struct {
    context *context;
    const stream *stream;
    uint64_t last;
} backlog;

/* What has been added so far. */
backlog backlog_of(const stream *);
backlog backlog_of_all(context *);
bool queue_is_done(backlog);
void queue_wait(backlog);

/* ---- streams.c ---- */

CUresult stream_named(CUstream handle, context *current, stream **found);
