/* In each round every rank posts a piece of its data, and reduces all the pieces from left to right,
 * straight from the segments into its result. Cost: n bytes copied in and pn reduced, in a single round if
 * the data fits one piece. So it suits small data, and two ranks at any size.
 *
 * In a reduce-scatter a rank reads only its own block of each post. Then n bytes are reduced, which suits any
 * size. */
#include "coll/blocks.h"
#include "coll/shm/algorithms.h"

typedef bool poster(dn_segment_call *call, size_t piece);
typedef const char *finder(const dn_segment_call *call, int rank, size_t piece);

static const char *whole_operand(const dn_segment_call *call, int rank, size_t piece)
{
    (void)piece;
    return rank == call->rank ? dn_buffer_start(&call->job.send) + call->done : dn_segment_read(call, rank);
}

static const char *block_operand(const dn_segment_call *call, int rank, size_t piece)
{
    dn_buffer own = dn_block_in_row(&call->job.send, call->rank);
    return rank == call->rank ? dn_buffer_start(&own) + call->done : dn_segment_read_block(call, rank, piece);
}

/* Only the last step writes the result, which in place may also be this rank's operand. */
static DN_NOINLINE void reduce_many(const dn_segment_call *call, finder *operand, char *result, size_t piece)
{
    _Alignas(DN_CACHE_LINE) char partial[4096];
    for (size_t start = 0; start < piece; start += sizeof partial) {
        size_t bytes = dn_min(sizeof partial, piece - start);
        const char *left = operand(call, 0, piece) + start;
        for (int rank = 1; rank < call->size; rank++, left = partial)
            call->job.kernel(rank < call->size - 1 ? partial : result + start, left,
                             operand(call, rank, piece) + start, bytes);
    }
}

DN_INLINE bool reduce_in_rounds(dn_segment_call *call, poster *post, finder *operand)
{
    size_t total = dn_buffer_size(&call->job.send);
    do {
        size_t piece = dn_min(call->job.method.piece, total - call->done);
        if (!call->stream->posted && !post(call, piece))
            return false;
        if (!dn_segment_collect(call, total))
            return false;
        if (call->job.receive.type && piece > 0 && !call->abandoned) {
            char *result = dn_buffer_start(&call->job.receive) + call->done;
            if (call->size == 2)
                call->job.kernel(result, operand(call, 0, piece), operand(call, 1, piece), piece);
            else
                reduce_many(call, operand, result, piece);
        }
        dn_segment_release(call);
        call->done += piece;
    } while (call->done < total && !call->abandoned);
    return true;
}

bool dn_segment_flat_reduce(dn_segment_call *call)
{
    return reduce_in_rounds(call, dn_segment_post_piece, whole_operand);
}

bool dn_segment_reduce_scatter(dn_segment_call *call)
{
    return reduce_in_rounds(call, dn_segment_post_blocks, block_operand);
}
