#include "rocks.h"

#include <GL/glx.h>
#include <X11/keysym.h>
#include <stdio.h>
#include <stdlib.h>

static Display *display;
static Window window;
static GLXContext context;

void open_window(void)
{
    int wanted[] = {GLX_RGBA, GLX_DOUBLEBUFFER, None};
    display = XOpenDisplay(NULL);
    XVisualInfo *visual = display ? glXChooseVisual(display, DefaultScreen(display), wanted) : NULL;
    context = visual ? glXCreateContext(display, visual, NULL, True) : NULL;
    if (!context) {
        fputs("rocks: cannot open a display with OpenGL\n", stderr);
        exit(1);
    }
    Window root = DefaultRootWindow(display);
    XSetWindowAttributes attributes = {
        .colormap = XCreateColormap(display, root, visual->visual, AllocNone),
        .event_mask = KeyPressMask | KeyReleaseMask,
    };
    window = XCreateWindow(display, root, 0, 0, WINDOW_WIDTH, WINDOW_HEIGHT, 0, visual->depth,
                           InputOutput, visual->visual, CWColormap | CWBorderPixel | CWEventMask,
                           &attributes);
    XFree(visual);
    Atom close_request = XInternAtom(display, "WM_DELETE_WINDOW", False);
    XSetWMProtocols(display, window, &close_request, 1);
    XStoreName(display, window, "Rocks");
    XMapWindow(display, window);
    glXMakeCurrent(display, window, context);
}

void read_keyboard(struct input *input)
{
    while (XPending(display)) {
        XEvent event;
        XNextEvent(display, &event);
        bool is_key = event.type == KeyPress || event.type == KeyRelease;
        KeySym key = is_key ? XLookupKeysym(&event.xkey, 0) : NoSymbol;
        input->quit |= event.type == ClientMessage || key == XK_Escape;
        if (key == XK_Left || key == XK_Right) {
            input->human = true;
            input->steering = (event.type == KeyPress) * (key == XK_Left ? -1 : 1);
        }
    }
}

void show_frame(void)
{
    glXSwapBuffers(display, window);
}

void close_window(void)
{
    glXMakeCurrent(display, None, NULL);
    glXDestroyContext(display, context);
    XCloseDisplay(display);
}
