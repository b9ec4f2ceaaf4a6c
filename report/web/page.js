"use strict";

function element(tag, className, ...children) {
  const made = Object.assign(document.createElement(tag), { className });
  made.append(...children);
  return made;
}

function setAll(node, attributes) {
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  return node;
}

function shape(tag, attributes, ...children) {
  const made = setAll(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes);
  made.append(...children);
  return made;
}

function button(text, onclick) {
  return Object.assign(element("button", "", text), { type: "button", onclick });
}

function whole(n) {
  return n.toLocaleString("en");
}

function pixelsFrom({ clientX, clientY }, svg, place) {
  const { x, y } = new DOMPoint(...place).matrixTransform(svg.getScreenCTM());
  return Math.hypot(x - clientX, y - clientY);
}

// A picture is stored once, and its link takes it from there.
for (const link of document.querySelectorAll("a[data-picture]")) {
  link.href = document.getElementById(link.dataset.picture).getAttribute("href");
}

// A link to a dataset opens it, and moves the keyboard there.
for (const link of document.querySelectorAll("#suite a")) {
  link.onclick = () => {
    const dataset = document.getElementById(decodeURIComponent(link.hash.slice(1)));
    dataset.open = true;
    setTimeout(() => dataset.querySelector("summary").focus());
  };
}

function sortBy(heading, direction) {
  const table = heading.closest("table"), value = (row) => row.cells[heading.cellIndex].dataset.value;
  const compare = heading.cellIndex ? (a, b) => a - b : (a, b) => a.localeCompare(b);
  const sign = direction === "ascending" ? 1 : -1;
  table.querySelectorAll("[aria-sort]").forEach((each) => each.removeAttribute("aria-sort"));
  heading.setAttribute("aria-sort", direction);
  const rows = [...table.tBodies[0].rows]; // Empty cells come last.
  table.tBodies[0].append(...rows.sort((a, b) => !value(a) - !value(b) || sign * compare(value(a), value(b))));
}

for (const heading of document.querySelectorAll(".sortable thead th")) {
  heading.firstChild.onclick = () => sortBy(heading, heading.getAttribute("aria-sort") === "ascending" ? "descending" : "ascending");
}

document.getElementById("suite-rival")?.addEventListener("change", ({ target }) => {
  const table = document.getElementById("suite"), sorted = table.querySelector("[aria-sort]");
  table.tHead.rows[0].cells[3].firstChild.textContent = target.value;
  for (const row of table.tBodies[0].rows) {
    JSON.parse(row.dataset.rivals)[target.selectedIndex].forEach(([value, text], i) => {
      const cell = row.querySelectorAll(".by-rival")[i];
      [cell.dataset.value, cell.textContent] = [value ?? "", text];
    });
  }
  if (sorted) sortBy(sorted, sorted.getAttribute("aria-sort"));
});
