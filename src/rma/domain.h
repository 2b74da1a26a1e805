/* rma/domain.h: the ranks of a window whose memory this process reaches by itself.
 *
 * In an allocated or shared window, a domain is the ranks of one node. They share a file that holds their
 * lock words and then their parts. In other windows, each rank is a domain of its own. Domains are numbered
 * from 0, and the first member of each is its leader. */
#pragma once

#include "comm/share.h"
#include "rma/lock_words.h"

typedef struct {
    dn_group *members;
    dn_domain_words *words;
    int number, count; /* of this domain, and of all the window's */

    dn_shared memory; /* the words; and the parts too, unless `file` is open */
    int file;         /* -1, or the descriptor through which each part is mapped at its first use */
    size_t alignment;
    bool is_contiguous;
} dn_domain;

struct dn_window;
struct dn_target;

/* For a created or dynamic window. */
void dn_domain_open_alone(struct dn_window *window);

/* For an allocated or shared one. It is collective, but may fail on some ranks only. Every part starts at a
 * multiple of `alignment`, or with `contiguous` only the first. Otherwise an empty part has no address. */
int dn_domain_open_shared(struct dn_window *window, dn_count unit, size_t alignment, bool contiguous);

/* Accepts one that was never opened, if its `file` is -1. */
void dn_domain_close(dn_domain *domain);

/* Gives a member of a shared domain its base, size and unit. */
int dn_domain_map(const dn_domain *domain, struct dn_target *target);

/* From a rank of the window to its domain's number, and from a number to the leader's rank. */
int dn_domain_of(const struct dn_window *window, int rank);
int dn_domain_leader(const struct dn_window *window, int number);
