// What a mesh should be, worked out one face at a time.

#ifndef ORACLE_H
#define ORACLE_H

#include <bitvox.h>

typedef struct {
    bitvox_voxels voxels;
    bitvox_mesher_options options;
    const uint8_t *light;
    // 1 for a chunk. 0 for a volume, which has air all round.
    int padding;
} scene;

// Random ids of every kind in a random layout. Free its ids and light.
scene random_scene(const size_t size[3], int padding);

// Positions count from the first voxel inside the padding.
unsigned id_at(const scene *s, const int at[3]);
int kind_of(const scene *s, unsigned id);

// Checks that `count` quads from `first` cover each face of voxels of one kind just once, and have
// its id, normal, winding, texture size, occlusion and light.
void check_faces(const scene *s, int kind, const bitvox_triangles *mesh, size_t first, size_t count);

#endif
