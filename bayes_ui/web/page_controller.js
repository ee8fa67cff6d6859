// Shows Python's render results in the DOM, and passes the user's input to the action queue.

import { listenToControls, syncInputValues } from "./controls.js";
import { patchElement } from "./dom_patch.js";
import { saveFile } from "./download.js";
import { PlotInputHandler } from "./plot_input.js";
import { listenToShortcuts } from "./shortcuts.js";
import { SurfaceView } from "./surface_view.js";
import { listenToFileInputs } from "./upload.js";
import { writeHistoryEntry } from "./url_state.js";
import { workerClient } from "./worker_client.js";

const GESTURE_IDLE_MS = 300;
const WAITING_TIMEOUT_MS = 1000;
const ERROR_MS_PER_CHARACTER = 80;
const WAITING_MESSAGE = "Waiting for the server…";
const ERROR_MESSAGE = "That change could not be made. The scene is as it was.";

export class PageController {
  staticContentHash = "";
  #pathname = location.pathname;
  #slots = {}; // the markup on screen, by slot name
  #listeners = new AbortController();
  #idleTimer = 0;
  #waitingTimer = 0;
  #waitingMessage = WAITING_MESSAGE;
  #onQueueEmpty = null;

  constructor(root, queue) {
    Object.assign(this, { root, queue });
    queue.controller = this;
    this.status = root.querySelector(".be-status");
    this.plotInput = new PlotInputHandler(root.querySelector(".be-plot-area"), this);
    const surfaceElement = root.querySelector("[data-testid=surface]");
    this.surface = surfaceElement && new SurfaceView(surfaceElement, () => queue.refresh(), () => queue.previewAction);
    const { signal } = this.#listeners;
    listenToControls(this, signal);
    listenToShortcuts(this, signal);
    listenToFileInputs(this, signal);

    const showRenderer = () => (root.dataset.frames = workerClient.isReady ? "browser" : "server");
    const handleWorkerChange = () => {
      showRenderer();
      if (queue.isAwaitingReply) queue.refresh();
    };
    workerClient.addEventListener("change", handleWorkerChange, { signal });
    showRenderer();
  }

  /** False between Streamlit's change of the URL and its unmounting of this page. */
  get isCurrentPage() {
    return location.pathname === this.#pathname;
  }

  /** Start or update a gesture. */
  previewAction(action) {
    workerClient.startIfUseful();
    if (!this.queue.previewAction) this.surface?.startCooldown();
    this.queue.setPreview(action);
  }

  finishGesture() {
    clearTimeout(this.#idleTimer);
    this.queue.commitPreview();
  }

  /** For keys and wheels, which have no release event. A burst becomes one history entry. */
  finishGestureWhenIdle() {
    clearTimeout(this.#idleTimer);
    this.#idleTimer = setTimeout(() => this.finishGesture(), GESTURE_IDLE_MS);
  }

  /** This finishes the gesture in progress first, unless its pointer is still down. */
  dispatchAction(action) {
    workerClient.startIfUseful();
    if (!this.plotInput.activePointer) this.finishGesture();
    this.queue.enqueue(action);
  }

  runWhenQueueIsEmpty(callback) {
    if (this.queue.pendingActions.length) this.#onQueueEmpty = callback;
    else callback();
  }

  /** The expensive parts to render with a change. The worker renders them in a follow-up instead. */
  getRequestedParts() {
    if (this.queue.previewAction) return this.surface?.tryReserveRedraw() ? ["surface"] : [];
    return workerClient.isReady ? [] : this.#getVisibleParts();
  }

  #getVisibleParts() {
    return this.surface?.isVisible ? ["surface", "details"] : ["details"];
  }

  applyActionResult(historyState, { file, dialog }) {
    if (this.isCurrentPage) writeHistoryEntry(historyState, !file && !dialog);
    if (file) saveFile(file, this.root, this.surface).catch(() => this.showError());
    if (dialog) this.#openDialog(dialog);
  }

  #openDialog(markup) {
    const dialog = this.root.querySelector("dialog");
    dialog.innerHTML = markup;
    dialog.querySelector("img")?.addEventListener("error", ({ target }) => {
      dialog.querySelector("[data-image-fallback]").hidden = false;
      target.remove();
    });
    if (!dialog.open) dialog.showModal();
  }

  showReply({ render_result: result, url_query }, { requested_parts, max_step_count = 0, preview_action }) {
    const { queue, root } = this;
    this.staticContentHash = result.static_content_hash;
    for (const [name, markup] of Object.entries(result.slots)) {
      if (markup !== this.#slots[name]) fillSlot(name, markup);
      this.#slots[name] = markup;
    }
    const modes = result.modes.join(" ");
    if (modes !== document.body.dataset.modes) document.body.dataset.modes = modes;
    const draggedNames = queue.unconfirmedActions.map((action) => action.handle);
    this.plotInput.showHandles(result.handles, draggedNames);
    this.plotInput.pointSelector.showPoints(result.point_groups, draggedNames);
    syncInputValues(queue.unconfirmedActions);
    if (result.surface) this.surface.show(result.surface);
    root.classList.toggle("be-details-stale", !requested_parts.includes("details"));
    root.classList.toggle("be-incomplete", result.is_incomplete);
    root.classList.toggle("be-rendered", true);
    root.dataset.query = url_query;
    if (preview_action || queue.unconfirmedActions.length) return;

    const visibleParts = this.#getVisibleParts();
    if (visibleParts.some((part) => !requested_parts.includes(part))) queue.requestFollowUp(visibleParts, 0);
    else if (result.is_incomplete) queue.requestFollowUp(requested_parts, max_step_count + 1);
    this.#onQueueEmpty?.();
    this.#onQueueEmpty = null;
  }

  /** Streamlit may mount the sidebar component after the reply that fills its slots. */
  fillSidebarSlots() {
    for (const { dataset } of document.querySelectorAll(".be-sidebar-component [data-slot]")) {
      if (dataset.slot in this.#slots) fillSlot(dataset.slot, this.#slots[dataset.slot]);
    }
  }

  /** Show a status message once `WAITING_TIMEOUT_MS` has passed without an awaited reply. */
  updateWaitingStatus({ hasReply = false } = {}) {
    if (hasReply) {
      clearTimeout(this.#waitingTimer);
      this.#waitingTimer = 0;
      this.clearStatus(this.#waitingMessage);
      this.#waitingMessage = WAITING_MESSAGE;
    }
    if (this.#waitingTimer || !this.queue.isAwaitingReply) return;
    this.#waitingTimer = setTimeout(() => {
      this.#waitingTimer = 0;
      if (this.queue.isAwaitingReply) this.status.textContent = this.#waitingMessage;
    }, WAITING_TIMEOUT_MS);
  }

  showProgress({ step, fraction }) {
    this.#waitingMessage = `Computing step ${step}: ${Math.floor(100 * fraction)} %`;
    this.status.textContent = this.#waitingMessage;
  }

  showError(message = ERROR_MESSAGE) {
    this.status.textContent = message;
    setTimeout(() => this.clearStatus(message), ERROR_MS_PER_CHARACTER * message.length);
  }

  /** Clear the status line, unless another message has replaced `message`. */
  clearStatus(message) {
    if (this.status.textContent === message) this.status.textContent = "";
  }

  close() {
    if (this.#listeners.signal.aborted) return;
    this.#listeners.abort();
    this.finishGesture();
    this.queue.controller = null;
    this.surface?.close();
    delete document.body.dataset.modes;
  }
}

function fillSlot(name, markup) {
  const element = document.querySelector(`.be-component [data-slot="${name}"]`);
  if (!element) return;
  const hadFocus = element.contains(document.activeElement);
  patchElement(element, markup);
  // If the focused button is gone, as after Remove, move the focus to the slot's last button.
  if (hadFocus && document.activeElement === document.body) [...element.querySelectorAll("button")].at(-1)?.focus();
}
