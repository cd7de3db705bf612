// The files that the user drops or chooses. Only their names and sizes are read here.

import { find } from "./dom.js";

/** @import { UserFile } from "./messages.js" */

/** Lists every file in a dropped folder. @param {FileSystemEntry} entry @returns {Promise<UserFile[]>} */
async function listFiles(entry) {
  if (entry.isFile) {
    const file = await new Promise((resolve, reject) =>
      /** @type {FileSystemFileEntry} */ (entry).file(resolve, reject),
    );
    return [[entry.fullPath.slice(1), file]];
  }
  const reader = /** @type {FileSystemDirectoryEntry} */ (entry).createReader();
  const children = [];
  for (;;) {
    /** @type {FileSystemEntry[]} */
    const batch = await new Promise((resolve, reject) => reader.readEntries(resolve, reject));
    if (batch.length === 0) return (await Promise.all(children)).flat();
    children.push(...batch.map(listFiles));
  }
}

/**
 * Puts several Minecraft region files in one folder, so that they open as one scene.
 * @param {UserFile[]} given
 * @returns {UserFile[]}
 */
function groupRegionFiles(given) {
  const areRegions = given.length > 1 && given.every(([path]) => /^r\.[^/]*\.mca$/.test(path));
  return areRegions ? given.map(([path, file]) => [`region/${path}`, file]) : given;
}

/** The hidden input behind each kind of dialog. */
const INPUTS = { file: "#files", folder: "#folders" };

/** Opens the browser's dialog. It must be called during a click. @param {keyof typeof INPUTS} kind */
export function chooseFiles(kind) {
  find(INPUTS[kind], HTMLInputElement).click();
}

/** @param {(given: Promise<UserFile[]>) => void} open */
export function listenForFiles(open) {
  for (const selector of Object.values(INPUTS)) {
    const input = find(selector, HTMLInputElement);
    input.onchange = () => {
      const files = [...(input.files ?? [])];
      open(Promise.resolve(groupRegionFiles(files.map((file) => [file.webkitRelativePath || file.name, file]))));
      input.value = "";
    };
  }
  addEventListener("dragover", (event) => event.preventDefault());
  addEventListener("drop", (event) => {
    event.preventDefault();
    const listings = [...(event.dataTransfer?.items ?? [])].map((item) => {
      const entry = item.webkitGetAsEntry();
      const file = item.getAsFile();
      return entry?.isDirectory ? listFiles(entry) : /** @type {UserFile[]} */ (file ? [[file.name, file]] : []);
    });
    open(Promise.all(listings).then((found) => groupRegionFiles(found.flat())));
  });
}
