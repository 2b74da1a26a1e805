#include "coll/shm/rounds.h"

#include "base/hash.h"
#include "base/settings.h"
#include "coll/shm/fallback.h"
#include "coll/shm/watch.h"

/* ---- turns ---- */

static void prepare_run(dn_team_step *step)
{
    step->done = 0;
    step->is_abandoned = step->has_played = step->has_met_offer = step->has_met_other_call = false;
    step->may_watch = !step->schedule->form.request;
    step->arrived = 0;
    step->fallbacks = NULL;
    step->turn = step->stream->next_turn++;
}

static dn_hook_state take(dn_schedule *schedule, dn_step *base)
{
    dn_team_step *step = (dn_team_step *)base;
    dn_stream *stream = step->stream;
    /* Acquire: another thread may have taken the step before this one. */
    if (atomic_load_explicit(&stream->turn, memory_order_acquire) != step->turn)
        return DN_HOOK_IDLE;

    uint64_t round = stream->round;
    bool posted = stream->posted;
    if (step->done == 0)
        step->first_round = round;
    if (!step->has_played && !step->play(step))
        return stream->round != round || stream->posted != posted ? DN_HOOK_MOVED : DN_HOOK_IDLE;
    if (dn_unlikely(step->fallbacks)) {
        step->has_played = true;
        if (!dn_fallback_is_sent(step->fallbacks))
            return DN_HOOK_IDLE;
        dn_fallbacks_free(step->fallbacks, stream);
    }
    atomic_store_explicit(&stream->turn, step->turn + 1, memory_order_release);
    if (schedule->form.persistent)
        prepare_run(step);
    return DN_HOOK_DONE;
}

void dn_team_step_skip_next(dn_team_step *step)
{
    dn_step *next = step->step.next;
    while (next->take != take)
        next = next->next;
    ((dn_team_step *)next)->has_played = true;
}

static DN_NOINLINE dn_stream *own_streams(dn_schedule *schedule)
{
    if (!schedule->streams) {
        const dn_hierarchy *hierarchy = dn_schedule_hierarchy(schedule);
        schedule->streams = dn_schedule_array(schedule, dn_stream, hierarchy->level_count);
        dn_streams_init(schedule->streams, hierarchy, dn_hash(schedule->context));
    }
    return schedule->streams;
}

void *dn_team_step_add(dn_schedule *schedule, const dn_level *level, dn_team_algorithm *play, size_t size)
{
    dn_stream *streams =
        schedule->form.persistent ? own_streams(schedule) : schedule->comm->coll.state->streams;
    dn_team_step *step = dn_schedule_add(schedule, take, size);
    step->step.is_owed = true; /* a turn that was not taken would hold up every later one */
    step->schedule = schedule;
    step->stream = &streams[level->number];
    step->flags = dn_schedule_array(schedule, const dn_flag *, level->team->size);
    step->play = play;
    step->rank = level->team->rank;
    step->size = level->team->size;
    step->readers = step->posters = level->team->others;
    step->may_not_read = 0;
    prepare_run(step);
    return step;
}

/* ---- posting ---- */

void *dn_round_reserve(dn_team_step *step, size_t bytes)
{
    dn_stream *stream = step->stream;
    if (dn_unlikely(step->fallbacks) && !dn_fallback_is_sent(step->fallbacks))
        return NULL;
    dn_slot_verdict verdict = dn_slot_claim(stream, step->readers, bytes, &step->reserved_place);
    if (verdict == DN_SLOT_BEHIND) {
        dn_schedule_note_awaited(step->schedule, NULL);
        return NULL;
    }

    if (dn_unlikely(verdict == DN_SLOT_TAKEN)) {
        step->reserved_place = DN_IN_FLAG;
        step->reserved = dn_fallback_reserve(&step->fallbacks, stream, bytes);
        return (char *)step->reserved + offsetof(dn_flag, bytes);
    }
    step->reserved = dn_slot_flag(stream, stream->round, step->rank);
    if (bytes <= DN_FLAG_ROOM)
        return step->reserved->bytes;
    dn_prefetch_to_write(step->reserved); /* so that its miss overlaps the copy */
    return dn_place_address(stream, step->rank, step->reserved_place);
}

static void publish(dn_team_step *step, size_t total, size_t skew)
{
    dn_heading heading =
        dn_heading_of(total, step->reserved_place, skew, dn_schedule_outgoing_fingerprint(step->schedule));
    dn_stream_publish(step->stream, step->reserved, heading, step->readers);
    if (dn_unlikely(step->fallbacks))
        dn_fallback_send(step->fallbacks, step->stream, step->reserved, step->readers);
}

void dn_round_publish(dn_team_step *step, size_t total)
{
    publish(step, total, 0);
}

/* A piece starts in its cache line where its data does. The readers' buffers mostly start there too, so their
 * loads do not straddle lines, which takes 5% off an allreduce of 16 KiB. */
static size_t skew_for(const dn_team_step *step, const dn_buffer *data, size_t bytes)
{
    if (step->reserved_place == DN_IN_FLAG || bytes > DN_POST_LIMIT - DN_CACHE_LINE ||
        !dn_buffer_is_plain(data))
        return 0;
    return ((uintptr_t)dn_buffer_start(data) + step->done) / DN_SKEW_UNIT % DN_SKEWS * DN_SKEW_UNIT;
}

void dn_round_write(dn_team_step *step, void *space, const dn_buffer *data, size_t offset, size_t bytes)
{
    const char *start = dn_displace(dn_buffer_start(data), (dn_count)offset);
    if (dn_unlikely(!dn_buffer_is_plain(data)))
        dn_pack(data, offset, space, bytes);
    else if (bytes >= DN_GAUGED_FROM)
        dn_publish(&step->stream->gauge, space, start, bytes);
    else
        dn_copy_run(space, start, bytes);
}

bool dn_round_post_piece(dn_team_step *step, const dn_buffer *data, size_t total)
{
    size_t bytes = dn_piece_of(step, total);
    char *space = dn_schedule_has_input(step->schedule, step->done + bytes, total)
                      ? dn_round_reserve(step, bytes)
                      : NULL;
    if (!space)
        return false;
    size_t skew = skew_for(step, data, bytes);
    dn_round_write(step, space + skew, data, step->done, bytes);
    publish(step, total, skew);
    return true;
}

bool dn_round_post_blocks(dn_team_step *step, const dn_row *row, size_t total)
{
    size_t stride = dn_piece_of(step, total);
    char *space = dn_round_reserve(step, stride * (size_t)(step->size - 1));
    if (!space)
        return false;
    dn_members_each (reader, step->readers) {
        dn_buffer block = dn_row_block(row, reader);
        dn_round_write(step, space + stride * dn_block_number(reader, step->rank), &block, step->done,
                       dn_piece_of(step, dn_buffer_size(&block)));
    }
    dn_round_publish(step, total);
    return true;
}

/* ---- reading ---- */

/* NULL if the member's post is not there yet. */
DN_INLINE const dn_flag *look_for(dn_team_step *step, int member)
{
    const dn_stream *stream = step->stream;
    bool all_wait = (step->readers & step->posters) == stream->team->others;
    const dn_flag *flag =
        step->may_watch ? dn_stream_watch(stream, member, all_wait) : dn_stream_find(stream, member);
    if (flag)
        return flag;
    step->may_watch = false;
    if (dn_unlikely(step->fallbacks || dn_fallbacks_exist(stream->team)) &&
        dn_fallback_receive(&step->fallbacks, stream, member))
        return dn_fallback_flag(step->fallbacks, stream, member);
    dn_schedule_note_awaited(step->schedule, stream->team->members[member].peer);
    return NULL;
}

static dn_name name_of(const dn_team_step *step, int member)
{
    return step->stream->team->members[member].peer->name;
}

void dn_round_judge(dn_team_step *step, int member, size_t expected)
{
    dn_schedule *schedule = step->schedule;
    const dn_heading *theirs = dn_round_heading(step, member);
    dn_schedule_judge(schedule, name_of(step, member), theirs->fingerprint, dn_heading_total(theirs),
                      expected);
    if (dn_heading_total(theirs) < expected && !schedule->error && !schedule->shortfall)
        schedule->error = dn_error(MPI_ERR_COUNT, "rank %d has a block of %zu bytes, but this rank's has %zu",
                                   dn_name_rank(name_of(step, member)), dn_heading_total(theirs), expected);
}

/* With the check turned off, calls may differ as long as their sizes do not. */
static DN_COLD void disagree(dn_team_step *step, int member, size_t total)
{
    const dn_heading *heading = dn_round_heading(step, member);
    size_t theirs = dn_heading_total(heading);
    bool keeps_step = dn_fingerprints_keep_step(step->schedule->fingerprint, heading->fingerprint);
    step->has_met_other_call |= !keeps_step;
    step->has_met_offer |= theirs == DN_OFFER_TOTAL;
    if (theirs == DN_OFFER_TOTAL && keeps_step)
        return;
    if (step->may_not_read & dn_only_member(member) && theirs <= step->largest_without_reading)
        dn_slot_excuse(step->stream, member);
    dn_round_judge(step, member, total == DN_ANY_TOTAL ? theirs : total);
    step->is_abandoned |= theirs != total || dn_setting_value(DN_SETTING_DETECT_DEADLOCK);
}

/* Gives what dn_round_collect does. A member that is in another collective would not post again. */
static DN_COLD bool end_round_with_offer(dn_team_step *step)
{
    step->has_met_offer = false;
    step->is_abandoned = step->has_met_other_call;
    if (!step->is_abandoned)
        dn_round_release(step);
    return step->is_abandoned;
}

DN_INLINE bool is_unexpected(size_t theirs, size_t total)
{
    return theirs != total && (total != DN_ANY_TOTAL || theirs == DN_OFFER_TOTAL);
}

DN_INLINE bool collect(dn_team_step *step, bool checks, size_t total)
{
    dn_members_each (member, step->posters & ~step->arrived) {
        const dn_flag *flag = look_for(step, member);
        if (!flag)
            return false;
        step->flags[member] = flag;
        step->arrived |= dn_only_member(member);
        if (checks && dn_unlikely(flag->heading.fingerprint != step->schedule->fingerprint ||
                                  is_unexpected(dn_heading_total(&flag->heading), total)))
            disagree(step, member, total);
    }
    dn_stream_heard(step->stream, step->posters);
    return checks && dn_unlikely(step->has_met_offer) ? end_round_with_offer(step) : true;
}

bool dn_round_collect(dn_team_step *step, size_t total)
{
    return collect(step, true, total);
}

bool dn_round_await(dn_team_step *step)
{
    return collect(step, false, 0);
}

dn_member_set dn_round_take_arrivals(dn_team_step *step)
{
    dn_member_set missing = step->posters & ~step->arrived, arrivals = 0;
    int first = __builtin_ctzll(missing);
    dn_members_each (member, missing & (missing - 1))
        if ((step->flags[member] = dn_stream_find(step->stream, member)))
            arrivals |= dn_only_member(member);
    /* Only a rank that has nothing to read waits. */
    if ((step->flags[first] = arrivals ? dn_stream_find(step->stream, first) : look_for(step, first)))
        arrivals |= dn_only_member(first);
    step->arrived |= arrivals;
    if (arrivals == missing)
        dn_stream_heard(step->stream, step->arrived);
    return arrivals;
}

void dn_round_truncate(dn_team_step *step, int member, size_t total, size_t room)
{
    dn_schedule_judge(step->schedule, name_of(step, member), step->schedule->fingerprint, total, room);
}

void dn_round_release(dn_team_step *step)
{
    dn_stream *stream = step->stream;
    dn_members_each (member, step->arrived) {
        if (dn_unlikely(step->fallbacks) && dn_fallback_flag(step->fallbacks, stream, member))
            step->arrived &= ~dn_only_member(member); /* a message needs no acknowledgement */
        else if (dn_heading_place(&step->flags[member]->heading) >= 0)
            dn_place_keep(dn_heading_place(&step->flags[member]->heading));
    }
    dn_stream_release(stream, step->arrived);
    step->may_watch = !step->schedule->form.request;
    step->arrived = 0;
}
