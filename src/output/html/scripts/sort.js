// The order of the rows, by what their cells say.

/** @typedef {string | number | null} SortKey */

/** @type {Map<string, number[]>} */
const orders = new Map([["", allRows]]);

/** @type {Record<string, number>} */
const UNITS = { M: 1 / 1024, kWh: 1000 };

/** @type {(text: string) => SortKey} */
function figureKey(text) {
  const date = /^(\d\d)\/(\d\d)\/(\d\d) (\d\d):(\d\d):(\d\d)$/.exec(text);
  if (date) return Number(date[3] + date[2] + date[1] + date[4] + date[5] + date[6]);
  if (text.includes(":")) return text.split(":").reduce((total, part) => total * 60 + Number(part), 0);
  const figure = /(-?[\d,.]*\d)([A-Za-z]*)/.exec(text);
  // A word, such as EXCL or TIME, comes after every number.
  if (!figure) return text === "-" ? null : 1e15 + text.charCodeAt(0) * 256 + text.charCodeAt(1);
  return Number(figure[1].replaceAll(",", "")) * (UNITS[figure[2]] ?? 1);
}

/** With its numbers padded, 7.9 comes before 7.10. @type {(text: string) => SortKey} */
const textKey = (text) => (text === "-" ? null : text.toLowerCase().replace(/\d+/g, (digits) => digits.padStart(12, "0")));

/** `sort` is a column's title, with a minus for the largest first. @type {(sort: string) => number[]} */
function order(sort) {
  const column = titles.indexOf(sort.replace(/^-/, ""));
  const known = orders.get(column < 0 ? "" : sort);
  if (known) return known;
  const keyOf = headings[column].classList.contains("figure") ? figureKey : textKey;
  const keys = cells.map((row) => keyOf(row[column]));
  const sign = sort.startsWith("-") ? -1 : 1;
  const sorted = [...allRows].sort((one, other) => {
    const [a, b] = [keys[one], keys[other]];
    if (a === b) return 0;
    if (a === null || b === null) return a === null ? 1 : -1;
    return a < b ? -sign : sign;
  });
  orders.set(sort, sorted);
  return sorted;
}
