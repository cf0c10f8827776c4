// Paper cannot scroll, so a wide table is printed in pieces, each with the rows' names.
const PAPER_WIDTH = 690; // A4 or Letter within the margins of @page, in CSS pixels

function placed(row) {
  let at = 0;
  return [...row.cells].map((cell) => ({ cell, start: at, end: (at += cell.colSpan) }));
}

function piece(table, start, end) {
  const copy = table.cloneNode(true);
  for (const row of copy.rows) {
    for (const found of placed(row)) {
      const span = Math.max(0, Math.min(found.end, end) - Math.max(found.start, start)) + (found.start === 0);
      if (!span) found.cell.remove();
      else if (span !== found.cell.colSpan) found.cell.colSpan = span;
    }
  }
  return copy;
}

function cutForPaper() {
  all(".paper").forEach((earlier) => earlier.remove());
  for (const box of all(".rows").filter((found) => !found.closest("[hidden]"))) {
    const table = box.firstElementChild.cloneNode(true);
    // Chromium leaves buttons out of a head that it repeats on the next page.
    all("button", table).forEach((button) => button.replaceWith(button.textContent));
    const paper = make("div", { className: "paper measured" });
    paper.append(table);
    box.after(paper);
    const rights = [...table.tHead.lastElementChild.cells].map((cell) => cell.getBoundingClientRect().right);
    const room = PAPER_WIDTH - table.rows[0].cells[0].getBoundingClientRect().width;
    const spans = [...table.rows].flatMap(placed).filter((found) => found.start && found.end - found.start > 1);
    const pieces = [];
    for (let start = 1, end; start < rights.length; start = end) {
      const fitting = rights.map((_, i) => i + 1).filter((i) => i > start && rights[i - 1] - rights[start - 1] <= room);
      const whole = fitting.filter((i) => !spans.some((found) => found.start < i && i < found.end));
      end = whole.at(-1) ?? fitting.at(-1) ?? start + 1;
      pieces.push(piece(table, start, end));
    }
    paper.replaceChildren(...pieces);
    paper.className = "paper";
  }
}
addEventListener("beforeprint", cutForPaper);
