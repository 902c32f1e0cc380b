// The import pages: sending the file, and following the import to its end.

import { redraw } from "./forms.js";
import { api, elementsOf, getText } from "./http.js";
import { sendsAFile } from "./sending.js";
import { redrawSidebar } from "./sidebar.js";
import { byId, toast } from "./ui.js";

const POLL_MS = 700;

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

if (byId("upload")) sendsAFile(byId("upload"), ({ id }) => location.assign(`${location.pathname}${id}/`));
if (byId("progress")?.dataset.url) follow(byId("progress"));
byId("content").addEventListener("click", ({ target }) => target.id === "keep-all" && keepAll().catch(toast));
