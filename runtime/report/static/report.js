"use strict";

const axis = {
  automargin: true, gridcolor: "#edf0f3", linecolor: "#c9cfd6", zeroline: false,
  title: { standoff: 6, font: { size: 12 } },
};
const template = {
  layout: {
    font: { family: getComputedStyle(document.body).fontFamily, size: 12, color: "#3c4654" },
    margin: { l: 44, r: 10, t: 8, b: 26 },
    legend: { orientation: "h", x: 0, y: 1, yanchor: "bottom" },
    hoverlabel: { namelength: 60 },
    // On a touch screen a drag has to scroll the page.
    dragmode: matchMedia("(pointer: coarse)").matches ? false : "zoom",
    xaxis: axis,
    yaxis: axis,
  },
};

// Draws the charts that are on show, and fits those already drawn to their width.
function draw() {
  for (const plot of document.querySelectorAll(".chart > .drawing")) {
    const width = plot.clientWidth;
    // plotly.js fails on a chart with no room, as in a hidden frame.
    if (width < 100 || plot.closest("details:not([open])")) continue;
    if (!plot.layout) {
      const { data, layout } = JSON.parse(plot.nextElementSibling.textContent);
      Plotly.newPlot(plot, data, { ...layout, template, width }, { displayModeBar: false });
    } else if (plot.layout.width !== width) {
      Plotly.relayout(plot, { width });
    }
  }
}

function sortBy(heading) {
  const table = heading.closest("table");
  const sign = heading.ariaSort === "ascending" ? -1 : 1;
  for (const other of table.tHead.rows[0].cells) other.ariaSort = null;
  heading.ariaSort = sign > 0 ? "ascending" : "descending";
  const number = (cell) => Number(cell.dataset.value.replace("inf", "Infinity"));
  const rows = [...table.tBodies[0].rows].sort((first, second) => {
    const [a, b] = [first, second].map((row) => row.cells[heading.cellIndex]);
    const [lacksA, lacksB] = [a, b].map((cell) => "missing" in cell.dataset);
    if (lacksA || lacksB) return lacksA - lacksB;
    if ("value" in a.dataset) return sign * (number(a) - number(b));
    return sign * a.textContent.localeCompare(b.textContent, "en", { numeric: true });
  });
  table.tBodies[0].append(...rows);
}

let folded = [];
addEventListener("beforeprint", () => {
  folded = [...document.querySelectorAll("details:not([open])")];
  for (const details of folded) details.open = true;
  document.body.classList.add("printing");
  draw();
});
addEventListener("afterprint", () => {
  for (const details of folded) details.open = false;
  document.body.classList.remove("printing");
  draw();
});
addEventListener("resize", draw);
document.addEventListener("toggle", draw, true);
for (const heading of document.querySelectorAll("th")) heading.addEventListener("click", () => sortBy(heading));
// A cell that is cut short shows all of its text under the pointer.
for (const cell of document.querySelectorAll("td.text")) cell.title = cell.textContent;
draw();
