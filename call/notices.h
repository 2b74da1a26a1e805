/* call/notices.h: what a server has heard of calls that clients have given up. */
#pragma once

#include "link.h"

typedef struct {
    int client;
    dunlin_cause cause; /* 0 if nobody has given the call up */
} dn_notice;

/* In place of a call. A client whose stop has a time limit says afterwards whether it gave that up. */
enum { DN_FAREWELL = 0 };

/* Starts as {.link = ...}. */
typedef struct {
    const dn_link *link;
    uint64_t first_call;
    dn_bytes by_call; /* a dn_notice for each call from that one on */
    int64_t *due;     /* from each client: those that its stop has announced, less those that have come */
    bool client_has_left;
} dn_notices;

/* Takes in those that have come, and gives the first for this call. Calls never go down. */
dn_notice dn_notices_find(dn_notices *notices, uint64_t call);

/* A client's stop says how many it sends in all. */
void dn_notices_expect(dn_notices *notices, int client, uint64_t count);

/* Waits for all that are expected. */
void dn_notices_await(dn_notices *notices);

void dn_notices_free(dn_notices *notices);

/* For a client. It goes to every server. */
void dn_notice_send(dn_link *link, uint64_t call, dunlin_cause cause);
