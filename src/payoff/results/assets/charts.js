// Draws each .chart from the Vega-Lite specification inside it.
(async () => {
  const soft = "#55626e";
  const config = {
    font: getComputedStyle(document.body).fontFamily,
    background: null,
    aria: false,
    view: { stroke: null },
    axis: {
      labelColor: soft, titleColor: soft, labelFontSize: 11.5, titleFontSize: 12, titleFontWeight: 400,
      titlePadding: 8, labelPadding: 6, labelLimit: 130, gridColor: "#edf0f2", domain: false, ticks: false,
    },
    legend: { orient: "top", labelColor: soft, labelFontSize: 12, columns: 3 },
  };
  const autosize = { type: "fit", contains: "padding", resize: true };

  let pausedAt = performance.now();
  for (const holder of document.querySelectorAll(".chart")) {
    const spec = JSON.parse(holder.querySelector("script").textContent);
    const compiled = vegaLite.compile({ autosize, ...spec }, { config }).spec;
    const view = new vega.View(vega.parse(compiled), { renderer: "svg", container: holder, hover: true });
    const sliders = holder.parentElement.querySelector("form.stakes");
    if (sliders) exploreStakes(sliders, view);
    await view.runAsync();
    // A page with many charts can be read and scrolled while the later ones are drawn.
    if (performance.now() - pausedAt > 100) {
      await new Promise((resume) => setTimeout(resume));
      pausedAt = performance.now();
    }
  }
})();
