#include "analyze/pacing.h"

#include <string.h>

#include "analyze/stretches.h"

enum {
    reach = 9,
    window_frames = 2 * reach + 1,
    batch_frames = 64
};

/* The sorted times of the frames around one. */
struct window {
    int64_t sorted_ns[window_frames + 1];
    size_t count;
};

static size_t count_below(const struct window *window, int64_t ns)
{
    size_t below = 0;
    for (size_t i = 0; i < window->count; i++)
        below += window->sorted_ns[i] < ns;
    return below;
}

static void insert(struct window *window, int64_t ns)
{
    int64_t *place = window->sorted_ns + count_below(window, ns);
    memmove(place + 1, place, (size_t)(window->sorted_ns + window->count++ - place) * sizeof ns);
    *place = ns;
}

static void drop(struct window *window, int64_t ns)
{
    int64_t *place = window->sorted_ns + count_below(window, ns);
    memmove(place, place + 1, (size_t)(window->sorted_ns + --window->count - place) * sizeof ns);
}

static struct window window_around(const struct fw_frames *frames, size_t index)
{
    struct window window = {0};
    for (size_t i = index > reach ? index - reach : 0; i <= index + reach && i < frames->count; i++)
        insert(&window, frames->duration_ns[i]);
    return window;
}

static double median_ms(const struct window *window)
{
    const int64_t *sorted = window->sorted_ns;
    return fw_ms(sorted[window->count / 2] + sorted[(window->count - 1) / 2]) / 2;
}

static double quartile_ms(const struct window *window, size_t quarters)
{
    return fw_ms(window->sorted_ns[(quarters * window->count + 3) / 4 - 1]);
}

double fw_expected_ms(const struct fw_frames *frames, size_t index)
{
    struct window window = window_around(frames, index);
    return median_ms(&window);
}

/* Quartiles also lie apart where the rate merely steps up or down. Frames alternate only if they
 * cross the middle of that range again and again. */
static bool alternates(const struct fw_frames *frames, size_t index, double middle_ms)
{
    int crossings = 0;
    for (size_t i = index > reach ? index - reach + 1 : 1; i <= index + reach && i < frames->count;
         i++)
        crossings += (fw_ms(frames->duration_ns[i]) > middle_ms) !=
                     (fw_ms(frames->duration_ns[i - 1]) > middle_ms);
    return crossings > 4;
}

static void keep_those_above_the_long_frames(const struct fw_frames *frames, fw_slowdowns *stutters)
{
    size_t kept = 0;
    FW_EACH (stutter, *stutters) {
        struct window window = window_around(frames, stutter->first);
        if (fw_stands_out(stutter->ms, quartile_ms(&window, 3)))
            stutters->items[kept++] = *stutter;
    }
    stutters->count = kept;
}

/* How many windows have quartiles 4 ms apart, 20% apart, or both with frames that alternate. */
struct spread {
    size_t wide, uneven, alternating;
};

static void look_at(const struct fw_frames *frames, size_t first, size_t end,
                    struct fw_pacing *pacing, struct spread *spread)
{
    struct window window = window_around(frames, first);
    for (size_t i = first; i < end; i++) {
        if (i > first && i > reach)
            drop(&window, frames->duration_ns[i - reach - 1]);
        if (i > first && i + reach < frames->count)
            insert(&window, frames->duration_ns[i + reach]);
        double ms = fw_ms(frames->duration_ns[i]), expected_ms = median_ms(&window);
        if (fw_stands_out(ms, expected_ms))
            FW_PUSH(pacing->stutters, (struct fw_slowdown){i, 1, ms, expected_ms});

        double low_ms = quartile_ms(&window, 1), high_ms = quartile_ms(&window, 3);
        spread->wide += high_ms - low_ms > 4;
        spread->uneven += high_ms > 1.2 * low_ms;
        if (fw_stands_out(high_ms, low_ms) && alternates(frames, i, (low_ms + high_ms) / 2)) {
            spread->alternating++;
            pacing->short_ms += low_ms;
            pacing->long_ms += high_ms;
        }
    }
}

/* Where all frames in reach lie within 4 ms of each other, none stutters and no window is wide. */
static bool is_quiet(const struct fw_frames *frames, size_t first, size_t end)
{
    int64_t least_ns = INT64_MAX, most_ns = 0;
    end = end + reach < frames->count ? end + reach : frames->count;
    for (size_t i = first > reach ? first - reach : 0; i < end; i++) {
        least_ns = fw_min_i64(least_ns, frames->duration_ns[i]);
        most_ns = fw_max_i64(most_ns, frames->duration_ns[i]);
    }
    return most_ns - least_ns < 4 * FW_NS_PER_MS;
}

static void look_at_batches(const struct fw_frames *frames, bool quiet, struct fw_pacing *pacing,
                            struct spread *spread)
{
    for (size_t first = 0; first < frames->count; first += batch_frames) {
        size_t end = first + batch_frames < frames->count ? first + batch_frames : frames->count;
        if (is_quiet(frames, first, end) == quiet)
            look_at(frames, first, end, pacing, spread);
    }
}

struct fw_pacing fw_find_pacing(const struct fw_capture *capture)
{
    const struct fw_frames *frames = &capture->frames;
    struct fw_pacing pacing = {0};
    if (!frames->count || capture->coarse_timestamps)
        return pacing;

    /* A measure's 90th percentile passes its limit when more than this many windows do. */
    size_t tenth = frames->count - (9 * frames->count + 9) / 10;
    struct spread spread = {0};
    look_at_batches(frames, false, &pacing, &spread);
    if (spread.wide > tenth && spread.uneven <= tenth)
        look_at_batches(frames, true, &pacing, &spread);
    size_t alternating = spread.alternating;
    pacing.oscillates = spread.wide > tenth && spread.uneven > tenth && alternating > tenth / 2 &&
                        capture->frame_basis != FW_FRAMES_BY_SAMPLE;
    if (pacing.oscillates) {
        pacing.short_ms /= (double)alternating;
        pacing.long_ms /= (double)alternating;
        keep_those_above_the_long_frames(frames, &pacing.stutters);
    }
    pacing.stretches = fw_find_stretches(frames);
    return pacing;
}

void fw_pacing_release(struct fw_pacing *pacing)
{
    FW_RELEASE(pacing->stutters);
    FW_RELEASE(pacing->stretches);
}

static int compare_with_index(const void *key, const void *item)
{
    size_t index = *(const size_t *)key;
    const struct fw_slowdown *slowdown = item;
    return index < slowdown->first ? -1 : index >= slowdown->first + slowdown->count;
}

static const struct fw_slowdown *holding(const fw_slowdowns *list, size_t index)
{
    return list->count
               ? bsearch(&index, list->items, list->count, sizeof *list->items, compare_with_index)
               : NULL;
}

const struct fw_slowdown *fw_pacing_stutter(const struct fw_pacing *pacing, size_t index)
{
    return holding(&pacing->stutters, index);
}

const struct fw_slowdown *fw_pacing_stretch(const struct fw_pacing *pacing, size_t index)
{
    return holding(&pacing->stretches, index);
}
