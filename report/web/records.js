"use strict";
// One dataset's records, and how each kind is drawn. Users' text reaches the page only as text nodes.

const LONG_TEXT = 200; // In a longer one, short words are not worth marking. In a list, it starts folded.
const UNSPACED = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Hangul}\p{sc=Thai}]/u;
const WORD = /([\p{L}\p{M}\p{N}]+)/u;

class Records {
  constructor(payload) {
    Object.assign(this, { all: payload.records, words: payload.words, marks: payload.marks, matched: payload.matched });
  }

  name(row) {
    return this.all[row].name;
  }

  title(row) {
    const { name, label } = this.all[row];
    return label === undefined ? name : `${name}, ${this.words[label]}`;
  }

  fields(row) {
    return batches((this.all[row]?.fields ?? []).map((word) => this.words[word]), 2);
  }

  // With `beside`, what it shares with that record stands out. `measure` is the one that put them side by side.
  contents(row, beside, measure) {
    const record = this.all[row], others = this.fields(beside), found = element("div", "contents");
    if (record.absent) found.append(element("span", "quiet", "This page had no room for its contents."));
    if (record.picture) found.append(Object.assign(element("img", "thumbnail"), { src: record.picture, alt: record.name }));
    if (record.series) found.append(overlay(record.series, this.all[beside]?.series, this.matched[measure]?.[`${beside} ${row}`]));
    for (const [name, value] of this.fields(row)) {
      const same = !this.marks && others.some((other) => other[0] === name && other[1] === value);
      const text = this.marks && others.length ? marked(value, others.map((other) => other[1]).join(" ")) : [value];
      found.append(element("span", same ? "same" : "", ...(name ? [element("span", "field", `${name}:`), " "] : []), ...text), " ");
    }
    if (record.more) found.append(element("span", "field", `and ${record.more.toLocaleString("en")} more columns`));
    return found;
  }

  // A long record starts as its first lines.
  listed(row, heading, beside, measure) {
    const contents = this.contents(row, beside, measure), item = element("li", "", element("div", "heading", ...heading), contents);
    if (contents.textContent.length > LONG_TEXT) {
      const unfold = button("Show all", () => {
        unfold.textContent = contents.classList.toggle("folded") ? "Show all" : "Show less";
      });
      contents.classList.add("folded");
      item.firstChild.append(" ", unfold);
    }
    return item;
  }
}

// A name as the page gives it, or either of its parts, or the bare id or number of its first.
function isCalled(name, asked) {
  const lower = name.toLowerCase(), parts = lower.split(/, (?=(?:test )?line \d+$)/);
  return [lower, ...parts, parts[0].replace(/^(test )?(id|line|record) /, "")].includes(asked.trim().toLowerCase());
}

function batches(items, size) {
  return Array.from({ length: items.length / size }, (_, i) => items.slice(size * i, size * (i + 1)));
}

// The words that the other text has too or, where spaces do not part the words, the stretches of characters.
function marked(text, other) {
  const lower = other.toLowerCase();
  if (other.trim().includes(" ") && !UNSPACED.test(text)) {
    const known = new Set(lower.split(WORD)), isLong = Math.max(text.length, other.length) > LONG_TEXT;
    const isShared = (part, i) => i % 2 && known.has(part.toLowerCase()) && !(isLong && /^\p{L}{1,3}$/u.test(part));
    return text.split(WORD).map((part, i) => (isShared(part, i) ? element("mark", "", part) : part));
  }
  const letters = [...text], size = UNSPACED.test(text) ? 2 : other.length > 40 ? 6 : 3, runs = [];
  const shared = letters.map(() => false);
  for (let i = 0; i + size <= letters.length; i++) {
    if (lower.includes(letters.slice(i, i + size).join("").toLowerCase())) shared.fill(true, i, i + size);
  }
  letters.forEach((letter, i) => (i && shared[i] === shared[i - 1] ? (runs.at(-1).text += letter) : runs.push({ text: letter, shared: shared[i] })));
  return runs.map((run) => (run.shared ? element("mark", "", run.text) : run.text));
}

// A series, over another in grey, with lines between the points that a measure matched.
function overlay(series, under, links = []) {
  const both = under ? [under, series] : [series], values = both.flatMap((each) => each.values);
  const low = Math.min(...values), span = Math.max(...values) - low || 1;
  const length = Math.max(1, ...both.map((each) => (each.values.length - 1) * each.step));
  const point = (each, i) => `${(300 * i * each.step) / length},${78 - (76 * (each.values[i] - low)) / span}`;
  const line = (each) => "M" + each.values.map((_, i) => point(each, i)).join(" ");
  const joins = under ? links.map((pair) => "M" + both.map((each, side) => point(each, Math.floor(pair[side] / each.step))).join(" ")) : [];
  return shape(
    "svg",
    { class: "overlay", viewBox: "0 0 300 80", role: "img", "aria-label": under ? "The two series, overlaid" : "The series" },
    shape("path", { class: "links", d: joins.join("") }),
    ...both.map((each) => shape("path", { class: under && each === series ? "over" : "", d: line(each) })),
  );
}

const datasets = Object.fromEntries(
  [...document.querySelectorAll("script.payload")].map((script) => {
    const payload = JSON.parse(script.textContent);
    return [script.id, { ...payload, records: new Records(payload) }];
  }),
);
