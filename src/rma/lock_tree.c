#include "rma/lock_tree.h"

#include "base/memory.h"
#include "rma/lock.h"

/* Domain n has the children RADIX * n + 1 and so on. 100,000 domains then lie within 6 links of the root. */
enum { RADIX = 8 };

/* A process sees the tree as sides: one for each neighbouring domain, after one for its own calls. */
enum { OWN_CALLS, FIRST_NEIGHBOR, MOST_SIDES = FIRST_NEIGHBOR + 1 + RADIX };

typedef struct {
    int domain, leader;

    /* What this process has borrowed from that side. */
    enum { NOT_BORROWED, BEING_BORROWED, BORROWED, BEING_RETURNED } stage;
    bool is_contested;

    /* Those on that side that borrow from this process, by their dn_loan_stage. */
    dn_list asking, holding, leaving;
    int users; /* those that ask or hold, warned or not */
} tree_side;

typedef struct dn_lock_tree {
    dn_window *window;
    int users; /* of all sides */
    dn_domain_share share;
    bool is_contested; /* in its own domain */
    tree_side *end, sides[MOST_SIDES];
} dn_lock_tree;

static void add_neighbor(dn_lock_tree *tree, int64_t domain)
{
    if (domain < tree->window->domain.count)
        *tree->end++ =
            (tree_side){.domain = (int)domain, .leader = dn_domain_leader(tree->window, (int)domain)};
}

static dn_lock_tree *tree_of(dn_window *window)
{
    if (window->tree)
        return window->tree;
    dn_lock_tree *tree = window->tree = dn_new(dn_lock_tree, 1);
    tree->window = window;
    tree->end = &tree->sides[FIRST_NEIGHBOR];
    int64_t own = window->domain.number;
    if (own > 0)
        add_neighbor(tree, (own - 1) / RADIX);
    for (int child = 1; child <= RADIX; child++)
        add_neighbor(tree, RADIX * own + child);
    return tree;
}

static void tell(dn_window *window, int rank, dn_command_kind kind)
{
    dn_command_send(window, rank, &(dn_command){.kind = kind}, NULL, 0, 0);
}

/* ---- Doing all that the state calls for ---- */

/* Empties a list of borrowers, and tells each. A call of this process only watches its stage. */
static inline void answer_all(dn_list *borrowers, dn_command_kind kind, dn_loan_stage stage,
                              dn_list *new_list)
{
    dn_list_each (link, borrowers) {
        dn_target *borrower = dn_container_of(link, dn_target, loan);
        dn_list_remove(borrowers, link);
        if (new_list)
            dn_list_append(new_list, link);
        borrower->loan_stage = stage;
        if (borrower != borrower->window->own)
            tell(borrower->window, borrower->rank, kind);
    }
}

static void settle_own_domain(dn_lock_tree *tree, bool is_needed)
{
    const dn_window *window = tree->window;
    bool may_lend = window->domain.count > 1 && window->domain.members->rank == 0;
    if (is_needed && !tree->share && !tree->is_contested) {
        if (may_lend) /* before sharing: a writer queues first, and then reads this */
            window->domain.words->is_lent = true;
        tree->share = dn_domain_try_share(window);
        tree->is_contested = !tree->share;
    } else if (!is_needed) {
        if (may_lend && window->domain.words->is_lent)
            window->domain.words->is_lent = false;
        dn_domain_unshare(window, tree->share);
        tree->share = DN_SHARE_NONE;
        tree->is_contested = false;
    }
}

static void settle_borrowing(dn_lock_tree *tree, tree_side *side, bool is_needed)
{
    if (is_needed && side->stage == NOT_BORROWED && !tree->is_contested) {
        side->stage = BEING_BORROWED;
        tell(tree->window, side->leader, DN_COMMAND_BORROW);
    } else if (!is_needed && (side->stage == BEING_BORROWED || side->stage == BORROWED)) {
        side->stage = BEING_RETURNED;
        side->is_contested = false;
        tell(tree->window, side->leader, DN_COMMAND_RETURN);
    }
}

/* Borrowers on one side depend on this domain and on every other side. */
static void settle_lending(const dn_lock_tree *tree, tree_side *side)
{
    bool is_contested = tree->is_contested, has_all = true, is_returning = false;
    for (const tree_side *other = &tree->sides[FIRST_NEIGHBOR]; other < tree->end; other++) {
        if (other == side)
            continue;
        is_contested |= other->is_contested;
        has_all &= other->stage == BORROWED;
        is_returning |= other->stage == BEING_RETURNED;
    }
    if (is_contested) {
        answer_all(&side->asking, DN_COMMAND_WARN, DN_LOAN_REFUSED, NULL);
        answer_all(&side->holding, DN_COMMAND_WARN, DN_LOAN_WARNED, NULL);
    } else if (has_all) {
        answer_all(&side->asking, DN_COMMAND_LEND, DN_LOAN_GRANTED, &side->holding);
    }
    if (!is_returning)
        answer_all(&side->leaving, DN_COMMAND_RETURNED, DN_LOAN_NONE, NULL);
}

static void settle(dn_lock_tree *tree)
{
    settle_own_domain(tree, tree->users > 0);
    for (tree_side *side = &tree->sides[FIRST_NEIGHBOR]; side < tree->end; side++)
        settle_borrowing(tree, side, tree->users > side->users);
    for (tree_side *side = tree->sides; side < tree->end; side++)
        settle_lending(tree, side);
}

/* ---- What changes the state. Each gives false if it does not fit that. ---- */

static bool start_loan(dn_lock_tree *tree, tree_side *side, dn_target *borrower)
{
    if (borrower->loan_stage != DN_LOAN_NONE)
        return false;
    borrower->loan_stage = DN_LOAN_ASKED;
    dn_list_append(&side->asking, &borrower->loan);
    side->users++;
    tree->users++;
    return true;
}

static bool end_loan(dn_lock_tree *tree, tree_side *side, dn_target *borrower)
{
    dn_loan_stage stage = borrower->loan_stage;
    if (stage == DN_LOAN_NONE || stage == DN_LOAN_RETURNED)
        return false;
    if (stage == DN_LOAN_ASKED || stage == DN_LOAN_GRANTED)
        dn_list_remove(stage == DN_LOAN_ASKED ? &side->asking : &side->holding, &borrower->loan);
    borrower->loan_stage = DN_LOAN_RETURNED;
    dn_list_append(&side->leaving, &borrower->loan);
    side->users--;
    tree->users--;
    return true;
}

/* A LEND or a WARN may have crossed the RETURN, and then means nothing. */
static bool hear_lender(tree_side *side, dn_command_kind kind)
{
    if (side->stage == BEING_RETURNED) {
        if (kind == DN_COMMAND_RETURNED)
            side->stage = NOT_BORROWED;
    } else if (kind == DN_COMMAND_WARN && side->stage != NOT_BORROWED) {
        side->is_contested = true;
    } else if (kind == DN_COMMAND_LEND && side->stage == BEING_BORROWED) {
        side->stage = BORROWED;
    } else {
        return false;
    }
    return true;
}

static bool hear(dn_lock_tree *tree, dn_target *sender, dn_command_kind kind)
{
    if (kind == DN_COMMAND_WRITER_WAITS) {
        tree->is_contested |= tree->share != DN_SHARE_NONE;
        return true;
    }
    int domain = dn_domain_of(tree->window, sender->rank);
    tree_side *side = &tree->sides[FIRST_NEIGHBOR];
    while (side < tree->end && side->domain != domain)
        side++;
    if (side == tree->end)
        return false;
    if (kind == DN_COMMAND_BORROW)
        return start_loan(tree, side, sender);
    return kind == DN_COMMAND_RETURN ? end_loan(tree, side, sender) : hear_lender(side, kind);
}

int dn_lock_tree_take(dn_target *sender, const dn_command *command)
{
    dn_lock_tree *tree = tree_of(sender->window);
    if (!hear(tree, sender, command->kind))
        return dn_command_malformed("out of turn for MPI_Win_lock_all");
    settle(tree);
    return MPI_SUCCESS;
}

/* ---- This process's own calls ---- */

static dn_wait_reason tree_reason(const dn_window *window, const char *action)
{
    int rank = window->comm->rank;
    dn_am_lock();
    for (const tree_side *side = &window->tree->sides[FIRST_NEIGHBOR]; side < window->tree->end; side++)
        if (side->stage == BEING_BORROWED || side->stage == BEING_RETURNED)
            rank = side->leader;
    dn_am_unlock();
    return dn_reason_action(dn_comm_peer(window->comm, rank), action);
}

static void change_own_loan(dn_window *window, bool (*change)(dn_lock_tree *, tree_side *, dn_target *))
{
    dn_am_lock();
    dn_lock_tree *tree = tree_of(window);
    change(tree, &tree->sides[OWN_CALLS], window->own);
    settle(tree);
    dn_am_unlock();
}

int dn_lock_tree_borrow(dn_window *window, bool *is_granted)
{
    change_own_loan(window, start_loan);
    dn_try(dn_wait_for(tree_reason(window, "grant a lock"), window->own->loan_stage != DN_LOAN_ASKED));
    *is_granted = window->own->loan_stage != DN_LOAN_REFUSED;
    return *is_granted ? MPI_SUCCESS : dn_lock_tree_return(window);
}

int dn_lock_tree_return(dn_window *window)
{
    change_own_loan(window, end_loan);
    return dn_wait_for(tree_reason(window, "take back a lock"), window->own->loan_stage == DN_LOAN_NONE);
}
