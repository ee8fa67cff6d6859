// The scripts' assumptions about Streamlit beyond its public API. docs/architecture.md lists them.

export const EMBED_PARAMETER = /^embed(_options)?=/i;

/** Community Cloud runs the app in a frame, and copies this message's query to its own address bar. */
export function notifyParentFrame(queryParams) {
  if (parent !== window) parent.postMessage({ stCommVersion: 1, type: "SET_QUERY_PARAM", queryParams }, "*");
}

/** Open another page without a reload. Streamlit switches pages on `popstate`. */
export function navigateTo(url) {
  history.pushState({}, "", url);
  dispatchEvent(new PopStateEvent("popstate"));
}

export function restoreScrollPositions(mainTop, sidebarTop) {
  document.querySelector("[data-testid=stMain]")?.scrollTo({ top: mainTop });
  document.querySelector("[data-testid=stSidebarContent]")?.scrollTo({ top: sidebarTop });
}
