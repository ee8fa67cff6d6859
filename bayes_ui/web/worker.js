// Runs bayes_ui/worker.py under Pyodide. Every file comes from the app's own server.
//
//   page → worker                 worker → page
//   {baseUrl, release}, once      {ready: true, runtimeUrl} or {error}
//   {id, request}, when ready     {id, reply}, {id, superseded: true} or {id, error}

import { clearBytecode, readBytecode, writeBytecode } from "./bytecode_store.js";

const MANIFEST_TIMEOUT_MS = 10 * 60_000; // the server may still be downloading the runtime
const APP_PATH = "/app.zip";
const BYTECODE_PATH = "/bytecode"; // as in worker_site/sitecustomize.py
const PYTHON_ENVIRONMENT = {
  PYTHONPATH: `${APP_PATH}:${APP_PATH}/bayes_ui/worker_site`,
  PYTHONOPTIMIZE: "2", // the runtime has no docstrings, which numpy otherwise asserts
};

let handleRequest; // `bayes_ui.worker.handle_request`
let latestMessage = null;

self.onmessage = ({ data }) => (data.request ? enqueueRequest(data) : startRuntime(data));
// Pyodide leaves some failed downloads unhandled. Each also fails `startRuntime`, which reports it.
self.onunhandledrejection = (event) => event.preventDefault();

async function startRuntime({ baseUrl, release }) {
  try {
    if (!self.WebAssembly) throw new Error("This browser has WebAssembly turned off.");
    const manifest = await waitForManifest(baseUrl);
    if (manifest.release !== release) throw new Error("The server has another release of the app.");
    const runtimeUrl = new URL(manifest.runtime, baseUrl).href;
    handleRequest = await loadRequestHandler(runtimeUrl, new URL(manifest.app, baseUrl));
    self.postMessage({ ready: true, runtimeUrl });
  } catch (error) {
    await clearBytecode(); // in case it is the cause
    self.postMessage({ error: formatError(error) });
  }
}

/** A request includes all actions of earlier ones, so only the latest needs a reply. */
function enqueueRequest(message) {
  if (latestMessage) self.postMessage({ id: latestMessage.id, superseded: true });
  else setTimeout(handleLatestRequest);
  latestMessage = message;
}

function handleLatestRequest() {
  const { id, request } = latestMessage;
  latestMessage = null;
  try {
    self.postMessage({ id, reply: handleRequest(request) });
  } catch (error) {
    self.postMessage({ id, error: formatError(error) });
  }
}

async function loadRequestHandler(runtimeUrl, appUrl) {
  const { pyodide, numpyPromise } = await loadInterpreter(runtimeUrl, appUrl);
  const bytecodeCache = pyodide.pyimport("sitecustomize").bytecode_cache;
  bytecodeCache.precompile_archive(APP_PATH); // while numpy downloads
  // `loadPackage` would compile all of numpy's extensions. Unpacked, each is compiled on import.
  const extractDir = pyodide.runPython("import site; site.getsitepackages()[0]");
  pyodide.unpackArchive(await (await numpyPromise).arrayBuffer(), "zip", { extractDir });
  const module = pyodide.pyimport("bayes_ui.worker");
  module.warm_up();
  const bytecode = bytecodeCache.serialize_changes();
  if (bytecode) writeBytecode(runtimeUrl, bytecode.toJs());
  bytecode?.destroy();
  pyodide.FS.unlink(BYTECODE_PATH);
  return module.handle_request;
}

async function waitForManifest(baseUrl) {
  const deadline = Date.now() + MANIFEST_TIMEOUT_MS;
  for (let delayMs = 100; Date.now() < deadline; delayMs = Math.min(2 * delayMs, 5000)) {
    const manifest = await (await fetchOrThrow(new URL("stage/runtime/manifest.json", baseUrl))).json();
    if (manifest.state === "ready") return manifest;
    if (manifest.state !== "preparing") break;
    await new Promise((resolve) => setTimeout(resolve, delayMs));
  }
  throw new Error("The server has no runtime.");
}

/**
 * The downloads are staged. A browser has six connections to a host, and a drag needs three of them.
 * numpy comes last, so that Python starts while it downloads.
 */
async function loadInterpreter(indexURL, appUrl) {
  const [{ loadPyodide }, appArchive, bytecode] = await Promise.all([
    import(`${indexURL}pyodide.mjs`),
    fetchOrThrow(appUrl).then((response) => response.arrayBuffer()),
    readBytecode(indexURL),
  ]);
  const [{ default: createPyodideModule }, lockFileContents] = await Promise.all([
    import(`${indexURL}pyodide.asm.mjs`),
    fetchOrThrow(`${indexURL}pyodide-lock.json`).then((response) => response.text()),
  ]);
  let numpyPromise;
  // Pyodide calls this when its WebAssembly has arrived, and awaits it before it starts Python.
  const fsInit = async (fileSystem) => {
    fileSystem.writeFile(APP_PATH, new Uint8Array(appArchive));
    fileSystem.writeFile(BYTECODE_PATH, bytecode ?? "");
    const responsePromise = fetchOrThrow(`${indexURL}numpy.zip`);
    numpyPromise = responsePromise.then((response) => response.blob()); // which fills while this thread is busy
    await responsePromise;
  };
  const options = { indexURL, createPyodideModule, lockFileContents, fsInit, env: PYTHON_ENVIRONMENT };
  const pyodide = await Promise.race([rejectOnInstantiationError(), loadPyodide(options)]);
  return { pyodide, numpyPromise };
}

/** If its WebAssembly fails to download or compile, `loadPyodide` only logs that, and never settles. */
function rejectOnInstantiationError() {
  const instantiateStreaming = WebAssembly.instantiateStreaming;
  return new Promise((_, reject) => {
    WebAssembly.instantiateStreaming = (...parameters) => {
      const result = instantiateStreaming(...parameters);
      result.catch(reject);
      return result;
    };
  });
}

async function fetchOrThrow(url) {
  const response = await fetch(url);
  if (!response.ok) throw new Error(`${url} answered ${response.status}.`);
  return response;
}

function formatError(error) {
  return error?.message || String(error);
}
