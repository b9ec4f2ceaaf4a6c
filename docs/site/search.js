// The manual's search. MkDocs' own takes the "--" of a flag and the ":" of a measure for operators, and needs a server.
"use strict";

const MOST_RESULTS = 20;
const USUAL_LENGTH = 1000; // The characters of a section, against which a long one's many matches count for less.

// A term starts a word. A flag also ends one, so that --time does not find --time-gap.
function pattern(term) {
  const escaped = term.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
  return new RegExp((/^\w/.test(term) ? "\\b" : "") + escaped + (term.startsWith("--") ? "(?![\\w-])" : ""), "gi");
}

// Each word as it was typed. One that the manual lacks is looked up by its parts, as minkowski:p=7 is, or by its form.
function termsOf(query, sections) {
  const occurs = (term) => sections.some((section) => section.all.search(pattern(term)) >= 0);
  const instead = (word) => (word.includes(".py:") ? ["FILE.py:NAME", "measure"] : word.match(/[\p{L}\p{N}_]{2,}/gu) || []);
  const words = query.replace(/[`"?]|\bsimlab\./g, " ").split(/\s+/).filter(Boolean);
  return words.flatMap((word) => (occurs(word) ? [word] : instead(word))).filter(occurs);
}

// BM25, with a bonus for a term in a heading or a page's name. The changelog comes last, since it tells of the past.
function ranked(terms, sections) {
  const scores = sections.map(() => 0);
  for (const term of terms) {
    const [inText, inHeading] = [pattern(term), pattern(term.replace(/^--(?=.)/, ""))];
    const counts = sections.map((section) => (section.all.match(inText) || []).length);
    const rarity = Math.log(1 + sections.length / counts.filter(Boolean).length);
    sections.forEach((section, i) => {
      if (!counts[i]) return;
      const often = counts[i] / (counts[i] + 0.6 + (0.6 * section.all.length) / USUAL_LENGTH);
      const named = (section.title.match(inHeading) || [""])[0].length / section.title.length;
      const bonus = Math.sqrt(named) + (section.page.search(inHeading) >= 0 ? 0.4 : 0);
      scores[i] += rarity * (1 + often + bonus) * (section.location.startsWith("CHANGELOG") ? 0.1 : 1);
    });
  }
  const order = [...sections.keys()].filter((i) => scores[i]).sort((a, b) => scores[b] - scores[a]);
  return order.map((i) => sections[i]);
}

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

function result(section, terms) {
  const any = new RegExp(`(${terms.map((term) => pattern(term).source).join("|")})`, "i");
  const start = section.text.lastIndexOf(" ", section.text.search(any) - 80) + 1;
  const parts = `${start ? "… " : ""}${section.text.slice(start, start + 240)} …`.split(any);
  const title = section.page === section.title ? section.page : `${section.page} › ${section.title}`;
  const excerpt = parts.map((part, i) => (i % 2 ? element("mark", {}, part) : part));
  const link = element("a", { href: section.location }, title);
  return element("article", {}, element("h3", {}, link), element("p", {}, ...excerpt));
}

// The index has an entry for each page, and then one for each of its headings. It has spaces around pieces of code.
function startSearch(entries) {
  const pages = new Map(entries.map((entry) => [entry.location, entry.title]));
  const sections = entries.filter((entry) => entry.location.includes("#")).map((entry) => ({
    ...entry,
    page: pages.get(entry.location.split("#")[0]),
    text: entry.text.replace(/ ([,.;:)]+(?: |$))/g, "$1"),
    all: `${entry.title} ${entry.text}`,
  }));
  const box = document.getElementById("mkdocs-search-query");
  const list = document.getElementById("mkdocs-search-results");
  box.value ||= new URLSearchParams(location.search).get("q") || "";
  box.oninput = () => {
    const terms = termsOf(box.value, sections);
    const found = ranked(terms, sections);
    const count = found.length > MOST_RESULTS ? `The first ${MOST_RESULTS} of ${found.length}` : found.length;
    const status = box.value.trim() ? `${count || "No"} result${found.length === 1 ? "" : "s"}.` : "";
    const results = found.slice(0, MOST_RESULTS).map((section) => result(section, terms));
    list.replaceChildren(element("p", { role: "status" }, status), ...results);
  };
  box.oninput();
}

if (document.getElementById("mkdocs-search-results")) document.body.append(element("script", { src: "search/index.js" }));
