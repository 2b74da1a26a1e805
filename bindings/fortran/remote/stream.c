#include "stream.h"

enum { NULL_COUNT = -1 };

typedef struct {
    remote_type type;
    MPI_Count left;         /* the items of a list or a tuple after the present one */
    const dn_schema *field; /* the present one of a record */
} level;

static bool is_sequence(remote_type type)
{
    return type.schema->kind == DN_LIST || type.schema->kind == DN_TUPLE;
}

static remote_type item_of(remote_type type)
{
    if (type.schema->kind == DN_LIST && type.dimension + 1 < type.schema->length)
        return (remote_type){type.schema, type.dimension + 1};
    return (remote_type){type.schema->item, 0};
}

bool remote_is_bare(const dn_schema *schema)
{
    return schema->kind == DN_STRING ||
           (schema->kind == DN_LIST && schema->length == 1 && schema->item->is_fixed);
}

size_t remote_counted_size(const dn_schema *schema)
{
    return schema->kind == DN_LIST && remote_is_bare(schema) ? schema->item->size : 1;
}

static void begin(remote_stream *self, const dn_schema *schema)
{
    self->next = (remote_type){schema, 0};
    self->levels.size = 0;
    self->is_bare = remote_is_bare(schema);
}

void remote_stream_write(remote_stream *self, const dn_schema *schema, dn_bytes *out)
{
    begin(self, schema);
    self->out = out;
}

void remote_stream_read(remote_stream *self, const dn_schema *schema, dn_cursor in)
{
    begin(self, schema);
    self->out = NULL;
    self->in = in;
    self->count = self->is_bare ? (MPI_Count)(in.size / remote_counted_size(schema)) : 0;
}

void remote_stream_free(remote_stream *self)
{
    dn_bytes_free(&self->levels);
}

static dunlin_failure *malformed(void)
{
    return dn_failure(DUNLIN_BAD_PROTOCOL, "the value's bytes do not fit its schema");
}

/* The place of the next bytes, to write or to read. False if fewer have come. */
static bool take(remote_stream *self, size_t size, char **place)
{
    dn_cursor taken = {0};
    if (self->out)
        taken.data = dn_bytes_extend(self->out, size);
    else if (!dn_take(&self->in, size, &taken))
        return false;
    *place = (char *)taken.data;
    return true;
}

static bool move_count(remote_stream *self, MPI_Count *count)
{
    char *place = (char *)&self->count;
    if (!self->is_bare && !take(self, sizeof *count, &place))
        return false;
    if (self->out)
        memcpy(place, count, sizeof *count);
    else
        memcpy(count, place, sizeof *count);
    return self->out || (*count >= NULL_COUNT && *count <= (MPI_Count)self->in.size);
}

static bool move_string(remote_stream *self, dn_cursor *string)
{
    MPI_Count length = (MPI_Count)string->size;
    char *place;
    if (!move_count(self, &length))
        return false;
    string->size = length > 0 ? (size_t)length : 0;
    if (!take(self, string->size, &place))
        return false;
    if (self->out)
        dn_copy(place, string->data, string->size);
    else
        string->data = (const uint8_t *)place;
    return true;
}

static dunlin_failure *move_characters(remote_stream *self, char *characters, size_t length)
{
    dn_cursor string = {(const uint8_t *)characters, length};
    while (self->out && string.size > 0 && characters[string.size - 1] == ' ')
        string.size--;
    if (!move_string(self, &string))
        return malformed();
    if (string.size > length)
        return dn_failure(DUNLIN_WRONG_LENGTH, "a string has %zu bytes, but the variable has room for %zu",
                          string.size, length);
    if (!self->out) {
        dn_copy(characters, string.data, string.size);
        memset(characters + string.size, ' ', length - string.size);
    }
    return NULL;
}

static dunlin_failure *move_elements(remote_stream *self, const remote_variable *variable, char *first,
                                     MPI_Count stride, MPI_Count count)
{
    if (variable->type == FORTRAN_CHARACTER) {
        dunlin_failure *failure = NULL;
        for (MPI_Count i = 0; i < count && !failure; i++)
            failure = move_characters(self, first + i * stride, variable->size);
        return failure;
    }
    /* A logical's first byte is a bool. */
    size_t size = variable->type == FORTRAN_LOGICAL ? 1 : variable->size;
    char *place;
    if (!take(self, (size_t)count * size, &place))
        return malformed();
    for (MPI_Count i = 0; !self->out && size < variable->size && i < count; i++)
        memset(first + i * stride, 0, variable->size);
    if (self->out)
        remote_copy_row(place, (MPI_Count)size, first, stride, size, count);
    else
        remote_copy_row(first, stride, place, (MPI_Count)size, size, count);
    return NULL;
}

static dunlin_failure *move_dimension(remote_stream *self, remote_type type, const remote_variable *variable,
                                      char *first, int dimension)
{
    MPI_Count extent = variable->extents[dimension], stride = variable->strides[dimension];
    MPI_Count length = type.schema->kind == DN_TUPLE ? (MPI_Count)type.schema->length : extent;
    if (type.schema->kind == DN_LIST && !move_count(self, &length))
        return malformed();
    if ((length == NULL_COUNT ? 0 : length) != extent)
        return dn_failure(DUNLIN_WRONG_LENGTH, "dimension %d has extent %lld, but the variable's has %lld",
                          dimension + 1, (long long)length, (long long)extent);
    if (dimension + 1 == variable->rank)
        return move_elements(self, variable, first, stride, extent);
    dunlin_failure *failure = NULL;
    for (MPI_Count i = 0; i < extent && !failure; i++)
        failure = move_dimension(self, item_of(type), variable, first + i * stride, dimension + 1);
    return failure;
}

static bool skip_padding(remote_stream *self, const dn_schema *record, const dn_schema *field)
{
    size_t size = (field->next ? field->next->offset : record->size) - field->offset - field->size;
    char *place;
    if (!take(self, size, &place))
        return false;
    if (self->out)
        memset(place, 0, size);
    return true;
}

/* Goes on from an item that is complete. */
static dunlin_failure *advance(remote_stream *self)
{
    for (; self->levels.size > 0; self->levels.size -= sizeof(level)) {
        level *inner = (level *)(self->levels.data + self->levels.size) - 1;
        if (inner->field) {
            if (inner->type.schema->is_fixed && !skip_padding(self, inner->type.schema, inner->field))
                return malformed();
            inner->field = inner->field->next;
        }
        if (inner->field || inner->left-- > 0) {
            self->next = inner->field ? (remote_type){inner->field, 0} : item_of(inner->type);
            return NULL;
        }
    }
    self->next.schema = NULL;
    return NULL;
}

/* Goes to the first item of a record, a tuple, or a list that has `length` of them. */
static void enter(remote_stream *self, MPI_Count length)
{
    const dn_schema *schema = self->next.schema;
    level inner = {self->next, (schema->kind == DN_TUPLE ? (MPI_Count)schema->length : length) - 1,
                   schema->kind == DN_RECORD ? schema->item : NULL};
    dn_bytes_add(&self->levels, &inner, sizeof inner);
    self->next = item_of(self->next);
}

static bool can_enter(const remote_stream *self)
{
    return self->next.schema->kind == DN_RECORD || self->next.schema->kind == DN_TUPLE;
}

static bool fits(remote_type type, const remote_variable *variable)
{
    for (int d = 0; d < variable->rank; d++) {
        if (!is_sequence(type))
            return false;
        type = item_of(type);
    }
    return remote_variable_holds(variable, type.schema);
}

dunlin_failure *remote_stream_variable(remote_stream *self, const remote_variable *variable)
{
    const dn_schema *expected = self->next.schema;
    /* gfortran describes a scalar character expression as an integer, or with a wrong length. */
    bool is_scalar = variable->rank == 0 && !variable->is_sliced;
    while (!fits(self->next, variable) || (is_scalar && variable->type == FORTRAN_CHARACTER)) {
        if (self->next.schema->kind == DN_STRING && is_scalar)
            return dn_failure(DUNLIN_MISUSE, "a string is next, which takes put_string or get_string");
        if (!can_enter(self))
            return remote_wrong_type(variable, expected);
        enter(self, 0);
    }
    dunlin_failure *failure = variable->rank == 0
                                  ? move_elements(self, variable, variable->base, 0, 1)
                                  : move_dimension(self, self->next, variable, variable->base, 0);
    return failure ? failure : advance(self);
}

static bool find(remote_stream *self, dn_schema_kind kind)
{
    while (can_enter(self))
        enter(self, 0);
    return self->next.schema->kind == kind;
}

dunlin_failure *remote_stream_string(remote_stream *self, dn_cursor *string)
{
    if (!find(self, DN_STRING))
        return dn_failure(DUNLIN_MISUSE, "the next item is no string");
    return move_string(self, string) ? advance(self) : malformed();
}

dunlin_failure *remote_stream_length(remote_stream *self, MPI_Count *length)
{
    if (!find(self, DN_LIST))
        return dn_failure(DUNLIN_MISUSE, "the next item is no list");
    if (self->out && *length < (self->is_bare ? 0 : NULL_COUNT))
        return dn_failure(DUNLIN_WRONG_LENGTH, "this list cannot have the length %lld", (long long)*length);
    if (!move_count(self, length))
        return malformed();
    if (*length <= 0)
        return advance(self);
    enter(self, *length);
    return NULL;
}

dunlin_failure *remote_stream_shape(remote_stream *self, int *rank, MPI_Count *extents)
{
    while (self->next.schema->kind == DN_RECORD && !self->next.schema->is_fixed)
        enter(self, 0);
    remote_stream ahead = *self;
    MPI_Count length = 1;
    *rank = 0;
    for (remote_type type = self->next; is_sequence(type) && *rank < FORTRAN_MAX_RANK; type = item_of(type)) {
        if (type.schema->kind == DN_TUPLE)
            extents[*rank] = (MPI_Count)type.schema->length;
        else if (length > 0 && !move_count(&ahead, &length))
            return malformed();
        else
            extents[*rank] = length > 0 ? length : 0;
        ++*rank;
    }
    return NULL;
}

/* Reads both, a number or a string at a time. */
static bool streams_agree(remote_stream *both)
{
    while (both[0].next.schema) {
        bool is_list = find(&both[0], DN_LIST);
        find(&both[1], DN_LIST);
        MPI_Count lengths[2] = {0};
        dn_cursor items[2] = {0};
        for (int i = 0; i < 2; i++) {
            const dn_schema *next = both[i].next.schema;
            dunlin_failure *failure = is_list                   ? remote_stream_length(&both[i], &lengths[i])
                                      : next->kind == DN_STRING ? remote_stream_string(&both[i], &items[i])
                                      : dn_take(&both[i].in, next->size, &items[i]) ? advance(&both[i])
                                                                                    : malformed();
            if (failure) {
                dunlin_failure_free(failure);
                return false;
            }
        }
        if (lengths[0] != lengths[1] || items[0].size != items[1].size ||
            (items[0].size > 0 && memcmp(items[0].data, items[1].data, items[0].size) != 0))
            return false;
    }
    return true;
}

bool remote_values_agree(const dn_schema *schema, dn_cursor left, dn_cursor right)
{
    if (left.size != right.size)
        return false;
    if (left.size == 0 || memcmp(left.data, right.data, left.size) == 0)
        return true;
    remote_stream both[2] = {0};
    remote_stream_read(&both[0], schema, left);
    remote_stream_read(&both[1], schema, right);
    bool agree = streams_agree(both);
    remote_stream_free(&both[0]);
    remote_stream_free(&both[1]);
    return agree;
}
