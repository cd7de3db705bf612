/**
 * Fast greedy voxel meshing. Axes are right-handed, with y up.
 *
 * A wrong type throws a `TypeError`, and a wrong number a `RangeError`. Each names the cause.
 * Results are ordinary typed arrays outside WebAssembly's memory, so they can be transferred.
 */

/** What each voxel of a chunk is made of. */
export type ChunkIds = Uint8Array | Uint8ClampedArray | Uint16Array;

/** What each voxel of a volume is made of. There may be 65,535 different ids besides air. */
export type Ids = ChunkIds | Int8Array | Int16Array | Uint32Array | Int32Array;

/** Three numbers, for x, y and z. */
export type Triple = Iterable<number>;

/** Where each voxel is in an array. */
export interface Layout {
  /** The number of voxels along x, y and z. */
  size: Triple;
  /**
   * The voxel at (x, y, z) is `ids[x * strides[0] + y * strides[1] + z * strides[2]]`. Without
   * them, x runs fastest and z slowest, and the array must hold just these voxels.
   */
  strides?: Triple | undefined;
}

/**
 * How to mesh. Id 0 is air, named or not, and the ids that no list names are opaque. A voxel has a
 * face towards each neighbour that is neither opaque nor of its own id.
 */
export interface Rules {
  /** Whether to work out ambient occlusion. Terrain has about twice the quads with it. */
  ao?: boolean | undefined;
  /** Ids that hide only their own faces, and cast no occlusion. */
  translucent?: Iterable<number> | undefined;
}

/** Indexed triangles: four vertices and six indices for each quad. */
export interface Triangles<IdArray> {
  /** Three for each vertex. */
  positions: Float32Array<ArrayBuffer>;
  /** Three for each vertex: a unit vector that points out of the solid. */
  normals: Float32Array<ArrayBuffer>;
  /** Two for each vertex, from 0 to the quad's size: a repeating texture tiles once a voxel. */
  uvs: Float32Array<ArrayBuffer>;
  /** One for each vertex. */
  ids: IdArray;
  /** One for each vertex, from 0 (dark) to 1 (open). */
  occlusion: Float32Array<ArrayBuffer>;
  /** Three for each triangle, counter-clockwise from outside. */
  indices: Uint32Array<ArrayBuffer>;
}

/** What {@link mesh} is told. */
export interface MeshOptions extends Layout, Rules {
  /** The size of a voxel. It is 1 along each axis unless given. */
  spacing?: Triple | undefined;
}

/** The surface of a volume. Its `ids` are of the same type as the volume's. */
export interface VolumeMesh<T extends Ids = Ids> extends Triangles<ReturnType<T["slice"]>> {
  /** How many of the indices are opaque. The rest are translucent, and not sorted by distance. */
  opaqueIndexCount: number;
}

/**
 * Meshes a volume of any size, with air all round it, into new arrays. Voxel (0, 0, 0) is the cube
 * from 0 to 1.
 */
export function mesh<T extends Ids>(ids: T, options: MeshOptions): VolumeMesh<T>;

/** What a {@link Mesher} is told once. */
export interface MesherOptions extends Rules {
  /** More ids that have no faces and hide none. */
  air?: Iterable<number> | undefined;
  /** Ids with a shape of your own. They act as air, and a chunk's mesh says where they are. */
  custom?: Iterable<number> | undefined;
}

/** What a {@link Mesher} is told of each chunk. The size includes the padding: 3 to 64 a side. */
export interface ChunkOptions extends Layout {
  /**
   * A byte for each voxel, laid out like the ids. A face takes that of the voxel in front of it,
   * and merges only with faces that take the same.
   */
  light?: Uint8Array | Uint8ClampedArray | undefined;
}

/** A chunk's packed quads. Positions count from the first voxel inside the padding. */
export interface ChunkMesh {
  /**
   * Two words for each quad.
   *
   * ```text
   * word 0   bits 0–5 x    6–11 z    12–17 y    18–23 width − 1    24–29 height − 1
   * word 1   bits 0–7 id, low byte    8–15 occlusion    16–18 face    24–31 id, high byte
   * ```
   */
  quads: Uint32Array<ArrayBuffer>;
  /**
   * Group n is the quads from `groups[n]` to before `groups[n + 1]`. Groups 0 to 5 are opaque and
   * look along +x, −x, +y, −y, +z and −z. Groups 6 to 11 are translucent, in that order.
   */
  groups: Uint32Array<ArrayBuffer>;
  /** For each quad, the light in front of it. Empty if none was given. */
  light: Uint8Array<ArrayBuffer>;
  /** The x, y, z and id of each custom voxel, in no fixed order. */
  custom: Uint16Array<ArrayBuffer>;
}

/** One draw's worth of a chunk. */
export interface ChunkTriangles extends Triangles<Uint32Array<ArrayBuffer>> {
  /** One for each vertex: the light in front of the face, or 0 if none was given. */
  light: Uint32Array<ArrayBuffer>;
}

/**
 * Meshes an engine's chunks into buffers that it reuses.
 *
 * A method's arrays last until that method of this mesher is called again, which writes over them.
 * Nothing else touches them, not even {@link free}. To keep one, `slice()` it or transfer its buffer.
 */
export class Mesher {
  constructor(options?: MesherOptions);
  /** Meshes up to 62³ voxels inside one layer of padding, which holds their neighbours. */
  mesh(ids: ChunkIds, options: ChunkOptions): ChunkMesh;
  /** The latest chunk's quads, in the same order: those to draw first, and those to blend over them. */
  triangles(): { opaque: ChunkTriangles; translucent: ChunkTriangles };
  /** Frees its memory now, rather than when it is collected. It cannot mesh afterwards. */
  free(): void;
}
