// Goes from an engine's stored chunks to lit vertices, then places a torch and updates what it changes.
//
// In bindings/c:
//
//     cargo build --release
//     cc examples/world.c -Itarget/release target/release/libbitvox.a -lm -o world && ./world

#include <bitvox.h>
#include <stdio.h>
#include <stdlib.h>

enum { SIDE = 16, CHUNKS = 4 }; // The world is CHUNKS chunks along each axis.
enum { AIR, STONE, WATER, SLAB, TORCH, BLOCKS };

static uint8_t chunks[CHUNKS][CHUNKS][CHUNKS][SIDE * SIDE * SIDE];

// One table serves all threads. Each thread needs its own lighter, light and mesher.
static bitvox_block_table *table;
static bitvox_lighter *lighter;
static bitvox_chunk_light *light;
static bitvox_block_mesher *mesher;

static bool is_inside(bitvox_position at, int end) {
    return at.x >= 0 && at.x < end && at.y >= 0 && at.y < end && at.z >= 0 && at.z < end;
}

static uint8_t *voxel(bitvox_position at) {
    return &chunks[at.x / SIDE][at.y / SIDE][at.z / SIDE][at.x % SIDE + SIDE * (at.z % SIDE + SIDE * (at.y % SIDE))];
}

static uint16_t id_at(void *user, bitvox_position at) {
    (void)user;
    return is_inside(at, CHUNKS * SIDE) ? *voxel(at) : (uint16_t)AIR;
}

static bool chunk_at(void *user, bitvox_position index, bitvox_chunk_view *view) {
    (void)user;
    if (!is_inside(index, CHUNKS)) return false;
    *view = (bitvox_chunk_view){
        .storage = BITVOX_STORAGE_DENSE,
        .size = {SIDE, SIDE, SIDE},
        .ids = chunks[index.x][index.y][index.z],
        .id_bytes = 1,
        .id_count = SIDE * SIDE * SIDE,
        .strides = {1, SIDE * SIDE, SIDE},
    };
    return true;
}

static void require(bitvox_status status) {
    if (status == BITVOX_STATUS_OK) return;
    fprintf(stderr, "bitvox: %s\n", bitvox_last_error());
    exit(EXIT_FAILURE);
}

// Lights and meshes one chunk, and adds its number of vertices to `*total`.
static void build_chunk(void *total, bitvox_position index) {
    if (!is_inside(index, CHUNKS)) return;
    const bitvox_world world = {.chunk_at = chunk_at};
    bitvox_block_mesh mesh;
    require(bitvox_lighter_light_chunk(lighter, table, &world, index, (size_t)(CHUNKS - 1 - index.y), light));
    require(bitvox_block_mesher_mesh_chunk(mesher, table, &world, index, light, &mesh));
    // An engine uploads each pass here, and draws it with bitvox_unpack_block() from the shaders.
    for (int pass = 0; pass < 3; pass++) *(size_t *)total += mesh.passes[pass].vertex_count;
}

int main(void) {
    const bitvox_shape_box slab = {.bounds = {{0, 0, 0}, {1, 0.5f, 1}}};
    const bitvox_block_type types[BLOCKS] = {
        [STONE] = {.shape = BITVOX_SHAPE_CUBE},
        [WATER] = {.shape = BITVOX_SHAPE_FLUID, .layers = {1, 1, 1, 1, 1, 1}, .pass = BITVOX_PASS_TRANSLUCENT},
        [SLAB] = {.boxes = &slab, .box_count = 1},
        [TORCH] = {.shape = BITVOX_SHAPE_CROSS, .layers = {2}, .pass = BITVOX_PASS_CUTOUT, .light = 14},
    };
    require(bitvox_block_table_new(types, BLOCKS, &table));
    require(bitvox_lighter_new(&lighter));
    require(bitvox_chunk_light_new(&light));
    require(bitvox_block_mesher_new(NULL, &mesher));

    // A slope with slabs on its steps, which runs down into a lake.
    for (int x = 0; x < CHUNKS * SIDE; x++)
        for (int z = 0; z < CHUNKS * SIDE; z++)
            for (int y = 0; y < CHUNKS * SIDE; y++) {
                int halves = 20 + (x + z) / 3 - 2 * y;
                *voxel((bitvox_position){x, y, z}) = halves > 1 ? STONE : y < 16 ? WATER : halves == 1 ? SLAB : AIR;
            }

    size_t vertices = 0;
    for (int n = 0; n < CHUNKS * CHUNKS * CHUNKS; n++)
        build_chunk(&vertices, (bitvox_position){n % CHUNKS, n / CHUNKS % CHUNKS, n / CHUNKS / CHUNKS});
    printf("the world: %zu lit vertices\n", vertices);

    // The player looks down, and places a torch. The block that was hit hides the sky from all below it.
    const bitvox_ray ray = {.origin = {40.5, 50, 40.5}, .direction = {0, -1, 0}, .reach = 64, .id_at = id_at};
    bitvox_ray_hit hit;
    require(bitvox_block_table_cast_ray(table, &ray, &hit));
    if (hit.found) {
        *voxel(hit.adjacent) = TORCH;
        vertices = 0;
        const size_t size[] = {SIDE, SIDE, SIDE};
        require(bitvox_dirty_light_chunks(hit.adjacent, size, hit.voxel.y, build_chunk, &vertices));
        printf("a torch at y = %d: %zu vertices made again\n", hit.adjacent.y, vertices);
    }

    bitvox_block_mesher_free(mesher);
    bitvox_chunk_light_free(light);
    bitvox_lighter_free(lighter);
    bitvox_block_table_free(table);
    return hit.found ? EXIT_SUCCESS : EXIT_FAILURE;
}
