// Everything shown is set as text, never as HTML.
const form = document.querySelector("form");
const about = JSON.parse(form.dataset.about);
const inputs = [...form.querySelectorAll("input")];
const part = (id) => document.getElementById(id);
const number = (value) => value.toLocaleString("en", { maximumSignificantDigits: 3 });
const percent = (share) => `${number(100 * share)}%`;
let latest = 0;

function element(tag, children, className = "") {
  const made = Object.assign(document.createElement(tag), { className });
  made.append(...children);
  return made;
}

function verdict(answer) {
  if (answer.act === 1) return "action" in answer ? `${about.action} this one: ${answer.action}` : `${about.action} this one`;
  if (answer.act === 0) return "Leave this one alone";
  if (!("prediction" in answer)) return `${percent(answer.probability)} chance of ${about.outcome}`;
  return `Predicted: ${about.isQuantity ? number(answer.prediction) : answer.prediction}`;
}

function because(answer) {
  if (!("act" in answer && "expected_value" in answer) || answer.notes) return "";
  if (answer.act) return "Acting is expected to bring in more than it costs.";
  return answer.expected_value > 0
    ? "Acting would pay, but the budget or capacity goes to others who pay more."
    : "Acting is not expected to bring in more than it costs.";
}

function tiles(answer) {
  return [
    ["probability", `Chance of ${about.outcome}`, percent],
    ["effect", `Effect on ${about.outcome}`, number],
    ["prediction", `Predicted ${about.outcome}`, number],
    ["low", "95% range, from", number],
    ["high", "95% range, to", number],
    ["expected_value", "Expected value of acting", number],
  ]
    .filter(([name]) => typeof answer[name] === "number")
    .map(([name, label, written]) =>
      element("div", [element("dt", [label]), element("dd", [element("b", [written(answer[name])])])]),
    );
}

function bars(answer) {
  const ranks = Array.from({ length: about.reasons }, (_, at) => at + 1).filter((rank) => answer[`reason_${rank}`]);
  return ranks.map((rank) => {
    const [, fact, move] = answer[`reason_${rank}`].match(/^(.*) \((.*)\)$/s);
    const width = (50 * answer[`contribution_${rank}`]) / Math.abs(answer.contribution_1);
    const [fill, zero] = [element("i", [], width < 0 ? "fill loss" : "fill"), element("i", [], "zero")];
    Object.assign(fill.style, { left: `${50 + Math.min(width, 0)}%`, width: `${Math.abs(width)}%` });
    zero.style.left = "50%";
    return element("li", [element("span", [fact]), element("b", [move]), element("div", [fill, zero], "track")]);
  });
}

function show(title, answer) {
  part("verdict").textContent = title;
  part("because").textContent = because(answer);
  part("figures").replaceChildren(...tiles(answer));
  part("notes").replaceChildren(...(answer.notes ?? []).map((note) => element("li", [note])));
  part("reasons").replaceChildren(...bars(answer));
  part("why").hidden = !answer.reason_1;
  if (answer.reason_1) {
    const start = (about.isQuantity ? number : percent)(answer.starting_point);
    part("start").textContent = `A typical case starts at ${start}. These move this one most.`;
  }
}

async function score() {
  const given = inputs.filter((input) => input.value || !("optional" in input.dataset));
  const row = Object.fromEntries(given.map((input) => [input.dataset.column, input.value || null]));
  const asked = ++latest;
  const body = await fetch(`score?reasons=${about.reasons}`, { method: "POST", body: JSON.stringify([row]) })
    .then((response) => response.json())
    .catch(() => ({ detail: [{ loc: [], msg: "The service did not answer. Check that it is still running." }] }));
  if (asked !== latest) return;
  const [fault] = body.detail ?? [];
  for (const input of inputs) input.ariaInvalid = input.dataset.column === fault?.loc[2] ? "true" : null;
  if (fault) show("Not scored", { notes: [fault.msg] });
  else show(verdict(body[0]), body[0]);
}

form.addEventListener("change", score);
form.addEventListener("submit", (event) => (event.preventDefault(), score()));
score();
