// Polls a published site's file of markers, which another program may rewrite at any time.

/** The time between the starts of two requests, in milliseconds. */
const POLL_INTERVAL = 5000;
const TIMEOUT = 20_000;
/** How much of the file is read. This is over the viewer's limit in any encoding, so a larger file is still refused. */
const MAX_BYTES = 3 << 20;

export class MarkerFeed {
  /** Whether the first request has ended, well or badly. */
  hasAnswered = false;
  #onChange;
  #nextPollTime = 0;
  /** @type {string | undefined} */
  #text;

  /** @param {(text: string) => void} onChange Is called with each new version of the file. */
  constructor(onChange) {
    this.#onChange = onChange;
  }

  /** Fetches the file if it is time to. If the host does not have it just now, the last markers stay. */
  async poll() {
    const start = performance.now();
    if (start < this.#nextPollTime) return;
    this.#nextPollTime = Infinity;
    const text = await fetchMarkers().catch(() => undefined);
    if (text !== undefined && text !== this.#text) {
      this.#text = text;
      this.#onChange(text);
    }
    this.hasAnswered = true;
    this.#nextPollTime = start + POLL_INTERVAL;
  }
}

async function fetchMarkers() {
  // With "no-cache", the host answers "not modified" and sends nothing more while the file stays the same.
  const options = /** @type {const} */ ({ cache: "no-cache", signal: AbortSignal.timeout(TIMEOUT) });
  const response = await fetch(new URL("../markers.json", import.meta.url), options);
  if (!response.ok) return undefined;
  // Unlike `response.text()`, this follows a byte order mark for UTF-16.
  return new FileReaderSync().readAsText((await response.blob()).slice(0, MAX_BYTES));
}
