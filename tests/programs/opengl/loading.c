/* opengl_loading ROUTE FRAMES
 *
 * Finds OpenGL at run time, and makes FRAMES + 1 presents, each after one glClear. */
#include <EGL/egl.h>
#include <GL/glx.h>
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void *library;
static void *(*get_proc_address)(const char *name);

static void require(int holds, const char *what)
{
    if (holds)
        return;
    fprintf(stderr, "opengl_loading: expected %s\n", what);
    exit(1);
}

static void *find(const char *name)
{
    void *function = get_proc_address ? get_proc_address(name) : dlsym(library, name);
    require(function != NULL, name);
    require(dlerror() == NULL, "no dlerror after a look-up that worked");
    return function;
}

#define CALL(name) ((__typeof__(&(name)))find(#name))

static void open_library(const char *path, int scope, const char *finder)
{
    library = dlopen(path, RTLD_NOW | scope);
    require(library != NULL, path);
    get_proc_address = finder ? dlsym(library, finder) : NULL;
}

static Window open_window(Display *display)
{
    Window window = XCreateSimpleWindow(display, DefaultRootWindow(display), 0, 0, 64, 48, 0, 0, 0);
    XMapWindow(display, window);
    XSync(display, False);
    return window;
}

static void run_glx(long frames)
{
    Display *display = XOpenDisplay(NULL);
    require(display != NULL, "a display");
    int wanted[] = {GLX_RGBA, GLX_DOUBLEBUFFER, None};
    XVisualInfo *visual = CALL(glXChooseVisual)(display, DefaultScreen(display), wanted);
    Window root = DefaultRootWindow(display);
    XSetWindowAttributes attributes = {
        .colormap = XCreateColormap(display, root, visual->visual, AllocNone)};
    Window window = XCreateWindow(display, root, 0, 0, 64, 48, 0, visual->depth, InputOutput,
                                  visual->visual, CWColormap | CWBorderPixel, &attributes);
    GLXContext context = CALL(glXCreateContext)(display, visual, NULL, True);
    CALL(glXMakeCurrent)(display, window, context);
    for (long i = 0; i <= frames; i++) {
        CALL(glClear)(GL_COLOR_BUFFER_BIT);
        CALL(glXSwapBuffers)(display, window);
    }
    require(CALL(glGetError)() == GL_NO_ERROR, "no GL error");
    CALL(glXMakeCurrent)(display, None, NULL);
    CALL(glXDestroyContext)(display, context);
    XFree(visual);
    XCloseDisplay(display);
}

/* Without a window it presents nothing, and calls glFinish instead. */
static void run_egl(long frames, int windowed)
{
    Display *native = XOpenDisplay(NULL);
    EGLDisplay display = CALL(eglGetDisplay)(native);
    require(CALL(eglInitialize)(display, NULL, NULL), "EGL to start");
    const EGLint wanted[] = {EGL_RENDERABLE_TYPE, EGL_OPENGL_ES2_BIT, EGL_SURFACE_TYPE,
                             EGL_WINDOW_BIT | EGL_PBUFFER_BIT, EGL_NONE};
    const EGLint version[] = {EGL_CONTEXT_CLIENT_VERSION, 2, EGL_NONE};
    const EGLint size[] = {EGL_WIDTH, 64, EGL_HEIGHT, 48, EGL_NONE};
    EGLConfig config;
    EGLint count;
    CALL(eglChooseConfig)(display, wanted, &config, 1, &count);
    EGLSurface surface =
        windowed ? CALL(eglCreateWindowSurface)(display, config, open_window(native), NULL)
                 : CALL(eglCreatePbufferSurface)(display, config, size);
    EGLContext context = CALL(eglCreateContext)(display, config, NULL, version);
    require(CALL(eglMakeCurrent)(display, surface, surface, context), "a current context");
    void *(*find_gl)(const char *) = find("eglGetProcAddress");
    void (*clear)(GLbitfield) = find_gl("glClear");
    void (*finish)(void) = find_gl("glFinish");
    GLenum (*gl_error)(void) = find_gl("glGetError");
    EGLint (*egl_error)(void) = find("eglGetError");
    for (long i = 0; i <= frames; i++) {
        clear(GL_COLOR_BUFFER_BIT);
        if (windowed)
            CALL(eglSwapBuffers)(display, surface);
        else
            finish();
    }
    require(!CALL(eglSwapBuffers)(display, EGL_NO_SURFACE) && egl_error() == EGL_BAD_SURFACE,
            "a failed swap to leave its error");
    require(gl_error() == GL_NO_ERROR, "no GL error");
    CALL(eglMakeCurrent)(display, NULL, NULL, NULL);
    CALL(eglTerminate)(display);
}

static void check_look_ups(void)
{
    require(!dlsym(RTLD_DEFAULT, "eglSwapBuffers") && dlerror(), "no EGL before it is loaded");
    require(!dlsym(dlopen(NULL, RTLD_NOW), "glClear") && dlerror(), "no GL before it is loaded");
    require(!dlsym(dlopen("libm.so.6", RTLD_NOW), "glClear") && dlerror(), "no GL in libm");
    require(dlsym(RTLD_NEXT, "strlen") && !dlerror(), "other names to be found");
}

int main(int argc, char **argv)
{
    require(argc == 3, "ROUTE and FRAMES");
    const char *route = argv[1];
    long frames = strtol(argv[2], NULL, 10);
    check_look_ups();
    if (strncmp(route, "egl", 3) == 0) {
        open_library("libEGL.so.1", RTLD_LOCAL, strstr(route, "proc") ? "eglGetProcAddress" : NULL);
        run_egl(frames, !strstr(route, "offscreen"));
    } else if (strcmp(route, "glx-global") == 0) {
        open_library("libGL.so.1", RTLD_GLOBAL, NULL);
        library = RTLD_DEFAULT;
        run_glx(frames);
    } else {
        for (int rounds = strcmp(route, "glx-dlclose") == 0 ? 4 : 1; rounds > 0; rounds--) {
            open_library("libGL.so.1", RTLD_LOCAL,
                         strstr(route, "proc") ? "glXGetProcAddressARB" : NULL);
            run_glx(rounds == 1 ? frames : 1);
            dlclose(library);
        }
    }
    return 0;
}
