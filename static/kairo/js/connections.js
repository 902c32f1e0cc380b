// The page of model connections: presets, and the test.

import { api } from "./http.js";
import { byId } from "./ui.js";

const TITLES = { answer: "Answering", tools: "Tools", window: "Window" };
const VERDICTS = { true: "passed", false: "failed", null: "not known" };
const STYLES = { true: "note", false: "note bad", null: "note neutral" };

const line = (textContent, passed) => Object.assign(document.createElement("p"), { className: STYLES[passed], textContent });
const lineOf = ({ name, passed, detail }) => line(`${TITLES[name]}: ${VERDICTS[passed]}. ${detail}`, passed);

async function test(button) {
  const report = button.closest("li").querySelector("[data-report]");
  if (report.ariaBusy) return;
  report.ariaBusy = "true";
  report.replaceChildren(line("Testing. A model that has to load first can take minutes.", null));
  try {
    report.replaceChildren(...(await api("POST", button.dataset.test)).checks.map(lineOf));
  } catch (error) {
    report.replaceChildren(line(error.message, false));
  }
  report.ariaBusy = null;
}

function fillIn(select) {
  const { advice = "", ...preset } = select.selectedOptions[0].dataset;
  for (const [name, value] of Object.entries(preset)) select.form.elements[name].value = value;
  byId("advice").textContent = advice;
}

byId("content").addEventListener("click", ({ target }) => target.dataset.test && test(target));
byId("content").addEventListener("change", ({ target }) => {
  if (target.id === "preset") fillIn(target);
  // An empty key is left out, which keeps the stored one, unless it is to be removed.
  if ("dropsKey" in target.dataset) target.form.elements.key.toggleAttribute("data-optional", !target.checked);
});
