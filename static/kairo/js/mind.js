// The panel that shows the frame: what is settled, what the running answer would change, and corrections.

import { api, elementsOf, getText } from "./http.js";
import { byId, isComposing, onSubmit, tabStore, toast } from "./ui.js";

const DEFAULT_REASON = "Corrected on the chat page.";
const shell = byId("shell");
const panel = byId("mind");
const settled = byId("settled");
const beside = matchMedia("(width >= 72rem)");
let drawn = null;
let asked = 0;

export function showProvisional(html) {
  byId("provisional").replaceChildren(...elementsOf(html));
}

/** With no answer running, each provisional change has either settled or gone. */
export function refreshMind() {
  showProvisional("");
  redraw().catch(toast);
}

async function redraw() {
  if (panel.hidden) return;
  const mine = ++asked;
  const html = await getText(`${panel.dataset.url}?session=${shell.dataset.session}`);
  if (mine !== asked || html === drawn || settled.querySelector("form")) return;
  drawn = html;
  settled.replaceChildren(...elementsOf(html));
}

function show(shown) {
  panel.hidden = !shown;
  byId("show-mind").ariaExpanded = shown;
  tabStore.set("mind", shown);
  redraw().catch(toast);
}

function toggle() {
  show(panel.hidden);
  byId(panel.hidden ? "show-mind" : "hide-mind").focus();
}

function correct(row) {
  const form = byId("corrector").content.firstElementChild.cloneNode(true);
  const { dimension, key, scope, value } = row.dataset;
  const isThis = ({ dataset }) => dataset.dimension === dimension && dataset.key === key && dataset.scope === scope;
  const close = async () => {
    form.remove();
    await redraw().catch(toast);
    ([...settled.querySelectorAll(".field")].find(isThis)?.querySelector("button") ?? byId("hide-mind")).focus();
  };
  form.elements.value.value = value;
  form.querySelector("[data-cancel]").onclick = close;
  onSubmit(form, async (button) => {
    const reason = form.elements.reason.value.trim() || DEFAULT_REASON;
    const wanted = button?.name === "retract" ? null : form.elements.value.value;
    const correction = { dimension, key, scope, reason, value: wanted };
    await api("POST", `personas/${shell.dataset.persona}/frame/corrections/`, correction);
    await close();
  });
  settled.querySelector("form")?.remove();
  row.append(form);
  form.elements.value.select();
  form.elements.value.focus();
}

byId("show-mind").addEventListener("click", toggle);
byId("hide-mind").addEventListener("click", toggle);
settled.addEventListener("click", ({ target }) => target.closest("[data-correct]") && correct(target.closest("li")));
panel.addEventListener("keydown", (event) => {
  if (event.key !== "Escape" || isComposing(event)) return;
  (settled.querySelector("[data-cancel]") ?? byId("hide-mind")).click();
});
if (tabStore.get("mind") && beside.matches) show(true);
