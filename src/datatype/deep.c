#include "datatype/deep.h"

#include "base/memory.h"

/* The packed bytes [offset, end) of a loop that starts at `origin`. */
typedef struct {
    const dn_loop *loop;
    dn_count origin, offset, end;
} span;

/* Takes from the front of a span what lies in one unit, and there in one piece. */
static span take_front(span *whole)
{
    static const dn_loop solid = {NULL, 1, 1};
    const dn_loop *loop = whole->loop;
    dn_count skip = whole->offset % loop->size;
    span front = {&solid, whole->origin + whole->offset / loop->size * loop->stride, skip,
                  dn_min(skip + (whole->end - whole->offset), loop->size)};
    if (loop->body) {
        dn_count i = dn_layout_seek(loop->body, skip), start = dn_layout_start(loop->body, i);
        front = (span){dn_layout_loop(loop->body, i), front.origin + dn_layout_displacement(loop->body, i),
                       skip - start, dn_min(front.end, dn_layout_start(loop->body, i + 1)) - start};
    }
    whole->offset += front.end - front.offset;
    return front;
}

dn_count dn_sweep_walk(const dn_sweep *sweep, dn_count offset, dn_count bytes, dn_run_visitor *visit,
                       void *state)
{
    /* Besides one for each layout: the sweep's own loop, and a run of the innermost. */
    span *spans = dn_allocate((size_t)(sweep->loop.body->depth + 2) * sizeof *spans);
    spans[0] = (span){&sweep->loop, sweep->displacement, offset, offset + bytes};
    dn_count taken = 0;
    for (int open = 1; open > 0;) {
        span *top = &spans[open - 1];
        if (top->offset == top->end) {
            open--;
        } else if (!dn_loop_is_solid(top->loop)) {
            spans[open++] = take_front(top);
        } else if (visit(state, top->origin + top->offset, top->end - top->offset)) {
            taken += top->end - top->offset;
            open--;
        } else {
            break;
        }
    }
    free(spans);
    return taken;
}
