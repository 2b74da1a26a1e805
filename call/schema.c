/* call/schema.c: reading a schema's text, and laying its type out as a C compiler would. */
#include "schema.h"

#include "part.h"

#include <stdalign.h>
#include <stdlib.h>

typedef struct {
    const char *at;
    dn_bytes *canonical;
    const char *fault; /* the first */
    const char *fault_at;
} parser;

static const struct {
    const char *name;
    size_t size, alignment;
} numbers[] = {{"bool", 1, 1},    {"byte", 1, 1},    {"int16", 2, 2},     {"int32", 4, 4},
               {"int64", 8, 8},   {"uint16", 2, 2},  {"uint32", 4, 4},    {"uint64", 8, 8},
               {"float32", 4, 4}, {"float64", 8, 8}, {"complex64", 8, 4}, {"complex128", 16, 8}};

void dn_schema_free(dn_schema *schema)
{
    for (dn_schema *next; schema; schema = next) {
        next = schema->next;
        dn_schema_free(schema->item);
        free(schema);
    }
}

static void complain(parser *self, const char *fault)
{
    if (!self->fault) {
        self->fault = fault;
        self->fault_at = self->at;
    }
}

static void skip_blanks(parser *self)
{
    self->at += strspn(self->at, " \t\r\n");
}

static bool accept(parser *self, char sign)
{
    skip_blanks(self);
    bool found = !self->fault && *self->at == sign;
    self->at += found;
    return found;
}

static void expect(parser *self, char sign, const char *fault)
{
    if (!accept(self, sign))
        complain(self, fault);
}

static size_t word_length(parser *self)
{
    skip_blanks(self);
    return strcspn(self->at, " \t\r\n{}[](),:");
}

static bool accept_word(parser *self, const char *word)
{
    size_t length = word_length(self);
    if (length != strlen(word) || memcmp(self->at, word, length) != 0)
        return false;
    self->at += length;
    dn_bytes_print(self->canonical, "%s", word);
    return true;
}

static dn_schema *make(dn_schema shape)
{
    return memcpy(dn_allocate(1, sizeof shape), &shape, sizeof shape);
}

/* Keeps a size that is refused from overflowing later. */
static size_t bounded(parser *self, size_t count, size_t size)
{
    if (count <= DN_MOST_BYTES / size)
        return count * size;
    complain(self, "is larger than 2^52 bytes");
    return 1;
}

static void parse_name(parser *self)
{
    size_t length = word_length(self);
    if (length == 0)
        complain(self, "lacks a field's name");
    for (; length > 0; length--, self->at++)
        if (*self->at != '_')
            dn_bytes_print(self->canonical, "%c", dn_lower(*self->at));
    expect(self, ':', "lacks a colon");
    dn_bytes_print(self->canonical, ": ");
}

static dn_schema *parse_type(parser *self, int depth, int *levels);

static dn_schema *parse_record(parser *self, int depth, int *levels)
{
    dn_schema *record = make((dn_schema){DN_RECORD, true, .alignment = 1}), **end = &record->item;
    do {
        int field_levels;
        dn_bytes_print(self->canonical, "%s", record->item ? ", " : "{");
        parse_name(self);
        dn_schema *field = *end = parse_type(self, depth + 1, &field_levels);
        end = &field->next;
        field->offset = dn_align(record->size, field->alignment);
        record->size = bounded(self, field->offset + field->size, 1);
        record->least_bytes = bounded(self, record->least_bytes + field->least_bytes, 1);
        record->is_fixed &= field->is_fixed;
        if (field->alignment > record->alignment)
            record->alignment = field->alignment;
        if (field_levels >= *levels)
            *levels = field_levels + 1;
    } while (accept(self, ','));
    expect(self, '}', "lacks a comma or a closing brace");
    dn_bytes_print(self->canonical, "}");
    record->size = dn_align(record->size, record->alignment);
    if (record->is_fixed)
        record->least_bytes = record->size;
    return record;
}

static dn_schema *parse_base(parser *self, int depth, int *levels)
{
    if (depth > DN_MOST_LEVELS)
        complain(self, "has more than 64 levels");
    if (accept(self, '{'))
        return parse_record(self, depth, levels);
    for (size_t i = 0; i < sizeof numbers / sizeof *numbers; i++)
        if (accept_word(self, numbers[i].name))
            return make((dn_schema){DN_NUMBER, true, numbers[i].size, numbers[i].alignment,
                                    .least_bytes = numbers[i].size, .name = numbers[i].name});
    if (!accept_word(self, "string"))
        complain(self, "names no type");
    return make(
        (dn_schema){DN_STRING, false, sizeof(char *), alignof(char *), .least_bytes = sizeof(int64_t)});
}

static dn_schema *parse_tuple(parser *self, dn_schema *item)
{
    char *end;
    size_t length = strtoull(self->at, &end, 10);
    self->at = end;
    dn_bytes_print(self->canonical, "[%zu]", length);
    return make((dn_schema){DN_TUPLE, item->is_fixed, bounded(self, length, item->size), item->alignment,
                            bounded(self, length, item->least_bytes), length, .item = item});
}

static dn_schema *parse_list(parser *self, dn_schema *item)
{
    size_t dimensions = 0;
    do
        dn_bytes_print(self->canonical, "[]");
    while (++dimensions <= DN_MOST_LEVELS && accept(self, ','));
    return make((dn_schema){DN_LIST, false, dimensions * sizeof(MPI_Count) + sizeof(void *),
                            alignof(dunlin_list), sizeof(int64_t), dimensions, .item = item});
}

/* It gives a type even after a fault, so that its callers need not look. */
static dn_schema *parse_type(parser *self, int depth, int *levels)
{
    *levels = 0;
    dn_schema *type = parse_base(self, depth, levels);
    while (*levels <= DN_MOST_LEVELS && accept(self, '[')) {
        skip_blanks(self);
        type = *self->at >= '1' && *self->at <= '9' ? parse_tuple(self, type) : parse_list(self, type);
        *levels += type->kind == DN_LIST ? (int)type->length : 1;
        expect(self, ']', "lacks a closing bracket");
    }
    if (*levels > DN_MOST_LEVELS)
        complain(self, "has more than 64 levels");
    return type;
}

dunlin_failure *dn_schema_parse(const char *text, dn_bytes *canonical, dn_schema **schema)
{
    parser self = {.at = text, .canonical = canonical};
    *schema = parse_type(&self, 0, &(int){0});
    skip_blanks(&self);
    if (*self.at)
        complain(&self, "goes on after its end");
    if (!self.fault)
        return NULL;
    dn_schema_free(*schema);
    *schema = NULL;
    return dn_failure(DUNLIN_MISUSE, "has a schema that %s, at character %td of \"%s\"", self.fault,
                      self.fault_at - text, text);
}
