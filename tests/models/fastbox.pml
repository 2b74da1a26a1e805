/* One writer moves its fastbox between two readers, as in src/transport/shm/fastbox.c and receive_queues.c:
 * every packet reaches its own reader, once and in its turn.
 *
 * The writer may move at any packet, and a reader may find the fastbox idle at any moment. A reader may also
 * stand still for any time, as one does that is asleep or outside MPI: no step of a move waits for it.
 * queue.pml covers the shared queue and long payloads, so here the one is a channel and the others are left out. */

#define READERS 2
#define PACKETS 5
#define SLOTS 2
#define NOBODY 255

mtype = { EAGER, SWITCH, UNKNOWN, POLLED, IDLE };

chan shared_queue[READERS] = [2 * PACKETS] of { mtype, byte };

typedef packet {
    byte sequence, addressee, number
}

packet slots[SLOTS];
byte slots_freed, fast_path_end;
byte sent[READERS], received[READERS];

/* ---- Writing ---- */

#ifdef FAULT_LEAVES_WITH_PACKETS_INSIDE
#define is_empty true
#else
#define is_empty (slots_freed == slots_taken)
#endif

#ifdef FAULT_NO_NUMBER_SKIPPED
#define next_start slots_freed
#else
#define next_start (slots_freed + 1)
#endif

inline try_to_leave() {
    d_step { user = (is_empty -> NOBODY : user) }
}

inline switch_to(reader) {
    d_step { user = reader; slots_taken = next_start; slots_freed = slots_taken };
    shared_queue[reader] ! SWITCH(slots_taken)
}

inline publish(reader) {
    d_step {
        slots[slots_taken % SLOTS].addressee = reader;
        slots[slots_taken % SLOTS].number = sent[reader];
        slots[slots_taken % SLOTS].sequence = slots_taken + 1;
        slots_taken++
    }
}

/* dn_slot_reserve, and the publishing that follows. */
inline send_slowly(reader) {
    if
    :: user == reader ->
       if
       :: fast_path_end == 0 -> try_to_leave()
       :: else
       fi
    :: user != reader ->
       if
       :: user != NOBODY -> try_to_leave()
       :: else
       fi;
       if
       :: user == NOBODY -> switch_to(reader)
       :: else
       fi
    :: user != reader
    fi;
    if
    :: user == reader ->
       d_step { slots_taken - slots_freed < SLOTS -> fast_path_end = slots_freed + SLOTS };
       publish(reader)
    :: else -> shared_queue[reader] ! EAGER(sent[reader])
    fi
}

proctype writer() {
    byte user = NOBODY, slots_taken, addressee;

    do
    :: sent[0] + sent[1] == PACKETS -> break
    :: atomic { sent[0] + sent[1] < PACKETS -> if :: addressee = 0 :: addressee = 1 fi };
       if
       :: user == addressee && slots_taken < fast_path_end -> publish(addressee)
       :: else -> send_slowly(addressee)
       fi;
       sent[addressee]++
    od
}

/* ---- Reading ---- */

#define next slots[slots_read % SLOTS]
#define has_packet (next.sequence == slots_read + 1)

inline take(its_number) {
    assert(its_number == received[me]);
    received[me]++
}

proctype reader(byte me) {
    mtype fastbox = UNKNOWN;
    byte slots_read, value;

end:
    do
    :: atomic { shared_queue[me] ? EAGER(value) -> take(value); value = 0 }
    :: atomic { shared_queue[me] ? SWITCH(slots_read) -> fastbox = POLLED }
    :: d_step { fastbox == POLLED && has_packet -> assert(next.addressee == me); take(next.number) };
       d_step { slots_read++; slots_freed = slots_read }
    :: fastbox == POLLED ->
       if
       :: slots_freed == slots_read -> fast_path_end = 0
       :: else
       fi;
       fastbox = IDLE
#ifndef FAULT_IDLE_FASTBOX_FORGOTTEN
    :: d_step { fastbox == IDLE && has_packet -> assert(next.addressee == me); take(next.number) };
       d_step { slots_read++; slots_freed = slots_read; fastbox = POLLED }
#endif
    od
}

init {
    atomic {
        run writer();
        run reader(0);
        run reader(1)
    };
    timeout -> assert(received[0] == sent[0] && received[1] == sent[1] && sent[0] + sent[1] == PACKETS)
}
