/* The queues of src/transport/shm/queue.[ch]: every packet arrives once, whole and in its turn.
 *
 * Two writers use one shared queue, and the first moves to its fastbox. Each packet has any size. Counts have 8
 * bits and start just short of wrapping round. If OVERSUBSCRIBED, writers rewind a ring that is empty.
 *
 * Each atomic access is a step, and is seen at once, since the code orders these by release and acquire. The
 * plain accesses between them join a step, which is sound because the model asserts that nobody else has that
 * memory. Loads that follow a store with no fence are left to doorbell.pml and room.pml, and leaving a
 * fastbox to fastbox.pml. */

#define WRITERS 2
#ifndef PACKETS
#define PACKETS 2 /* from the first writer */
#endif
#ifndef OTHERS
#define OTHERS 2 /* from the second */
#endif
#define SLOTS 2
#define LARGEST 2 /* in cache lines; a payload of 0 lies in its slot */
#ifdef OVERSUBSCRIBED
#define LINES 8
#define REWIND_FROM 2
#else
#define LINES 4
#define REWIND_FROM 255
#endif
#define LAP 4
#define FASTBOXES 1
#define PACKETS_BEFORE_FASTBOX 1
#define SHARED_QUEUE 0
#define FASTBOX 1
#define START 254
#define STALE 255 /* what an earlier packet has left */
#define FIRST_LINE (256 - LINES + 1)

#define wrap(count) ((count) & 255)
#define slot_of(queue, count) slots[(queue) * SLOTS + (count) % SLOTS]
#define line_of(queue, count) lines[(queue) * LINES + (count) % LINES]
#define content(writer, number) (LARGEST + 1 + (writer) * PACKETS + (number))

mtype = { EAGER, GROWING, SWITCH };

typedef packet {
    byte sequence;
    mtype kind;
    byte size, position, source, tag;
    byte written /* or the short payload, which shares its place */
}

packet slots[(1 + FASTBOXES) * SLOTS];
byte lines[(1 + FASTBOXES) * LINES];
byte taken_slots = START, taken_lines = FIRST_LINE;
byte freed_slots[1 + FASTBOXES] = START, freed_lines[1 + FASTBOXES] = FIRST_LINE;

/* ---- Writing ---- */

#define draft slot_of(queue, slot)
#define fits(from, length) (length == 0 || from % LINES + length <= LAP)

#ifdef FAULT_SLOTS_OVERRUN
#define has_slot (wrap(slot - known_slots) <= SLOTS)
#else
#define has_slot (wrap(slot - known_slots) < SLOTS)
#endif

#ifdef FAULT_COUNTS_DO_NOT_WRAP
#define has_lines(length) (wrap(position + length) - known_lines <= LINES)
#else
#define has_lines(length) (wrap(position + length - known_lines) <= LINES)
#endif

#define is_known_free(length) (has_slot && has_lines(length))

#ifdef FAULT_REWINDS_WHILE_IN_USE
#define is_empty true
#else
#define is_empty (freed_slots[queue] == own_slots)
#endif

inline claim_at(length) {
    slot = own_slots;
    rewinds = length > 0 && own_lines % LINES + length > REWIND_FROM && is_empty;
    position = (fits(own_lines, length) && !rewinds -> own_lines : wrap((own_lines + LINES - 1) / LINES * LINES))
}

inline read_freed() {
    known_slots = freed_slots[queue];
    known_lines = freed_lines[queue]
}

#ifdef FAULT_CLAIM_NOT_ATOMIC
#define taken_is_unchanged true
#else
#define taken_is_unchanged (taken_slots == own_slots && taken_lines == own_lines)
#endif

inline write_line(index) {
    assert(position % LINES + index < LINES && line_of(queue, position + index) == 0);
    line_of(queue, position + index) = content(me, number)
}

/* All that comes before the store of the sequence number. The largest packets are published early. */
inline fill(its_kind, length, its_tag) {
    assert(draft.kind == 0);
    draft.kind = its_kind; draft.size = length; draft.source = me; draft.tag = its_tag;
    if
    :: length == 0 -> draft.written = content(me, number)
    :: else -> draft.position = position; write_line(0)
    fi;
#ifndef FAULT_PUBLISHED_BEFORE_EXTENDED
    draft.written = (length == LARGEST -> 1 : draft.written)
#endif
}

inline put_in_shared_queue(its_kind, length, its_tag) {
    d_step { own_slots = taken_slots; own_lines = taken_lines };
    do
    :: read_freed();
       d_step { claim_at(length); has_room = rewinds || is_known_free(length) };
       if /* a compare and exchange if there is room, or else a second load */
       :: d_step {
              taken_is_unchanged && has_room ->
              taken_slots = wrap(slot + 1); taken_lines = wrap(position + length);
              fill(its_kind, length, its_tag);
              own_slots = 0; own_lines = 0; known_slots = 0; known_lines = 0
          };
          break
       :: d_step { taken_is_unchanged && !has_room -> own_slots = 0; own_lines = 0; slot = 0; position = 0 };
          break
       :: d_step { !taken_is_unchanged -> own_slots = taken_slots; own_lines = taken_lines }
       fi
    od
}

inline put_in_fastbox(its_kind, length, its_tag) {
    d_step { claim_at(length) };
    if
    :: rewinds || !is_known_free(length) -> read_freed()
    :: else
    fi;
    d_step {
        has_room = rewinds || is_known_free(length);
        if
        :: has_room ->
           own_slots = wrap(slot + 1); own_lines = wrap(position + length);
           fill(its_kind, length, its_tag)
        :: else
        fi
    }
}

inline publish() {
    draft.sequence = wrap(slot + 1)
}

inline try_to_switch() {
    put_in_shared_queue(SWITCH, 0, FASTBOX);
    if
    :: d_step {
           has_room ->
           publish();
           queue = FASTBOX;
           own_slots = START; known_slots = START;
           own_lines = FIRST_LINE; known_lines = FIRST_LINE
       }
    :: !has_room
    fi
}

/* What is dead is cleared, here and elsewhere, so that states which differ only there count as one. */
inline finish_packet() {
    number++;
    size = 0; slot = 0; position = 0; has_room = false
}

#define kind_of(size) (size == LARGEST -> GROWING : EAGER)

proctype writer(byte me, packets) {
    byte number, size, queue = SHARED_QUEUE;
    byte own_slots, own_lines, known_slots, known_lines, slot, position;
    bool has_room, rewinds;

    do
    :: number == packets -> break
    :: atomic { number < packets -> if :: size = 0 :: size = 1 :: size = LARGEST fi };
reserve:
       if
       :: me == 0 && queue == SHARED_QUEUE && number >= PACKETS_BEFORE_FASTBOX -> try_to_switch()
       :: else
       fi;
       if
       :: queue == SHARED_QUEUE -> put_in_shared_queue(kind_of(size), size, number)
       :: else -> put_in_fastbox(kind_of(size), size, number)
       fi;
#ifdef OVERSUBSCRIBED
       atomic { freed_lines[queue] = (rewinds -> position : freed_lines[queue]); rewinds = false };
#endif
       if
       :: d_step { has_room && size < LARGEST -> publish(); finish_packet() }
       :: d_step { has_room && size == LARGEST -> publish() };
          d_step { write_line(1); draft.written = LARGEST; finish_packet() }
       :: !has_room && freed_slots[queue] != known_slots -> goto reserve
       fi
    od
}

/* ---- Reading ---- */

#define next slot_of(queue, freed_slots[queue])
#define has_packet(queue) (slot_of(queue, freed_slots[queue]).sequence == wrap(freed_slots[queue] + 1))

#ifdef FAULT_SWITCH_NOT_AWAITED
#define has_switched true
#else
#define has_switched (readers > 1)
#endif

inline check_header() {
    assert(next.kind != 0);
    if
    :: next.kind == SWITCH -> assert(next.tag == readers); readers++
    :: else ->
       assert(next.tag == received[next.source]);
       assert(next.size > 0 || next.written == content(next.source, next.tag));
       received[next.source]++
    fi
}

/* Reads as much as the packet says is there. */
inline check_payload() {
    for (index : 0 .. (next.kind == GROWING && next.written < next.size -> next.written : next.size) - 1) {
        assert(line_of(queue, next.position + index) == content(next.source, next.tag))
    };
    index = 0
}

inline free_lines() {
    for (index : 0 .. next.size - 1) {
        line_of(queue, next.position + index) = 0
    };
    freed_lines[queue] = (next.size > 0 -> wrap(next.position + next.size) : freed_lines[queue]);
    index = 0
}

inline free_slot() {
    next.kind = 0; next.size = 0; next.position = 0; next.source = 0; next.tag = 0; next.written = STALE;
    freed_slots[queue] = wrap(freed_slots[queue] + 1);
    queue = SHARED_QUEUE
}

proctype reader() {
    byte received[WRITERS], readers = 1, queue, index;

    do
    :: timeout -> break
    :: if
       :: d_step { has_packet(SHARED_QUEUE) -> queue = SHARED_QUEUE; check_header(); check_payload() }
       :: d_step { has_switched && has_packet(FASTBOX) -> queue = FASTBOX; check_header(); check_payload() }
       fi;
       d_step { next.kind != GROWING || next.written >= next.size -> check_payload(); free_lines() };
       d_step { free_slot() }
    od;
    assert(received[0] == PACKETS && received[1] == OTHERS)
}

init {
    byte queue, count;
    atomic {
        for (queue : 0 .. FASTBOXES) {
            for (count : START - SLOTS .. START - 1) {
                slot_of(queue, count).sequence = count + 1;
                slot_of(queue, count).written = STALE
            }
        };
        run writer(0, PACKETS);
        run writer(1, OTHERS);
        run reader()
    }
}
