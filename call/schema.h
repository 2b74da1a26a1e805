/* call/schema.h: types in words that all languages share, and their values as C structs and as bytes.
 * docs/calls.md gives both forms. Nothing here calls MPI.
 *
 *     schema = ( number's name | "string" | "{" field { "," field } "}" ) { "[" length "]" | "[" { "," } "]"
 * } field  = name ":" schema */
#pragma once

#include "failure.h"

/* Each record, suffix and dimension is a level. This bounds the recursion over a value. */
enum { DN_MOST_LEVELS = 64 };

typedef enum { DN_NUMBER, DN_STRING, DN_RECORD, DN_TUPLE, DN_LIST } dn_schema_kind;

typedef struct dn_schema {
    dn_schema_kind kind;
    bool is_fixed;          /* so that its bytes are its C form */
    size_t size, alignment; /* in C */
    size_t least_bytes;     /* of its encoding; never 0 */
    size_t length;          /* the items of a tuple, or the dimensions of a list */
    struct dn_schema *item; /* or a record's first field */
    struct dn_schema *next; /* field of the same record */
    size_t offset;          /* of a field */
    const char *name;       /* of a number */
} dn_schema;

/* Adds the text by which the sides compare it. A failure's message goes on from "argument 2 ". */
dunlin_failure *dn_schema_parse(const char *text, dn_bytes *canonical, dn_schema **schema);
void dn_schema_free(dn_schema *schema);

/* Adds a value's bytes. Gives what is wrong with the value, or NULL. */
const char *dn_schema_encode(const dn_schema *schema, const void *value, dn_bytes *bytes);

/* Memory for what decoded values point to. With no `start` it only counts. */
typedef struct {
    uint8_t *start;
    size_t used;
} dn_arena;

/* Reads one value from all these bytes, which it does not trust. `value` is NULL if the arena only counts. */
dunlin_failure *dn_schema_decode(const dn_schema *schema, dn_cursor bytes, void *value, dn_arena *arena);
