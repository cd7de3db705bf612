/**
 * Fast greedy voxel meshing. Axes are right-handed, with y up.
 *
 * A wrong type throws a `TypeError`, and a value out of range throws a `RangeError`.
 * Results are ordinary typed arrays outside WebAssembly's memory, so they can be transferred.
 */

/** The array types that can hold a chunk's voxel ids. */
export type ChunkIds = Uint8Array | Uint8ClampedArray | Uint16Array;

/** The array types that can hold a volume's voxel ids. A volume may have 65,535 different ids besides air. */
export type Ids = ChunkIds | Int8Array | Int16Array | Uint32Array | Int32Array;

/** Three numbers, for x, y and z. */
export type Triple = Iterable<number>;

/** Describes where each voxel is in a flat array. */
export interface Layout {
  /** The number of voxels along x, y and z. */
  size: Triple;
  /**
   * The voxel at (x, y, z) is `ids[x * strides[0] + y * strides[1] + z * strides[2]]`. Without
   * strides, x runs fastest and z slowest, and the array's length must equal the number of voxels.
   */
  strides?: Triple | undefined;
}

/** A chunk with no padding, with an id for each voxel. Each side is from 1 to 64. */
export interface DenseChunk extends Layout {
  ids: ChunkIds;
  /** A byte of light for each voxel, as in {@link ChunkOptions.light}. Only {@link Mesher} reads it. */
  light?: Uint8Array | Uint8ClampedArray | undefined;
}

/**
 * A chunk of indices into a palette, packed as Minecraft packs them: x runs fastest, then z, then y.
 * The lowest bits of a 64-bit word come first, and no index spans two words.
 */
export interface PalettedChunk {
  /** The id of each index. */
  palette: Uint16Array | readonly number[];
  /** The 64-bit words. In an array of 32-bit numbers, each word is its low half and then its high half. */
  words: BigUint64Array | BigInt64Array | Uint32Array | Int32Array;
  /** The size of an index, from 0 to 16. With 0, every voxel is `palette[0]`. */
  bits: number;
  /** The number of voxels along x, y and z, each from 1 to 64. */
  size: Triple;
  /** A byte of light for each voxel, in the order of the indices. Only {@link Mesher} reads it. */
  light?: Uint8Array | Uint8ClampedArray | undefined;
}

/** A chunk whose voxels all have one id. */
export interface UniformChunk {
  id: number;
  /** The number of voxels along x, y and z, each from 1 to 64. */
  size: Triple;
  /** A byte of light for each voxel: x runs fastest, then z, then y. Only {@link Mesher} reads it. */
  light?: Uint8Array | Uint8ClampedArray | undefined;
}

/** A chunk as an engine stores it. It is a plain object, so it can be posted to a Worker, and it may have fields of your own. */
export type StoredChunk = DenseChunk | PalettedChunk | UniformChunk;

/**
 * Gives the chunk at an offset, in chunks, from the one that is being meshed or lit. A missing chunk
 * is air. The chunks must have one size, but may be stored in different ways. It cannot be `async`.
 */
export type ChunkAt = (x: number, y: number, z: number) => StoredChunk | null | undefined;

/** The x, y and z of a voxel or of a chunk. */
export type Position = [x: number, y: number, z: number];

/**
 * Options that {@link mesh} and {@link Mesher} share. Id 0 is always air, and ids that are in no list
 * are opaque. A voxel gets a face towards each neighbour that is not opaque and has a different id.
 */
export interface Rules {
  /** Whether to compute ambient occlusion. It about doubles the number of quads of terrain. */
  ao?: boolean | undefined;
  /** Ids, such as water, that hide only faces of the same id and cast no ambient occlusion. */
  translucent?: Iterable<number> | undefined;
  /**
   * Whether to split triangles so that they have no T-junctions, and so draw without cracks in any
   * material. A chunk's triangles then also match those of any watertight neighbour.
   */
  watertight?: boolean | undefined;
}

/** Indexed triangles: four vertices and six indices for each quad, and more if they are watertight. */
export interface Triangles<IdArray> {
  /** The x, y and z of each vertex. */
  positions: Float32Array<ArrayBuffer>;
  /** Three floats for each vertex: a unit vector that points out of the solid. */
  normals: Float32Array<ArrayBuffer>;
  /** Two texture coordinates for each vertex, from 0 to the quad's size, so a texture repeats once per voxel. */
  uvs: Float32Array<ArrayBuffer>;
  /** The voxel id of each vertex. */
  ids: IdArray;
  /** The ambient occlusion of each vertex, from 0 (dark) to 1 (open). */
  occlusion: Float32Array<ArrayBuffer>;
  /** Three vertex indices for each triangle, counter-clockwise as seen from outside. */
  indices: Uint32Array<ArrayBuffer>;
}

/** Options for {@link mesh}. */
export interface MeshOptions extends Layout, Rules {
  /** The size of a voxel along x, y and z. The default is 1, 1, 1. */
  spacing?: Triple | undefined;
}

/** The surface of a volume. Its `ids` are of the same type as the volume's. */
export interface VolumeMesh<T extends Ids = Ids> extends Triangles<ReturnType<T["slice"]>> {
  /** The number of indices of opaque triangles, which come first. The rest are translucent, and not depth-sorted. */
  opaqueIndexCount: number;
}

/**
 * Meshes a volume of any size, with air all round it, into new arrays. Voxel (0, 0, 0) is the cube
 * from 0 to 1.
 */
export function mesh<T extends Ids>(ids: T, options: MeshOptions): VolumeMesh<T>;

/** Options for the constructor of {@link Mesher}. */
export interface MesherOptions extends Rules {
  /** Ids besides 0 that are empty space. */
  air?: Iterable<number> | undefined;
  /** Ids with a shape of your own. They are meshed as air, and listed in {@link ChunkMesh.custom}. */
  custom?: Iterable<number> | undefined;
}

/** The lists that say which ids are not opaque. */
export type Kinds = Pick<MesherOptions, "air" | "translucent" | "custom">;

/** Options for {@link Mesher.mesh}. The size includes the padding, so each side is from 3 to 64. */
export interface ChunkOptions extends Layout {
  /**
   * A byte of light for each voxel, laid out like the ids. A face takes the light of the voxel in
   * front of it, and merges only with faces that have the same light.
   */
  light?: Uint8Array | Uint8ClampedArray | undefined;
}

/** A chunk's packed quads. Positions count from the chunk's lowest corner, padding excluded. */
export interface ChunkMesh {
  /**
   * The packed quads: two 32-bit words for each.
   *
   * ```text
   * word 0   bits 0–5 x    6–11 z    12–17 y    18–23 width − 1    24–29 height − 1
   * word 1   bits 0–7 id, low byte    8–15 ambient occlusion    16–18 face    24–31 id, high byte
   * ```
   */
  quads: Uint32Array<ArrayBuffer>;
  /**
   * Group n is the quads from `groups[n]` to before `groups[n + 1]`. Groups 0 to 5 are opaque and
   * face +x, −x, +y, −y, +z and −z. Groups 6 to 11 are translucent, in that order.
   */
  groups: Uint32Array<ArrayBuffer>;
  /** For each quad, the light of the voxels in front of it. Empty if you passed no light. */
  light: Uint8Array<ArrayBuffer>;
  /** The x, y, z and id of each custom voxel, in no fixed order. */
  custom: Uint16Array<ArrayBuffer>;
}

/** The opaque or the translucent triangles of a chunk, for one draw call. */
export interface ChunkTriangles extends Triangles<Uint32Array<ArrayBuffer>> {
  /** For each vertex, the light of the voxel in front of its face, or 0 if you passed no light. */
  light: Uint32Array<ArrayBuffer>;
}

/**
 * Meshes an engine's chunks into buffers that it reuses.
 *
 * The arrays that a method returns are overwritten by the next call of that method on this mesher,
 * where {@link mesh} and {@link meshChunk} count as one method.
 * Nothing else changes them, not even {@link free}. To keep an array, `slice()` it or transfer its buffer.
 *
 * After a call that meshes has thrown, {@link vertices} and {@link triangles} give empty arrays.
 */
export class Mesher {
  constructor(options?: MesherOptions);
  /** Meshes up to 62³ voxels inside one layer of padding, which holds their neighbours. */
  mesh(ids: ChunkIds, options: ChunkOptions): ChunkMesh;
  /** Meshes the stored chunk at the offset (0, 0, 0). `chunkAt` is asked for it and for its 26 neighbours. */
  meshChunk(chunkAt: ChunkAt): ChunkMesh;
  /**
   * Meshes a stored chunk's skirts: the opaque faces on its border that a neighbour hides. Group n is
   * the skirt of side n. Draw it while the chunk on that side has another level of detail.
   */
  meshSkirts(chunkAt: ChunkAt): ChunkMesh;
  /**
   * Converts the latest mesh's quads into packed vertices, for `bitvox_unpack_vertex` in {@link shaders}.
   * A quad has four vertices, and a vertex has two words. {@link quadIndices} gives the triangles.
   */
  vertices(): { opaque: Uint32Array<ArrayBuffer>; translucent: Uint32Array<ArrayBuffer> };
  /** Converts the latest mesh's quads into triangles, in order. Draw `opaque`, then blend `translucent` over it. */
  triangles(): { opaque: ChunkTriangles; translucent: ChunkTriangles };
  /** Frees the mesher's memory now, rather than at garbage collection. The mesher cannot be used afterwards. */
  free(): void;
}

/**
 * Returns the indices of the triangles of so many quads, if each quad has four vertices. Make one
 * index buffer that is long enough for your largest mesh, and share it.
 */
export function quadIndices(quads: number): Uint32Array<ArrayBuffer>;

/**
 * Functions for a vertex shader, which unpack quads and vertices and close the cracks between them.
 * They have no bindings, so put the source in front of your own. Its first lines list the functions.
 */
export namespace shaders {
  /** For WebGPU. */
  const WGSL: string;
  /** For WebGL2, which has GLSL ES 3.00, and for GLSL 3.30 and later. It has no `#version` line. */
  const GLSL: string;
  /** For shader model 5 and later. */
  const HLSL: string;
}

/**
 * Returns the chunks to mesh again after a voxel changes: those within `reach` voxels of it. The
 * default reach, 1, suits meshes with no computed light. For those with light, see {@link Lighter.dirtyChunks}.
 */
export function dirtyChunks(voxel: Triple, chunkSize: Triple, reach?: number): Position[];

/** A layer of your texture array for all sides, or one each for +x, −x, top, bottom, +z and −z. */
export type Layers = number | Iterable<number>;

/** A box, in blocks from the lowest corner of its cell. */
export interface Box {
  min: Triple;
  max: Triple;
}

/** A box of a block's shape. Each side shows the part of its texture that a cube has there. Coordinates are from −1 to 2. */
export interface ShapeBox extends Box {
  layers: Layers;
}

/** A one-sided quad of a block's shape. */
export interface ShapeQuad {
  /** Four corners, counter-clockwise from the front. Coordinates are from −1 to 2. */
  corners: Iterable<Triple>;
  /** The u and v of each corner, from the texture's top left. By default the texture is projected from a cube's nearest side. */
  uvs?: Iterable<Iterable<number>> | undefined;
  layer: number;
}

/** The shape, textures, light and collision of one block id. `{}` is air. Use at most one of `cube`, `cross` and `fluid`. */
export interface BlockType {
  /** Makes a cube that fills its cell. */
  cube?: Layers | undefined;
  /** Makes a plant: two cut-out quads with this layer, which cross and show from both sides. */
  cross?: number | undefined;
  /** Makes the source block of a new fluid. Other blocks name the fluid by this block's id. */
  fluid?: Layers | undefined;
  boxes?: Iterable<ShapeBox> | undefined;
  quads?: Iterable<ShapeQuad> | undefined;
  /**
   * Fills the cell around the shape with the fluid whose source block has the id `fluid`. The surface
   * is `level` ninths of a block high, from 1 to 8, and 8 by default. With no shape, it is flowing fluid.
   */
  holds?: { fluid: number; level?: number | undefined } | undefined;
  /** The pass of the block's own faces. The default is translucent for a fluid, cutout for a cross and otherwise opaque. */
  pass?: "opaque" | "cutout" | "translucent" | undefined;
  /** Whether to remove the faces between cut-out blocks of this id, as for clear glass. */
  joined?: boolean | undefined;
  /** The light that the block emits, from 0 to 15. */
  light?: number | undefined;
  /**
   * How the block obstructs light. Light passes a `canopy`, but the sky is hidden under it. A `bulky`
   * block, such as a slab, stops light but is itself lit. The default follows from the shape and the pass.
   */
  lightBlocking?: "clear" | "canopy" | "bulky" | "solid" | undefined;
  /** The boxes that bodies hit, which by default are the shape's. With none, bodies pass and rays still hit the shape. */
  collision?: Iterable<Box> | undefined;
}

/** Where a ray has stopped. */
export interface RayHit {
  /** The voxel that was hit. */
  voxel: Position;
  /** The voxel in front of the face that was hit, which is where a new block goes. */
  adjacent: Position;
  /** The side that the ray came in through, from 0 to 5: +x, −x, +y, −y, +z, −z. */
  face: number;
  /** The distance from the ray's origin, in voxels. */
  distance: number;
}

/**
 * Finds the first voxel along a ray for which `isHit` is true, not counting the one that it starts in.
 * `direction` may have any length, and `reach` is in voxels.
 */
export function castRay(
  origin: Triple,
  direction: Triple,
  reach: number,
  isHit: (x: number, y: number, z: number) => boolean,
): RayHit | undefined;

/** The vertices of a {@link BlockMesh} as plain attributes, for stock materials. */
export interface BlockAttributes {
  /** The x, y and z of each vertex, in blocks from the chunk's lowest corner. */
  positions: Float32Array<ArrayBuffer>;
  /** Three floats for each vertex: a unit vector. */
  normals: Float32Array<ArrayBuffer>;
  /** Two texture coordinates for each vertex, from the top left. The texture must repeat. */
  uvs: Float32Array<ArrayBuffer>;
  /** The texture layer of each vertex. */
  layers: Uint32Array<ArrayBuffer>;
  /** The ambient occlusion of each vertex, from 0 (dark) to 1 (open). */
  occlusion: Float32Array<ArrayBuffer>;
  /** The light from the sky at each vertex, from 0 to 1. */
  skyLight: Float32Array<ArrayBuffer>;
  /** The light from blocks at each vertex, from 0 to 1. */
  blockLight: Float32Array<ArrayBuffer>;
}

/** Says what each block id is. Each thread builds its own, from the same list. Its methods return new arrays. */
export class BlockTable {
  /** A block's id is its index in `blocks`. An error names the id and the fault. */
  constructor(blocks: Iterable<BlockType>);
  /** The number of block ids. */
  get length(): number;
  /** The rows that `bitvox_unpack_block` in {@link shaders} reads, of four words each. Upload them once, as an `RGBA32UI` texture. */
  corners(): Uint32Array<ArrayBuffer>;
  /** Unpacks vertices that were meshed with this table, as the shaders do. */
  unpack(vertices: Uint32Array): BlockAttributes;
  /**
   * Finds the first block whose boxes a ray hits. It passes through fluids and beside a slab, and hits
   * torches and plants. `idAt` gives a voxel's id. The other arguments are as for the function `castRay`.
   */
  castRay(
    origin: Triple,
    direction: Triple,
    reach: number,
    idAt: (x: number, y: number, z: number) => number,
  ): RayHit | undefined;
  /**
   * Merges what bodies collide with in a chunk into a few boxes. Each is six numbers: the lowest x, y
   * and z and then the highest, in blocks from the chunk's lowest corner.
   */
  collisionBoxes(chunk: StoredChunk): Float32Array<ArrayBuffer>;
  /** Frees the table's memory now, rather than at garbage collection. The table cannot be used afterwards. */
  free(): void;
}

/** The light at one place. Both channels run from 0 (dark) to 255, and fall by 17 for each block that light travels. */
export interface Light {
  sky: number;
  block: number;
}

/** The light of a chunk and of one layer of voxels around it. It stays inside its {@link Lighter}, whose next call replaces it. */
export interface ChunkLight {
  /** The light of one voxel. Each coordinate runs from −1 to the chunk's side, and is clamped to that range. */
  get(voxel: Triple): Light;
  /**
   * The smooth light at the four corners of a face, whose direction is numbered as in {@link RayHit.face}.
   * `cell` is the voxel in front of it. The corners are at (0, 0), (1, 0), (1, 1) and (0, 1) along a quad's width and height.
   */
  corners(cell: Triple, face: number): Light[];
  /** A new array with the sky light and block light of each voxel, from −1 to the chunk's side. x runs fastest and z slowest. */
  toArray(): Uint8Array<ArrayBuffer>;
}

/** Computes the sky light and block light of chunks. Light depends only on the voxels, so an engine need not store it. */
export class Lighter {
  constructor();
  /**
   * Lights the chunk at the offset (0, 0, 0). `chunkAt` is asked for the chunks within 16 voxels of it,
   * and for those above them up to the offset `chunksAbove`, over which there is only sky.
   */
  lightChunk(table: BlockTable, chunksAbove: number, chunkAt: ChunkAt): ChunkLight;
  /**
   * Returns the chunks to light and mesh again after a voxel changes. `bottom` is the y of the first
   * block under the voxel that hides the sky. Any lower y, such as your world's floor, is right too.
   */
  static dirtyChunks(voxel: Triple, chunkSize: Triple, bottom: number): Position[];
  /** Frees the memory of the lighter and of its light now. Neither can be used afterwards. */
  free(): void;
}

/** Options for the constructor of {@link BlockMesher}. */
export interface BlockMesherOptions {
  /** Whether to compute ambient occlusion. The default is true. */
  ao?: boolean | undefined;
  /** Whether to make {@link BlockMesh.skirts}, which only worlds with levels of detail need. */
  skirts?: boolean | undefined;
}

/**
 * The vertices of a chunk of blocks, for `bitvox_unpack_block` in {@link shaders}. Draw the three passes
 * in order. A quad has four vertices, and a vertex has two words. {@link quadIndices} gives the triangles.
 */
export interface BlockMesh {
  opaque: Uint32Array<ArrayBuffer>;
  /** The faces to draw with an alpha test. */
  cutout: Uint32Array<ArrayBuffer>;
  /** The faces to blend. They are not depth-sorted. */
  translucent: Uint32Array<ArrayBuffer>;
  /** For +x, −x, +y, −y, +z and −z, the opaque faces to add while the chunk on that side has another level of detail. */
  skirts: Uint32Array<ArrayBuffer>[];
}

/** Meshes stored chunks of a table's blocks. Each call overwrites the arrays of the last, so `slice()` or transfer those that you keep. */
export class BlockMesher {
  constructor(options?: BlockMesherOptions);
  /** Meshes the chunk at the offset (0, 0, 0). Without its `light`, every vertex has full sky light. */
  meshChunk(table: BlockTable, chunkAt: ChunkAt, light?: ChunkLight): BlockMesh;
  /** Frees the mesher's memory now, rather than at garbage collection. The mesher cannot be used afterwards. */
  free(): void;
}

/** A new chunk whose voxels are twice as large. */
export interface CoarseChunk extends DenseChunk {
  ids: Uint16Array<ArrayBuffer>;
  size: Position;
  strides: Position;
}

/**
 * Makes coarser levels of detail. A coarse voxel is filled if at least four of its eight fine voxels
 * are, and takes the commonest id among those that are seen from above.
 */
export class Halver {
  /** `blocks` is your table, or the lists of ids that you gave your {@link Mesher}. */
  constructor(blocks?: BlockTable | Kinds);
  /** Returns a chunk with half as many voxels along each side. The sides must be even. */
  halve(chunk: StoredChunk): CoarseChunk;
  /** Returns one chunk for the eight at the offsets from 0 to 1, with their size, or nothing if all are missing. */
  halveEight(chunkAt: ChunkAt): CoarseChunk | undefined;
  /** Frees the halver's memory now, rather than at garbage collection. The halver cannot be used afterwards. */
  free(): void;
}
