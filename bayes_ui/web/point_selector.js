// The sample points that can be dragged. They share one handle, which is on the selected point.

const INSTRUCTIONS = "Arrow keys move it, Delete puts it back, and Space selects the next point.";

export class PointSelector {
  button = document.createElement("button");
  #points = [];
  #element;
  #moveButton;

  constructor(element, moveButton) {
    this.#element = element;
    this.#moveButton = moveButton;
    this.button.className = "be-point-handle";
  }

  get hasPoints() {
    return this.#points.length > 0;
  }

  /** `groups` are the `PointGroup`s of framework/protocol.py. A dragged point's handle stays at the pointer. */
  showPoints(groups, draggedNames) {
    this.#points = groups.flatMap((group) =>
      group.numbers.map((number, index) => ({ group, number, name: group.name_prefix + number, position: group.pixels[index] })),
    );
    if (!this.hasPoints) return this.button.remove();
    if (!this.button.isConnected) this.#element.append(this.button);
    if (!draggedNames.includes(this.button.dataset.handle)) this.select(this.#points[this.#getSelectedIndex()]);
  }

  /** Return the point nearest (`x`, `y`) if it is within `maxDistance`, all in the SVG's pixels. */
  findNearest(x, y, maxDistance) {
    const getDistance = ({ position }) => Math.hypot(position[0] - x, position[1] - y);
    const nearest = this.#points.reduce((a, b) => (getDistance(b) < getDistance(a) ? b : a));
    return getDistance(nearest) <= maxDistance ? nearest : null;
  }

  select({ group, number, name, position }) {
    const label = `${group.label} ${number}. ${INSTRUCTIONS}`;
    if (this.button.dataset.handle !== name) this.button.dataset.handle = name;
    if (this.button.ariaLabel !== label) this.button.ariaLabel = label;
    this.#moveButton(this.button, ...position);
  }

  /** Move the selection by `step` points, wrapping at either end. */
  selectNext(step) {
    this.select(this.#points.at((this.#getSelectedIndex() + step) % this.#points.length));
  }

  /** If the selected point is no longer in view, the first is selected. */
  #getSelectedIndex() {
    return Math.max(this.#points.findIndex(({ name }) => name === this.button.dataset.handle), 0);
  }
}
