#include "app/query/answers.h"

#include "output/json/calls.h"
#include "output/json/draws.h"
#include "output/json/events.h"
#include "output/json/explanation.h"
#include "output/json/frame_detail.h"
#include "output/json/frames.h"
#include "output/json/hot.h"
#include "output/json/passes.h"
#include "output/json/syncs.h"
#include "output/text/calls.h"
#include "output/text/draws.h"
#include "output/text/events.h"
#include "output/text/explanation.h"
#include "output/text/frame_detail.h"
#include "output/text/frames.h"
#include "output/text/hot.h"
#include "output/text/passes.h"
#include "output/text/syncs.h"
#include "output/wording/passes.h"

/* The text of one frame shares a screen with its cause. */
enum {
    screen_events = 8
};

struct fw_answer fw_query_answer_open(const struct fw_query *query)
{
    return fw_answer_open(query->request.out, fw_top_is_raised(query->request.top, FW_USUAL_TOP));
}

void fw_query_answer_close(const struct fw_query *query, struct fw_answer *answer)
{
    fw_json_warnings(answer->json, &query->warnings);
    fw_answer_close(answer);
}

bool fw_ask_explain(const struct fw_request *request, bool just_saved, struct fw_error *err)
{
    struct fw_query query;
    if (!fw_query_open(&query, request, err))
        return fw_query_close(&query, err);
    struct fw_explanation explanation =
        fw_explain(&query.analysis, fw_top_or(request->top, FW_USUAL_TOP));
    if (fw_query_check(&query, err) && request->json) {
        struct fw_answer answer = fw_query_answer_open(&query);
        fw_answer_explanation(&answer, &query.analysis, &explanation, request->top);
        fw_query_answer_close(&query, &answer);
    } else if (!err->status) {
        fw_print_explanation(request->out, &query.analysis, &explanation, request->top, query.typed,
                             just_saved);
    }
    fw_explanation_release(&explanation);
    return fw_query_close(&query, err);
}

bool fw_ask_frames(const struct fw_request *request, bool stutters, bool slow, struct fw_error *err)
{
    struct fw_query query;
    if (!fw_query_open(&query, request, err))
        return fw_query_close(&query, err);
    struct fw_frame_list list = fw_list_frames(&query.analysis, stutters, slow);
    if (fw_query_check(&query, err) && request->json) {
        struct fw_answer answer = fw_query_answer_open(&query);
        fw_write_frames_json(&answer, &query.analysis, &list, request->top);
        fw_query_answer_close(&query, &answer);
    } else if (!err->status) {
        fw_print_frames(request->out, &query.analysis, &list, request->top, query.typed);
    }
    fw_frame_list_release(&list);
    return fw_query_close(&query, err);
}

bool fw_ask_frame(const struct fw_request *request, int64_t number, struct fw_error *err)
{
    size_t index;
    struct fw_query query;
    if (!fw_query_open(&query, request, err) || !fw_query_frame(&query, number, &index, err))
        return fw_query_close(&query, err);
    size_t top = fw_top_or(request->top, request->json ? FW_USUAL_TOP : screen_events);
    struct fw_frame_detail detail = fw_frame_detail(&query.analysis, index, top);
    if (fw_query_check(&query, err) && request->json) {
        struct fw_answer answer = fw_query_answer_open(&query);
        fw_write_frame_json(&answer, &query.analysis, &detail, top);
        fw_query_answer_close(&query, &answer);
    } else if (!err->status) {
        fw_print_frame(request->out, &query.analysis, &detail, query.typed);
    }
    fw_frame_detail_release(&detail);
    return fw_query_close(&query, err);
}

bool fw_ask_events(const struct fw_request *request, struct fw_selection selection, bool by_start,
                   struct fw_error *err)
{
    struct fw_event_query wanted = {.by_start = by_start,
                                    .top = fw_top_or(request->top, FW_USUAL_TOP)};
    struct fw_query query;
    if (!fw_query_open(&query, request, err) ||
        !fw_query_frame(&query, selection.frame, &wanted.frame, err) ||
        !fw_query_filter(&query, "--thread", selection.thread, &wanted.thread, err) ||
        !fw_query_filter(&query, "--name", selection.name, &wanted.name, err))
        return fw_query_close(&query, err);
    struct fw_events events = fw_find_events(&query.analysis, &wanted);
    if (fw_query_check(&query, err) && request->json) {
        struct fw_answer answer = fw_query_answer_open(&query);
        fw_write_events_json(&answer, &query.analysis, &events);
        fw_query_answer_close(&query, &answer);
    } else if (!err->status) {
        fw_print_events(request->out, &query.analysis, &events, query.typed);
    }
    FW_RELEASE(events.list);
    return fw_query_close(&query, err);
}

bool fw_ask_hot(const struct fw_request *request, int64_t frame, const char *thread,
                struct fw_error *err)
{
    struct fw_name_filter threads;
    size_t index;
    struct fw_query query;
    if (!fw_query_open(&query, request, err) || !fw_query_frame(&query, frame, &index, err) ||
        !fw_query_filter(&query, "--thread", thread, &threads, err))
        return fw_query_close(&query, err);
    struct fw_hot hot = fw_find_hot(&query.analysis, index, threads);
    if (fw_query_check(&query, err) && request->json) {
        struct fw_answer answer = fw_query_answer_open(&query);
        fw_write_hot_json(&answer, &query.analysis, &hot, request->top);
        fw_query_answer_close(&query, &answer);
    } else if (!err->status) {
        fw_print_hot(request->out, &query.analysis, &hot, request->top, query.typed);
    }
    FW_RELEASE(hot.functions);
    return fw_query_close(&query, err);
}

bool fw_ask_calls(const struct fw_request *request, const char *name, bool by_count,
                  struct fw_error *err)
{
    struct fw_name_filter filter;
    struct fw_query query;
    if (!fw_query_open(&query, request, err) ||
        !fw_query_filter(&query, "--name", name, &filter, err))
        return fw_query_close(&query, err);
    struct fw_calls calls = {0};
    fw_find_calls_or_zones(&query.analysis, &calls);
    fw_select_calls(&calls, &filter, by_count);
    if (fw_query_check(&query, err) && request->json) {
        struct fw_answer answer = fw_query_answer_open(&query);
        fw_write_calls_json(&answer, query.capture, &calls, request->top);
        fw_query_answer_close(&query, &answer);
    } else if (!err->status) {
        fw_print_calls(request->out, &calls, request->top, query.typed);
    }
    fw_calls_release(&calls);
    return fw_query_close(&query, err);
}

bool fw_ask_syncs(const struct fw_request *request, struct fw_error *err)
{
    struct fw_query query;
    if (!fw_query_open(&query, request, err))
        return fw_query_close(&query, err);
    struct fw_syncs syncs = fw_find_syncs(&query.analysis);
    if (fw_query_check(&query, err) && request->json) {
        struct fw_answer answer = fw_query_answer_open(&query);
        fw_write_syncs_json(&answer, query.capture, &syncs, request->top);
        fw_query_answer_close(&query, &answer);
    } else if (!err->status) {
        fw_print_syncs(request->out, query.capture, &syncs, request->top, query.typed);
    }
    fw_syncs_release(&syncs);
    return fw_query_close(&query, err);
}

bool fw_ask_passes(const struct fw_request *request, struct fw_error *err)
{
    struct fw_query query;
    if (!fw_query_open(&query, request, err))
        return fw_query_close(&query, err);
    fw_notes notes = {0}, lacks = {0};
    struct fw_passes passes = fw_find_passes(&query.analysis, &notes, &lacks);
    struct fw_findings findings = fw_word_notes(&query.arena, &notes);
    fw_sentences missing = fw_note_texts(&query.arena, &lacks);
    struct fw_passes_answer whole = {query.capture, &passes, &findings, &missing, request->top};
    if (fw_query_check(&query, err) && request->json) {
        struct fw_answer answer = fw_query_answer_open(&query);
        fw_write_passes_json(&answer, &whole);
        fw_query_answer_close(&query, &answer);
    } else if (!err->status) {
        fw_print_passes_answer(request->out, &whole, query.typed);
    }
    FW_RELEASE(notes);
    FW_RELEASE(lacks);
    return fw_query_close(&query, err);
}

static bool fail_without_draws(const struct fw_query *query, struct fw_error *err)
{
    const struct fw_capture *capture = query->capture;
    if (capture->inspection.frames.count)
        return fw_fail_at(err, query->path, 0,
                          "no draw was measured in %s: the run may have ended first, or the "
                          "inspected frames drew nothing with Vulkan or OpenGL",
                          capture->inspection.draws.count ? "the frames asked for" : "it");
    if (capture->facts[FW_FACT_ON_WINDOWS])
        return fw_fail_at(
            err, query->path, 0,
            "it was recorded on Windows, and only a recording on Linux can inspect draws");
    return fw_fail_at(err, query->path, 0, "no frame of it was inspected; record with `%s`",
                      fw_inspect_command(&query->analysis, 0));
}

bool fw_ask_draws(const struct fw_request *request, const char *pass, enum fw_draws_by by,
                  struct fw_error *err)
{
    struct fw_name_filter filter;
    struct fw_query query;
    if (!fw_query_open(&query, request, err) ||
        !fw_query_filter(&query, "--pass", pass, &filter, err))
        return fw_query_close(&query, err);
    const struct fw_analysis *analysis = &query.analysis;
    struct fw_draws all = fw_find_draws(analysis), shown = all;
    if (!all.frame) {
        fail_without_draws(&query, err);
        return fw_query_close(&query, err);
    }
    if (pass)
        shown = fw_draws_of_passes(analysis, &all, filter.accepts, filter.context);
    if (!shown.calls.count)
        fw_query_warn(&query, FW_WARNING_NO_MATCH,
                      "No pass of the inspected frame matches --pass.");
    struct fw_draws_answer whole = fw_prepare_draws(analysis, &all, &shown, by, request->top,
                                                    fw_top_is_raised(request->top, FW_USUAL_TOP));
    if (fw_query_check(&query, err) && request->json) {
        struct fw_answer answer = fw_query_answer_open(&query);
        fw_write_draws_json(&answer, &whole);
        fw_query_answer_close(&query, &answer);
    } else if (!err->status) {
        fw_print_draws(request->out, &whole, query.typed);
    }
    return fw_query_close(&query, err);
}
