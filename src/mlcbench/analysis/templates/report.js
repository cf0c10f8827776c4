// Turn each set of panels into tabs. Without scripts, the panels show one below the other.
const sets = [...document.querySelectorAll(".tabs")].map((box) => {
  const panels = [...box.children];
  const bar = Object.assign(document.createElement("div"), { className: "bar" });
  const buttons = panels.map((panel) => {
    const button = Object.assign(document.createElement("button"), { textContent: panel.firstChild.textContent });
    button.onclick = () => choose(button);
    return button;
  });
  bar.append(...buttons);
  box.prepend(bar);
  const show = (chosen) => panels.forEach((panel, i) => {
    panel.hidden = i !== chosen;
    buttons[i].setAttribute("aria-pressed", i === chosen);
  });
  show(0);
  return { buttons, show };
});

// A choice holds for the whole section, so that changing the view keeps the group and the criterion.
function choose(button) {
  const section = button.closest("main > section");
  for (const { buttons, show } of sets.filter((set) => section.contains(set.buttons[0]))) {
    const same = buttons.findIndex((other) => other.textContent === button.textContent);
    if (same >= 0) show(buttons.includes(button) ? buttons.indexOf(button) : same);
  }
}

const links = [...document.querySelectorAll("nav a")];
function markCurrent() {
  const reached = (link) => document.querySelector(link.hash).getBoundingClientRect().top < innerHeight / 3;
  const current = links.findLast(reached) ?? links[0];
  links.forEach((link) => link.toggleAttribute("aria-current", link === current));
}
addEventListener("scroll", markCurrent, { passive: true });
markCurrent();
