// Starts a page: in the first paint if the HTML has one, and otherwise in Streamlit's component.

import { ActionQueue } from "./action_queue.js";
import { firstPaint } from "./first_paint.js";
import { PageController } from "./page_controller.js";
import { serverClient } from "./server_client.js";
import { getHistoryDirection, isSameQuery, isSameState, readHistoryEntry, writeHistoryEntry } from "./url_state.js";
import { workerClient } from "./worker_client.js";

// A page's queue outlives its controller, so that a visit to the other page loses nothing.
const queues = new Map();
let controller = null;

if (firstPaint) startPage(firstPaint.activate(), firstPaint.data);

/** The entry point of both Streamlit components. Each has its markup in a <template>. */
export function mountComponent({ parentElement, data }) {
  const container = parentElement.querySelector(".be-mount");
  if (!container.dataset.mounted) {
    container.dataset.mounted = "true";
    if (!firstPaint?.moveInto(container, data)) {
      container.append(parentElement.querySelector("template").content.cloneNode(true));
      if (data.is_sidebar) controller?.fillSidebarSlots();
      else startPage(container.firstElementChild, data);
    }
  }
  if (data.is_sidebar) return undefined;
  const mountedController = controller;
  return () => {
    mountedController.close();
    if (controller === mountedController) controller = null;
  };
}

/** `reply`, if given, was rendered from the URL alone. */
function startPage(root, { page, release, reply }) {
  serverClient.release ||= release;
  if (!queues.size) workerClient.startIfCached();
  controller?.close();
  const { state, timestamp } = readHistoryEntry();
  // Streamlit's navigation opens a page without a query. That must not reset its scene.
  const isReturnVisit = queues.has(page) && !state.url_query && !timestamp;
  if (!queues.has(page)) queues.set(page, new ActionQueue(page, state));
  const queue = queues.get(page);
  if (!isReturnVisit && !isSameState(queue.state, state)) queue.reset(state);
  writeHistoryEntry(queue.state, false);

  controller = new PageController(root, queue);
  if (reply && !state.private_state && !state.use_uploaded_table) {
    queue.serializedModel = reply.render_result.serialized_model;
    controller.showReply(reply, { requested_parts: [] });
  } else {
    queue.refresh();
  }
}

addEventListener("popstate", () => {
  if (!controller?.isCurrentPage) {
    // Back or Forward has reached the other page, which Streamlit ignores until its first script run.
    if (firstPaint && !firstPaint.hasStreamlitMounted) location.reload();
    return;
  }
  const { queue } = controller;
  const entry = readHistoryEntry();
  if (getHistoryDirection(entry) < 0 && queue.pendingActions.length) {
    // Back undoes the last action, which is still pending and so has no history entry yet.
    queue.reset(queue.state, queue.pendingActions.slice(0, -1));
    history.forward();
    return;
  }
  // An anchor link, such as "Skip to main content", adds an entry without a timestamp.
  const hasChanged = entry.timestamp ? getHistoryDirection(entry) : !isSameQuery(entry.state.url_query, queue.state.url_query);
  if (hasChanged) queue.reset(entry.state);
  writeHistoryEntry(queue.state, false);
  queue.refresh();
});
