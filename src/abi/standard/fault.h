/* Refusing a call for one of its arguments. Each function here raises the error and gives the code to return.
 */
#pragma once

#include <stdint.h>

#include "object/scope.h"

typedef enum {
    NULL_POINTER,
    NULL_REQUEST,
    NEGATIVE,
    NEGATIVE_COUNT,
    NEGATIVE_TAG,
    TOO_MANY_BYTES,
    NO_ROOM,
    NOT_A_PEER,
    NOT_A_ROOT,
    NOT_INTRA,
    NOT_INTER,
    NOT_COMMITTED,
    BAD_ADDRESS,
    BAD_BLOCK_TYPE,
    BAD_COMM,
    BAD_ERRHANDLER,
    BAD_FILE,
    BAD_GROUP,
    BAD_INFO,
    BAD_MESSAGE,
    BAD_OP,
    BAD_REQUEST,
    BAD_SESSION,
    BAD_TYPE,
    BAD_WINDOW,
} fault;

#define REJECTION __attribute__((cold, noinline, visibility("hidden")))

REJECTION int reject(dn_scope *scope, const char *function, const char *argument, intptr_t value,
                     fault fault);
REJECTION int reject_element(dn_scope *scope, const char *function, const char *array, intptr_t value,
                             fault fault, long long index);

/* For a call made while neither MPI_Init nor a session is in force. */
REJECTION int reject_inactive(const char *function);
