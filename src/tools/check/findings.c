/* tools/check/findings.c: putting a finding into words. */
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "boot/boot.h"
#include "tools/check/parts.h"

/* It is written in one piece, so that the findings of several ranks do not mix. */
static _Thread_local char *text;

size_t dn_use_fill(dn_use *use, const dn_caller *caller, dn_signature data)
{
    use->data = data;
    use->rank = dn_boot.rank;
    memcpy(&use->origin, &caller->origin, caller->used);
    return offsetof(dn_use, origin) + caller->used;
}

dn_use dn_use_from(const void *bytes, size_t size)
{
    dn_use use = {0};
    memcpy(&use, bytes, dn_min(size, sizeof use - 1));
    use.origin.function[sizeof use.origin.function - 1] = '\0';
    return use;
}

static void append_list(const char *format, va_list arguments)
{
    char *more = NULL, *before = text;
    if (vasprintf(&more, format, arguments) < 0 || asprintf(&text, "%s%s", before ? before : "", more) < 0)
        dn_fatal("no memory to describe a finding");
    free(before);
    free(more);
}

static DN_PRINTF(1, 2) void append(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    append_list(format, arguments);
    va_end(arguments);
}

void dn_finding_start(const char *severity, const char *format, ...)
{
    va_list arguments;
    append("Dunlin: check: %s: ", severity);
    va_start(arguments, format);
    append_list(format, arguments);
    va_end(arguments);
    append("\n");
}

static void append_data(dn_signature data)
{
    const dn_type *basic =
        data.basic < DN_HANDLE_PREDEFINED_LIMIT ? dn_handle_find(data.basic, DN_KIND_TYPE) : NULL;
    if (basic && basic->size > 0)
        append(" %" PRId64 " %s", data.bytes / basic->size, basic->name);
    else if (data.bytes > 0)
        append(" %" PRId64 " bytes of mixed types", data.bytes);
    else if (data.power)
        append(" nothing");
}

void dn_finding_add(const dn_use *use, const char *verb)
{
    dn_location location;
    dn_sites_locate(1, &use->origin.site, &location);
    append("  rank %" PRId64 " %s", use->rank, verb);
    append_data(use->data);
    append(" in %s at %s\n", use->origin.function, location.text);
}

void dn_finding_add_own(const dn_caller *caller, const dn_buffer *data, const char *verb)
{
    static const dn_caller unknown = {.used = offsetof(dn_origin, site), .origin.function = "a call"};
    dn_use use = {0};
    dn_use_fill(&use, caller ? caller : &unknown,
                data ? dn_signature_of(data->type, (dn_count)dn_buffer_size(data)) : (dn_signature){0});
    dn_finding_add(&use, verb);
}

void dn_finding_print(void)
{
    dprintf(STDERR_FILENO, "%s", text);
    free(text);
    text = NULL;
}

void dn_finding_end_job(void)
{
    dn_finding_print();
    dn_boot_abort(EXIT_FAILURE);
}
