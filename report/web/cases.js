"use strict";
// The one view of cases: any two measures, their totals, and the cases on which one wins, loses or is wrong.

const FIRST_SHOWN = 3, MORE_SHOWN = 10;
const TONES = { 1: "good", 0: "", [-1]: "bad" };

class Cases {
  constructor(root) {
    const { cases, records, words } = datasets[root.dataset.payload];
    Object.assign(this, { root, records, words, ...cases, isJudged: cases.errors.length > 0 });
    this.list = cases.list.map(([title, rows, truth, sort, found, group]) => ({
      title, rows, truth, sort, group,
      by: found.map(([error, severity, said, near]) => ({ error, severity, said, near: batches(near, 3) })),
    }));
    [this.ours, this.theirs, this.finder] = [".ours", ".theirs", ".finder input"].map((name) => root.querySelector(name));
    this.ours.onchange = this.theirs.onchange = () => this.compare();
    root.querySelector(".finder").onsubmit = (event) => (event.preventDefault(), this.find());
    root.querySelector(".more").onclick = () => this.showMore(MORE_SHOWN)?.focus();
    this.compare();
  }

  get pair() {
    return [...new Set([this.ours.selectedIndex, this.theirs.selectedIndex])];
  }

  // A measure that is set against itself shows just its own errors.
  compare() {
    const lists = this.lists(), first = Math.max(0, lists.findIndex((each) => each.cases.length));
    const tabs = lists.map((each, i) => button(each.title + (each.isCounted === false ? "" : ` (${whole(each.cases.length)})`), () => this.open(each.cases, i)));
    this.root.querySelector(".tabs").replaceChildren(...tabs);
    this.root.querySelector(".totals").replaceChildren(...this.summary());
    const place = lists[this.tab]?.cases.length ? this.tab : first;
    if (this.tab === null) this.find();
    else this.open(lists[place].cases, place);
  }

  lists() {
    const [a, b] = this.pair, name = this.measures[a], ranked = (size, second = () => 0) =>
      this.list.filter((each) => size(each) > 1e-9).sort((x, y) => size(y) - size(x) || second(y) - second(x));
    if (!this.isJudged) {
      if (b === undefined) return [{ title: "All", cases: this.list }];
      const differ = (each) => each.by[a].near.length - this.inCommon(each);
      return [{ title: "Where they differ most", cases: ranked(differ) }, { title: "Where they agree most", cases: ranked((each) => this.inCommon(each)) }].map((each) => ({ ...each, isCounted: false }));
    }
    const lead = (x, y) => ranked((each) => Number((each.by[y].error - each.by[x].error).toPrecision(6)), (each) => each.by[y].severity);
    const errors = this.errors.map((title, sort) => ({
      title: title.replace("{}", () => name),
      isCounted: !this.isGraded,
      cases: ranked((each) => (each.sort === sort) * each.by[a].error, (each) => each.by[a].severity),
    }));
    const leads = b === undefined ? [] : [{ title: `Where ${name} loses most`, cases: lead(b, a) }, { title: "Where it wins most", cases: lead(a, b) }];
    const groups = this.groups.map((title, group) => ({ title, cases: this.list.filter((each) => each.group === group) }));
    return [...groups.filter((each) => each.cases.length), ...leads, ...errors];
  }

  inCommon(found) {
    const [ours, theirs] = this.pair.map((i) => found.by[i].near.map(([row]) => row));
    return ours.filter((row) => theirs.includes(row)).length;
  }

  summary() {
    const [a, b] = this.pair, names = this.pair.map((i) => this.measures[i]), parts = [];
    if (this.isJudged && b !== undefined) {
      const [wins, losses] = [this.wins[a][b], this.wins[b][a]], rest = this.total - wins - losses;
      parts.push(element("p", "", `Of ${whole(this.total)} ${this.nouns[1]}, ${names[0]} does better than ${names[1]} on ${whole(wins)}, and worse on ${whole(losses)}. ` + (rest ? `On the other ${whole(rest)} neither does better.` : "")));
    } else if (b !== undefined) {
      const mean = this.list.reduce((sum, each) => sum + this.inCommon(each), 0) / this.list.length;
      parts.push(element("p", "", `On average, ${names.join(" and ")} share ${mean.toFixed(1)} of a record’s ${this.list[0].by[a].near.length} nearest.`));
    }
    const heading = (scope, text) => Object.assign(element("th", "", text), { scope });
    const rows = this.totals[a].map(([title], row) => element("tr", "", heading("row", title), ...this.pair.map((i) => element("td", "", this.totals[i][row][1]))));
    const head = element("thead", "", element("tr", "", element("td", ""), ...names.map((name) => heading("col", name))));
    return rows.length ? [...parts, element("table", "", head, element("tbody", "", ...rows))] : parts;
  }

  find() {
    const asked = this.finder.value.trim();
    if (!asked) return this.root.querySelector(".tabs button").click();
    // By a case's own name, or else by one of its records, or else by several of them.
    const hasRecord = (each, id) => each.rows.some((row) => isCalled(this.records.name(row), id));
    const ways = [(each) => each.title && isCalled(each.title, asked), (each) => hasRecord(each, asked), (each) => asked.split(/[\s,]+/).every((id) => hasRecord(each, id))];
    const found = ways.map((way) => this.list.filter(way)).find((cases) => cases.length) ?? [];
    found.sort((x, y) => y.by[this.pair[0]].error - x.by[this.pair[0]].error);
    const among = `${whole(this.list.length)} ${this.nouns[1]}${this.list.length < this.total ? " that this page holds" : ""}`;
    this.open(found, null, found.length ? `${whole(found.length)} found for “${asked}”.` : `Nothing is called “${asked}” among the ${among}.`);
  }

  open(cases, tab, status = cases.length ? "" : "There are none.") {
    Object.assign(this, { shown: cases, tab });
    this.root.querySelectorAll(".tabs button").forEach((each, i) => each.setAttribute("aria-pressed", i === tab));
    this.root.querySelector(".status").textContent = status;
    this.root.querySelector(".list").replaceChildren();
    this.showMore(FIRST_SHOWN);
  }

  showMore(n) {
    const list = this.root.querySelector(".list"), more = this.root.querySelector(".more"), start = list.children.length;
    list.append(...this.shown.slice(start, start + n).map((each) => this.card(each)));
    more.hidden = list.children.length === this.shown.length;
    more.textContent = `Show more (${whole(this.shown.length - list.children.length)} left)`;
    return list.children[start];
  }

  card(found) {
    const { records, words } = this, [first, second] = found.rows;
    const own = found.rows.map((row, i) => {
      const role = this.roles[i].endsWith("record") ? [] : [element("span", "role", this.roles[i]), " "];
      return element("div", "", element("h4", "", ...role, records.name(row)), records.contents(row, i ? first : second));
    });
    const sides = this.pair.map((i, side) => {
      const { error, said, near } = found.by[i], other = found.by[this.pair[1 - side]], name = this.measures[i];
      const lead = other && this.isJudged ? Math.sign(other.error - error) : 0;
      const mark = lead ? [element("span", lead > 0 ? "better" : "worse", lead > 0 ? "▲ " : "▼ ")] : [];
      const items = near.map(([row, note, tone]) => {
        const both = !this.isJudged && other?.near.some(([theirs]) => theirs === row) ? [" ", element("span", "tag", "in both")] : [];
        const item = records.listed(row, [element("span", "note", words[note]), " · ", records.title(row), ...both], first, name);
        return Object.assign(item, { className: TONES[tone] });
      });
      return element("div", "side", element("p", "said", ...mark, element("strong", "", name), words[said] && " · ", words[said]), element("ul", "neighbours", ...items));
    });
    const title = found.title ? [element("p", "title", `${this.nouns[0]}: ${found.title}`)] : [];
    const card = element("article", "case", ...title, element("div", "itself", ...own), element("p", "truth", words[found.truth]), element("div", "sides", ...sides));
    return Object.assign(card, { tabIndex: -1 });
  }
}

const caseViews = [...document.querySelectorAll(".cases")].map((root) => new Cases(root));
