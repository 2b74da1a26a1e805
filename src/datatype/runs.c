/* datatype/runs.c: lists where a type's bytes lie. A cursor seeks afresh for each batch, so it needs no
 * stack. */
#include "datatype/runs.h"

#include "datatype/deep.h"

/* Returns the bytes that it took, which are fewer than asked for once the batch is full. */
static dn_count add_run(dn_runs *runs, dn_count displacement, dn_count length)
{
    if (runs->filled > 0) {
        dn_run *last = &runs->batch[runs->filled - 1];
        if (last->displacement + last->length == displacement) {
            last->length += length;
            return length;
        }
    }
    if (runs->filled == DN_RUNS_BATCH)
        return 0;
    runs->batch[runs->filled++] = (dn_run){displacement, length};
    return length;
}

static dn_count add_loop(dn_runs *runs, const dn_loop *loop, dn_count origin, dn_count offset,
                         dn_count bytes);

static dn_count add_layout(dn_runs *runs, const dn_layout *layout, dn_count origin, dn_count offset,
                           dn_count bytes)
{
    dn_count at = offset, end = offset + bytes;
    for (dn_count i = dn_layout_seek(layout, offset); at < end; i++) {
        dn_count stop = dn_min(end, dn_layout_start(layout, i + 1));
        at += add_loop(runs, dn_layout_loop(layout, i), origin + dn_layout_displacement(layout, i),
                       at - dn_layout_start(layout, i), stop - at);
        if (at < stop)
            break;
    }
    return at - offset;
}

/* The runs of a loop without a body never touch, so only the first may be joined to another. */
static dn_count add_strided(dn_runs *runs, dn_loop loop, dn_count unit, dn_count skip, dn_count bytes)
{
    dn_count done = add_run(runs, unit + skip, dn_min(bytes, loop.size - skip));
    int filled = runs->filled;
    for (; done < bytes && filled < DN_RUNS_BATCH; done += runs->batch[filled++].length)
        runs->batch[filled] = (dn_run){unit += loop.stride, dn_min(bytes - done, loop.size)};
    runs->filled = filled;
    return done;
}

static dn_count add_loop(dn_runs *runs, const dn_loop *loop, dn_count origin, dn_count offset, dn_count bytes)
{
    if (dn_loop_is_solid(loop))
        return add_run(runs, origin + offset, bytes);
    dn_count unit = offset / loop->size, skip = offset % loop->size, done = 0;
    if (!loop->body)
        return add_strided(runs, *loop, origin + unit * loop->stride, skip, bytes);
    for (; done < bytes; unit++, skip = 0) {
        dn_count wanted = dn_min(bytes - done, loop->size - skip);
        dn_count taken = add_layout(runs, loop->body, origin + unit * loop->stride, skip, wanted);
        done += taken;
        if (taken < wanted)
            break;
    }
    return done;
}

static bool add_visited(void *runs, dn_count displacement, dn_count length)
{
    return add_run(runs, displacement, length) > 0;
}

void dn_runs_start(dn_runs *runs, const dn_type *type, dn_count offset, dn_count bytes)
{
    runs->type = type;
    runs->offset = offset;
    runs->end = offset + bytes;
    runs->next = runs->filled = 0;
}

bool dn_runs_refill(dn_runs *runs)
{
    if (runs->offset == runs->end)
        return false;
    const dn_sweep *sweep = &runs->type->compiled.sweep;
    runs->next = runs->filled = 0;
    dn_count left = runs->end - runs->offset;
    runs->offset += dn_unlikely(dn_sweep_is_deep(sweep))
                        ? dn_sweep_walk(sweep, runs->offset, left, add_visited, runs)
                        : add_loop(runs, &sweep->loop, sweep->displacement, runs->offset, left);
    return true;
}

void dn_runs_of_unit(dn_runs *runs, const dn_loop *loop)
{
    runs->filled = 0;
    add_layout(runs, loop->body, 0, 0, loop->size);
}
