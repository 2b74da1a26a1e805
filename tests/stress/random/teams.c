/* Making and freeing communicators, perhaps while operations are pending on them. */
#include "stress.h"

static int index_of(const int *ranks, int count, int world)
{
    for (int i = 0; i < count; i++)
        if (ranks[i] == world)
            return i;
    return MPI_UNDEFINED;
}

int team_peer(const team *team, int world)
{
    return index_of(team->peers, team->peer_count, world);
}

static void check_group(MPI_Group group, const int *expected, int count)
{
    MPI_Group world;
    int size, found;
    MPI_Comm_group(MPI_COMM_WORLD, &world);
    MPI_Group_size(group, &size);
    REQUIRE_EQUAL(size, count);
    for (int rank = 0; rank < size; rank++) {
        MPI_Group_translate_ranks(group, 1, &rank, world, &found);
        REQUIRE_EQUAL(found, expected[rank]);
    }
    MPI_Group_free(&world);
    MPI_Group_free(&group);
}

/* Fills in what follows from the members, and compares them with the communicator's. */
static team completed(team team)
{
    team.rank = index_of(team.members, team.size, world_rank);
    if (!team.is_inter) {
        team.side = 0;
        team.peer_count = team.size;
        memcpy(team.peers, team.members, sizeof team.peers);
    }
    REQUIRE_EQUAL(team.comm == MPI_COMM_NULL, team.rank == MPI_UNDEFINED || team.peer_count == 0);
    if (team.comm == MPI_COMM_NULL)
        return team;

    MPI_Group group;
    MPI_Comm_group(team.comm, &group);
    check_group(group, team.members, team.size);
    if (team.is_inter) {
        MPI_Comm_remote_group(team.comm, &group);
        check_group(group, team.peers, team.peer_count);
    }
    return team;
}

team team_of_world(void)
{
    team world = {.comm = MPI_COMM_WORLD};
    MPI_Comm_size(MPI_COMM_WORLD, &world.size);
    for (int rank = 0; rank < world.size; rank++)
        world.members[rank] = rank;
    return completed(world);
}

team team_duplicate(const team *parent)
{
    team copy = *parent;
    MPI_Comm_dup(parent->comm, &copy.comm);
    return completed(copy);
}

void team_free(team *team)
{
    if (team->comm != MPI_COMM_NULL)
        MPI_Comm_free(&team->comm);
}

/* Gives each world rank a colour and a key. */
typedef struct {
    uint64_t seed;
    int colours;
    bool leaves_some_out;
} division;

enum { KEYS = 3 };

static int colour_of(division division, int world)
{
    int colour = (int)(mix(division.seed, world) % (division.colours + division.leaves_some_out));
    return colour == division.colours ? MPI_UNDEFINED : colour;
}

static int key_of(division division, int world)
{
    return (int)(mix(division.seed + 1, world) % KEYS);
}

static int select_colour(division division, int colour, const int *ranks, int count, int *selected)
{
    int found = 0;
    for (int key = 0; key < KEYS && colour != MPI_UNDEFINED; key++)
        for (int i = 0; i < count; i++)
            if (colour_of(division, ranks[i]) == colour && key_of(division, ranks[i]) == key)
                selected[found++] = ranks[i];
    return found;
}

static team split(const team *parent, division division)
{
    team part = *parent;
    int colour = colour_of(division, world_rank);
    part.size = select_colour(division, colour, parent->members, parent->size, part.members);
    part.peer_count = select_colour(division, colour, parent->peers, parent->peer_count, part.peers);
    MPI_Comm_split(parent->comm, colour, key_of(division, world_rank), &part.comm);
    return completed(part);
}

static team create_from_group(actor *actor, const team *parent, division division)
{
    team part = {.comm = MPI_COMM_NULL};
    part.size = select_colour(division, 0, parent->members, parent->size, part.members);
    MPI_Group world, group;
    MPI_Comm_group(MPI_COMM_WORLD, &world);
    MPI_Group_incl(world, part.size, part.members, &group);
    if (one_in(&actor->plan, 2))
        MPI_Comm_create(parent->comm, group, &part.comm);
    else if (colour_of(division, world_rank) == 0)
        MPI_Comm_create_group(parent->comm, group, actor->first_tag, &part.comm);
    MPI_Group_free(&group);
    MPI_Group_free(&world);
    return completed(part);
}

static team join_halves(actor *actor, const team *parent, uint64_t seed)
{
    division halves = {seed, .colours = 2};
    team half = split(parent, halves), joined = half;
    joined.side = colour_of(halves, world_rank);
    joined.peer_count = select_colour(halves, !joined.side, parent->members, parent->size, joined.peers);
    if (joined.peer_count == 0)
        return half;
    joined.is_inter = true;
    MPI_Intercomm_create(half.comm, 0, parent->comm, team_peer(parent, joined.peers[0]),
                         actor->first_tag + TAGS - 1, &joined.comm);
    team_free(&half);
    return completed(joined);
}

static team merge(const team *parent)
{
    team merged = {.size = parent->size + parent->peer_count};
    memcpy(merged.members + (parent->side ? parent->peer_count : 0), parent->members,
           parent->size * sizeof(int));
    memcpy(merged.members + (parent->side ? 0 : parent->size), parent->peers,
           parent->peer_count * sizeof(int));
    MPI_Intercomm_merge(parent->comm, parent->side, &merged.comm);
    return completed(merged);
}

static team derive(actor *actor, const team *parent)
{
    division division = {.seed = random_next(&actor->plan)};
    division.colours = random_between(&actor->plan, 1, 2);
    division.leaves_some_out = one_in(&actor->plan, 4);
    team copy = *parent;
    MPI_Request request;
    switch (random_between(&actor->plan, 0, 6)) {
    case 0:
        return team_duplicate(parent);
    case 1:
        MPI_Comm_idup(parent->comm, &copy.comm, &request);
        step_exchange(actor, (team *)parent);
        await(actor, &request, MPI_STATUS_IGNORE);
        return completed(copy);
    case 2:
    case 3:
        return split(parent, division);
    case 4:
        return parent->is_inter ? merge(parent) : create_from_group(actor, parent, division);
    default:
        return parent->is_inter ? merge(parent) : join_halves(actor, parent, division.seed);
    }
}

/* Ranks that are not in the parent come here too, since they may be in the team that is replaced. */
void step_new_team(actor *actor, team *parent)
{
    team *replaced = &actor->teams[random_between(&actor->plan, 1, TEAMS - 1)];
    team made = parent->comm == MPI_COMM_NULL ? *parent : derive(actor, parent);
    team_free(replaced);
    *replaced = made;
}

static MPI_Comm construct(actor *actor, const team *parent)
{
    MPI_Comm made;
    switch (random_between(&actor->plan, 0, parent->is_inter ? 1 : 4)) {
    case 0:
        MPI_Comm_dup(parent->comm, &made);
        break;
    case 1:
        MPI_Comm_split(parent->comm, 0, 0, &made);
        break;
    case 2:
        MPI_Comm_split_type(parent->comm, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &made);
        break;
    case 3:
        MPI_Cart_create(parent->comm, 1, &parent->size, &(int){0}, false, &made);
        break;
    default:
        MPI_Dist_graph_create_adjacent(parent->comm, 0, NULL, MPI_UNWEIGHTED, 0, NULL, MPI_UNWEIGHTED,
                                       MPI_INFO_NULL, false, &made);
    }
    return made;
}

/* What a rank sends after a blocking constructor cannot arrive before another rank has entered it. */
void step_late_constructor(actor *actor, team *parent)
{
    team team = team_duplicate(parent);
    message message = message_draw(actor, &team, 1);
    if (message.to == world_rank) {
        int is_there;
        come_late(actor, 1);
        MPI_Iprobe(MPI_ANY_SOURCE, MPI_ANY_TAG, team.comm, &is_there, MPI_STATUS_IGNORE);
        if (is_there)
            fail("rank %d has left a constructor that this rank has not entered", message.from);
    }
    MPI_Comm made = construct(actor, &team);
    if (message.from == world_rank)
        MPI_Bsend(NULL, 0, MPI_BYTE, team_peer(&team, message.to), 0, team.comm);
    if (message.to == world_rank)
        MPI_Recv(NULL, 0, MPI_BYTE, team_peer(&team, message.from), 0, team.comm, MPI_STATUS_IGNORE);
    MPI_Comm_free(&made);
    team_free(&team);
}
