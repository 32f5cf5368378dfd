/* opengl_syncs CASE broken|fixed FRAMES [LOAD [CPU_MS]]
 *
 * Each frame draws, uses the result, and simulates the next on the CPU. The broken form waits for
 * the GPU in between, so that the two take turns. Prints the load and the median frame time.
 * Tests find lines by their `line:` comments. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "gfx_gl.h"

enum {
    RING = 3,
    WIDTH = 160,
    HEIGHT = 120,
    BYTES = WIDTH * HEIGHT * 4,
    BYTE = GL_UNSIGNED_BYTE,
    MOST_FRAMES = 10000,
};

static const double default_gpu_ms = 6, default_cpu_ms = 5;

static struct gfx *gfx;
static GLuint program, texture, buffers[RING], queries[RING];
static int load, frame;
static unsigned char pixels[BYTES];

static const char source[] = "#version 430\n"
                             "layout(location = 0) uniform int load;\n"
                             "layout(location = 1) uniform int frame;\n"
                             "layout(binding = 0) uniform sampler2D image;\n"
                             "layout(std430, binding = 0) buffer Result { int result; };\n"
                             "out vec4 colour;\n"
                             "void main() {\n"
                             "    float x = gl_FragCoord.x * 0.01 + texture(image, vec2(0)).r;\n"
                             "    for (int i = 0; i < load; i++) x = sin(x) + 0.7;\n"
                             "    if (gl_FragCoord.y < 1) result = frame;\n"
                             "    colour = vec4(fract(x), 0.3, 0.5, 1);\n"
                             "}\n";

static void draw(GLuint results)
{
    glBindBufferBase(GL_SHADER_STORAGE_BUFFER, 0, results);
    glUniform1i(0, load);
    glUniform1i(1, frame);
    glDrawArrays(GL_TRIANGLES, 0, 3); /* line: draw */
}

static void with_finish(bool fixed)
{
    draw(buffers[0]);
    if (!fixed)
        glFinish(); /* line: finish */
}

static void with_pixels(bool fixed)
{
    draw(buffers[0]);
    if (!fixed)
        glReadPixels(0, 0, 1, 1, GL_RGBA, BYTE, pixels); /* line: pixels */
}

/* Software drivers wait here with a ring too, so its fixed form shows a screenshot's absence. */
static void with_readback(bool fixed)
{
    draw(buffers[0]);
    if (fixed)
        return;
    glBindBuffer(GL_PIXEL_PACK_BUFFER, buffers[1]);
    glReadPixels(0, 0, WIDTH, HEIGHT, GL_RGBA, BYTE, NULL);            /* line: read */
    glMapBufferRange(GL_PIXEL_PACK_BUFFER, 0, BYTES, GL_MAP_READ_BIT); /* line: readback */
    glUnmapBuffer(GL_PIXEL_PACK_BUFFER);
    glBindBuffer(GL_PIXEL_PACK_BUFFER, 0);
}

static void with_storage(bool fixed)
{
    draw(buffers[frame % RING]);
    glBindBuffer(GL_COPY_READ_BUFFER, buffers[(frame + fixed) % RING]);
    int *got = glMapBufferRange(GL_COPY_READ_BUFFER, 0, 4, GL_MAP_READ_BIT); /* line: storage */
    if (frame >= RING && *got != frame - (fixed ? RING - 1 : 0))
        gfx_fail("frame %d read the result of frame %d", frame, *got);
    glUnmapBuffer(GL_COPY_READ_BUFFER);
}

static void with_barrier(bool fixed)
{
    draw(buffers[0]);
    if (!fixed)
        glMemoryBarrier(GL_BUFFER_UPDATE_BARRIER_BIT); /* line: barrier */
}

static void with_fence(bool fixed)
{
    draw(buffers[0]);
    if (fixed) /* gfx_begin_frame waits for the fence of two frames ago. */
        return;
    GLsync fence = glFenceSync(GL_SYNC_GPU_COMMANDS_COMPLETE, 0);
    glClientWaitSync(fence, GL_SYNC_FLUSH_COMMANDS_BIT, GL_TIMEOUT_IGNORED); /* line: fence */
    glDeleteSync(fence);
}

static void with_polling(bool fixed)
{
    draw(buffers[0]);
    GLsync fence = glFenceSync(GL_SYNC_GPU_COMMANDS_COMPLETE, 0);
    glFlush();
    while (glClientWaitSync(fence, 0, 0) == GL_TIMEOUT_EXPIRED && !fixed) /* line: polling */
        continue;
    glDeleteSync(fence);
}

static void with_query(bool fixed)
{
    glBeginQuery(GL_SAMPLES_PASSED, queries[frame % RING]);
    draw(buffers[0]);
    glEndQuery(GL_SAMPLES_PASSED); /* line: end query */
    GLuint samples, query = queries[(frame + fixed) % RING];
    if (!fixed || frame >= RING)
        glGetQueryObjectuiv(query, GL_QUERY_RESULT, &samples); /* line: query */
}

static void with_update(bool fixed)
{
    if (!fixed)
        draw(buffers[0]);
    glTexSubImage2D(GL_TEXTURE_2D, 0, 0, 0, 1, 1, GL_RGBA, BYTE, pixels); /* line: update */
    if (fixed)
        draw(buffers[0]);
}

static const struct {
    const char *name;
    void (*render)(bool fixed);
} cases[] = {
    {"finish", with_finish},   {"pixels", with_pixels},   {"readback", with_readback},
    {"storage", with_storage}, {"fence", with_fence},     {"polling", with_polling},
    {"query", with_query},     {"barrier", with_barrier}, {"update", with_update},
};

static void set_up(void)
{
    program = gfx_gl_program(source);
    glUseProgram(program);
    glBindVertexArray(gfx->vertex_array);
    glGenQueries(RING, queries);
    glGenBuffers(RING, buffers);
    for (int i = 0; i < RING; i++) {
        /* llvmpipe waits for a shader's writes only in a buffer that was made for them. */
        glBindBuffer(GL_SHADER_STORAGE_BUFFER, buffers[i]);
        glBufferData(GL_SHADER_STORAGE_BUFFER, BYTES, NULL, GL_STREAM_READ);
    }
    glGenTextures(1, &texture);
    glBindTexture(GL_TEXTURE_2D, texture);
    glTexStorage2D(GL_TEXTURE_2D, 1, GL_RGBA8, 4, 4);
    draw(buffers[0]);
    glFinish();
}

static int ascending(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

int main(int argc, char **argv)
{
    void (*render)(bool) = NULL;
    for (size_t i = 0; argc > 3 && i < sizeof cases / sizeof cases[0]; i++)
        if (strcmp(argv[1], cases[i].name) == 0)
            render = cases[i].render;
    long frames = render ? strtol(argv[3], NULL, 10) : 0;
    if (frames < 1 || frames > MOST_FRAMES)
        gfx_fail("usage: opengl_syncs CASE broken|fixed FRAMES [LOAD [CPU_MS]]");
    bool fixed = strcmp(argv[2], "fixed") == 0;
    double cpu_ms = argc > 5 ? strtod(argv[5], NULL) : default_cpu_ms;

    gfx = gfx_open(&(struct gfx_options){.width = WIDTH, .height = HEIGHT, .no_vsync = true});
    load = argc > 4 ? (int)strtol(argv[4], NULL, 10)
                    : (int)(default_gpu_ms * gfx_measure_load_per_ms(gfx));
    set_up();
    gfx_present(gfx);
    static double frame_ms[MOST_FRAMES];
    for (frame = 0; frame < frames; frame++) {
        double start_ms = gfx_now_ms();
        gfx_begin_frame(gfx);
        render(fixed);
        glFlush();
        for (double until_ms = gfx_now_ms() + cpu_ms; gfx_now_ms() < until_ms;)
            continue;
        gfx_present(gfx);
        frame_ms[frame] = gfx_now_ms() - start_ms;
    }
    gfx_close(gfx);
    qsort(frame_ms, (size_t)frames, sizeof frame_ms[0], ascending);
    printf("%d %.3f\n", load, frame_ms[frames / 2]);
    return 0;
}
