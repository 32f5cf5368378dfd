#include "probe/vulkan/inspect/replay.h"

#include <string.h>

#include "probe/vulkan/queries.h"

enum {
    deepest_nesting = 8,
    /* A target that was drawn to less often may keep what is drawn for good. */
    frames_before_an_experiment = 3,
    /* Fewer take less time than a wait for the driver's other threads does. */
    mesh_vertices = 1024,
};

VkResult fw_vk_watch_CreateQueryPool(struct fw_vk_call *call, VkDevice device,
                                     const VkQueryPoolCreateInfo *pCreateInfo,
                                     const VkAllocationCallbacks *pAllocator,
                                     VkQueryPool *pQueryPool)
{
    VkResult result =
        FW_VK_FORWARD(call, vkCreateQueryPool, device, pCreateInfo, pAllocator, pQueryPool);
    if (result == VK_SUCCESS)
        fw_vk_keep_object(call->device->inspector, VK_OBJECT_TYPE_QUERY_POOL,
                          FW_VK_HANDLE(*pQueryPool), &pCreateInfo->queryType, sizeof(VkQueryType));
    return result;
}

FW_VK_DROP_ON_DESTROY(QueryPool, queryPool, QUERY_POOL)

static void note_own_query(struct fw_vk_replay *replay, VkQueryPool pool, bool open)
{
    const VkQueryType *type = FW_VK_OBJECT(replay->inspector, QUERY_POOL, pool);
    if (!type || *type == VK_QUERY_TYPE_OCCLUSION)
        replay->now.own_queries[FW_VK_SAMPLES] = open;
    if (!type || *type == VK_QUERY_TYPE_PIPELINE_STATISTICS)
        replay->now.own_queries[FW_VK_TRIANGLES] = open;
}

static void play(const struct fw_vk_replay *replay, const struct fw_vk_logged *logged)
{
    if (replay->now.twin && logged)
        fw_vk_play(replay->device, logged, replay->now.twin);
}

static uint32_t views_now(const struct fw_vk_replay *replay)
{
    return replay->now.in_pass ? replay->now.subpass.views : 1;
}

static int32_t stamp_here(struct fw_vk_replay *replay)
{
    struct fw_vk_buffer_replay *now = &replay->now;
    struct fw_vk_queries queries;
    if (now->twin && now->stamp == FW_VK_NO_QUERY) {
        uint32_t views = views_now(replay);
        now->stamp = fw_vk_take_queries(replay->round, FW_VK_STAMPS,
                                        fw_vk_stamp_size(replay->device, views), &queries);
        if (now->stamp != FW_VK_NO_QUERY)
            fw_vk_write_stamp(replay->device, now->twin, queries.pool, queries.first, views);
    }
    return now->stamp;
}

static enum fw_probe_gap obstacle_to(const struct fw_vk_replay *replay, enum fw_vk_query_kind kind)
{
    const struct fw_vk_pipeline *pipeline = replay->now.bound.points[FW_VK_GRAPHICS].pipeline;
    if (replay->now.own_queries[kind])
        return FW_PROBE_GAP_OWN_QUERY;
    if (kind == FW_VK_SAMPLES)
        return replay->inspector->counts_samples ? FW_PROBE_GAP_NONE : FW_PROBE_GAP_DRIVER;
    /* Vulkan forbids these counts around mesh shaders. */
    if (replay->now.draws_meshes ||
        (pipeline && pipeline->state.stages & VK_SHADER_STAGE_MESH_BIT_EXT))
        return FW_PROBE_GAP_API;
    return replay->inspector->counts_triangles ? FW_PROBE_GAP_NONE : FW_PROBE_GAP_DRIVER;
}

static int32_t begin_count(struct fw_vk_replay *replay, enum fw_vk_query_kind kind,
                           struct fw_draw_record *record, struct fw_vk_queries *queries)
{
    enum fw_probe_gap gap = obstacle_to(replay, kind);
    if (gap) {
        record->gap = (uint8_t)gap;
        return FW_VK_NO_QUERY;
    }
    int32_t number = fw_vk_take_queries(replay->round, kind, views_now(replay), queries);
    PFN_vkCmdBeginQuery begin = FW_VK_NEXT(replay->device, vkCmdBeginQuery);
    if (number != FW_VK_NO_QUERY)
        begin(replay->now.twin, queries->pool, queries->first,
              kind == FW_VK_SAMPLES ? VK_QUERY_CONTROL_PRECISE_BIT : 0);
    return number;
}

static struct fw_vk_measure begin_measure(struct fw_vk_replay *replay, struct fw_draw_record record)
{
    record.step = replay->round->step.number;
    record.order = replay->inspector->order++;
    record.gap = (uint8_t)replay->now.gap;
    return (struct fw_vk_measure){record,         stamp_here(replay), FW_VK_NO_QUERY,
                                  FW_VK_NO_QUERY, FW_VK_NO_QUERY,     (uint8_t)views_now(replay)};
}

/* The next work starts at this stamp, so the times add up even where a GPU overlaps them. */
static void end_measure(struct fw_vk_replay *replay, struct fw_vk_measure *measure)
{
    replay->now.stamp = FW_VK_NO_QUERY;
    measure->end = stamp_here(replay);
    (void)FW_VK_PUSH(replay->round->measures, *measure);
}

static bool may_be_mesh(const struct fw_draw_record *record)
{
    return record->work == FW_PROBE_WORK_DRAW &&
           (record->vertices < 0 ||
            (double)record->vertices * (double)record->instances >= mesh_vertices);
}

/* Plays `logged`, unless it is NULL. */
static void measure_work(struct fw_vk_replay *replay, const struct fw_vk_logged *logged,
                         struct fw_draw_record record, bool counted)
{
    const VkShaderStageFlags amplifiers =
        VK_SHADER_STAGE_TESSELLATION_EVALUATION_BIT | VK_SHADER_STAGE_GEOMETRY_BIT;
    const struct fw_vk_pipeline *pipeline = replay->now.bound.points[FW_VK_GRAPHICS].pipeline;
    struct fw_vk_measure measure = begin_measure(replay, record);
    struct fw_vk_queries triangles = {0}, samples = {0};
    if (counted && replay->now.twin) {
        measure.amplified = pipeline && pipeline->state.stages & amplifiers;
        /* lavapipe shades vertices while earlier draws' pixels are still due, which hides them. */
        if (replay->device->software && (measure.amplified || may_be_mesh(&record)))
            fw_vk_let_drawing_catch_up(replay->round, replay->now.twin);
        measure.triangles = begin_count(replay, FW_VK_TRIANGLES, &measure.record, &triangles);
        measure.samples = begin_count(replay, FW_VK_SAMPLES, &measure.record, &samples);
    }
    play(replay, logged);
    PFN_vkCmdEndQuery end = FW_VK_NEXT(replay->device, vkCmdEndQuery);
    if (samples.pool)
        end(replay->now.twin, samples.pool, samples.first);
    if (triangles.pool)
        end(replay->now.twin, triangles.pool, triangles.first);
    end_measure(replay, &measure);
}

/* ---- Passes, named as steps.c and spans.c name them. */

static fw_name open_label(const struct fw_vk_replay *replay)
{
    fw_name label = fw_vk_innermost_label(&replay->labels);
    return label ? label : fw_vk_innermost_label(&replay->round->queue->queue_labels);
}

static void open_run(struct fw_vk_replay *replay, struct fw_vk_step step)
{
    replay->now.run = step.work;
    replay->now.run_label = step.name;
    replay->now.run_name =
        open_label(replay) ? open_label(replay)
                           : fw_vk_name_for_pass(&replay->round->queue->inspected_passes, &step);
}

static fw_name pass_of(struct fw_vk_replay *replay, enum fw_vk_work work, enum fw_vk_point point)
{
    struct fw_vk_buffer_replay *now = &replay->now;
    if (open_label(replay))
        return open_label(replay);
    if (now->in_pass)
        return now->run_name;
    VkPipeline pipeline = now->bound.points[point].handle;
    fw_name label = (fw_name)fw_vk_recall(replay->inspector->device, FW_VK_PIPELINE_NAME,
                                          FW_VK_HANDLE(pipeline));
    if (now->run != work || now->run_label != label)
        open_run(replay, (struct fw_vk_step){.work = work, .name = label});
    return now->run_name;
}

static void change_label(struct fw_vk_replay *replay, bool opens, const char *text)
{
    replay->now.run = FW_VK_NO_WORK;
    if (opens)
        fw_vk_push_label(&replay->labels, fw_vk_label_name(text), replay->device->presents);
    else if (replay->labels.count)
        replay->labels.count--;
}

/* ---- Work */

static struct fw_draw_record record_for(const struct fw_vk_logged *logged, enum fw_probe_work work,
                                        fw_name pass)
{
    struct fw_draw_record record = fw_inspect_blank(work);
    record.function = FW_VULKAN_FIRST + logged->command;
    record.site = logged->site;
    record.pass = pass;
    return record;
}

static bool is_named(const struct fw_vk_logged *logged, const char *start)
{
    return strncmp(fw_vk_entry_points[logged->command].name, start, strlen(start)) == 0;
}

static enum fw_vk_point point_of(const struct fw_vk_replay *replay,
                                 const struct fw_vk_logged *logged)
{
    if (logged->work == FW_VK_COPY || logged->stem == FW_VK_STEM_vkCmdClearAttachments)
        return FW_VK_NO_POINT;
    if (replay->now.in_pass)
        return FW_VK_GRAPHICS;
    return is_named(logged, "vkCmdTraceRays")  ? FW_VK_RAYS
           : is_named(logged, "vkCmdDispatch") ? FW_VK_COMPUTE
                                               : FW_VK_NO_POINT;
}

static int64_t volume(uint32_t x, uint32_t y, uint32_t z)
{
    return (int64_t)((uint64_t)x * y * z);
}

static void read_amounts(const struct fw_vk_logged *logged, struct fw_draw_record *record)
{
    const struct fw_vk_vkCmdDraw *draw = FW_VK_ARGUMENTS_OF(logged, vkCmdDraw);
    const struct fw_vk_vkCmdDrawIndexed *indexed = FW_VK_ARGUMENTS_OF(logged, vkCmdDrawIndexed);
    const struct fw_vk_vkCmdDispatch *groups = FW_VK_ARGUMENTS_OF(logged, vkCmdDispatch);
    const struct fw_vk_vkCmdDispatchBase *based = FW_VK_ARGUMENTS_OF(logged, vkCmdDispatchBase);
    const struct fw_vk_vkCmdTraceRays *rays = FW_VK_ARGUMENTS_OF(logged, vkCmdTraceRays);
    switch (logged->stem) {
    case FW_VK_STEM_vkCmdDraw:
        record->vertices = draw->vertexCount;
        record->instances = draw->instanceCount;
        break;
    case FW_VK_STEM_vkCmdDrawIndexed:
        record->vertices = indexed->indexCount;
        record->instances = indexed->instanceCount;
        break;
    case FW_VK_STEM_vkCmdDispatch:
        record->instances = volume(groups->groupCountX, groups->groupCountY, groups->groupCountZ);
        break;
    case FW_VK_STEM_vkCmdDispatchBase:
        record->instances = volume(based->groupCountX, based->groupCountY, based->groupCountZ);
        break;
    case FW_VK_STEM_vkCmdTraceRays:
        record->instances = volume(rays->width, rays->height, rays->depth);
        break;
    default:
        break;
    }
}

static void add_attachments(const struct fw_vk_replay *replay, bool only_cleared,
                            struct fw_probe_draw_state *state)
{
    const struct fw_vk_subpass *subpass = &replay->now.subpass;
    for (uint32_t i = 0; i < subpass->count; i++) {
        if (!only_cleared || subpass->attachments[i].cleared)
            fw_vk_add_target(state,
                             fw_vk_describe_view(replay->inspector, subpass->attachments[i].view));
    }
}

static void note_drawing(struct fw_vk_buffer_replay *now, fw_name pass)
{
    for (uint32_t i = 0; i < now->drawing_pass_count; i++) {
        if (now->drawing_passes[i] == pass)
            return;
    }
    if (now->drawing_pass_count < FW_VK_PASSES_OF_A_PICTURE)
        now->drawing_passes[now->drawing_pass_count++] = pass;
}

/* Experiments take the draw's place and spoil the frame, so nothing else in it is measured. */
static void try_experiment(struct fw_vk_replay *replay, const struct fw_vk_logged *logged,
                           struct fw_draw_record record)
{
    struct fw_vk_buffer_replay *now = &replay->now;
    bool harmless = now->twin && record.work == FW_PROBE_WORK_DRAW && now->is_redrawn &&
                    !now->feeds_back && is_named(logged, "vkCmdDraw");
    if (harmless && fw_vk_switch_experiment(replay, true)) {
        record.experiment = (uint8_t)replay->round->step.experiment;
        measure_work(replay, logged, record, true);
        fw_vk_switch_experiment(replay, false);
    } else {
        play(replay, logged);
        now->stamp = FW_VK_NO_QUERY;
    }
}

static void do_work(struct fw_vk_replay *replay, const struct fw_vk_logged *logged)
{
    struct fw_vk_buffer_replay *now = &replay->now;
    const struct fw_inspect_step *step = &replay->round->step;
    enum fw_vk_point point = point_of(replay, logged);
    enum fw_probe_work work = point == FW_VK_GRAPHICS ? FW_PROBE_WORK_DRAW
                              : now->in_pass          ? FW_PROBE_WORK_CLEAR
                                                      : FW_PROBE_WORK_DISPATCH;
    struct fw_draw_record record = record_for(logged, work, pass_of(replay, logged->work, point));
    struct fw_probe_draw_state state;
    memset(&state, 0, sizeof(state));
    read_amounts(logged, &record);
    if (now->in_pass) {
        add_attachments(replay, false, &state);
        note_drawing(now, record.pass);
    } else if (logged->work == FW_VK_COPY && !step->experiment) {
        fw_vk_describe_transfer(replay->inspector, logged, &record, &state);
    }
    VkImageView written = fw_vk_describe_bound(replay->inspector, &now->bound, point, &state);
    record.state = fw_inspect_state(&state);
    now->draws_meshes = !is_named(logged, "vkCmdDraw") || is_named(logged, "vkCmdDrawMesh");
    if (step->experiment) {
        try_experiment(replay, logged, record);
        return;
    }
    if (now->twin && record.pass != now->last_pass)
        measure_work(replay, NULL, record_for(logged, FW_PROBE_WORK_NOTHING, record.pass),
                     work == FW_PROBE_WORK_DRAW);
    now->last_pass = record.pass;
    measure_work(replay, logged, record, work == FW_PROBE_WORK_DRAW);
    if (written && !now->in_pass)
        fw_vk_take_picture(replay, written, VK_IMAGE_LAYOUT_GENERAL, &record.pass, 1);
}

/* ---- Render passes */

static void note_targets(struct fw_vk_replay *replay)
{
    struct fw_vk_buffer_replay *now = &replay->now;
    uint32_t step = replay->round->step.number;
    now->is_redrawn = now->subpass.count > 0;
    for (uint32_t i = 0; i < now->subpass.count; i++) {
        const struct fw_vk_view *view;
        struct fw_vk_image *image =
            fw_vk_image_behind(replay->inspector, now->subpass.attachments[i].view, &view);
        if (image && image->drawn_step != step) {
            image->drawn_step = step;
            image->drawn_frames++;
        }
        now->is_redrawn &=
            image && (image->window || image->drawn_frames >= frames_before_an_experiment);
    }
}

/* Once `subpass` is set. A load that clears is work of its own. */
static void begin_pass(struct fw_vk_replay *replay, const struct fw_vk_logged *logged,
                       struct fw_vk_step step)
{
    struct fw_vk_buffer_replay *now = &replay->now;
    open_run(replay, step);
    note_targets(replay);
    now->drawing_pass_count = 0;
    struct fw_probe_draw_state state;
    memset(&state, 0, sizeof(state));
    add_attachments(replay, true, &state);
    if (!state.target_count || replay->round->step.experiment) {
        play(replay, logged);
        now->in_pass = true;
        now->stamp = FW_VK_NO_QUERY;
        return;
    }
    struct fw_draw_record record = record_for(logged, FW_PROBE_WORK_CLEAR, now->run_name);
    record.state = fw_inspect_state(&state);
    note_drawing(now, record.pass);
    struct fw_vk_measure measure = begin_measure(replay, record);
    play(replay, logged);
    now->in_pass = true;
    end_measure(replay, &measure);
}

static void begin_render_pass(struct fw_vk_replay *replay, const struct fw_vk_logged *logged,
                              const VkRenderPassBeginInfo *info)
{
    fw_name name = fw_vk_render_pass_name(replay->inspector->device, info);
    replay->now.render_pass = info;
    replay->now.subpass_index = 0;
    fw_vk_enter_subpass(replay->inspector, info, 0, &replay->now.subpass);
    begin_pass(replay, logged,
               (struct fw_vk_step){.work = FW_VK_DRAW,
                                   .name = name,
                                   .width = info->renderArea.extent.width,
                                   .height = info->renderArea.extent.height});
}

static void begin_rendering(struct fw_vk_replay *replay, const struct fw_vk_logged *logged,
                            const VkRenderingInfo *info)
{
    struct fw_vk_buffer_replay *now = &replay->now;
    now->suspending = info->flags & VK_RENDERING_SUSPENDING_BIT;
    fw_vk_enter_rendering(info, &now->subpass);
    if (!(info->flags & VK_RENDERING_RESUMING_BIT)) {
        begin_pass(replay, logged,
                   (struct fw_vk_step){.work = FW_VK_DRAW,
                                       .width = info->renderArea.extent.width,
                                       .height = info->renderArea.extent.height});
        return;
    }
    note_targets(replay);
    play(replay, logged);
    now->in_pass = true;
    now->stamp = FW_VK_NO_QUERY;
}

static void next_subpass(struct fw_vk_replay *replay)
{
    struct fw_vk_buffer_replay *now = &replay->now;
    if (now->render_pass)
        fw_vk_enter_subpass(replay->inspector, now->render_pass, ++now->subpass_index,
                            &now->subpass);
    note_targets(replay);
    now->stamp = FW_VK_NO_QUERY;
}

static void end_pass(struct fw_vk_replay *replay)
{
    struct fw_vk_buffer_replay *now = &replay->now;
    now->in_pass = false;
    now->run = FW_VK_NO_WORK;
    now->stamp = FW_VK_NO_QUERY;
    for (uint32_t i = 0; !now->suspending && now->drawing_pass_count && i < now->subpass.count;
         i++) {
        const struct fw_vk_attachment *attachment = &now->subpass.attachments[i];
        if (attachment->stored && fw_vk_take_picture(replay, attachment->view, attachment->layout,
                                                     now->drawing_passes, now->drawing_pass_count))
            break;
    }
    now->suspending = false;
}

/* ---- The log */

static void follow(struct fw_vk_replay *replay, const struct fw_vk_logged *logged)
{
    switch (logged->stem) {
    case FW_VK_STEM_vkCmdNextSubpass:
    case FW_VK_STEM_vkCmdNextSubpass2:
        next_subpass(replay);
        break;
    case FW_VK_STEM_vkCmdEndRenderPass:
    case FW_VK_STEM_vkCmdEndRenderPass2:
    case FW_VK_STEM_vkCmdEndRendering:
    case FW_VK_STEM_vkCmdEndRendering2:
        end_pass(replay);
        break;
    case FW_VK_STEM_vkCmdBeginDebugUtilsLabel: {
        const VkDebugUtilsLabelEXT *label =
            FW_VK_ARGUMENTS_OF(logged, vkCmdBeginDebugUtilsLabel)->pLabelInfo;
        change_label(replay, true, label ? label->pLabelName : NULL);
        break;
    }
    case FW_VK_STEM_vkCmdDebugMarkerBegin: {
        const VkDebugMarkerMarkerInfoEXT *marker =
            FW_VK_ARGUMENTS_OF(logged, vkCmdDebugMarkerBegin)->pMarkerInfo;
        change_label(replay, true, marker ? marker->pMarkerName : NULL);
        break;
    }
    case FW_VK_STEM_vkCmdEndDebugUtilsLabel:
    case FW_VK_STEM_vkCmdDebugMarkerEnd:
        change_label(replay, false, NULL);
        break;
    case FW_VK_STEM_vkCmdBeginQuery:
        note_own_query(replay, FW_VK_ARGUMENTS_OF(logged, vkCmdBeginQuery)->queryPool, true);
        break;
    case FW_VK_STEM_vkCmdBeginQueryIndexed:
        note_own_query(replay, FW_VK_ARGUMENTS_OF(logged, vkCmdBeginQueryIndexed)->queryPool, true);
        break;
    case FW_VK_STEM_vkCmdEndQuery:
        note_own_query(replay, FW_VK_ARGUMENTS_OF(logged, vkCmdEndQuery)->queryPool, false);
        break;
    case FW_VK_STEM_vkCmdEndQueryIndexed:
        note_own_query(replay, FW_VK_ARGUMENTS_OF(logged, vkCmdEndQueryIndexed)->queryPool, false);
        break;
    case FW_VK_STEM_vkCmdBeginTransformFeedback:
    case FW_VK_STEM_vkCmdBeginTransformFeedback2:
        replay->now.feeds_back = true;
        break;
    case FW_VK_STEM_vkCmdEndTransformFeedback:
    case FW_VK_STEM_vkCmdEndTransformFeedback2:
        replay->now.feeds_back = false;
        break;
    default:
        fw_vk_follow(replay->inspector, &replay->now.bound, logged);
    }
}

static void replay_command(struct fw_vk_replay *replay, const struct fw_vk_logged *logged)
{
    if (logged->stem == FW_VK_STEM_vkCmdBeginRenderPass) {
        begin_render_pass(replay, logged,
                          FW_VK_ARGUMENTS_OF(logged, vkCmdBeginRenderPass)->pRenderPassBegin);
    } else if (logged->stem == FW_VK_STEM_vkCmdBeginRenderPass2) {
        begin_render_pass(replay, logged,
                          FW_VK_ARGUMENTS_OF(logged, vkCmdBeginRenderPass2)->pRenderPassBegin);
    } else if (logged->stem == FW_VK_STEM_vkCmdBeginRendering) {
        begin_rendering(replay, logged,
                        FW_VK_ARGUMENTS_OF(logged, vkCmdBeginRendering)->pRenderingInfo);
    } else if (logged->work == FW_VK_OTHER_WORK) {
        play(replay, logged);
        replay->now.stamp = FW_VK_NO_QUERY;
    } else if (logged->work != FW_VK_NO_WORK) {
        do_work(replay, logged);
    } else {
        play(replay, logged);
        follow(replay, logged);
    }
}

static const struct fw_vk_vkCmdExecuteCommands *secondaries_of(const struct fw_vk_logged *logged)
{
    return logged->stem == FW_VK_STEM_vkCmdExecuteCommands
               ? FW_VK_ARGUMENTS_OF(logged, vkCmdExecuteCommands)
               : NULL;
}

/* NULL if the buffer's commands were not logged. */
static const struct fw_vk_log *log_of(VkCommandBuffer buffer, uint32_t depth)
{
    const struct fw_vk_log *log = fw_vk_commands_of(buffer)->log;
    return log && log->open && depth < deepest_nesting ? log : NULL;
}

/* NOLINTBEGIN(misc-no-recursion): no deeper than deepest_nesting. */

static bool is_whole(VkCommandBuffer buffer, uint32_t depth)
{
    const struct fw_vk_log *log = log_of(buffer, depth);
    if (!log || log->partial)
        return false;
    for (const struct fw_vk_logged *logged = log->first; logged; logged = logged->next) {
        const struct fw_vk_vkCmdExecuteCommands *inner = secondaries_of(logged);
        for (uint32_t i = 0; inner && i < inner->commandBufferCount; i++) {
            if (!is_whole(inner->pCommandBuffers[i], depth + 1))
                return false;
        }
    }
    return true;
}

static void replay_log(struct fw_vk_replay *replay, VkCommandBuffer buffer, uint32_t depth)
{
    const struct fw_vk_log *log = log_of(buffer, depth);
    for (const struct fw_vk_logged *logged = log ? log->first : NULL; logged;
         logged = logged->next) {
        const struct fw_vk_vkCmdExecuteCommands *inner = secondaries_of(logged);
        if (!inner)
            replay_command(replay, logged);
        for (uint32_t i = 0; inner && i < inner->commandBufferCount; i++) {
            replay->now.run = FW_VK_NO_WORK;
            replay_log(replay, inner->pCommandBuffers[i], depth + 1);
            replay->now.run = FW_VK_NO_WORK;
        }
    }
}

/* NOLINTEND(misc-no-recursion) */

VkCommandBuffer fw_vk_replay_buffer(struct fw_vk_replay *replay, VkCommandBuffer buffer)
{
    struct fw_vk_buffer_replay *now = &replay->now;
    const struct fw_vk_command_pool *pool = fw_vk_commands_of(buffer)->pool;
    /* A render pass may be resumed in the next buffer. */
    *now = (struct fw_vk_buffer_replay){.stamp = FW_VK_NO_QUERY, .run_name = now->run_name};
    if (!pool || !pool->timed)
        now->gap = FW_PROBE_GAP_DRIVER;
    else if (replay->inspector->has_unknown_commands || !is_whole(buffer, 0))
        now->gap = FW_PROBE_GAP_NO_COPY;
    else
        now->twin = fw_vk_new_twin(replay->round);
    replay_log(replay, buffer, 0);
    fw_vk_release_bound(&now->bound);
    if (now->twin && FW_VK_NEXT(replay->device, vkEndCommandBuffer)(now->twin) == VK_SUCCESS)
        return now->twin;
    return buffer;
}
