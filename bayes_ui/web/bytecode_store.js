// Stores the worker's bytecode in IndexedDB, which works on plain HTTP, unlike Cache Storage.
// There is at most one entry, and its key is the URL of the runtime that compiled it.

const STORE_NAME = "bytecode";
const TIMEOUT_MS = 2000;

export const readBytecode = (runtimeUrl) => runTransaction("readonly", (store) => store.get(runtimeUrl));
export const clearBytecode = () => runTransaction("readwrite", (store) => store.clear());

export function writeBytecode(runtimeUrl, bytecode) {
  return runTransaction("readwrite", (store) => {
    store.clear();
    return store.put(bytecode, runtimeUrl);
  });
}

/** Return the request's result, or undefined if storage is blocked, full or unresponsive. */
function runTransaction(mode, createRequest) {
  return new Promise((resolve, reject) => {
    setTimeout(reject, TIMEOUT_MS);
    const openRequest = indexedDB.open("bayes-explorer");
    openRequest.onerror = reject;
    openRequest.onupgradeneeded = () => openRequest.result.createObjectStore(STORE_NAME);
    openRequest.onsuccess = () => {
      const transaction = openRequest.result.transaction(STORE_NAME, mode);
      const request = createRequest(transaction.objectStore(STORE_NAME));
      transaction.oncomplete = () => resolve(request.result);
      transaction.onabort = reject;
      openRequest.result.close(); // after the transaction
    };
  }).catch(() => undefined);
}
