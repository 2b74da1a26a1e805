/* Two writers find a queue full, as in src/transport/shm/queue.c: neither sleeps while there is room for it.
 *
 * The reader takes any number of packets and then leaves MPI, so no later packet makes up for a wake-up that
 * is lost. One writer needs the room of two packets. With SHARED_BIT their places are equal modulo 64. */

#define WRITERS 2
#define ACTORS 3 /* the writers, and then the reader */
#define READER 2
#define DOORBELLS WRITERS
#define CAPACITY 3

#ifdef SHARED_BIT
#define bit_of(writer) 1
#else
#define bit_of(writer) (1 << (writer))
#endif
#define reason_of(writer) ((writer) + 1)
#define has_room(writer) (taken + reason_of(writer) - freed <= CAPACITY)

byte taken = CAPACITY, freed, wanted;
byte buffered_freed; /* the reader's latest store to `freed`, or 0 */
#define is_buffered(actor) (actor == READER && buffered_freed)
#define drain(actor) \
    freed = (is_buffered(actor) -> buffered_freed : freed); \
    buffered_freed = (actor == READER -> 0 : buffered_freed)

#define sleep sleep_on_futex
#include "sleeping.pml"

/* dn_jobs_wake */
inline wake_places(places) {
    if :: places & bit_of(0) -> ring(0) :: else fi;
    if :: places & bit_of(1) -> ring(1) :: else fi
}

inline refuse() {
    if
    :: wanted & bit_of(me)
    :: else ->
       wanted = wanted | bit_of(me);
#if defined FAULT_RINGS_ONLY_ITSELF
       ring(me)
#elif !defined FAULT_NO_LOOK_AFTER_ASKING
       wake_places(bit_of(me))
#endif
    fi
}

proctype writer(byte me) {
    byte armed, value;
    do
    :: d_step { has_room(me) -> taken = taken + reason_of(me) }; break
    :: !has_room(me) -> refuse(); pause(me)
    od
}

proctype reader(byte me) {
    byte read, places, value;
    do
    :: read < CAPACITY ->
       d_step { read++; buffered_freed = read }; /* dn_reader_consume, which has no fence */
       if
       :: wanted ->
          d_step { drain(me); places = wanted; wanted = 0 };
          wake_places(places)
       :: else
       fi
    :: break
    od
}

/* A writer may rightly sleep for ever here, so this judges the end, and then spins so that nothing else does. */
proctype judge() {
    timeout -> assert(!(asleep[0] && has_room(0)) && !(asleep[1] && has_room(1)));
    do
    :: skip; skip
    od
}

init {
    atomic {
        run writer(0);
        run writer(1);
        run reader(READER);
        run judge()
    }
}
