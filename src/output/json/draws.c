#include "output/json/draws.h"

#include "output/json/cause.h"

enum {
    usual_textures = 4
};

static void json_counts(struct fw_json *json, const struct fw_draw_sum *sum)
{
    fw_json_integer(json, "draws", (int64_t)sum->calls[FW_DOES_DRAW]);
    fw_json_number(json, "triangles", sum->triangles);
    fw_json_number(json, "triangles_after_clip", sum->triangles_after_clip);
    fw_json_number(json, "samples", sum->samples);
}

static void json_time(struct fw_json *json, const struct fw_draws_answer *whole,
                      const struct fw_draw_sum *sum)
{
    fw_json_rounded(json, "ms", fw_sum_ms(sum, FW_AS_DRAWN), 4);
    fw_json_rounded(json, "share", fw_draws_share(whole, sum), 4);
}

static void json_totals(struct fw_json *json, const struct fw_draws_answer *whole,
                        const struct fw_draw_sum *sum)
{
    json_counts(json, sum);
    fw_json_integer(json, "dispatches", (int64_t)sum->calls[FW_DOES_DISPATCH]);
    fw_json_integer(json, "copies", (int64_t)fw_sum_copies(sum));
    json_time(json, whole, sum);
}

static void json_image(struct fw_json *json, const char *key, const struct fw_capture *capture,
                       const struct fw_image *image)
{
    if (!image) {
        fw_json_null(json, key);
        return;
    }
    fw_json_object(json, key);
    fw_json_text(json, "label", fw_capture_text(capture, image->label));
    if (image->flags & FW_IMAGE_BUFFER) {
        fw_json_integer(json, "bytes", image->width);
    } else {
        fw_json_integer(json, "width", image->width);
        fw_json_integer(json, "height", image->height);
        fw_json_text(json, "format", fw_capture_text(capture, image->format));
        fw_json_integer(json, "levels", image->levels);
    }
    if (image->layers > 1)
        fw_json_integer(json, "layers", image->layers);
    if (image->samples > 1)
        fw_json_integer(json, "samples", image->samples);
    if (image->flags & FW_IMAGE_BASE_ONLY && image->levels > 1)
        fw_json_bool(json, "reads_one_level", true);
    if (image->flags & FW_IMAGE_WINDOW)
        fw_json_bool(json, "window", true);
    fw_json_end_object(json);
}

static void json_state(struct fw_json *json, const struct fw_capture *capture,
                       const struct fw_draw *draw)
{
    const struct fw_draw_state *state = fw_state_of_draw(&capture->inspection, draw);
    if (draw->kind != FW_DOES_DRAW || !draw->state) {
        fw_json_null(json, "state");
        return;
    }
    fw_json_object(json, "state");
    fw_json_bool(json, "blend", state->flags & FW_BLENDS);
    fw_json_text(json, "blend_function", fw_capture_text(capture, state->blend));
    fw_json_bool(json, "depth_test", state->flags & FW_TESTS_DEPTH);
    fw_json_text(json, "depth_function", fw_capture_text(capture, state->depth_test));
    fw_json_bool(json, "depth_write", state->flags & FW_WRITES_DEPTH);
    fw_json_bool(json, "stencil_test", state->flags & FW_TESTS_STENCIL);
    fw_json_bool(json, "cull", state->flags & FW_CULLS_FACES);
    fw_json_bool(json, "color_write", !(state->flags & (FW_WRITES_NO_COLOUR | FW_DISCARDS_ALL)));
    fw_json_array(json, "viewport");
    for (size_t i = 0; i < FW_COUNT_OF(state->viewport); i++)
        fw_json_integer(json, NULL, state->viewport[i]);
    fw_json_end_array(json);
    fw_json_end_object(json);
}

static void json_shader(struct fw_json *json, const struct fw_analysis *analysis,
                        const struct fw_draw *draw)
{
    const struct fw_draw_state *state = fw_state_of_draw(&analysis->capture->inspection, draw);
    if (!state->shader_hash && !state->shader_label) {
        fw_json_null(json, "shader");
        return;
    }
    fw_json_object(json, "shader");
    fw_json_text(json, "label", fw_capture_text(analysis->capture, state->shader_label));
    fw_json_text(json, "hash",
                 state->shader_hash ? fw_format_id(analysis->arena, state->shader_hash) : NULL);
    fw_json_end_object(json);
}

static void json_experiments(struct fw_json *json, const struct fw_draw_sum *sum)
{
    struct fw_proof proof = fw_proof_of(sum);
    if (isnan(sum->ms[FW_ONE_PIXEL]))
        return;
    fw_json_object(json, "experiments");
    fw_json_rounded(json, "one_pixel_ms", fw_sum_ms(sum, FW_ONE_PIXEL), 4);
    fw_json_rounded(json, "tiny_textures_ms", fw_sum_ms(sum, FW_TINY_TEXTURES), 4);
    fw_json_text(json, "cost", fw_draw_limit_name(proof.limit));
    fw_json_rounded(json, "saving_ms", proof.ms, 4);
    fw_json_end_object(json);
}

static void json_place(struct fw_json *json, const struct fw_analysis *analysis,
                       const struct fw_timed_draw *call)
{
    struct fw_site site = fw_site_of(analysis, call->site);
    fw_json_text(json, "pass", fw_capture_text(analysis->capture, call->pass));
    fw_json_site(json, site);
    fw_json_text(json, "call", fw_capture_text(analysis->capture, call->draw->call));
}

static void json_group(struct fw_json *json, const struct fw_draws_answer *whole,
                       const struct fw_draw_group *group)
{
    const struct fw_analysis *analysis = whole->analysis;
    const struct fw_capture *capture = analysis->capture;
    const struct fw_draw *draw = group->sum.costliest->draw;
    fw_json_object(json, NULL);
    json_place(json, analysis, group->sum.costliest);
    fw_json_text(json, "kind", fw_draw_kind_name(draw->kind));
    fw_json_integer(json, "calls", (int64_t)group->member_count);
    json_time(json, whole, &group->sum);
    json_counts(json, &group->sum);
    if (whole->by == FW_BY_DRAW) {
        fw_json_number(json, "vertices", fw_known_count(draw->vertices));
        fw_json_number(json, "instances", fw_known_count(draw->instances));
    }
    if (fw_sum_copies(&group->sum))
        fw_json_number(json, "bytes", group->sum.bytes);
    json_experiments(json, &group->sum);
    json_shader(json, analysis, draw);
    fw_image_list textures = fw_textures_of_group(&capture->inspection, group);
    size_t shown = whole->whole_lists ? textures.count : fw_top(textures.count, usual_textures);
    fw_json_integer(json, "texture_count", (int64_t)textures.count);
    fw_json_array(json, "textures");
    for (size_t i = 0; i < shown; i++)
        json_image(json, NULL, capture, textures.items[i]);
    fw_json_end_array(json);
    FW_RELEASE(textures);
    json_image(json, "target", capture, fw_targets_of(&capture->inspection, draw).items);
    json_state(json, capture, draw);
    fw_json_stack(json, analysis, draw->stack, !whole->whole_lists);
    fw_json_end_object(json);
}

static void json_upload(struct fw_json *json, const struct fw_draws_answer *whole,
                        const struct fw_draw_group *group)
{
    const struct fw_capture *capture = whole->analysis->capture;
    const struct fw_timed_draw *call = group->sum.costliest;
    fw_json_object(json, NULL);
    json_place(json, whole->analysis, call);
    fw_json_integer(json, "calls", (int64_t)group->member_count);
    fw_json_number(json, "bytes", group->sum.bytes);
    json_time(json, whole, &group->sum);
    if (call->content == FW_CONTENT_UNKNOWN)
        fw_json_null(json, "changed");
    else
        fw_json_bool(json, "changed", call->content == FW_CONTENT_CHANGES);
    json_image(json, "target", capture, fw_targets_of(&capture->inspection, call->draw).items);
    fw_json_end_object(json);
}

static void json_passes(struct fw_answer *answer, const struct fw_draws_answer *whole)
{
    struct fw_json *json = answer->json;
    const struct fw_capture *capture = whole->analysis->capture;
    struct fw_pass_choice shown = fw_choose_draw_passes(whole);
    fw_answer_list(answer, "passes", shown.count, shown.total);
    for (size_t i = 0; i < shown.count; i++) {
        const struct fw_draw_pass *pass = shown.items[i];
        fw_json_object(json, NULL);
        fw_json_text(json, "pass", fw_capture_text(capture, pass->name));
        json_totals(json, whole, &pass->sum);
        fw_json_array(json, "reads");
        for (size_t read = 0; read < pass->read_count; read++)
            fw_json_text(
                json, NULL,
                fw_capture_text(capture, whole->draws->passes.items[pass->reads[read]].name));
        fw_json_end_array(json);
        fw_json_end_object(json);
    }
    fw_json_end_array(json);
}

void fw_write_draws_json(struct fw_answer *answer, const struct fw_draws_answer *whole)
{
    struct fw_json *json = answer->json;
    const struct fw_draws *draws = whole->draws;
    fw_json_source(json, whole->analysis->capture);
    fw_json_number(json, "frame", fw_known_count(draws->frame->number));
    fw_json_integer(json, "frames_timed", (int64_t)draws->frames_timed);
    fw_json_rounded(json, "overhead_ms", draws->overhead_ms, 4);
    fw_json_object(json, "totals");
    json_totals(json, whole, &draws->total);
    fw_json_end_object(json);
    json_passes(answer, whole);

    size_t shown = fw_top(whole->groups.count, whole->top);
    fw_answer_list(answer, "groups", shown, whole->groups.count);
    for (size_t i = 0; i < shown; i++)
        json_group(json, whole, &whole->groups.items[i]);
    fw_json_end_array(json);
    shown = fw_top(whole->uploads.count, whole->top);
    fw_answer_list(answer, "uploads", shown, whole->uploads.count);
    for (size_t i = 0; i < shown; i++)
        json_upload(json, whole, &whole->uploads.items[i]);
    fw_json_end_array(json);

    struct fw_findings findings = fw_word_draw_findings(whole->analysis, draws);
    fw_sentences missing = fw_word_draw_gaps(whole->analysis, draws);
    fw_json_findings(json, &findings);
    fw_json_missing(json, whole->analysis->capture, &missing);
}
