/* call/notices.h: what a server has heard of calls that clients have given up. */
#pragma once

#include "link.h"

typedef struct {
    int client;
    dunlin_cause cause; /* 0 if nobody has given the call up */
} dn_notice;

/* Starts as {.link = ...}. */
typedef struct {
    const dn_link *link;
    uint64_t first_call;
    dn_bytes by_call;   /* a dn_notice for each call from that one on */
    uint64_t *received; /* from each client */
} dn_notices;

/* Takes in those that have come, and gives the first for this call. Calls never go down. */
dn_notice dn_notices_find(dn_notices *notices, uint64_t call);

/* Waits until so many have come from this client. */
void dn_notices_await(dn_notices *notices, int client, uint64_t count);

void dn_notices_free(dn_notices *notices);

/* For a client. It goes to every server. */
void dn_notice_send(dn_link *link, uint64_t call, dunlin_cause cause);
