// What a reader of a page would find cut off or illegible. test_browser.py calls it on each frame.
function faultsIn(frame) {
  const page = frame.contentDocument;
  const faults = [];
  const inside = (inner, outer) => inner.left >= outer.left - 1 && inner.right <= outer.right + 1;
  for (const details of page.querySelectorAll("details")) details.open = true;

  const root = page.documentElement;
  if (root.scrollWidth > root.clientWidth) faults.push("the page scrolls sideways");

  const range = page.createRange();
  for (const cell of page.querySelectorAll("th, td, li, h1, h2, h3, p")) {
    range.selectNodeContents(cell);
    const text = range.getBoundingClientRect();
    for (let box = cell; text.width > 0 && box !== root; box = box.parentElement) {
      if (inside(text, box.getBoundingClientRect())) continue;
      faults.push(`"${cell.textContent}" sticks out of its ${box.localName}`);
      break;
    }
    if (cell.matches("td.number") && range.getClientRects().length > 1) {
      faults.push(`the number ${cell.textContent} is broken`);
    }
  }

  for (const picture of page.querySelectorAll("svg")) {
    const edge = picture.getBoundingClientRect();
    const earlier = [];
    for (const label of picture.querySelectorAll("text")) {
      const name = `the label "${label.textContent}"`;
      const box = label.getBoundingClientRect();
      if (!inside(box, edge) || box.top < edge.top - 3 || box.bottom > edge.bottom + 3) {
        faults.push(`${name} is clipped`);
      }
      const size = parseFloat(frame.contentWindow.getComputedStyle(label).fontSize);
      if ((size * edge.width) / picture.viewBox.baseVal.width < 7.5) faults.push(`${name} is tiny`);
      for (const [text, other] of earlier) {
        const across = Math.min(box.right, other.right) - Math.max(box.left, other.left);
        const down = Math.min(box.bottom, other.bottom) - Math.max(box.top, other.top);
        if (across > 0 && down > 4) faults.push(`${name} covers "${text}"`);
      }
      earlier.push([label.textContent, box]);
    }
  }
  return faults;
}
