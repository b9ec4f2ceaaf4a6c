"use strict";
// Embeddings that can be explored, drawn from the page's data. Users' text reaches the page only as text nodes.

const REACH = 24; // How many pixels from a point a finger may land.
const SIDE = 300; // A panel's width and height, in its own units.
const MARKERS = { // matplotlib's, as paths around a point.
  "o": "m-1 0a1 1 0 1 0 2 0a1 1 0 1 0 -2 0z",
  "^": "m0-1.2l1.1 2h-2.2z",
  "s": "m-.9-.9h1.8v1.8h-1.8z",
  "D": "m0-1.2l1.2 1.2l-1.2 1.2l-1.2-1.2z",
  "v": "m0 1.2l1.1-2h-2.2z",
  "P": "m-.4-1.2h.8v.8h.8v.8h-.8v.8h-.8v-.8h-.8v-.8h.8z",
  "X": "m0-.5l.6-.6l.5.5l-.6.6l.6.6l-.5.5l-.6-.6l-.6.6l-.5-.5l.6-.6l-.6-.6l.5-.5z",
  "<": "m-1.2 0l2 1.1v-2.2z",
  ">": "m1.2 0l-2 1.1v-2.2z",
  "*": "m0-1.4l.8 2.5l-2.1-1.5h2.6l-2.1 1.5z",
};

class Explorer {
  constructor(root) {
    this.scene = JSON.parse(document.getElementById(root.dataset.scene).textContent);
    [this.view, this.record, this.card] = [".view", ".record", ".card"].map((name) => root.querySelector(name));
    this.record.append(...this.scene.records.map((each, i) => new Option(each.name, i)));
    this.panels = [...root.querySelectorAll(".panel")].map((each) => new Panel(each, this));
    this.view.onchange = () => this.panels.forEach((panel) => panel.draw());
    this.record.onchange = () => this.choose(this.record.value === "" ? null : Number(this.record.value));
    this.view.onchange();
    this.choose(null);
  }

  choose(index) {
    this.chosen = index;
    this.record.value = index ?? "";
    this.panels.forEach((panel) => panel.ring());
    this.show(index);
  }

  show(index) {
    const record = this.scene.records[index ?? this.chosen];
    if (!record) return this.card.replaceChildren(element("span", "quiet", "Point at a record, or tap one."));
    const fields = record.fields.map(([name, value]) => element("span", "", element("span", "field", name), " ", value));
    if (record.more) fields.push(element("span", "field", `and ${record.more} more`));
    const picture = record.picture ? [Object.assign(element("img", "thumbnail"), { src: record.picture, alt: "" })] : [];
    this.card.replaceChildren(...picture, `${record.name}: ${record.truth}`, element("div", "fields", ...fields));
  }
}

class Panel {
  constructor(root, explorer) {
    Object.assign(this, { root, explorer, host: root.querySelector(".plot") });
    const button = root.querySelector("button");
    button.onclick = () => {
      const large = root.classList.toggle("large");
      button.textContent = large ? "Shrink" : "Enlarge";
      button.setAttribute("aria-expanded", large);
      root.scrollIntoView({ block: "nearest" });
      this.draw();
    };
    this.host.onclick = (event) => explorer.choose(this.nearest(event));
    this.host.onmousemove = (event) => explorer.show(this.nearest(event));
    this.host.onmouseleave = () => explorer.show(null);
  }

  draw() {
    const { scene, view } = this.explorer;
    const points = scene.views[view.selectedIndex].panels.find((each) => each.measure === this.root.dataset.measure)?.points;
    this.places = this.halo = null;
    if (!points) return this.host.replaceChildren(element("span", "quiet small", "This measure has no such embedding."));
    const [wide, high] = [0, 1].map((axis) => Math.max(1, ...points.map((point) => point?.[axis] ?? 0)));
    this.places = points.map((point) => point && [SIDE * (0.05 + 0.9 * point[0] / wide), SIDE * (0.95 - 0.9 * point[1] / high)]);
    const size = (points.length > 600 ? 2 : 3) * (this.root.classList.contains("large") ? 0.6 : 1);
    const paths = scene.classes.map(() => "");
    this.places.forEach((place, i) => {
      const code = scene.records[i].code;
      if (place) paths[code] += `M${place[0] / size} ${place[1] / size}${MARKERS[scene.classes[code].marker]}`;
    });
    this.halo = shape("circle", { r: 3 * size, class: "halo" });
    const marks = paths.map((d, code) => shape("path", { d, fill: scene.classes[code].colour, transform: `scale(${size})` }));
    this.svg = shape("svg", { viewBox: `0 0 ${SIDE} ${SIDE}`, "aria-hidden": true }, ...marks, this.halo);
    this.host.replaceChildren(this.svg);
    this.ring();
  }

  pixels(index) {
    return new DOMPoint(...this.places[index]).matrixTransform(this.svg.getScreenCTM());
  }

  nearest({ clientX, clientY }) {
    let [best, least] = [null, REACH];
    for (const index of this.places?.keys() ?? []) {
      const { x, y } = this.places[index] ? this.pixels(index) : {}, distance = Math.hypot(x - clientX, y - clientY);
      if (distance < least) [best, least] = [index, distance];
    }
    return best;
  }

  ring() {
    const place = this.places?.[this.explorer.chosen];
    if (this.halo) setAll(this.halo, { cx: place?.[0] ?? 0, cy: place?.[1] ?? 0, visibility: place ? "visible" : "hidden" });
  }
}

const explorers = [...document.querySelectorAll(".explorer")].map((root) => new Explorer(root));
