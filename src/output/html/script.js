// Sorts and filters each listing. A long one is shown a part at a time, since laying it all out is slow.
"use strict";

const collator = new Intl.Collator("en", { numeric: true });

// A date, a length of time, a size or a number as a number; other text as it is; and null for unknown.
function valueOf(text) {
  const date = /^(\d\d)\/(\d\d)\/(\d\d) (\d\d):(\d\d):(\d\d)$/.exec(text);
  if (date) return Number([3, 2, 1, 4, 5, 6].map((part) => date[part]).join(""));
  if (/^\d+:\d\d:\d\d$/.test(text)) return text.split(":").reduce((total, part) => total * 60 + Number(part), 0);
  const figure = /^(?:~|P |peak )?(-?\d+(?:\.\d+)?)([MG%]?)$/.exec(text);
  if (figure) return Number(figure[1]) / (figure[2] === "M" ? 1024 : 1);
  return text === "-" ? null : text;
}

function compare(one, other) {
  const areNumbers = typeof one === "number" && typeof other === "number";
  return areNumbers ? one - other : collator.compare(String(one), String(other));
}

for (const table of document.querySelectorAll("table.listing")) {
  const controls = table.parentElement.previousElementSibling;
  const [filter, count, showAll] = ["input", "output", "button"].map((tag) => controls.querySelector(tag));
  const [body] = table.tBodies;
  const rows = [...body.rows];
  let rest = table.parentElement.nextElementSibling?.closest("noscript");
  const total = rows.length + Number(rest?.dataset.rows ?? 0);
  let limit = rows.length;

  const readRest = () => {
    const holder = document.createElement("template");
    holder.innerHTML = rest?.textContent ?? "";
    holder.content.querySelectorAll("tbody > tr").forEach((row) => rows.push(row));
    rest = null;
  };
  const showCount = (matching) => {
    count.textContent = `${body.rows.length} of ${total} rows`;
    showAll.hidden = matching <= limit;
  };
  const show = () => {
    readRest();
    const words = filter.value.toLowerCase().split(/\s+/);
    const textOf = (row) => (row.text ??= [...row.cells].map((cell) => cell.textContent).join(" ").toLowerCase());
    const matching = rows.filter((row) => words.every((word) => !word || textOf(row).includes(word)));
    body.replaceChildren(...matching.slice(0, limit));
    showCount(matching.length);
  };
  const lift = () => {
    limit = total;
    show();
  };

  const headings = [...table.tHead.rows[0].cells];
  headings.forEach((heading, column) => {
    const button = document.createElement("button");
    button.append(...heading.childNodes);
    heading.append(button);
    heading.addEventListener("click", () => {
      readRest();
      const sign = heading.ariaSort === "ascending" ? -1 : 1;
      headings.forEach((other) => (other.ariaSort = null));
      heading.ariaSort = sign > 0 ? "ascending" : "descending";
      // The first column has ids, in which 7.10 comes after 7.9.
      const read = column === 0 ? String : valueOf;
      rows.forEach((row) => (row.value = read(row.cells[column].textContent)));
      rows.sort((a, b) => (a.value === null) - (b.value === null) || sign * compare(a.value, b.value));
      show();
    });
  });

  filter.addEventListener("input", show);
  showAll.addEventListener("click", lift);
  addEventListener("beforeprint", () => {
    lift();
    table.querySelectorAll("details").forEach((details) => (details.open = true));
  });
  controls.hidden = false;
  showCount(total);
}
