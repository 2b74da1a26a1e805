/* src/base/doorbell.[ch] and progress/progress.c, for the models that include this: store buffers, doorbells and waiters.
 *
 * A store waits in its actor's buffer for any time, while the actor goes on to load. An atomic instruction
 * empties the actor's own buffer. The one assumption is in linger(), and SLOW_STORES drops it. A sleep has no
 * limit unless TIMED_SLEEPS is set, so a lost wake-up shows as an invalid end state. FENCED gives the ringer
 * the fence that it has on processors other than x86.
 *
 * The including model defines ACTORS, DOORBELLS, is_buffered(actor) and drain(actor). */

#ifdef TIMED_SLEEPS
#define time_is_up timeout
#else
#define time_is_up false
#endif

byte word[DOORBELLS];
byte asleep[DOORBELLS]; /* the kernel's list: a bit for each actor */
bool wake_socket[DOORBELLS];
byte datagrams[DOORBELLS];
hidden byte each;

active proctype caches() {
end:
    do
    :: d_step { is_buffered(0) -> drain(0) }
    :: d_step { is_buffered(1) -> drain(1) }
    :: d_step { is_buffered(2) -> drain(2) }
#if ACTORS > 3
    :: d_step { is_buffered(3) -> drain(3) }
#endif
    od
}

/* ASSUMED: a store that has been made when this pause begins can be seen by all when it ends. */
inline linger() {
#ifdef SLOW_STORES
    skip
#else
    d_step { for (each : 0 .. ACTORS - 1) { drain(each) }; skip }
#endif
}

#ifdef FAULT_RINGS_NOT_COUNTED
#define rung(value) (value - 1)
#else
#define rung(value) (value + 1)
#endif

inline wake(doorbell) {
    value = word[doorbell];
    if
    :: atomic { value & 1 && word[doorbell] == value -> drain(me); word[doorbell] = rung(value); value = 0 };
       if
       :: wake_socket[doorbell] -> datagrams[doorbell]++
       :: else
       fi;
       asleep[doorbell] = 0
    :: atomic { !(value & 1 && word[doorbell] == value) -> value = 0 }
    fi
}

/* Without the fence, the caller's store may still be in its buffer. */
inline ring(doorbell) {
#ifdef FENCED
    d_step { drain(me) };
#endif
    if
    :: word[doorbell] & 1 -> wake(doorbell)
    :: else
    fi
}

inline sleep_on_futex(doorbell) {
    d_step { asleep[doorbell] = asleep[doorbell] | (word[doorbell] == armed) << me };
    d_step { !(asleep[doorbell] & 1 << me) || time_is_up -> asleep[doorbell] = asleep[doorbell] & ~(1 << me) }
}

/* dn_waiter_pause. Spinning and yielding only repeat the look, so the waiter here arms the doorbell at once. */
inline pause(doorbell) {
    if
    :: armed -> sleep(doorbell); armed = 0
    :: else ->
       d_step { drain(me); word[doorbell] = word[doorbell] | 1; armed = word[doorbell] };
       linger()
#ifdef FAULT_NO_SECOND_LOOK
       ; sleep(doorbell); armed = 0
#endif
    fi
}
