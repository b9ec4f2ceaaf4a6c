"use strict";
// Each measure's map of the records, and the neighbours of the one that is chosen.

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
const STEPS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

class Explorer {
  constructor(root) {
    const { scene, records, words } = datasets[root.dataset.payload];
    Object.assign(this, { root, scene, records, words, view: root.querySelector(".view") });
    this.placeOf = new Map(scene.rows.map((row, place) => [row, place]));
    this.sides = [...root.querySelectorAll(".side")];
    this.panels = [...root.querySelectorAll(".panel")].map((each) => new Panel(each, this));
    this.view.onchange = () => this.panels.forEach((panel) => panel.draw());
    this.sides.forEach((side) => (side.querySelector("select").onchange = () => this.list()));
    root.querySelector(".finder").onsubmit = (event) => (event.preventDefault(), this.find(event.target.elements[0].value));
    this.chosen = this.placeOf.get(scene.chosen) ?? 0;
    this.view.onchange();
    this.choose(this.chosen);
  }

  find(asked) {
    const place = this.scene.rows.findIndex((row) => isCalled(this.records.name(row), asked));
    if (place >= 0) return this.choose(place);
    this.root.querySelector(".status").textContent = `No record on the map is called “${asked}”. For any other, use run_analysis.py --record.`;
  }

  // The measure in whose panel it was chosen is then among the two that are listed.
  choose(place, measure) {
    const selects = this.sides.map((side) => side.querySelector("select")), index = this.scene.measures.indexOf(measure);
    if (index >= 0 && selects.every((each) => each.selectedIndex !== index)) selects.at(-1).selectedIndex = index;
    this.chosen = place;
    this.root.querySelector(".status").textContent = `Chosen: ${this.records.title(this.scene.rows[place])}. Its neighbours are listed under the maps.`;
    this.panels.forEach((panel) => panel.ring());
    this.list();
  }

  neighbours(measure) {
    return batches(this.scene.neighbours[this.chosen][this.scene.measures.indexOf(measure)] ?? [], 2);
  }

  list() {
    const { records } = this, chosen = this.scene.rows[this.chosen], heading = Object.assign(element("h4", "", records.title(chosen)), { tabIndex: -1 });
    this.root.querySelector(".itself").replaceChildren(heading, records.contents(chosen));
    for (const side of this.sides) {
      const measure = this.scene.measures[side.querySelector("select").selectedIndex];
      const items = this.neighbours(measure).map(([row, note]) => {
        const go = () => (this.choose(this.placeOf.get(row)), this.root.querySelector(".itself h4").focus());
        const name = this.placeOf.has(row) ? button(records.title(row), go) : records.title(row);
        return records.listed(row, [element("span", "note", this.words[note]), " · ", name], chosen, measure);
      });
      side.querySelector("ul").replaceChildren(...items);
    }
  }
}

class Panel {
  constructor(root, explorer) {
    Object.assign(this, { root, explorer, host: root.querySelector(".plot"), measure: root.dataset.measure });
    const enlarge = root.querySelector("button"), choose = (place) => place === null || explorer.choose(place, this.measure);
    enlarge.onclick = () => {
      const large = root.classList.toggle("large");
      enlarge.textContent = large ? "Shrink" : "Enlarge";
      enlarge.setAttribute("aria-expanded", large);
      root.scrollIntoView({ block: "nearest" });
      this.draw();
    };
    this.host.onclick = (event) => choose(this.nearest(event));
    this.host.onmousemove = (event) => this.caption(this.nearest(event));
    this.host.onmouseleave = () => this.caption(null);
    this.host.onkeydown = (event) => event.key in STEPS && (event.preventDefault(), choose(this.next(STEPS[event.key])));
  }

  // Both axes have one scale, so that the distances on the screen are those of the embedding.
  draw() {
    const { scene, view } = this.explorer, all = scene.views[view.selectedIndex].points;
    const points = Object.hasOwn(all, this.measure) && all[this.measure];
    this.places = this.halo = null;
    if (!points) return this.host.replaceChildren(element("span", "quiet small", "This measure has no such embedding."));
    const [wide, high] = [0, 1].map((axis) => Math.max(0, ...points.map((point) => point?.[axis] ?? 0)));
    const scale = (0.9 * SIDE) / Math.max(wide, high, 1);
    this.places = points.map((point) => point && [SIDE / 2 + scale * (point[0] - wide / 2), SIDE / 2 - scale * (point[1] - high / 2)]);
    const size = (points.length > 600 ? 2 : 3) * (this.root.classList.contains("large") ? 0.6 : 1);
    const paths = scene.classes.map(() => "");
    this.places.forEach((place, i) => {
      const code = scene.codes[i];
      if (place) paths[code] += `M${place[0] / size} ${place[1] / size}${MARKERS[scene.classes[code].marker]}`;
    });
    [this.halo, this.links] = [shape("circle", { r: 3 * size, class: "halo" }), shape("path", { class: "links" })];
    const marks = paths.map((d, code) => shape("path", { d, fill: scene.classes[code].colour, transform: `scale(${size})` }));
    this.svg = shape("svg", { viewBox: `0 0 ${SIDE} ${SIDE}`, "aria-hidden": true }, ...marks, this.links, this.halo);
    this.host.replaceChildren(this.svg);
    this.ring();
  }

  nearest(event) {
    return this.least((place) => pixelsFrom(event, this.svg, place), REACH);
  }

  // The nearest point in a direction. One that lies off to the side counts as farther.
  next([x, y]) {
    const from = this.places?.[this.explorer.chosen] ?? [SIDE / 2, SIDE / 2];
    return this.least((place) => {
      const [dx, dy] = [place[0] - from[0], place[1] - from[1]], along = x * dx + y * dy;
      return along > 0 ? along + 2 * Math.abs(y * dx + x * dy) : Infinity;
    }, Infinity);
  }

  least(cost, limit) {
    const costs = (this.places ?? []).map((place) => (place ? cost(place) : Infinity)), least = Math.min(...costs);
    return least < limit ? costs.indexOf(least) : null;
  }

  caption(place) {
    const { records, scene, chosen } = this.explorer;
    this.root.querySelector(".pointed").textContent = records.title(scene.rows[place ?? chosen]);
  }

  ring() {
    const { chosen, placeOf } = this.explorer, place = this.places?.[chosen];
    this.caption(null);
    if (!this.halo) return;
    const ends = this.explorer.neighbours(this.measure).map(([row]) => this.places[placeOf.get(row)]);
    setAll(this.links, { d: place ? ends.filter(Boolean).map((end) => `M${place}L${end}`).join("") : "" });
    setAll(this.halo, { cx: place?.[0] ?? 0, cy: place?.[1] ?? 0, visibility: place ? "visible" : "hidden" });
  }
}

const explorers = [...document.querySelectorAll(".explorer")].map((root) => new Explorer(root));
