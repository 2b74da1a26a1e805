/* The hand-over between the program's thread and the helper, as in src/base/threaded.[ch], base/lock.h and
 * progress/background.c: the two are never inside a lock together, work that is left behind gets done, and the
 * locks are plain stores again once the program has made a round.
 *
 * The program makes CALLS calls and is then absent for ever. Its plain stores wait in a buffer, which only an
 * atomic instruction of its own or the helper's membarrier empties at once. Work can be done only once a peer
 * has answered, which rings the process's doorbell. Only the helper's rests between looks have a time limit. */

#define CALLS 3

mtype = { IN_SOLO, HELD };
chan stores = [8] of { mtype, bool };
hidden mtype place;
hidden byte stored;

bool is_threaded, is_in_solo, held;
bool watches, is_asked, stands_in, sleeps_without_limit, program_sleeps;
bool process_armed, helper_armed; /* the two doorbells */
byte inside, work, answers;

inline drain_one() {
    stores ? place, stored;
    if
    :: place == IN_SOLO -> is_in_solo = stored
    :: else -> held = stored
    fi
}

inline drain() {
    do
    :: nempty(stores) -> drain_one()
    :: empty(stores) -> break
    od;
    skip
}

active proctype cache() {
end:
    do
    :: d_step { nempty(stores) -> drain_one() }
    od
}

inline exchange_lock() {
    d_step { drain() };
    d_step { !held -> held = true }
}

inline go_inside() {
    d_step { inside++; assert(inside == 1) }
}

inline do_answered_work() {
    d_step { work = work - answers; answers = 0 }
}

inline program_locks() {
    stores ! IN_SOLO, true;
    if
    :: !is_threaded -> stores ! HELD, true; stores ! IN_SOLO, false
    :: else -> stores ! IN_SOLO, false; exchange_lock()
    fi;
    go_inside()
}

inline program_unlocks() {
    inside--;
    stores ! HELD, false
}

inline wake_if_it_must_watch() {
    if
    :: sleeps_without_limit && watches -> helper_armed = false
    :: else
    fi
}

active proctype program() {
    byte calls;
    for (calls : 1 .. CALLS) {
        if
        :: program_locks(); work++; program_unlocks(); /* and dn_background_note_work */
           if
           :: !watches -> d_step { drain(); watches = true }; wake_if_it_must_watch()
           :: else
           fi
        :: if /* a round */
           :: is_asked ->
              d_step { drain(); is_asked = false };
#ifndef FAULT_HELPER_NOT_TOLD_OF_RETURN
              if
              :: stands_in -> process_armed = false
              :: else
              fi
#endif
           :: else
           fi;
           program_locks(); do_answered_work(); program_unlocks()
        :: d_step { drain(); program_sleeps = true };
           program_sleeps = false;
#ifndef FAULT_SLEEPER_LEAVES_SILENTLY
           wake_if_it_must_watch()
#endif
        fi
    }
}

active proctype peer() {
end:
    do
    :: atomic { answers < work -> answers++ }; process_armed = false
    od
}

#define must_step_back (!is_asked || program_sleeps)
#define has_reason_to_watch (watches && !program_sleeps)

inline helper_locks() {
    d_step { !held -> held = true };
    go_inside()
}

inline helper_unlocks() {
    inside--;
    held = false
}

inline enter() {
    is_threaded = true;
#ifndef FAULT_NO_MEMBARRIER
    d_step { drain() };
#endif
#ifndef FAULT_SOLO_NOT_AWAITED
    !is_in_solo
#endif
}

inline look_for_work() {
#ifdef FAULT_RESTS_AFTER_LOOKING
    helper_locks(); has_work = (work > 0); helper_unlocks();
    watches = has_work
#else
    watches = false;
    helper_locks(); has_work = (work > 0); helper_unlocks();
    if
    :: has_work -> watches = true
    :: else
    fi
#endif
}

inline stand_in() {
    stands_in = true;
    is_asked = true;
    enter();
    do
    :: must_step_back -> break
    :: else ->
       look_for_work();
       if
       :: !has_work -> break
       :: else
       fi;
       process_armed = true;
       helper_locks(); moved = (answers > 0); do_answered_work(); helper_unlocks();
       if
       :: moved || must_step_back
       :: else ->
end_standing_in:
          !process_armed
       fi
    od;
    is_threaded = false;
    stands_in = false
}

active proctype helper() {
    bool has_work, moved;
    do
    :: is_asked = true; /* and some time passes */
       if
       :: is_asked && has_reason_to_watch -> stand_in()
       :: else
       fi;
       sleeps_without_limit = true;
       do
       :: helper_armed = true;
          if
          :: has_reason_to_watch -> break
          :: else ->
end:         !helper_armed
          fi
       od;
       sleeps_without_limit = false
    od
}

active proctype judge() {
    timeout;
    assert(work == 0);
    assert(is_asked || !is_threaded)
}
