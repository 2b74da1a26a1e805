/* tools/deadlock/statement.c: putting a wait into words. */
#include "tools/deadlock/statement.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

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
    return comm && source >= 0 && source < comm->peer_count ? dn_comm_peer_name(comm, source)
                                                            : DN_ANOTHER_RANK;
}

/* Notes a message that differs from the wanted one in just one of its sender, tag and communicator. */
static bool note_if_local(dn_statement *statement, dn_envelope wanted, dn_envelope held)
{
    dn_comm *comm =
        held.context % DN_SUBCONTEXT_COUNT == DN_SUBCONTEXT_USER ? dn_comm_find(held.context) : NULL;
    if (!comm)
        return false;
    dn_name sender = sender_in(comm, held.source);
    bool other_comm = held.context != wanted.context;
    bool other_sender = statement->whom != DN_ANY_RANK && statement->whom != sender;
    bool other_tag = wanted.tag != MPI_ANY_TAG && wanted.tag != held.tag;
    bool is_local = other_comm + other_sender + other_tag == 1;
    if (is_local) {
        statement->near_sender = sender;
        write_into(statement->near_miss, "with tag %d%s", held.tag, on_comm(other_comm ? comm : NULL).text);
    }
    dn_comm_release(comm);
    return is_local;
}

static void find_near_miss(dn_statement *statement, dn_envelope wanted)
{
    dn_envelope held[256];
    size_t count = dn_messages_list(dn_length_of(held), held);
    for (size_t i = 0; i < count; i++)
        if (note_if_local(statement, wanted, held[i]))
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

static void describe(dn_statement *statement, const dn_wait_reason *reason, const dn_comm *comm)
{
    char others[48] = "";
    int pending = dn_requests_count_pending(reason->request_count, reason->requests);
    if (pending > 1)
        write_into(others, " (1 of %d pending requests)", pending);
    statement->awaits_only_one = !reason->ends_with_any || pending == 1;
    phrase tag = with_tag(reason->envelope.tag), place = on_comm(comm);

    statement->whom = reason->peer ? reason->peer->name : DN_ANOTHER_RANK;
    switch (reason->kind) {
    case DN_REASON_UNKNOWN:
    case DN_REASON_DELAY:
        statement->whom = DN_NOBODY;
        break;
    case DN_REASON_SENDER:
        statement->whom = sender_in(comm, reason->envelope.source);
        write_into(statement->action, "send a message %.24s%s%s", tag.text, place.text, others);
        find_near_miss(statement, reason->envelope);
        break;
    case DN_REASON_RECEIVER:
        write_into(statement->action, "receive %zu bytes %.24s%s%s", (size_t)reason->bytes, tag.text,
                   place.text, others);
        break;
    case DN_REASON_COLLECTIVE:
        statement->is_collective = true;
        write_into(statement->action, "join %s%s%s", collective_of(statement, reason->fingerprint).text,
                   place.text, others);
        break;
    case DN_REASON_ACTION:
        write_into(statement->action, "%s%s%s", reason->action, place.text, others);
        break;
    }
}

dn_statement dn_statement_make(const dn_wait_reason *reason)
{
    dn_call call = dn_call_find();
    dn_statement statement = {.who = dn_this_peer->name,
                              .job_size = dn_this_job->size,
                              .site = dn_site_of_this_call(call),
                              .is_congested = dn_this_peer->control_block->congested};
    write_into(statement.function, "MPI%s%s", *call.function ? "_" : "", call.function);
    statement.is_main_thread = gettid() == getpid();
    write_into(statement.failure, "%s", failure);
    if (reason) {
        dn_comm *comm = dn_comm_find(reason->envelope.context);
        describe(&statement, reason, comm);
        if (comm)
            dn_comm_release(comm);
    }
    return statement;
}
