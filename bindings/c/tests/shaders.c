// Runs the unpacking functions of a GLSL file on OpenGL ES, and compares them with the vertex arrays.

#include <EGL/egl.h>
#include <EGL/eglext.h>
#include <GLES3/gl3.h>
#include <math.h>

#include "cave.h"
#include "oracle.h"

enum { QUADS, PACKED_VERTICES, BLOCK_VERTICES };
// The number of floats that the shader writes for each vertex.
enum { OUTPUTS = 12 };

static void open_context(void) {
    EGLDisplay display = eglGetPlatformDisplay(EGL_PLATFORM_SURFACELESS_MESA, EGL_DEFAULT_DISPLAY, NULL);
    CHECK(eglInitialize(display, NULL, NULL));
    const EGLint wishes[] = {EGL_RENDERABLE_TYPE, EGL_OPENGL_ES3_BIT, EGL_SURFACE_TYPE, EGL_PBUFFER_BIT, EGL_NONE};
    const EGLint version[] = {EGL_CONTEXT_MAJOR_VERSION, 3, EGL_NONE};
    const EGLint size[] = {EGL_WIDTH, 1, EGL_HEIGHT, 1, EGL_NONE};
    EGLConfig config;
    EGLint found = 0;
    CHECK(eglChooseConfig(display, wishes, &config, 1, &found) && found);
    EGLSurface surface = eglCreatePbufferSurface(display, config, size);
    CHECK(eglMakeCurrent(display, surface, surface, eglCreateContext(display, config, EGL_NO_CONTEXT, version)));
}

static void attach(GLuint program, GLenum stage, const char *source) {
    GLuint shader = glCreateShader(stage);
    glShaderSource(shader, 1, &source, NULL);
    glCompileShader(shader);
    char log[4096] = "";
    glGetShaderInfoLog(shader, sizeof log, NULL, log);
    fputs(log, stderr);
    glAttachShader(program, shader);
}

static void use_program(const char *path) {
    static char source[1 << 16];
    FILE *file = fopen(path, "r");
    CHECK(file);
    CHECK(fread(source, 1, sizeof source - 1, file) > 0);
    fclose(file);
    GLuint program = glCreateProgram();
    attach(program, GL_VERTEX_SHADER, source);
    attach(program, GL_FRAGMENT_SHADER, "#version 300 es\nvoid main() {}");
    const char *outputs[] = {"position", "normal", "look", "light"};
    glTransformFeedbackVaryings(program, 4, outputs, GL_INTERLEAVED_ATTRIBS);
    glLinkProgram(program);
    glUseProgram(program);
    CHECK(glGetError() == GL_NO_ERROR);
}

static void upload(GLuint location, GLint words, size_t count, const void *data) {
    GLuint buffer;
    glGenBuffers(1, &buffer);
    glBindBuffer(GL_ARRAY_BUFFER, buffer);
    glBufferData(GL_ARRAY_BUFFER, (GLsizeiptr)count * words * 4, data, GL_STATIC_DRAW);
    glVertexAttribIPointer(location, words, GL_UNSIGNED_INT, 0, NULL);
    glEnableVertexAttribArray(location);
}

// Runs the shader on `count` vertices, whose words are in `data`, and returns its outputs.
static const float *run(unsigned form, size_t count, const void *data) {
    GLsizei instances = form == QUADS ? (GLsizei)count / 4 : 1;
    upload(0, 2, form == QUADS ? count / 4 : count, data);
    glVertexAttribDivisor(0, form == QUADS);
    glVertexAttribI4ui(2, form, 0, 0, 0);
    GLsizeiptr bytes = (GLsizeiptr)(count * OUTPUTS * sizeof(float));
    GLuint buffer;
    glGenBuffers(1, &buffer);
    glBindBufferBase(GL_TRANSFORM_FEEDBACK_BUFFER, 0, buffer);
    glBufferData(GL_TRANSFORM_FEEDBACK_BUFFER, bytes, NULL, GL_STREAM_READ);
    glEnable(GL_RASTERIZER_DISCARD);
    glBeginTransformFeedback(GL_POINTS);
    glDrawArraysInstanced(GL_POINTS, 0, (GLsizei)count / instances, instances);
    glEndTransformFeedback();
    const float *found = glMapBufferRange(GL_TRANSFORM_FEEDBACK_BUFFER, 0, bytes, GL_MAP_READ_BIT);
    CHECK(found && glGetError() == GL_NO_ERROR);
    return found;
}

static void compare(unsigned form, const void *data, const bitvox_triangles *mesh) {
    CHECK(mesh->vertex_count > 4000);
    const float *found = run(form, mesh->vertex_count, data);
    for (size_t i = 0; i < mesh->vertex_count; i++) {
        const float *vertex = found + OUTPUTS * i;
        size_t first = i / 4 * 4;
        for (size_t axis = 0; axis < 3; axis++) {
            CHECK(vertex[axis] == mesh->positions[3 * i + axis]);
            CHECK(vertex[3 + axis] == mesh->normals[3 * i + axis]);
        }
        for (size_t axis = 0; axis < 2; axis++) {
            float shift = found[OUTPUTS * first + 6 + axis] - mesh->uvs[2 * first + axis];
            CHECK(shift == floorf(shift) && vertex[6 + axis] == mesh->uvs[2 * i + axis] + shift);
        }
        CHECK(vertex[8] == (float)mesh->ids[i]);
        CHECK(fabsf(vertex[9] - mesh->occlusion[i]) < 1e-5f);
        CHECK(form == QUADS || vertex[10] == (float)mesh->light[i]);
    }
}

static void compare_blocks(void) {
    bitvox_block_table *table = new_table();
    bitvox_lighter *lighter;
    bitvox_chunk_light *light;
    bitvox_block_mesher *mesher;
    bitvox_block_mesh mesh;
    bitvox_block_corners corners;
    for (size_t i = 0; i < SIDE * SIDE * SIDE; i++)
        cave[i / SIDE / SIDE][i / SIDE % SIDE][i % SIDE] = (uint16_t)(random_below(2) * random_below(BLOCKS));
    OK(bitvox_block_table_corners(table, &corners));
    OK(bitvox_lighter_new(&lighter));
    OK(bitvox_chunk_light_new(&light));
    OK(bitvox_lighter_light_chunk(lighter, table, &world, zero, 0, light));
    OK(bitvox_block_mesher_new(NULL, &mesher));
    OK(bitvox_block_mesher_mesh_chunk(mesher, table, &world, zero, light, &mesh));
    for (size_t pass = 0; pass < 3; pass++) {
        bitvox_block_vertices draw = mesh.passes[pass];
        CHECK(draw.vertex_count > 100);
        uint32_t *rows = zeros(draw.vertex_count, 16);
        for (size_t i = 0; i < draw.vertex_count; i++)
            memcpy(rows + 4 * i, corners.rows + 4 * (draw.vertices[i].look & 0xfffff), 16);
        upload(1, 4, draw.vertex_count, rows);
        const float *found = run(BLOCK_VERTICES, draw.vertex_count, draw.vertices);
        bitvox_block_attributes *attributes = unpack(table, draw);
        for (size_t i = 0; i < draw.vertex_count; i++) {
            float expected[OUTPUTS];
            memcpy(expected, &attributes[i], sizeof expected);
            expected[8] = (float)attributes[i].layer;
            for (size_t n = 0; n < OUTPUTS; n++) CHECK(fabsf(found[OUTPUTS * i + n] - expected[n]) < 1e-4f);
        }
        free(attributes);
        free(rows);
    }
    bitvox_block_mesher_free(mesher);
    bitvox_chunk_light_free(light);
    bitvox_lighter_free(lighter);
    bitvox_block_table_free(table);
}

int main(int argc, char **argv) {
    CHECK(argc == 2);
    open_context();
    use_program(argv[1]);
    int wide = 0, shaded = 0;
    for (int round = 0; round < 8; round++) {
        scene s = random_scene((size_t[]){64, 64, 64}, 1);
        bitvox_mesher *mesher;
        bitvox_chunk chunk;
        bitvox_triangles opaque, translucent;
        CHECK(bitvox_mesher_new(&s.options, &mesher) == BITVOX_STATUS_OK);
        CHECK(bitvox_mesher_mesh(mesher, &s.voxels, s.light, s.light ? s.voxels.id_count : 0, &chunk) == BITVOX_STATUS_OK);
        CHECK(bitvox_mesher_triangles(mesher, &opaque, &translucent) == BITVOX_STATUS_OK);
        compare(QUADS, chunk.quads, &opaque);
        bitvox_packed_vertices packed;
        OK(bitvox_mesher_packed_vertices(mesher, &packed));
        compare(PACKED_VERTICES, packed.vertices, &opaque);
        wide += s.voxels.id_bytes == 2;
        shaded += s.options.ao;
        bitvox_mesher_free(mesher);
        free((void *)s.voxels.ids);
        free((void *)s.light);
    }
    CHECK(wide && shaded);
    compare_blocks();
    printf("%s: matches the vertex arrays\n", argv[1]);
    return 0;
}
