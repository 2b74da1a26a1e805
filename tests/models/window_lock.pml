/* The lock of src/rma/lock.c: it keeps writers apart, passes nobody over for ever, and leaves nobody asleep.
 *
 * Time is left out: a gate may open, and a timeout run out, at any moment. To compete before queueing is only
 * to come later. The switches choose the program.
 *
 *     none                two writers and two readers take one lock again and again
 *     GATE_STAYS_CLOSED   the same, once a closing outlasts the readers' epochs
 *     DEPENDENT           one reader keeps the lock until the other has had it
 *     LOCK_ALL            a writer takes two locks in either order, and a reader all, as in lock_all.c
 *
 * A reader may also share the whole domain through its one word. */

#if defined LOCK_ALL
#define WRITERS 1
#define ACTORS 2
#else
#define WRITERS 2
#define ACTORS 4
#endif
#define NOT_WAITING 255

typedef words_of_a_rank {
    byte readers, waiting_readers, waiting_writers; /* with the two flags, these are the lock word */
    bool writer, phase;
    byte next_ticket, now_serving
}
words_of_a_rank lock_words[2];
#define it lock_words[target]

byte sharers;
bool has_had_writer; /* with `sharers`, one word */

bool awaited[ACTORS], rung[ACTORS];
byte reading[2], writing[2];       /* who believes to have each lock */
byte passed[ACTORS] = NOT_WAITING; /* how often others have got the lock while this one waits */
bool second_reader_was_in;

/* A waiter is passed by each writer once at most. With the gate closed, a reader passes a writer only when
 * another writer hands it the lock. */
#if defined GATE_STAYS_CLOSED
#define counts(by_writer) (!by_writer && other < WRITERS)
#define MOST_PASSINGS (WRITERS * (ACTORS - WRITERS))
#elif defined LOCK_ALL || defined DEPENDENT
#define counts(by_writer) false
#define MOST_PASSINGS 0
#else
#define counts(by_writer) (by_writer && other != me)
#define MOST_PASSINGS (WRITERS - 1)
#endif

inline count_passing(by_writer) {
    for (other : 0 .. ACTORS - 1) {
        if
        :: counts(by_writer) && passed[other] != NOT_WAITING ->
           passed[other]++;
           assert(passed[other] <= MOST_PASSINGS)
        :: else
        fi
    };
    other = 0
}

/* The doorbell is taken to work: doorbell.pml shows that. */
inline wake_waiters() {
    d_step {
        for (other : 0 .. ACTORS - 1) { rung[other] = rung[other] || awaited[other] };
        other = 0
    }
}
#define sleep() d_step { rung[me] -> rung[me] = false }
#define stop_waiting() awaited[me] = false; rung[me] = false; passed[me] = NOT_WAITING

#ifdef FAULT_WRITERS_IGNORE_SHARERS
#define has_readers (it.readers > 0)
#else
#define has_readers (it.readers > 0 || sharers > 0)
#endif
#define is_free (!it.writer && !has_readers)
#ifdef FAULT_WRITERS_RACE
#define is_my_turn true
#else
#define is_my_turn (it.now_serving == ticket)
#endif

inline lock_alone() {
    has_had_writer = true;
    if
    :: d_step { is_free && it.waiting_writers + it.waiting_readers == 0 -> it.writer = true }
    :: else ->
       awaited[me] = true;
       d_step { ticket = it.next_ticket; it.next_ticket = (ticket + 1) % WRITERS };
       d_step { it.waiting_writers++; passed[me] = 0 };
       do
       :: d_step { is_my_turn && is_free -> it.waiting_writers--; it.writer = true; count_passing(1) }; break
       :: !(is_my_turn && is_free) -> sleep()
       od;
       atomic { it.now_serving = (ticket + 1) % WRITERS; ticket = 0; stop_waiting() }
    fi;
    d_step { assert(reading[target] + writing[target] == 0); writing[target]++ }
}

inline unlock_alone() {
    d_step {
        writing[target]--;
        it.writer = false;
#ifndef FAULT_NOT_HANDED_TO_READERS
        if
        :: it.waiting_readers > 0 ->
           it.readers = it.waiting_readers; it.waiting_readers = 0;
#ifndef FAULT_PHASE_KEPT
           it.phase = !it.phase
#endif
        :: else
        fi;
#endif
        wakes = it.readers + it.waiting_readers + it.waiting_writers > 0
    };
    if :: wakes -> wakes = false; wake_waiters() :: else fi
}

#ifdef FAULT_READERS_IGNORE_WRITERS
#define is_open (!it.writer)
#else
#define is_open (!it.writer && it.waiting_writers == 0)
#endif
#if defined GATE_STAYS_CLOSED || defined FAULT_GATE_NEVER_OPENS
#define gate_may_open false
#else
#ifdef FAULT_GATE_IGNORES_SHARERS
#define gate_may_open (!it.writer && it.readers > 0)
#else
#define gate_may_open (!it.writer && has_readers)
#endif
#endif
#define may_read (it.phase == phase && (is_open || gate_may_open))

inline lock_shared(has_timeout) {
    granted = true;
    if
    :: d_step { is_open -> it.readers++; count_passing(0) }
    :: !is_open ->
#ifndef FAULT_AWAITED_TOO_LATE
       awaited[me] = true;
#endif
       d_step { it.waiting_readers++; phase = it.phase; passed[me] = 0 };
       do
       :: d_step { it.phase != phase -> count_passing(0) }; break
       :: d_step { may_read -> it.waiting_readers--; it.readers++; count_passing(0) }; break
       :: d_step { it.phase == phase && has_timeout -> it.waiting_readers--; granted = false }; break
       :: it.phase == phase && !may_read && !has_timeout -> awaited[me] = true; sleep()
       od;
       atomic { phase = false; stop_waiting() }
    fi;
    d_step { assert(!granted || writing[target] == 0); reading[target] = reading[target] + granted }
}

inline unlock_shared() {
    d_step { reading[target]--; it.readers--; wakes = it.readers == 0 && it.waiting_writers > 0 };
    if :: wakes -> wakes = false; wake_waiters() :: else fi
}

#ifdef FAULT_SHARERS_IGNORE_WRITERS
#define may_share_domain true
#else
#define may_share_domain (!has_had_writer)
#endif
#define share_domain() d_step { may_share_domain -> assert(writing[0] + writing[1] == 0); sharers++; reading[0]++; reading[1]++ }

inline unshare_domain() {
    d_step { reading[0]--; reading[1]--; sharers--; wakes = sharers == 0 && has_had_writer };
#ifdef FAULT_LAST_SHARER_IS_SILENT
    wakes = false;
#endif
    if :: wakes -> wakes = false; wake_waiters() :: else fi
}

proctype writes(byte me) {
    byte target, ticket, other;
    bool wakes;
    do
    :: skip;
#ifdef LOCK_ALL
       if :: target = 0 :: target = 1 fi;
       lock_alone(); target = 1 - target;
       lock_alone(); unlock_alone(); target = 1 - target;
#else
       lock_alone();
#endif
       unlock_alone()
    :: break
    od
}

#ifdef FAULT_LOCK_ALL_KEEPS_ITS_LOCKS
#define SECOND_HAS_TIMEOUT false
#else
#define SECOND_HAS_TIMEOUT true
#endif

#define wait_for_second_reader() second_reader_was_in = second_reader_was_in || me > WRITERS; second_reader_was_in

proctype reads(byte me) {
    byte target, other;
    bool phase, granted, wakes;
#if defined LOCK_ALL
    do
    :: if :: target = 0 :: target = 1 fi;
       lock_shared(true);
       if
       :: granted ->
          target = 1 - target;
          lock_shared(SECOND_HAS_TIMEOUT);
          if :: granted -> unlock_shared() :: else fi;
          target = 1 - target;
          unlock_shared()
       :: else
       fi
    :: lock_shared(false); unlock_shared() /* back_off */
    :: share_domain(); unshare_domain()
    :: break
    od
#elif defined DEPENDENT
    if
    :: lock_shared(false); wait_for_second_reader(); unlock_shared()
    :: share_domain(); wait_for_second_reader(); unshare_domain()
    fi
#else
    if :: me > WRITERS -> if :: share_domain(); unshare_domain() :: skip fi :: else fi;
    do
    :: skip; lock_shared(false); unlock_shared()
    :: break
    od
#endif
}

init {
    byte actor;
    atomic {
        for (actor : 0 .. ACTORS - 1) {
            if :: actor < WRITERS -> run writes(actor) :: else -> run reads(actor) fi
        }
    }
}
