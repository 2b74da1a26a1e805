#include "signature.h"

#include "stream.h"

#include <stdlib.h>

static char *trim(char *text)
{
    for (char *end = text + strlen(text); end > text && end[-1] == ' ';)
        *--end = '\0';
    return text + strspn(text, " ");
}

static dunlin_kind take_kind(char **text)
{
    static const char *const kinds[] = {[DUNLIN_GATHER] = "gather ",
                                        [DUNLIN_REDUCE] = "reduce ",
                                        [DUNLIN_SCAN] = "scan ",
                                        [DUNLIN_ARRAY] = "array "};
    for (dunlin_kind kind = DUNLIN_GATHER; kind <= DUNLIN_ARRAY; kind++)
        if (strncmp(*text, kinds[kind], strlen(kinds[kind])) == 0) {
            *text += strlen(kinds[kind]);
            return kind;
        }
    return DUNLIN_ANY_KIND;
}

static dunlin_failure *parse_parameter(char *text, dunlin_parameter *declared, dn_schema **schema)
{
    *declared = (dunlin_parameter){.kind = take_kind(&text), .count = 1, .order = DUNLIN_COLUMN_MAJOR};
    char *brace = strrchr(text, '}'), *as = strstr(brace ? brace : text, " as ");
    if (as) {
        *as = '\0';
        declared->encoding = trim(as + strlen(" as "));
    }
    dn_bytes canonical = {0};
    dunlin_failure *failure = dn_schema_parse(text, &canonical, schema);
    dn_bytes_free(&canonical);
    declared->schema = text;
    if (failure || (*schema)->is_fixed)
        return failure;
    if (declared->kind == DUNLIN_ARRAY)
        return dn_failure(DUNLIN_MISUSE, "has an array of %s, which varies in size", text);

    declared->count = DUNLIN_VARYING;
    if ((*schema)->kind == DN_STRING) {
        declared->type = MPI_CHAR;
        declared->schema = NULL;
    } else if (remote_is_bare(*schema)) {
        *strrchr(text, '[') = '\0';
    } else {
        declared->type = MPI_BYTE;
    }
    return NULL;
}

/* The comma or parenthesis that ends a parameter, or the end of the text. */
static char *end_of_parameter(char *text)
{
    for (int depth = 0; *text && *text != ')' && (*text != ',' || depth > 0); text++)
        depth += (*text == '{' || *text == '[') - (*text == '}' || *text == ']');
    return text;
}

/* From after the opening parenthesis to after the closing one. */
static dunlin_failure *parse_parameters(char **text, remote_parameters *list)
{
    size_t most = 1;
    for (const char *comma = *text; (comma = strchr(comma, ',')); comma++)
        most++;
    list->declared = dn_allocate(most, sizeof *list->declared);
    list->schemas = dn_allocate(most, sizeof(dn_schema *));

    for (bool is_last = false; !is_last;) {
        char *end = end_of_parameter(*text);
        if (!*end)
            return dn_failure(DUNLIN_MISUSE, "lacks a closing parenthesis");
        is_last = *end == ')';
        *end = '\0';
        char *parameter = trim(*text);
        *text = end + 1;
        if (is_last && list->count == 0 && !*parameter)
            break;
        dunlin_failure *failure =
            parse_parameter(parameter, &list->declared[list->count], &list->schemas[list->count]);
        list->count++;
        if (failure)
            return failure;
    }
    return NULL;
}

static dunlin_failure *parse(remote_signature *self)
{
    char *rest = self->text, *name = strsep(&rest, "("), *dot = strrchr(name, '.');
    if (!rest || !dot)
        return dn_failure(DUNLIN_MISUSE, "does not start as \"service.method(\"");
    *dot = '\0';
    self->service = trim(name);
    self->method = trim(dot + 1);
    dunlin_failure *failure = parse_parameters(&rest, &self->arguments);
    if (failure || !*trim(rest))
        return failure;
    if (strcmp(trim(strsep(&rest, "(")), "->") != 0 || !rest)
        return dn_failure(DUNLIN_MISUSE, "needs \"-> (\" before its results");
    failure = parse_parameters(&rest, &self->results);
    return failure || !*trim(rest) ? failure : dn_failure(DUNLIN_MISUSE, "goes on after its results");
}

dunlin_failure *remote_signature_parse(remote_signature *self, const char *text)
{
    size_t size = strlen(text) + 1;
    *self = (remote_signature){.text = memcpy(dn_allocate(size, 1), text, size)};
    dunlin_failure *fault = parse(self);
    if (!fault)
        return NULL;
    dunlin_failure *failure = dn_failure(DUNLIN_MISUSE, "the signature \"%s\" %s", text, fault->message);
    dunlin_failure_free(fault);
    return failure;
}

static void free_parameters(remote_parameters *list)
{
    for (int i = 0; i < list->count; i++)
        dn_schema_free(list->schemas[i]);
    free(list->schemas);
    free(list->declared);
}

void remote_signature_free(remote_signature *self)
{
    free_parameters(&self->arguments);
    free_parameters(&self->results);
    free(self->text);
    *self = (remote_signature){0};
}

dunlin_method remote_signature_method(const remote_signature *self)
{
    return (dunlin_method){self->method, self->arguments.count, self->arguments.declared, self->results.count,
                           self->results.declared};
}
