#include "probe/gl/inspect/work.h"

#include <string.h>

#include "probe/gl/inspect/experiments.h"
#include "probe/gl/inspect/measure.h"
#include "probe/gl/inspect/pictures.h"

enum {
    WORKS_FOR_A_BLANK = 16
};

static _Atomic bool lists_hold_queries, lists_hold_open_primitives;

void fw_gl_compile_primitive(struct fw_gl_inspection *it, bool begins)
{
    it->compiled_open_primitive = it->context->in_list && begins;
}

void fw_gl_compile_query(struct fw_gl_inspection *it)
{
    if (it->context->in_list)
        lists_hold_queries = true;
}

void fw_gl_compiled_list(struct fw_gl_inspection *it)
{
    if (it->compiled_open_primitive)
        lists_hold_open_primitives = true;
}

static enum fw_probe_work kind_of(enum fw_gl_work_style style)
{
    switch (style) {
    case FW_GL_DISPATCH:
        return FW_PROBE_WORK_DISPATCH;
    case FW_GL_CLEAR:
        return FW_PROBE_WORK_CLEAR;
    case FW_GL_BLIT:
    case FW_GL_COPY:
        return FW_PROBE_WORK_COPY;
    case FW_GL_UPLOAD:
        return FW_PROBE_WORK_UPLOAD;
    default:
        return FW_PROBE_WORK_DRAW;
    }
}

static fw_name pass_of(struct fw_gl_context *context, enum fw_gl_work_style style)
{
    if (style == FW_GL_UPLOAD && !context->timer.depth)
        return fw_probe_name("uploads");
    return fw_timer_pass(&context->timer, style == FW_GL_DISPATCH ? FW_PROBE_GPU_COMPUTE
                                          : style == FW_GL_COPY   ? FW_PROBE_GPU_TRANSFER
                                                                  : FW_PROBE_GPU_GRAPHICS);
}

/* The hook of glBegin has already noted the primitive that it is about to open. */
static bool begin_own_calls(struct fw_gl_inspection *it, enum fw_gl_work_style style)
{
    if (style != FW_GL_BEGIN)
        return fw_gl_own_calls_begin(it);
    if (it->context->in_list || it->measuring)
        return false;
    fw_gl_own_calls_resume(it);
    return true;
}

static void measure_nothing(struct fw_gl_inspection *it)
{
    const struct fw_draw_record *next = &it->work.record;
    if (it->blank_step == next->step && ++it->works_since_blank < WORKS_FOR_A_BLANK)
        return;
    it->blank_step = next->step;
    it->works_since_blank = 0;
    struct fw_draw_record blank = fw_inspect_blank(FW_PROBE_WORK_NOTHING);
    blank.step = next->step;
    blank.order = next->order;
    fw_gl_measure_start(it, &blank, true);
    fw_gl_measure_stop(it, &blank);
    fw_inspect_send(&blank);
}

bool fw_gl_work_open(struct fw_gl_inspection *it, enum fw_gl_work_style style)
{
    static _Atomic uint32_t order;
    if (style == FW_GL_END)
        return false;
    struct fw_inspect_step step = fw_inspect_step(0);
    if (!step.number)
        fw_gl_settle(it, true);
    if (!step.number || (style == FW_GL_LIST && lists_hold_open_primitives) ||
        !begin_own_calls(it, style))
        return false;
    struct fw_gl_work *work = &it->work;
    memset(work, 0, sizeof *work);
    work->style = style;
    work->step = step;
    work->record = fw_inspect_blank(kind_of(style));
    work->record.step = step.number;
    work->record.order = ++order;
    work->record.function = it->call->function;
    work->record.site = fw_inspect_site(it->call->function, it->call->caller);
    work->record.pass = pass_of(it->context, style);
    if (style != FW_GL_UPLOAD &&
        (it->pictures.pass != work->record.pass || it->pictures.step != step.number))
        fw_gl_take_pictures(it);
    if (work->record.work == FW_PROBE_WORK_DRAW)
        measure_nothing(it);
    return true;
}

void fw_gl_work_start(struct fw_gl_inspection *it)
{
    struct fw_gl_work *work = &it->work;
    bool may_query = work->style != FW_GL_LIST || !lists_hold_queries;
    if (!may_query)
        work->record.gap = FW_PROBE_GAP_OWN_QUERY;
    fw_gl_measure_start(it, &work->record, work->record.work == FW_PROBE_WORK_DRAW && may_query);
    fw_gl_own_calls_end(it);
    it->measuring = true;
}

bool fw_gl_work_stop(struct fw_gl_inspection *it)
{
    it->measuring = false;
    /* A list goes on after an error. */
    if (!fw_gl_own_calls_resume(it) && it->work.style != FW_GL_LIST)
        it->work.dropped = true;
    fw_gl_measure_stop(it, &it->work.record);
    return !it->work.dropped;
}

void fw_gl_work_close(struct fw_gl_inspection *it)
{
    struct fw_gl_work *work = &it->work;
    if (!work->dropped) {
        work->record.state = fw_inspect_state(&work->state);
        fw_inspect_send(&work->record);
        if (work->step.pictures && work->style != FW_GL_UPLOAD)
            fw_gl_want_pictures(it);
    }
    fw_gl_own_calls_end(it);
}

void fw_gl_settle(struct fw_gl_inspection *it, bool leaving)
{
    if (!(it->pictures.count || (leaving && it->scratch.framebuffer)) || !fw_gl_own_calls_begin(it))
        return;
    fw_gl_take_pictures(it);
    fw_gl_drop_scratch(it);
    fw_gl_own_calls_end(it);
}
