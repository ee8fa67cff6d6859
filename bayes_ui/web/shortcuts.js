// Keyboard shortcuts: a key clicks the button whose `aria-keyshortcuts` names it.

import { closeMenu } from "./controls.js";

export function listenToShortcuts(controller, signal) {
  // The control that the user last operated, as opposed to one that Tab has only passed onto.
  let operatedControl = null;
  const listen = (type, listener) => document.addEventListener(type, listener, { signal });
  listen("pointerdown", ({ target }) => (operatedControl = target.closest?.("label")?.control ?? target));
  listen("input", ({ target }) => target.type === "range" && (operatedControl = target));
  listen("keydown", (event) => {
    if (event.key === "Tab") operatedControl = null;
    else if (event.target instanceof Element) handleShortcut(controller, event, operatedControl);
  });
}

function handleShortcut(controller, event, operatedControl) {
  if (event.ctrlKey || event.metaKey || event.altKey || event.repeat || controller.plotInput.activePointer) return;
  if (event.target.closest("dialog")) return;
  const menu = document.querySelector(".be-menu[open]");
  if (event.key === "Escape" && menu) return closeMenu(menu);
  // A digit typed after Tab is meant for a field, and must not load a preset over the scene.
  const control = event.target.closest("input, textarea, select");
  const isForControl = control && (control !== operatedControl || control.matches("[type=text], textarea"));
  if (event.key !== "Escape" && isForControl) return;

  const buttons = [...controller.root.querySelectorAll("[aria-keyshortcuts]")];
  const button = buttons.find((button) => button.getAttribute("aria-keyshortcuts").toLowerCase() === event.key?.toLowerCase());
  if (!button) return;
  event.preventDefault(); // a focused <select> would also jump to the option with that initial
  button.click();
}
