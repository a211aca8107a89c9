// Draws each {% chart %} in the product's theme. Plotly loads only when a page has a chart.
(() => {
  const token = (name) => getComputedStyle(document.documentElement).getPropertyValue(name).trim();
  const withColours = (_, value) =>
    typeof value === "string" && /^var\(--[a-z-]+\)$/.test(value) ? token(value.slice(4, -1)) || value : value;

  function theme() {
    const axis = {
      automargin: true,
      gridcolor: "#edf0f4",
      linecolor: token("--line"),
      zerolinecolor: token("--line-strong"),
      ticklabelstandoff: 4,
      title: { standoff: 8 },
    };
    return {
      font: { family: getComputedStyle(document.body).fontFamily, size: 12, color: token("--muted") },
      colorway: token("--series").split(/,\s*/),
      margin: { l: 8, r: 12, t: 12, b: 8 },
      paper_bgcolor: "rgba(0,0,0,0)",
      plot_bgcolor: "rgba(0,0,0,0)",
      hoverlabel: { bgcolor: token("--navy"), bordercolor: token("--navy"), font: { color: "#fff" } },
      legend: { orientation: "h", x: 0, y: 1.02, yanchor: "bottom" },
      dragmode: false,
      xaxis: axis,
      yaxis: axis,
    };
  }

  let loading;
  const loadPlotly = (src) =>
    (loading ??= new Promise((onload) =>
      document.head.append(Object.assign(document.createElement("script"), { src, onload })),
    ));

  // Plotly lets the names of points overlap and run off the edge. A hidden name still shows on hover.
  function untangle(element) {
    const frame = element.getBoundingClientRect();
    const placed = [];
    const topFirst = [...element.querySelectorAll(".scatterlayer .trace")].reverse();
    for (const label of topFirst.flatMap((trace) => [...trace.querySelectorAll(".textpoint text")])) {
      label.style.translate = "";
      const { left, right } = label.getBoundingClientRect();
      label.style.translate = `${Math.max(frame.left - left, 0) + Math.min(frame.right - right, 0)}px`;
      const own = label.getBoundingClientRect();
      const covers = (box) => own.left < box.right && box.left < own.right && own.top < box.bottom && box.top < own.bottom;
      const hidden = placed.some(covers);
      label.style.visibility = hidden ? "hidden" : "";
      if (!hidden) placed.push(own);
    }
  }

  async function draw(element) {
    element.dataset.drawing = "";
    const { data, layout, config } = JSON.parse(element.querySelector("script").textContent, withColours);
    await loadPlotly(element.dataset.plotly);
    await Plotly.newPlot(
      element,
      data,
      { template: { layout: theme() }, ...layout },
      { displayModeBar: false, displaylogo: false, responsive: true, ...config, showSendToCloud: false },
    );
    untangle(element);
    element.on("plotly_afterplot", () => untangle(element));
    element.on("plotly_click", ({ points: [point] }) => {
      const link = point.data.links?.[point.pointNumber];
      if (link) location.assign(link);
    });
    element.dataset.drawn = "";
    element.dispatchEvent(new Event("chart:drawn", { bubbles: true }));
  }

  // A chart is drawn when it first has room, so one inside closed details gets the right width.
  const sizes = new ResizeObserver((entries) => {
    for (const { target, contentRect } of entries) {
      if (contentRect.width && !("drawing" in target.dataset)) draw(target);
    }
  });
  htmx.onLoad((root) => {
    if (root.matches(".chart")) sizes.observe(root);
    root.querySelectorAll(".chart").forEach((element) => sizes.observe(element));
  });
})();
