// Keeps the page's address up to date with the view, so that the address is a link to that view. Each visit to a scene
// has an entry of its own in the browser's history.

/** The minimum time between address changes, in milliseconds. Safari refuses more than three a second. */
const MIN_WRITE_INTERVAL = 350;
/** Tells this load's history entries from those of earlier loads, whose visits the viewer does not know. */
const LOAD = performance.timeOrigin;

let latestQuery = location.search;
/** The number of the visit that the current history entry stands for. */
let currentVisit = 0;
let lastWriteTime = -Infinity;
let isWriteScheduled = false;

function writeAddress() {
  lastWriteTime = performance.now();
  isWriteScheduled = false;
  if (latestQuery !== location.search) history.replaceState(history.state, "", latestQuery + location.hash);
}

/** Loads the page again, at the latest view. */
export function reload() {
  writeAddress();
  location.reload();
}

/**
 * Follows the browser's Back and Forward buttons.
 * @param {(visit: number) => void} revisit Returns to a visit that the viewer remembers.
 * @param {() => void} loadAgain Loads the page from its address.
 */
export function listenToHistory(revisit, loadAgain) {
  history.replaceState({ load: LOAD, visit: currentVisit }, "");
  addEventListener("popstate", ({ state }) => {
    // Editing the address's fragment makes an entry with no state.
    if (!state) return history.replaceState({ load: LOAD, visit: currentVisit }, "");
    latestQuery = location.search;
    currentVisit = state.visit;
    if (state.load === LOAD) revisit(state.visit);
    else loadAgain();
  });
}

/**
 * Puts a query in the address, now or after a short delay.
 * @param {string} query
 * @param {number} visit
 * @param {boolean} isSettled Whether the view is complete. A query that has stopped changing is then written at once.
 */
export function updateAddress(query, visit, isSettled) {
  if (visit !== currentVisit) {
    writeAddress();
    currentVisit = visit;
    history.pushState({ load: LOAD, visit }, "", query);
  }
  const hasChanged = query !== latestQuery;
  latestQuery = query;
  if (isSettled && !hasChanged && query !== location.search) {
    writeAddress();
  } else if (hasChanged && !isWriteScheduled) {
    isWriteScheduled = true;
    setTimeout(writeAddress, lastWriteTime + MIN_WRITE_INTERVAL - performance.now());
  }
}
