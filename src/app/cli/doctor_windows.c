/* doctor_windows.c: records a small game with each API, and checks the verdicts on its faults. */
#include <string.h>

#include "app/cli/doctor.h"
#include "record/launch_windows.h"
#include "record/proc_windows.h"
#include "support/base/units.h"
#include "support/os/filesystem.h"
#include "support/os/path.h"
#include "support/os/process.h"
#include "support/text/json_tree.h"

enum {
    API_IS_ABSENT = 3,
    FIELDS = 6,
};
static const char report_it[] = "Close other programs and try again. If it stays, send us the "
                                "output of `framewhy doctor --json`.";

struct self_test {
    char *framewhy, *game, *capture;
};

static bool run_framewhy(const char *const *argv, struct fw_process_result *result,
                         struct fw_error *err)
{
    struct fw_process_request request = {argv, .timeout_ns = 90 * FW_NS_PER_S,
                                         .end_leftovers = true};
    return fw_process_run(&request, result, err) &&
           (result->end == FW_PROCESS_EXITED || fw_fail(err, "it did not end")) &&
           (!result->status || fw_fail(err, "status 0x%X. %.400s", (unsigned)result->status,
                                       fw_buffer_text(&result->errors)));
}

static const struct fw_json_node *explain(const struct self_test *test, struct fw_arena *arena,
                                          struct fw_error *err)
{
    struct fw_process_result result = {0};
    const char *const argv[] = {test->framewhy, "explain", test->capture, "--top", "0",
                                "--json",       NULL};
    struct fw_input *in =
        run_framewhy(argv, &result, err)
            ? fw_input_open_memory("the answer", result.output.data, result.output.length, err)
            : NULL;
    const struct fw_json_node *answer = in ? fw_json_load(in, arena, err) : NULL;
    fw_input_close(in);
    fw_process_result_release(&result);
    return answer;
}

static const char *text_of(const struct fw_json_node *object, const char *key)
{
    const char *text = fw_json_as_string(fw_json_member(object, key));
    return text ? text : "-";
}

/* `planted` is "FRAME FAULT KIND FUNCTION LINE THREAD". Appends the verdict unless it is that. */
static void judge(char *planted, const struct fw_json_node *answer, struct fw_buffer *misses)
{
    char *fields[FIELDS] = {planted};
    for (int i = 1; i < FIELDS; i++) {
        char *space = strchr(fields[i - 1], ' ');
        fields[i] = space ? space + 1 : strchr(fields[i - 1], '\0');
        if (space)
            *space = '\0';
    }
    const struct fw_json_node *cause = NULL;
    for (const struct fw_json_node *stutter = fw_json_children(fw_json_member(answer, "stutters"));
         stutter; stutter = stutter->next) {
        if (fw_json_as_number(fw_json_member(stutter, "frame")) == strtod(fields[0], NULL))
            cause = fw_json_member(stutter, "cause");
    }
    const char *line = strrchr(text_of(cause, "location"), ':');
    if (strcmp(text_of(cause, "kind"), fields[2]) != 0 ||
        strcmp(text_of(cause, "function"), fields[3]) != 0 || !line ||
        strcmp(line + 1, fields[4]) != 0 || strcmp(text_of(cause, "thread"), fields[5]) != 0)
        fw_buffer_printf(misses, " The fault \"%s\" got %s in %s, line %s, on thread %s.",
                         fields[1], text_of(cause, "kind"), text_of(cause, "function"),
                         line ? line + 1 : "-", text_of(cause, "thread"));
}

static void judge_all(struct fw_doctor_checks *checks, const char *api, char *planted,
                      const struct fw_json_node *answer)
{
    struct fw_buffer misses = {0};
    int count = 0;
    for (char *line = planted; line && *line >= '0' && *line <= '9'; count++) {
        char *end = line + strcspn(line, "\r\n"), *next = end + strspn(end, "\r\n");
        *end = '\0';
        judge(line, answer, &misses);
        line = next;
    }
    if (count && !misses.length)
        fw_doctor_pass(checks, api,
                       "All %d faults of the test game got their kind, thread and line.", count);
    else
        fw_doctor_fail(checks, api, report_it, "The test game was recorded, with %d faults.%s",
                       count, fw_buffer_text(&misses));
    fw_buffer_release(&misses);
}

static void try_api(struct fw_doctor_checks *checks, const struct self_test *test, const char *api)
{
    struct fw_error err = {0};
    struct fw_process_result played = {0};
    const char *const argv[] = {test->framewhy, "run",      "--quiet", "-o", test->capture,
                                "--",           test->game, api,       NULL};
    fw_remove(test->capture);
    const struct fw_json_node *answer =
        run_framewhy(argv, &played, &err) ? explain(test, &checks->arena, &err) : NULL;
    if (answer)
        judge_all(checks, api, played.output.data, answer);
    else if (played.status == API_IS_ABSENT && !strstr(err.message, "was not started"))
        fw_doctor_fail(checks, api, "Install the GPU's own driver.",
                       "The test game could not start this API.");
    else
        fw_doctor_fail(checks, api, report_it, "The test game failed: %s", err.message);
    fw_process_result_release(&played);
}

static void run_self_test(struct fw_doctor_checks *checks)
{
    static const char *const apis[] = {"d3d9", "d3d11", "d3d12", "opengl", "vulkan"};
    struct fw_error err = {0};
    char *probe = fw_probe_path(&err), *scratch = probe ? fw_temporary_folder(&err) : NULL;
    char *folder = fw_path_folder(probe ? probe : "");
    struct self_test test = {fw_path_own_executable(),
                             fw_path_join(folder, "framewhy_selftest.exe"),
                             fw_path_join(scratch ? scratch : "", "self-test.fwy")};
    if (scratch) {
        fw_doctor_pass(checks, "probe", "The probe is there, and needs no administrator's rights.");
        for (size_t i = 0; i < FW_COUNT_OF(apis); i++)
            try_api(checks, &test, apis[i]);
        fw_remove_tree(scratch);
    } else {
        fw_doctor_fail(checks, "probe", "Keep the zip's files together.",
                       "Nothing can be recorded: %s.", err.message);
    }
    char *const texts[] = {probe, scratch, folder, test.framewhy, test.game, test.capture};
    for (size_t i = 0; i < FW_COUNT_OF(texts); i++)
        free(texts[i]);
}

static void describe_system(struct fw_doctor_checks *checks)
{
    typedef LONG WINAPI teller(OSVERSIONINFOW * version);
    HMODULE system = GetModuleHandleW(L"ntdll.dll");
    OSVERSIONINFOW version = {.dwOSVersionInfoSize = sizeof version};
    ((teller *)(void (*)(void))GetProcAddress(system, "RtlGetVersion"))(&version);
    fw_doctor_pass(checks, "system", "framewhy " FW_VERSION " on %sWindows %lu.%lu, build %lu.",
                   GetProcAddress(system, "wine_get_version") ? "Wine, as " : "",
                   version.dwMajorVersion, version.dwMinorVersion, version.dwBuildNumber);
    if (fw_proc_ns_per_cycle() > 0)
        fw_doctor_pass(checks, "cpu-time", "Threads' CPU time is counted, at %.2f GHz.",
                       1 / fw_proc_ns_per_cycle());
    else
        fw_doctor_fail(checks, "cpu-time", "Under Wine, record with the Linux framewhy.",
                       "Threads' CPU time is not counted, so a wait for a core looks like work.");
}

const char *fw_doctor_try_recording(struct fw_doctor_checks *checks)
{
    describe_system(checks);
    fw_doctor_pass(checks, "files",
                   "Frame logs, traces, GPU Trace exports and captures from Linux can be read.");
    run_self_test(checks);
    char *path = fw_path_find_program("PresentMon");
    if (path)
        fw_doctor_pass(checks, "presentmon", "PresentMon is on PATH.");
    else
        fw_doctor_fail(checks, "presentmon",
                       "Get it from https://github.com/GameTechDev/PresentMon/releases.",
                       "PresentMon, which a game with an anti-cheat needs, is not on PATH.");
    free(path);
    fw_doctor_pass(checks, "triage", "triage samples running processes.");
    return "run -- game.exe";
}
