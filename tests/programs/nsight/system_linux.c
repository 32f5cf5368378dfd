#include "system.h"

#include <X11/Xlib.h>
#include <X11/keysym.h>
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

static Display *display;

void start_detached(const char *program)
{
    if (fork() != 0)
        return;
    setsid();
    int nowhere = open("/dev/null", O_WRONLY);
    dup2(nowhere, STDOUT_FILENO);
    dup2(nowhere, STDERR_FILENO);
    execl(program, program, (char *)NULL);
    _exit(127);
}

/* Like many small programs, it does not set _NET_WM_PID. It lies away from the pointer, so that it
 * gets keys only once it has the focus. */
void open_window(void)
{
    display = XOpenDisplay(NULL);
    if (!display)
        exit(1);
    Window window =
        XCreateSimpleWindow(display, DefaultRootWindow(display), 0, 0, 200, 100, 0, 0, 0);
    XStoreName(display, window, "Stand-in game");
    XSelectInput(display, window, KeyPressMask);
    XMapWindow(display, window);
    XSync(display, False);
}

int next_function_key(void)
{
    while (display && XPending(display)) {
        XEvent event;
        XNextEvent(display, &event);
        if (event.type == KeyPress)
            return (int)(XLookupKeysym(&event.xkey, 0) - XK_F1 + 1);
    }
    return 0;
}
