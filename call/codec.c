/* call/codec.c: a schema's values, from C structs to bytes and back. */
#include "schema.h"

#include "part.h"

enum { NULL_COUNT = -1, COUNT_WIDTH = sizeof(int64_t) };

static void add_count(dn_bytes *bytes, MPI_Count count)
{
    dn_word_store(dn_bytes_extend(bytes, COUNT_WIDTH), (uint64_t)count, COUNT_WIDTH);
}

static const char *encode_items(const dn_schema *item, const uint8_t *items, size_t count, dn_bytes *bytes)
{
    const char *fault = NULL;
    if (item->is_fixed)
        dn_bytes_add(bytes, items, count * item->size);
    for (size_t i = 0; i < count && !item->is_fixed && !fault; i++)
        fault = dn_schema_encode(item, items + i * item->size, bytes);
    return fault;
}

/* One dimension of a list and those after it. `items` moves on past them. */
static const char *encode_rows(const dn_schema *list, const MPI_Count *lengths, size_t dimension,
                               const uint8_t **items, dn_bytes *bytes)
{
    size_t length = (size_t)lengths[dimension];
    add_count(bytes, lengths[dimension]);
    const char *fault = NULL;
    if (dimension + 1 < list->length) {
        for (size_t row = 0; row < length && !fault; row++)
            fault = encode_rows(list, lengths, dimension + 1, items, bytes);
    } else if (length > 0) {
        if (!*items)
            return "has a list whose items are a null pointer";
        fault = encode_items(list->item, *items, length, bytes);
        *items += length * list->item->size;
    }
    return fault;
}

static const char *encode_list(const dn_schema *list, const MPI_Count *lengths, dn_bytes *bytes)
{
    if (lengths[0] == NULL_COUNT) {
        add_count(bytes, NULL_COUNT);
        return NULL;
    }
    uint64_t room = DN_MOST_BYTES / list->item->size;
    for (size_t d = 0; d < list->length; d++)
        room /= lengths[d] ? (uint64_t)lengths[d] : 1;
    if (room == 0)
        return "has a list whose length is negative or too large";
    const uint8_t *items = *(const void *const *)(lengths + list->length);
    return encode_rows(list, lengths, 0, &items, bytes);
}

const char *dn_schema_encode(const dn_schema *schema, const void *value, dn_bytes *bytes)
{
    const char *fault = NULL;
    if (schema->is_fixed) {
        dn_bytes_add(bytes, value, schema->size);
    } else if (schema->kind == DN_STRING) {
        const char *string = *(const char *const *)value;
        size_t length = string ? strlen(string) : 0;
        add_count(bytes, string ? (MPI_Count)length : NULL_COUNT);
        dn_bytes_add(bytes, string, length);
    } else if (schema->kind == DN_RECORD) {
        for (const dn_schema *field = schema->item; field && !fault; field = field->next)
            fault = dn_schema_encode(field, (const uint8_t *)value + field->offset, bytes);
    } else {
        fault = schema->kind == DN_TUPLE ? encode_items(schema->item, value, schema->length, bytes)
                                         : encode_list(schema, value, bytes);
    }
    return fault;
}

/* In the functions below a place to write to is NULL while the arena only counts. */
typedef struct {
    dn_cursor bytes;
    dn_arena *arena;
    bool is_ragged;
} decoder;

static uint8_t *further(uint8_t *place, size_t offset)
{
    return place ? place + offset : NULL;
}

static uint8_t *reserve(decoder *self, size_t size, size_t alignment)
{
    size_t offset = dn_align(self->arena->used, alignment);
    self->arena->used = offset + size;
    return further(self->arena->start, offset);
}

static bool take_count(dn_cursor *bytes, MPI_Count *count)
{
    uint64_t word;
    if (!dn_take_word(bytes, COUNT_WIDTH, &word))
        return false;
    *count = (MPI_Count)word;
    return *count >= NULL_COUNT;
}

static bool copy_out(decoder *self, uint8_t *to, size_t size)
{
    dn_cursor taken;
    if (!dn_take(&self->bytes, size, &taken))
        return false;
    if (to)
        dn_copy(to, taken.data, size);
    return true;
}

static bool decode(decoder *self, const dn_schema *schema, uint8_t *value);

static bool decode_items(decoder *self, const dn_schema *item, uint8_t *items, size_t count)
{
    if (item->is_fixed)
        return copy_out(self, items, count * item->size);
    for (size_t i = 0; i < count; i++)
        if (!decode(self, item, further(items, i * item->size)))
            return false;
    return true;
}

static bool decode_string(decoder *self, uint8_t *value)
{
    MPI_Count length;
    if (!take_count(&self->bytes, &length))
        return false;
    uint8_t *string = length == NULL_COUNT ? NULL : reserve(self, (size_t)length + 1, 1);
    if (length != NULL_COUNT && !copy_out(self, string, (size_t)length))
        return false;
    if (string)
        string[length] = 0;
    if (value)
        memcpy(value, &string, sizeof string);
    return true;
}

static bool decode_rows(decoder *self, const dn_schema *list, const MPI_Count *lengths, size_t dimension,
                        uint8_t **items)
{
    MPI_Count length;
    if (!take_count(&self->bytes, &length) || (self->is_ragged = length != lengths[dimension]))
        return false;
    if (dimension + 1 == list->length && length > 0) {
        uint8_t *row = *items;
        *items = further(row, (size_t)length * list->item->size);
        return decode_items(self, list->item, row, (size_t)length);
    }
    for (MPI_Count row = 0; row < length; row++)
        if (!decode_rows(self, list, lengths, dimension + 1, items))
            return false;
    return true;
}

/* A matrix has the lengths of its first row, which are the first counts in its bytes. */
static bool decode_list(decoder *self, const dn_schema *list, uint8_t *value)
{
    MPI_Count lengths[DN_MOST_LEVELS] = {0};
    dn_cursor ahead = self->bytes;
    size_t count = 1, room = ahead.size / list->item->least_bytes;
    for (size_t d = 0; d < list->length && count > 0; d++) {
        if (!take_count(&ahead, &lengths[d]) || (self->is_ragged = d > 0 && lengths[d] == NULL_COUNT))
            return false;
        if (__builtin_mul_overflow(count, lengths[d] == NULL_COUNT ? 0 : lengths[d], &count))
            return false;
    }
    /* A first row that is longer than the others gets here too. */
    if (count > room) {
        self->is_ragged = list->length > 1;
        return false;
    }
    uint8_t *items = reserve(self, count * list->item->size, list->item->alignment);
    if (value) {
        memcpy(value, lengths, list->length * sizeof *lengths);
        memcpy(value + list->length * sizeof *lengths, &items, sizeof items);
    }
    return decode_rows(self, list, lengths, 0, &items);
}

static bool decode(decoder *self, const dn_schema *schema, uint8_t *value)
{
    if (schema->is_fixed)
        return copy_out(self, value, schema->size);
    if (schema->kind == DN_STRING)
        return decode_string(self, value);
    if (schema->kind == DN_TUPLE)
        return decode_items(self, schema->item, value, schema->length);
    if (schema->kind == DN_LIST)
        return decode_list(self, schema, value);
    for (const dn_schema *field = schema->item; field; field = field->next)
        if (!decode(self, field, further(value, field->offset)))
            return false;
    return true;
}

dunlin_failure *dn_schema_decode(const dn_schema *schema, dn_cursor bytes, void *value, dn_arena *arena)
{
    decoder self = {bytes, arena, false};
    if (decode(&self, schema, value) && self.bytes.size == 0)
        return NULL;
    return self.is_ragged ? dn_failure(DUNLIN_WRONG_LENGTH, "has a matrix whose rows differ in length")
                          : dn_failure(DUNLIN_BAD_PROTOCOL, "has bytes that do not fit its schema");
}
