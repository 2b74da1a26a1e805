/* datatype/rebuild.c: writes a type's recipes out, and builds types from them.
 *
 * A description is a series of 64-bit words. It has one record for each distinct type, after the records of
 * those that it is built of: a header, the recipe's numbers, and for each of its types a record's index.
 * A named type's one number is its handle. */
#include "datatype/rebuild.h"

#include "base/error.h"
#include "base/handle.h"
#include "base/memory.h"
#include "datatype/build.h"
#include "datatype/unnamed.h"

#include <search.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    int32_t combiner, counts_padding;
    dn_count number_count, type_count;
} header;

typedef struct {
    const dn_type *type;
    dn_count index;
} written;

typedef struct {
    FILE *stream;
    void *tree; /* of `written` */
    dn_count records;
} writer;

static int compare_written(const void *a, const void *b)
{
    uintptr_t first = (uintptr_t)((const written *)a)->type, second = (uintptr_t)((const written *)b)->type;
    return (first > second) - (first < second);
}

static const written *find_written(const writer *writer, const dn_type *type)
{
    written *const *node = tfind(&(written){.type = type}, &writer->tree, compare_written);
    return node ? *node : NULL;
}

/* False when memory runs out. */
static bool write_record(writer *writer, const dn_type *type)
{
    const dn_recipe *recipe = &type->recipe;
    bool named = recipe->combiner == MPI_COMBINER_NAMED;
    header head = {recipe->combiner, recipe->counts_padding, named ? 1 : recipe->number_count,
                   recipe->type_count};
    dn_count handle = named ? (dn_count)type->object.handle : 0;
    fwrite(&head, sizeof head, 1, writer->stream);
    if (head.number_count > 0)
        fwrite(named ? &handle : recipe->numbers, sizeof(dn_count), (size_t)head.number_count,
               writer->stream);
    for (dn_count i = 0; i < recipe->type_count; i++)
        fwrite(&find_written(writer, recipe->types[i])->index, sizeof(dn_count), 1, writer->stream);

    written *entry = malloc(sizeof *entry);
    if (!entry)
        return false;
    *entry = (written){type, writer->records++};
    if (tsearch(entry, &writer->tree, compare_written))
        return !ferror(writer->stream);
    free(entry);
    return false;
}

static bool write_type(writer *writer, const dn_type *type)
{
    typedef struct {
        const dn_type *type;
        dn_count parts_seen;
    } level;
    /* Besides one for each constructor: a pair that has no name, and its part. */
    level *levels = dn_new(level, type->depth + 2);
    levels[0].type = type;
    bool sound = true;
    for (int open = 1; sound && open > 0;) {
        level *top = &levels[open - 1];
        if (top->parts_seen == top->type->recipe.type_count) {
            sound = write_record(writer, top->type);
            open--;
            continue;
        }
        const dn_type *part = top->type->recipe.types[top->parts_seen++];
        if (!find_written(writer, part))
            levels[open++] = (level){part, 0};
    }
    free(levels);
    return sound;
}

int dn_type_serialize(const dn_type *type, void **description, size_t *bytes)
{
    char *words = NULL;
    writer writer = {.stream = open_memstream(&words, bytes)};
    bool done = writer.stream && write_type(&writer, type);
    tdestroy(writer.tree, free);
    if (writer.stream && fclose(writer.stream) == 0 && done) {
        *description = words;
        return MPI_SUCCESS;
    }
    free(words);
    return dn_error(MPI_ERR_NO_MEM, "no memory to describe a datatype");
}

typedef struct {
    const char *next, *end;
    dn_type **types; /* one for each record so far */
    dn_count records;
} reader;

static void read_words(reader *reader, void *to, size_t bytes)
{
    memcpy(to, reader->next, bytes);
    reader->next += bytes;
}

/* Finds or builds the type of a blank's recipe, and uses up the blank. */
static int realize(dn_type *blank, dn_type **type)
{
    const dn_recipe *recipe = &blank->recipe;
    const dn_count *numbers = recipe->numbers;
    int error = MPI_SUCCESS;
    switch (recipe->combiner) {
    case MPI_COMBINER_NAMED:
        *type = dn_type_predefined((MPI_Datatype)numbers[0]);
        break;
    case MPI_COMBINER_F90_INTEGER:
        error = dn_type_f90(recipe->combiner, MPI_UNDEFINED, (int)numbers[0], type);
        break;
    case MPI_COMBINER_F90_REAL:
    case MPI_COMBINER_F90_COMPLEX:
        error = dn_type_f90(recipe->combiner, (int)numbers[0], (int)numbers[1], type);
        break;
    case MPI_COMBINER_VALUE_INDEX:
        if (recipe->types[0]->predefined) {
            error = dn_type_value_index(recipe->types[0], recipe->types[1], type);
        } else { /* In a file, where the parts have become plain bytes. */
            dn_count fields[] = {2, 1, 1, 0, recipe->types[0]->size};
            error = dn_type_build_from(MPI_COMBINER_STRUCT, 5, fields, 2, recipe->types, type);
        }
        break;
    default:
        return dn_type_build(blank, type);
    }
    free(blank);
    return error;
}

static bool has_counts(const dn_recipe *recipe, dn_count numbers, dn_count types)
{
    return recipe->number_count == numbers && recipe->type_count == types;
}

/* Whether a recipe has the arguments that its constructor reads, and no count among them is negative. */
static bool is_whole(const dn_recipe *recipe)
{
    const dn_count *numbers = recipe->numbers;
    int place = recipe->combiner == MPI_COMBINER_DARRAY ? 2 : 0;
    dn_count listed = recipe->number_count > place ? numbers[place] : 0;
    bool fits = listed >= 0 && listed <= recipe->number_count;
    switch (recipe->combiner) {
    case MPI_COMBINER_NAMED:
        return has_counts(recipe, 1, 0) && (uint64_t)listed < DN_HANDLE_PREDEFINED_LIMIT &&
               dn_handle_is_valid((uintptr_t)listed, DN_KIND_TYPE);
    case MPI_COMBINER_F90_INTEGER:
        return has_counts(recipe, 1, 0);
    case MPI_COMBINER_F90_REAL:
    case MPI_COMBINER_F90_COMPLEX:
        return has_counts(recipe, 2, 0);
    case MPI_COMBINER_VALUE_INDEX:
        return has_counts(recipe, 0, 2);
    case MPI_COMBINER_DUP:
        return has_counts(recipe, 0, 1);
    case MPI_COMBINER_RESIZED:
        return has_counts(recipe, 2, 1);
    case MPI_COMBINER_CONTIGUOUS:
        return has_counts(recipe, 1, 1) && listed >= 0;
    case MPI_COMBINER_VECTOR:
    case MPI_COMBINER_HVECTOR:
        return has_counts(recipe, 3, 1) && listed >= 0 && numbers[1] >= 0;
    case MPI_COMBINER_INDEXED_BLOCK:
    case MPI_COMBINER_HINDEXED_BLOCK:
        return fits && has_counts(recipe, 2 + listed, 1) && numbers[1] >= 0;
    case MPI_COMBINER_INDEXED:
    case MPI_COMBINER_HINDEXED:
    case MPI_COMBINER_STRUCT:
        fits =
            fits && has_counts(recipe, 1 + 2 * listed, recipe->combiner == MPI_COMBINER_STRUCT ? listed : 1);
        for (dn_count i = 1; fits && i <= listed; i++)
            fits = numbers[i] >= 0;
        return fits;
    case MPI_COMBINER_SUBARRAY:
        return fits && has_counts(recipe, 2 + 3 * listed, 1);
    case MPI_COMBINER_DARRAY:
        return fits && has_counts(recipe, 4 + 4 * listed, 1);
    default:
        return false;
    }
}

static int malformed(void)
{
    return dn_error(MPI_ERR_TYPE, "the description of a datatype is malformed");
}

/* The description may be another process's, so each count and index in it is checked. */
static int read_recipe(reader *reader, dn_type **blank)
{
    header head;
    if ((size_t)(reader->end - reader->next) < sizeof head)
        return malformed();
    read_words(reader, &head, sizeof head);
    uint64_t words = (size_t)(reader->end - reader->next) / sizeof(dn_count);
    if ((uint64_t)head.number_count > words ||
        (uint64_t)head.type_count > words - (uint64_t)head.number_count)
        return malformed();

    dn_try(dn_type_allocate(head.combiner, head.number_count, head.type_count, blank));
    dn_recipe *recipe = &(*blank)->recipe;
    recipe->counts_padding = head.counts_padding;
    read_words(reader, recipe->numbers, (size_t)head.number_count * sizeof(dn_count));
    bool sound = is_whole(recipe);
    for (dn_count i = 0, index; sound && i < head.type_count; i++) {
        read_words(reader, &index, sizeof index);
        sound = index >= 0 && index < reader->records;
        recipe->types[i] = sound ? reader->types[index] : NULL;
    }
    if (sound)
        return MPI_SUCCESS;
    free(*blank);
    return malformed();
}

static int read_record(reader *reader, dn_size_function *size_of, void *state)
{
    dn_type *blank, *type, *byte = dn_byte_type();
    dn_try(read_recipe(reader, &blank));
    dn_try(realize(blank, &type));
    if (size_of && type->predefined) {
        dn_count size;
        dn_try(size_of(type, state, &size));
        dn_try(dn_type_build_from(MPI_COMBINER_CONTIGUOUS, 1, &size, 1, &byte, &type));
        type->depth = 0; /* it stands for a predefined type, so one that is nested to the limit still fits */
    }
    reader->types[reader->records++] = type;
    return MPI_SUCCESS;
}

static int read_type(const char *description, size_t bytes, dn_size_function *size_of, void *state,
                     dn_type **result)
{
    reader reader = {.next = description,
                     .end = description + bytes,
                     .types = malloc((bytes / sizeof(header) + 1) * sizeof(dn_type *))};
    if (!reader.types)
        return dn_error(MPI_ERR_NO_MEM, "no memory to rebuild a datatype");

    int error;
    do
        error = read_record(&reader, size_of, state);
    while (!error && reader.next < reader.end);
    if (!error) {
        *result = reader.types[--reader.records];
        dn_type_commit(*result);
    }
    while (reader.records > 0)
        dn_type_release(reader.types[--reader.records]);
    free(reader.types);
    return error;
}

int dn_type_deserialize(const void *description, size_t bytes, dn_type **type)
{
    return read_type(description, bytes, NULL, NULL, type);
}

int dn_type_in_file(const dn_type *type, dn_size_function *size_of, void *state, dn_type **result)
{
    void *description;
    size_t bytes;
    dn_try(dn_type_serialize(type, &description, &bytes));
    int error = read_type(description, bytes, size_of, state, result);
    free(description);
    return error;
}
