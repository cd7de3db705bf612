// What the world is made of: its textures, its blocks and its terrain.

export const [STONE, GRASS, DIRT, SAND, WOOD, LEAVES, WATER, SLAB, TORCH] = [1, 2, 3, 4, 5, 6, 7, 8, 9];
export const NAMES = ["air", "stone", "grass", "dirt", "sand", "wood", "leaves", "water", "a slab", "a torch"];

/** The colour of each texture layer, as 0xRGB. Layers 1 to 8 belong to the blocks with those ids. */
export const COLOURS = [0x864, 0x888, 0x6a4, 0x864, 0xdc9, 0x753, 0x483, 0x37d, 0xca7, 0xfd5];
export const [GRASS_SIDE, FLAME] = [0, 9];

/** @type {import("bitvox").BlockType[]} */
export const BLOCKS = [
  {},
  { cube: STONE },
  { cube: [GRASS_SIDE, GRASS_SIDE, GRASS, DIRT, GRASS_SIDE, GRASS_SIDE] },
  { cube: DIRT },
  { cube: SAND },
  { cube: WOOD },
  { cube: LEAVES, pass: "cutout" },
  { fluid: WATER },
  { boxes: [{ min: [0, 0, 0], max: [1, 0.5, 1], layers: SLAB }] },
  {
    boxes: [
      { min: [7 / 16, 0, 7 / 16], max: [9 / 16, 9 / 16, 9 / 16], layers: WOOD },
      { min: [6 / 16, 9 / 16, 6 / 16], max: [10 / 16, 13 / 16, 10 / 16], layers: FLAME },
    ],
    light: 14,
    collision: [],
  },
];

export const SIDE = 32;
export const SIZE = [SIDE, SIDE, SIDE];
/** The height of the world, in chunks. */
export const LEVELS = 3;
const SEA_LEVEL = 20;

/** A number from 0 to 1 that looks random. @type {(a: number, b: number) => number} */
export const hash = (a, b) => Math.abs(Math.sin(a * 127.1 + b * 311.7) * 43758.5453) % 1;

/** The height of the ground, in half blocks. @type {(x: number, z: number) => number} */
export function groundAt(x, z) {
  const hills = 9 * Math.sin(x / 37 + Math.sin(z / 53)) * Math.cos(z / 29) + 4 * Math.sin(x / 13 + z / 17);
  return Math.round(2 * (24 + hills + 5 * Math.sin(x / 131) * Math.sin(z / 97))) / 2;
}

/** Makes the chunk at a position, in chunks. @type {(x: number, y: number, z: number) => import("bitvox").StoredChunk} */
export function generate(chunkX, chunkY, chunkZ) {
  if (chunkY < 0 || chunkY >= 2) return { id: chunkY < 0 ? STONE : 0, size: SIZE };
  const ids = new Uint8Array(SIDE ** 3);
  /** Fills a cell if it is in this chunk and empty. @type {(x: number, y: number, z: number, id: number) => void} */
  const put = (x, y, z, id) => {
    y -= SIDE * chunkY;
    if (Math.min(x, y, z) >= 0 && Math.max(x, y, z) < SIDE) ids[x + SIDE * (y + SIDE * z)] ||= id;
  };
  // The loops run two columns past the chunk, for the leaves of the trees that stand there.
  for (let z = -2; z < SIDE + 2; z++) {
    for (let x = -2; x < SIDE + 2; x++) {
      const [east, south] = [x + SIDE * chunkX, z + SIDE * chunkZ];
      const top = Math.floor(groundAt(east, south));
      const isPath = Math.abs(Math.sin(south / 30 + 0.3 * Math.sin(east / 23))) < 0.06;
      const soil = top <= SEA_LEVEL ? [SAND, SAND] : isPath ? [STONE, DIRT] : [GRASS, DIRT];
      for (let y = 0; y < top; y++) put(x, y, z, y < top - 4 ? STONE : soil[y === top - 1 ? 0 : 1]);
      for (let y = top; y < SEA_LEVEL; y++) put(x, y, z, WATER);
      if (soil[0] === STONE && groundAt(east, south) > top) put(x, top, z, SLAB);
      if (soil[0] !== GRASS || hash(east, south) > 0.006) continue;
      for (let y = top; y < top + 5; y++) put(x, y, z, WOOD);
      for (let n = 0; n < 100; n++) {
        const [dx, dy, dz] = [(n % 5) - 2, Math.floor(n / 25), (Math.floor(n / 5) % 5) - 2];
        if (Math.hypot(dx, dy - 0.7, dz) < 2.7) put(x + dx, top + 3 + dy, z + dz, LEAVES);
      }
    }
  }
  return { ids, size: SIZE };
}
