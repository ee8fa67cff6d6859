// The page as host/first_paint.py rendered it into the HTML. It is live before Streamlit has
// loaded, and its elements then move into Streamlit's components.

import { restoreScrollPositions } from "./streamlit.js";

const SIDEBAR_TRANSITION_MS = 350; // Streamlit's layout is final after this
const POLL_MS = 100;

class FirstPaint {
  hasStreamlitMounted = false;
  onStreamlitMount = null;
  #containers = {}; // Streamlit's, by the class of the element that each receives
  #isPointerDown = false;

  constructor(element) {
    this.element = element;
    this.data = JSON.parse(element.dataset.initial);
    for (const type of ["pointerdown", "pointerup", "pointercancel"]) {
      addEventListener(type, () => (this.#isPointerDown = type === "pointerdown"), { capture: true });
    }
  }

  /** Enable the controls and the test hooks, and return the stage. */
  activate() {
    this.element.inert = false;
    delete this.element.dataset.testid;
    for (const element of this.element.querySelectorAll("[data-inactive-testid]")) {
      element.dataset.testid = element.dataset.inactiveTestid;
    }
    return this.element.querySelector(".be-stage");
  }

  /** Return whether an element of the first paint will fill this component's `container`. */
  moveInto(container, { page, is_sidebar }) {
    if (!this.hasStreamlitMounted && this.onStreamlitMount) setTimeout(this.onStreamlitMount);
    this.hasStreamlitMounted = true;
    if (page !== this.data.page) this.element.remove();
    if (!this.element.isConnected) return false;
    this.#containers[is_sidebar ? "be-sidebar-component" : "be-stage"] = container;
    if (!is_sidebar) setTimeout(() => this.#moveWhenIdle(), SIDEBAR_TRANSITION_MS);
    return true;
  }

  /** Moving an element would end a drag, commit half-typed text, or close the dialog. */
  #moveWhenIdle() {
    const focused = document.activeElement;
    if (this.#isPointerDown || focused.isEdited || this.element.querySelector("dialog[open]")) {
      setTimeout(() => this.#moveWhenIdle(), POLL_MS);
      return;
    }
    const [mainTop, sidebarTop] = ["main", "sidebar"].map((name) => this.element.querySelector(`.be-first-paint-${name}`).scrollTop);
    for (const [className, container] of Object.entries(this.#containers)) {
      container.append(this.element.querySelector(`.${className}`));
    }
    this.element.remove();
    restoreScrollPositions(mainTop, sidebarTop);
    focused.focus({ preventScroll: true });
  }
}

const element = document.querySelector(".be-first-paint");
export const firstPaint = element && new FirstPaint(element);

/** Streamlit ignores a change of page until its first script run. Only the last `callback` is kept. */
export function runWhenStreamlitHasMounted(callback) {
  if (firstPaint && !firstPaint.hasStreamlitMounted) firstPaint.onStreamlitMount = callback;
  else callback();
}
