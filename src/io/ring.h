/* io/ring.h: two-phase transfers on one node, through a ring of frames that all ranks of a file share.
 *
 * A frame mirrors an aligned part of the file. For a write, every rank copies its own pieces into the frame
 * and marks their bytes, and then one rank writes what is marked. For a read, one rank loads the frame, and
 * every rank copies its pieces out. Those system calls fall to whichever rank has nothing to copy. Ranks
 * never see each other's types, and one can be a whole ring ahead of another.
 *
 * Frames are numbered through the life of the file. A zeroed ring is ready for frame 0. */
#pragma once

#include "io/transfer.h"
#include "progress/progress.h"

enum {
    DN_FRAME_BYTES = 256 * DN_KiB,
    DN_RING_FRAMES = 16,
    DN_FRAME_MARK_WORDS = DN_FRAME_BYTES / 64,
};

typedef struct {
    _Alignas(DN_APART) _Atomic uint64_t laps; /* how many frames this place has seen through */
    _Atomic uint64_t loaded;                  /* the number of the last frame that was read, plus 1 */
    atomic_int visitors;                      /* the ranks that have done their copying */
    dn_stop stops[2]; /* by direction: a read may load this place before all have seen how a write went */
} dn_frame_state;

typedef struct {
    _Alignas(DN_APART) _Atomic uint64_t claimed; /* the frames that a rank has undertaken to read or write */
    dn_frame_state states[DN_RING_FRAMES];
    _Alignas(4096) char bytes[DN_RING_FRAMES][DN_FRAME_BYTES];
    _Atomic uint64_t marks[DN_RING_FRAMES][DN_FRAME_MARK_WORDS]; /* a bit for each byte */
} dn_ring;

/* One rank's way through the frames of one collective transfer. */
typedef struct {
    dn_transfer *transfer;
    dn_count low, high;  /* all ranks' bytes lie at these positions: [low, high) */
    uint64_t first, end; /* its frames */
    uint64_t visited;    /* this rank has copied for the frames before this */
    uint64_t confirmed;  /* and has seen how the writes went of those before this */
    dn_count offset;     /* in the view, of the next byte to copy */
    dn_stop stop;        /* the first so far */
} dn_passage;

/* All ranks start with the same `low` and `high`, each once it has ended its last passage. A transfer's
 * stretch must be in the ordered part of its view. */
dn_passage dn_passage_start(dn_transfer *transfer, dn_count low, dn_count high);

/* Deals with at most one frame, and never waits. Once done, it has set the transfer's outcome. A failure of
 * the system is every rank's outcome. */
dn_hook_state dn_passage_advance(dn_passage *passage);
