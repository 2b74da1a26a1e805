/* support/bytes.c: queues of bytes. */
#include "support/bytes.h"

#include "support/allocate.h"

#include <stdlib.h>
#include <string.h>

char *bytes_make_room(byte_queue *self, size_t size)
{
    if (self->start > 0 && self->start >= bytes_length(self)) {
        memmove(self->bytes, self->bytes + self->start, bytes_length(self));
        self->end -= self->start;
        self->start = 0;
    }
    if (self->end + size > self->room)
        self->bytes = resize(self->bytes, self->room = 2 * (self->end + size), 1);
    return self->bytes + self->end;
}

void bytes_append(byte_queue *self, const void *bytes, size_t size)
{
    if (size > 0)
        memcpy(bytes_make_room(self, size), bytes, size);
    self->end += size;
}

void bytes_clear(byte_queue *self)
{
    free(self->bytes);
    *self = (byte_queue){0};
}
