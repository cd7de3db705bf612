// Compares the meshes of chunks and volumes with the oracle, and checks the error of every kind of bad call.

#include <math.h>
#include <string.h>

#include "oracle.h"
#include "support.h"

static void free_scene(const scene *s) {
    free((void *)s->voxels.ids);
    free((void *)s->light);
}

// Checks that the packed quads, decoded as bitvox.h describes, match the triangles in `mesh`.
// `half` is 0 for the opaque quads, or 1 for the translucent quads.
static void check_quads(const bitvox_chunk *chunk, size_t half, const bitvox_triangles *mesh) {
    const size_t *groups = chunk->groups + 6 * half;
    CHECK(4 * (groups[6] - groups[0]) == mesh->vertex_count);
    for (unsigned face = 0; face < 6; face++)
        for (size_t i = groups[face]; i < groups[face + 1]; i++) {
            uint32_t shape = chunk->quads[i].shape, look = chunk->quads[i].look;
            size_t vertex = 4 * (i - groups[0]);
            unsigned axis = face / 2, low[3] = {shape & 63, shape >> 12 & 63, shape >> 6 & 63}, size[3] = {0};
            low[axis] += !(face % 2);
            size[axis == 0 ? 2 : 0] = (shape >> 18 & 63) + 1;
            size[axis == 1 ? 2 : 1] = (shape >> 24 & 63) + 1;
            for (size_t a = 0; a < 3; a++) {
                float one = mesh->positions[3 * vertex + a], opposite = mesh->positions[3 * vertex + 6 + a];
                CHECK(fminf(one, opposite) == (float)low[a] && fabsf(one - opposite) == (float)size[a]);
            }
            CHECK((look >> 16 & 7) == face && mesh->normals[3 * vertex + axis] == (face % 2 ? -1.0f : 1.0f));
            CHECK(((look & 255) | look >> 24 << 8) == mesh->ids[vertex]);
            CHECK((chunk->light ? chunk->light[i] : 0u) == mesh->light[vertex]);
        }
}

static void check_custom(const scene *s, const bitvox_chunk *chunk) {
    uint8_t(*listed)[62][62] = zeros(62, sizeof *listed);
    for (size_t i = 0; i < chunk->custom_count; i++) {
        const uint8_t *at = chunk->custom[i].position;
        CHECK(chunk->custom[i].id == id_at(s, (int[]){at[0], at[1], at[2]}));
        listed[at[0]][at[1]][at[2]]++;
    }
    size_t count = 0;
    for (int x = 0; x < (int)s->voxels.size[0] - 2; x++)
        for (int y = 0; y < (int)s->voxels.size[1] - 2; y++)
            for (int z = 0; z < (int)s->voxels.size[2] - 2; z++) {
                CHECK(listed[x][y][z] == (kind_of(s, id_at(s, (int[]){x, y, z})) == BITVOX_KIND_CUSTOM));
                count += listed[x][y][z];
            }
    CHECK(count == chunk->custom_count);
    free(listed);
}

static void chunks_match_the_oracle(void) {
    static const size_t sides[] = {3, 4, 11, 18, 19, 34, 35, 64};
    size_t opaque_vertices = 0, translucent_vertices = 0, custom = 0;
    for (int round = 0; round < 30; round++) {
        bitvox_mesher *mesher = NULL;
        bitvox_mesher_options options;
        for (int reuse = 0; reuse < 3; reuse++) {
            size_t size[3];
            for (int axis = 0; axis < 3; axis++) size[axis] = sides[random_below(8)];
            scene s = random_scene(size, 1);
            if (!mesher) {
                options = s.options;
                OK(bitvox_mesher_new(&options, &mesher));
            }
            s.options = options;
            bitvox_chunk chunk;
            bitvox_triangles opaque, translucent;
            OK(bitvox_mesher_mesh(mesher, &s.voxels, s.light, s.light ? s.voxels.id_count : 0, &chunk));
            OK(bitvox_mesher_triangles(mesher, &opaque, &translucent));
            check_faces(&s, BITVOX_KIND_OPAQUE, &opaque, 0, opaque.vertex_count / 4);
            check_faces(&s, BITVOX_KIND_TRANSLUCENT, &translucent, 0, translucent.vertex_count / 4);
            CHECK(chunk.groups[0] == 0 && chunk.groups[12] == chunk.quad_count);
            check_quads(&chunk, 0, &opaque);
            check_quads(&chunk, 1, &translucent);
            check_custom(&s, &chunk);
            opaque_vertices += opaque.vertex_count;
            translucent_vertices += translucent.vertex_count;
            custom += chunk.custom_count;

            bitvox_chunk again;
            OK(bitvox_mesher_mesh(mesher, &s.voxels, s.light, s.light ? s.voxels.id_count : 0, &again));
            CHECK(again.quads == chunk.quads && again.quad_count == chunk.quad_count);
            free_scene(&s);
        }
        bitvox_mesher_free(mesher);
    }
    CHECK(opaque_vertices && translucent_vertices && custom);
}

static void volumes_match_the_oracle_across_chunks(void) {
    static const size_t sizes[][3] = {{1, 1, 1}, {62, 63, 5}, {130, 3, 64}, {2, 125, 70}, {70, 65, 66}, {300, 2, 2}};
    static const uint32_t translucent[] = {9, 200, 900, 1 << 16 | 1};
    for (size_t round = 0; round < 18; round++) {
        scene s = random_scene(sizes[round % 6], 0);
        bitvox_volume_options options = {s.options.ao, translucent, s.options.kinds ? 4 : 0, {0}};
        bitvox_surface surface;
        OK(bitvox_mesh_volume(&s.voxels, &options, &surface));
        size_t opaque = surface.opaque_index_count / 6, all = surface.triangles.index_count / 6;
        check_faces(&s, BITVOX_KIND_OPAQUE, &surface.triangles, 0, opaque);
        check_faces(&s, BITVOX_KIND_TRANSLUCENT, &surface.triangles, opaque, all - opaque);
        bitvox_surface_free(&surface);
        CHECK(!surface.owner && !surface.triangles.positions);
        bitvox_surface_free(&surface);
        free_scene(&s);
    }
}

static void id_0_is_air_even_if_it_is_named_translucent(void) {
    const uint8_t ids[] = {0, 5, 0};
    const uint32_t translucent[] = {0};
    bitvox_voxels row = {ids, 1, 3, {3, 1, 1}, {1, 3, 3}};
    bitvox_surface surface;
    OK(bitvox_mesh_volume(&row, &(bitvox_volume_options){false, translucent, 1, {0}}, &surface));
    CHECK(surface.triangles.index_count == 36 && surface.opaque_index_count == 36);
    bitvox_surface_free(&surface);
}

static void a_volume_has_wide_ids_and_spacing(void) {
    const uint32_t id = 4000000000u;
    bitvox_voxels bar = {&id, sizeof id, 1, {2, 1, 1}, {0, 0, 0}};
    bitvox_surface surface;
    OK(bitvox_mesh_volume(&bar, &(bitvox_volume_options){.spacing = {0.5f, 2, 3}}, &surface));
    CHECK(surface.triangles.vertex_count == 24 && surface.triangles.ids[23] == id);
    for (int i = 0; i < 72; i++) {
        CHECK(surface.triangles.positions[i] == 0 || surface.triangles.positions[i] == (float)(1 + i % 3));
    }
    bitvox_surface_free(&surface);

    OK(bitvox_mesh_volume(&(bitvox_voxels){.id_bytes = 1}, NULL, &surface));
    CHECK(surface.triangles.index_count == 0 && !surface.triangles.indices);
    bitvox_surface_free(&surface);
}

static const uint16_t one_voxel[28] = {[13] = 5};
static const bitvox_voxels good = {one_voxel, 2, 27, {3, 3, 3}, {1, 3, 9}};

// Gives a pointer to a copy of the valid voxels `good`, with one field changed.
#define WITH(change) (bad = good, bad.change, &bad)

static void bad_options_are_named(void) {
    const uint8_t kinds[] = {0, 1, 4};
    bitvox_mesher *mesher;
    FAILS(bitvox_mesher_new(NULL, NULL), BAD_POINTER, "`mesher` is null");
    FAILS(bitvox_mesher_new(&(bitvox_mesher_options){0, kinds, 3}, &mesher), BAD_VALUE, "`kinds[2]` is 4");
    FAILS(bitvox_mesher_new(&(bitvox_mesher_options){0, NULL, 3}, &mesher), BAD_POINTER, "`kinds` is null");
    FAILS(bitvox_mesher_new(&(bitvox_mesher_options){0, kinds, 65537}, &mesher), BAD_VALUE, "65537");
    CHECK(!mesher);
    bitvox_mesher_free(mesher);
}

static void bad_chunks_are_named(void) {
    const uint8_t light[27] = {0};
    bitvox_voxels bad;
    bitvox_mesher *mesher;
    bitvox_chunk chunk;
    bitvox_triangles opaque, translucent;
    OK(bitvox_mesher_new(NULL, &mesher));
    OK(bitvox_mesher_triangles(mesher, &opaque, &translucent));
    CHECK(opaque.vertex_count == 0 && !opaque.positions);
    OK(bitvox_mesher_mesh(mesher, &good, NULL, 0, &chunk));

    FAILS(bitvox_mesher_mesh(NULL, &good, NULL, 0, &chunk), BAD_POINTER, "`mesher` is null");
    CHECK(chunk.quad_count == 0 && !chunk.quads);
    FAILS(bitvox_mesher_mesh(mesher, NULL, NULL, 0, &chunk), BAD_POINTER, "`voxels` is null");
    FAILS(bitvox_mesher_mesh(mesher, &good, NULL, 0, NULL), BAD_POINTER, "`chunk` is null");
    FAILS(bitvox_mesher_mesh(mesher, &good, NULL, 27, &chunk), BAD_POINTER, "`light` is null");
    FAILS(bitvox_mesher_mesh(mesher, &good, light, 26, &chunk), SHORT_ARRAY, "light is too short");
    FAILS(bitvox_mesher_mesh(mesher, &good, light, 0, &chunk), SHORT_ARRAY, "light is too short");
#define MESH(change) bitvox_mesher_mesh(mesher, WITH(change), NULL, 0, &chunk)
    FAILS(MESH(ids = NULL), BAD_POINTER, "`ids` is null");
    FAILS(MESH(ids = (const char *)one_voxel + 1), BAD_POINTER, "not aligned to 2");
    FAILS(MESH(id_bytes = 4), BAD_VALUE, "`id_bytes` is 4");
    FAILS(MESH(id_count = 26), SHORT_ARRAY, "need 27, and there are 26");
    FAILS(MESH(id_count = SIZE_MAX), BAD_VALUE, "`ids` cannot have");
    FAILS(MESH(size[0] = 2), BAD_SIZE, "[2, 3, 3]");
    FAILS(MESH(size[2] = 65), BAD_SIZE, "[3, 3, 65]");
    FAILS(MESH(strides[1] = 2), BAD_STRIDES, "overlap");
    FAILS(MESH(strides[2] = SIZE_MAX), BAD_STRIDES, "overflow");
    FAILS(bitvox_mesher_triangles(NULL, &opaque, &translucent), BAD_POINTER, "`mesher` is null");
    FAILS(bitvox_mesher_triangles(mesher, NULL, &translucent), BAD_POINTER, "`opaque` is null");
    FAILS(bitvox_mesher_triangles(mesher, &opaque, NULL), BAD_POINTER, "`translucent` is null");

    OK(bitvox_mesher_mesh(mesher, &good, light, 27, &chunk));
    CHECK(chunk.quad_count == 6);
    bitvox_mesher_free(mesher);
}

static void bad_volumes_are_named(void) {
    bitvox_voxels bad;
    bitvox_surface surface;
    FAILS(bitvox_mesh_volume(NULL, NULL, &surface), BAD_POINTER, "`voxels` is null");
    FAILS(bitvox_mesh_volume(&good, NULL, NULL), BAD_POINTER, "`surface` is null");
#define VOLUME(change) bitvox_mesh_volume(WITH(change), NULL, &surface)
    FAILS(VOLUME(ids = NULL), BAD_POINTER, "`ids` is null");
    FAILS(VOLUME(id_bytes = 3), BAD_VALUE, "`id_bytes` is 3");
    FAILS(VOLUME(id_count = 26), SHORT_ARRAY, "need 27, and there are 26");
    FAILS(VOLUME(size[1] = SIZE_MAX), BAD_SIZE, "at most");
    FAILS(VOLUME(strides[0] = (size_t)-1), BAD_STRIDES, "negative");
    FAILS(bitvox_mesh_volume(&good, &(bitvox_volume_options){.translucent_count = 1}, &surface), BAD_POINTER,
          "`translucent` is null");
    FAILS(bitvox_mesh_volume(&good, &(bitvox_volume_options){.spacing = {1, NAN, 1}}, &surface), BAD_VALUE, "spacing");

    uint32_t *ids = zeros(1 << 16, sizeof *ids);
    for (uint32_t i = 0; i < 1 << 16; i++) ids[i] = i + 1;
    FAILS(bitvox_mesh_volume(&(bitvox_voxels){ids, 4, 1 << 16, {256, 256, 1}, {1, 256, 0}}, NULL, &surface), TOO_LARGE,
          "65,535");
    free(ids);
    CHECK(!surface.owner);
    bitvox_surface_free(NULL);
}

int main(void) {
    CHECK(strcmp(bitvox_last_error(), "") == 0);
    chunks_match_the_oracle();
    volumes_match_the_oracle_across_chunks();
    id_0_is_air_even_if_it_is_named_translucent();
    a_volume_has_wide_ids_and_spacing();
    bad_options_are_named();
    bad_chunks_are_named();
    bad_volumes_are_named();
    puts("meshing: every mesh matches the oracle");
    return 0;
}
