#include "variable.h"

typedef struct {
    const char *name;
    int type;
    MPI_Datatype datatype;
} number;

/* Fortran has no unsigned integers, so those of the same width stand in. */
static const number numbers[] = {{"float64", FORTRAN_REAL, MPI_DOUBLE},
                                 {"int32", FORTRAN_INTEGER, MPI_INT32_T},
                                 {"int64", FORTRAN_INTEGER, MPI_INT64_T},
                                 {"float32", FORTRAN_REAL, MPI_FLOAT},
                                 {"bool", FORTRAN_LOGICAL, MPI_C_BOOL},
                                 {"byte", FORTRAN_INTEGER, MPI_INT8_T},
                                 {"int16", FORTRAN_INTEGER, MPI_INT16_T},
                                 {"uint16", FORTRAN_INTEGER, MPI_UINT16_T},
                                 {"uint32", FORTRAN_INTEGER, MPI_UINT32_T},
                                 {"uint64", FORTRAN_INTEGER, MPI_UINT64_T},
                                 {"complex64", FORTRAN_COMPLEX, MPI_C_FLOAT_COMPLEX},
                                 {"complex128", FORTRAN_COMPLEX, MPI_C_DOUBLE_COMPLEX},
                                 {NULL, 0, MPI_DATATYPE_NULL}};

static const number *number_of(const dn_schema *element)
{
    const number *found = numbers;
    while (found->name && (element->kind != DN_NUMBER || strcmp(found->name, element->name) != 0))
        found++;
    return found;
}

MPI_Datatype remote_datatype_of(const dn_schema *element)
{
    return number_of(element)->datatype;
}

/* Fortran calls it. It has no bind(C), since gfortran before 12 gets ISO_Fortran_binding.h's descriptor
 * wrong. */
void remote_describe_(const fortran_array *array, remote_variable *self)
{
    /* The elements lie further apart than their size when they are components of a derived type. */
    ptrdiff_t span =
        array->span > (ptrdiff_t)array->element_size ? array->span : (ptrdiff_t)array->element_size;

    self->base = array->base;
    self->size = array->element_size;
    self->type = (unsigned char)array->type;
    self->rank = (unsigned char)array->rank;
    self->is_sliced = false;
    bool is_empty = false;
    for (int d = 0; d < self->rank; d++) {
        ptrdiff_t extent = array->dimensions[d].upper_bound - array->dimensions[d].lower_bound + 1;
        self->extents[d] = extent > 0 ? extent : 0;
        self->strides[d] = array->dimensions[d].stride * span;
        is_empty |= extent <= 0;
    }
    if (!self->base && !is_empty)
        self->type = REMOTE_UNALLOCATED;
}

bool remote_variable_holds(const remote_variable *self, const dn_schema *element)
{
    if (self->type == FORTRAN_CHARACTER)
        return element->kind == DN_STRING;
    if (self->type == FORTRAN_DERIVED)
        return element->is_fixed && element->kind != DN_NUMBER && element->size == self->size;
    return element->kind == DN_NUMBER && number_of(element)->type == self->type &&
           (element->size == self->size || self->type == FORTRAN_LOGICAL);
}

bool remote_variable_is(const remote_variable *self, const dn_schema *element)
{
    return element->is_fixed && element->size == self->size && remote_variable_holds(self, element);
}

static void print_schema(dn_bytes *text, const dn_schema *schema)
{
    if (schema->kind == DN_NUMBER) {
        dn_bytes_print(text, "%s", schema->name);
    } else if (schema->kind == DN_STRING) {
        dn_bytes_print(text, "string");
    } else if (schema->kind == DN_RECORD) {
        for (const dn_schema *field = schema->item; field; field = field->next) {
            dn_bytes_print(text, "%s", field == schema->item ? "{" : ", ");
            print_schema(text, field);
        }
        dn_bytes_print(text, "}");
    } else {
        print_schema(text, schema->item);
        if (schema->kind == DN_TUPLE)
            dn_bytes_print(text, "[%zu]", schema->length);
        for (size_t d = 0; schema->kind == DN_LIST && d < schema->length; d++)
            dn_bytes_print(text, "[]");
    }
}

static dunlin_failure *failure_of(dunlin_cause cause, dn_bytes *text)
{
    dunlin_failure *failure = dn_failure(cause, "%s", (const char *)text->data);
    dn_bytes_free(text);
    return failure;
}

dunlin_failure *remote_wrong_type(const remote_variable *self, const dn_schema *expected)
{
    static const char *const names[] = {"",        "integer",        "logical",  "real",
                                        "complex", "a derived type", "character"};
    if (self->type == REMOTE_UNALLOCATED)
        return dn_failure(DUNLIN_MISUSE, "the variable is not allocated");
    dn_bytes text = {0};
    dn_bytes_print(&text, "the signature has ");
    print_schema(&text, expected);
    dn_bytes_print(&text, ", but the variable is %s of %zu bytes and rank %d",
                   self->type <= FORTRAN_CHARACTER ? names[self->type] : "polymorphic", self->size,
                   self->rank);
    return failure_of(DUNLIN_MISUSE, &text);
}

static void print_extents(dn_bytes *text, int rank, const MPI_Count *extents)
{
    for (int d = 0; d < rank; d++)
        dn_bytes_print(text, "%s%lld", d > 0 ? ", " : "", (long long)extents[d]);
}

dunlin_failure *remote_check_extents(const remote_variable *self, int rank, const MPI_Count *extents)
{
    if (self->rank == rank && memcmp(self->extents, extents, (size_t)rank * sizeof *extents) == 0)
        return NULL;
    dn_bytes text = {0};
    dn_bytes_print(&text, "the part has shape [");
    print_extents(&text, rank, extents);
    dn_bytes_print(&text, "], but the variable has [");
    print_extents(&text, self->rank, self->extents);
    dn_bytes_print(&text, "]");
    return failure_of(DUNLIN_WRONG_LENGTH, &text);
}

/* They take only numbers, but for `cells%mass` gfortran describes all of `cells`, and not where `mass` is. */
dunlin_failure *remote_check_target(const remote_variable *self)
{
    if (self->type != FORTRAN_DERIVED)
        return NULL;
    return dn_failure(DUNLIN_MISUSE, "a component of an array, such as a(:)%%b, needs put or get");
}

bool remote_variable_steps(const remote_variable *self, MPI_Count *steps)
{
    for (int d = 0; d < self->rank; d++) {
        if (self->strides[d] % (MPI_Count)self->size != 0)
            return false;
        steps[d] = self->strides[d] / (MPI_Count)self->size;
    }
    return true;
}

void remote_copy_row(char *to, MPI_Count to_stride, const char *from, MPI_Count from_stride, size_t size,
                     MPI_Count count)
{
    if (to_stride == (MPI_Count)size && from_stride == (MPI_Count)size)
        dn_copy(to, from, (size_t)count * size);
    else
        for (MPI_Count i = 0; i < count; i++)
            dn_copy(to + i * to_stride, from + i * from_stride, size);
}

/* Copies the dimensions up to `last`, and gives the end of their packed form. */
static char *copy(const remote_variable *self, char *base, int last, char *packed, bool packs)
{
    MPI_Count count = self->extents[last], stride = self->strides[last], size = (MPI_Count)self->size;
    if (last > 0) {
        for (MPI_Count i = 0; i < count; i++)
            packed = copy(self, base + i * stride, last - 1, packed, packs);
        return packed;
    }
    if (packs)
        remote_copy_row(packed, size, base, stride, self->size, count);
    else
        remote_copy_row(base, stride, packed, size, self->size, count);
    return packed + count * size;
}

void remote_variable_pack(const remote_variable *self, void *packed)
{
    copy(self, self->base, self->rank - 1, packed, true);
}

void remote_variable_unpack(const remote_variable *self, const void *packed)
{
    copy(self, self->base, self->rank - 1, (char *)packed, false);
}
