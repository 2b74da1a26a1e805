/* call/header.h: the messages of protocol 1, and their parser. It takes plain bytes, trusts none of them, and
 * never calls MPI.
 *
 * In each call every client sends one header to server 0, the hub. The hub passes the bundle of all of them
 * to the other servers. Each server answers with a header, and the hub sends that bundle to the clients:
 *
 *     clients --headers--> hub --bundle--> servers --headers--> hub --bundle--> clients
 *
 * A header holds what is the same for all receivers. What a sender has for one receiver alone is a payload,
 * which goes straight there unless it is so small that the header encloses it. Payloads are listed apart from
 * the values, so that a receiver can take them off the network even when the call has failed.
 *
 *     bundle  = header                                           if there is one sender
 *             | { word64 size, header }                          one for each sender, in rank order
 *     header  = word32 (flags + 256 * method), body
 *     body    = nothing                                          if DN_STOP
 *             | { failure }                                      if DN_FAILED
 *             | { value }                                        without DN_PAYLOADS
 *             | { number scattered, value }, { payload }, word64 size of the values
 *     payload  = number receiver, number size, [ bytes ]          receivers ascend; bytes if DN_ENCLOSED
 *     value   = bytes                                            of fixed size
 *             | number elements, bytes                           of varying size
 *             | number first, number elements, number total      of an array
 *
 * A scattered value, and the elements of an array, lie in the payloads instead, in the order of the
 * parameters. */
#pragma once

#include "failure.h"

enum {
    DN_STOP = 1,      /* the client makes no more calls */
    DN_FAILED = 2,    /* no values, and the reasons; none if another header gives them */
    DN_WAITS = 4,     /* the client wants an answer */
    DN_BLOCKED = 8,   /* and it does nothing else until that has come */
    DN_PAYLOADS = 16, /* values may be scattered */
    DN_ENCLOSED = 32,
    DN_SKIP = 64,      /* set by the hub: this call reports earlier failures instead of running */
    DN_MALFORMED = 128 /* set by the parser */
};

enum { DN_HEAD_SIZE = 4, DN_SIZE_WIDTH = 8, DN_NO_METHOD = 0xffffff };

/* A header or bundle up to this size is one message. */
enum { DN_MOST_SHORT = 8192 };

/* No value, payload or array is larger, so sums of sizes cannot overflow. */
#define DN_MOST_BYTES ((uint64_t)1 << 52)

/* The receiver of a bundle, and the sizes of the two groups. */
typedef struct {
    int senders, receivers, rank;
} dn_address;

typedef struct {
    unsigned flags;
    uint32_t method;   /* the index in the catalogue */
    dn_cursor body;    /* the values or the failures */
    dn_cursor payload; /* this receiver's; one that travels alone has only its size until it is fetched */
    dn_cursor piece;   /* the packed elements of the value taken last */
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

/* What the parser must know of a parameter. */
typedef struct {
    bool is_array;
    size_t element_size; /* packed; never 0 */
    size_t value_size;   /* 0 if it varies */
} dn_shape;

/* The part of a distributed array that one rank has. */
typedef struct {
    MPI_Count first, count, total;
} dn_array_block;

/* The elements of a sender's block that belong to this receiver. */
dn_array_block dn_block_share(dn_array_block block, int receiver, int receivers);

/* Moves each header's `piece` to its next value. For an array it also gives the receiver's block. */
dunlin_failure *dn_bundle_take_value(dn_header *headers, const dn_address *address, const dn_shape *shape,
                                     dn_array_block *block);

/* Checks that nothing is left in the headers once all their values are taken. */
dunlin_failure *dn_bundle_check_end(const dn_header *headers, int senders);
