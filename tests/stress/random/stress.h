/* Random programs that are right: none relies on buffering, and every byte of every buffer is checked.
 *
 * A run is a series of rounds, each made from the seed and its number alone. A round is a series of steps.
 * All ranks draw the same `plan` for a step, and draw from `whim` what a rank may decide alone: its
 * datatypes, which call it uses, and when it completes a request.
 *
 * The run ends with a random way to finalize, with work still under way.
 *
 * No program can deadlock, since a rank waits only for what all ranks start in the same step or before it. */
#pragma once

#include "buffer.h"
#include "gpu.h"

#include <stddef.h>

enum { MOST_RANKS = 64, MOST_THREADS = 8, TEAMS = 5, TAGS = 4 };

/* A communicator, and who should be in it. Ranks that are left out have MPI_COMM_NULL. */
typedef struct team {
    MPI_Comm comm;
    bool is_inter;
    int side; /* 0 or 1 in an intercommunicator */
    int rank, size, peer_count;
    int members[MOST_RANKS], peers[MOST_RANKS]; /* as world ranks; the same unless it is inter */
} team;

/* One call, with what must hold once it is complete. */
typedef struct {
    const char *name;
    int step;
    MPI_Request request;
    buffer sent, received;
    int *arrays;     /* arguments that must outlive the call */
    void *types;     /* likewise */
    int undefined;   /* how many of the last received items MPI may leave in any state */
    bool has_status; /* then the rest says what it holds */
    int source, tag;
    size_t size;
} operation;

/* One thread's part in a round. */
typedef struct {
    random_state plan, whim;
    int step;
    int first_tag; /* it has TAGS of them to itself */
    team teams[TEAMS];
    operation **pending;
    int pending_count;
} actor;

typedef void step_function(actor *, team *);

typedef enum { BLOCKING, NONBLOCKING, PERSISTENT } form;

/* ---- ../random_programs.c ---- */

extern int world_rank, absence_chances, largest_size, device_percent;
/* With which the names of this job's files begin. */
extern char file_prefix[32];

/* ---- steps.c ---- */

void run_round(uint64_t seed, int step_count, int threads);

/* ---- failure.c: every way to fail says the seed, the round and the step ---- */

void failures_watch(uint64_t seed);
void note_round(long round);
void note_step(int thread, int step, const char *name);

__attribute__((format(printf, 1, 2))) _Noreturn void fail(const char *format, ...);
void require_equal(const char *file, int line, const char *what, long long actual, long long expected);
#define REQUIRE_EQUAL(actual, expected) \
    require_equal(__FILE__, __LINE__, #actual, (long long)(actual), (long long)(expected))

/* Never NULL. */
void *allocate(size_t size);

/* ---- growth.c ---- */

enum { MEMORY_SAMPLES = 20 };

/* Before any thread starts. */
void memory_prepare(void);
/* Collective. Prints the most that a rank holds. */
void memory_sample(int sample, double seconds, long rounds);
void memory_require_no_growth(void);

/* ---- draw.c ---- */

#define COUNT(array) ((int)(sizeof(array) / sizeof *(array)))
#define PICK(random, array) (array)[random_between(random, 0, COUNT(array) - 1)]

bool one_in(random_state *, int chances);
uint64_t mix(uint64_t first, uint64_t second);
/* Sleeps, once in so many calls, for long enough that the other ranks run ahead or fall asleep. */
void come_late(actor *, int chances);
int draw_width(random_state *);
/* Up to `most` bytes: mostly few, and often beside a power of two, where protocols change. */
int draw_size(random_state *, int most);
/* Host memory, but for `device_percent` of the calls. */
memory_kind draw_memory_kind(size_t size);
/* For this thread. */
void restart_memory_kinds(uint64_t seed);
/* Memory of such a kind, for gpu_write, gpu_read and gpu_free. */
void *allocate_anywhere(size_t size);
/* Puts blocks in a random order, with gaps. Gives the room that they need. */
int scatter_blocks(random_state *, int count, const int *lengths, int *displacements);

/* ---- operation.c ---- */

operation *operation_new(const actor *, const char *name);
/* Completes the request by any of the calls that can. */
void await(actor *, MPI_Request *, MPI_Status *);
/* The status is NULL if it has been ignored. */
void operation_check(operation *, const MPI_Status *);
/* Checks it and frees it. */
void operation_finish(operation *, const MPI_Status *);
/* Takes over an operation that has been started, and perhaps completed. */
void operation_leave(actor *, operation *);
/* Finishes operations until at most so many are pending. */
void operations_settle(actor *, int most);

/* ---- The steps ---- */

void step_exchange(actor *, team *);
void step_shift(actor *, team *);
void step_wildcards(actor *, team *);
void step_moves(actor *, team *);
void step_reductions(actor *, team *);
void step_new_team(actor *, team *);
void step_late_constructor(actor *, team *);
void step_window(actor *, team *);
void step_file(actor *, team *);
void step_buffer(actor *, team *);
void step_disconnect(actor *, team *);
void step_session(actor *, team *);

/* ---- endings.c ---- */

/* Ends MPI. */
void run_ending(uint64_t seed);

/* ---- leftovers.c ---- */

typedef struct leftovers leftovers;

/* What the buffer for buffered sends is attached to. */
typedef struct {
    enum { PROCESS, COMMUNICATOR, SESSION } kind;
    MPI_Session session;
} holder;

/* Attaches a buffer and starts the messages. Also finishes every operation that is pending. */
leftovers *leftovers_start(actor *, const team *, holder, bool frees_requests);
/* Calls no MPI function. */
void leftovers_check(leftovers *);

/* ---- windows.c ---- */

typedef struct window window;

window *window_open(actor *, const team *);
/* Starts a last epoch with locks, which it may leave open. Finalize next. */
void window_abandon(actor *, window *);
/* Calls no MPI function. */
void window_check_abandoned(actor *, window *);

/* ---- messages.c ---- */

/* Data that one world rank sends to another. */
typedef struct {
    int from, to, tag;
    int width, size; /* in bytes */
    uint64_t key;
} message;

/* Between any two ranks that can talk. */
message message_draw(actor *, const team *, int most_size);
operation *message_prepare_send(actor *, const message *);
operation *message_prepare_receive(actor *, const team *, const message *);
/* Sends in any mode but ready, unless `is_ready`. */
void message_send(actor *, const team *, const message *, operation *, form, bool is_ready);

/* ---- wildcards.c ---- */

/* All threads of all ranks call this with one plan, and take whichever messages they can get. */
void compete_for_messages(actor *, team *, int thread, int threads);

/* ---- teams.c ---- */

team team_of_world(void);
team team_duplicate(const team *);
void team_free(team *);
/* The rank by which a world rank is addressed. */
int team_peer(const team *, int world);

/* ---- series.c: what collectives share ---- */

/* One collective call. Its kind keeps the rest of what it has drawn in a struct that starts with this. */
typedef struct collective collective;
struct collective {
    actor *actor;
    team *team;
    operation *operation;
    form form;
    int root;      /* the argument */
    int root_rank; /* in the world */
    void (*load)(collective *, uint64_t key);
    void (*call)(collective *);
};

collective collective_draw(actor *, team *);
typedef collective *preparation(actor *, team *, int most_size);
/* Prepares a few collectives, or many small ones, and then calls them with no work in between. */
void run_series(actor *, team *, preparation *);

#define CALL_COLLECTIVE(it, Name, name, ...)                                           \
    ((it)->form == BLOCKING      ? MPI_##Name(__VA_ARGS__)                             \
     : (it)->form == NONBLOCKING ? MPI_I##name(__VA_ARGS__, &(it)->operation->request) \
                                 : MPI_##Name##_init(__VA_ARGS__, MPI_INFO_NULL, &(it)->operation->request))
