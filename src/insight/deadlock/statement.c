/* insight/deadlock/statement.c: putting a wait into words. */
#include "insight/deadlock/statement.h"

#include <stdio.h>
#include <string.h>

#include "coll/fingerprint.h"
#include "p2p/p2p.h"

#define write_into(array, ...) snprintf(array, sizeof(array), __VA_ARGS__)

typedef struct {
    char text[MPI_MAX_OBJECT_NAME + sizeof " on "];
} phrase;

static _Thread_local const char *failure = "";

void dn_statement_set_failure(const char *text)
{
    failure = text;
}

/* The context tells nameless communicators apart, and is the same on all their ranks. */
static phrase on_comm(const dn_comm *comm)
{
    phrase words = {""};
    char name[MPI_MAX_OBJECT_NAME] = "";
    if (comm)
        dn_scope_get_name(&comm->scope, name, &(int){0});
    if (*name)
        write_into(words.text, " on %s", name);
    else if (comm)
        write_into(words.text, " on %scommunicator %04x", dn_comm_is_inter(comm) ? "inter" : "",
                   (unsigned)(comm->context >> 48));
    return words;
}

static phrase with_tag(int tag)
{
    phrase words = {"with any tag"};
    if (tag != MPI_ANY_TAG)
        write_into(words.text, "with tag %d", tag);
    return words;
}

static dn_name sender_in(const dn_comm *comm, int source)
{
    if (source == MPI_ANY_SOURCE)
        return DN_ANY_RANK;
    return comm && source >= 0 && source < comm->peer_count ? dn_comm_peer(comm, source)->name
                                                            : DN_ANOTHER_RANK;
}

/* Notes a message that differs from the wanted one in just one of its sender, tag and communicator. */
static bool note_if_near(dn_statement *statement, dn_envelope wanted, dn_envelope held)
{
    dn_comm *comm = held.context % DN_LANE_COUNT == DN_LANE_USER ? dn_comm_find(held.context) : NULL;
    if (!comm)
        return false;
    dn_name sender = sender_in(comm, held.source);
    bool other_comm = held.context != wanted.context;
    bool other_sender = statement->whom != DN_ANY_RANK && statement->whom != sender;
    bool other_tag = wanted.tag != MPI_ANY_TAG && wanted.tag != held.tag;
    bool is_near = other_comm + other_sender + other_tag == 1;
    if (is_near) {
        statement->near_sender = sender;
        write_into(statement->near_miss, "with tag %d%s", held.tag, on_comm(other_comm ? comm : NULL).text);
    }
    dn_comm_release(comm);
    return is_near;
}

static void find_near_miss(dn_statement *statement, dn_envelope wanted)
{
    dn_envelope held[256];
    size_t count = dn_messages_list(dn_length_of(held), held);
    for (size_t i = 0; i < count; i++)
        if (note_if_near(statement, wanted, held[i]))
            return;
}

/* A call such as MPI_Comm_split goes by its own name, and not by that of a collective inside it. */
static dn_fingerprint_words collective_of(const dn_statement *statement, dn_fingerprint print)
{
    dn_fingerprint_words words = dn_fingerprint_describe(print);
    if (!strstr(statement->function, "Wait") &&
        strncmp(statement->function, words.text, strcspn(words.text, " ")) != 0)
        write_into(words.text, "%s", statement->function);
    return words;
}

static void describe(dn_statement *statement, const dn_need *need, const dn_comm *comm)
{
    char others[48] = "";
    if (need->others > 0)
        write_into(others, " (1 of %d pending requests)", 1 + need->others);
    phrase tag = with_tag(need->envelope.tag), place = on_comm(comm);

    statement->whom = need->peer ? need->peer->name : DN_ANOTHER_RANK;
    switch (need->kind) {
    case DN_NEED_UNKNOWN:
    case DN_NEED_PATIENCE:
        statement->whom = DN_NOBODY;
        break;
    case DN_NEED_SENDER:
        statement->whom = sender_in(comm, need->envelope.source);
        write_into(statement->deed, "send a message %.24s%s%s", tag.text, place.text, others);
        find_near_miss(statement, need->envelope);
        break;
    case DN_NEED_RECEIVER:
        write_into(statement->deed, "receive %zu bytes %.24s%s%s", (size_t)need->bytes, tag.text, place.text,
                   others);
        break;
    case DN_NEED_COLLECTIVE:
        statement->is_collective = true;
        write_into(statement->deed, "join %s%s%s", collective_of(statement, need->fingerprint).text,
                   place.text, others);
        break;
    case DN_NEED_DEED:
        write_into(statement->deed, "%s%s%s", need->deed, place.text, others);
        break;
    }
}

dn_statement dn_statement_make(const dn_need *need)
{
    dn_call call = dn_call_find();
    dn_statement statement = {.who = dn_this_peer->name,
                              .job_size = dn_peer_job_size(dn_this_peer),
                              .site = dn_site_of_this_call(call),
                              .is_congested = dn_this_peer->nameplate->congested};
    write_into(statement.function, "MPI%s%s", *call.function ? "_" : "", call.function);
    write_into(statement.failure, "%s", failure);
    if (need) {
        dn_comm *comm = dn_comm_find(need->envelope.context);
        describe(&statement, need, comm);
        if (comm)
            dn_comm_release(comm);
    }
    return statement;
}
