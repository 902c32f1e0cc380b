// The list of sessions: paging, each one's menu, and keeping up with the open one.

import { api, elementsOf, getText } from "./http.js";
import { byId, isComposing, onSubmit, openDialog, pageOnScroll, toast } from "./ui.js";

const TITLE_CHARS = 200;
const shell = byId("shell");
const list = byId("sessions");
const menu = byId("session-menu");
const rowOf = (id) => list.querySelector(`[data-id="${id}"]`);

function markOpenSession() {
  list.querySelector("[aria-current]")?.removeAttribute("aria-current");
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
  if (wasUsed) await redrawSidebar();
}

export async function redrawSidebar(around = shell.dataset.session) {
  const rows = elementsOf(await getText(`${list.dataset.url}?session=${around}`));
  if (list.querySelector("input") || menu.matches(":popover-open")) return;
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

// The row whose menu was last opened.
let chosen = null;

function move(row) {
  const names = [...list.querySelectorAll("[data-workspace]")].map((folder) => folder.dataset.workspace);
  byId("workspaces").replaceChildren(...names.map((name) => new Option(name)));
  byId("move").querySelector("input").value = row.closest("[data-workspace]")?.dataset.workspace ?? "";
  openDialog(byId("move"));
}

function remove(row) {
  byId("delete-chat").querySelector("b").textContent = row.querySelector(".clip").textContent;
  openDialog(byId("delete-chat"));
}

const CHOICES = { rename, move, remove };

list.addEventListener("click", ({ target }) => {
  const button = target.closest("[popovertarget]");
  if (!button) return;
  const { left, bottom } = button.getBoundingClientRect();
  chosen = button.closest(".session");
  menu.querySelector('[data-choice="rename"]').hidden = "offRecord" in chosen.dataset;
  menu.style.left = `min(${left}px, 100vw - 13.5rem)`;
  menu.style.top = `min(${bottom}px, 100dvh - 8.5rem)`;
});

menu.addEventListener("click", ({ target }) => {
  const choice = target.closest("[data-choice]")?.dataset.choice;
  if (!choice) return;
  menu.hidePopover();
  CHOICES[choice](chosen);
});

onSubmit(byId("move").querySelector("form"), async () => {
  const { id } = chosen.dataset;
  await api("PATCH", `sessions/${id}/`, { workspace: byId("move").querySelector("input").value });
  if (id === shell.dataset.session) return location.reload();
  byId("move").close();
  await redrawSidebar(id);
  rowOf(id)?.querySelector("a").focus();
});

onSubmit(byId("delete-chat").querySelector("form"), async () => {
  const { id } = chosen.dataset;
  await api("DELETE", `sessions/${id}/`);
  if (id === shell.dataset.session) return location.assign(`/?persona=${shell.dataset.persona}`);
  byId("delete-chat").close();
  await redrawSidebar();
  list.querySelector("a, summary")?.focus();
});

const editing = byId("edit-workspace");
const [newName, isPrivate] = editing.querySelectorAll("input");

list.addEventListener("click", ({ target }) => {
  const button = target.closest("[data-edits]");
  if (!button) return;
  editing.dataset.id = button.dataset.edits;
  const folder = button.closest("[data-workspace]").dataset;
  newName.value = folder.workspace;
  isPrivate.checked = "private" in folder;
  openDialog(editing);
  newName.select();
});

onSubmit(editing.querySelector("form"), async () => {
  await api("PATCH", `workspaces/${editing.dataset.id}/`, { name: newName.value, private: isPrivate.checked });
  // The top bar and the composer have the name too.
  location.reload();
});

pageOnScroll(list, list, async (button) => {
  const rows = elementsOf(await getText(button.dataset.more));
  button.parentElement.replaceWith(...rows.filter((row) => !rowOf(row.dataset.id)));
  markOpenSession();
});
