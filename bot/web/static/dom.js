// Building and updating the page. Strings always become text nodes.

const SVG = new Set(["svg", "path", "rect", "g", "title"]);
const HANDLERS = ["onchange", "onclick", "oninput", "onkeydown", "onsubmit"];

export const $ = (selector) => document.querySelector(selector);

const present = (children) => children.flat(Infinity).filter((child) => child || child === 0);

/** h("a.big", { href }, "text"). Falsy children and attributes are left out. */
export function h(spec, attributes, ...children) {
  const [tag, ...classes] = spec.split(".");
  const node = SVG.has(tag)
    ? document.createElementNS("http://www.w3.org/2000/svg", tag)
    : document.createElement(tag);
  node.classList.add(...classes);
  for (const [name, value] of Object.entries(attributes)) {
    if (HANDLERS.includes(name)) node[name] = value;
    else if (value || value === 0) node.setAttribute(name, value);
  }
  node.append(...present(children));
  return node;
}

/** Give a parent these children, keeping the nodes that it has, and so focus, selection and typing. */
export function show(parent, ...children) {
  const fresh = h("div", {}, children);
  const existing = keyed(parent);
  const wanted = [...keyed(fresh)].map(([key, node]) => {
    const kept = existing.get(key);
    existing.delete(key);
    return kept ? update(kept, node) : node;
  });
  existing.forEach((node) => node.remove());
  let next = parent.firstChild;
  for (const node of wanted) {
    if (node === next) next = next.nextSibling;
    else parent.insertBefore(node, next);
  }
}

const keyed = (parent) =>
  new Map(
    [...parent.childNodes].map((node, n) => [`${node.nodeName} ${node.dataset?.key ?? `#${n}`}`, node]),
  );

function update(node, fresh) {
  if (node.nodeType === Node.TEXT_NODE) {
    if (node.data !== fresh.data) node.data = fresh.data;
    return node;
  }
  for (const name of node.getAttributeNames()) if (!fresh.hasAttribute(name)) node.removeAttribute(name);
  for (const { name, value } of fresh.attributes) {
    if (node.getAttribute(name) !== value) node.setAttribute(name, value);
  }
  for (const name of HANDLERS) node[name] = fresh[name];
  show(node, [...fresh.childNodes]);
  return node;
}
