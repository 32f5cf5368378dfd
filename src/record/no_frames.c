#include "record/no_frames.h"

#include "record/obstacles.h"
#include "support/base/buffer.h"
#include "support/os/path.h"

/* A program that ends at once is never seen from outside, but its file can be read. */
static struct fw_sighting best_sighting(const char *program, const struct fw_record_result *result)
{
    struct fw_sighting seen = result->unrecorded;
    char *path = result->probe_loaded ? NULL : fw_path_find_program(program);
    const char *in_file = path ? fw_obstacle_in_file(path) : NULL;
    free(path);
    if (in_file) {
        seen.obstacle = in_file;
        snprintf(seen.name, sizeof seen.name, "%s", program);
    } else if (!seen.name[0]) {
        snprintf(seen.name, sizeof seen.name, "a process that %s started", fw_path_name(program));
    }
    return seen;
}

static void explain_no_drawing(struct fw_buffer *text, const char *program,
                               const struct fw_sighting *seen, int status)
{
    fw_buffer_printf(text, "no frames were recorded: %s drew nothing with Vulkan or OpenGL",
                     program);
    if (status)
        fw_buffer_printf(text, ", and failed with exit status %d", status);
    if (seen->graphics == FW_GRAPHICS_DRIVER)
        fw_buffer_printf(text,
                         ". %s loaded a driver, but no call of it reached the probe, which "
                         "happens in a library loaded with RTLD_DEEPBIND.",
                         seen->name);
    else if (seen->graphics == FW_GRAPHICS_LIBRARY)
        fw_buffer_printf(text, ". %s loaded their library, but never opened a driver.", seen->name);
    else if (!status)
        fw_buffer_puts(text, ". None of its processes was seen to load either. If it asked a "
                             "process that was already running to do the work, quit that first.");
    else
        fw_buffer_putc(text, '.');
    fw_buffer_puts(text,
                   "\nIf it is not meant to draw, add --headless, or name its step with --frame-on."
                   "\nframewhy doctor checks what this machine can record.");
}

char *fw_why_no_frames(const struct fw_record_options *options,
                       const struct fw_record_result *result)
{
    struct fw_buffer text = {0};
    const char *program = options->argv[0];
    struct fw_sighting seen = best_sighting(program, result);
    if (options->frame_on && result->probe_loaded && !result->frame_on_known)
        fw_buffer_printf(
            &text,
            "no frames were recorded: --frame-on takes a Vulkan, OpenGL or CUDA call, a "
            "sleep, wait or file call, an NVTX range, or a function that CPython 3.10 to 3.14 "
            "runs, and \"%s\" is none of those",
            options->frame_on);
    else if (!result->recorded && options->delay_ns > 0)
        fw_buffer_printf(&text, "no frames were recorded: %s exited before --delay was over",
                         program);
    else if (!result->recorded)
        fw_buffer_printf(&text, "no frames were recorded: %s was never pressed", options->hotkey);
    else if (seen.obstacle && (!result->drew || seen.graphics == FW_GRAPHICS_DRIVER))
        fw_buffer_printf(&text, "no frames were recorded: %s %s", seen.name, seen.obstacle);
    else if (options->frame_on && result->probe_loaded)
        fw_buffer_printf(
            &text,
            "no frames were recorded: %s did not call %s twice while it was recorded. A "
            "function of the C library is not seen through ctypes, P/Invoke or dlsym on that "
            "library.",
            program, options->frame_on);
    else if (options->headless)
        fw_buffer_printf(&text, "nothing was recorded: %s did no work while it was recorded",
                         program);
    else if (!result->drew)
        explain_no_drawing(&text, program, &seen, result->status);
    else
        fw_buffer_printf(&text,
                         "no frames were recorded: %s used Vulkan or OpenGL, but did not present "
                         "twice while it was recorded.\nIf it draws off screen or only computes, "
                         "name the call that ends a frame: --frame-on vkQueueSubmit or --frame-on "
                         "glFinish.",
                         program);
    return text.data;
}
