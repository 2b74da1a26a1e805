/* Info objects: string keys with string values, in the order in which they were first set.
 *
 * They need no start-up, and any thread may use them. A function that only reads takes NULL as an
 * empty info. */
#pragma once

#include <mpi.h>
#include <stdbool.h>

#include "base/object.h"

typedef struct dn_info dn_info;

dn_info *dn_info_new(void);
dn_info *dn_info_copy(const dn_info *info);

/* Drops an info that the engine made for itself, or NULL. */
void dn_info_release(dn_info *info);

/* The value of `key`, or NULL. It lasts until the key is set or deleted. */
const char *dn_info_find(const dn_info *info, const char *key);

/* Whether the value of `key` is "true". */
bool dn_info_is_true(const dn_info *info, const char *key);

/* The value of the hint mpi_minimum_memory_alignment, or 1. Fails if it is not a power of two. */
int dn_info_alignment(const dn_info *info, size_t *alignment);

/* Sets a key that is known to be valid. A value that is too long is cut. */
void dn_info_put(dn_info *info, const char *key, const char *value);
void dn_info_put_number(dn_info *info, const char *key, long long value);

int dn_info_count(const dn_info *info);

/* Says how this process was started, as MPI_INFO_ENV does. Without `argv`, the system is asked. */
void dn_info_describe_process(dn_info *info, int argc, char *const *argv);

/* Adds to MPI_INFO_ENV what only MPI_Init knows. */
void dn_info_note_launch(int processes, const char *thread_level);

/* The user's calls, which check their arguments. */
int dn_info_free(dn_info *info);
int dn_info_set(dn_info *info, const char *key, const char *value);
int dn_info_delete(dn_info *info, const char *key);
int dn_info_get(const dn_info *info, const char *key, int length, char *value, bool *found);
int dn_info_get_length(const dn_info *info, const char *key, int *length, bool *found);
int dn_info_get_string(const dn_info *info, const char *key, int *capacity, char *value, bool *found);
int dn_info_get_key(const dn_info *info, int index, char *key);

/* How the standard returns a string: as much as fits `*capacity` bytes with its terminator, and then in
 * `*capacity` the size that all of it needs. */
int dn_string_return(const char *text, int *capacity, char *buffer);
