/* The probes, statements and answers of deadlock waves, and the report that is made of them. */
#include "harness.h"

/* The layout of a message is private to wave.c. The harness has a copy of all of it, beside the engine's. */
#define dn_waves_seen waves_seen_by_the_copy
#include "tools/deadlock/wave.c" /* NOLINT(bugprone-suspicious-include) */

#include <mpi.h>

enum { MESSAGE, OWN_WAVE, OWN_ANSWER, CONTACTS_END, ACTIONS };

/* Names in a heading count from this process's own. */
enum { THIS_PROCESS, CONTACT, OTHER_CONTACT, PARENT };

static bool contacts_live, has_reported;

/* ---- In place of contacts.c and verdict.c ---- */

dn_contacts dn_contacts_find(bool came_from_other_job, dn_statements *ended)
{
    (void)came_from_other_job, (void)ended;
    dn_name names[] = {dn_this_peer->name + CONTACT, dn_this_peer->name + OTHER_CONTACT};
    return (dn_contacts){dn_length_of(names), dn_duplicate(names, sizeof names)};
}

bool dn_contact_may_answer(dn_name name)
{
    (void)name;
    return contacts_live;
}

void dn_verdict_consider(dn_wave_tally all, const dn_statements *statements)
{
    if (statements && statements->count > 0) {
        free(dn_report_make(1, statements));
        has_reported = !all.is_spoiled;
    }
}

/* ---- The harness ---- */

void harness_start(void)
{
    MPI_Init(NULL, NULL);
}

static void deliver(input bytes)
{
    heading *message = dn_duplicate(bytes.data, bytes.size);
    if (bytes.size >= sizeof *message) {
        message->from += dn_this_peer->name;
        message->origin += dn_this_peer->name;
        const wave *current = find_wave(message->origin);
        message->number += current ? current->number : 0;
    }
    REQUIRE(
        dn_control_message_send(dn_this_peer, &(dn_am){DN_AM_DEADLOCK, message, .header_size = bytes.size}));
    free(message);
}

static void catch_up(void)
{
    MPI_Iprobe(MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_SELF, &(int){0}, MPI_STATUS_IGNORE);
    dn_waves_listen();
}

bool harness_run(input bytes)
{
    contacts_live = true;
    has_reported = false;
    uint8_t action;
    for (input message; take_step(&bytes, &action, &message);) {
        if (action % ACTIONS == MESSAGE)
            deliver(message);
        else if (action % ACTIONS == OWN_WAVE)
            dn_wave_start(DN_ASKED_STATEMENTS, DN_NO_TURN);
        else if (action % ACTIONS == CONTACTS_END)
            contacts_live = false;
        else if (dn_waves_question() != DN_ASKED_NOTHING)
            dn_waves_answer(empty_tally, &(dn_statements){0});
        catch_up();
        dn_waves_advance();
    }
    catch_up();
    dn_list_each (link, &waves)
        forget(dn_container_of(link, wave, link));
    dn_list_each (link, &outbox)
        free(link);
    outbox = (dn_list){0};
    return has_reported;
}

enum { RANKS = 4 };

/* The ranks wait for each other in a ring. */
static void seed_answers(const char *name, dn_statement model, bool is_sound)
{
    struct {
        heading heading;
        dn_statement statements[RANKS];
    } message = {.heading = {STATEMENTS, CONTACT, THIS_PROCESS, 0, empty_tally}};
    for (int rank = 0; rank < RANKS; rank++) {
        message.statements[rank] = model;
        message.statements[rank].who = model.who + rank;
        message.statements[rank].whom = model.who ? model.who + (rank + 1) % RANKS : DN_NOBODY;
    }
    SEED_STEP(OWN_WAVE, "");
    seed_step(MESSAGE, &message, sizeof message);
    for (dn_name from = CONTACT; from <= OTHER_CONTACT; from++)
        seed_step(MESSAGE, &(heading){ANSWER, from, THIS_PROCESS, 0, empty_tally}, sizeof(heading));
    SEED_STEP(OWN_ANSWER, "");
    seed_end(name, is_sound);
}

void harness_seeds(void)
{
    dn_statement model = {.who = dn_name_of(1, 0),
                          .job_size = RANKS,
                          .function = "MPI_Recv",
                          .action = "send",
                          .near_miss = "with tag 1"};
    seed_answers("ring", model, true);
    model.is_collective = UINT8_MAX;
    model.site = (dn_site){.address = 1, .file = "/solver"};
    seed_answers("collective", model, true);
    model.is_collective = false;
    model.job_size = INT32_MAX;
    seed_answers("job with too many ranks", model, false);
    model.job_size = 0;
    seed_answers("job without ranks", model, false);
    model.who = DN_NOBODY;
    seed_answers("ranks without a job", model, false);

    SEED_STEP(OWN_WAVE, "");
    seed_step(MESSAGE, &(heading){ANSWER, CONTACT, THIS_PROCESS, 0, {.is_spoiled = 2}}, sizeof(heading));
    seed_end("flag that is neither 0 nor 1", false);

    for (int i = 0; i < 2; i++)
        seed_step(MESSAGE, &(heading){PROBE_FOR_STATEMENTS, PARENT, PARENT, 0, empty_tally}, sizeof(heading));
    SEED_STEP(OWN_ANSWER, "");
    SEED_STEP(CONTACTS_END, "");
    seed_end("another's wave", false);
}
