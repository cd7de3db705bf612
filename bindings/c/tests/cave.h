// A table with every kind of block, and a world of one chunk of them, inside endless stone.

#ifndef CAVE_H
#define CAVE_H

#include "support.h"

enum { AIR, STONE, LEAVES, GLASS, WATER, FLOW, SLAB, TORCH, RAMP, FOG, BLOCKS };
enum { SIDE = 8 };

static uint16_t cave[SIDE][SIDE][SIDE]; // [x][y][z]
static const bitvox_position zero = {0, 0, 0};

static inline bool cave_at(void *user, bitvox_position index, bitvox_chunk_view *view) {
    (void)user;
    *view = (bitvox_chunk_view){.size = {SIDE, SIDE, SIDE}, .id = STONE, .ids = cave, .id_bytes = 2,
                                .id_count = SIDE * SIDE * SIDE, .strides = {SIDE * SIDE, SIDE, 1}};
    view->storage = index.x || index.y || index.z ? BITVOX_STORAGE_UNIFORM : BITVOX_STORAGE_DENSE;
    return true;
}

static const bitvox_world world = {cave_at, NULL};

// Each block's texture layer is its id, except that the top of stone has the layer 100.
static inline bitvox_block_table *new_table(void) {
#define ALL(layer) {layer, layer, layer, layer, layer, layer}
    const bitvox_shape_box slab = {{{0, 0, 0}, {1, 0.5f, 1}}, ALL(SLAB)};
    const bitvox_shape_quad ramp = {{{0, 0, 1}, {1, 0, 1}, {1, 1, 0}, {0, 1, 0}}, {{0, 3}, {3, 3}, {3, 0}, {0, 0}}, RAMP};
    const bitvox_box step = {{0, 0, 0}, {1, 0.25f, 0.5f}};
    const bitvox_block_type types[BLOCKS] = {
        [STONE] = {BITVOX_SHAPE_CUBE, {STONE, STONE, 100, STONE, STONE, STONE}, .pass = BITVOX_PASS_OPAQUE},
        [LEAVES] = {BITVOX_SHAPE_CUBE, ALL(LEAVES), .pass = BITVOX_PASS_CUTOUT},
        [GLASS] = {BITVOX_SHAPE_CUBE, ALL(GLASS), .pass = BITVOX_PASS_CUTOUT, .joined = true},
        [WATER] = {BITVOX_SHAPE_FLUID, ALL(WATER), .pass = BITVOX_PASS_TRANSLUCENT},
        [FLOW] = {.fluid_source = WATER, .fluid_level = 3},
        [SLAB] = {.boxes = &slab, .box_count = 1},
        [TORCH] = {BITVOX_SHAPE_CROSS, {TORCH}, .pass = BITVOX_PASS_CUTOUT, .light = 14},
        [RAMP] = {.quads = &ramp, .quad_count = 1, .collision = &step, .collision_count = 1},
        [FOG] = {BITVOX_SHAPE_CUBE, ALL(FOG), .pass = BITVOX_PASS_TRANSLUCENT, .passable = true,
                 .light_blocking = BITVOX_LIGHT_BLOCKING_SOLID},
    };
    bitvox_block_table *made;
    OK(bitvox_block_table_new(types, BLOCKS, &made));
    return made;
}

// Returns the attributes of some vertices. The caller frees them.
static inline bitvox_block_attributes *unpack(const bitvox_block_table *table, bitvox_block_vertices draw) {
    bitvox_block_attributes *attributes = zeros(draw.vertex_count, sizeof *attributes);
    OK(bitvox_unpack_block_vertices(table, draw.vertices, draw.vertex_count, attributes));
    return attributes;
}

#endif
