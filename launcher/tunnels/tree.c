/* tunnels/tree.c: a launcher's branches, and the routes to the hosts in them. */
#include "tunnels/tree.h"

#include "hosts/allocation.h"
#include "hosts/hosts.h"
#include "options/options.h"
#include "support/allocate.h"
#include "support/bytes.h"
#include "tunnels/shell.h"
#include "tunnels/upstream.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Each level costs a login's time. Three levels hold 584 hosts, and five hold 37,448. */
enum { FAN_OUT = 8 };

typedef struct {
    dn_list_link link;
    shell *shell;
    char *name; /* of the first host */
    int *hosts, count;
    bool has_answered;
} branch;

static tree_listener listener;
static dn_list branches;
static branch *routes[MAX_HOSTS];

/* In an agent: its branches that have yet to answer, and the losses that its parent has not heard of. */
static int unanswered;
static bool has_answered;
static byte_queue losses;

static branch *route_to(int host)
{
    return host >= 0 && host < MAX_HOSTS ? routes[host] : NULL;
}

/* ---- The payloads, which are strings, each ended by a zero byte ---- */

static void put(byte_queue *out, const char *text)
{
    bytes_append(out, text, strlen(text) + 1);
}

static void put_number(byte_queue *out, int number)
{
    char text[16];
    snprintf(text, sizeof text, "%d", number);
    put(out, text);
}

/* Past the end, strings are empty. */
static const char *take(const char **next, const char *end)
{
    const char *text = *next < end ? *next : "";
    *next = *next < end ? strchr(text, '\0') + 1 : *next;
    return text;
}

static int take_number(const char **next, const char *end)
{
    int number = -1;
    read_number(take(next, end), 0, INT_MAX, &number);
    return number;
}

/* ---- Hosts that are reached and lost ---- */

static void forget(int host, const char *reason, bool is_child)
{
    routes[host] = NULL;
    if (is_agent()) {
        put_number(&losses, host);
        put(&losses, reason);
    } else {
        listener.lost(host, reason, is_child);
    }
}

static void report(void)
{
    if (!is_agent() || unanswered > 0 || (has_answered && bytes_length(&losses) == 0))
        return;
    upstream_send((frame){.kind = has_answered ? FRAME_LOST : FRAME_REACHED}, losses.bytes, losses.end);
    bytes_clear(&losses);
    has_answered = true;
}

static void take_losses(branch *self, const char *next, const char *end)
{
    while (next < end) {
        int host = take_number(&next, end);
        const char *reason = take(&next, end);
        if (route_to(host) == self && host != self->hosts[0])
            forget(host, reason, false);
    }
}

static void note_answer(branch *self)
{
    self->has_answered = true;
    unanswered--;
    for (int i = 0; !is_agent() && i < self->count; i++)
        if (routes[self->hosts[i]] == self)
            listener.reached(self->hosts[i]);
}

static void greet(void *subject)
{
    const branch *self = subject;
    if (is_agent())
        tunnel_make_pausable(shell_tunnel(self->shell));
}

static void receive(void *subject, frame head, const char *payload, size_t size)
{
    branch *self = subject;

    if (head.kind == FRAME_REACHED || head.kind == FRAME_LOST) {
        take_losses(self, payload, payload + size);
        if (!self->has_answered)
            note_answer(self);
        report();
    } else if (route_to(head.host) == self) {
        listener.received(head, payload, size);
    }
}

/* The first host comes first, so that it is the one that a message names. Nothing may be sent to the others
 * meanwhile. */
static void lose(void *subject, const char *reason)
{
    branch *self = subject;
    char *story = format("the way there leads through host %s: %s", self->name, reason);

    dn_list_remove(&branches, &self->link);
    self->shell = NULL;
    unanswered -= !self->has_answered;
    for (int i = 0; i < self->count; i++)
        if (routes[self->hosts[i]] == self)
            forget(self->hosts[i], i == 0 ? reason : story, i == 0);
    report();
    free(story);
    free(self->name);
    free(self->hosts);
    free(self);
}

/* ---- Growing ---- */

void tree_prepare(tree_listener chosen)
{
    listener = chosen;
}

static void hand_down(const login *how, const tree_host hosts[], int count)
{
    byte_queue text = {0};

    put(&text, how->secret);
    put(&text, how->last_word);
    put_number(&text, how->words.count);
    for (int i = 0; i < how->words.count; i++)
        put(&text, how->words.items[i]);
    for (int i = 1; i < count; i++) {
        put_number(&text, hosts[i].number);
        put(&text, hosts[i].name);
    }
    tree_send((frame){.kind = FRAME_REACH, .value = options.link_seconds, .host = hosts[0].number},
              text.bytes, text.end);
    bytes_clear(&text);
}

/* An agent's login that hangs, as at a firewall between compute nodes, is soon left to mpiexec. So is a call,
 * but only where mpiexec's way is as good: PBS and LSF may forbid ssh, and Slingshot needs the one step. */
static bool may_give_up_early(const login *how)
{
    return is_agent() && (!*how->secret || (allocation_scheduler() == SLURM && !allocation_needs_one_step()));
}

void tree_add_branch(strings command, const login *how, const tree_host hosts[], int count)
{
    branch *self = allocate(1, sizeof *self);

    *self =
        (branch){.name = format("%s", hosts[0].name), .hosts = allocate(count, sizeof(int)), .count = count};
    self->shell =
        shell_open(command, *how->secret ? how->secret : NULL, (tunnel_listener){greet, receive, lose, self});
    if (may_give_up_early(how))
        tunnel_be_impatient(shell_tunnel(self->shell));
    dn_list_append(&branches, &self->link);
    unanswered++;
    for (int i = 0; i < count; i++)
        routes[self->hosts[i] = hosts[i].number] = self;
    hand_down(how, hosts, count);
}

/* Neighbours in the list, which are often neighbours in the network, share a branch. */
void tree_extend(const login *how, const tree_host hosts[], int count)
{
    for (int left = dn_min(count, FAN_OUT); left > 0; left--) {
        int share = (count + left - 1) / left;
        strings command = {0};
        for (int i = 0; i < how->words.count; i++)
            strings_add(&command, how->words.items[i]);
        strings_add(&command, hosts[0].name);
        if (*how->last_word)
            strings_add(&command, how->last_word);
        tree_add_branch(command, how, hosts, share);
        hosts += share;
        count -= share;
    }
}

void tree_serve_reach(frame head, const char *payload, size_t size)
{
    const char *next = payload, *end = payload + size;
    login how = {0};
    tree_host *hosts = NULL;
    int count = 0;

    upstream_set_host(head.host);
    options.link_seconds = dn_max(head.value, 1);
    tunnels_restart_heartbeat();
    how.secret = take(&next, end);
    how.last_word = take(&next, end);
    for (int words = take_number(&next, end); words > 0 && next < end; words--)
        strings_add(&how.words, take(&next, end));
    for (; next < end; count++) {
        hosts = grow(hosts, count, sizeof *hosts);
        hosts[count].number = take_number(&next, end);
        hosts[count].name = take(&next, end);
        if (hosts[count].number < 0 || hosts[count].number >= MAX_HOSTS)
            quit(STATUS_FAILED, "the list of hosts is garbled");
    }
    tree_extend(&how, hosts, count);
    report();
    strings_free(&how.words);
    free(hosts);
}

/* ---- Routing ---- */

int tree_branch_of(int host)
{
    return route_to(host) ? route_to(host)->hosts[0] : -1;
}

void tree_cut(int host, const char *reason)
{
    if (route_to(host))
        shell_give_up(route_to(host)->shell, reason);
}

void tree_send_towards(int host, frame head, const void *payload, size_t size)
{
    const branch *route = route_to(host);
    if (route && route->shell && shell_tunnel(route->shell))
        tunnel_send(shell_tunnel(route->shell), head, payload, size);
}

void tree_send(frame head, const void *payload, size_t size)
{
    tree_send_towards(head.host, head, payload, size);
}

void tree_broadcast(frame head)
{
    head.host = EVERY_HOST;
    dn_list_each (link, &branches)
        tree_send_towards(dn_container_of(link, branch, link)->hosts[0], head, NULL, 0);
}
