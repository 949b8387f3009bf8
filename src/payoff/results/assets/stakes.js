// Redraws the profit curve for other stakes, from the totals of the list's bands.
function exploreStakes(form, view) {
  const given = JSON.parse(form.querySelector("script").textContent);
  const fields = form.elements;
  const sum = (bands, part) => bands.reduce((total, band) => total + band[part], 0);
  const whole = (value) => Math.round(value).toLocaleString("en-US");
  const money = (value) => value.toLocaleString("en-US", { maximumSignificantDigits: 3 });
  const todaysList = given.bands.slice(0, given.chosen);

  // The budget's slider counts hundredths of the stated budget, so that it starts exactly there.
  const everything = sum(given.bands, "spend");
  const budgetStep = (given.budget || everything) / 100;
  const noBudget = given.budget ? Math.min(Math.max(Math.ceil(everything / budgetStep), 100), 500) + 1 : 101;
  const ranges = { benefit: [10, 200, 100], cost: [10, 400, 100], budget: [0, noBudget, given.budget === null ? noBudget : given.budget && 100] };
  for (const name of Object.keys(given.sliders)) {
    const [min, max, start] = ranges[name];
    Object.assign(fields[name], { min, max, defaultValue: start });
  }

  function choose(benefit, cost, budget) {
    const worth = (band) => benefit * band.expected_gain - cost * band.expected_loss;
    const priority = (band) => worth(band) / (budget < Infinity ? Math.max(band.spend, 1e-9) : band.rows);
    const ordered = [...given.bands].sort((a, b) => priority(b) - priority(a));
    let [rowsLeft, budgetLeft] = [given.capacity ?? Infinity, budget];
    const shares = ordered.map((band) => {
      const affordable = band.spend ? budgetLeft / (cost * band.spend) : 1;
      const share = worth(band) > 0 ? Math.max(Math.min(1, rowsLeft / band.rows, affordable), 0) : 0;
      rowsLeft -= share * band.rows;
      budgetLeft -= share * cost * band.spend;
      return share;
    });
    return [ordered, shares];
  }

  function draw() {
    const [benefit, cost] = [fields.benefit.value / 100, fields.cost.value / 100];
    const budget = !fields.budget || +fields.budget.value === noBudget ? Infinity : fields.budget.value * budgetStep;
    const moved = Object.keys(given.sliders).some((name) => fields[name].value !== fields[name].defaultValue);
    const [ordered, shares] = moved ? choose(benefit, cost, budget) : [given.bands, given.bands.map((_, at) => +(at < given.chosen))];
    const earned = (band) => benefit * band.gain - cost * band.loss;

    const [curve, taken] = [[{ rows: 0, profit: 0 }], [{ rows: 0, profit: 0 }]];
    const extend = (line, band, share) =>
      line.push({ rows: line.at(-1).rows + share * band.rows, profit: line.at(-1).profit + share * earned(band) });
    ordered.forEach((band, at) => {
      extend(curve, band, 1);
      if (shares[at] > 0) extend(taken, band, shares[at]);
    });
    const point = taken.at(-1);
    const along = point.rows / curve.at(-1).rows;
    const placed = { align: along > 0.5 ? "right" : "left", dx: along > 0.5 ? -6 : 6, dy: point.profit > 0 ? 26 : -14 };
    view
      .data("curve", curve)
      .data("taken", taken)
      .data("random", [{ rows: 0, profit: 0 }, { ...curve.at(-1) }])
      .data("chosen", [{ ...point, ...placed, label: `${whole(point.rows)} rows earn ${money(point.profit)}` }]);

    const scaled = (factor, stated) => (stated ? money(factor * stated) : `${whole(100 * factor)}% of stated`);
    fields.benefit_shown.value = scaled(benefit, given.benefit);
    fields.cost_shown.value = scaled(cost, given.cost);
    if (fields.budget) fields.budget_shown.value = budget < Infinity ? whole(budget) : "none";
    const kept = todaysList.reduce((total, band) => total + earned(band), 0);
    fields.verdict.value = moved
      ? `With these stakes: ${given.action.toLowerCase()} about ${whole(point.rows)}, for a profit of ${money(point.profit)}. ` +
        `Today's list, unchanged, would ${kept < 0 ? "lose" : "earn"} ${money(Math.abs(kept))}.`
      : given.margin;
    form.querySelector("button").hidden = !moved;
  }

  const redraw = () => {
    draw();
    view.runAsync();
  };
  form.addEventListener("input", redraw);
  form.addEventListener("reset", () => setTimeout(redraw));
  draw();
}
