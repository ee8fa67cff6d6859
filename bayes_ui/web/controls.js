// Dispatches the action in a control's `data-action`, for buttons, sliders, fields and menus.

import { runWhenStreamlitHasMounted } from "./first_paint.js";
import { navigateTo } from "./streamlit.js";
import { buildSearchString } from "./url_state.js";

const COMPONENT = ".be-component";
const SLIDER = `${COMPONENT} input[type=range]`;
const TEXT_INPUT = `${COMPONENT} input[type=text][data-action]`;
const SELECT = `${COMPONENT} select`;
const CHECKBOX = `${COMPONENT} input[type=checkbox]`;

export const parseAction = (control) => JSON.parse(control.dataset.action);

export function listenToControls(controller, signal) {
  const listen = (type, selector, listener) =>
    document.addEventListener(type, (event) => event.target.matches?.(selector) && listener(event), { signal });
  listen("click", "*", (event) => handleClick(controller, event));
  listenToSliders(controller, listen);

  // The first click of a double click may have put another control under the pointer.
  let firstClickTarget = null;
  listen("mousedown", "*", (event) => {
    if (event.detail <= 1) firstClickTarget = event.target;
    else if (event.target !== firstClickTarget && event.target.matches(`${SLIDER}, ${SELECT}`)) event.preventDefault();
  });

  const dispatchValue = (control, value) => {
    control.isEdited = false;
    controller.dispatchAction({ ...parseAction(control), value });
  };
  listen("change", SELECT, ({ target }) => dispatchValue(target, target.value));
  listen("change", CHECKBOX, ({ target }) => dispatchValue(target, target.checked));
  // `change` would miss a number that is retyped unchanged, which must still count as typed.
  listen("input", TEXT_INPUT, ({ target }) => (target.isEdited = true));
  listen("focusout", TEXT_INPUT, ({ target }) => target.isEdited && document.hasFocus() && dispatchValue(target, target.value));
  listen("keydown", TEXT_INPUT, ({ target, key }) => key === "Enter" && target.isEdited && dispatchValue(target, target.value));
}

function listenToSliders(controller, listen) {
  const { queue } = controller;
  let isPointerInput = false;
  listen("pointerdown", SLIDER, () => (isPointerInput = true));
  listen("keydown", SLIDER, (event) => {
    isPointerInput = false;
    const historyDelta = event.altKey && { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    if (!historyDelta) return;
    event.preventDefault(); // Alt and an arrow mean Back or Forward, but a slider would take a step
    history.go(historyDelta);
  });
  // A touch that starts on a slider moves it, even if the touch then becomes a scroll.
  listen("pointercancel", SLIDER, () => queue.setPreview(null));
  listen("input", SLIDER, ({ target }) => {
    const action = parseAction(target);
    if (queue.previewAction && !isActionFrom(queue.previewAction, target)) controller.finishGesture();
    controller.previewAction({ ...action, value: target.valueAsNumber, ...("snap" in action && { snap: isPointerInput }) });
    if (!isPointerInput) controller.finishGestureWhenIdle();
  });
  for (const type of ["pointerup", "touchend"]) listen(type, SLIDER, () => controller.finishGestureWhenIdle());
  listen("change", SLIDER, () => isPointerInput && controller.finishGesture());
}

function handleClick(controller, event) {
  const { target } = event;
  const isDoubleClick = event.detail > 1 && !target.closest("[data-repeatable], dialog");
  if (isDoubleClick && target.closest(`${COMPONENT} :is(button, summary, a, .be-check, tr[data-action])`)) return event.preventDefault();
  for (const menu of document.querySelectorAll(".be-menu[open]")) {
    if (!menu.firstChild.contains(target)) closeMenu(menu);
  }
  if (!target.closest(COMPONENT)) return;

  const button = target.closest(":is(button, tr)[data-action]");
  const pageLink = target.closest("a[data-page]");
  if (button) {
    const action = parseAction(button);
    const eye = controller.surface?.camera?.eye;
    if (action.camera_eye && eye) action.camera_eye = [eye.x, eye.y, eye.z];
    if (button.dataset.camera) controller.surface.setCamera(JSON.parse(button.dataset.camera));
    controller.dispatchAction(action);
  } else if (pageLink && !(event.ctrlKey || event.metaKey || event.shiftKey)) {
    event.preventDefault();
    controller.finishGesture();
    const openLink = () => navigateTo(pageLink.pathname + buildSearchString(pageLink.search.slice(1)));
    runWhenStreamlitHasMounted(() => controller.runWhenQueueIsEmpty(openLink));
  } else if (target.matches("[data-copy]")) {
    const source = target.closest("dialog, .be-equation").querySelector("input, code");
    if (source.select) source.select();
    else getSelection().selectAllChildren(source);
    // navigator.clipboard is undefined over plain HTTP, which a classroom server uses.
    target.textContent = document.execCommand("copy") ? "Copied" : "Press Ctrl+C";
  } else if (target.matches("input[readonly]")) {
    target.select();
  }
}

export function closeMenu(menu) {
  if (menu.contains(document.activeElement)) menu.firstChild.focus();
  menu.open = false;
}

function isActionFrom(action, control) {
  return Object.entries(parseAction(control)).every(
    ([name, value]) => name === "value" || name === "snap" || action[name] === value,
  );
}

/** Set each input to its rendered value, unless it is being edited or has an unconfirmed action. */
export function syncInputValues(unconfirmedActions) {
  for (const input of document.querySelectorAll(`${COMPONENT} :is(input, select)[data-action]`)) {
    const [property, renderedValue] = getRenderedValue(input);
    if (input[property] === renderedValue || input.isEdited) continue;
    if (unconfirmedActions.some((action) => isActionFrom(action, input))) continue;
    // Keep the selection that Tab made, so that the next key still replaces the whole text.
    const isFullySelected = input.selectionStart === 0 && input.selectionEnd === input.value.length;
    input[property] = renderedValue;
    if (isFullySelected && input === document.activeElement) input.select();
  }
}

function getRenderedValue(input) {
  if (input.type === "checkbox") return ["checked", input.defaultChecked];
  return ["value", input.defaultValue ?? input.querySelector("[selected]")?.value ?? ""];
}
