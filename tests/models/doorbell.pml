/* Two threads of one process wait, as in src/progress/progress.c, for a message each: neither sleeps through it.
 *
 * Either thread may take in the other's message. With NETWORK one of the messages makes a descriptor ready
 * and rings no doorbell, and the threads sleep in dn_doorbell_sleep_polling. */

#define THREADS 2
#define ACTORS 4 /* the threads, and then a sender for each */
#define DOORBELLS 1

/* Each store sets a flag. */
#define PUBLISHED(thread) (1 << (thread))
#define COMPLETE(thread) (4 << (thread))
#define ALL_PUBLISHED 3
byte memory, buffer[ACTORS];
#define is_buffered(actor) buffer[actor]
#define drain(actor) memory = memory | buffer[actor]; buffer[actor] = 0

byte consumed;  /* under the VCI's lock */
byte in_socket; /* PUBLISHED, for the network's messages */

#ifdef NETWORK
#define sleep sleep_polling
#else
#define sleep sleep_on_futex
#endif
#include "sleeping.pml"

byte sleepers;

inline sleep_polling(doorbell) {
    sleepers++;
    if
    :: wake_socket[doorbell] -> sleep_on_futex(doorbell); sleepers--
    :: d_step { !wake_socket[doorbell] -> wake_socket[doorbell] = true };
       if
#ifndef FAULT_POLLS_WITHOUT_LOOKING
       :: word[doorbell] != armed
       :: word[doorbell] == armed ->
#else
       ::
#endif
          if
          :: datagrams[doorbell] -> datagrams[doorbell]--
          :: !datagrams[doorbell] && (in_socket || time_is_up)
          fi
       fi;
       wake_socket[doorbell] = false;
       if
       :: d_step { sleepers == 1 -> sleepers-- }
       :: d_step { sleepers > 1 -> sleepers-- }
#ifndef FAULT_POLLER_LEAVES_SILENTLY
          ; wake(doorbell)
#endif
       fi
    fi
}

proctype thread(byte me) {
    byte armed, value, arrived;

    do
    :: (memory | buffer[me]) & COMPLETE(me) -> break
    :: else ->
       d_step { /* A last look covers every VCI. Whoever gets the lock sees all that its last holder stored. */
           drain(0); drain(1);
           arrived = (memory & ALL_PUBLISHED | in_socket) & ~consumed;
           consumed = consumed | arrived;
           in_socket = 0;
           buffer[me] = arrived * COMPLETE(0)
       };
       if
       :: d_step { arrived -> arrived = 0; armed = 0 }
#ifndef FAULT_OTHER_THREADS_NOT_TOLD
          ; ring(0)
#endif
       :: else -> pause(0)
       fi
    od
}

proctype sender(byte me) {
    byte value;
    buffer[me] = PUBLISHED(me - THREADS);
    ring(0)
}

proctype remote_sender(byte addressee) {
    in_socket = PUBLISHED(addressee)
}

init {
    atomic {
        run thread(0);
        run thread(1);
        run sender(2);
#ifdef NETWORK
        run remote_sender(1)
#else
        run sender(3)
#endif
    }
}
