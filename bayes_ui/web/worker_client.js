// Starts the Pyodide worker when it is useful, and sends render requests to it.

import { BASE_URL, serverClient } from "./server_client.js";
import { EMBED_PARAMETER } from "./streamlit.js";
import { readTabValue, writeTabValue } from "./tab_storage.js";

const WORKER_TIMEOUT_MS = 20_000;
// A loopback server needs no worker, unless its round trip is long or its renders are slow.
const MAX_LOOPBACK_ROUND_TRIP_MS = 25;
const SLOW_RENDER_MS = 50;
const SLOW_RENDER_LIMIT = 20; // in a row
// A crash of the tab fires no event, so this flag is still set at the next load.
const CRASH_FLAG = "worker-may-crash";
const HAS_CRASHED = readTabValue(CRASH_FLAG);
const RUNTIME_URL_KEY = "bayes-runtime-url"; // in localStorage, of the last runtime that started

class WorkerClient extends EventTarget {
  isReady = false; // a "change" event follows each change
  #worker = null;
  #isRunning = false;
  #hasConsideredStart = false;
  #resolvers = new Map(); // by request id
  #lastRequestId = 0;
  #slowRenderCount = 0;

  startIfUseful() {
    if (!this.#hasConsideredStart) isServerOnLoopback().then((isLocal) => isLocal || this.#start());
    this.#hasConsideredStart = true;
  }

  /** An embedded page waits for an action, because its host page may hold many. */
  async startIfCached() {
    const isEmbedded = location.search.split(/[?&]/).some((parameter) => EMBED_PARAMETER.test(parameter));
    if (!isEmbedded && (await isRuntimeCached().catch(() => false))) this.startIfUseful();
  }

  recordServerRenderTime(durationMs) {
    this.#slowRenderCount = durationMs > SLOW_RENDER_MS ? this.#slowRenderCount + 1 : 0;
    if (this.#slowRenderCount >= SLOW_RENDER_LIMIT) this.#start();
  }

  /** Return a `RenderReply`, `{error}`, `{superseded: true}` or `{server_required: true}`. */
  async render(request) {
    const id = ++this.#lastRequestId;
    const timer = setTimeout(() => document.hidden || this.#stop("The worker timed out."), WORKER_TIMEOUT_MS);
    this.#worker.postMessage({ id, request: JSON.stringify(request) });
    const reply = await new Promise((resolve) => this.#resolvers.set(id, resolve));
    this.#resolvers.delete(id);
    clearTimeout(timer);
    return reply;
  }

  /** The flag is cleared while the tab is hidden, because a browser may discard it without an event. */
  updateCrashFlag(event) {
    const isVisible = !document.hidden && event?.type !== "pagehide";
    writeTabValue(CRASH_FLAG, HAS_CRASHED || (this.#isRunning && isVisible));
  }

  #start() {
    if (this.#worker || navigator.connection?.saveData || HAS_CRASHED) return;
    try {
      this.#worker = new Worker(new URL("worker.js", import.meta.url), { type: "module" });
    } catch (error) {
      return this.#stop(error);
    }
    this.#setStatus({ isRunning: true, isReady: false });
    this.#worker.onerror = (event) => {
      event.preventDefault();
      this.#stop(event.message);
    };
    this.#worker.onmessage = ({ data }) => {
      if (data.error) this.#stop(data.error);
      else if (data.ready) this.#handleReady(data.runtimeUrl);
      else this.#resolvers.get(data.id)?.(data.superseded ? data : JSON.parse(data.reply));
    };
    this.#worker.postMessage({ baseUrl: BASE_URL, release: serverClient.release });
  }

  #handleReady(runtimeUrl) {
    this.#setStatus({ isRunning: true, isReady: true });
    try {
      localStorage.setItem(RUNTIME_URL_KEY, runtimeUrl);
    } catch {
      // Without storage, the next visit waits for an action.
    }
  }

  /** Fall back to the server, with no error shown to the user. */
  #stop(reason) {
    console.info("The server renders the frames:", reason);
    this.#worker?.terminate();
    for (const resolve of this.#resolvers.values()) resolve({ server_required: true });
    this.#setStatus({ isRunning: false, isReady: false });
  }

  #setStatus({ isRunning, isReady }) {
    this.#isRunning = isRunning;
    this.isReady = isReady;
    this.updateCrashFlag();
    this.dispatchEvent(new Event("change"));
  }
}

export const workerClient = new WorkerClient();

for (const type of ["pagehide", "pageshow", "visibilitychange"]) {
  addEventListener(type, (event) => workerClient.updateCrashFlag(event));
}

/** Look for the runtime's largest file in the HTTP cache. A miss, or blocked storage, may throw. */
async function isRuntimeCached() {
  const runtimeUrl = localStorage.getItem(RUNTIME_URL_KEY);
  if (!runtimeUrl) return false;
  const response = await fetch(`${runtimeUrl}pyodide.asm.wasm`, { cache: "only-if-cached", mode: "same-origin" });
  response.body?.cancel();
  return response.ok;
}

/** The round trip is measured too, because a loopback address may be a tunnel to a distant server. */
async function isServerOnLoopback() {
  if (!/^(127\.[\d.]+|\[::1\]|(.+\.)?localhost)$/.test(location.hostname)) return false;
  for (let attempt = 0; attempt < 5; attempt++) {
    const start = performance.now();
    await fetch(`${BASE_URL}_stcore/health`, { cache: "no-store" }).catch(() => {});
    if (performance.now() - start < MAX_LOOPBACK_ROUND_TRIP_MS) return true;
  }
  return false;
}
