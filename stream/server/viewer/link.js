// A websocket that notices when it is dead, and comes back by itself.

const QUIET_MS = 4000;
const ANSWER_MS = 4000;
const FIRST_RETRY_MS = 250;
const LONGEST_RETRY_MS = 2000;
const POLICY_VIOLATION = 1008;
const REFUSALS = [400, 401, 403, 404];

/** Why the server refuses `url` for good, or null. A failed handshake hides that; a plain request shows it. */
export async function refusalOf(url) {
  try {
    const response = await get(url);
    return REFUSALS.includes(response.status) ? (await response.text()).trim().slice(0, 200) : null;
  } catch {
    return null;
  }
}

function get(url) {
  return fetch(url, { signal: AbortSignal.timeout(ANSWER_MS) });
}

export class Link {
  #owner;
  #socket = null;
  #timer;
  #retryMs = FIRST_RETRY_MS;
  #step = 0; // Counts what happens to the link, so that the answer to an outdated question is ignored.

  /** The owner has `url()`, `onEvent(event)`, `onDrop(reason)` and `onRefusal(reason)`. A refusal is final. */
  constructor(owner) {
    this.#owner = owner;
  }

  /** Starts afresh, in place of any open socket. */
  open() {
    this.close();
    const url = this.#owner.url();
    const socket = (this.#socket = new WebSocket(url.href.replace(/^http/, "ws")));
    const startedAt = performance.now();
    let hasOpened = false;
    let error = null;
    this.#after(ANSWER_MS, () => this.#drop());
    socket.onopen = () => {
      hasOpened = true;
      this.#watch();
    };
    socket.onmessage = ({ data }) => {
      const event = JSON.parse(data);
      // Only a socket that has lasted earns a quick retry: a server may greet us and fail, again and again.
      if (performance.now() - startedAt > LONGEST_RETRY_MS) this.#retryMs = FIRST_RETRY_MS;
      if (event.type === "error") error = event;
      this.#watch();
      this.#owner.onEvent(event);
    };
    socket.onclose = async ({ code, reason }) => {
      this.close();
      const step = this.#step;
      const isRefused = code === POLICY_VIOLATION && error && error.code !== "idle";
      const refusal = isRefused ? error.message : hasOpened ? null : await refusalOf(url);
      if (step !== this.#step) return;
      if (refusal) this.#owner.onRefusal(refusal);
      else this.#drop(reason);
    };
  }

  send(data) {
    if (this.#socket?.readyState === WebSocket.OPEN) this.#socket.send(data);
  }

  close() {
    this.#step++;
    clearTimeout(this.#timer);
    if (!this.#socket) return;
    this.#socket.onopen = this.#socket.onmessage = this.#socket.onclose = null;
    this.#socket.close();
    this.#socket = null;
  }

  #drop(reason = "") {
    this.close();
    // The spread keeps a whole audience from coming back in the same instant.
    this.#after(this.#retryMs * (0.5 + Math.random() / 2), () => this.open());
    this.#retryMs = Math.min(2 * this.#retryMs, LONGEST_RETRY_MS);
    this.#owner.onDrop(reason);
  }

  /** A browser hides pings, so a closed laptop looks just like a silent room until someone asks. */
  #watch() {
    this.#after(QUIET_MS, async () => {
      const step = this.#step;
      this.send('{"type":"keepalive"}'); // A server that has forgotten this socket resets it.
      const answer = await get("healthz").catch(() => null);
      if (step !== this.#step) return;
      if (answer) this.#watch();
      else this.#drop();
    });
  }

  #after(delayMs, action) {
    this.#step++;
    clearTimeout(this.#timer);
    this.#timer = setTimeout(action, delayMs);
  }
}
