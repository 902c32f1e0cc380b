// Sends a form with `data-api="METHOD path"` to the REST API as JSON.
//
// A pressed button's own `data-api` wins, and sends no fields. Afterwards the page goes to `data-then`, or is drawn
// again if that is empty. With no `data-then`, the form's status line shows. A `data-opens` button opens that dialog.

import { api, getText } from "./http.js";
import { byId, onSubmit } from "./ui.js";

function valueOf(field) {
  if (field.type === "checkbox") return field.checked;
  if (field.type === "number") return field.valueAsNumber;
  return field.value === "" && "nullable" in field.dataset ? null : field.value;
}

function valuesOf(form) {
  const isSent = (field) => field.name && (field.value || !("optional" in field.dataset));
  return Object.fromEntries([...form.elements].filter(isSent).map((field) => [field.name, valueOf(field)]));
}

/** Draws the page's `#content` afresh, where it is scrolled to. The focus goes to the element that `near` names. */
export async function redraw(near) {
  const fresh = new DOMParser().parseFromString(await getText(location.href), "text/html");
  byId("content").replaceChildren(...fresh.getElementById("content").childNodes);
  wire();
  const place = byId(near) ?? byId("content");
  ((place.matches("li") && place.querySelector("button")) || place).focus();
}

async function send(form, button) {
  const own = button?.dataset.api;
  const [method, path] = (own ?? form.dataset.api).split(" ");
  const status = form.querySelector('[role="status"]');
  if (status) status.hidden = true;
  const made = await api(method, path, own || method === "DELETE" ? undefined : valuesOf(form));
  const { then } = form.dataset;
  if (then) location.assign(then);
  else if (then === "") await redraw(form.closest("li")?.id ?? `row-${made?.id}`);
  else status.hidden = false;
}

function wire() {
  for (const form of byId("content").querySelectorAll("form[data-api]")) {
    onSubmit(form, (button) => send(form, button));
  }
}

byId("content").addEventListener("input", ({ target }) => {
  target.form?.querySelector('[role="status"]')?.setAttribute("hidden", "");
});
byId("content").addEventListener("click", ({ target }) => byId(target.dataset.opens)?.showModal());
wire();
