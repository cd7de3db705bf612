// Compiles wasm/ into dist/wasm.js, and copies the shaders into dist/shaders.js.
// `npm pack` runs this, and it needs only Node and Rust.

import { execFileSync, spawnSync } from "node:child_process";
import { copyFileSync, existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { join, resolve } from "node:path";

const TARGET = "wasm32-unknown-unknown";

process.chdir(import.meta.dirname);
const root = resolve("../..");
const targetDir = resolve(process.env.CARGO_TARGET_DIR ?? join(root, "target"));

/** Returns the command line that runs cargo, after making sure that the wasm32 target is available. */
function cargo() {
  const library = execFileSync("rustc", ["--print", "target-libdir", "--target", TARGET], { encoding: "utf8" });
  if (existsSync(library.trim())) return ["cargo"];
  if (process.platform !== "win32") return [join(root, "scripts/cargo-for"), TARGET, "1.96.0"];
  execFileSync("rustup", ["target", "add", TARGET], { stdio: ["ignore", 2, 2] });
  return ["cargo"];
}

// Panic messages contain the paths of source files. Strip the user's home folder and the checkout's folder from those
// paths.
const paths = [homedir(), root].map((path) => `--remap-path-prefix=${path}=`);
const flags = ["-Ctarget-feature=+simd128", "-Clink-arg=--compress-relocations", ...paths];
const [command, ...rest] = [
  ...cargo(),
  "build",
  "--locked",
  "--profile",
  "npm",
  "--target",
  TARGET,
  "--target-dir",
  targetDir,
];
const { status } = spawnSync(command, rest, {
  // Send cargo's output to stderr, because scripts read the package's name from npm's stdout.
  stdio: ["ignore", 2, 2],
  // This variable overrides the user's RUSTFLAGS, which would be meant for another target.
  env: { ...process.env, CARGO_ENCODED_RUSTFLAGS: flags.join("\x1f") },
});
if (status !== 0) process.exit(status ?? 1);

const wasm = readFileSync(join(targetDir, TARGET, "npm/bitvox_wasm.wasm"));
mkdirSync("dist", { recursive: true });
writeFileSync("dist/wasm.js", `export default "${wasm.toString("base64")}";\n`);
const shaders = ["WGSL", "GLSL", "HLSL"].map((language) => {
  const source = readFileSync(join(root, `crates/mesh/shaders/bitvox.${language.toLowerCase()}`), "utf8");
  return `export const ${language} = ${JSON.stringify(source)};\n`;
});
writeFileSync("dist/shaders.js", shaders.join(""));
for (const licence of ["LICENSE-APACHE", "LICENSE-MIT"]) copyFileSync(join(root, licence), join("dist", licence));
