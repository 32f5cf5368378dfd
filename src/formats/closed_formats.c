/* Captures that only their own tools can read. Each is answered with the command that exports it.
 */
#include "formats/closed_formats.h"

#include "support/base/memory.h"
#include "support/text/escape.h"

/* FILE stands for the file. */
static const struct closed_format {
    const char *magics[3], *endings[3];
    const char *what, *command;
} formats[] = {
    {{"NVIDIA Tegra Profiler Report "},
     {".nsys-rep", ".qdrep"},
     "an Nsight Systems report, which only Nsight Systems can read. Export it, and pass the "
     ".sqlite file",
     "nsys export --type sqlite FILE"},
    {{"tr\xfdP", "tlZ\x04", "tZst"},
     {".tracy"},
     "a Tracy capture, which only Tracy can read. Export its zones, and pass zones.csv",
     "tracy-csvexport -u FILE > zones.csv"},
    {{"2CRT", "ECRT"},
     {".utrace"},
     "an Unreal Insights trace, which only Unreal Insights can read. Record a CSV profile with "
     "these console commands, and pass the file from Saved/Profiling/CSV",
     "r.GPUCsvStatsEnabled 1\n  csvprofile start\n  csvprofile stop"},
    {{NULL},
     {".etl"},
     "a Windows event trace. Have PresentMon take the frames from it, and pass run.csv",
     "PresentMon --etl_file FILE --output_file run.csv"},
    {{"PD3U"},
     {".pdata"},
     "a Unity Profiler capture, which only Unity can read. Record the player again, and pass "
     "run.csv or the capture",
     "PresentMon --process_name Game.exe --output_file run.csv   (Windows)\n  framewhy run -- "
     "./Game.x86_64   (Linux)"},
    {{"Applications Graphics Acceleration Info:", "** Graphics info for pid", "---PROFILEDATA---"},
     {NULL},
     "Android's `dumpsys gfxinfo`, which keeps few frames and misses games that draw to their own "
     "surface. Record a Perfetto trace, and pass run.pftrace",
     "adb shell perfetto -o /data/misc/perfetto-traces/run.pftrace -t 10s sched gfx view\n  adb "
     "pull /data/misc/perfetto-traces/run.pftrace"},
};

static const struct closed_format *find_by_name(struct fw_bytes path)
{
    for (size_t i = 0; i < FW_COUNT_OF(formats); i++)
        for (size_t k = 0; k < FW_COUNT_OF(formats[i].endings) && formats[i].endings[k]; k++)
            if (fw_bytes_ends(path, formats[i].endings[k]))
                return &formats[i];
    return NULL;
}

static bool has_at(struct fw_bytes head, size_t offset, const char *magic)
{
    return head.length >= offset + strlen(magic) &&
           memcmp(head.data + offset, magic, strlen(magic)) == 0;
}

/* It starts with the date of its format, as the hexadecimal digits 20YYMMDD. */
static bool is_unity_data(struct fw_bytes head)
{
    const unsigned char *bytes = (const unsigned char *)head.data;
    return head.length > 16 && bytes[3] == 0x20 && bytes[2] >= 0x14 && bytes[2] < 0x40 &&
           bytes[1] && bytes[1] <= 0x12 && bytes[0] && bytes[0] <= 0x31 && memchr(bytes, 0, 16);
}

static const struct closed_format *find_by_content(struct fw_bytes head)
{
    const size_t etl_buffer_header = 72; /* A system event's header follows it. */
    for (size_t i = 0; i < FW_COUNT_OF(formats); i++)
        for (size_t k = 0; k < FW_COUNT_OF(formats[i].magics) && formats[i].magics[k]; k++)
            if (has_at(fw_bytes_trim(head), 0, formats[i].magics[k]))
                return &formats[i];
    if (head.length > etl_buffer_header && !head.data[0] &&
        (has_at(head, etl_buffer_header + 2, "\x02\xc0") ||
         has_at(head, etl_buffer_header + 2, "\x01\xc0")))
        return find_by_name(fw_bytes_of(".etl"));
    return NULL;
}

static bool probe_closed(struct fw_bytes head)
{
    return find_by_content(head);
}

static const struct closed_format *find_by_weak_signs(const char *path, struct fw_bytes head)
{
    bool of_unity = fw_bytes_ends(fw_bytes_of(path), ".data") && is_unity_data(head);
    return find_by_name(fw_bytes_of(of_unity ? ".pdata" : path));
}

bool fw_is_named_like_closed_format(const char *path, struct fw_bytes head)
{
    return find_by_weak_signs(path, head);
}

static bool read_closed(struct fw_input *in, const struct fw_import_options *options,
                        struct fw_capture *capture, struct fw_error *err)
{
    (void)options;
    (void)capture;
    const char *path = fw_input_path(in);
    const struct closed_format *format = find_by_content(fw_input_head(in));
    format = format ? format : find_by_weak_signs(path, fw_input_head(in));
    const char *gap = strstr(format->command, "FILE");
    struct fw_arena arena = {0};
    fw_fail_at(err, path, 0, "is %s:\n  %.*s%s%s", format->what,
               (int)(gap ? (size_t)(gap - format->command) : strlen(format->command)),
               format->command, gap ? fw_shell_word(&arena, path) : "",
               gap ? gap + strlen("FILE") : "");
    fw_arena_release(&arena);
    return false;
}

const struct fw_importer fw_importer_closed_formats = {
    .name = "closed",
    .is_binary = true,
    .probe = probe_closed,
    .read = read_closed,
};
