/* call/failure.c: failures. Each is one allocation that holds its strings. */
#include "failure.h"

#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

enum { MESSAGE_ROOM = 8192 };

static dunlin_failure *make(dunlin_cause cause, dn_failure_origin origin, bool earlier, const char *message)
{
    dn_bytes bytes = {0};
    dn_bytes_extend(&bytes, sizeof(dunlin_failure));
    dn_bytes_add_string(&bytes, origin.method);
    size_t message_at = bytes.size;
    dn_bytes_print(&bytes, "%.*s%c", MESSAGE_ROOM - 1, message, 0);
    size_t text_at = bytes.size;
    if (origin.rank >= 0) {
        dn_bytes_print(&bytes, "%s %d", origin.side == DUNLIN_SERVER ? "server" : "client", origin.rank);
        if (earlier || *origin.method)
            dn_bytes_print(&bytes, " in %s%s%.*s", earlier ? "an earlier call" : "",
                           earlier && *origin.method ? " of " : "", MESSAGE_ROOM, origin.method);
        dn_bytes_print(&bytes, ": ");
    }
    dn_bytes_print(&bytes, "%.*s", MESSAGE_ROOM - 1, message);

    dunlin_failure *failure = (void *)bytes.data;
    const char *strings = (const char *)bytes.data;
    *failure = (dunlin_failure){.cause = cause,
                                .side = origin.side,
                                .rank = origin.rank,
                                .earlier = earlier,
                                .method = strings + sizeof *failure,
                                .message = strings + message_at,
                                .text = strings + text_at};
    return failure;
}

static dunlin_failure *make_formatted(dunlin_cause cause, const char *format, va_list values)
{
    char message[MESSAGE_ROOM] = "";
    vsnprintf(message, sizeof message, format, values);
    return make(cause, (dn_failure_origin){.rank = -1, .method = ""}, false, message);
}

dunlin_failure *dunlin_fail(const char *format, ...)
{
    va_list values;
    va_start(values, format);
    dunlin_failure *failure = make_formatted(DUNLIN_METHOD_FAILED, format, values);
    va_end(values);
    return failure;
}

dunlin_failure *dunlin_fail_with(const char *message)
{
    return dunlin_fail("%s", message ? message : "");
}

dunlin_failure *dn_failure(dunlin_cause cause, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    dunlin_failure *failure = make_formatted(cause, format, values);
    va_end(values);
    return failure;
}

dunlin_failure *dn_failure_from_text(dunlin_cause cause, dn_bytes *text)
{
    dunlin_failure *failure = dn_failure(cause, "%s", (const char *)text->data);
    dn_bytes_free(text);
    return failure;
}

dunlin_failure *dn_failure_given_up(dunlin_cause cause)
{
    return dn_failure(cause, "it gave the call up before the servers began it");
}

dunlin_failure *dn_failure_prefix(dunlin_failure *failure, const char *format, ...)
{
    if (!failure)
        return NULL;
    va_list values;
    va_start(values, format);
    dunlin_failure *words = make_formatted(failure->cause, format, values);
    va_end(values);
    dunlin_failure *whole = dn_failure(failure->cause, "%s%s", words->message, failure->message);
    dunlin_failure_free(words);
    dunlin_failure_free(failure);
    return whole;
}

dunlin_failure *dn_failure_copy(const dunlin_failure *failure, int most)
{
    char method[MESSAGE_ROOM], message[MESSAGE_ROOM];
    snprintf(method, sizeof method, "%.*s", most, failure->method);
    snprintf(message, sizeof message, "%.*s", most, failure->message);
    return make(failure->cause, (dn_failure_origin){failure->side, failure->rank, method}, failure->earlier,
                message);
}

void dunlin_failure_free(dunlin_failure *failure)
{
    for (dunlin_failure *next; failure; failure = next) {
        next = failure->next;
        free(failure);
    }
}

dunlin_failure *dn_failure_at(dn_failure_origin origin, dunlin_failure *list)
{
    dunlin_failure *placed = NULL, **end = &placed;
    for (const dunlin_failure *old = list; old; old = old->next, end = &(*end)->next)
        *end = make(old->rank < 0 ? old->cause : DUNLIN_METHOD_FAILED, origin, false, old->text);
    dunlin_failure_free(list);
    return placed;
}

dunlin_failure *dn_failure_postpone(dunlin_failure *list)
{
    dunlin_failure *postponed = NULL, **end = &postponed;
    for (const dunlin_failure *old = list; old; old = old->next, end = &(*end)->next)
        *end = make(old->cause, (dn_failure_origin){old->side, old->rank, old->method}, true, old->message);
    dunlin_failure_free(list);
    return postponed;
}

dunlin_failure *dn_failure_join(dunlin_failure *list, dunlin_failure *more)
{
    dunlin_failure **end = &list;
    while (*end)
        end = &(*end)->next;
    *end = more;
    return list;
}

void dn_failure_write(dn_bytes *bytes, dunlin_failure *list)
{
    for (const dunlin_failure *failure = list; failure; failure = failure->next) {
        dn_bytes_add_number(bytes, failure->cause);
        dn_bytes_add_number(bytes, failure->side);
        dn_bytes_add_number(bytes, (uint64_t)failure->rank + 1);
        dn_bytes_add_number(bytes, failure->earlier);
        dn_bytes_add_string(bytes, failure->method);
        dn_bytes_add_string(bytes, failure->message);
    }
    dunlin_failure_free(list);
}

static dunlin_failure *read_one(dn_cursor *bytes)
{
    uint64_t cause, side, rank, earlier;
    const char *method, *message;
    if (!dn_take_number(bytes, DUNLIN_STRANDED, &cause) || cause == 0 ||
        !dn_take_number(bytes, DUNLIN_SERVER, &side) || !dn_take_number(bytes, INT_MAX, &rank) ||
        !dn_take_number(bytes, 1, &earlier) || !dn_take_string(bytes, &method) ||
        !dn_take_string(bytes, &message))
        return NULL;
    return make((dunlin_cause)cause, (dn_failure_origin){(dunlin_side)side, (int)rank - 1, method}, earlier,
                message);
}

bool dn_failure_read(dn_cursor bytes, dunlin_failure **list)
{
    *list = NULL;
    for (dunlin_failure **end = list; bytes.size > 0; end = &(*end)->next) {
        if (!(*end = read_one(&bytes))) {
            dunlin_failure_free(*list);
            *list = NULL;
            return false;
        }
    }
    return true;
}
