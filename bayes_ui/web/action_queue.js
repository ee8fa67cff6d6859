// The only writer of a page's state. Every edit is an action in this queue.
//
// Each request carries the last acknowledged state and all pending actions. So a request can be
// lost, repeated or superseded, and each action still applies exactly once, in order.

import { serverClient } from "./server_client.js";
import { readTabValue, writeTabValue } from "./tab_storage.js";
import { readUploadTokens, removeUpload } from "./upload.js";
import { workerClient } from "./worker_client.js";

// Enough drag previews to fill a round trip to the server, and too few to build a backlog.
const MAX_PREVIEWS_IN_FLIGHT = 3;
const MAX_REQUESTS_IN_FLIGHT = 5;
// These two match framework/protocol.py.
const MAX_ACTION_COUNT = 50;
const MAX_STEP_COUNT = 99;
const RETRY_MS = 1000;
const THROTTLED_RETRY_MS = 50;

export class ActionQueue {
  pendingActions = []; // not yet acknowledged by a reply
  previewAction = null; // the gesture in progress, which is rendered but not stored
  controller = null;
  serializedModel = "";
  #isDirty = false; // something has changed since the last request
  #followUp = null; // the request fields that complete the result on screen
  #lastSentId = 0;
  #lastShownId = 0;
  #lastServerRequestTime = 0;
  #flushTimer = 0;

  /** `state` is the part of the `ClientState` that a history entry holds. */
  constructor(page, state) {
    this.page = page;
    this.state = state;
  }

  /** The actions that the result on screen may not include yet. */
  get unconfirmedActions() {
    return this.previewAction ? [...this.pendingActions, this.previewAction] : this.pendingActions;
  }

  get isAwaitingReply() {
    return this.#isDirty || this.#lastShownId < this.#lastSentId;
  }

  /** False if this page is unmounted and has no pending action. Mounting it again sends a new request. */
  get #needsReply() {
    return this.controller !== null || this.pendingActions.length > 0;
  }

  enqueue(action) {
    this.pendingActions.push({ ...action }); // a copy, because replies match actions by identity
    this.refresh();
  }

  /** Render `action` without storing it. Null cancels the preview. */
  setPreview(action) {
    this.previewAction = action;
    this.refresh();
  }

  commitPreview() {
    const action = this.previewAction;
    this.previewAction = null;
    if (action) this.enqueue({ ...action, speed: undefined });
  }

  /** Replace the state after Back or a link, and ignore the replies to earlier requests. */
  reset(state, keptActions = []) {
    // An upload's action is always kept, because it holds the only copy of the token.
    this.pendingActions = this.pendingActions.filter((action) => action.token || keptActions.includes(action));
    this.state = state;
    this.previewAction = null;
    this.#lastShownId = this.#lastSentId;
  }

  refresh() {
    this.#isDirty = true;
    this.#flush();
  }

  /** Request the expensive parts of the result on screen, unless a change comes first. */
  requestFollowUp(requestedParts, stepCount) {
    // The worker takes one step per request, so that a drag can interrupt it. The server takes all.
    const maxStepCount = workerClient.isReady ? Math.min(stepCount, MAX_STEP_COUNT) : stepCount && MAX_STEP_COUNT;
    this.#followUp = { requested_parts: requestedParts, max_step_count: maxStepCount };
    this.#flush();
  }

  #flush() {
    this.controller?.updateWaitingStatus();
    if (!this.#isDirty && (!this.#followUp || this.unconfirmedActions.length || this.isAwaitingReply)) return;
    if (!workerClient.isReady && this.#shouldThrottle()) return;

    const actions = this.pendingActions.slice(0, MAX_ACTION_COUNT);
    const request = {
      page: this.page,
      ...this.state,
      ...readTabValue(this.page),
      actions,
      preview_action: actions.length === this.pendingActions.length ? this.previewAction : null,
      page_url: location.origin + location.pathname,
      static_content_hash: this.controller?.staticContentHash,
      ...(this.#isDirty ? { requested_parts: this.controller?.getRequestedParts() ?? [] } : this.#followUp),
    };
    this.#isDirty = false;
    this.#followUp = null;
    this.#send(request, ++this.#lastSentId);
    this.controller?.updateWaitingStatus();
  }

  /** Throttle a drag by the server's `throttle_ms`, and by the number of requests in flight. */
  #shouldThrottle() {
    const delayMs = this.previewAction ? this.#lastServerRequestTime + serverClient.throttleMs - performance.now() : 0;
    if (delayMs > 0) this.#scheduleFlush(delayMs);
    const limit = this.previewAction ? MAX_PREVIEWS_IN_FLIGHT : MAX_REQUESTS_IN_FLIGHT;
    return delayMs > 0 || serverClient.inFlightCount >= limit;
  }

  #scheduleFlush(delayMs) {
    clearTimeout(this.#flushTimer);
    this.#flushTimer = setTimeout(() => this.#flush(), delayMs);
  }

  async #send(request, id) {
    const usesWorker = workerClient.isReady;
    let reply = usesWorker ? await workerClient.render({ ...request, serialized_model: this.serializedModel }) : null;
    if (reply?.superseded) return;
    if (!reply || reply.server_required) {
      if (usesWorker && this.#shouldThrottle()) return this.#scheduleRetry(id, THROTTLED_RETRY_MS);
      const start = (this.#lastServerRequestTime = performance.now());
      reply = await this.#pollServer(request, id);
      if (reply && request.preview_action) workerClient.recordServerRenderTime(performance.now() - start);
    }
    if (!reply) return this.#scheduleRetry(id, RETRY_MS);
    if (reply.progress || reply.is_cancelled) {
      if (this.#needsReply) this.#scheduleRetry(id, 0);
      return;
    }
    if (id <= this.#lastShownId) return this.#flush();
    this.#lastShownId = id;
    this.controller?.updateWaitingStatus({ hasReply: true });
    if (reply.render_result) this.#handleReply(request, reply);
    else this.#handleError(request, reply);
  }

  /** Repeat a long request until it completes, is replaced or is no longer needed. See host/jobs.py. */
  async #pollServer(request, id) {
    while (true) {
      const reply = await serverClient.render(request).catch(() => null);
      const isLatest = id === this.#lastSentId && id > this.#lastShownId && !this.#isDirty;
      if (!reply?.progress || !isLatest || !this.#needsReply) return reply;
      this.controller?.showProgress(reply.progress);
    }
  }

  #scheduleRetry(id, delayMs) {
    this.#isDirty ||= id === this.#lastSentId && id > this.#lastShownId;
    this.#scheduleFlush(delayMs);
  }

  #handleReply(request, reply) {
    reply.action_results.forEach((result, index) => {
      if (this.pendingActions[0] !== request.actions[index]) return; // an earlier reply acknowledged it
      this.pendingActions.shift();
      const { tab_state, upload_token, test_file_token, ...historyState } = result.state;
      const previousTokens = readUploadTokens(this.page);
      this.state = historyState;
      writeTabValue(this.page, { tab_state, upload_token, test_file_token });
      this.controller?.applyActionResult(historyState, result);
      previousTokens.filter((token) => token !== upload_token && token !== test_file_token).forEach(removeUpload);
    });
    this.serializedModel = reply.render_result.serialized_model || this.serializedModel;
    this.#isDirty ||= this.pendingActions.length > 0 && this.#lastShownId === this.#lastSentId;
    this.#flush(); // first, so that Python renders the next result while the DOM is patched
    this.controller?.showReply(reply, request);
  }

  /** Drop the invalid action, or all of the request's if the reply names none, and keep the state. */
  #handleError({ actions }, { error, action_index, isForbidden }) {
    console.warn(error);
    const invalidActions = Number.isInteger(action_index) ? [actions[action_index]] : actions;
    this.pendingActions = this.pendingActions.filter((action) => !invalidActions.includes(action));
    this.#isDirty ||= invalidActions.length > 0;
    this.controller?.showError(isForbidden ? error : undefined);
    this.#flush();
  }
}
