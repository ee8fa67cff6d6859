// Uploads a table, keeps it from expiring on the server, and fetches files generated from it.

import { parseAction } from "./controls.js";
import { postToServer } from "./server_client.js";
import { readTabValue } from "./tab_storage.js";

const FILE_INPUT = ".be-component input[type=file]";
const UPLOADING_MESSAGE = "Sending the file…";
const DOWNLOADING_MESSAGE = "Preparing the download…";
const RETRY_MS = 1000;
const KEEP_ALIVE_INTERVAL_MS = 60_000;

let currentController = null;
const activeUploads = {}; // an AbortController, by the field that holds the file's token
let activeDownload = null; // its promise
const expiredTokens = new Set();

/** Return the tokens of the table and of its test file, where they exist. */
export function readUploadTokens(page) {
  const { upload_token, test_file_token } = readTabValue(page) ?? {};
  return [upload_token, test_file_token].filter(Boolean);
}

export function listenToFileInputs(controller, signal) {
  currentController = controller;
  document.addEventListener("change", ({ target }) => target.matches(FILE_INPUT) && uploadFile(controller, target), { signal });
}

/** Upload the input's file, then dispatch its action with the `token` or the `rejection`. */
async function uploadFile(controller, input) {
  const [file] = input.files;
  if (!file) return;
  const action = parseAction(input);
  input.value = ""; // so that choosing the same file again fires `change`
  const { is_test_file } = action;
  const tokenField = is_test_file ? "test_file_token" : "upload_token";
  activeUploads[tokenField]?.abort();
  const { signal } = (activeUploads[tokenField] = new AbortController());
  const header = JSON.stringify({ size: file.size, replaces: readTabValue("penguins")?.[tokenField] ?? "", is_test_file });
  controller.status.textContent = UPLOADING_MESSAGE;
  let reply;
  try {
    // A browser reads no response until it has sent the whole body, so check the size first.
    reply = await (await postToServer("stage/table/room", header, signal)).json();
    if (!reply.rejection) {
      const response = await postToServer("stage/table", new Blob([header, "\n", file]), signal);
      // The app has accepted this size, so a 413 comes from a proxy.
      reply = response.status === 413 ? { rejection: "proxy" } : await response.json();
    }
  } catch {
    reply = { rejection: "lost" };
  }
  if (signal.aborted) return;
  controller.clearStatus(UPLOADING_MESSAGE);
  controller.dispatchAction({ ...action, ...reply, name: file.name.slice(-200) });
}

/** Wait for a download that still needs the table. If the request fails, the table expires later. */
export async function removeUpload(token) {
  await activeDownload?.catch(() => {});
  await postToServer("stage/table/remove", JSON.stringify({ token })).catch(() => {});
}

/** While the worker renders, the server gets no other request that would postpone the expiry. */
function keepUploadsAlive() {
  readUploadTokens("penguins").filter((token) => !expiredTokens.has(token)).forEach(postponeExpiry);
}

async function postponeExpiry(token) {
  const response = await postToServer("stage/table/keep", JSON.stringify({ token })).catch(() => null);
  if (response?.status !== 410 || !currentController) return;
  expiredTokens.add(token);
  currentController.staticContentHash = ""; // forces a full render by the server, which reports the expiry
  currentController.queue.refresh();
}

setInterval(keepUploadsAlive, KEEP_ALIVE_INTERVAL_MS);
addEventListener("online", keepUploadsAlive);
document.addEventListener("visibilitychange", () => document.hidden || keepUploadsAlive());

export const fetchGeneratedFile = (route, body) => (activeDownload = fetchWithRetry(route, body));

/** Repeat on 202, while the model is being fitted, and on 503, while other uploads use the memory budget. */
async function fetchWithRetry(route, body) {
  const controller = currentController;
  let message = (controller.status.textContent = DOWNLOADING_MESSAGE);
  let byteCount = 0;
  const progressReporter = new TransformStream({
    transform(chunk, stream) {
      byteCount += chunk.length;
      controller.status.textContent = message = `${DOWNLOADING_MESSAGE} ${(byteCount / 1e6).toFixed(1)} MB`;
      stream.enqueue(chunk);
    },
  });
  try {
    let response;
    while ([202, 503].includes((response = await postToServer(route, body)).status)) {
      if (response.status === 503) await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
    }
    if (response.status === 410) keepUploadsAlive();
    if (!response.ok) throw new Error(`${route} answered ${response.status}.`);
    return await new Response(response.body.pipeThrough(progressReporter), { headers: response.headers }).blob();
  } finally {
    controller.clearStatus(message);
  }
}
