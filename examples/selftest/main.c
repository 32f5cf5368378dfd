/* framewhy_selftest API [ROUNDS [FRAMES]]: a small game with faults planted among its frames. For
 * each it prints the frame, the fault, and the kind, function, line and thread that are to blame.
 * It ends with status 3 if the API does not work here. */
#undef _WIN32_WINNT
#define _WIN32_WINNT 0x0A00
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "renderer.h"

/* All on one line, and with no call, so that each sample is at that line. */
#define WORK(steps)                        \
    for (unsigned i = 0; i < (steps); i++) \
    sum = sum * 31 + i

enum {
    FAULT_STEPS = 60 * 1000 * 1000,
    FAULT_MS = 90,
    FRAMES_BETWEEN = 25,
    WARM_UP_FRAMES = 60,
};

const char *volatile blamed_function;
volatile int blamed_line;
static volatile unsigned sum;

static const struct renderer *renderer;
static HANDLE asked, finished;
static void (*volatile job)(void);
static SRWLOCK lock = SRWLOCK_INIT;
static CONDITION_VARIABLE changed = CONDITION_VARIABLE_INIT;
static volatile LONG done;

const char *long_shader(const char *before, const char *after)
{
    static char text[16384];
    static int made;
    int length = sprintf(text, "%s", before);
    for (int i = 0; i < 150; i++)
        length += sprintf(text + length, "c = c * c.yzwx + %d.5;", made + i);
    sprintf(text + length, "%s", after);
    made++;
    return text;
}

static void name_thread(const wchar_t *name)
{
    typedef HRESULT WINAPI namer(HANDLE, const wchar_t *);
    FARPROC set = GetProcAddress(GetModuleHandleA("kernelbase"), "SetThreadDescription");
    if (set)
        ((namer *)(void (*)(void))set)(GetCurrentThread(), name);
}

static DWORD WINAPI work(void *unused)
{
    name_thread(L"Streaming");
    while (WaitForSingleObject(asked, INFINITE) == WAIT_OBJECT_0)
        job();
    return unused != NULL;
}

static void ask(void (*next)(void))
{
    done = 0;
    job = next;
    SetEvent(asked);
}

OWN void plan_paths(void)
{
    BLAME(WORK(FAULT_STEPS));
}

OWN void nap(void)
{
    BLAME(Sleep(FAULT_MS));
    sum++;
}

OWN void load_material(void)
{
    for (ULONGLONG start = GetTickCount64(); GetTickCount64() - start < FAULT_MS;)
        renderer->create_pipeline();
    SetEvent(finished);
}

OWN void wait_for_pipeline(void)
{
    ask(load_material);
    WaitForSingleObject(finished, INFINITE);
    sum++;
}

OWN void decode_texture(void)
{
    BLAME(WORK(FAULT_STEPS));
    AcquireSRWLockExclusive(&lock);
    done = 1;
    WakeConditionVariable(&changed);
    ReleaseSRWLockExclusive(&lock);
}

OWN void wait_on_condition(void)
{
    AcquireSRWLockExclusive(&lock);
    ask(decode_texture);
    while (!done)
        SleepConditionVariableSRW(&changed, &lock, INFINITE, 0);
    ReleaseSRWLockExclusive(&lock);
}

OWN void mix_audio(void)
{
    BLAME(WORK(FAULT_STEPS));
    done = 1;
    WakeByAddressSingle((void *)&done);
}

OWN void wait_on_address(void)
{
    ask(mix_audio);
    while (!done)
        WaitOnAddress(&done, &(LONG){0}, sizeof done, INFINITE);
}

static const struct fault {
    const char *name, *kind, *thread;
    void (*plant)(void);
} faults[] = {{"work", "cpu", "Main", plan_paths},
              {"condition", "cpu", "Streaming", wait_on_condition},
              {"sleep", "sleep", "Main", nap},
              {"address", "cpu", "Streaming", wait_on_address},
              {"pipeline", "compile", "Streaming", wait_for_pipeline}};

OWN void simulate(void)
{
    WORK(FAULT_STEPS / 25);
}

static void play(long rounds, long least_frames)
{
    long kinds = (long)ARRAYSIZE(faults) - !renderer->create_pipeline, count = rounds * kinds;
    long frames = 2 * WARM_UP_FRAMES + count * FRAMES_BETWEEN;
    for (long frame = 0; frame < frames || frame < least_frames; frame++) {
        for (MSG note; PeekMessageA(&note, NULL, 0, 0, PM_REMOVE);) {
            if (note.message == WM_CLOSE)
                return;
            DispatchMessageA(&note);
        }
        simulate();
        long planted = (frame - WARM_UP_FRAMES) / FRAMES_BETWEEN;
        if (frame >= WARM_UP_FRAMES && planted < count &&
            (frame - WARM_UP_FRAMES) % FRAMES_BETWEEN == planted * planted % 7) {
            const struct fault *fault = &faults[planted % kinds];
            fault->plant();
            printf("%ld %s %s %s %d %s\n", frame, fault->name, fault->kind, blamed_function,
                   blamed_line, fault->thread);
        }
        renderer->draw((int)frame);
    }
}

static double now_ms(void)
{
    LARGE_INTEGER ticks, rate;
    QueryPerformanceCounter(&ticks);
    QueryPerformanceFrequency(&rate);
    return 1000.0 * (double)ticks.QuadPart / (double)rate.QuadPart;
}

int main(int argc, char **argv)
{
    const struct renderer *const all[] = {&direct3d9, &direct3d11, &direct3d12, &opengl, &vulkan};
    for (size_t i = 0; argc > 1 && i < ARRAYSIZE(all); i++)
        renderer = strcmp(argv[1], all[i]->name) == 0 ? all[i] : renderer;
    if (!renderer) {
        fputs("`framewhy doctor` runs this game, to test recording.\n", stderr);
        return 2;
    }
    name_thread(L"Main");
    HWND window = CreateWindowA("static", "framewhy self-test", WS_POPUP | WS_VISIBLE, 0, 0, WIDTH,
                                HEIGHT, NULL, NULL, NULL, NULL);
    if (!renderer->open(window))
        return 3;
    asked = CreateEventA(NULL, FALSE, FALSE, NULL);
    finished = CreateEventA(NULL, FALSE, FALSE, NULL);
    CreateThread(NULL, 0, work, NULL, 0, NULL);
    double start_ms = now_ms();
    play(argc > 2 ? strtol(argv[2], NULL, 10) : 1, argc > 3 ? strtol(argv[3], NULL, 10) : 0);
    printf("played for %.1f ms\n", now_ms() - start_ms);
    if (renderer->close)
        renderer->close();
    return 0;
}
