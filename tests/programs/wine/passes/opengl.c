#include "passes.h"

#include <GL/gl.h>
#include <GL/glext.h>

#define CALL(type, name) ((type)(void (*)(void))wglGetProcAddress(#name))

static HDC canvas;
static GLuint fog;

static bool start(HWND window)
{
    const char *text = "void main() {vec4 c = gl_FragCoord;" SHADING "gl_FragColor = c;}";
    PIXELFORMATDESCRIPTOR format = {.nSize = sizeof format,
                                    .dwFlags =
                                        PFD_DRAW_TO_WINDOW | PFD_SUPPORT_OPENGL | PFD_DOUBLEBUFFER,
                                    .cColorBits = 24};
    GLuint picture;
    canvas = GetDC(window);
    if (!SetPixelFormat(canvas, ChoosePixelFormat(canvas, &format), &format) ||
        !wglMakeCurrent(canvas, wglCreateContext(canvas)))
        return false;
    CALL(PFNGLUSEPROGRAMPROC, glUseProgram)
    (CALL(PFNGLCREATESHADERPROGRAMVPROC, glCreateShaderProgramv)(GL_FRAGMENT_SHADER, 1, &text));
    glGenTextures(1, &picture);
    glBindTexture(GL_TEXTURE_2D, picture);
    glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA8, SIDE, SIDE, 0, GL_RGBA, GL_UNSIGNED_BYTE, NULL);
    CALL(PFNGLGENFRAMEBUFFERSPROC, glGenFramebuffers)(1, &fog);
    CALL(PFNGLBINDFRAMEBUFFERPROC, glBindFramebuffer)(GL_FRAMEBUFFER, fog);
    CALL(PFNGLFRAMEBUFFERTEXTURE2DPROC, glFramebufferTexture2D)
    (GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_TEXTURE_2D, picture, 0);
    /* Else llvmpipe draws only the last layer. */
    glEnable(GL_BLEND);
    glBlendFunc(GL_SRC_ALPHA, GL_ONE_MINUS_SRC_ALPHA);
    glNewList(1, GL_COMPILE);
    glBegin(GL_TRIANGLES);
    glVertex2i(-1, -1);
    glVertex2i(3, -1);
    glVertex2i(-1, 3);
    glEnd();
    glEndList();
    return true;
}

static void cover(GLuint framebuffer, int layers, const char *marker)
{
    if (marker)
        CALL(PFNGLPUSHDEBUGGROUPPROC, glPushDebugGroup)(GL_DEBUG_SOURCE_APPLICATION, 0, -1, marker);
    CALL(PFNGLBINDFRAMEBUFFERPROC, glBindFramebuffer)(GL_FRAMEBUFFER, framebuffer);
    while (layers--)
        glCallList(1);
    if (marker)
        CALL(PFNGLPOPDEBUGGROUPPROC, glPopDebugGroup)();
}

static void draw(int frame, int layers, bool has_markers)
{
    /* An old program may use a query's name that it never asked for. */
    if (frame == 5) {
        CALL(PFNGLBEGINQUERYPROC, glBeginQuery)(GL_SAMPLES_PASSED, 1);
        CALL(PFNGLENDQUERYPROC, glEndQuery)(GL_SAMPLES_PASSED);
    }
    if (has_markers)
        CALL(PFNGLPUSHDEBUGGROUPPROC, glPushDebugGroup)
    (GL_DEBUG_SOURCE_APPLICATION, 0, -1, "Scene");
    cover(0, 1, has_markers ? "Sky" : NULL);
    cover(fog, layers, has_markers ? "Fog" : NULL);
    if (has_markers)
        CALL(PFNGLPOPDEBUGGROUPPROC, glPopDebugGroup)();
    SwapBuffers(canvas);
}

static uint32_t read_back(void)
{
    uint32_t pixel = 0;
    glReadPixels(0, 0, 1, 1, GL_RGBA, GL_UNSIGNED_BYTE, &pixel);
    return pixel;
}

static unsigned long stop(void)
{
    GLenum error = glGetError();
    wglDeleteContext(wglGetCurrentContext());
    return error;
}

const struct api opengl = {"opengl", start, draw, read_back, stop};
