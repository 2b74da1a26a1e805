/* src/base/bell.[ch] and wait.c, for the models that include this: store buffers, bells and waiters.
 *
 * A store waits in its actor's buffer for any time, while the actor goes on to load. An atomic instruction
 * empties the actor's own buffer. The one assumption is in linger(), and SLOW_STORES drops it. A sleep has no
 * limit unless TIMED_SLEEPS is set, so a lost wake-up shows as an invalid end state.
 *
 * The including model defines ACTORS, BELLS, is_buffered(actor) and drain(actor). */

#ifdef TIMED_SLEEPS
#define time_is_up timeout
#else
#define time_is_up false
#endif

byte word[BELLS];
byte asleep[BELLS]; /* the kernel's list: a bit for each actor */
bool doorbell[BELLS];
byte datagrams[BELLS];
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

inline wake(bell) {
    value = word[bell];
    if
    :: atomic { value & 1 && word[bell] == value -> drain(me); word[bell] = rung(value); value = 0 };
       if
       :: doorbell[bell] -> datagrams[bell]++
       :: else
       fi;
       asleep[bell] = 0
    :: atomic { !(value & 1 && word[bell] == value) -> value = 0 }
    fi
}

/* No fence: the caller's store may still be in its buffer. */
inline ring(bell) {
    if
    :: word[bell] & 1 -> wake(bell)
    :: else
    fi
}

inline sleep_on_futex(bell) {
    d_step { asleep[bell] = asleep[bell] | (word[bell] == armed) << me };
    d_step { !(asleep[bell] & 1 << me) || time_is_up -> asleep[bell] = asleep[bell] & ~(1 << me) }
}

/* dn_waiter_pause. Spinning and yielding only repeat the look, so the waiter here arms the bell at once. */
inline pause(bell) {
    if
    :: armed -> sleep(bell); armed = 0
    :: else ->
       d_step { drain(me); word[bell] = word[bell] | 1; armed = word[bell] };
       linger()
#ifdef FAULT_NO_SECOND_LOOK
       ; sleep(bell); armed = 0
#endif
    fi
}
