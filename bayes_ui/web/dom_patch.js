// Updates an element like setting innerHTML, but keeps unchanged nodes, which then need no layout.

const template = document.createElement("template");

export function patchElement(element, markup) {
  template.innerHTML = markup;
  patchChildren(element, template.content);
}

function patchChildren(target, source) {
  [...source.childNodes].forEach((sourceChild, index) => {
    const targetChild = target.childNodes[index];
    if (!targetChild) target.append(sourceChild.cloneNode(true));
    else if (!targetChild.isEqualNode(sourceChild)) patchNode(targetChild, sourceChild);
  });
  while (target.childNodes.length > source.childNodes.length) target.lastChild.remove();
}

function patchNode(target, source) {
  if (target.nodeName !== source.nodeName || !target.attributes) {
    target.replaceWith(source.cloneNode(true));
    return;
  }
  if (target.nodeName === "DETAILS" && target.open) source.open = true; // only the user closes it
  // This detaches the text from the `value` attribute, whose change would otherwise clear the selection.
  if (target.type === "text" && target === document.activeElement) target.setRangeText("", 0, 0);
  for (const name of target.getAttributeNames()) if (!source.hasAttribute(name)) target.removeAttribute(name);
  for (const { name, value } of source.attributes) {
    if (target.getAttribute(name) !== value) target.setAttribute(name, value);
  }
  patchChildren(target, source);
}
