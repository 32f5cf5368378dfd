#include "analyze/spins.h"

#include "calls/zones.h"

static const char polling_names[] =
    "*yield*|*_trylock|*_trywait|*_pause|std::*atomic*::load|std::*atomic*::operator *|"
    "std::atomic_flag::test*|std::*atomic*::compare_exchange*|std::*atomic*::exchange|"
    "std::*::try_lock|*::spin_loop|*::atomic_load*|" FW_SPIN_LOOP;

static bool is_polling_name(const struct fw_capture *capture, fw_str id)
{
    const char *name = fw_capture_text(capture, id);
    return name && fw_zone_matches(polling_names, name);
}

bool fw_sample_polls(const struct fw_analysis *analysis, const struct fw_sample *sample)
{
    const struct fw_capture *capture = analysis->capture;
    if (sample->call)
        return is_polling_name(capture, sample->call);
    fw_stack own = fw_user_frame(analysis, sample->stack);
    const struct fw_stack_frame *frame;
    for (fw_stack stack = sample->stack;
         stack != own && (frame = fw_stack_top(&capture->stacks, stack)); stack = frame->caller)
        if (is_polling_name(capture, frame->function))
            return true;
    return false;
}
