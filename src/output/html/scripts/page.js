// What every page does: copy its commands, and name the point of a plot that is pointed at.

/** @param {ParentNode} within */
function addCopyButtons(within) {
  for (const code of within.querySelectorAll(".code pre")) {
    const button = Object.assign(document.createElement("button"), { textContent: "Copy" });
    button.addEventListener("click", () => {
      // Unlike navigator.clipboard, this works on a page that is served without TLS.
      getSelection()?.selectAllChildren(code);
      button.textContent = document.execCommand("copy") ? "Copied" : "Selected";
    });
    code.after(button);
  }
}

addCopyButtons(document);

for (const plot of document.querySelectorAll("figure svg")) {
  const caption = plot.parentElement?.querySelector("output");
  plot.addEventListener("pointerover", ({ target }) => {
    const mark = target instanceof Element ? target.closest("a, g") : null;
    if (mark && caption) caption.textContent = mark.querySelector("title")?.textContent ?? "";
  });
}

// A sheet of paper cannot be opened.
addEventListener("beforeprint", () => {
  for (const details of document.querySelectorAll("details")) details.open = true;
});
