// The list of sessions: paging, renaming, and keeping up with the open one.

import { api, elementsOf, getText } from "./http.js";
import { byId, isComposing, pageOnScroll, toast } from "./ui.js";

const TITLE_CHARS = 200;
const shell = byId("shell");
const list = byId("sessions");
const rowOf = (id) => list.querySelector(`[data-id="${id}"]`);

function markOpenSession() {
  rowOf(shell.dataset.session)?.querySelector("a").setAttribute("aria-current", "page");
}

function showTitle(id, title) {
  const shown = title || "New chat";
  if (id === shell.dataset.session) document.title = `${shown} · Kairo`;
  const row = rowOf(id);
  if (!row || row.dataset.title === title) return;
  row.dataset.title = title;
  row.querySelector(".clip").textContent = shown;
}

/** A session that was just used belongs at the top. */
export async function showSession(title, wasUsed) {
  showTitle(shell.dataset.session, title);
  if (!wasUsed) return;
  const rows = elementsOf(await getText(list.dataset.url));
  if (list.querySelector("input")) return;
  list.replaceChildren(...rows);
  markOpenSession();
}

function rename(row) {
  const input = Object.assign(document.createElement("input"), {
    value: row.dataset.title,
    maxLength: TITLE_CHARS,
    ariaLabel: "Title",
  });
  const close = () => {
    const hadFocus = document.activeElement === input;
    input.onblur = null;
    input.remove();
    if (hadFocus) row.querySelector("a").focus();
  };
  const save = async () => {
    const title = input.value.trim();
    if (title && title !== row.dataset.title) {
      showTitle(row.dataset.id, (await api("PATCH", `sessions/${row.dataset.id}/`, { title })).title);
    }
    close();
  };
  input.onblur = () => save().catch(toast);
  input.onkeydown = (event) => {
    if (isComposing(event) || !["Enter", "Escape"].includes(event.key)) return;
    event.preventDefault();
    if (event.key === "Enter") save().catch(toast);
    else close();
  };
  row.append(input);
  input.focus();
  input.select();
}

list.addEventListener("click", ({ target }) => target.closest("[data-rename]") && rename(target.closest("li")));

pageOnScroll(list, list, async (button) => {
  const rows = elementsOf(await getText(button.dataset.more));
  button.parentElement.replaceWith(...rows.filter((row) => !rowOf(row.dataset.id)));
  markOpenSession();
});
