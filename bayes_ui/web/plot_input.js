// Turns pointer, wheel and key events on the plot into actions, with distances in the SVG's pixels.

import { parseAction } from "./controls.js";
import { patchElement } from "./dom_patch.js";
import { PointSelector } from "./point_selector.js";

const ARROW_DIRECTIONS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const KEY_STEP_PIXELS = 11;
const DRAG_THRESHOLD_PIXELS = 2; // a shorter movement is a click
const FRAME_MS = 16;
// In CSS pixels. A press within POINT_RADIUS of a point selects it, unless it is within HANDLE_RADIUS of a handle.
const POINT_RADIUS = { mouse: 10, touch: 20 };
const HANDLE_RADIUS = { mouse: 12, touch: 14 };

const clamp = (value, low, high) => Math.min(Math.max(value, low), high);

function measureDistance(button, { clientX, clientY }) {
  const { x, y, width, height } = button.getBoundingClientRect();
  return Math.hypot(x + width / 2 - clientX, y + height / 2 - clientY);
}

export class PlotInputHandler {
  activePointer = null;
  #buttons = new Map(); // by handle name
  #keyboardGesture = null;

  constructor(element, controller) {
    this.element = element;
    this.controller = controller;
    [this.width, this.height] = element.dataset.size.split(" ").map(Number);
    this.actions = JSON.parse(element.dataset.gestures); // from framework/layout.py
    this.pointSelector = new PointSelector(element, (button, x, y) => this.#moveButton(button, x, y));
    element.addEventListener("pointerdown", (event) => this.#handlePointerDown(event));
    element.addEventListener("keydown", (event) => this.#handleKeyDown(event));
    element.addEventListener("wheel", (event) => this.#handleWheel(event), { passive: false });
    element.addEventListener("pointermove", (event) => {
      if (!this.activePointer) element.classList.toggle("be-over-point", Boolean(this.#findPoint(event)));
    });
    // The background lets a touch scroll the page. `pointerdown` precedes this event.
    element.addEventListener("touchstart", (event) => this.activePointer?.isOnPoint && event.preventDefault(), { passive: false });
    // WebKit selects the text around a drag, in spite of `user-select: none`.
    element.addEventListener("selectstart", (event) => event.preventDefault());
  }

  /** Show the rendered `handles`, but leave those in `draggedNames` at the pointer. */
  showHandles(handles, draggedNames) {
    for (const [name, button] of this.#buttons) {
      if (draggedNames.includes(name) || handles.some((handle) => handle.name === name)) continue;
      button.remove();
      this.#buttons.delete(name);
    }
    for (const handle of handles) {
      const button = this.#buttons.get(handle.name) ?? this.#createButton(handle.name);
      if (button.ariaLabel !== handle.label) button.ariaLabel = handle.label;
      if (button.dataset.hint !== handle.hint_side) button.dataset.hint = handle.hint_side;
      if (button.iconMarkup !== handle.icon) patchElement(button, (button.iconMarkup = handle.icon));
      if (!draggedNames.includes(handle.name)) this.#moveButton(button, handle.x, handle.y);
    }
  }

  #createButton(name) {
    const button = document.createElement("button");
    button.dataset.handle = name;
    this.#buttons.set(name, button);
    return this.element.appendChild(button);
  }

  #moveButton(button, x, y) {
    button.plotPosition = [x, y];
    button.style.left = `${clamp(x / this.width, 0, 1) * 100}%`;
    button.style.top = `${clamp(y / this.height, 0, 1) * 100}%`;
  }

  /** On a small screen the handles' hit areas overlap, and the topmost need not be the nearest. */
  #findNearestButton(event) {
    if (!event.target.closest("[data-handle]")) return null;
    return [...this.#buttons.values()].reduce((a, b) => (measureDistance(b, event) < measureDistance(a, event) ? b : a));
  }

  /** Return the sample point under the pointer, unless a handle covers it or is nearer. */
  #findPoint(event) {
    if (!this.pointSelector.hasPoints) return null;
    const pointerType = event.pointerType === "touch" ? "touch" : "mouse";
    const button = this.#findNearestButton(event);
    const handleDistance = button ? measureDistance(button, event) : Infinity;
    if (handleDistance < HANDLE_RADIUS[pointerType]) return null;
    const box = this.element.getBoundingClientRect();
    const scale = this.width / box.width;
    const maxDistance = Math.min(POINT_RADIUS[pointerType], handleDistance) * scale;
    return this.pointSelector.findNearest((event.clientX - box.left) * scale, (event.clientY - box.top) * scale, maxDistance);
  }

  /** Return a function of the total distance that drags `button`, or that pans if there is none. */
  #createDragCallback(button) {
    const { drag, pan } = this.actions;
    if (!button) return pan && ((dx, dy) => this.controller.previewAction({ ...pan, dx, dy }));
    const [x, y] = button.plotPosition;
    return (dx, dy, speed = KEY_STEP_PIXELS) => {
      this.#moveButton(button, x + dx, y + dy);
      document.body.classList.toggle("be-has-dragged", true);
      this.controller.previewAction({ ...drag, handle: button.dataset.handle, dx, dy, speed });
    };
  }

  #isPreviewing(action) {
    return Boolean(action) && this.controller.queue.previewAction?.type === action.type;
  }

  #handlePointerDown(downEvent) {
    const { controller } = this;
    // Track one pointer. A second `pointerdown` from the same one means that `pointerup` was lost.
    if (downEvent.button || (this.activePointer && this.activePointer.id !== downEvent.pointerId)) return;
    this.activePointer?.listeners.abort();
    this.activePointer = null;
    if (document.activeElement.matches("input")) document.activeElement.blur(); // dispatch typed text first
    controller.finishGesture();
    const point = this.#findPoint(downEvent);
    if (point) this.pointSelector.select(point);
    const onDrag = this.#createDragCallback(point ? this.pointSelector.button : this.#findNearestButton(downEvent));
    if (!onDrag) return;

    const scale = this.width / this.element.getBoundingClientRect().width;
    const listeners = new AbortController();
    this.activePointer = { id: downEvent.pointerId, listeners, isOnPoint: Boolean(point) };
    const listen = (type, listener) =>
      addEventListener(type, (event) => event.pointerId === downEvent.pointerId && listener(event), listeners);
    const endDrag = () => {
      listeners.abort();
      this.activePointer = null;
      controller.finishGesture();
      // After a touch, the focus would show the keyboard's instructions.
      if (point && downEvent.pointerType !== "touch") this.pointSelector.button.focus({ preventScroll: true });
    };
    // Pointer capture saves the browser a hit test on every move.
    if (downEvent.isTrusted) (downEvent.target.closest("button") ?? this.element).setPointerCapture(downEvent.pointerId);

    let lastEvent = downEvent;
    const handleMove = (event) => {
      const distance = Math.hypot(event.clientX - lastEvent.clientX, event.clientY - lastEvent.clientY);
      if (distance <= (lastEvent === downEvent ? DRAG_THRESHOLD_PIXELS : 0)) return;
      const frameCount = Math.max(event.timeStamp - lastEvent.timeStamp, 1) / FRAME_MS;
      lastEvent = event;
      const [dx, dy] = [event.clientX - downEvent.clientX, event.clientY - downEvent.clientY];
      onDrag(dx * scale, dy * scale, (distance * scale) / frameCount);
    };
    listen("pointermove", handleMove);
    // `pointermove` waits for the next animation frame. This event lets Python start before it.
    listen("pointerrawupdate", (event) => event.timeStamp - lastEvent.timeStamp > 0.8 * FRAME_MS && handleMove(event));
    listen("pointerup", () => {
      endDrag();
      // Pointer capture retargets `click`, so a clickable SVG element would never receive it.
      if (lastEvent === downEvent && downEvent.target.dataset.action) controller.dispatchAction(parseAction(downEvent.target));
    });
    listen("pointercancel", () => {
      // The browser cancels a touch on the background when it becomes a scroll.
      if (this.#isPreviewing(this.actions.pan)) controller.queue.setPreview(null);
      endDrag();
    });
  }

  #handleKeyDown(event) {
    if (this.activePointer || event.ctrlKey || event.metaKey || event.altKey) return;
    const { controller, actions } = this;
    const zoomAction = { "+": actions.zoom_in, "=": actions.zoom_in, "-": actions.zoom_out }[event.key];
    if (zoomAction) controller.dispatchAction(zoomAction);
    if (event.target === this.pointSelector.button) this.#handlePointKey(event);
    const direction = ARROW_DIRECTIONS[event.key];
    if (!direction) return;
    event.preventDefault();
    let gesture = this.#keyboardGesture;
    if (gesture?.target !== event.target || gesture.action !== controller.queue.previewAction) {
      controller.finishGesture();
      const onDrag = this.#createDragCallback(event.target.closest("[data-handle]"));
      gesture = this.#keyboardGesture = { target: event.target, onDrag, offset: [0, 0] };
    }
    // An arrow key moves the viewport, so the content pans the opposite way.
    const step = KEY_STEP_PIXELS * (event.shiftKey ? 4 : 1) * (event.target === this.element ? -2 : 1);
    gesture.offset = gesture.offset.map((offset, axis) => offset + step * direction[axis]);
    gesture.onDrag?.(...gesture.offset);
    gesture.action = controller.queue.previewAction;
    controller.finishGestureWhenIdle();
  }

  #handlePointKey(event) {
    const { controller, pointSelector } = this;
    const step = { " ": event.shiftKey ? -1 : 1, PageDown: 1, PageUp: -1 }[event.key];
    if (!step && event.key !== "Delete" && event.key !== "Backspace") return;
    event.preventDefault();
    controller.finishGesture();
    if (step) pointSelector.selectNext(step);
    else controller.dispatchAction({ ...this.actions.restore, name: pointSelector.button.dataset.handle });
  }

  /** A plain wheel scrolls the page. A trackpad pinch arrives as Ctrl and the wheel. */
  #handleWheel(event) {
    const { controller, actions } = this;
    if (!(event.ctrlKey || event.metaKey) || !actions.zoom) return;
    event.preventDefault();
    if (this.activePointer) return;
    if (!this.#isPreviewing(actions.zoom)) controller.finishGesture();
    const box = this.element.getBoundingClientRect();
    const scale = this.width / box.width;
    const start = { factor: 1, x: (event.clientX - box.left) * scale, y: (event.clientY - box.top) * scale };
    const { factor, x, y } = controller.queue.previewAction ?? start;
    const newFactor = clamp(factor * Math.exp(clamp(event.deltaY, -25, 25) / 120), 1e-15, 1e15);
    controller.previewAction({ ...actions.zoom, factor: newFactor, x, y });
    controller.finishGestureWhenIdle();
  }
}
