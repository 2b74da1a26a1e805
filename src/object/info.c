#include "object/info.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "base/handle.h"
#include "base/lock.h"
#include "base/memory.h"

typedef struct {
    char *key, *value;
} info_entry;

struct dn_info {
    dn_object object;
    int count, capacity;
    info_entry *entries;
};

/* Most of MPI_INFO_ENV is filled when it is first read, so that start-up does not pay for it. */
static dn_info environment;
static pthread_once_t environment_filled = PTHREAD_ONCE_INIT;

/* It is always real: info objects are used from any thread before the thread level is known. */
static dn_lock lock;

DN_CONSTRUCTOR static void register_environment(void)
{
    dn_handle_predefine(&environment.object, DN_KIND_INFO, (uintptr_t)MPI_INFO_ENV);
}

static void fill_environment(void)
{
    dn_info_describe_process(&environment, 0, NULL);
}

void dn_info_note_launch(int processes, const char *thread_level)
{
    dn_info_put_number(&environment, "maxprocs", processes);
    dn_info_put(&environment, "thread_level", thread_level);
}

static const dn_info *lock_for_reading(const dn_info *info)
{
    static const dn_info empty;
    if (info == &environment)
        pthread_once(&environment_filled, fill_environment);
    dn_lock_insist(&lock);
    return info ? info : &empty;
}

static info_entry *find(const dn_info *info, const char *key)
{
    for (int i = 0; i < info->count; i++)
        if (strcmp(info->entries[i].key, key) == 0)
            return &info->entries[i];
    return NULL;
}

static info_entry *append(dn_info *info, const char *key)
{
    if (info->count == info->capacity) {
        info->capacity = 2 * info->capacity + 8;
        info->entries = dn_reallocate(info->entries, (size_t)info->capacity * sizeof(info_entry));
    }
    info->entries[info->count] = (info_entry){.key = dn_duplicate_text(key)};
    return &info->entries[info->count++];
}

dn_info *dn_info_new(void)
{
    dn_info *info = dn_new(dn_info, 1);
    dn_object_init(&info->object);
    return info;
}

dn_info *dn_info_copy(const dn_info *info)
{
    dn_info *copy = dn_info_new();
    info = lock_for_reading(info);
    for (int i = 0; i < info->count; i++)
        append(copy, info->entries[i].key)->value = dn_duplicate_text(info->entries[i].value);
    dn_lock_release(&lock);
    return copy;
}

void dn_info_release(dn_info *info)
{
    if (!info || !dn_object_release(&info->object))
        return;
    for (int i = 0; i < info->count; i++) {
        free(info->entries[i].key);
        free(info->entries[i].value);
    }
    free(info->entries);
    free(info);
}

const char *dn_info_find(const dn_info *info, const char *key)
{
    if (!info)
        return NULL;
    const info_entry *found = find(lock_for_reading(info), key);
    const char *value = found ? found->value : NULL;
    dn_lock_release(&lock);
    return value;
}

bool dn_info_is_true(const dn_info *info, const char *key)
{
    const char *value = dn_info_find(info, key);
    return value && strcmp(value, "true") == 0;
}

int dn_info_alignment(const dn_info *info, size_t *alignment)
{
    const char *hint = dn_info_find(info, "mpi_minimum_memory_alignment");
    *alignment = hint ? strtoull(hint, NULL, 10) : 1;
    if (*alignment == 0 || (*alignment & (*alignment - 1)) != 0)
        return dn_error(MPI_ERR_INFO_VALUE, "mpi_minimum_memory_alignment is \"%s\", not a power of two",
                        hint);
    return MPI_SUCCESS;
}

void dn_info_put(dn_info *info, const char *key, const char *value)
{
    char *copy = dn_duplicate_text(value);
    if (strlen(copy) > MPI_MAX_INFO_VAL)
        copy[MPI_MAX_INFO_VAL] = '\0';
    dn_lock_insist(&lock);
    info_entry *place = find(info, key);
    if (!place)
        place = append(info, key);
    free(place->value);
    place->value = copy;
    dn_lock_release(&lock);
}

void dn_info_put_number(dn_info *info, const char *key, long long value)
{
    char text[24];
    snprintf(text, sizeof text, "%lld", value);
    dn_info_put(info, key, text);
}

int dn_info_count(const dn_info *info)
{
    int count = lock_for_reading(info)->count;
    dn_lock_release(&lock);
    return count;
}

static int check_key(const char *key)
{
    size_t length = strlen(key);
    if (length == 0 || length >= MPI_MAX_INFO_KEY)
        return dn_error(MPI_ERR_INFO_KEY, "the key has %zu characters, but must have 1 to %d", length,
                        MPI_MAX_INFO_KEY - 1);
    return MPI_SUCCESS;
}

static int check_writable(const dn_info *info)
{
    if (info == &environment)
        return dn_error(MPI_ERR_INFO, "MPI_INFO_ENV cannot be changed or freed");
    return MPI_SUCCESS;
}

int dn_info_free(dn_info *info)
{
    dn_try(check_writable(info));
    dn_handle_retire(&info->object);
    dn_info_release(info);
    return MPI_SUCCESS;
}

int dn_info_set(dn_info *info, const char *key, const char *value)
{
    dn_try(check_writable(info));
    dn_try(check_key(key));
    if (strlen(value) > MPI_MAX_INFO_VAL)
        return dn_error(MPI_ERR_INFO_VALUE, "the value has %zu characters, but may have %d", strlen(value),
                        MPI_MAX_INFO_VAL);
    dn_info_put(info, key, value);
    return MPI_SUCCESS;
}

int dn_info_delete(dn_info *info, const char *key)
{
    dn_try(check_writable(info));
    dn_try(check_key(key));
    dn_lock_insist(&lock);
    info_entry *found = find(info, key);
    if (found) {
        free(found->key);
        free(found->value);
        info->count--;
        memmove(found, found + 1, (size_t)(info->entries + info->count - found) * sizeof *found);
    }
    dn_lock_release(&lock);
    return found ? MPI_SUCCESS : dn_error(MPI_ERR_INFO_NOKEY, "the info has no key \"%s\"", key);
}

int dn_string_return(const char *text, int *capacity, char *buffer)
{
    if (*capacity < 0)
        return dn_error(MPI_ERR_ARG, "the length of the string's buffer is %d", *capacity);
    if (*capacity > 0 && !buffer)
        return dn_error(MPI_ERR_ARG, "the string's buffer is a null pointer");
    size_t length = strlen(text);
    if (*capacity > 0)
        *(char *)mempcpy(buffer, text, dn_min(length, (size_t)*capacity - 1)) = '\0';
    *capacity = (int)length + 1;
    return MPI_SUCCESS;
}

int dn_info_get_string(const dn_info *info, const char *key, int *capacity, char *value, bool *found)
{
    dn_try(check_key(key));
    const info_entry *match = find(lock_for_reading(info), key);
    int code = match ? dn_string_return(match->value, capacity, value) : MPI_SUCCESS;
    dn_lock_release(&lock);
    *found = match != NULL;
    return code;
}

int dn_info_get(const dn_info *info, const char *key, int length, char *value, bool *found)
{
    int capacity = (length < MPI_MAX_INFO_VAL ? length : MPI_MAX_INFO_VAL) + 1;
    return dn_info_get_string(info, key, &capacity, value, found);
}

int dn_info_get_length(const dn_info *info, const char *key, int *length, bool *found)
{
    int capacity = 0;
    dn_try(dn_info_get_string(info, key, &capacity, NULL, found));
    if (*found)
        *length = capacity - 1;
    return MPI_SUCCESS;
}

int dn_info_get_key(const dn_info *info, int index, char *key)
{
    info = lock_for_reading(info);
    int count = info->count;
    bool exists = index >= 0 && index < count;
    if (exists)
        stpcpy(key, info->entries[index].key);
    dn_lock_release(&lock);
    return exists ? MPI_SUCCESS : dn_error(MPI_ERR_ARG, "n is %d, but the info has %d keys", index, count);
}
