/* support/bytes.h: a queue of bytes that grows as needed. A zeroed one is empty. */
#pragma once

#include <stddef.h>

typedef struct {
    char *bytes;
    size_t start, end, room;
} byte_queue;

static inline size_t bytes_length(const byte_queue *self)
{
    return self->end - self->start;
}

/* Where `size` more may be written. The writer moves `end`. */
char *bytes_make_room(byte_queue *self, size_t size);
void bytes_append(byte_queue *self, const void *bytes, size_t size);

/* Empties it, and frees its memory. */
void bytes_clear(byte_queue *self);
