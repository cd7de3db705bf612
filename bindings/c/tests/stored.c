// Compares the meshes of stored chunks with the oracle, and checks dirty chunks, watertight meshes and their errors.

#include "oracle.h"
#include "support.h"

static const bitvox_position middle = {-7, INT32_MAX - 1, 40};

// The 3 x 3 x 3 chunks around `middle`, which are windows into one scene, or paletted copies of them.
typedef struct {
    scene whole;
    bitvox_chunk_view views[27];
    uint16_t palette[65536];
} neighbourhood;

static bool chunk_at(void *user, bitvox_position index, bitvox_chunk_view *view) {
    CHECK(!view->storage && !view->size[0] && !view->light);
    *view = ((const neighbourhood *)user)->views[13 + (index.x - middle.x) + 3 * (index.y - middle.y) + 9 * (index.z - middle.z)];
    return true;
}

// The part of a scene that starts at the element `first`.
static scene window(scene s, size_t first) {
    s.voxels.ids = (const char *)s.voxels.ids + first * s.voxels.id_bytes;
    s.voxels.id_count -= first;
    if (s.light) s.light += first;
    return s;
}

static void describe(neighbourhood *world, const size_t size[3], size_t n) {
    const size_t *strides = world->whole.voxels.strides;
    scene s = window(world->whole, n % 3 * size[0] * strides[0] + n / 3 % 3 * size[1] * strides[1] + n / 9 * size[2] * strides[2]);
    bitvox_chunk_view *view = &world->views[n];
    *view = (bitvox_chunk_view){.size = {size[0], size[1], size[2]}};
    if (s.light || random_below(2)) {
        view->storage = BITVOX_STORAGE_DENSE;
        view->ids = s.voxels.ids;
        view->id_bytes = s.voxels.id_bytes;
        view->id_count = s.voxels.id_count;
        memcpy(view->strides, strides, sizeof view->strides);
        view->light = s.light;
        view->light_count = s.light ? s.voxels.id_count : 0;
        return;
    }
    size_t count = size[0] * size[1] * size[2];
    view->storage = BITVOX_STORAGE_PALETTED;
    view->palette = world->palette;
    view->palette_count = 65536;
    view->bits = 16;
    view->word_count = (count + 3) / 4;
    uint64_t *words = zeros(view->word_count, sizeof *words);
    for (size_t i = 0; i < count; i++) {
        const int at[] = {(int)(i % size[0]) - 1, (int)(i / size[0] / size[2]) - 1, (int)(i / size[0] % size[2]) - 1};
        words[i / 4] |= (uint64_t)(65535 - id_at(&s, at)) << (16 * (i % 4));
    }
    view->words = words;
}

static void check_packed_vertices(bitvox_mesher *mesher, const bitvox_triangles halves[2]) {
    bitvox_packed_vertices packed;
    OK(bitvox_mesher_packed_vertices(mesher, &packed));
    CHECK(packed.opaque_vertex_count == halves[0].vertex_count);
    CHECK(packed.vertex_count == halves[0].vertex_count + halves[1].vertex_count);
    const bitvox_packed_vertex *vertex = packed.vertices;
    for (size_t half = 0; half < 2; half++)
        for (size_t i = 0; i < halves[half].vertex_count; i++, vertex++) {
            for (size_t axis = 0; axis < 3; axis++) CHECK(vertex->position[axis] == halves[half].positions[3 * i + axis]);
            CHECK(((vertex->look & 255) | vertex->look >> 24 << 8) == halves[half].ids[i]);
            CHECK(vertex->light == halves[half].light[i]);
        }
}

static void stored_chunks_match_the_oracle(void) {
    static const size_t sizes[][3] = {{1, 1, 1}, {5, 9, 3}, {16, 16, 16}, {64, 7, 63}, {32, 32, 32}};
    static neighbourhood chunks;
    for (size_t i = 0; i < 65536; i++) chunks.palette[i] = (uint16_t)(65535 - i);
    for (size_t round = 0; round < 20; round++) {
        const size_t *size = sizes[round % 5];
        chunks.whole = random_scene((size_t[]){3 * size[0], 3 * size[1], 3 * size[2]}, 1);
        size_t first = 0;
        for (size_t axis = 0; axis < 3; axis++) first += (size[axis] - 1) * chunks.whole.voxels.strides[axis];
        scene padded = window(chunks.whole, first);
        for (size_t axis = 0; axis < 3; axis++) padded.voxels.size[axis] = size[axis] + 2;
        for (size_t n = 0; n < 27; n++) describe(&chunks, size, n);

        bitvox_mesher *mesher;
        bitvox_chunk chunk;
        bitvox_triangles halves[2];
        OK(bitvox_mesher_new(&padded.options, &mesher));
        OK(bitvox_mesher_mesh_chunk(mesher, &(bitvox_world){chunk_at, &chunks}, middle, &chunk));
        OK(bitvox_mesher_triangles(mesher, &halves[0], &halves[1]));
        check_faces(&padded, BITVOX_KIND_OPAQUE, &halves[0], 0, chunk.groups[6]);
        check_faces(&padded, BITVOX_KIND_TRANSLUCENT, &halves[1], 0, chunk.quad_count - chunk.groups[6]);
        check_packed_vertices(mesher, halves);
        bitvox_mesher_free(mesher);
        for (size_t n = 0; n < 27; n++) free((void *)chunks.views[n].words);
        free((void *)chunks.whole.voxels.ids);
        free((void *)chunks.whole.light);
    }
}

// A world of stone, but for the chunk (1, 0, 0), which is `*user` if that is not null.
static bool stone_at(void *user, bitvox_position index, bitvox_chunk_view *view) {
    bool is_odd_one = user && index.x == 1 && !index.y && !index.z;
    *view = is_odd_one ? *(const bitvox_chunk_view *)user : (bitvox_chunk_view){BITVOX_STORAGE_UNIFORM, {4, 4, 4}, .id = 1};
    return true;
}

static void skirts_and_watertight_triangles_close_a_buried_chunk(void) {
    bitvox_mesher *mesher;
    bitvox_chunk chunk;
    bitvox_triangles opaque, translucent;
    const bitvox_world world = {stone_at, NULL};
    OK(bitvox_mesher_new(NULL, &mesher));
    OK(bitvox_mesher_mesh_chunk(mesher, &world, middle, &chunk));
    CHECK(chunk.quad_count == 0);
    // No chunk lies past the largest index.
    OK(bitvox_mesher_mesh_chunk(mesher, &world, (bitvox_position){INT32_MAX, 0, 0}, &chunk));
    CHECK(chunk.quad_count == 1 && chunk.groups[1] == 1);
    OK(bitvox_mesher_mesh_skirts(mesher, &world, middle, &chunk));
    for (size_t side = 0; side <= 6; side++) CHECK(chunk.groups[side] == side);
    OK(bitvox_mesher_watertight_triangles(mesher, &opaque, &translucent));
    CHECK(opaque.vertex_count >= 6 * 16);
    OK(bitvox_mesher_triangles(mesher, &opaque, &translucent));
    CHECK(opaque.vertex_count == 24);
    bitvox_mesher_free(mesher);
}

// Counts the edges of a mesh's triangles that no triangle has in the opposite direction.
static size_t open_edges(const bitvox_triangles *mesh) {
    size_t open = 0;
    for (size_t a = 0; a < mesh->index_count; a++) {
        bool is_matched = false;
        for (size_t b = 0; b < mesh->index_count; b++) {
            const size_t ends[] = {a, b / 3 * 3 + (b + 1) % 3, a / 3 * 3 + (a + 1) % 3, b};
            bool is_same = true;
            for (size_t i = 0; i < 6; i++) {
                const size_t *pair = ends + i / 3 * 2;
                is_same &= mesh->positions[3 * mesh->indices[pair[0]] + i % 3] == mesh->positions[3 * mesh->indices[pair[1]] + i % 3];
            }
            is_matched |= is_same;
        }
        open += !is_matched;
    }
    return open;
}

static void a_watertight_volume_has_no_open_edge(void) {
    const uint8_t ids[] = {1, 1, 1, 0, 1, 0};
    const bitvox_voxels tee = {ids, 1, 6, {3, 2, 1}, {1, 3, 6}};
    bitvox_surface plain, closed;
    OK(bitvox_mesh_volume(&tee, NULL, &plain));
    OK(bitvox_mesh_watertight_volume(&tee, NULL, &closed));
    CHECK(open_edges(&plain.triangles) > 0 && closed.triangles.index_count && open_edges(&closed.triangles) == 0);
    bitvox_surface_free(&plain);
    bitvox_surface_free(&closed);
    FAILS(bitvox_mesh_watertight_volume(NULL, NULL, &closed), BAD_POINTER, "`voxels` is null");
}

// Adds a chunk's index to the first three of four sums, and 1 to the last.
static void add_index(void *user, bitvox_position index) {
    int *sums = user;
    sums[0] += index.x;
    sums[1] += index.y;
    sums[2] += index.z;
    sums[3]++;
}

static void edits_list_their_chunks(void) {
    const size_t size[] = {64, 64, 64};
    int sums[4] = {0};
    OK(bitvox_dirty_chunks((bitvox_position){0, 70, 130}, size, 1, add_index, sums));
    CHECK(!memcmp(sums, (int[]){-1, 2, 4, 2}, sizeof sums));
    memset(sums, 0, sizeof sums);
    OK(bitvox_dirty_light_chunks((bitvox_position){32, 160, 96}, size, 32, add_index, sums));
    CHECK(!memcmp(sums, (int[]){0, 3, 3, 3}, sizeof sums));
    const bitvox_position edit = {32, 0, 32};
    OK(bitvox_dirty_light_chunks(edit, size, -4096 * 64, add_index, sums));
    OK(bitvox_dirty_light_chunks((bitvox_position){0, INT32_MIN + 9, 0}, size, INT32_MIN, add_index, sums));
    FAILS(bitvox_dirty_light_chunks(edit, size, INT32_MIN, add_index, sums), BAD_VALUE, "must be at least -262144");
    FAILS(bitvox_dirty_chunks(middle, NULL, 1, add_index, sums), BAD_POINTER, "`chunk_size` is null");
    FAILS(bitvox_dirty_chunks(middle, size, 1, NULL, sums), BAD_POINTER, "`visit` is null");
    FAILS(bitvox_dirty_light_chunks(middle, (size_t[]){4, 0, 4}, 0, add_index, sums), BAD_SIZE, "[4, 0, 4]");
}

static void bad_stored_chunks_are_named(void) {
    static const uint16_t ids[64] = {0};
    static const uint64_t words[4] = {2, 2, 2, 2};
    const bitvox_chunk_view dense = {BITVOX_STORAGE_DENSE, {4, 4, 4}, .ids = ids, .id_bytes = 2, .id_count = 64, .strides = {1, 16, 4}};
    const bitvox_chunk_view paletted = {BITVOX_STORAGE_PALETTED, {4, 4, 4}, .palette = ids, .palette_count = 3, .words = words, .word_count = 4, .bits = 4};
    const bitvox_position zero = {0, 0, 0};
    bitvox_chunk_view bad;
    const bitvox_world world = {stone_at, &bad};
    bitvox_mesher *mesher;
    bitvox_chunk chunk;
    bitvox_packed_vertices packed;
    OK(bitvox_mesher_new(NULL, &mesher));
#define MESH(good, change) (bad = good, bad.change, bitvox_mesher_mesh_chunk(mesher, &world, zero, &chunk))
    OK(MESH(dense, id = 0));
    OK(MESH(paletted, id = 0));
    CHECK(chunk.quad_count == 1);
    FAILS(MESH(dense, storage = 0), BAD_VALUE, "chunk [1, 0, 0]: `storage` is not set");
    FAILS(MESH(dense, storage = 4), BAD_VALUE, "chunk [1, 0, 0]: `storage` is 4");
    OK(bitvox_mesher_packed_vertices(mesher, &packed));
    CHECK(chunk.quad_count == 0 && packed.vertex_count == 0 && !packed.vertices);
    FAILS(MESH(dense, ids = NULL), BAD_POINTER, "`ids` is null");
    FAILS(MESH(dense, id_bytes = 4), BAD_VALUE, "`id_bytes` is 4");
    FAILS(MESH(dense, id_count = 63), SHORT_ARRAY, "need 64");
    FAILS(MESH(dense, strides[2] = 1), BAD_STRIDES, "overlap");
    FAILS(MESH(dense, size[1] = 65), BAD_SIZE, "[4, 65, 4]");
    FAILS(MESH(dense, size[1] = 3), BAD_SIZE, "chunk [1, 0, 0]: `size` is [4, 3, 4]");
    FAILS(MESH(dense, light_count = 64), BAD_POINTER, "`light` is null");
    FAILS(MESH(dense, light = (const uint8_t *)ids), SHORT_ARRAY, "light is too short");
    FAILS(MESH(paletted, words = NULL), BAD_POINTER, "`words` is null");
    FAILS(MESH(paletted, word_count = 3), SHORT_ARRAY, "need 4 words");
    FAILS(MESH(paletted, bits = 17), BAD_VALUE, "not 17");
    FAILS(MESH(paletted, palette_count = 0), BAD_VALUE, "palette is empty");
    FAILS(MESH(paletted, palette_count = 2), BAD_VALUE, "palette index 2");
    FAILS(bitvox_mesher_mesh_skirts(mesher, &world, zero, &chunk), BAD_VALUE, "palette index 2");
    // A message gives the wrong chunk's index, and not its offset from the one to mesh.
    FAILS(bitvox_mesher_mesh_chunk(mesher, &world, (bitvox_position){1, 0, 0}, &chunk), BAD_VALUE, "chunk [1, 0, 0]: voxel");
    CHECK(strstr(bitvox_last_error(), "`palette_count` is 2") && !strstr(bitvox_last_error(), "offset"));
    FAILS(bitvox_mesher_mesh_chunk(NULL, &world, zero, &chunk), BAD_POINTER, "`mesher` is null");
    FAILS(bitvox_mesher_mesh_chunk(mesher, NULL, zero, &chunk), BAD_POINTER, "`world` is null");
    FAILS(bitvox_mesher_mesh_chunk(mesher, &(bitvox_world){0}, zero, &chunk), BAD_POINTER, "`chunk_at` is null");
    FAILS(bitvox_mesher_mesh_skirts(mesher, &world, zero, NULL), BAD_POINTER, "`skirts` is null");
    FAILS(bitvox_mesher_packed_vertices(mesher, NULL), BAD_POINTER, "`vertices` is null");
    bitvox_mesher_free(mesher);
}

int main(void) {
    stored_chunks_match_the_oracle();
    skirts_and_watertight_triangles_close_a_buried_chunk();
    a_watertight_volume_has_no_open_edge();
    edits_list_their_chunks();
    bad_stored_chunks_are_named();
    puts("stored: every mesh matches the oracle");
    return 0;
}
