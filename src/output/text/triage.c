/* The triage answer for a terminal: the verdict first, then its figures. */
#include <string.h>

#include "output/text/answer.h"
#include "output/text/grid.h"
#include "output/text/triage.h"
#include "output/wording/triage.h"
#include "output/wording/triage_phrases.h"

enum {
    LABEL_WIDTH = 11
};

static void print_fact(struct fw_page *page, const char *label, const char *text)
{
    if (!*text)
        return;
    fw_page_put(page, FW_FAINT, "%s", label);
    fw_page_paragraph(page, LABEL_WIDTH, FW_PLAIN, "%s", text);
}

static const char *cell(const char *phrase)
{
    return *phrase ? phrase : NULL;
}

static void print_loads(struct fw_page *page, struct fw_arena *arena,
                        const struct fw_triage *triage)
{
    struct fw_grid grid = {.alignment = "rrrrrrrlll"};
    fw_grid_row(&grid, "GPU", "busy", "memory", "VRAM", "temp", "power", "clock", "state", "PCIe",
                "throttle");
    bool any = false;
    FW_EACH (load, triage->gpus) {
        any |= load->samples > 0 || load->from_clients;
        fw_grid_row(
            &grid, fw_arena_printf(arena, "%d", load->gpu->index),
            cell(fw_phrase_figure(arena, "%.0f%%", load->mean[FW_GPU_SM_PCT])),
            cell(fw_phrase_figure(arena, "%.0f%%", load->mean[FW_GPU_MEM_PCT])),
            cell(fw_phrase_vram(arena, load)),
            cell(fw_phrase_figure(arena, "%.0f °C", load->peak[FW_GPU_TEMP_C])),
            cell(fw_phrase_figure(arena, "%.0f W", load->mean[FW_GPU_POWER_W])),
            cell(fw_phrase_figure(arena, "%.0f MHz", load->mean[FW_GPU_CLOCK_MHZ])),
            cell(fw_phrase_figure(arena, "P%.0f", fw_gpu_figure_under_load(load, FW_GPU_PSTATE))),
            cell(fw_phrase_link(arena, load)), cell(fw_phrase_throttle(arena, load)));
    }
    if (!any) {
        FW_RELEASE(grid.cells);
        return;
    }
    fw_page_newline(page);
    fw_grid_print(&grid, page, 0);
}

static void print_facts(struct fw_page *page, struct fw_arena *arena,
                        const struct fw_triage *triage, size_t top)
{
    const struct fw_system_state *state = triage->state;
    for (size_t first = 0, end; first < triage->gpus.count; first = end) {
        const struct fw_gpu_load *loads = triage->gpus.items;
        const char *model = fw_phrase_gpu(arena, &loads[first]);
        for (end = first + 1; end < triage->gpus.count; end++) {
            if (strcmp(model, fw_phrase_gpu(arena, &loads[end])) != 0)
                break;
        }
        const char *last =
            end > first + 1 ? fw_arena_printf(arena, "-%d", loads[end - 1].gpu->index) : "";
        print_fact(page, fw_arena_printf(arena, "GPU %d%s ", loads[first].gpu->index, last), model);
    }
    print_fact(page, "CPU", fw_phrase_cpu(arena, &state->host));
    print_fact(page, "RAM", fw_phrase_ram(arena, &state->host));
    print_fact(page, "Pressure", fw_phrase_pressure(arena, &state->host));
    print_fact(
        page, "Process",
        fw_arena_printf(arena, "%s%s", fw_phrase_process(arena, &state->process),
                        fw_phrase_text(arena, ". Chosen because %s.", state->process.chosen_by)));
    print_fact(page, "Threads", fw_phrase_threads(arena, triage, top));
    print_fact(page, state->process.pid ? "Others" : "GPU users",
               fw_phrase_others(arena, triage, top));
    print_fact(page, "Benchmark", fw_phrase_benchmark(arena, triage));
    print_fact(page, "Measured",
               fw_phrase_list(arena, fw_phrase_span(arena, triage),
                              fw_phrase_text(arena, "through %s", state->gpu_interface), NULL));
}

static bool is_action(const struct fw_triage *triage, const char *fix)
{
    FW_EACH (action, triage->actions) {
        if (fix && strcmp(*action, fix) == 0)
            return true;
    }
    return false;
}

static void print_advice(struct fw_page *page, struct fw_arena *arena,
                         const struct fw_triage *triage)
{
    struct fw_findings findings = fw_triage_findings(arena, triage);
    FW_EACH (finding, findings) {
        if (is_action(triage, finding->fix))
            finding->fix = NULL;
    }
    fw_print_findings(page, &findings, 0);
    if (triage->actions.count) {
        fw_page_newline(page);
        fw_page_line(page, FW_STRONG, "What to do");
    }
    for (size_t i = 0; i < triage->actions.count; i++) {
        fw_page_put(page, FW_PLAIN, "  %zu. ", i + 1);
        fw_page_paragraph(page, 5, FW_GOOD, "%s", triage->actions.items[i]);
    }
}

void fw_print_triage(FILE *out, const struct fw_triage *triage, size_t top)
{
    struct fw_page page = fw_page_open(out);
    struct fw_arena arena = {0};
    fw_page_put(&page, FW_STRONG, "%s: ", fw_bottleneck_title(triage->bottleneck));
    fw_page_paragraph(&page, 2, FW_PLAIN, "%s", fw_triage_reason(&arena, triage));
    print_loads(&page, &arena, triage);
    fw_page_newline(&page);
    print_facts(&page, &arena, triage, top);
    print_advice(&page, &arena, triage);
    fw_sentences missing = fw_triage_missing(&arena, triage);
    fw_print_missing(&page, NULL, &missing);
    const char *next = fw_triage_next_command(&arena, triage);
    if (next)
        fw_print_next(&page, "%s", next);
    fw_arena_release(&arena);
}
