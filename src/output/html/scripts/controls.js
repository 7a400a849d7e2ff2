// Keeps the controls, the address and the rows in step.

/** @type {(rows: number[]) => string} */
const weigh = (rows) => rows.reduce((sum, row) => sum + facts[row][1], 0).toLocaleString("en");

function show() {
  const state = new URLSearchParams(location.hash.slice(1));
  const sort = state.get("sort") ?? "";
  const tests = filters(state);
  shown = order(sort).filter((row) => tests.every(([passes]) => passes(row)));
  opened = tests.length > 0 && shown.length === 1 ? shown[0] : -1;

  for (const field of /** @type {NodeListOf<HTMLInputElement>} */ (form.querySelectorAll("[name]"))) {
    // A date that is half typed has no value yet, and must be left as it is.
    const value = state.get(field.name) ?? "";
    if (field.value !== value) field.value = value;
  }
  headings.forEach((heading, column) => {
    heading.ariaSort = { [titles[column]]: "ascending", [`-${titles[column]}`]: "descending" }[sort] ?? null;
  });
  const earlier = shown.filter((row) => facts[row][1] === 0).length;
  const besides = earlier > 0 ? `, and ${earlier.toLocaleString("en")} earlier attempt${earlier > 1 ? "s" : ""}` : "";
  const why = tests.map(([, words]) => words).join("; ");
  const ofTotal = find("tfoot") ? " TOTAL is of them all." : "";
  const total = `${weigh(allRows)} ${noun}${weigh(allRows) === "1" ? "" : "s"}`;
  find(".count output").textContent = why ? `${weigh(shown)} of ${total}${besides}. Filtered by: ${why}.${ofTotal}` : `${total}${besides}.`;
  find(".count a").hidden = !why;
  document.querySelector("h1")?.setAttribute("data-note", why && `The table is filtered by: ${why}. The figures above it are not.`);
  scroller.scrollTop = 0;
  draw(0);
}

/** Each change is a step for Back, but for the letters that are typed into one search. @type {(name: string, value: string) => void} */
function change(name, value) {
  const state = new URLSearchParams(location.hash.slice(1));
  const isTyping = name === "q" && history.state === name;
  state.delete("all");
  if (value) state.set(name, value);
  else state.delete(name);
  history[isTyping ? "replaceState" : "pushState"](name, "", `#${String(state) || "all"}`);
  show();
}

headings.forEach((heading, column) => {
  heading.dataset.title = titles[column];
  heading.replaceChildren(element("button", "", titles[column]));
  heading.addEventListener("click", () => change("sort", (heading.ariaSort === "ascending" ? "-" : "") + titles[column]));
});
form.addEventListener("input", ({ target }) => {
  if (target instanceof HTMLInputElement || target instanceof HTMLSelectElement) change(target.name, target.value);
});
form.addEventListener("submit", (event) => event.preventDefault());
// A reader who has dragged over some of a row's text means to copy it.
body.addEventListener("click", (event) => {
  const selection = getSelection();
  if (selection?.isCollapsed !== false || selection.anchorNode?.parentElement !== event.target) toggle(event);
});
body.addEventListener("keydown", (event) => event.key === "Enter" && toggle(event));
scroller.addEventListener("scroll", follow);
addEventListener("resize", () => draw(firstDrawn));
addEventListener("popstate", show);
addEventListener("click", ({ target }) => {
  if (target instanceof Element && target.closest('a[href^="#"]')) setTimeout(() => form.scrollIntoView());
});
addEventListener("beforeprint", () => {
  isPrinting = true;
  body.replaceChildren(...shown.slice(0, MOST_PRINTED).flatMap(rowElements));
  if (shown.length > MOST_PRINTED) find(".count output").append(` Only the first ${MOST_PRINTED.toLocaleString("en")} rows are printed.`);
});
addEventListener("afterprint", () => {
  isPrinting = false;
  show();
});
form.hidden = count.hidden = false;
show();
