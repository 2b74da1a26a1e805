/* The lock tree of src/rma/lock_tree.c, on three domains in a row. The middle one lends on what it borrows.
 *
 * A rank that has been granted MPI_Win_lock_all holds every domain's share. When no rank is in that epoch or
 * its calls, no share is held. And once a waiting writer's warning has spread, nobody new is granted. A writer
 * comes to the last domain. A handler runs under a lock, so each is one step. */

#define DOMAINS 3
#define LAST (DOMAINS - 1)
#define OWN 2 /* the sides are the left, the right and a process's own calls */
#define has_side(me, side) (side == 0 && me > 0 || side == 1 && me < LAST)

mtype = { BORROW, LEND, WARN, RETURN, RETURNED }
#define NOT_BORROWED 0
#define BEING_BORROWED 1
#define BORROWED 2
#define BEING_RETURNED 3

#define NONE 0
#define ASKED 1
#define REFUSED 2
#define GRANTED 3
#define WARNED 4
#define LEAVING 5

typedef tree { byte stage[2]; bool side_is_contested[2]; byte loan[3]; bool is_contested }
tree trees[DOMAINS];
bool share[DOMAINS];
chan inbox[2 * DOMAINS] = [5] of { mtype }; /* by domain, and the side that it comes from */

bool writer_waits, writer_holds, writer_has_told;
byte in_calls; /* ranks between the start of MPI_Win_lock_all and the end of MPI_Win_unlock_all */
hidden byte side, other, users;
hidden byte contested, has_all, is_returning;

#define it trees[me]
#define uses(side) (it.loan[side] != NONE && it.loan[side] != LEAVING)
#define quiet (len(inbox[1]) + len(inbox[2]) + len(inbox[3]) + len(inbox[4]) == 0)

inline tell(to, kind) {
    if
    :: to == 0 -> assert(nfull(inbox[2 * me - 1])); inbox[2 * me - 1] ! kind
    :: to == 1 -> assert(nfull(inbox[2 * me + 2])); inbox[2 * me + 2] ! kind
    :: else
    fi
}

inline settle_own_domain() {
    if
    :: users > 0 && !share[me] && !it.is_contested ->
       share[me] = me != LAST || !(writer_waits || writer_holds);
       it.is_contested = !share[me]
    :: users == 0 -> share[me] = false; it.is_contested = false
    :: else
    fi
}

inline settle_borrowing() {
    if
    :: has_side(me, side) && users > uses(side) && it.stage[side] == NOT_BORROWED && !it.is_contested ->
       it.stage[side] = BEING_BORROWED; tell(side, BORROW)
    :: users == uses(side) && (it.stage[side] == BEING_BORROWED || it.stage[side] == BORROWED) ->
       it.stage[side] = BEING_RETURNED; it.side_is_contested[side] = false; tell(side, RETURN)
    :: else
    fi
}

inline settle_lending() {
    contested = it.is_contested; has_all = true; is_returning = false;
    for (other : 0 .. 1) {
        if
        :: other != side && has_side(me, other) ->
           contested = contested || it.side_is_contested[other];
#ifndef FAULT_LENDS_TOO_EARLY
           has_all = has_all && it.stage[other] == BORROWED;
#endif
#ifndef FAULT_CONFIRMS_TOO_EARLY
           is_returning = is_returning || it.stage[other] == BEING_RETURNED
#endif
        :: else
        fi
    };
    if
    :: contested && it.loan[side] == ASKED -> it.loan[side] = REFUSED; tell(side, WARN)
#ifndef FAULT_HOLDERS_NOT_WARNED
    :: contested && it.loan[side] == GRANTED -> it.loan[side] = WARNED; tell(side, WARN)
#endif
    :: !contested && has_all && it.loan[side] == ASKED -> it.loan[side] = GRANTED; tell(side, LEND)
    :: !is_returning && it.loan[side] == LEAVING -> it.loan[side] = NONE; tell(side, RETURNED)
    :: else
    fi
}

inline settle() {
    users = uses(0) + uses(1) + uses(OWN);
    settle_own_domain();
    for (side : 0 .. 1) { settle_borrowing() };
    for (side : 0 .. OWN) { settle_lending() };
    skip
}

/* The assertions are the code's checks of a command that comes out of turn. */
inline hear(from) {
    inbox[2 * me + from] ? kind;
    if
    :: kind == BORROW -> assert(it.loan[from] == NONE); it.loan[from] = ASKED
    :: kind == RETURN -> assert(uses(from)); it.loan[from] = LEAVING
    :: else ->
       if
       :: it.stage[from] == BEING_RETURNED -> it.stage[from] = (kind == RETURNED -> NOT_BORROWED : BEING_RETURNED)
       :: kind == WARN && (it.stage[from] == BEING_BORROWED || it.stage[from] == BORROWED) ->
          it.side_is_contested[from] = true
       :: kind == LEND && it.stage[from] == BEING_BORROWED -> it.stage[from] = BORROWED
       :: else -> assert(false)
       fi
    fi;
    kind = 0;
    settle()
}

proctype handles(byte me) {
    mtype kind;
end:
    do
    :: d_step { len(inbox[2 * me]) > 0 -> hear(0) }
    :: d_step { len(inbox[2 * me + 1]) > 0 -> hear(1) }
    od
}

#define holds_all (it.loan[OWN] == GRANTED || it.loan[OWN] == WARNED)

proctype locks_all(byte me) {
    bool was_quiet;
    do
    :: d_step {
           in_calls++;
           was_quiet = quiet && writer_has_told;
           it.loan[OWN] = ASKED;
           settle();
           assert(!(was_quiet && holds_all));
           was_quiet = false
       };
       d_step {
           it.loan[OWN] != ASKED ->
           assert(!holds_all || share[0] && share[1] && share[2] && !writer_holds);
           it.loan[OWN] = LEAVING;
           settle()
       };
       d_step { it.loan[OWN] == NONE -> in_calls--; assert(in_calls > 0 || !(share[0] || share[1] || share[2])) }
    :: break
    od
}

proctype writes(byte me) {
    do
    :: writer_waits = true;
       d_step { it.is_contested = it.is_contested || share[me]; settle(); writer_has_told = true };
       d_step { !share[me] -> writer_waits = false; writer_has_told = false; writer_holds = true };
       writer_holds = false
    :: break
    od
}

init {
    byte domain;
    atomic {
        for (domain : 0 .. LAST) { run handles(domain); run locks_all(domain) };
        run writes(LAST)
    }
}
