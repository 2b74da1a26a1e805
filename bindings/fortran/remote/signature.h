/* A method's declaration, read from text.
 *
 *     signature  = service "." method parameters [ "->" parameters ]
 *     parameters = "(" [ parameter { "," parameter } ] ")"
 *     parameter  = [ "gather" | "reduce" | "scan" | "array" ] schema [ "as" encoding ] */
#pragma once

#include "schema.h"

typedef struct {
    int count;
    dunlin_parameter *declared;
    dn_schema **schemas; /* of a whole value, or of an array's element */
} remote_parameters;

typedef struct {
    char *text; /* holds all the strings */
    const char *service, *method;
    remote_parameters arguments, results;
} remote_signature;

/* Free it in either case. */
dunlin_failure *remote_signature_parse(remote_signature *self, const char *text);
void remote_signature_free(remote_signature *self);

dunlin_method remote_signature_method(const remote_signature *self);
