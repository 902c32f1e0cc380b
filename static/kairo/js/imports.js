// The import pages: sending the file, and following the import to its end.

import { redraw } from "./forms.js";
import { api, elementsOf, getText, upload } from "./http.js";
import { redrawSidebar } from "./sidebar.js";
import { byId, onDrop, onSubmit, toast } from "./ui.js";

const POLL_MS = 700;
const stay = (event) => event.preventDefault();

async function send(form) {
  const [file] = form.elements.file.files;
  const bar = form.querySelector("progress");
  // A server that refuses a vast body may hang up, and the browser then hides its reason.
  if (file.size > Number(form.dataset.most)) throw new Error(form.dataset.tooLarge);
  bar.parentElement.hidden = false;
  addEventListener("beforeunload", stay);
  try {
    const { id } = await upload(form.dataset.path, file, (share) => (bar.value = share));
    return `${location.pathname}${id}/`;
  } finally {
    removeEventListener("beforeunload", stay);
    bar.parentElement.hidden = true;
  }
}

async function follow(box) {
  try {
    box.replaceChildren(...elementsOf(await getText(box.dataset.url)));
    if (box.querySelector("[data-ended]")) return await Promise.all([redraw(), redrawSidebar()]);
  } catch (error) {
    toast(error);
    if ([401, 404].includes(error.status)) return;
  }
  setTimeout(follow, POLL_MS, box);
}

async function keepAll() {
  try {
    for (const { dataset } of byId("content").querySelectorAll("[data-undecided]")) {
      await api("POST", `offers/${dataset.undecided}/accept/`);
    }
  } finally {
    await redraw("known");
  }
}

const form = byId("upload");
if (form) {
  onSubmit(form, async () => location.assign(await send(form)));
  onDrop(form, (files) => (form.elements.file.files = files));
}
if (byId("progress")?.dataset.url) follow(byId("progress"));
byId("content").addEventListener("click", ({ target }) => target.id === "keep-all" && keepAll().catch(toast));
