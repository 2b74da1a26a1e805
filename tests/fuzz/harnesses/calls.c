/* The protocol of collective calls, at a server or at a client.
 *
 * The input's first byte says which process this is. Each step is a message from the others, and its action
 * is the tag. The functions here take the place of MPI's for all that would need another process. */
#include "harness.h"

#include "link.h"

#include <dunlin/call.h>

enum { TAG_BROADCAST = DN_TAG_ALL_ANSWERED + 1, TAG_GREETINGS, TAGS };

typedef struct {
    uint8_t side : 1, last_rank : 2, last_remote_rank : 2, rank : 2;
} scene;

static scene here;
static input unread[TAGS];
static bool has_announced;
static int methods_run;
static dn_bytes *recording; /* of what is sent, as steps */

/* ---- Messages ---- */

static void add_step(dn_bytes *steps, int tag, const void *bytes, size_t size)
{
    uint8_t *place = steps->data + steps->size;
    REQUIRE(3 + size <= steps->capacity - steps->size);
    dn_word_store(place, (uint64_t)tag | size << 8, 3);
    dn_copy(place + 3, bytes, size);
    steps->size += 3 + size;
}

/* Once the input is over, the clients stop. */
static input last_words(void)
{
    enum { SIZE = DN_SIZE_WIDTH + DN_HEAD_SIZE + 1 };
    static const char bundle[] = "\5\0\0\0\0\0\0\0\1\xff\xff\xff\0"
                                 "\5\0\0\0\0\0\0\0\1\xff\xff\xff\0"
                                 "\5\0\0\0\0\0\0\0\1\xff\xff\xff\0"
                                 "\5\0\0\0\0\0\0\0\1\xff\xff\xff\0";
    size_t headers = here.rank == DN_HUB ? 1 : here.last_remote_rank + 1;
    size_t skipped = headers == 1 ? DN_SIZE_WIDTH : 0;
    return (input){(const uint8_t *)bundle + skipped, headers * SIZE - skipped};
}

static input next_message(input *steps, int tag)
{
    uint8_t action;
    for (input message; take_step(steps, &action, &message);)
        if (action % TAGS == tag)
            return message;
    return tag == DN_TAG_SHORT ? last_words() : *steps;
}

static size_t size_of_next(int tag)
{
    input steps = unread[tag];
    return next_message(&steps, tag).size;
}

static int receive(void *data, size_t room, int tag)
{
    input message = next_message(&unread[tag], tag);
    size_t size = message.size < room ? message.size : room;
    dn_copy(data, message.data, size);
    return (int)size;
}

/* Whoever gets an empty short message waits for a long one. */
static int send(const void *data, size_t size, int tag)
{
    REQUIRE(has_announced == (tag == DN_TAG_LONG));
    has_announced = tag == DN_TAG_SHORT && size == 0;
    if (recording)
        add_step(recording, tag, data, size);
    return MPI_SUCCESS;
}

/* ---- In place of MPI ---- */

#pragma GCC diagnostic ignored "-Wunused-parameter"

int MPI_Send(const void *data, int count, MPI_Datatype type, int rank, int tag, MPI_Comm comm)
{
    return send(data, count, tag);
}

int MPI_Send_c(const void *data, MPI_Count count, MPI_Datatype type, int rank, int tag, MPI_Comm comm)
{
    return send(data, count, tag);
}

int MPI_Isend_c(const void *data, MPI_Count count, MPI_Datatype type, int rank, int tag, MPI_Comm comm,
                MPI_Request *request)
{
    static uint8_t packed[1 << 16];
    MPI_Count size = 0;
    *request = MPI_REQUEST_NULL;
    if (type == MPI_BYTE)
        return send(data, count, tag);
    MPI_Pack_c(data, count, type, packed, sizeof packed, &size, MPI_COMM_SELF);
    return send(packed, size, tag);
}

int MPI_Recv(void *data, int count, MPI_Datatype type, int rank, int tag, MPI_Comm comm, MPI_Status *status)
{
    REQUIRE(!has_announced);
    int size = receive(data, count, tag);
    return status ? MPI_Status_set_elements(status, MPI_BYTE, size) : MPI_SUCCESS;
}

int MPI_Recv_c(void *data, MPI_Count count, MPI_Datatype type, int rank, int tag, MPI_Comm comm,
               MPI_Status *status)
{
    input message = next_message(&unread[tag], tag);
    MPI_Count size;
    MPI_Type_size_c(type, &size);
    REQUIRE((size_t)(count * size) == message.size);
    return count > 0
               ? MPI_Unpack_c(message.data, count * size, &(MPI_Count){0}, data, count, type, MPI_COMM_SELF)
               : MPI_SUCCESS;
}

int MPI_Irecv_c(void *data, MPI_Count count, MPI_Datatype type, int rank, int tag, MPI_Comm comm,
                MPI_Request *request)
{
    *request = MPI_REQUEST_NULL;
    return MPI_Recv_c(data, count, type, rank, tag, comm, MPI_STATUS_IGNORE);
}

int MPI_Probe(int rank, int tag, MPI_Comm comm, MPI_Status *status)
{
    return status ? MPI_Status_set_elements(status, MPI_BYTE, (int)size_of_next(tag)) : MPI_SUCCESS;
}

int MPI_Iprobe(int rank, int tag, MPI_Comm comm, int *found, MPI_Status *status)
{
    *found = tag != DN_TAG_NOTICE || size_of_next(tag) > 0;
    if (!*found)
        unread[tag].size = 0; /* so that the rest of the input is not searched again */
    if (status)
        status->MPI_SOURCE = here.last_rank + 1;
    return MPI_Probe(rank, tag, comm, status);
}

static int rank_in_link(void)
{
    return here.rank + (here.side == DUNLIN_CLIENT ? here.last_remote_rank + 1 : 0);
}

/* A size comes first, and then that many bytes. */
int MPI_Bcast(void *data, int count, MPI_Datatype type, int root, MPI_Comm comm)
{
    if (root == rank_in_link())
        return type == MPI_BYTE ? send(data, count, TAG_BROADCAST) : MPI_SUCCESS;
    if (type == MPI_BYTE)
        receive(data, count, TAG_BROADCAST);
    else
        *(uint64_t *)data = size_of_next(TAG_BROADCAST);
    return MPI_SUCCESS;
}

/* In the servers' own collectives, each says what this one says. */
static int repeat(const void *own, size_t size, void *all)
{
    for (int rank = 0; rank <= here.last_rank; rank++)
        dn_copy((char *)all + rank * size, own, size);
    return MPI_SUCCESS;
}

int MPI_Allgatherv_c(const void *own, MPI_Count count, MPI_Datatype type, void *all, const MPI_Count sizes[],
                     const MPI_Aint offsets[], MPI_Datatype same_type, MPI_Comm comm)
{
    return repeat(own, count, all);
}

int MPI_Alltoall(const void *out, int count, MPI_Datatype type, void *in, int room, MPI_Datatype same_type,
                 MPI_Comm comm)
{
    return repeat((const MPI_Count *)out + here.rank, sizeof(MPI_Count), in);
}

int MPI_Alltoallv_c(const void *out, const MPI_Count sizes[], const MPI_Aint offsets[], MPI_Datatype type,
                    void *in, const MPI_Count in_sizes[], const MPI_Aint in_offsets[], MPI_Datatype same_type,
                    MPI_Comm comm)
{
    return repeat((const char *)out + offsets[here.rank], sizes[here.rank], in);
}

int MPI_Group_range_incl(MPI_Group group, int count, int ranges[][3], MPI_Group *part)
{
    return MPI_Comm_group(MPI_COMM_SELF, part);
}

/* The input says how the greetings differ from sound ones. Their second word is the side. */
int MPI_Allgather(const void *own, int count, MPI_Datatype type, void *all, int room, MPI_Datatype same_type,
                  MPI_Comm comm)
{
    if (type == MPI_COUNT)
        return repeat(own, sizeof(MPI_Count), all);
    input changes = next_message(&unread[TAG_GREETINGS], TAG_GREETINGS);
    int servers = 1 + (here.side == DUNLIN_SERVER ? here.last_rank : here.last_remote_rank);
    for (int word = 0; word < count * (here.last_rank + here.last_remote_rank + 2); word++) {
        uint8_t change;
        TAKE(&changes, change);
        uint64_t sound = word % count == 1 ? word / count < servers : ((const uint64_t *)own)[word % count];
        ((uint64_t *)all)[word] = word / count == rank_in_link() ? sound : sound ^ change;
    }
    return MPI_SUCCESS;
}

int MPI_Comm_test_inter(MPI_Comm comm, int *is_inter)
{
    *is_inter = true;
    return MPI_SUCCESS;
}

int MPI_Comm_rank(MPI_Comm comm, int *rank)
{
    *rank = here.rank;
    return MPI_SUCCESS;
}

int MPI_Comm_size(MPI_Comm comm, int *size)
{
    *size = here.last_rank + 1;
    return MPI_SUCCESS;
}

int MPI_Comm_remote_size(MPI_Comm comm, int *size)
{
    *size = here.last_remote_rank + 1;
    return MPI_SUCCESS;
}

int MPI_Intercomm_merge(MPI_Comm comm, int high, MPI_Comm *merged)
{
    return MPI_Comm_dup(comm, merged);
}

/* ---- A service with every kind of parameter ---- */

enum { PLAIN, MIXED, ARRAY, SILENT, CHOSEN, RECORD, METHODS };
enum { MOST_PARAMETERS = 3, ARRAY_LENGTH = 300 };

/* Only small arrays get a part, so that no number in a message decides on memory here. */
static dunlin_failure *choose(void *context, int dimensions, const MPI_Count *shape, int rank, int servers,
                              const dunlin_part **part)
{
    if (dimensions != 1 || shape[0] > 4 * ARRAY_LENGTH)
        return dunlin_fail("another shape");
    return dunlin_part_new(1, (dunlin_axis[]){dunlin_cyclic(shape[0], 2, rank, servers)}, DUNLIN_ROW_MAJOR,
                           part);
}

static dunlin_parameter plain[] = {{DUNLIN_REDUCE, MPI_UNSIGNED, .count = 2, .op = MPI_SUM},
                                   {DUNLIN_GATHER, MPI_CHAR, .count = 3}};
static dunlin_parameter mixed[] = {{DUNLIN_GATHER, MPI_SHORT, .count = DUNLIN_VARYING},
                                   {DUNLIN_SCAN, MPI_DOUBLE_INT, .count = 1, .op = MPI_MAXLOC},
                                   {DUNLIN_ARRAY, MPI_CHAR, .count = 0}};
static dunlin_parameter array[] = {{DUNLIN_ARRAY, MPI_DOUBLE, .count = 0}};
static dunlin_parameter chosen[] = {{DUNLIN_ARRAY, MPI_SHORT, .choose = choose}};
static dunlin_parameter record[] = {{DUNLIN_GATHER, .count = 1, .schema = "{names: string[], m: int16[,]}"}};

static const dunlin_part *list;

static const dunlin_value *values_for(int method)
{
    static const double zeroes[ARRAY_LENGTH];
    static const char *const names[] = {"a", "bc"};
    static const struct {
        dunlin_list names;
        dunlin_matrix m;
    } sample = {{2, names}, {2, 3, zeroes}};
    static dunlin_value values[MOST_PARAMETERS];
    MPI_Count length = method == ARRAY ? ARRAY_LENGTH : 1, ranks = here.last_rank + 1;
    values[0] = method == MIXED ? dunlin_one_sized(zeroes, 2)
                                : dunlin_one(method == RECORD ? (const void *)&sample : zeroes);
    values[1] = method == MIXED ? dunlin_each(zeroes, here.last_remote_rank + 1) : dunlin_one(zeroes);
    values[method == ARRAY ? 0 : 2] = dunlin_block(zeroes, here.rank * length, length, ranks * length);
    if (method == CHOSEN)
        values[0] = dunlin_array(zeroes, list);
    return values;
}

static dunlin_failure *answer(dunlin_invocation *call)
{
    methods_run++;
    return call->method == SILENT ? NULL : dunlin_return(call, values_for(call->method));
}

static const dunlin_method methods[] = {
    [PLAIN] = {"plain", 2, plain, 2, plain, answer},     [MIXED] = {"mixed", 3, mixed, 3, mixed, answer},
    [ARRAY] = {"array", 1, array, 1, array, answer},     [SILENT] = {"silent", 2, plain, 0, NULL, answer},
    [CHOSEN] = {"chosen", 1, chosen, 1, chosen, answer}, [RECORD] = {"record", 1, record, 1, record, answer}};
static const dunlin_service service = {"s", METHODS, methods, NULL};

static bool succeeds(dunlin_failure *failure)
{
    dunlin_failure_free(failure);
    return !failure;
}

static bool call_each_method(void)
{
    dunlin_client *client;
    dunlin_proxy *proxy;
    if (!succeeds(dunlin_connect(MPI_COMM_SELF, &client)))
        return false;
    REQUIRE(succeeds(dunlin_bind(client, &service, &proxy)));
    dunlin_received results[MOST_PARAMETERS] = {0};
    bool is_sound = true;
    for (int method = 0; method < METHODS; method++) {
        is_sound &= succeeds(dunlin_call(proxy, method, values_for(method), results));
        dunlin_pending *pending = dunlin_start(proxy, method, values_for(method));
        dunlin_test(pending);
        is_sound &= succeeds(dunlin_wait(pending, results));
    }
    for (int i = 0; i < MOST_PARAMETERS; i++)
        dunlin_received_free(&results[i]);
    return succeeds(dunlin_stop(client)) && is_sound;
}

void harness_start(void)
{
    MPI_Init(NULL, NULL);
    REQUIRE(!dunlin_part_new_list(1, &(MPI_Count){3}, DUNLIN_ROW_MAJOR, 3, (MPI_Count[]){2, 0, 1}, &list));
}

/* A server is content if it has run as many methods as call_each_method calls. */
bool harness_run(input bytes)
{
    TAKE(&bytes, here);
    here.rank %= here.last_rank + 1;
    for (int tag = 0; tag < TAGS; tag++)
        unread[tag] = bytes;
    methods_run = 0;
    if (here.side == DUNLIN_CLIENT)
        return call_each_method();
    return succeeds(dunlin_serve(MPI_COMM_SELF, 1, &service)) && methods_run == 2 * METHODS;
}

/* ---- Seeds ---- */

/* Runs `heard`, and makes of what it sends an input for the other side. */
static dn_bytes reply_to(const dn_bytes *heard, uint8_t *memory, size_t room)
{
    dn_bytes said = {memory, sizeof(scene), room};
    *(scene *)memory = (scene){.side = !((const scene *)heard->data)->side};
    recording = &said;
    harness_run((input){heard->data, heard->size});
    recording = NULL;
    return said;
}

void harness_seeds(void)
{
    static uint8_t memory[2][1 << 15];
    dn_bytes silence = {(uint8_t *)&(scene){.side = DUNLIN_SERVER}, sizeof(scene), 0};
    dn_bytes answers = reply_to(&silence, memory[0], sizeof *memory), calls;

    /* What a client sends depends on the answers so far, so the two take turns until they agree. */
    for (int turn = 0; turn < 3; turn++) {
        calls = reply_to(&answers, memory[1], sizeof *memory);
        answers = reply_to(&calls, memory[0], sizeof *memory);
    }
    seed_add(calls.data, calls.size);
    seed_end("calls", true);
    seed_add(answers.data, answers.size);
    seed_end("answers", true);

    seed_add(&(scene){.side = DUNLIN_SERVER, .last_rank = 1, .last_remote_rank = 1}, sizeof(scene));
    SEED_STEP(DN_TAG_SHORT, "\x0c\3\0\0"
                            "12345678abc");
    SEED_STEP(DN_TAG_SHORT, "\x0e\3\0\0\1\0\2\0s.plain\0no\0");
    seed_end("one client fails", false);

    seed_add(&(scene){.side = DUNLIN_CLIENT}, sizeof(scene));
    SEED_STEP(TAG_GREETINGS, "\0\0\1");
    SEED_STEP(TAG_BROADCAST, "\6\1\1\0\0no\0");
    seed_end("a server cannot start", false);

    seed_add(&(scene){.side = DUNLIN_SERVER, .last_rank = 1}, sizeof(scene));
    SEED_STEP(DN_TAG_SHORT, "");
    SEED_STEP(DN_TAG_LONG, "");
    seed_end("empty long header", false);
}
