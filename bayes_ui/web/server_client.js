// Sends requests to the server. They use no custom HTTP header, because proxies may drop those.

// This script is served from stage/web/<hash>/ under the app's base URL.
export const BASE_URL = new URL("../../../", import.meta.url).href;
const CLIENT_ID = String(Math.random());
const REQUEST_TIMEOUT_MS = 30_000;

/** POST a Blob or a JSON string. */
export function postToServer(route, body, signal) {
  const contentType = body instanceof Blob ? "application/octet-stream" : "application/json";
  return fetch(BASE_URL + route, { method: "POST", headers: { "content-type": contentType }, body, signal });
}

export const serverClient = {
  release: "", // the hash of the release that this page was loaded from
  inFlightCount: 0,
  throttleMs: 0, // the minimum interval between drag previews that the server last asked for

  /** Return a `RenderReply`, `{progress}`, `{is_cancelled}` or `{error}`. Throw if the server cannot be reached. */
  async render(request) {
    this.inFlightCount += 1;
    try {
      const body = JSON.stringify({ ...request, client_id: CLIENT_ID });
      const response = await postToServer("stage/frame", body, AbortSignal.timeout(REQUEST_TIMEOUT_MS));
      if (response.status === 413) return { error: "The request is too large." };
      const reply = await response.json(); // throws on a proxy's error page, so the actions are sent again
      this.throttleMs = reply.throttle_ms ?? 0;
      // Reload for a new release, but only after this reply's state has been written to the URL.
      if (reply.release && reply.release !== this.release) setTimeout(() => location.reload());
      return { ...reply, isForbidden: response.status === 403 };
    } finally {
      this.inFlightCount -= 1;
    }
  },
};
