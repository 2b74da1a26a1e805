/* A receiver and its senders divide messages through one word, as in src/p2p/shared_copy.c and
 * src/transport/shm/direct.c: each unit is copied once, and none after either side has got its buffer back.
 *
 * The receiver uses the word for one message after another, each from a sender of its own that may come at any
 * time. The kernel may refuse any copy. */

#define MESSAGES 3
#define UNITS 3

byte word_use, word_taken;
byte copies[MESSAGES * UNITS];
bool is_received[MESSAGES], is_sent[MESSAGES];

/* The units that COPIED and DATA packets have reported, and those that a CTS has asked for. */
byte to_receiver[MESSAGES], to_sender[MESSAGES], asked[MESSAGES];
bool is_invited[MESSAGES];

#ifdef FAULT_USE_IGNORED
#define taken_in(use) (word_use == (use) - 1 -> 0 : word_taken)
#else
#define taken_in(use) (word_use == (use) -> word_taken : (word_use == (use) - 1 -> 0 : UNITS))
#endif

/* dn_share_take. It adds to `got`. */
inline take(most) {
#ifndef FAULT_TAKE_NOT_ATOMIC
    atomic
#endif
    {
        before = taken_in(message + 1);
        units = (most < UNITS - before -> most : UNITS - before);
        if :: units > 0 -> d_step { word_use = message + 1; word_taken = before + units } :: else fi
    };
    d_step { got = got + units; taken = taken + units; is_last = before + units == UNITS; before = 0; units = 0 }
}

inline copy(first, count) {
    d_step {
        assert(!is_received[message] && !is_sent[message]);
        for (unit : first .. first + count - 1) {
            assert(unit < UNITS && copies[message * UNITS + unit] == 0);
            copies[message * UNITS + unit]++
        };
        unit = 0
    }
}

/* It works from the front. Sending DATA counts as copying. */
active [MESSAGES] proctype sender() {
    byte message = _pid, before, units, got, taken, done, unit;
    bool is_last;
    is_invited[message];
    do
    :: !is_last ->
       take(1);
       if :: take(UNITS) /* the queue was chosen, or the kernel has refused */ :: skip fi;
       if
       :: got > 0 -> copy(taken - got, got); d_step { to_receiver[message] = to_receiver[message] + got; done = done + got; got = 0 }
       :: else
       fi
    :: asked[message] > 0 ->
       copy(taken, asked[message]);
       d_step { to_receiver[message] = to_receiver[message] + asked[message]; done = done + asked[message]; asked[message] = 0 }
    :: done + to_sender[message] == UNITS -> break
#ifdef FAULT_SENDER_LEAVES_EARLY
    :: is_last -> break
#endif
    od;
    is_sent[message] = true
}

active proctype receiver() {
    byte message, before, units, got, taken, done, unit;
    bool is_last;
    for (message : 0 .. MESSAGES - 1) {
        d_step { taken = 0; done = 0; is_last = false; is_invited[message] = true };
        do
        :: !is_last ->
           take(1);
           if
           :: got > 0 -> copy(UNITS - taken, got); d_step { to_sender[message] = to_sender[message] + got; done = done + got; got = 0 }
           :: got > 0 -> take(UNITS); d_step { asked[message] = got; got = 0 } /* refused */
           :: else
           fi
        :: done + to_receiver[message] == UNITS -> break
        od;
        atomic {
            for (unit : 0 .. UNITS - 1) { assert(copies[message * UNITS + unit] == 1) };
            unit = 0;
            is_received[message] = true
        }
    }
}
