// Draws the rows that are in view, or all of them for a print.

/** The rows in view are drawn, and about this many before them and after. */
const BLOCK = 20;
const MOST_PRINTED = 5000;

let shown = allRows;
let opened = -1;
let firstDrawn = -1;
let isPrinting = false;
let [rowHeight, openedHeight] = [30, 0];

/** @type {(tag: string, className: string, ...children: (Node | string)[]) => HTMLElement} */
function element(tag, className, ...children) {
  const made = Object.assign(document.createElement(tag), { className });
  made.append(...children);
  return made;
}

/** A row, and under it what it has opened to. @type {(row: number) => HTMLElement[]} */
function rowElements(row) {
  const [look, , , own] = facts[row];
  const tones = looks[look].split(",");
  const made = element("tr", own.length > 0 ? "opens" : "");
  cells[row].forEach((text, column) => {
    const cell = element("td", `${headings[column].className} ${tones[column]}`, text);
    if (!cell.classList.contains("figure")) cell.title = text;
    made.append(cell);
  });
  Object.assign(made, { tabIndex: 0, ariaExpanded: String(row === opened) }).dataset.row = String(row);
  if (row !== opened) return [made];
  const whole = titles.flatMap((title, column) => element("div", "", element("dt", "", title), element("dd", "", cells[row][column])));
  const details = element("td", "", ...own.map((fragment) => fragments[fragment].cloneNode(true)), element("dl", "cells", ...whole));
  details.setAttribute("colspan", String(titles.length));
  addCopyButtons(details);
  return [made, element("tr", "opened", details)];
}

/** Padding stands for the rows before and after those that are drawn. @type {(first: number) => void} */
function draw(first) {
  if (isPrinting) return;
  const focused = body.querySelector("[data-row]:focus")?.getAttribute("data-row");
  const drawn = shown.slice(first, first + Math.ceil(innerHeight / rowHeight) + 3 * BLOCK);
  firstDrawn = first;
  body.replaceChildren(...drawn.flatMap(rowElements));
  rowHeight = body.rows[0]?.getBoundingClientRect().height ?? rowHeight;
  openedHeight = body.querySelector(".opened")?.getBoundingClientRect().height ?? openedHeight;
  const place = shown.indexOf(opened);
  const after = first + drawn.length;
  const above = first * rowHeight + (place >= 0 && place < first ? openedHeight : 0);
  const below = (shown.length - after) * rowHeight + (place >= after ? openedHeight : 0);
  body.style.padding = `${above}px 0 ${below}px`;
  /** @type {HTMLElement | null} */ (body.querySelector(`[data-row="${focused}"]`))?.focus({ preventScroll: true });
}

function follow() {
  const first = Math.max(0, Math.floor(scroller.scrollTop / rowHeight / BLOCK) - 1) * BLOCK;
  if (first !== firstDrawn) draw(first);
}

/** @type {(event: Event) => void} */
function toggle({ target }) {
  const row = target instanceof Element ? target.closest("[data-row]")?.getAttribute("data-row") : null;
  if (!row) return;
  opened = opened === Number(row) ? -1 : Number(row);
  draw(firstDrawn);
  for (const part of [".opened", "[aria-expanded=true]"]) body.querySelector(part)?.scrollIntoView({ block: "nearest" });
}
