/* A buffer of any kind between two guards, with a copy on the host that says what each byte should be. */
#pragma once

#include "gpu.h"

typedef struct {
    memory_kind kind;
    size_t size, before; /* of the data, and of the first guard */
    char *data;          /* what MPI is given */
    char *expected;      /* of the data; the guards lie round it here too */
} guarded;

/* The data starts `misalignment` bytes after a multiple of 256, or of 16 in host memory. It holds filler. */
guarded guarded_new(memory_kind, size_t size, size_t misalignment);
guarded guarded_new_in(CUcontext, memory_kind, size_t size, size_t misalignment);
void guarded_free(guarded *);

/* The bytes that a key stands for. A shorter run is the start of a longer one. */
void fill_from_key(void *memory, size_t size, uint64_t key);

/* Writes what is expected, by gpu_write. */
void guarded_store(const guarded *);
/* Expects a key's bytes in all of the data, and stores them. */
void guarded_load(const guarded *, uint64_t key);

/* Compares data and guards. The words say what was done, for the message. */
#define CHECK_GUARDED(buffer, ...) guarded_check(__FILE__, __LINE__, buffer, __VA_ARGS__)
__attribute__((format(printf, 4, 5))) void guarded_check(const char *file, int line, const guarded *,
                                                         const char *format, ...);
