#include "knowledge/chores.h"

#include <stddef.h>

#include "knowledge/zones.h"

/* The first row that matches wins. */
static const struct {
    enum fw_chore chore;
    const char *patterns;
} signs[] = {
    {FW_CHORE_ASKED_COLLECT, "[gc asked for]|PyGC_Collect|gc_collect|gc_collect_impl|lua_gc|"
                             "_G.collectgarbage|"
                             "mono_gc_collect|System.GC.*Collect|JVM_GC|java.lang.System.gc|"
                             "java.lang.Runtime.gc"},
    {FW_CHORE_COLLECT, "[gc]|GarbageCollection|"
                       "gc_collect_main|_PyGC_Collect|luaC_step|luaC_forcestep|luaC_fullgc|"
                       "lj_gc_step*|lj_gc_fullgc|sgen_perform_collection|GC_collect_or_expand|"
                       "GC_try_to_collect_inner|*::do_collection_pause|"
                       "*CollectedHeap::attempt_allocation_slow|"
                       "*CollectedHeap::attempt_allocation_humongous|*Heap::mem_allocate_work|"
                       "*::alloc_page_stall|*::handle_alloc_failure|"
                       "v8::internal::Heap::CollectGarbage"},
    {FW_CHORE_IMPORT, "[import]|import|_find_and_load|Module.require|_G.require"},
    {FW_CHORE_CLASS_LOAD, "[class load]|class load|java.lang.ClassLoader.loadClass|"
                          "SystemDictionary::load_instance_class|InstanceKlass::link_class_impl|"
                          "System.Reflection.Assembly.Load*|"
                          "System.Runtime.Loader.AssemblyLoadContext.Load*"},
    {FW_CHORE_JIT_COMPILE, "[JIT compile]|JIT compile|mono_jit_compile_method*|"
                           "CompileBroker::wait_for_completion|v8::internal::Runtime_CompileLazy"},
    {FW_CHORE_GIL, "[GIL]|take_gil"},
};

enum fw_chore fw_chore_of(const char *name)
{
    for (size_t i = 0; name && i < sizeof signs / sizeof signs[0]; i++)
        if (fw_zone_matches(signs[i].patterns, name))
            return signs[i].chore;
    return FW_CHORE_NONE;
}

const char *fw_chore_name(enum fw_chore chore)
{
    static const char *const names[] = {
        [FW_CHORE_COLLECT] = "garbage collection",
        [FW_CHORE_ASKED_COLLECT] = "garbage collection",
        [FW_CHORE_IMPORT] = "import",
        [FW_CHORE_CLASS_LOAD] = "class load",
        [FW_CHORE_JIT_COMPILE] = "JIT compile",
        [FW_CHORE_GIL] = "GIL",
    };
    return names[chore];
}

/* The first row that matches wins. A row without a language is for any. */
static const struct {
    enum fw_chore chore;
    enum fw_language language;
    const char *fix;
} fixes[] = {
    {FW_CHORE_ASKED_COLLECT, FW_LANGUAGE_PYTHON,
     "Call gc.collect() only while loading, followed by gc.freeze(). During play, gc.collect(0) "
     "looks at new objects only."},
    {FW_CHORE_ASKED_COLLECT, FW_LANGUAGE_LUA,
     "Run a full collection only while loading. During play, call collectgarbage(\"step\") with a "
     "small size once a frame."},
    {FW_CHORE_ASKED_COLLECT, FW_LANGUAGE_CSHARP,
     "Call GC.Collect() only while loading. During play, leave it to the collector, or ask for "
     "generation 0 alone."},
    {FW_CHORE_ASKED_COLLECT, FW_LANGUAGE_JAVA,
     "Call System.gc() only while loading, or run with -XX:+ExplicitGCInvokesConcurrent."},
    {FW_CHORE_ASKED_COLLECT, FW_LANGUAGE_UNKNOWN, "Ask for a full collection only while loading."},
    {FW_CHORE_COLLECT, FW_LANGUAGE_PYTHON,
     "Call gc.freeze() after loading, so that collections skip what was loaded, and reuse objects "
     "during play or raise gc.set_threshold()."},
    {FW_CHORE_COLLECT, FW_LANGUAGE_LUA,
     "Reuse tables, strings and closures during play, and spread the collector's work with a small "
     "collectgarbage(\"step\") once a frame."},
    {FW_CHORE_COLLECT, FW_LANGUAGE_CSHARP,
     "Allocate less during play, with pools and structs. On .NET, set GCSettings.LatencyMode to "
     "SustainedLowLatency; on Mono, try MONO_GC_PARAMS=major=marksweep-conc."},
    {FW_CHORE_COLLECT, FW_LANGUAGE_JAVA,
     "Allocate less during play, or use a collector with short pauses: -XX:+UseZGC."},
    {FW_CHORE_COLLECT, FW_LANGUAGE_JAVASCRIPT,
     "Reuse objects and typed arrays during play, or raise --max-semi-space-size so that fewer of "
     "them grow old."},
    {FW_CHORE_COLLECT, FW_LANGUAGE_UNKNOWN, "Allocate less during play, by reusing objects."},
    {FW_CHORE_IMPORT, FW_LANGUAGE_LUA, "Require this module at start-up, or while loading."},
    {FW_CHORE_IMPORT, FW_LANGUAGE_UNKNOWN, "Import this module at start-up, or while loading."},
    {FW_CHORE_CLASS_LOAD, FW_LANGUAGE_JAVA,
     "Load these classes at start-up with Class.forName, or keep them in a class data archive "
     "(-XX:SharedArchiveFile)."},
    {FW_CHORE_CLASS_LOAD, FW_LANGUAGE_UNKNOWN, "Use these types once while loading."},
    {FW_CHORE_JIT_COMPILE, FW_LANGUAGE_CSHARP,
     "Run this code once while loading, or compile it ahead of time (ReadyToRun on .NET, --aot on "
     "Mono)."},
    {FW_CHORE_JIT_COMPILE, FW_LANGUAGE_LUA,
     "Run this code while loading. If luajit -jv shows it compiled again and again, raise maxtrace "
     "and maxmcode with jit.opt.start(), or leave it to the interpreter with jit.off(function)."},
    {FW_CHORE_JIT_COMPILE, FW_LANGUAGE_UNKNOWN,
     "Run this code while loading, so that it is compiled then."},
    {FW_CHORE_GIL, FW_LANGUAGE_UNKNOWN,
     "Only one thread runs Python at a time. Move this work to another process, or into native "
     "code that releases the GIL, or do a little of it each frame."},
};

const char *fw_chore_fix(enum fw_chore chore, enum fw_language language)
{
    for (size_t i = 0; i < sizeof fixes / sizeof fixes[0]; i++)
        if (fixes[i].chore == chore && (!fixes[i].language || fixes[i].language == language))
            return fixes[i].fix;
    return NULL;
}
