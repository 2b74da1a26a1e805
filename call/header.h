/* call/header.h: the messages of protocol 2, and their parser. It takes plain bytes, trusts none of them, and
 * never calls MPI.
 *
 * In each call every client sends one header to server 0, the hub. The hub passes the bundle of all of them
 * to the other servers. Each server answers with a header, and the hub sends that bundle to the clients:
 *
 *     clients --headers--> hub --bundle--> servers --headers--> hub --bundle--> clients
 *
 * A header holds the small values. A large one, and each piece of an array, is a payload: a message of bare
 * elements that goes straight to its receiver. Payloads are listed apart from the values, so that a receiver
 * can take them off the network even when the call has failed.
 *
 *     bundle   = header                                      if there is one sender
 *              | { word64 size, header }                     one for each sender, in rank order
 *     header   = word32 (flags + 256 * method), body
 *     body     = number notices, { failure }                 if DN_STOP; failures only with DN_FAILED
 *              | { failure }                                 if DN_FAILED
 *              | { value }                                   without DN_PAYLOADS
 *              | { entry }, { payloads }, parts, word64 size of the entries, word64 size of the payloads
 *     entry    = number 0, value                             one for all receivers
 *              | number 1, { value }                         one for each
 *              | number 2                                    in payloads; an array has no entry
 *     value    = bytes                                       of fixed size
 *              | number elements, bytes                      of varying size
 *     payloads = number slot, number first, number count     one for each of these receivers; none is empty
 *
 * Slot 0 is for planning (directory.h), and slot i + 1 for parameter i. A client's parts are its claims
 * (claim.h). A server's are those of its arrays if they have just been planned, and otherwise nothing.
 *
 * A client that cannot plan by itself first sends a question: a header with DN_PLANS, and no values. It gets
 * a bundle like any other, and then sends the call. The hub holds the other clients' headers meanwhile.
 *
 * Two messages go straight to each rank of the other group, and a DN_STOP says how many each has been sent.
 * Calls count from 1.
 *
 *     notice   = number call, number cause                   a client has given the call up (notices.h)
 *     alarm    = word64 0, number call, number patience, failure      in place of a bundle (fellows.h) */
#pragma once

#include "part.h"

enum {
    DN_STOP = 1,        /* the client makes no more calls, or the server answers one that has said so */
    DN_FAILED = 2,      /* no values, and the reasons; none if another header gives them */
    DN_WAITS = 4,       /* the client wants an answer */
    DN_BLOCKED = 8,     /* and it does nothing else until that has come */
    DN_PAYLOADS = 16,   /* the long form of the body */
    DN_PLANS = 32,      /* from a client, a question; from a server, that clients must ask anew */
    DN_SKIP = 64,       /* set by the hub: this call does not run */
    DN_MALFORMED = 128, /* set by the parser */
};

enum { DN_HEAD_SIZE = 4, DN_SIZE_WIDTH = 8, DN_NO_METHOD = 0xffffff };
enum { DN_FOR_ALL, DN_FOR_EACH, DN_IN_PAYLOADS };
enum { DN_PLANNING_SLOT = 0, DN_NO_SLOT = -1 };

/* A header or bundle up to this size is one message. */
enum { DN_MOST_SHORT = 8192 };

/* The receiver of a bundle, and the sizes of the two groups. */
typedef struct {
    int senders, receivers, rank;
} dn_address;

typedef struct {
    unsigned flags;
    uint32_t method; /* the index in the catalogue */
    dn_cursor whole;
    dn_cursor body; /* the values or the failures that are still to be read */
    dn_cursor parts;
    uint64_t notices;
    int slot;           /* of this receiver's next payload */
    dn_cursor payloads; /* the list of those after it */
    dn_cursor piece;    /* the packed elements of the value taken last; no data if they are a payload */
    MPI_Count count;    /* of those elements */
} dn_header;

DN_INLINE size_t dn_first_header_offset(int senders)
{
    return senders > 1 ? DN_SIZE_WIDTH : 0;
}

DN_INLINE uint32_t dn_head(unsigned flags, uint32_t method)
{
    return flags | method << 8;
}

DN_INLINE void dn_head_write(dn_bytes *bytes, uint32_t head)
{
    dn_word_store(dn_bytes_extend(bytes, DN_HEAD_SIZE), head, DN_HEAD_SIZE);
}

/* Fills one header for each sender, and gives the union of their flags. The headers point into the bundle. */
unsigned dn_bundle_parse(dn_cursor bundle, const dn_address *address, dn_header *headers);

/* The failures in the headers of these senders, with one more for each header that cannot be read. */
dunlin_failure *dn_bundle_failures(const dn_header *headers, int senders, dunlin_side side);

/* Moves `slot` on to this receiver's next payload. */
void dn_header_pass_payload(dn_header *header, const dn_address *address);

/* What the parser must know of a parameter. */
typedef struct {
    bool is_array;
    size_t element_size; /* packed; never 0 */
    size_t value_size;   /* 0 if it varies */
    MPI_Count count;     /* of elements in a value, or DUNLIN_VARYING */
} dn_shape;

/* Moves `piece` to this receiver's next value, which is no array. False if there is none of this shape. */
bool dn_header_take_value(dn_header *header, const dn_address *address, const dn_shape *shape);

dunlin_failure *dn_values_malformed(int sender);

typedef struct {
    uint64_t call;
    uint64_t patience; /* in seconds */
    dunlin_failure *failure;
} dn_alarm;

/* It is a short message, for which the failure may be cut. */
void dn_alarm_write(dn_bytes *bytes, const dn_alarm *alarm);

/* False if these bytes are no alarm. Otherwise the caller frees the failure. */
bool dn_alarm_read(dn_cursor bytes, dn_alarm *alarm);
