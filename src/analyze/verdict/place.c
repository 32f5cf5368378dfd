#include "analyze/verdict/place.h"
#include "knowledge/scripts.h"

#include <string.h>

/* Shares of the excess. Over half leaves no room for a rival; the second is for two equal ones. */
static const double most_share = 0.55, large_share = 0.35;
/* One sample more than usual is chance, unless usual frames have next to none. */
static const double fewest_samples = 2;
/* A function under which usual frames spend this share of their time holds the whole loop. */
static const double general_share = 0.6;
/* A helper on which other callers spend this share of a usual frame is theirs as much. */
static const double shared_share = 0.1;
/* One call or zone that holds this share is named with its own length. */
static const double alone_share = 0.8;
/* A line with this many samples and this share of its function would lead in any such frame. */
static const double sure_samples = 5, sure_share = 0.9;
enum {
    longest_path = 2048
};

struct placer {
    const struct fw_analysis *analysis;
    const struct fw_contrast *contrast;
    struct fw_scope scope;
    const struct fw_excess *whole;
    struct fw_cause *cause;
};

static const struct fw_stack_frame *frame_of(const struct placer *placer, fw_stack stack)
{
    return fw_stack_top(&placer->analysis->capture->stacks, stack);
}

static uint64_t function_at(const struct placer *placer, fw_stack frame)
{
    return fw_function_key(frame_of(placer, frame));
}

/* Of nested places, the inner has less time before any is taken back. */
static const struct fw_excess *innermost(const fw_excesses *places, double least_ms, double samples)
{
    const struct fw_excess *best = NULL;
    FW_EACH (place, *places) {
        bool few = place->largest->flags & FW_PIECE_SAMPLED && place->samples < samples;
        if (fw_excess_ms(place) < least_ms || few || (best && place->zone && place->zone->is_frame))
            continue;
        bool tied = best && fabs(place->gross_ms - best->gross_ms) < 1e-9 * best->gross_ms;
        if (!best || (best->zone && best->zone->is_frame) ||
            (tied ? place->depth > best->depth : place->gross_ms < best->gross_ms))
            best = place;
    }
    return best;
}

static const char *path_of(const struct fw_analysis *analysis, const struct fw_zone *zone)
{
    const char *path = NULL;
    for (size_t length = 0; zone && length < longest_path; zone = zone->outer) {
        const char *name =
            zone->name ? fw_capture_text(analysis->capture, zone->name) : "(unnamed)";
        int stem = (int)strlen(name);
        while (zone->numbered && stem && name[stem - 1] >= '0' && name[stem - 1] <= '9')
            stem--;
        path = fw_arena_printf(analysis->arena, "%.*s%s%s%s", stem, name, name[stem] ? "N" : "",
                               path ? "/" : "", path ? path : "");
        length = strlen(path);
    }
    return path;
}

/* A path through a GPU's backlog meets one pass in several frames, and none of them need be long.
 */
static double one_frame_of_ms(const struct placer *placer, const struct fw_excess *pass)
{
    const struct fw_frames *frames = &placer->analysis->capture->frames;
    if (placer->cause->slow.count != 1)
        return pass->ms;
    size_t frame = fw_frames_at(frames, pass->largest->start_ns + 1);
    double ms = 0;
    FW_EACH (piece, placer->contrast->slow.pieces) {
        const struct fw_zone *zone =
            piece->resource == FW_ON_GPU && !(piece->flags & FW_PIECE_ANY_FRAME) ? piece->zone
                                                                                 : NULL;
        while (zone && zone->key != pass->zone->key)
            zone = zone->outer;
        ms += zone && piece->ms > 0 && fw_frames_at(frames, piece->start_ns + 1) == frame
                  ? piece->ms
                  : 0;
    }
    return fmax(ms, fw_ms(pass->zone->end_ns - pass->zone->start_ns));
}

static bool find_zone(const struct placer *placer, struct fw_excess *found)
{
    const struct fw_capture *capture = placer->analysis->capture;
    struct fw_cause *cause = placer->cause;
    fw_excesses zones =
        fw_find_excesses(placer->analysis, placer->contrast, placer->scope, FW_BY_ZONE);
    double least_ms =
        fmin(fw_excess_ms(placer->whole), placer->contrast->ms - placer->contrast->expected_ms) / 2;
    const struct fw_excess *place = innermost(&zones, least_ms, 0);
    const struct fw_zone *zone = place ? place->zone : NULL;
    double gpu_ms =
        zone && placer->scope.resource == FW_ON_GPU ? one_frame_of_ms(placer, place) : NAN;
    if (zone && gpu_ms - place->usual_ms / place->frames < least_ms)
        zone = NULL;
    if (zone && zone->is_frame) {
        cause->parts[0] = (struct fw_cause_part){fw_capture_text(capture, zone->name)};
    } else if (zone && placer->scope.resource == FW_ON_GPU) {
        *found = *place;
        found->ms = gpu_ms;

        cause->name = path_of(placer->analysis, zone);
        cause->limiter = zone->limiter;
    } else if (zone) {
        double length_ms = fw_ms(zone->end_ns - zone->start_ns);
        bool alone = length_ms >= alone_share * fw_excess_ms(place);
        *found = *place;
        found->ms = alone && placer->cause->slow.count == 1 ? length_ms : place->ms;
        found->start_ns = alone ? zone->start_ns : place->start_ns;
        found->end_ns = alone ? zone->end_ns : place->end_ns;
        cause->name = fw_capture_text(capture, zone->name);
        cause->stack = zone->stack;
        cause->in_zone = true;
        cause->numbered = !alone && fw_capture_plain_name(capture, zone->name) != zone->name;
    }
    FW_RELEASE(zones);
    return zone && !zone->is_frame;
}

/* The line of that function which grew most, with what it called. */
static fw_stack grown_line(const struct placer *placer, const struct fw_excess *function)
{
    fw_excesses lines =
        fw_find_excesses(placer->analysis, placer->contrast, placer->scope, FW_BY_LINE);
    const struct fw_excess *best = NULL;
    FW_EACH (line, lines)
        if (function_at(placer, line->frame) == function_at(placer, function->frame) &&
            (!best || fw_excess_ms(line) > fw_excess_ms(best)))
            best = line;
    /* The line's largest piece may come from another caller. */
    if (!best || (function->for_one_caller && fw_caller_of(placer->analysis, best->frame) !=
                                                  fw_caller_of(placer->analysis, function->frame)))
        best = function;
    placer->cause->at_one_line = best != function && best->samples >= sure_samples &&
                                 fw_excess_ms(best) >= sure_share * fw_excess_ms(function);
    fw_stack stack = fw_user_frame(placer->analysis, best->largest->stack) == best->frame
                         ? best->largest->stack
                         : best->frame;
    FW_RELEASE(lines);
    return stack;
}

/* The same function under all its callers. */
static const struct fw_excess *for_all_callers(const struct placer *placer, const fw_excesses *all,
                                               fw_stack frame)
{
    FW_EACH (function, *all)
        if (!function->for_one_caller &&
            function_at(placer, function->frame) == function_at(placer, frame))
            return function;
    return NULL;
}

static fw_stack caller_of(const struct placer *placer, fw_stack frame)
{
    return fw_user_frame(placer->analysis, frame_of(placer, frame)->caller);
}

static bool is_general(const struct placer *placer, const struct fw_excess *function)
{
    bool presents = function->largest->thread == placer->analysis->capture->frame_thread;
    return (presents && !caller_of(placer, function->frame)) ||
           (function->usual_ms > shared_share * placer->contrast->expected_ms &&
            function->usual_ms > general_share * placer->whole->usual_ms);
}

static const struct fw_excess *choose_function(const struct placer *placer, const fw_excesses *all)
{
    double excess_ms = fw_excess_ms(placer->whole);
    double samples =
        placer->whole->usual_ms < excess_ms / 3 && placer->whole->samples < 2 * fewest_samples
            ? 1
            : fewest_samples;
    const struct fw_excess *best = innermost(all, most_share * excess_ms, samples);
    if (best && !is_general(placer, best))
        return best;
    const struct fw_excess *large = innermost(all, large_share * excess_ms, fewest_samples + 1);
    if (large && !is_general(placer, large))
        return large;
    /* The loop's own function is the answer only if the time is in its own lines. */
    bool own_lines = best && innermost(all, large_share * excess_ms, 0) == best &&
                     (fw_user_frame(placer->analysis, best->largest->stack) == best->frame ||
                      (caller_of(placer, best->frame) && best->samples >= 4 * fewest_samples));
    placer->cause->no_place = own_lines ? FW_PLACE_NAMED
                              : !all->count && placer->whole->largest->flags & FW_PIECE_SAMPLED
                                  ? FW_PLACE_NO_OWN_CODE
                              : placer->whole->samples < 4 * fewest_samples ? FW_PLACE_FEW_SAMPLES
                                                                            : FW_PLACE_SPREAD;
    return own_lines ? best : NULL;
}

/* What usual frames spend in that frame's function when others call it. */
static double spent_by_others_ms(const struct placer *placer, fw_stack frame, fw_stack caller)
{
    double ms = 0;
    FW_EACH (piece, placer->contrast->usual.pieces) {
        fw_stack own =
            piece->flags & FW_PIECE_SAMPLED ? fw_user_frame(placer->analysis, piece->stack) : 0;
        fw_stack other = own ? caller_of(placer, own) : 0;
        if (other && function_at(placer, own) == function_at(placer, frame) &&
            function_at(placer, other) != function_at(placer, caller))
            ms += piece->ms;
    }
    return ms;
}

static bool find_function(const struct placer *placer, struct fw_excess *found)
{
    struct fw_cause *cause = placer->cause;
    fw_excesses all =
        fw_find_excesses(placer->analysis, placer->contrast, placer->scope, FW_BY_FUNCTION);
    const struct fw_excess *function = choose_function(placer, &all);
    if (function) {
        *found = *function;
        cause->stack = grown_line(placer, function);
        cause->is_general = is_general(placer, function);
        fw_stack own = fw_user_frame(placer->analysis, cause->stack),
                 calling = caller_of(placer, own);
        const struct fw_excess *caller = calling ? for_all_callers(placer, &all, calling) : NULL;
        if (function->for_one_caller && caller && !is_general(placer, caller) &&
            !function->largest->name &&
            spent_by_others_ms(placer, own, calling) >=
                shared_share * placer->contrast->expected_ms) {
            cause->helper = fw_site_of(placer->analysis, own).function;
            cause->site = fw_site_of(placer->analysis, calling);
        }
    }
    FW_RELEASE(all);
    return function;
}

/* The longest call of that name which is made from the function, or else from anywhere. */
static const struct fw_piece *longest_call(const struct placer *placer,
                                           const struct fw_excess *call,
                                           const struct fw_excess *function)
{
    const struct fw_piece *longest = NULL;
    FW_EACH (piece, placer->contrast->slow.pieces) {
        if (piece->name != call->largest->name || piece->resource != call->largest->resource ||
            !function || (longest && piece->ms <= longest->ms))
            continue;
        for (fw_stack own = fw_user_frame(placer->analysis, piece->stack); own;
             own = caller_of(placer, own))
            if (function_at(placer, own) == function_at(placer, function->frame))
                longest = piece;
    }
    return longest && longest->ms > 0 ? longest : call->largest;
}

/* Of many calls about different things, none is the subject. */
static const char *main_subject(const struct placer *placer, const struct fw_excess *call)
{
    double ms = 0;
    FW_EACH (piece, placer->contrast->slow.pieces)
        ms += piece->subject == call->largest->subject ? piece->ms : 0;
    return ms > fw_excess_ms(placer->whole) / 2
               ? fw_capture_text(placer->analysis->capture, call->largest->subject)
               : NULL;
}

static struct fw_excess find_call(const struct placer *placer, struct fw_excess call)
{
    struct fw_cause *cause = placer->cause;
    fw_excesses all =
        fw_find_excesses(placer->analysis, placer->contrast, placer->scope, FW_BY_FUNCTION);
    /* Work of one kind may be spread over calls of several names. */
    const struct fw_excess *function = innermost(&all, most_share * fw_excess_ms(placer->whole), 0);
    if (!function || is_general(placer, function) ||
        fw_excess_ms(&call) >= most_share * fw_excess_ms(placer->whole))
        function = innermost(&all, large_share * fw_excess_ms(&call), 0);
    const struct fw_piece *piece = call.largest = longest_call(placer, &call, function);
    cause->name = fw_capture_text(placer->analysis->capture, piece->name);
    cause->subject = main_subject(placer, &call);
    cause->stack = piece->stack ? piece->stack : piece->inner;
    cause->is_general = function && !caller_of(placer, function->frame);
    FW_RELEASE(all);
    double length_ms = fw_ms(piece->end_ns - piece->start_ns);
    bool timed = !(piece->flags & (FW_PIECE_SAMPLED | FW_PIECE_DEFERRED));
    if (cause->slow.count == 1 && timed && length_ms >= alone_share * fw_excess_ms(&call)) {
        /* A helper may have waited there since long before it was given anything to wait for. */
        bool stood_by = piece->via && piece->resource == FW_ON_PROCESS;
        bool cut = stood_by || piece->resource == FW_ON_TIMER || piece->resource == FW_ON_READY;
        call.ms = cut ? piece->ms : length_ms;
        call.start_ns = stood_by ? piece->end_ns - (int64_t)(1e6 * piece->ms) : piece->start_ns;
        call.end_ns = piece->end_ns;
        call.samples = 1;
    }
    cause->count = timed && cause->slow.count == 1 ? (size_t)fmax(1, call.samples) : 0;
    return call;
}

/* A chore is placed at the line that set it off, however general that line's function is. */
static struct fw_excess find_chore(const struct placer *placer, enum fw_chore chore)
{
    struct fw_cause *cause = placer->cause;
    struct fw_excess found = *placer->whole;
    fw_excesses lines =
        fw_find_excesses(placer->analysis, placer->contrast, placer->scope, FW_BY_LINE);
    const struct fw_excess *line = NULL;
    FW_EACH (other, lines)
        if (fw_excess_ms(other) >= large_share * fw_excess_ms(&found) &&
            (!line || other->frame > line->frame))
            line = other;
    found.largest = line ? line->largest : found.largest;
    bool own = !lines.count ||
               (line && fw_user_frame(placer->analysis, found.largest->stack) == line->frame);
    cause->stack = own ? found.largest->stack : line ? line->frame : 0;
    cause->chore = chore;
    cause->name = fw_chore_name(chore);
    FW_RELEASE(lines);
    return found;
}

struct fw_excess fw_find_place(const struct fw_analysis *analysis,
                               const struct fw_contrast *contrast, struct fw_scope scope,
                               const struct fw_excess *whole, struct fw_cause *cause)
{
    struct placer placer = {analysis, contrast, scope, whole, cause};
    struct fw_excess found = *whole;
    struct fw_excess call = fw_top_excess(analysis, contrast, scope, FW_BY_CALL);
    bool one_kind =
        scope.resource != FW_ANY && (scope.resource != FW_ON_CPU || scope.work != FW_ANY);
    if (scope.work != FW_ANY && fw_chore_of_work(scope.work)) {
        found = find_chore(&placer, fw_chore_of_work(scope.work));
    } else if (one_kind && call.largest && call.largest->name) {
        found = find_call(&placer, call);
        cause->chore = fw_chore_of_work(found.largest->work);
    } else {
        struct fw_excess function = *whole;
        bool zoned = find_zone(&placer, &found);
        fw_stack zone_stack = cause->stack;
        if (scope.resource != FW_ON_GPU && find_function(&placer, &function) && !zoned)
            found = function;
        cause->stack = cause->stack ? cause->stack : zone_stack;
        if (!cause->stack && cause->no_place == FW_PLACE_NO_OWN_CODE)
            cause->stack = whole->largest->stack;
    }
    if (!cause->helper)
        cause->site = fw_site_of(analysis, cause->stack);
    cause->leaf = fw_leaf_of(analysis, cause->stack);
    /* A marker such as [gc] is no function. */
    if (cause->chore && cause->leaf && cause->leaf[0] == '[')
        cause->leaf = NULL;
    if (!cause->leaf && cause->name && !cause->in_zone && !cause->chore &&
        scope.resource != FW_ON_GPU)
        cause->leaf = cause->name;
    return found;
}
