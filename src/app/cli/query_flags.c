#include "app/cli/query_flags.h"

#include <string.h>

#include "app/cli/messages.h"
#include "output/wording/format.h"

#define CAPTURE_FIELD(name) offsetof(struct fw_capture_args, name)

const struct fw_flag fw_capture_flags[] = {
    {.name = "process",
     .type = FW_TEXT,
     .offset = CAPTURE_FIELD(process),
     .value = "P",
     .help = "A PID, a name or a pattern (default: the main one)"},
    {.name = "frame-zone",
     .type = FW_TEXT,
     .offset = CAPTURE_FIELD(frame_zone),
     .value = "NAME",
     .help = "The zone that starts a frame (default: present calls, else the best repeating zone)"},
    {.name = "target-fps",
     .type = FW_NUMBER,
     .offset = CAPTURE_FIELD(target_fps),
     .value = "N",
     .fallback = "60",
     .help = "Count longer frames as slow"},
    {.name = "from",
     .type = FW_NUMBER,
     .offset = CAPTURE_FIELD(from_s),
     .value = "S",
     .help = "Leave out what starts before this second"},
    {.name = "to",
     .type = FW_NUMBER,
     .offset = CAPTURE_FIELD(to_s),
     .value = "S",
     .help = "Leave out what starts after this second"},
    {.name = "frames",
     .type = FW_TEXT,
     .offset = CAPTURE_FIELD(frames),
     .value = "A:B",
     .help = "Only the frames numbered A to B; either may be left out"},
    {.name = "skip",
     .type = FW_TEXT,
     .offset = CAPTURE_FIELD(skip),
     .value = "RE",
     .help = "Look past functions and files that match, such as your own wrappers"},
    {.name = "input-format",
     .type = FW_TEXT,
     .offset = CAPTURE_FIELD(input_format),
     .value = "NAME",
     .help = "Read the file as this format (default: go by its content)"},
    FW_ENCODING_FLAG(CAPTURE_FIELD(encoding)),
    {0},
};

const struct fw_flag fw_query_flags[] = {
    {.name = "json",
     .type = FW_SWITCH,
     .offset = offsetof(struct fw_query_args, json),
     .help = "Print the answer as JSON"},
    {.name = "top",
     .type = FW_COUNT,
     .offset = offsetof(struct fw_query_args, top),
     .value = "N",
     .help = "The longest that a list may be; 0 lists all (default: up to 20)"},
    {.type = FW_GROUP,
     .offset = offsetof(struct fw_query_args, capture),
     .group = fw_capture_flags},
    {0},
};

static void say(const char *message)
{
    fw_cli_say("%s", message);
}

static void show_reading(const char *path, uint64_t done, uint64_t total)
{
    if (total)
        fw_cli_progress("Reading %s: %.0f%%", path, 100.0 * (double)done / (double)total);
    else
        fw_cli_progress("Reading %s: %.0f MB", path, (double)done / 1e6);
}

static void show_analysing(double fraction)
{
    fw_cli_progress("Analysing: %.0f%%", fraction * 100);
}

const struct fw_listener fw_cli_listener = {.warn = say,
                                            .reading = show_reading,
                                            .analysing = show_analysing,
                                            .pause = fw_cli_progress_end};

struct fw_request fw_cli_request(const char *path, const struct fw_query_args *args)
{
    return (struct fw_request){.path = path,
                               .capture = args->capture,
                               .listener = &fw_cli_listener,
                               .out = stdout,
                               .json = args->json,
                               .top = args->top < 0 ? FW_DEFAULT_TOP : (size_t)args->top};
}

bool fw_output_leaves_stdout(const char *path, bool json, struct fw_error *err)
{
    return !json || !path || strcmp(path, "-") != 0 ||
           fw_fail(err, "--json and -o - both need standard output; name a file with -o");
}
