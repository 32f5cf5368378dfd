/* conduct MODE [ARGUMENT]: a Windows game that does one awkward thing. See `modes`. */
#undef _WIN32_WINNT
#define _WIN32_WINNT 0x0A00
#include <windows.h>

#include <GL/gl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <tlhelp32.h>

#define OWN __attribute__((noinline)) static
#define FIND(type, library, name) \
    ((type)(void (*)(void))GetProcAddress(LoadLibraryA(library), name))

enum {
    FRAMES = 60
};
static HDC canvas;
static volatile unsigned sum;

static void draw(int frames)
{
    PIXELFORMATDESCRIPTOR format = {.nSize = sizeof format,
                                    .dwFlags =
                                        PFD_DRAW_TO_WINDOW | PFD_SUPPORT_OPENGL | PFD_DOUBLEBUFFER};
    if (!canvas) {
        canvas = GetDC(CreateWindowA("static", "", WS_POPUP | WS_VISIBLE, 0, 0, 64, 64, NULL, NULL,
                                     NULL, NULL));
        SetPixelFormat(canvas, ChoosePixelFormat(canvas, &format), &format);
        wglMakeCurrent(canvas, wglCreateContext(canvas));
    }
    while (frames--) {
        glClear(GL_COLOR_BUFFER_BIT);
        Sleep(3);
        SwapBuffers(canvas);
    }
}

/* The child gets no variable of this process's, and stays suspended until it is resumed here. */
static void launch(char *line)
{
    PROCESS_INFORMATION child;
    if (!CreateProcessA(NULL, line, NULL, NULL, TRUE, CREATE_SUSPENDED, "A=1\0", NULL,
                        &(STARTUPINFOA){.cb = sizeof(STARTUPINFOA)}, &child))
        exit(1);
    printf("suspended %lu\n", ResumeThread(child.hThread));
}

static void say_whether_probed(char *path)
{
    FILE *file = fopen(path, "w");
    fputs(GetModuleHandleA("framewhy_probe.dll") ? "probed" : "alone", file);
    fclose(file);
    draw(4 * FRAMES);
}

static void be_killed(char *unused)
{
    draw(FRAMES);
    TerminateProcess(GetCurrentProcess(), unused ? 1 : 9);
}

static LONG WINAPI skip_debugger(EXCEPTION_POINTERS *fault)
{
    return fault ? EXCEPTION_EXECUTE_HANDLER : EXCEPTION_CONTINUE_SEARCH;
}

static void crash(char *unused)
{
    SetUnhandledExceptionFilter(skip_debugger);
    draw(FRAMES);
    *(volatile char *)unused = 0;
}

static void kill_recorder(char *unused)
{
    (void)unused;
    draw(FRAMES);
    Sleep(1000);
    PROCESSENTRY32 entry = {.dwSize = sizeof entry};
    HANDLE all = CreateToolhelp32Snapshot(TH32CS_SNAPPROCESS, 0);
    for (BOOL more = Process32First(all, &entry);
         more && entry.th32ProcessID != GetCurrentProcessId();)
        more = Process32Next(all, &entry);
    HANDLE recorder =
        OpenProcess(PROCESS_TERMINATE | SYNCHRONIZE, FALSE, entry.th32ParentProcessID);
    TerminateProcess(recorder, 1);
    WaitForSingleObject(recorder, INFINITE);
    draw(FRAMES);
    puts("alive");
}

OWN void wait_for_ever(void)
{
    WaitForSingleObject(CreateEventA(NULL, FALSE, FALSE, NULL), INFINITE);
    sum++;
}

static DWORD WINAPI end_process_later(void *unused)
{
    Sleep(2500);
    return TerminateProcess(GetCurrentProcess(), unused != NULL);
}

static void freeze(char *unused)
{
    draw(FRAMES);
    CreateThread(NULL, 0, end_process_later, unused, 0, NULL);
    wait_for_ever();
}

/* It holds the key until the capture appears, and again until that is closed. */
static void press_key(char *capture)
{
    for (int press = 0; press < 2; press++) {
        draw(FRAMES);
        keybd_event(VK_F11, 0, 0, 0);
        HANDLE file;
        int patience = 1000;
        do {
            if (!patience--)
                exit(1);
            draw(5);
            file =
                CreateFileA(capture, GENERIC_READ, FILE_SHARE_READ | (press ? 0 : FILE_SHARE_WRITE),
                            NULL, OPEN_EXISTING, 0, NULL);
        } while (file == INVALID_HANDLE_VALUE);
        CloseHandle(file);
        keybd_event(VK_F11, 0, KEYEVENTF_KEYUP, 0);
    }
    draw(FRAMES);
}

static void tell_secret(char *secret)
{
    wchar_t name[64];
    char text[128];
    draw(1);
    swprintf(name, 64, L"W %hs", secret);
    FIND(HRESULT(WINAPI *)(HANDLE, wchar_t *), "kernelbase", "SetThreadDescription")
    (GetCurrentThread(), name);
    snprintf(text, sizeof text, "Load %s %s", secret, getenv("GAME_TOKEN"));
    ((void (*)(int, int, int, char *))(void (*)(void))wglGetProcAddress("glPushDebugGroup"))(
        0x824a, 0, -1, text);
    draw(FRAMES);
    ((void (*)(void))(void (*)(void))wglGetProcAddress("glPopDebugGroup"))();
    draw(FRAMES);
}

/* Through a library that is loaded late, and on a fiber's stack. */
OWN void WINAPI doze(void *back)
{
    FIND(void (*)(unsigned), "ucrtbase", "_sleep")(80);
    SwitchToFiber(back);
}

OWN void save_game(const char *path)
{
    static char bytes[4 << 20];
    FILE *file = fopen(path, "wb");
    fwrite(bytes, 1, sizeof bytes, file);
    fclose(file);
    sum++;
}

static void use_libraries(char *path)
{
    draw(FRAMES);
    SwitchToFiber(CreateFiber(0, doze, ConvertThreadToFiber(NULL)));
    save_game(path);
    draw(FRAMES);
}

static DWORD WINAPI answer_late(void *pipe)
{
    Sleep(100);
    sum++;
    return WriteFile(pipe, "x", 1, &(DWORD){0}, NULL) + sum;
}

OWN void read_answer(void)
{
    HANDLE from, to;
    CreatePipe(&from, &to, NULL, 0);
    CreateThread(NULL, 0, answer_late, to, 0, NULL);
    ReadFile(from, &(char){0}, 1, &(DWORD){0}, NULL);
    sum++;
}

OWN void run_tool(void)
{
    PROCESS_INFORMATION child;
    if (!CreateProcessA(NULL, (char[]){"cmd /c exit"}, NULL, NULL, FALSE, CREATE_SUSPENDED, NULL,
                        NULL, &(STARTUPINFOA){.cb = sizeof(STARTUPINFOA)}, &child))
        exit(1);
    draw(FRAMES);
    WaitForSingleObject(child.hProcess, 100);
    ResumeThread(child.hThread);
}

OWN void find_mods(void)
{
    for (DWORD start = GetTickCount(); GetTickCount() - start < 150;)
        for (int i = 0; i < 50; i++)
            sum += GetFileAttributesA("mods\\missing.pak");
}

/* Three slow frames, each `FRAMES` after the last. */
static void ask_the_system(char *unused)
{
    (void)unused;
    draw(FRAMES);
    read_answer();
    draw(FRAMES);
    find_mods();
    run_tool();
    draw(FRAMES);
}

#define SHOW(call)                                                       \
    do {                                                                 \
        SetLastError(1234);                                              \
        long long result = (long long)(call);                            \
        printf("%s = %lld, error %lu\n", #call, result, GetLastError()); \
    } while (0)

static DWORD WINAPI give_back(void *value)
{
    return (DWORD)(ULONG_PTR)value;
}

static void CALLBACK add_to_sum(ULONG_PTR unused)
{
    sum += (unsigned)unused;
}

static void show_results(char *unused)
{
    (void)unused;
    HANDLE events[] = {CreateEventA(NULL, TRUE, FALSE, NULL), CreateEventA(NULL, TRUE, TRUE, NULL)};
    HANDLE thread = CreateThread(NULL, 0, give_back, (void *)7, CREATE_SUSPENDED, NULL);
    SRWLOCK lock = SRWLOCK_INIT;
    CONDITION_VARIABLE never = CONDITION_VARIABLE_INIT;
    DWORD number = 0;
    draw(FRAMES);
    AcquireSRWLockExclusive(&lock);
    SHOW(SleepConditionVariableSRW(&never, &lock, 5, 0));
    SHOW(WaitForSingleObject(events[0], 5));
    SHOW(WaitForSingleObject(NULL, 5));
    SHOW(WaitForMultipleObjects(2, events, FALSE, 5));
    SHOW(WaitForMultipleObjects(0, events, TRUE, 5));
    SHOW(WaitForSingleObject(thread, 20));
    SHOW(ResumeThread(thread) != (DWORD)-1 && !WaitForSingleObject(thread, INFINITE));
    SHOW(GetExitCodeThread(thread, &number) ? number : 0);
    SHOW(QueueUserAPC(add_to_sum, GetCurrentThread(), 1) ? SleepEx(INFINITE, TRUE) : 0);
    SHOW(ReadFile(events[0], &number, 1, &number, NULL));
    SHOW(CreateFileA("no\\such\\file", GENERIC_READ, 0, NULL, OPEN_EXISTING, 0, NULL));
    SHOW(GetProcAddress(GetModuleHandleA("kernel32"), "NoSuchFunction"));
    SHOW(FIND(void *, "kernel32", "SetEvent") == FIND(void *, "kernel32", "SetEvent"));
    SHOW(CreateProcessA("none.exe", NULL, NULL, NULL, 0, 0, NULL, NULL,
                        &(STARTUPINFOA){.cb = sizeof(STARTUPINFOA)}, &(PROCESS_INFORMATION){0}));
    SHOW(wglGetProcAddress("glNoSuchFunction"));
    SHOW(glGetError());
    exit(42);
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*run)(char *argument);
    } modes[] = {
        {"launch", launch},        {"probed", say_whether_probed}, {"killed", be_killed},
        {"crash", crash},          {"outlive", kill_recorder},     {"freeze", freeze},
        {"key", press_key},        {"secret", tell_secret},        {"libraries", use_libraries},
        {"results", show_results}, {"system", ask_the_system}};
    for (size_t i = 0; argc > 1 && i < ARRAYSIZE(modes); i++) {
        if (strcmp(argv[1], modes[i].name) == 0) {
            modes[i].run(argv[2]);
            return 0;
        }
    }
    return 2;
}
