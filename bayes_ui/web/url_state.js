// Stores a page's `url_query` in the address bar, and its private fields in the history entry.

import { EMBED_PARAMETER, notifyParentFrame } from "./streamlit.js";

const RETRY_MS = 1000;
const DEFAULT_PRIVATE_FIELDS = { private_state: "", use_uploaded_table: false };

let lastTimestamp = 0;
let retryTimer = 0;

const getQueryParts = () => location.search.slice(1).split("&").filter(Boolean);

export const isSameQuery = (a, b) => String(new URLSearchParams(a)) === String(new URLSearchParams(b));

export const isSameState = (a, b) =>
  isSameQuery(a.url_query, b.url_query) && Object.keys(DEFAULT_PRIVATE_FIELDS).every((name) => a[name] === b[name]);

/** `timestamp` orders the entries that this app has written, and is undefined for any other. */
export function readHistoryEntry() {
  const url_query = getQueryParts().filter((part) => !EMBED_PARAMETER.test(part)).join("&");
  const state = { ...DEFAULT_PRIVATE_FIELDS, ...history.state?.bayesFields, url_query };
  return { state, timestamp: history.state?.bayesTimestamp };
}

/** Return −1 if `entry` precedes the last one written (Back), 1 if it follows it, and otherwise 0. */
export const getHistoryDirection = (entry) => Math.sign((entry.timestamp ?? Infinity) - lastTimestamp);

/** If `isUndoable` and the query has changed, add a history entry. Otherwise replace the current one. */
export function writeHistoryEntry(state, isUndoable) {
  clearTimeout(retryTimer);
  const { url_query, ...bayesFields } = state;
  const current = readHistoryEntry();
  const hasNewQuery = !isSameQuery(url_query, current.state.url_query);
  const method = hasNewQuery && isUndoable ? "pushState" : "replaceState";
  const timestamp = (method === "replaceState" && current.timestamp) || Math.max(Date.now(), lastTimestamp + 1);
  const { pathname } = location;
  const search = buildSearchString(url_query);
  try {
    history[method]({ bayesFields, bayesTimestamp: timestamp }, "", hasNewQuery ? pathname + search : null);
  } catch (error) {
    console.warn(error);
  }
  if (hasNewQuery) notifyParentFrame(search);
  // Past their rate limits on history writes, WebKit throws and Chromium ignores the call.
  const written = readHistoryEntry();
  if (written.timestamp === timestamp && isSameState(written.state, state)) lastTimestamp = timestamp;
  else retryTimer = setTimeout(() => location.pathname === pathname && writeHistoryEntry(state, isUndoable), RETRY_MS);
}

addEventListener("popstate", () => clearTimeout(retryTimer));

/** Return "?" and `urlQuery`, followed by the current URL's embed parameters. */
export function buildSearchString(urlQuery) {
  const query = [urlQuery, ...getQueryParts().filter((part) => EMBED_PARAMETER.test(part))].filter(Boolean).join("&");
  return query && `?${query}`;
}
