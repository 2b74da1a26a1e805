/* rma/domain.h: the ranks of a window with which this process shares memory.
 *
 * A domain is the ranks of one node. They share a file that holds their lock words, and in an allocated or
 * shared window their parts too. Other windows can do without that file: if it cannot be had, each rank is a
 * domain of its own. Domains are numbered from 0, and the first member of each is its leader. */
#pragma once

#include "comm/mapping_cache.h"
#include "rma/lock_words.h"

typedef struct {
    dn_group *members;
    dn_domain_words *words;
    int number, count; /* of this domain, and of all the window's */

    dn_shared memory;       /* the words; and the parts too, unless `file` is open */
    int file;               /* -1, or the descriptor through which each part is mapped at its first use */
    dn_mapping_shape shape; /* of the file */
    bool has_parts, is_contiguous;
} dn_domain;

struct dn_window;
struct dn_target;

/* How the parts lie in the file, if they do. Every part starts at a multiple of `alignment`, or with
 * `is_contiguous` only the first. Otherwise an empty part has no address. */
typedef struct {
    bool has_parts, is_contiguous;
    size_t alignment;
} dn_domain_layout;

/* It is collective, but may fail on some ranks only. The caller then sets the rest of its own part in its
 * words, which the others may read after the next collective. */
int dn_domain_open(struct dn_window *window, dn_domain_layout layout);

/* Makes this rank a domain of its own, without parts. */
void dn_domain_open_alone(struct dn_window *window);

/* Accepts one that was never opened, if its `file` is -1. */
void dn_domain_close(dn_domain *domain);

/* Gives a member its base, in a domain that has the parts. */
int dn_domain_map(const dn_domain *domain, struct dn_target *target);

/* From a rank of the window to its domain's number, and from a number to the leader's rank. */
int dn_domain_of(const struct dn_window *window, int rank);
int dn_domain_leader(const struct dn_window *window, int number);
