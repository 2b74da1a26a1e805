/* call/letter.h: the messages of protocol 1, and their parser. It takes plain bytes, trusts none of them, and
 * never calls MPI.
 *
 * In each call every client sends one letter to server 0, the hub. The hub passes the bundle of all of them
 * to the other servers. Each server answers with a letter, and the hub sends that bundle to the clients:
 *
 *     clients --letters--> hub --bundle--> servers --letters--> hub --bundle--> clients
 *
 * A letter holds what is the same for all receivers. What a sender has for one receiver alone is a parcel,
 * which goes straight there unless it is so small that the letter encloses it. Parcels are listed apart from
 * the values, so that a receiver can take them off the network even when the call has failed.
 *
 *     bundle  = letter                                           if there is one sender
 *             | { word64 size, letter }                          one for each sender, in rank order
 *     letter  = word32 (flags + 256 * method), body
 *     body    = nothing                                          if DN_STOP
 *             | { failure }                                      if DN_FAILED
 *             | { value }                                        without DN_PARCELS
 *             | { number scattered, value }, { parcel }, word64 size of the values
 *     parcel  = number receiver, number size, [ bytes ]          receivers ascend; bytes if DN_ENCLOSED
 *     value   = bytes                                            of fixed size
 *             | number elements, bytes                           of varying size
 *             | number first, number elements, number total      of an array
 *
 * A scattered value, and the elements of an array, lie in the parcels instead, in the order of the
 * parameters. */
#pragma once

#include "failure.h"

enum {
    DN_STOP = 1,     /* the client makes no more calls */
    DN_FAILED = 2,   /* no values, and the reasons; none if another letter gives them */
    DN_WAITS = 4,    /* the client wants an answer */
    DN_BLOCKED = 8,  /* and it does nothing else until that has come */
    DN_PARCELS = 16, /* values may be scattered */
    DN_ENCLOSED = 32,
    DN_SKIP = 64,      /* set by the hub: this call reports earlier failures instead of running */
    DN_MALFORMED = 128 /* set by the parser */
};

enum { DN_HEAD_SIZE = 4, DN_SIZE_WIDTH = 8, DN_NO_METHOD = 0xffffff };

/* A letter or bundle up to this size is one message. */
enum { DN_MOST_SHORT = 8192 };

/* No value, parcel or array is larger, so sums of sizes cannot overflow. */
#define DN_MOST_BYTES ((uint64_t)1 << 52)

/* The receiver of a bundle, and the sizes of the two groups. */
typedef struct {
    int senders, receivers, rank;
} dn_address;

typedef struct {
    unsigned flags;
    uint32_t method;  /* the index in the catalogue */
    dn_cursor body;   /* the values or the failures */
    dn_cursor parcel; /* this receiver's; one that travels alone has only its size until it is fetched */
    dn_cursor piece;  /* the packed elements of the value taken last */
} dn_letter;

DN_INLINE size_t dn_first_letter_offset(int senders)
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

/* Fills one letter for each sender, and gives the union of their flags. The letters point into the bundle. */
unsigned dn_bundle_parse(dn_cursor bundle, const dn_address *address, dn_letter *letters);

/* The failures in the letters of these senders, with one more for each letter that cannot be read. */
dunlin_failure *dn_bundle_failures(const dn_letter *letters, int senders, dunlin_side side);

/* What the parser must know of a parameter. */
typedef struct {
    bool is_array;
    size_t element_size; /* packed; never 0 */
    size_t value_size;   /* 0 if it varies */
} dn_shape;

/* The part of a distributed array that one rank has. */
typedef struct {
    MPI_Count first, count, total;
} dn_block;

/* The elements of a sender's block that belong to this receiver. */
dn_block dn_block_share(dn_block block, int receiver, int receivers);

/* Moves each letter's `piece` to its next value. For an array it also gives the receiver's block. */
dunlin_failure *dn_bundle_take_value(dn_letter *letters, const dn_address *address, const dn_shape *shape,
                                     dn_block *block);

/* Checks that nothing is left in the letters once all their values are taken. */
dunlin_failure *dn_bundle_check_end(const dn_letter *letters, int senders);
