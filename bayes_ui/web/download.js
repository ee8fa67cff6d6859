// Saves a `FileExport` from Python. A figure gets the colors of the page's theme.

import { fetchGeneratedFile } from "./upload.js";

const PNG_SCALE = 2.5;
const REVOKE_DELAY_MS = 60_000; // a browser may ask the user before it reads the blob

export async function saveFile({ name, text, route, surface_figure }, root, surface) {
  const isFigure = /\.(svg|png)$/.test(name);
  let content = isFigure ? applyThemeColors(text, root) : text;
  if (surface_figure) {
    const [tag, width, height] = content.match(/<image width="(\d+)" height="(\d+)"/);
    content = content.replace(tag, `${tag} xlink:href="${await surface.exportImage(surface_figure, +width, +height)}"`);
  }
  const type = isFigure ? "image/svg+xml" : "text/csv";
  const blob = route ? await fetchGeneratedFile(route, text) : new Blob([content], { type });
  const href = URL.createObjectURL(name.endsWith(".png") ? await rasterizeSvg(blob) : blob);
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), REVOKE_DELAY_MS);
}

/** Replace within tags only, so that a user's text is never changed. */
function applyThemeColors(svg, root) {
  const style = getComputedStyle(root);
  const background = style.getPropertyValue("--background");
  return svg.replace(/<[^>]*>/g, (tag) => tag.replaceAll("currentColor", style.color).replaceAll("var(--background)", background));
}

async function rasterizeSvg(svgBlob) {
  const image = Object.assign(new Image(), { src: URL.createObjectURL(svgBlob) });
  try {
    await image.decode();
    const [width, height] = [image.width * PNG_SCALE, image.height * PNG_SCALE];
    const canvas = Object.assign(document.createElement("canvas"), { width, height });
    canvas.getContext("2d").drawImage(image, 0, 0, width, height);
    return await new Promise((resolve) => canvas.toBlob(resolve));
  } finally {
    URL.revokeObjectURL(image.src);
  }
}
