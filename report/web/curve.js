"use strict";
// Precision against recall, with what each threshold would do.

const PLOT = { left: 48, top: 10, width: 280, height: 240 };

class Curve {
  constructor(root) {
    const { curves, chosen } = JSON.parse(root.querySelector("script").textContent);
    this.curves = curves.map((points) => points.map(([threshold, precision, recall, wrong, missed, asked, leadsTo]) => ({ threshold, precision, recall, wrong, missed, asked, leadsTo })));
    [this.measure, this.slider, this.host, this.readout] = ["select", "input", ".plot", ".readout"].map((name) => root.querySelector(name));
    this.chosen = chosen;
    this.measure.onchange = () => this.draw();
    this.slider.oninput = () => this.show(this.slider.valueAsNumber);
    this.host.onclick = (event) => this.show((this.slider.value = this.nearest(event)));
    this.host.onmousemove = (event) => this.show(this.nearest(event));
    this.host.onmouseleave = () => this.show(this.slider.valueAsNumber);
    this.draw();
  }

  get points() {
    return this.curves[this.measure.selectedIndex];
  }

  place({ recall, precision }) {
    return [PLOT.left + PLOT.width * recall, PLOT.top + PLOT.height * (1 - precision)];
  }

  draw() {
    const { left, top, width, height } = PLOT, chosen = this.chosen[this.measure.selectedIndex];
    const line = (points, look) => shape("path", { class: look, d: "M" + points.map((each) => this.place(each)).join(" ") });
    const label = (x, y, text, more) => shape("text", { x, y, "text-anchor": "middle", ...more }, text);
    const axes = [0, 0.2, 0.4, 0.6, 0.8, 1].flatMap((tick) => [
      shape("path", { class: "grid", d: `M${left} ${top + height * tick}h${width}M${left + width * tick} ${top}v${height}` }),
      label(left + width * tick, top + height + 17, String(tick)),
      label(left - 6, top + height * (1 - tick) + 4, String(tick), { "text-anchor": "end" }),
    ]);
    const [cx, cy] = this.place(this.points[chosen]);
    this.dot = shape("circle", { r: 4, class: "dot" });
    this.svg = shape(
      "svg", { viewBox: "0 0 340 290", "aria-hidden": true }, ...axes,
      label(left + width / 2, 286, "recall"), label(-top - height / 2, 13, "precision", { transform: "rotate(-90)" }),
      ...this.curves.map((each) => line(each, "other")), line(this.points, "own"), shape("circle", { cx, cy, r: 7, class: "halo" }), this.dot,
    );
    this.host.replaceChildren(this.svg);
    Object.assign(this.slider, { max: this.points.length - 1, value: chosen });
    this.show(chosen);
  }

  nearest(event) {
    const distances = this.points.map((each) => pixelsFrom(event, this.svg, this.place(each)));
    return distances.indexOf(Math.min(...distances));
  }

  show(index) {
    const point = this.points[index], [cx, cy] = this.place(point), selected = this.points[point.leadsTo];
    const digits = (value) => String(Number(value.toPrecision(4))).replace("-", "−"), code = (text) => element("code", "", text);
    const facts = {
      threshold: digits(point.threshold), precision: point.precision.toFixed(3), recall: point.recall.toFixed(3),
      "false matches": whole(point.wrong), "missed matches": whole(point.missed),
    };
    const flag = code(`--precision ${point.asked}`), how = [];
    if (index === this.chosen[this.measure.selectedIndex]) how.push("The study chose this threshold. ");
    if (selected === point && point.asked) how.push("A study with ", flag, " selects it. That number is its precision less a margin for chance.");
    else {
      how.push("No flag selects it", ...(point.asked ? [`, since the threshold ${digits(selected.threshold)} is as safely precise and has a better F1`] : []));
      how.push(". In Python, set ", code(`best.threshold = ${Number(point.threshold.toPrecision(7))}`), ".");
    }
    setAll(this.dot, { cx, cy });
    setAll(this.slider, { "aria-valuetext": Object.entries(facts).map((each) => each.join(" ")).join(", ") });
    const rows = Object.entries(facts).map(([name, value]) => element("tr", "", Object.assign(element("th", "", name), { scope: "row" }), element("td", "", value)));
    this.readout.replaceChildren(element("table", "", ...rows), element("p", "", ...how));
  }
}

const curves = [...document.querySelectorAll(".curve")].map((root) => new Curve(root));
