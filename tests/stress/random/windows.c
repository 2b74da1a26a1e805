/* Windows of every flavour, in epochs of every kind.
 *
 * A window is made of slots, each with an owner and a datatype. In an epoch a slot has one use, whose outcome
 * does not depend on the order of the origins. So every rank knows what every slot holds. */
#include "stress.h"

enum { MOST_SLOTS = 6, MOST_EPOCHS = 4 };

typedef enum { PUT, GET, ACCUMULATE, REPLACE_AND_FETCH, GET_AND_PUT_BACK } use;
typedef enum { FENCE, POST_AND_START, LOCKS } synchronization;

typedef struct {
    int owner, size;
    size_t offset; /* of `layout.actual` in the owner's memory */
    buffer layout;
    uint8_t *packed; /* what it holds after this epoch */

    use use;
    uint64_t origins;  /* a bit for each rank */
    uint8_t *operand;  /* of this rank */
    operation *access; /* likewise */
} slot;

struct window {
    MPI_Win win;
    team team;
    int flavor;
    char *memory;
    MPI_Aint starts[MOST_RANKS];
    slot slots[MOST_SLOTS], *slots_end;
};

static bool has(uint64_t ranks, int rank)
{
    return ranks >> rank & 1;
}

static void exclusive_or(uint8_t *into, const uint8_t *other, int size)
{
    for (int i = 0; i < size; i++)
        into[i] ^= other[i];
}

/* Gives the size of this rank's memory. No displacement may be negative, wherever a type begins. */
static size_t draw_slots(random_state *plan, window *window)
{
    size_t ends[MOST_RANKS] = {0};
    window->slots_end = window->slots + random_between(plan, 1, MOST_SLOTS);
    for (slot *it = window->slots; it < window->slots_end; it++) {
        int width = draw_width(plan), integers = draw_size(plan, largest_size / 8) / width;
        shape shape = shape_dividing(plan, width, integers);
        *it = (slot){.owner = random_between(plan, 0, window->team.size - 1), .size = integers * width};
        it->layout = buffer_on_host(shape, it->size / shape.size);
        it->offset = (ends[it->owner] + (shape.low > 0 ? shape.low : 0) + 7) / 8 * 8;
        ends[it->owner] = it->offset + it->layout.size;
        it->packed = contents(random_next(plan), it->size);
        buffer_load(&it->layout, 0, it->packed, it->size);
    }
    return ends[window->team.rank];
}

static bool shares_memory(const team *team)
{
    MPI_Comm machine;
    int size;
    MPI_Comm_split_type(team->comm, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &machine);
    MPI_Comm_size(machine, &size);
    MPI_Comm_free(&machine);
    return size == team->size;
}

window *window_open(actor *actor, const team *team)
{
    static const int flavors[] = {MPI_WIN_FLAVOR_CREATE, MPI_WIN_FLAVOR_DYNAMIC, MPI_WIN_FLAVOR_ALLOCATE,
                                  MPI_WIN_FLAVOR_SHARED};
    window *made = allocate(sizeof *made);
    *made = (window){.team = *team, .flavor = PICK(&actor->plan, flavors)};
    MPI_Aint size = (MPI_Aint)draw_slots(&actor->plan, made), start = 0;
    if (made->flavor == MPI_WIN_FLAVOR_CREATE) {
        made->memory = allocate_anywhere(size);
        MPI_Win_create(made->memory, size, 1, MPI_INFO_NULL, team->comm, &made->win);
    } else if (made->flavor == MPI_WIN_FLAVOR_DYNAMIC) {
        made->memory = allocate_anywhere(size);
        MPI_Win_create_dynamic(MPI_INFO_NULL, team->comm, &made->win);
        MPI_Win_attach(made->win, made->memory, size);
        MPI_Get_address(made->memory, &start);
    } else if (made->flavor == MPI_WIN_FLAVOR_SHARED && shares_memory(team)) {
        MPI_Win_allocate_shared(size, 1, MPI_INFO_NULL, team->comm, &made->memory, &made->win);
    } else {
        MPI_Win_allocate(size, 1, MPI_INFO_NULL, team->comm, &made->memory, &made->win);
    }
    for (slot *it = made->slots; it < made->slots_end; it++)
        if (it->owner == team->rank)
            gpu_write(made->memory + it->offset, it->layout.actual, it->layout.size);
    gpu_finish_writes(made->memory); /* an origin with a lock waits for no call of the target's */
    MPI_Allgather(&start, 1, MPI_AINT, made->starts, 1, MPI_AINT, team->comm);
    return made;
}

/* Before the slot's model changes. */
static void prepare_access(actor *actor, slot *it, uint64_t key)
{
    static const char *const names[] = {"a put", "a get", "an accumulate", "a replacement", "a get and put"};
    it->operand = contents(key, it->size);
    it->access = operation_new(actor, names[it->use]);
    if (it->use == PUT || it->use == ACCUMULATE || it->use == REPLACE_AND_FETCH) {
        it->access->sent = buffer_holding(&actor->whim, it->layout.shape.width, it->size);
        buffer_load(&it->access->sent, 0, it->operand, it->size);
    }
    if (it->use == GET || it->use == REPLACE_AND_FETCH) {
        it->access->received = buffer_holding(&actor->whim, it->layout.shape.width, it->size);
        buffer_expect(&it->access->received, 0, it->packed, it->size);
    }
}

static void draw_use(actor *actor, const team *team, slot *it, synchronization how)
{
    random_state *plan = &actor->plan;
    it->use = random_between(plan, PUT, how == LOCKS ? GET_AND_PUT_BACK : REPLACE_AND_FETCH);
    bool replaces = it->use == PUT || it->use == REPLACE_AND_FETCH;
    it->origins = replaces ? UINT64_C(1) << random_between(plan, 0, team->size - 1) : random_next(plan);
    uint64_t key = random_next(plan);
    if (has(it->origins, team->rank))
        prepare_access(actor, it, mix(key, team->rank));
    if (replaces)
        memset(it->packed, 0, it->size);
    for (int rank = 0; rank < team->size && it->use != GET; rank++) {
        if (!has(it->origins, rank))
            continue;
        uint8_t *operand = contents(mix(key, rank), it->size);
        exclusive_or(it->packed, operand, it->size);
        free(operand);
    }
}

/* The four arguments of an access that name its target. */
#define PLACE(window, it)                                                                                    \
    (it)->owner, (window)->starts[(it)->owner] + (it)->offset + ((it)->layout.origin - (it)->layout.actual), \
        (it)->layout.count, (it)->layout.shape.type
#define CALL_ACCESS(request, Name, name, ...) \
    ((request) ? MPI_R##name(__VA_ARGS__, request) : MPI_##Name(__VA_ARGS__))

/* Loses another rank's update unless the lock keeps that rank out. */
static void get_and_put_back(window *window, slot *it)
{
    shape integer = shape_of_integer(it->layout.shape.width);
    int count = it->size / integer.width;
    uint8_t *found = allocate(it->size);
    MPI_Get(found, count, integer.type, PLACE(window, it), window->win);
    MPI_Win_flush_local(it->owner, window->win);
    exclusive_or(it->operand, found, it->size);
    MPI_Put(it->operand, count, integer.type, PLACE(window, it), window->win);
    free(found);
    shape_free(&integer);
}

static void access_slot(actor *actor, window *window, slot *it, bool may_use_request)
{
    operation *access = it->access;
    MPI_Request *request = may_use_request && one_in(&actor->whim, 3) ? &access->request : NULL;
    if (it->use == PUT)
        CALL_ACCESS(request, Put, put, DATA(access->sent), PLACE(window, it), window->win);
    else if (it->use == GET)
        CALL_ACCESS(request, Get, get, DATA(access->received), PLACE(window, it), window->win);
    else if (it->use == ACCUMULATE)
        CALL_ACCESS(request, Accumulate, accumulate, DATA(access->sent), PLACE(window, it), MPI_BXOR,
                    window->win);
    else if (it->use == REPLACE_AND_FETCH)
        CALL_ACCESS(request, Get_accumulate, get_accumulate, DATA(access->sent), DATA(access->received),
                    PLACE(window, it), MPI_REPLACE, window->win);
    else
        get_and_put_back(window, it);
    shape_free_type(&access->sent.shape);
    shape_free_type(&access->received.shape);
    if (access->request != MPI_REQUEST_NULL) {
        await(actor, &access->request, MPI_STATUS_IGNORE);
        operation_check(access, NULL);
    }
}

static void access_slots(actor *actor, window *window, bool may_use_requests)
{
    for (slot *it = window->slots; it < window->slots_end; it++)
        if (it->access)
            access_slot(actor, window, it, may_use_requests);
}

static uint64_t own_targets(window *window)
{
    uint64_t targets = 0;
    for (slot *it = window->slots; it < window->slots_end; it++)
        targets |= (uint64_t)(it->access != NULL) << it->owner;
    return targets;
}

static MPI_Group group_of(const window *window, uint64_t ranks)
{
    int members[MOST_RANKS], count = 0;
    for (int rank = 0; rank < window->team.size; rank++)
        if (has(ranks, rank))
            members[count++] = rank;
    MPI_Group all, group;
    MPI_Win_get_group(window->win, &all);
    MPI_Group_incl(all, count, members, &group);
    MPI_Group_free(&all);
    return group;
}

static void post_and_start(actor *actor, window *window)
{
    uint64_t own_origins = 0;
    for (slot *it = window->slots; it < window->slots_end; it++)
        own_origins |= it->owner == window->team.rank ? it->origins : 0;
    MPI_Group origins = group_of(window, own_origins), targets = group_of(window, own_targets(window));
    MPI_Win_post(origins, 0, window->win);
    MPI_Win_start(targets, 0, window->win);
    MPI_Group_free(&origins);
    MPI_Group_free(&targets);
    access_slots(actor, window, false);
    MPI_Win_complete(window->win);
    int is_done = 0;
    while (!is_done && !one_in(&actor->whim, 4))
        MPI_Win_test(window->win, &is_done);
    if (!is_done)
        MPI_Win_wait(window->win);
}

/* A rank takes all locks at once, or those that it needs in the order of their ranks. */
static void lock_and_access(actor *actor, window *window, bool unlocks)
{
    uint64_t targets = own_targets(window), exclusive = random_next(&actor->whim);
    bool locks_all = one_in(&actor->whim, 2);
    for (slot *it = window->slots; it < window->slots_end; it++)
        if (it->access && it->use == GET_AND_PUT_BACK) {
            exclusive |= UINT64_C(1) << it->owner;
            locks_all = false;
        }
    if (locks_all)
        MPI_Win_lock_all(0, window->win);
    for (int rank = 0; rank < window->team.size && !locks_all; rank++)
        if (has(targets, rank)) {
            MPI_Win_lock(has(exclusive, rank) ? MPI_LOCK_EXCLUSIVE : MPI_LOCK_SHARED, rank, 0, window->win);
            come_late(actor, 8);
        }
    access_slots(actor, window, true);
    if (unlocks && locks_all)
        MPI_Win_unlock_all(window->win);
    for (int rank = 0; rank < window->team.size && unlocks && !locks_all; rank++)
        if (has(targets, rank))
            MPI_Win_unlock(rank, window->win);
}

static void check_epoch(window *window, int step)
{
    for (slot *it = window->slots; it < window->slots_end; it++) {
        if (it->access)
            operation_finish(it->access, NULL);
        free(it->operand);
        it->access = NULL;
        it->operand = NULL;
        if (it->owner != window->team.rank)
            continue;
        gpu_read(it->layout.actual, window->memory + it->offset, it->layout.size);
        buffer_expect(&it->layout, 0, it->packed, it->size);
        buffer_check(&it->layout, "an epoch on a window", step);
    }
}

/* Only with locks can an origin come before its target has checked the last epoch. */
static void begin_epoch(actor *actor, window *window, synchronization how)
{
    for (slot *it = window->slots; it < window->slots_end; it++)
        draw_use(actor, &window->team, it, how);
    if (how == LOCKS)
        MPI_Barrier(window->team.comm);
    come_late(actor, 4);
}

static void run_epoch(actor *actor, window *window, synchronization how)
{
    begin_epoch(actor, window, how);
    if (how == FENCE) {
        MPI_Win_fence(MPI_MODE_NOPRECEDE, window->win);
        access_slots(actor, window, false);
        MPI_Win_fence(MPI_MODE_NOSUCCEED, window->win);
    } else if (how == POST_AND_START) {
        post_and_start(actor, window);
    } else {
        lock_and_access(actor, window, true);
        MPI_Barrier(window->team.comm);
    }
    check_epoch(window, actor->step);
}

void window_abandon(actor *actor, window *window)
{
    begin_epoch(actor, window, LOCKS);
    lock_and_access(actor, window, one_in(&actor->whim, 2));
    for (slot *it = window->slots; it < window->slots_end; it++)
        shape_free_type(&it->layout.shape);
}

static void forget(window *window)
{
    for (slot *it = window->slots; it < window->slots_end; it++) {
        buffer_free(&it->layout);
        free(it->packed);
    }
    if (window->flavor == MPI_WIN_FLAVOR_CREATE || window->flavor == MPI_WIN_FLAVOR_DYNAMIC)
        gpu_free(window->memory);
    free(window);
}

void window_check_abandoned(actor *actor, window *window)
{
    check_epoch(window, actor->step);
    forget(window);
}

void step_window(actor *actor, team *team)
{
    if (team->is_inter)
        return;
    window *window = window_open(actor, team);
    for (int left = random_between(&actor->plan, 1, MOST_EPOCHS); left > 0; left--)
        run_epoch(actor, window,
                  one_in(&actor->plan, 3) ? LOCKS : random_between(&actor->plan, FENCE, LOCKS));
    come_late(actor, 4);
    MPI_Win_free(&window->win);
    forget(window);
}
