// The listing, as `listing.rs` wrote it. A row is known by its place in that.

/** @typedef {[facet: string, value: string, label: string, words: string]} Tag */
/** @typedef {[look: number, weight: number, tags: number[], fragments: number[]]} RowFacts */

/** @type {(selector: string) => any} */
const find = (selector) => document.querySelector(`.listing ${selector}`);
/** @type {[HTMLFormElement, HTMLElement, HTMLTableSectionElement, HTMLElement]} */
const [form, scroller, body, count] = [find("form"), find(".scroll"), find("tbody"), find(".count")];
/** @type {HTMLTableCellElement[]} */
const headings = [...find("thead tr").cells];
const titles = headings.map((heading) => heading.textContent ?? "");
/** @type {Element[]} */
const fragments = [...find("template").content.children];
/** @type {[string, Tag[], string[], RowFacts[]]} */
const [noun, tags, looks, facts] = JSON.parse(find("script").textContent);

// A browser that runs scripts keeps what is in <noscript> as source text.
const source = new DOMParser().parseFromString(find("noscript").textContent, "text/html");
const lines = (source.querySelector("pre")?.textContent ?? "").split("\n").slice(1);
const cells = lines.map((line) => line.split("\t"));
const searched = lines.map((line) => line.toLowerCase());
const allRows = lines.map((_, row) => row);
