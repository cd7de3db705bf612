// Checks the table of blocks, the block mesher, light, halving, ray casts and collision boxes, and their errors.

#include <math.h>

#include "cave.h"

static bitvox_block_table *table;

// Empties the cave, and puts two blocks of one id side by side in its middle.
static void place_pair(uint16_t id) {
    memset(cave, 0, sizeof cave);
    cave[3][4][4] = cave[4][4][4] = id;
}

static void each_block_has_its_pass_layer_and_shape(void) {
    static const struct {
        uint16_t id, pass, layer;
        float top;
    } blocks[] = {
        {LEAVES, BITVOX_PASS_CUTOUT, LEAVES, 5},             {GLASS, BITVOX_PASS_CUTOUT, GLASS, 5},
        {WATER, BITVOX_PASS_TRANSLUCENT, WATER, 4 + 8 / 9.f}, {FLOW, BITVOX_PASS_TRANSLUCENT, WATER, 4 + 3 / 9.f},
        {SLAB, BITVOX_PASS_OPAQUE, SLAB, 4.5f},               {TORCH, BITVOX_PASS_CUTOUT, TORCH, 5},
        {RAMP, BITVOX_PASS_OPAQUE, RAMP, 5},
    };
    bitvox_block_mesher *mesher;
    bitvox_block_mesh mesh;
    size_t counts[BLOCKS] = {0};
    OK(bitvox_block_mesher_new(NULL, &mesher));
    for (size_t n = 0; n < sizeof blocks / sizeof *blocks; n++) {
        place_pair(blocks[n].id);
        OK(bitvox_block_mesher_mesh_chunk(mesher, table, &world, zero, NULL, &mesh));
        for (size_t pass = 0; pass < 3; pass++) CHECK(!mesh.passes[pass].vertices == (pass != blocks[n].pass));
        bitvox_block_vertices draw = mesh.passes[blocks[n].pass];
        bitvox_block_attributes *vertices = unpack(table, draw);
        float top = 0, highest_u = 0;
        for (size_t i = 0; i < draw.vertex_count; i++) {
            const bitvox_block_attributes *vertex = &vertices[i];
            CHECK(vertex->layer == blocks[n].layer && vertex->position[0] >= 3 && vertex->position[0] <= 5);
            CHECK(vertex->occlusion == 1 && vertex->sky_light == 1 && vertex->block_light == 0);
            top = fmaxf(top, vertex->position[1]);
            highest_u = fmaxf(highest_u, vertex->uv[0]);
        }
        CHECK(fabsf(top - blocks[n].top) < 1e-3f && (blocks[n].id != RAMP || highest_u >= 3));
        counts[blocks[n].id] = draw.vertex_count;
        free(vertices);
    }
    CHECK(counts[GLASS] == 24 && counts[LEAVES] > 24);
    bitvox_block_mesher_free(mesher);

    uint8_t kinds[BLOCKS + 1];
    OK(bitvox_block_table_kinds(table, kinds, BLOCKS + 1));
    CHECK(kinds[AIR] == BITVOX_KIND_AIR && kinds[STONE] == BITVOX_KIND_OPAQUE && kinds[BLOCKS] == BITVOX_KIND_OPAQUE);
    CHECK(kinds[WATER] == BITVOX_KIND_TRANSLUCENT && kinds[SLAB] == BITVOX_KIND_CUSTOM);
}

static void light_reaches_the_vertices(void) {
    bitvox_lighter *lighter;
    bitvox_chunk_light *light, *other;
    bitvox_light value, corners[4];
    bool equal;
    OK(bitvox_lighter_new(&lighter));
    OK(bitvox_chunk_light_new(&light));
    OK(bitvox_chunk_light_new(&other));
    place_pair(FOG);
    for (size_t i = 0; i < SIDE * SIDE; i++) cave[i / SIDE][0][i % SIDE] = STONE;
    cave[0][1][0] = TORCH;
    cave[7][1][7] = STONE;

    // With no chunks above, the cave is open to the sky.
    OK(bitvox_lighter_light_chunk(lighter, table, &world, zero, 0, other));
    OK(bitvox_chunk_light_get(other, (bitvox_position){3, 3, 4}, &value));
    CHECK(value.sky == 255 - 17 && value.block == 17 * (14 - 9));
    OK(bitvox_lighter_light_chunk(lighter, table, &world, zero, 1, light));
    OK(bitvox_chunk_light_equal(light, other, &equal));
    CHECK(!equal);
    OK(bitvox_lighter_light_chunk(lighter, table, &world, zero, 9, other));
    OK(bitvox_chunk_light_equal(light, other, &equal));
    CHECK(equal);
    OK(bitvox_chunk_light_corners(light, (bitvox_position){2, 1, 2}, 2, corners));
    for (int i = 0; i < 4; i++) CHECK(!corners[i].sky && corners[i].block == 17 * (i == 0 ? 11 : i == 2 ? 9 : 10));

    bitvox_block_mesher *mesher;
    bitvox_block_mesh mesh;
    OK(bitvox_block_mesher_new(&(bitvox_block_mesher_options){.skirts = true}, &mesher));
    OK(bitvox_block_mesher_mesh_chunk(mesher, table, &world, zero, light, &mesh));
    CHECK(mesh.skirts[3].vertex_count > 0 && mesh.skirts[2].vertex_count == 0);
    bitvox_block_attributes *vertices = unpack(table, mesh.passes[BITVOX_PASS_OPAQUE]);
    bool is_lit = false, is_shaded = false;
    for (size_t i = 0; i < mesh.passes[BITVOX_PASS_OPAQUE].vertex_count; i++) {
        const bitvox_block_attributes *vertex = &vertices[i];
        CHECK(vertex->sky_light == 0 && (vertex->layer == 100) == (vertex->normal[1] == 1));
        is_lit |= vertex->position[0] == 0 && vertex->position[2] == 0 && fabsf(vertex->block_light - 14 / 15.f) < 1e-3f;
        is_shaded |= vertex->occlusion < 1;
    }
    CHECK(is_lit && is_shaded);
    free(vertices);

    FAILS(bitvox_lighter_light_chunk(lighter, table, &world, zero, SIZE_MAX, other), BAD_VALUE, "chunks_above");
    FAILS(bitvox_block_mesher_mesh_chunk(mesher, table, &world, zero, other, &mesh), BAD_SIZE, "light is for a chunk");
    CHECK(!mesh.passes[0].vertices && !mesh.skirts[3].vertex_count);
    cave[1][1][1] = 77;
    FAILS(bitvox_lighter_light_chunk(lighter, table, &world, (bitvox_position){1, 0, 0}, 0, other), BAD_VALUE, "chunk [0, 0, 0]: a voxel has the id 77");
    FAILS(bitvox_block_mesher_mesh_chunk(mesher, table, &world, zero, NULL, &mesh), BAD_VALUE, "the id 77");
    FAILS(bitvox_block_mesher_mesh_chunk(mesher, NULL, &world, zero, NULL, &mesh), BAD_POINTER, "`table` is null");
    FAILS(bitvox_block_mesher_mesh_chunk(mesher, table, &world, zero, NULL, NULL), BAD_POINTER, "`mesh` is null");
    FAILS(bitvox_lighter_light_chunk(NULL, table, &world, zero, 0, other), BAD_POINTER, "`lighter` is null");
    FAILS(bitvox_lighter_light_chunk(lighter, table, &world, zero, 0, NULL), BAD_POINTER, "`light` is null");
    FAILS(bitvox_chunk_light_get(light, zero, NULL), BAD_POINTER, "`value` is null");
    FAILS(bitvox_chunk_light_corners(light, zero, 6, corners), BAD_VALUE, "`face` is 6");
    FAILS(bitvox_chunk_light_equal(light, NULL, &equal), BAD_POINTER, "`other` is null");
    bitvox_block_mesher_free(mesher);
    bitvox_chunk_light_free(other);
    bitvox_chunk_light_free(light);
    bitvox_lighter_free(lighter);
}

static void ambient_occlusion_is_on_unless_it_is_turned_off(void) {
    const bitvox_block_mesher_options *options[] = {NULL, &(bitvox_block_mesher_options){0}, &(bitvox_block_mesher_options){.no_ao = true}};
    place_pair(STONE);
    cave[3][5][4] = STONE;
    for (size_t n = 0; n < 3; n++) {
        bitvox_block_mesher *mesher;
        bitvox_block_mesh mesh;
        OK(bitvox_block_mesher_new(options[n], &mesher));
        OK(bitvox_block_mesher_mesh_chunk(mesher, table, &world, zero, NULL, &mesh));
        bitvox_block_attributes *vertices = unpack(table, mesh.passes[BITVOX_PASS_OPAQUE]);
        bool is_shaded = false;
        for (size_t i = 0; i < mesh.passes[BITVOX_PASS_OPAQUE].vertex_count; i++) is_shaded |= vertices[i].occlusion < 1;
        CHECK(is_shaded == (n < 2));
        free(vertices);
        bitvox_block_mesher_free(mesher);
    }
}

static bool no_chunk(void *user, bitvox_position index, bitvox_chunk_view *view) {
    (void)user, (void)index, (void)view;
    return false;
}

static void chunks_are_halved(void) {
    enum { COUNT = SIDE * SIDE * SIDE };
    uint16_t *ids = zeros(COUNT, sizeof *ids);
    bitvox_halver *halver;
    bitvox_chunk_view view;
    place_pair(TORCH);
    OK(bitvox_halver_new(table, &halver));
    OK(bitvox_halver_halve_eight(halver, &world, zero, ids, COUNT, &view));
    for (size_t i = 0; i < COUNT; i++) CHECK(ids[i] == (i % SIDE < 4 && i / SIDE % SIDE < 4 && i < COUNT / 2 ? AIR : STONE));
    // A chunk can be halved in place.
    OK(bitvox_halver_halve(halver, &view, ids, COUNT, &view));
    CHECK(view.size[1] == 4 && view.ids == ids && view.id_count == 64 && ids[1] == AIR && ids[2] == STONE);
    OK(bitvox_halver_halve_eight(halver, &(bitvox_world){no_chunk, NULL}, zero, ids, COUNT, &view));
    CHECK(!view.size[0]);
    FAILS(bitvox_halver_halve_eight(halver, &world, zero, ids, COUNT - 1, &view), SHORT_ARRAY, "512 voxels");
    FAILS(bitvox_halver_halve_eight(halver, &world, zero, NULL, COUNT, &view), BAD_POINTER, "`ids` is null");
    FAILS(bitvox_halver_halve(halver, &(bitvox_chunk_view){BITVOX_STORAGE_UNIFORM, {2, 3, 2}, .id = 0}, ids, COUNT, &view), BAD_SIZE, "even");
    FAILS(bitvox_halver_halve(halver, NULL, ids, COUNT, &view), BAD_POINTER, "`fine` is null");
    bitvox_halver_free(halver);

    OK(bitvox_halver_from_kinds((uint8_t[]){BITVOX_KIND_CUSTOM, BITVOX_KIND_AIR}, 2, &halver));
    OK(bitvox_halver_halve(halver, &(bitvox_chunk_view){BITVOX_STORAGE_UNIFORM, {2, 2, 2}, .id = 0}, ids, 1, &view));
    CHECK(ids[0] == 1);
    bitvox_halver_free(halver);
    FAILS(bitvox_halver_from_kinds((uint8_t[]){9}, 1, &halver), BAD_VALUE, "`kinds[0]` is 9");
    FAILS(bitvox_halver_new(NULL, &halver), BAD_POINTER, "`table` is null");
    free(ids);
}

// A floor of the block `*user`, under water.
static uint16_t lake_at(void *user, bitvox_position voxel) {
    return voxel.y == -1 ? *(const uint16_t *)user : voxel.y == 0 ? WATER : AIR;
}

static void rays_hit_voxels_or_boxes(void) {
    bitvox_ray ray = {{7.5, 3, -2.5}, {0, -5, 0}, INFINITY, lake_at, &(uint16_t){SLAB}};
    bitvox_ray_hit hit;
    OK(bitvox_cast_ray(&ray, &hit));
    CHECK(hit.found && hit.voxel.y == 0 && hit.distance == 2);
    OK(bitvox_block_table_cast_ray(table, &ray, &hit));
    CHECK(hit.found && hit.face == 2 && hit.distance == 3.5);
    CHECK(hit.voxel.x == 7 && hit.voxel.y == -1 && hit.voxel.z == -3 && hit.adjacent.y == 0);
    ray.user = &(uint16_t){AIR};
    OK(bitvox_block_table_cast_ray(table, &ray, &hit));
    CHECK(!hit.found);
    ray.user = &(uint16_t){77};
    FAILS(bitvox_block_table_cast_ray(table, &ray, &hit), BAD_VALUE, "the id 77");
    ray.direction[0] = NAN;
    OK(bitvox_cast_ray(&ray, &hit));
    CHECK(!hit.found);
    ray.id_at = NULL;
    FAILS(bitvox_cast_ray(&ray, &hit), BAD_POINTER, "`id_at` is null");
    FAILS(bitvox_block_table_cast_ray(table, NULL, &hit), BAD_POINTER, "`ray` is null");
}

static void boxes_are_merged(void) {
    bitvox_box_merger *merger;
    bitvox_chunk_view view;
    bitvox_collision_boxes merged;
    OK(bitvox_box_merger_new(&merger));
    cave_at(NULL, zero, &view);
    place_pair(RAMP);
    cave[0][0][0] = FOG;
    OK(bitvox_box_merger_merge(merger, table, &view, &merged));
    CHECK(merged.box_count == 1 && merged.boxes->min[0] == 3 && merged.boxes->max[0] == 5);
    CHECK(merged.boxes->max[1] == 4.25f && merged.boxes->max[2] == 4.5f);
    FAILS(bitvox_box_merger_merge(merger, table, &(bitvox_chunk_view){.storage = BITVOX_STORAGE_UNIFORM}, &merged), BAD_SIZE, "[0, 0, 0]");
    cave[0][0][0] = 77;
    FAILS(bitvox_box_merger_merge(merger, table, &view, &merged), BAD_VALUE, "a voxel has the id 77");
    CHECK(!merged.boxes);
    FAILS(bitvox_box_merger_merge(merger, table, NULL, &merged), BAD_POINTER, "`chunk` is null");
    bitvox_box_merger_free(merger);
}

static void bad_tables_are_named(void) {
    bitvox_block_table *bad;
#define TABLE(...) bitvox_block_table_new((bitvox_block_type[]){{0}, {__VA_ARGS__}}, 2, &bad)
    FAILS(TABLE(.shape = 4), BAD_VALUE, "block 1: `shape` is 4");
    FAILS(TABLE(.pass = 3), BAD_VALUE, "block 1: `pass` is 3");
    FAILS(TABLE(.light_blocking = 5), BAD_VALUE, "`light_blocking` is 5");
    FAILS(TABLE(.light = 16), BAD_VALUE, "block 1: the emitted light is 16");
    FAILS(TABLE(.fluid_level = 1), BAD_VALUE, "the fluid 0");
    FAILS(TABLE(.box_count = 1), BAD_POINTER, "block 1: `boxes` is null");
    FAILS(TABLE(.quads = &(bitvox_shape_quad){.layer = 0}, .quad_count = 1), BAD_VALUE, "quad 0 has no area");
    FAILS(bitvox_block_table_new(NULL, 0, &bad), BAD_VALUE, "empty");
    FAILS(bitvox_block_table_new(NULL, 1, &bad), BAD_POINTER, "`types` is null");
    CHECK(!bad);
    bitvox_block_table_free(bad);

    bitvox_block_corners corners;
    bitvox_block_attributes attributes;
    OK(bitvox_block_table_corners(table, &corners));
    const bitvox_packed_block_vertex vertex = {0, (uint32_t)corners.row_count};
    FAILS(bitvox_unpack_block_vertices(table, &vertex, 1, &attributes), BAD_VALUE, "`vertices[0]` needs row");
    FAILS(bitvox_unpack_block_vertices(table, &vertex, 1, NULL), BAD_POINTER, "`attributes` is null");
    FAILS(bitvox_block_table_corners(NULL, &corners), BAD_POINTER, "`table` is null");
    FAILS(bitvox_block_table_kinds(table, NULL, 1), BAD_POINTER, "`kinds` is null");
}

int main(void) {
    table = new_table();
    each_block_has_its_pass_layer_and_shape();
    light_reaches_the_vertices();
    ambient_occlusion_is_on_unless_it_is_turned_off();
    chunks_are_halved();
    rays_hit_voxels_or_boxes();
    boxes_are_merged();
    bad_tables_are_named();
    bitvox_block_table_free(table);
    puts("blocks: every result is as expected");
    return 0;
}
