// Draws the 3-D surface with plotly.js, which is loaded only once the surface is on screen.

// A redraw blocks the main thread, so during a drag the next one waits this many times its duration.
const COOLDOWN_FACTOR = 24;
const MIN_ASPECT_RATIO = 1.15; // that the 3-D box and its labels need
const HEIGHT_STRETCH = 2.6; // when a narrow view shrinks the box's base by a fraction f, its height grows by 2.6 f
const MIN_VISIBLE_FRACTION = 0.15; // a phone does not download plotly.js for the empty top edge
const RADIANS_PER_PIXEL = 0.01;
const NO_WEBGL_MESSAGE = "The 3-D surface needs WebGL, which is off in this browser. The plane is unaffected.";
const LOAD_ERROR_MESSAGE = "The 3-D surface could not be loaded. It will try again at the next change.";

export class SurfaceView {
  isVisible = false;
  #latestSurface = null;
  #pendingSurface = null;
  #drawnKey = "";
  #isDrawing = false;
  #isClosed = false;
  #hasWebGL; // undefined until the view is first on screen
  #cooldownEndTime = 0;
  #drawDurationMs = 0;

  /** `onVisible` must request the current surface, which is not rendered while it is off screen. */
  constructor(element, onVisible, isGestureActive) {
    Object.assign(this, { element, isGestureActive });
    this.plot = element.appendChild(Object.assign(document.createElement("div"), { role: "img" }));
    this.message = element.appendChild(document.createElement("p"));
    this.observers = [
      new ResizeObserver(() => this.#latestSurface && this.show(this.#latestSurface)),
      new IntersectionObserver((entries) => {
        const wasVisible = this.isVisible;
        this.isVisible = entries.at(-1).intersectionRatio >= MIN_VISIBLE_FRACTION;
        if (!this.isVisible || wasVisible) return;
        onVisible();
        if (this.#detectWebGL()) preloadPlotly();
      }, { threshold: MIN_VISIBLE_FRACTION }),
    ];
    for (const observer of this.observers) observer.observe(element);
    this.#listenToTouch();
  }

  #detectWebGL() {
    return (this.#hasWebGL ??= Boolean(document.createElement("canvas").getContext("webgl")));
  }

  /** Rotate on a horizontal swipe only. Plotly would capture every swipe, and block scrolling. */
  #listenToTouch() {
    for (const type of ["touchstart", "touchmove", "touchend"]) {
      this.element.addEventListener(type, (event) => event.stopPropagation(), { capture: true, passive: true });
    }
    let start = null;
    this.element.addEventListener("pointerdown", ({ clientX }) => (start = { clientX, camera: this.camera }));
    this.element.addEventListener("pointermove", ({ pointerType, clientX }) => {
      if (pointerType !== "touch" || !start?.camera) return;
      const { x, y, z } = start.camera.eye;
      const angle = Math.atan2(y, x) - RADIANS_PER_PIXEL * (clientX - start.clientX);
      const radius = Math.hypot(x, y);
      this.setCamera({ ...start.camera, eye: { x: radius * Math.cos(angle), y: radius * Math.sin(angle), z } });
    });
  }

  /** This reads plotly's private scene, because the public layout is updated only on mouse release. */
  get camera() {
    return this.plot._fullLayout?.scene?._scene?.getCamera();
  }

  setCamera(camera) {
    if (this.camera) window.Plotly.relayout(this.plot, { "scene.camera": camera });
  }

  /** Return a PNG data URL of `figure`, seen from the current camera. */
  async exportImage(figure, width, height) {
    const layout = this.#buildLayout(figure, width, height, 13);
    return (await loadPlotly()).toImage({ data: figure.data, layout }, { format: "png", width, height, scale: 2.5 });
  }

  #buildLayout({ layout }, width, height, fontSize) {
    const { color, fontFamily } = getComputedStyle(this.element);
    // Plotly scales the box to the view's height, so it would overflow a narrow view. There, shrink
    // its base and make it taller, so that it still fills the view.
    const scale = Math.min(1, width / height / MIN_ASPECT_RATIO);
    const { x, y, z } = layout.scene.aspectratio;
    const aspectratio = { x: x * scale, y: y * scale, z: z * Math.min(1.3, 1 + HEIGHT_STRETCH * (1 - scale)) };
    const scene = { ...layout.scene, aspectratio, camera: this.camera ?? layout.scene.camera };
    const font = { color, family: fontFamily, size: fontSize };
    return { ...layout, scene, width, height, font, paper_bgcolor: "rgba(0,0,0,0)" };
  }

  /** Return whether the next drag preview should include the surface, and if so start a cooldown. */
  tryReserveRedraw() {
    const canDraw = this.isVisible && this.#drawnKey && !this.#isDrawing;
    if (!canDraw || performance.now() < this.#cooldownEndTime) return false;
    this.startCooldown();
    return true;
  }

  startCooldown() {
    this.#cooldownEndTime = performance.now() + Math.max(50, COOLDOWN_FACTOR * this.#drawDurationMs);
  }

  show(surface) {
    this.#latestSurface = this.#pendingSurface = surface;
    this.plot.ariaLabel = surface.description;
    if (!this.#isDrawing) this.#drawPendingSurfaces();
  }

  async #drawPendingSurfaces() {
    this.#isDrawing = true;
    try {
      while (this.#pendingSurface && !this.#isClosed) {
        await waitForPaint(); // so that the 2-D plot is painted first
        this.element.classList.toggle("be-no-webgl", !this.#detectWebGL());
        this.message.textContent = this.#hasWebGL ? "" : NO_WEBGL_MESSAGE;
        if (!this.#hasWebGL) break;
        await preloadPlotly();
        // Running plotly and its first draw would freeze a drag, whose last result has the surface again.
        if (!this.#drawnKey && this.isGestureActive()) break;
        await this.#draw(await loadPlotly());
      }
    } catch (error) {
      this.message.textContent = LOAD_ERROR_MESSAGE;
      console.warn(error);
    }
    this.#isDrawing = false;
  }

  async #draw(Plotly) {
    const { figure, cache_key } = this.#pendingSurface;
    this.#pendingSurface = null;
    const { clientWidth: width, clientHeight: height } = this.element;
    const { color, fontSize } = getComputedStyle(this.element);
    const key = JSON.stringify([cache_key, width, height, color]);
    if (!width || this.#isClosed || key === this.#drawnKey) return;

    const layout = this.#buildLayout(figure, width, height, 0.75 * parseFloat(fontSize));
    const start = performance.now();
    await Plotly.react(this.plot, figure.data, layout, { displayModeBar: false, scrollZoom: false });
    await waitForPaint();
    // The first draw also compiles the shaders, and takes about six times as long as later ones.
    this.#drawDurationMs = (performance.now() - start - 16) / (this.#drawnKey ? 1 : 6);
    this.startCooldown();
    this.#drawnKey = key;
    this.element.dataset.drawn = cache_key;
  }

  close() {
    this.#isClosed = true;
    for (const observer of this.observers) observer.disconnect();
    window.Plotly?.purge(this.plot); // browsers allow only a few WebGL contexts
  }
}

const PLOTLY_URL = new URL("plotly.js", import.meta.url);
let preloadPromise, plotlyPromise;

/** Download the script without running it. This resolves on failure too, which `loadPlotly` reports. */
function preloadPlotly() {
  return (preloadPromise ??= new Promise((resolve) => {
    const properties = { rel: "preload", as: "script", href: PLOTLY_URL, onload: resolve, onerror: resolve };
    document.head.append(Object.assign(document.createElement("link"), properties));
  }));
}

function loadPlotly() {
  plotlyPromise ??= new Promise((onload, onerror) => {
    document.head.append(Object.assign(document.createElement("script"), { src: PLOTLY_URL, onload, onerror }));
  }).then(
    () => window.Plotly,
    (error) => {
      plotlyPromise = null;
      throw error;
    },
  );
  return plotlyPromise;
}

const waitForPaint = () => new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));
